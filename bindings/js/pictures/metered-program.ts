// A tap gives the gradient at a value, summed over all that read it. To tell the readers apart, each read of a name
// becomes `1 * name`: an operation with a tap of its own, which changes no number.
import type { ParsedProgram, Syntax } from "../engine/core.ts";
import { programLines } from "../export/program-code.ts";
import type { Circuit, CircuitOperation } from "../types/placement.ts";
import type { Tensor } from "../types/tensor.ts";

const CONSTANTS = ["l", "L", "d", "True", "False"];
const SUBLAYERS = ["F", "attention", "ffn"];

/** The text of the same program with a meter on each wire, and if `isClosed`, `detach` round each sublayer's call. */
export function meteredProgram(program: ParsedProgram, isClosed: boolean): string {
  function rewrite(node: Syntax): Syntax {
    if (node.kind === "name" && !CONSTANTS.includes(node.text))
      return { ...node, kind: "binary", text: "*", children: [{ ...node, kind: "number", text: "1" }, node] };
    if (node.kind === "assign")
      return { ...node, children: node.children.map((child, at) => (at ? rewrite(child) : child)) };
    const rewritten = { ...node, children: node.children.map(rewrite) };
    const closes = isClosed && node.kind === "call" && SUBLAYERS.includes(node.text);
    return closes ? { ...node, text: "detach", children: [rewritten] } : rewritten;
  }
  const [before = [], block = [], after = []] = [program.before, program.block, program.after].map((statements) =>
    statements.map(rewrite),
  );
  // PyTorch needs `int` round a truth value, and the wiring language does not have it.
  return programLines({ ...program, before, block, after })
    .join("\n")
    .replaceAll(/\bint\(/g, "(");
}

/** Meters and `detach`, whose result is their input. */
export const passesOn = ({ verb, factor, offset }: CircuitOperation) =>
  verb === "detach" || (verb === "scale" && factor === 1 && offset === 0);

/** The same weights under the metered program's names: a released preset has names of its own. */
export function renamed(parameters: Record<string, Tensor>, original: Circuit, metered: Circuit) {
  const owners = ({ operations }: Circuit) =>
    operations.filter((operation) => !passesOn(operation)).map(({ tap }) => tap.replace(/\.output$/, ""));
  const newOwners = owners(metered);
  const names = new Map(owners(original).map((owner, index) => [owner, newOwners[index]]));
  const rename = (name: string) => {
    const [, owner = name, part = ""] = /^(.*)(\.(?:gain|bias|alpha))$/.exec(name) ?? [];
    return (names.get(owner) ?? owner) + part;
  };
  return Object.fromEntries(Object.entries(parameters).map(([name, tensor]) => [rename(name), tensor]));
}
