// Every attribute is a property too, since frameworks set a property where there is one, and otherwise drop a `false`.
import { OBSERVED_ATTRIBUTES } from "./attributes.ts";
import { schemaOf } from "./settings.ts";

const camelCase = (name: string) => name.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());

/** Each property's attribute: `y-max` and `yMax` both stand for `y-max`. */
const ATTRIBUTES = new Map(OBSERVED_ATTRIBUTES.flatMap((name) => [name, camelCase(name)].map((key) => [key, name])));

/** A script's value as the text of an attribute. A list of lists is a matrix. */
export function attributeText(name: string, value: unknown): string {
  if (!Array.isArray(value)) return String(value);
  if (value.some((row) => typeof row === "object")) return `[${value.map((row) => `[${row}]`)}]`;
  return value.join(name === "runs" ? ";" : ",");
}

/** A number or a boolean where the attribute is one, and otherwise its text. */
function attributeValue(element: Element, name: string): unknown {
  const text = element.getAttribute(name);
  try {
    const { options, keys } = schemaOf(element.getAttribute("view"));
    const value = text === null ? null : options[keys.get(name) ?? ""]?.parse(text, name);
    return typeof value === "number" || typeof value === "boolean" ? value : text;
  } catch {
    return text;
  }
}

export function defineProperties(prototype: Element): void {
  for (const [key, name] of ATTRIBUTES) {
    Object.defineProperty(prototype, key, {
      configurable: true,
      get(this: Element) {
        return attributeValue(this, name);
      },
      set(this: Element, value: unknown) {
        if (value === null || value === undefined) return this.removeAttribute(name);
        const text = attributeText(name, value);
        // A framework hands over a new array at each render, which must not undo what the reader has changed.
        if (!Array.isArray(value) || text !== this.getAttribute(name)) this.setAttribute(name, text);
      },
    });
  }
}

/** Takes the values that the element was given before the script had loaded, when it had no setters. */
export function takeEarlyProperties(element: Element): void {
  for (const [key, value] of Object.entries(element)) {
    // Left in place, it would hide its setter.
    if (ATTRIBUTES.has(key) && Reflect.deleteProperty(element, key)) Reflect.set(element, key, value);
    if (key.startsWith("__reactProps$")) takeReactProps(element, value);
  }
}

/**
 * With no setter to call, React drops a `false`, flattens an array and writes `yMax` as "ymax". It never sets them
 * again, so the props that it keeps on the element are the only record.
 */
function takeReactProps(element: Element, props: object): void {
  for (const [key, value] of Object.entries(props)) {
    const name = ATTRIBUTES.get(key);
    if (!name || value === null || value === undefined) continue;
    if (key !== name) element.removeAttribute(key);
    if (element.getAttribute(name) !== attributeText(name, value)) Reflect.set(element, key, value);
  }
}
