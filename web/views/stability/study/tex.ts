import type { StudyResult } from "normlab";
import { EDGE_MARK, printedTable } from "./tables.ts";

/** A bracket or a star at the start of a row would be read as an argument of the \\ before it. */
const SPECIAL: Record<string, string> = {
  ...Object.fromEntries([..."&%$#_{}"].map((character) => [character, `\\${character}`])),
  ...Object.fromEntries([..."[]*"].map((character) => [character, `{${character}}`])),
  "\\": "\\textbackslash{}",
  "~": "\\textasciitilde{}",
  "^": "\\textasciicircum{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "−": "$-$",
  [EDGE_MARK]: "$^\\dagger$",
};

const escaped = (text: string) => Array.from(text, (character) => SPECIAL[character] ?? character).join("");

/** A tabular that needs no package, to \input inside a table of one's own. */
export function texTable(study: StudyResult): string {
  const { columns, rows, note } = printedTable(study);
  const line = (cells: string[]) => `${cells.map(escaped).join(" & ")} \\\\`;
  const ruleAfter = (index: number) =>
    (index + 1) % study.layers.length === 0 && study.layers.length > 1 && index < rows.length - 1 ? ["\\hline"] : [];
  return [
    `% ${escaped(note)}`,
    `\\begin{tabular}{l${"r".repeat(columns.length - 2)}l}`,
    "\\hline",
    line(columns),
    "\\hline",
    ...rows.flatMap((row, index) => [line(row), ...ruleAfter(index)]),
    "\\hline",
    "\\end{tabular}",
    "",
  ].join("\n");
}
