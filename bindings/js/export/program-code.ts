// Prints a parsed wiring program as Python. Nothing of its text gets through but the names of its variables.
import type { ParsedProgram, Syntax } from "../engine/core.ts";
import { type Code, lines, literal, suite } from "./python.ts";

/** What `forward` itself names, besides the language's words. */
const TAKEN = new Set(["self", "tokens", "made", "calls", "Calls", "int", "LAYERS", "WIDTH"]);

/** Python's precedence, from the loosest binding to the tightest. */
const LEVELS = [["or"], ["and"], ["not"], ["compare"], ["+", "-"], ["*", "/", "//", "%"], ["sign"], ["**"], ["atom"]];
const level = (operator: string) => LEVELS.findIndex((operators) => operators.includes(operator));

interface Printed {
  python: string;
  binding: number;
}

export function allNodes({ before, block, after }: ParsedProgram): Syntax[] {
  const below = (node: Syntax): Syntax[] => [node, ...node.children.flatMap(below)];
  return [...before, ...block, ...after].flatMap(below);
}

/** One to one. Inside a class, Python would also rewrite a name that starts with two underscores. */
export function variable(name: string): string {
  const renamed = TAKEN.has(name) || name.startsWith("__") || name.startsWith("my_");
  return renamed ? `my_${name}` : name;
}

function operand(node: Syntax | undefined, binding: number, isCondition = false): string {
  if (!node) throw new Error("the parsed program lacks an operand");
  // PyTorch does not subtract a bool.
  const isBool = node.kind === "compare" || ["not", "True", "False"].includes(node.text);
  const printed = expression(node, isCondition);
  if (isBool && !isCondition) return `int(${printed.python})`;
  return printed.binding < binding ? `(${printed.python})` : printed.python;
}

function power([base, exponent]: Syntax[]): string {
  // A whole number such as 2 ** l soon outgrows the 64 bits that PyTorch takes.
  const mayGrow = base?.kind === "number" && exponent?.kind !== "number" && /^\d{1,15}$/.test(base.text);
  return `${operand(base, level("atom"))}${mayGrow ? ".0" : ""} ** ${operand(exponent, level("sign"))}`;
}

function expression({ kind, text, children }: Syntax, isCondition: boolean): Printed {
  const [first, second] = children;
  const printed = (operator: string, python: string) => ({ python, binding: level(operator) });
  switch (kind) {
    case "number":
      return printed("atom", literal(Number(text)));
    case "name":
      return printed("atom", variable(text));
    case "call":
      return printed("atom", `${text}(${children.map((argument) => operand(argument, 0)).join(", ")})`);
    case "keyword":
      return printed("atom", `${text}=${operand(first, 0, true)}`);
    case "unary":
      if (text === "not") return printed("not", `not ${operand(first, level("not"), true)}`);
      return printed("sign", `${text}${operand(first, level("sign"))}`);
    case "compare": {
      const links = children.slice(1).map((link) => `${link.text} ${operand(link.children[0], level("+"))}`);
      return printed("compare", [operand(first, level("+")), ...links].join(" "));
    }
    default: {
      if (text === "**") return printed(text, power(children));
      const passesOn = isCondition && (text === "and" || text === "or");
      const [left, right] = [operand(first, level(text), passesOn), operand(second, level(text) + 1, passesOn)];
      return printed(text, `${left} ${text} ${right}`);
    }
  }
}

export function statements(nodes: Syntax[]): Code {
  return nodes.map((node) => {
    if (node.kind === "assign") return `${operand(node.children[0], 0)} = ${operand(node.children[1], 0)}`;
    if (node.kind === "forF") return suite("for F in attention, ffn:", statements(node.children));
    return node.children.map((part, index, parts) => {
      if (part.kind !== "suite") return false;
      const header =
        index % 2 === 0 ? "else:" : `${index === 1 ? "if" : "elif"} ${operand(parts[index - 1], 0, true)}:`;
      return suite(header, statements(part.children));
    });
  });
}

export function programLines({ before, block, after }: ParsedProgram): string[] {
  return lines([statements(before), suite("for l in range(L):", statements(block)), statements(after)]);
}
