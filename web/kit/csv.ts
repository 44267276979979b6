import Papa from "papaparse";
import type { Cell } from "./figure.ts";

/** What a spreadsheet would run, also after it has split a cell at a semicolon or a tab. */
const FORMULA = /(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])/g;

/** A file in which text stays text, under any lines of `comments`. Text that matches `asItIs` is left alone. */
export function csvText(rows: Cell[][], comments: string[] = [], asItIs?: RegExp): string {
  const inert = (cell: Cell) => (typeof cell === "string" && !asItIs?.test(cell) ? cell.replace(FORMULA, "$1'") : cell);
  const table = Papa.unparse(rows.map((row) => row.map(inert)));
  const file = [...comments.map((comment) => `# ${comment}`), table, ""].join("\r\n");
  // Excel reads UTF-8 only after a byte order mark.
  return /[^\0-\x7f]/.test(file) ? `\ufeff${file}` : file;
}
