// Which names a stretch of a program takes from the code before it, and which it sets. A block's arguments and results
// follow from that.
import type { Syntax } from "../engine/core.ts";

export interface Flow {
  /** Names that may be read before the stretch has set them, functions too. */
  reads: Set<string>;
  maySet: Set<string>;
  /** Those that it sets at any depth and width. */
  alwaysSets: Set<string>;
}

export function flowOf(statements: Syntax[]): Flow {
  const [reads, maySet] = [new Set<string>(), new Set<string>()];

  function visit(node: Syntax, known: Set<string>): void {
    const read = (name: string) => known.has(name) || reads.add(name);
    const set = (name: string) => [known, maySet].map((names) => names.add(name));
    if (node.kind === "name" || node.kind === "call") read(node.text);
    if (node.kind === "forF") {
      for (const name of ["attention", "ffn"]) read(name);
      set("F");
    }
    if (node.kind === "if") {
      const outcomes = node.children.map((part) => visitAll([part], new Set(known)));
      const suites = outcomes.filter((_, index) => node.children[index]?.kind === "suite");
      const hasElse = node.children.length % 2 === 1;
      if (hasElse) for (const name of maySet) if (suites.every((names) => names.has(name))) known.add(name);
      return;
    }
    const isAssignment = node.kind === "assign";
    visitAll(node.children.slice(isAssignment ? 1 : 0), known);
    if (isAssignment) set((node.children[0] as Syntax).text);
  }
  function visitAll(nodes: Syntax[], known: Set<string>): Set<string> {
    for (const node of nodes) visit(node, known);
    return known;
  }
  return { reads, maySet, alwaysSets: visitAll(statements, new Set()) };
}
