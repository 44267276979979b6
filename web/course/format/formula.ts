// The arithmetic of answers and placeholders. It is parsed and walked, and never run as code.
import { max, mean, min, sum } from "d3-array";
import jsep from "jsep";
import { asError, quoteText } from "../../kit/errors.ts";
import { refuse } from "./refusal.ts";

export type Scope = ReadonlyMap<string, unknown>;

export interface Formula {
  /** The figures and varied values that it reads. */
  names: ReadonlySet<string>;
  /** Throws where a field is missing or is no number. */
  evaluate(scope: Scope): number;
}

/** It also bounds the depth of the walk. */
export const MAX_FORMULA_LENGTH = 1000;

jsep.addBinaryOp("^", jsep.binary_ops["**"] ?? 11, true);

/** What is left of 3 * 0.1 - 0.3 is rounding alone, and counts as 0. */
function add(left: number, right: number): number {
  return Math.abs(left + right) < 2 * Number.EPSILON * Math.abs(left) ? 0 : left + right;
}

const OPERATORS = new Map<string, (left: number, right: number) => number | boolean>([
  ["+", add],
  ["-", (left, right) => add(left, -right)],
  ["*", (left, right) => left * right],
  ["/", (left, right) => left / right],
  ["^", Math.pow],
  ["**", Math.pow],
  ["<", (left, right) => left < right],
  [">", (left, right) => left > right],
]);
const OF_ONE = new Map(
  Object.entries({ abs: Math.abs, sqrt: Math.sqrt, exp: Math.exp, ln: Math.log, log10: Math.log10, round: Math.round }),
);
const OF_MANY = new Map<string, (values: number[]) => number | undefined>(
  Object.entries({ min, max, sum, mean, length: (values: number[]) => Math.sqrt(sum(values, (value) => value ** 2)) }),
);

type Walk = (scope: Scope) => unknown;

const isList = (value: unknown): value is ArrayLike<unknown> => Array.isArray(value) || ArrayBuffer.isView(value);

function numberOf(value: unknown): number {
  if (value === null) return Number.NaN;
  if (typeof value === "number" || typeof value === "boolean") return Number(value);
  const kind = isList(value) ? "a list" : typeof value === "string" ? quoteText(value) : "a group of fields";
  return refuse(`a number is needed, not ${kind}`);
}

function fieldOf(owner: unknown, key: string | number): unknown {
  // A result has null for what is undefined, such as the best rate of a placement that never learns.
  if (owner === null) return null;
  if (typeof key === "number") {
    const entry = isList(owner) ? owner[key < 0 ? owner.length + key : key] : undefined;
    return entry === undefined ? refuse(`there is no entry [${key}]`) : entry;
  }
  const fields = new Map(typeof owner === "object" && !isList(owner) ? Object.entries(owner ?? {}) : []);
  return fields.has(key) ? fields.get(key) : refuse(`there is no field ${quoteText(key, [...fields.keys()])}`);
}

/** `records[step == 30]` is the entry of a list whose `step` is 30. */
function compileSearch(list: Walk, { left, right }: jsep.BinaryExpression, names: Set<string>): Walk {
  const key = left.type === "Identifier" ? String(left.name) : refuse("a field's name must stand before ==");
  const wanted = compile(right, names);
  return (scope) => {
    const [entries, value] = [list(scope), numberOf(wanted(scope))];
    if (entries === null) return null;
    const found = isList(entries) && Array.from(entries).find((entry) => fieldOf(entry, key) === value);
    return found || refuse(`there is no entry whose ${key} is ${value}`);
  };
}

function compileCall({ callee, arguments: given }: jsep.CallExpression, names: Set<string>): Walk {
  const name = callee.type === "Identifier" ? String(callee.name) : "";
  const parts = given.map((part) => compile(part, names));
  const [ofOne, ofMany, first] = [OF_ONE.get(name), OF_MANY.get(name), parts[0]];
  if (!ofOne && !ofMany) refuse(`there is no function ${quoteText(name, [...OF_ONE.keys(), ...OF_MANY.keys()])}`);
  if (!first || (ofOne && parts.length > 1)) refuse(`${name} takes ${ofOne ? "one number" : "numbers or a list"}`);
  if (ofOne) return (scope) => ofOne(numberOf(first(scope)));
  return (scope) => {
    const values = parts.map((part) => part(scope)).flatMap((value) => (isList(value) ? Array.from(value) : [value]));
    const numbers = values.map(numberOf);
    // d3 would pass over them.
    return numbers.some(Number.isNaN) ? Number.NaN : (ofMany?.(numbers) ?? Number.NaN);
  };
}

function compileOperator({ operator, left, right }: jsep.BinaryExpression, names: Set<string>): Walk {
  const apply = OPERATORS.get(operator) ?? refuse(`there is no operator ${quoteText(operator)}`);
  // The parser reads -x^2 as (-x)^2, and keeps no trace of brackets.
  if (apply === Math.pow && left.type === "UnaryExpression") refuse("a minus before a power is unclear: write -(x^2)");
  const sides = [compile(left, names), compile(right, names)];
  return (scope) => {
    const [first, second] = sides.map((side) => numberOf(side(scope))) as [number, number];
    return Number.isNaN(first) || Number.isNaN(second) ? Number.NaN : apply(first, second);
  };
}

function compile(expression: jsep.Expression, names: Set<string>): Walk {
  const node = expression as jsep.CoreExpression;
  const part = (child: jsep.Expression) => compile(child, names);
  if (node.type === "Literal" && typeof node.value === "number") return () => node.value;
  if (node.type === "CallExpression") return compileCall(node, names);
  if (node.type === "BinaryExpression") return compileOperator(node, names);
  if (node.type === "Identifier") {
    names.add(node.name);
    return (scope) => scope.get(node.name);
  }
  if (node.type === "UnaryExpression" && node.operator === "-") {
    const value = part(node.argument);
    return (scope) => -numberOf(value(scope));
  }
  if (node.type === "MemberExpression" && node.property) {
    if (node.computed && node.property.operator === "==")
      return compileSearch(part(node.object), node.property as jsep.BinaryExpression, names);
    const [owner, index] = [part(node.object), node.computed && part(node.property)];
    return (scope) => fieldOf(owner(scope), index ? numberOf(index(scope)) : String(node.property.name));
  }
  if (node.type === "ConditionalExpression") {
    const [test, yes, no] = [part(node.test), part(node.consequent), part(node.alternate)];
    return (scope) => {
      const holds = numberOf(test(scope));
      return Number.isNaN(holds) ? holds : (holds ? yes : no)(scope);
    };
  }
  return refuse("it must be one formula, such as figure.runs[0].magnitudes[-1] / 2");
}

function parse(text: string): jsep.Expression {
  if (text.length > MAX_FORMULA_LENGTH) refuse(`a formula may have ${MAX_FORMULA_LENGTH} characters`);
  try {
    return jsep(text.replaceAll("−", "-").replace(/[×·]/g, "*").replace(/\s/g, " "));
  } catch (error) {
    return refuse(asError(error).message);
  }
}

/** Throws unless `text` is a formula of the `known` names. */
export function readFormula(text: string, known: readonly string[]): Formula {
  const names = new Set<string>();
  const walk = compile(parse(text), names);
  for (const name of names) if (!known.includes(name)) refuse(`nothing is called ${quoteText(name, known)}`);
  return { names, evaluate: (scope) => numberOf(walk(scope)) };
}
