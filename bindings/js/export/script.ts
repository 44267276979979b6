// Joins the modules of script/ into one file, and prints a run's values and its program into that.
import { type Code, type Literal, lines, literal } from "./python.ts";

const SOURCES = import.meta.glob<string>("./script/*.py", { query: "?raw", import: "default", eager: true });

/** The model comes first, so that a reader can copy the top of the file. */
const MODULES =
  "config layers functions stage model data cluster optimisers weights trainer checkpoints results flags opening command";
const IMPORT = /^(?:import|from) .*\n+/gm;
const PACKAGES = /^\w+ (?:numpy|safetensors|torch)\b/;

export interface Filling {
  /** For each dataclass, the defaults of its fields. */
  defaults: Record<string, Record<string, Literal>>;
  constants: Record<string, Literal>;
  /** What stands between `# <name>` and `# </name>`. */
  regions: Record<string, Code>;
}

const sourceOf = (name: string) => (SOURCES[`./script/${name}.py`] as string).replaceAll("\r", "");

function mergedImports(source: string): string[] {
  const imported = new Map<string, string[]>();
  for (const line of source.match(IMPORT) ?? []) {
    const [start = "", names] = line.trim().split(" import ");
    if (!start.startsWith("from ."))
      imported.set(start, [...(imported.get(start) ?? []), ...(names?.split(", ") ?? [])]);
  }
  const merged = [...imported].map(([start, names]) =>
    names.length > 0 ? `${start} import ${[...new Set(names)].sort().join(", ")}` : start,
  );
  const group = (isPackage: boolean) =>
    ["import", "from"].flatMap((word) =>
      merged.filter((line) => line.startsWith(word) && PACKAGES.test(line) === isPackage).sort(),
    );
  return [...group(false), "", ...group(true)];
}

function replaced(source: string, pattern: string, replacement: (...groups: string[]) => string): string {
  const place = new RegExp(pattern, "m");
  if (!place.test(source)) throw new Error(`the script's sources have no place for ${pattern}`);
  return source.replace(place, (_, ...groups) => replacement(...groups));
}

export function fillScript({ defaults, constants, regions }: Filling): string {
  const modules = MODULES.split(" ").map(sourceOf);
  const definitions = modules.map((module) => module.replace(IMPORT, "")).join("\n\n");
  let script = [sourceOf("__init__"), ...mergedImports(modules.join("")), "", "", definitions].join("\n");
  for (const [name, code] of Object.entries(regions))
    script = replaced(script, `^( *)# <${name}>$[^]*?# </${name}>$`, (indent) =>
      lines(code)
        .map((line) => indent + line)
        .join("\n"),
    );
  for (const [owner, fields] of Object.entries(defaults))
    for (const [name, value] of Object.entries(fields))
      script = replaced(script, `^(class ${owner}:[^]*?\\n    ${name}: .*? = )\\S+`, (start) => start + literal(value));
  for (const [name, value] of Object.entries(constants))
    script = replaced(script, `^(${name}\\b.*? = ).*`, (start) => start + literal(value));
  return script.replace(/\n{4,}/g, "\n\n\n");
}
