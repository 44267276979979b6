// Prints a parsed wiring program as Python. Nothing of its text gets through but the names of its variables.
import type { ParsedProgram, Syntax } from "../engine/core.ts";
import { type Code, lines, literal, suite } from "./python.ts";

/** Python's precedence, from the loosest binding to the tightest. */
const LEVELS = ["choice", "or", "and", "not", "compare", "+ -", "* / // %", "sign", "**", "atom"];
const level = (operator: string) => LEVELS.findIndex((operators) => operators.split(" ").includes(operator));

const child = (node: Syntax, index: number) => node.children[index] as Syntax;
const isWholeNumber = ({ kind, text }: Syntax) => kind === "number" && /^\d{1,15}$/.test(text);

/** Whether a power is known to be a float or small, unlike 2 ** l, which soon outgrows the 64 bits that PyTorch takes. */
function staysSmall(base: Syntax, exponent: Syntax): boolean {
  const isFloat = (node: Syntax) => node.kind === "number" && !isWholeNumber(node);
  const isNegative = exponent.kind === "unary" && exponent.text === "-" && child(exponent, 0).kind === "number";
  return isFloat(base) || isFloat(exponent) || isNegative || (exponent.kind === "number" && Number(exponent.text) <= 4);
}

/** The program as the script runs it. */
export class Printer {
  /** What `forward` itself names, besides the language's words. */
  protected taken = ["self", "tokens", "calls", "Calls", "int", "power"];

  /** One to one. Inside a class, Python would also rewrite a name that starts with two underscores. */
  variable(name: string): string {
    return this.taken.includes(name) || name.startsWith("__") || name.startsWith("my_") ? `my_${name}` : name;
  }

  statements(nodes: Syntax[]): Code {
    return nodes.map((node) => {
      const { kind, children } = node;
      if (kind === "assign") return `${this.#bare(child(node, 0))} = ${this.#bare(child(node, 1))}`;
      if (kind === "forF") return suite("for F in attention, ffn:", this.statements(children));
      if (kind === "loop") {
        const [target, list] = child(node, 0).children.map((part) => this.#bare(part));
        return suite(`for ${target} in ${list}:`, this.statements(child(node, 1).children));
      }
      return children.map((part, index) => {
        if (part.kind !== "suite") return false;
        const test = () => `${index === 1 ? "if" : "elif"} ${this.operand(child(node, index - 1), "choice", true)}:`;
        return suite(index % 2 === 0 ? "else:" : test(), this.statements(part.children));
      });
    });
  }

  protected number(node: Syntax): string {
    const python = literal(Number(node.text));
    return isWholeNumber(node) ? python : python.replace(/^\d+$/, "$&.0");
  }

  protected power(base: Syntax, exponent: Syntax): [binding: string, python: string] {
    return staysSmall(base, exponent)
      ? ["**", `${this.operand(base, "atom")} ** ${this.operand(exponent, "sign")}`]
      : ["atom", `power(${this.#each([base, exponent])})`];
  }

  /** In brackets, if it binds more loosely than `binding`. */
  protected operand(node: Syntax, binding: string, isCondition = false): string {
    // PyTorch does not subtract a bool.
    const isBool = node.kind === "compare" || ["not", "True", "False"].includes(node.text);
    const [own, python] = this.#expression(node, isCondition);
    if (isBool && !isCondition) return `int(${python})`;
    return level(own) < level(binding) ? `(${python})` : python;
  }

  #each(nodes: Syntax[], separator = ", "): string {
    return nodes.map((node) => this.operand(node, "choice")).join(separator);
  }

  /** Where a tuple needs no brackets. */
  #bare(node: Syntax): string {
    return this.#each(node.kind === "tuple" && node.children.length > 1 ? node.children : [node]);
  }

  #clause(node: Syntax): string {
    return node.kind === "over"
      ? `for ${this.#bare(child(node, 0))} in ${this.operand(child(node, 1), "or")}`
      : `if ${this.operand(node, "or", true)}`;
  }

  #expression(node: Syntax, isCondition: boolean): [binding: string, python: string] {
    const { kind, text, children } = node;
    const [first, second, rest] = [child(node, 0), child(node, 1), children.slice(1)];
    switch (kind) {
      case "number":
        return ["atom", this.number(node)];
      case "name":
        return ["atom", this.variable(text)];
      case "word":
      case "omitted":
        return ["atom", text];
      case "call":
        return ["atom", `${text}(${this.#each(children)})`];
      case "apply":
        return ["atom", `${this.operand(first, "atom")}(${this.#each(rest)})`];
      case "keyword":
        return ["atom", `${text}=${this.operand(first, "choice", true)}`];
      case "list":
        return ["atom", `[${this.#each(children)}]`];
      case "tuple":
        return ["atom", `(${this.#each(children)}${children.length === 1 ? "," : ""})`];
      case "comprehension":
        return ["atom", `[${this.#each([first])} ${rest.map((clause) => this.#clause(clause)).join(" ")}]`];
      case "index":
      case "slice": {
        const parts = rest.at(-1)?.kind === "omitted" ? rest.slice(0, -1) : rest;
        return ["atom", `${this.operand(first, "atom")}[${this.#each(parts, ":")}]`];
      }
      case "choice": {
        const [chosen, test] = [this.operand(first, "or"), this.operand(second, "or", true)];
        return ["choice", `${chosen} if ${test} else ${this.#each([child(node, 2)])}`];
      }
      case "unary":
        if (text === "not") return ["not", `not ${this.operand(first, "not", true)}`];
        return ["sign", `${text}${this.operand(first, "sign")}`];
      case "compare": {
        const links = rest.map((link) => `${link.text} ${this.operand(child(link, 0), "+")}`);
        return ["compare", [this.operand(first, "+"), ...links].join(" ")];
      }
      default: {
        if (text === "**") return this.power(first, second);
        const passesOn = isCondition && (text === "and" || text === "or");
        const tighter = LEVELS[level(text) + 1]?.split(" ")[0] as string;
        return [text, `${this.operand(first, text, passesOn)} ${text} ${this.operand(second, tighter, passesOn)}`];
      }
    }
  }
}

/** The program as version 1 of the weights stores it. Scripts compare this text, so it must never change. */
class StoredPrinter extends Printer {
  protected override taken = ["self", "tokens", "made", "calls", "Calls", "int", "LAYERS", "WIDTH"];

  protected override number({ text }: Syntax): string {
    return literal(Number(text));
  }

  protected override power(base: Syntax, exponent: Syntax): [string, string] {
    const point = isWholeNumber(base) && exponent.kind !== "number" ? ".0" : "";
    return ["**", `${this.operand(base, "atom")}${point} ** ${this.operand(exponent, "sign")}`];
  }
}

export function programLines({ before, block, after }: ParsedProgram): string[] {
  const printer = new StoredPrinter();
  return lines([
    printer.statements(before),
    suite("for l in range(L):", printer.statements(block)),
    printer.statements(after),
  ]);
}
