/** A line, or a group of lines. `false` and `undefined` stand for no line. */
export type Code = string | false | undefined | readonly Code[];

export function lines(code: Code): string[] {
  if (code === false || code === undefined) return [];
  return typeof code === "string" ? [code] : code.flatMap(lines);
}

/** A header such as `def f():` with its indented body. */
export function suite(header: string, ...body: Code[]): string[] {
  return [header, ...lines(body).map((line) => (line ? `    ${line}` : line))];
}

export function commaSeparated(...items: Code[]): string {
  return lines(items).join(", ");
}

export type Literal =
  string | number | boolean | null | readonly Literal[] | { readonly [key: string]: Literal | undefined };

/** The one way by which a value enters the script. A JSON string is also a Python string. */
export function literal(value: Literal): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (typeof value === "number") {
    // Written in full, a large number would be a whole number to Python, and too large for PyTorch.
    const isExtreme = value !== 0 && (Math.abs(value) < 1e-3 || Math.abs(value) >= 1e15);
    return isExtreme ? value.toExponential() : String(value);
  }
  if (typeof value === "string") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  const entries = Object.entries(value).map(
    ([key, entry]) => entry !== undefined && `${literal(key)}: ${literal(entry)}`,
  );
  return `{${commaSeparated(entries)}}`;
}
