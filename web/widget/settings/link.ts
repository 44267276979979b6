import { NormlabError } from "normlab";
import { quoteText } from "../../kit/index.ts";
import { FORMAT_VERSION, type Schema, schemaOf, spellOut, type Values } from "./settings.ts";

/** Common servers refuse a request line of more than 8 kB. */
export const MAX_LINK_LENGTH = 7500;

/** What mail and social sites append to a link. */
const TRACKING = /^(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|igshid|_ga|_gl)$/;

/** A typed `x += u` would be read as `x = u`, which is a valid program, and another. In `x+=+u` both are spaces. */
const LOST_SUM = /(?:\{|%7B)[^}]*\+=(?!\+)/i;

/** A versioned link ends with "&end", so that one which a chat or a mail has cut short can be told from a whole one. */
export function writeQuery(schema: Schema, values: Values): string {
  const parameters = new URLSearchParams({ view: schema.name, v: FORMAT_VERSION, ...spellOut(schema, values) });
  const readable = parameters.toString().replaceAll("%2C", ",").replaceAll("%3A", ":").replaceAll("*", "%2A");
  return `${readable}&end`;
}

function decode(text: string): string | null {
  try {
    return decodeURIComponent(text.replaceAll("+", " "));
  } catch {
    return null;
  }
}

export interface Link {
  /** Only names that the view knows, so that they are safe to set as attributes. Their values are not checked yet. */
  parameters: Map<string, string>;
  problems: NormlabError[];
}

/** Reads a URL's query, and keeps whatever is usable in a damaged one. */
export function readQuery(query: string): Link {
  const parameters = new Map<string, string>();
  const problems: NormlabError[] = [];
  const complain = (message: string) => problems.push(new NormlabError("format", message));
  let whole = false;

  // "&amp;" is what a link looks like when it has been copied out of HTML.
  for (const pair of query.replace(/^\?/, "").split(/&(?:amp;)*/)) {
    const [rawName = "", ...rawValue] = pair.split("=");
    const [name, value] = [decode(rawName) ?? rawName, decode(rawValue.join("="))];
    if (/^end\W*$/.test(name)) whole = true;
    else if (pair === "" || TRACKING.test(name)) continue;
    else if (value === null) complain(`the link has a broken %-escape in ${quoteText(name)}`);
    else if (LOST_SUM.test(pair))
      complain(`the link has "+=" in ${quoteText(name)}, where "+" stands for a space: write it as %2B=`);
    else if (parameters.has(name)) complain(`the link gives ${quoteText(name)} twice`);
    else parameters.set(name, value);
  }
  if (parameters.has("v") && !whole) complain('the link was cut short: a copied link ends with "&end"');

  const known = ["view", "v", ...(schemaIfAny(parameters)?.keys.keys() ?? [])];
  for (const name of parameters.keys())
    if (!known.includes(name)) {
      parameters.delete(name);
      if (known.length > 2) complain(`the link has an unknown option ${quoteText(name, known)}`);
    }
  return { parameters, problems };
}

/** The element itself explains an unknown view or version. */
function schemaIfAny(parameters: Map<string, string>): Schema | null {
  try {
    return schemaOf(parameters.get("view"), parameters.get("v"));
  } catch {
    return null;
  }
}
