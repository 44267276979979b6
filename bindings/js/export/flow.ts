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

const namesIn = (target: Syntax): string[] =>
  target.kind === "name" ? [target.text] : target.children.flatMap(namesIn);

export function flowOf(statements: Syntax[]): Flow {
  const [reads, maySet] = [new Set<string>(), new Set<string>()];

  /** `known` holds the names that are sure to be set by now, and gains those that the nodes are sure to set. */
  function visit(nodes: Syntax[], known: Set<string>): Set<string> {
    const read = (name: string) => known.has(name) || reads.add(name);
    const set = (target: Syntax, sets: Set<string>[]) => {
      for (const name of namesIn(target)) for (const names of sets) names.add(name);
    };
    for (const { kind, text, children } of nodes) {
      const [first, second] = children as [Syntax, Syntax];
      switch (kind) {
        case "assign":
          set(first, [visit([second], known), maySet]);
          break;
        case "over":
          set(first, [visit([second], known)]);
          break;
        case "comprehension":
          visit([...children.slice(1), first], new Set(known));
          break;
        case "loop": {
          const [target, list] = first.children as [Syntax, Syntax];
          const isSureToRun = ["list", "tuple"].includes(list.kind) && list.children.length > 0;
          set(target, [maySet]);
          visit(children, isSureToRun ? known : new Set(known));
          break;
        }
        case "forF":
          for (const name of ["attention", "ffn"]) read(name);
          visit(children, known.add("F"));
          break;
        case "if": {
          const outcomes = children.map((part) => visit([part], new Set(known)));
          const suites = outcomes.filter((_, index) => children[index]?.kind === "suite");
          const hasElse = children.length % 2 === 1;
          if (hasElse) for (const name of maySet) if (suites.every((names) => names.has(name))) known.add(name);
          break;
        }
        default:
          if (kind === "name" || kind === "call" || kind === "word") read(text);
          visit(children, known);
      }
    }
    return known;
  }
  return { reads, maySet, alwaysSets: visit(statements, new Set()) };
}
