import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { build, type InlineConfig, type Plugin, type Rolldown } from "vite";
import { root } from "../run/paths.ts";
import { base64Plugin } from "./base64-plugin.ts";
import { smallDetector } from "./detector.ts";

export interface BundleOptions {
  /** An "iife" puts its exports in the variable `bundled`. */
  format: "es" | "iife";
  define?: InlineConfig["define"];
  plugins?: Plugin[];
}

/**
 * Safari 15 cannot run the widget, but it must be able to parse the script in order to say so. It has 16.0's syntax, and
 * as a target it would turn every private field into a WeakMap, which costs 9 KB gzipped.
 */
const TARGETS = ["es2022", "safari16"];

const LICENCES = "licences.json";

/** The licence of each package that went into any bundle, by its name. */
const licences = new Map<string, string>();

/** Makes imports of one source file reach another, except from that other itself. Paths are from the project's root. */
export function substitute(original: string, replacement: string): Plugin {
  const [from, to] = [join(root, original), join(root, replacement)];
  const resolveId = (source: string, importer?: string) =>
    importer && resolve(importer) !== to && resolve(dirname(importer), source) === from ? to : null;
  return { name: `normlab-substitute-${original}`, enforce: "pre", resolveId };
}

/** The scripts that Vite makes of the project's sources with these settings. */
export async function chunksOf({ plugins = [], ...config }: InlineConfig): Promise<Rolldown.OutputChunk[]> {
  const alias = [{ find: /^normlab$/, replacement: join(root, "bindings/js/index.ts") }];
  // npm test points this at the engines that it has just compiled.
  const engines = process.env.NORMLAB_ENGINES;
  if (engines) alias.push({ find: /^(?:\.\.\/)+prebuilt\/(?!threaded)/, replacement: join(engines, "/") });

  const built = await build({
    root,
    configFile: false,
    logLevel: "warn",
    publicDir: false,
    ...config,
    plugins: [...plugins, base64Plugin(), smallDetector()],
    resolve: { alias },
    build: { write: false, target: TARGETS, license: { fileName: LICENCES }, ...config.build },
  });
  const files = ([built].flat() as Rolldown.RolldownOutput[]).flatMap(({ output }) => output);
  for (const file of files)
    if (file.type === "asset" && file.fileName === LICENCES)
      for (const { name, identifier, text } of JSON.parse(String(file.source))) licences.set(name, text ?? identifier);
  return files.filter((file) => file.type === "chunk");
}

/** One file of JavaScript that imports nothing. `entry` is a path from the project's root. */
export async function bundle(entry: string, { format, define, plugins }: BundleOptions) {
  const lib = { entry: join(root, entry), formats: [format], name: "bundled" };
  const build = { minify: true, lib, rolldownOptions: { output: { codeSplitting: false } } };
  return (await chunksOf({ define, plugins, build })).map(({ code }) => code).join("");
}

/** Leaves the module out of a bundle, which imports it as `id` instead. */
export function externalModule(id: string): Plugin {
  const resolveId = (source: string) =>
    join(source) === join(root, "bindings/js/index.ts") ? { id, external: true } : null;
  return { name: "normlab-external-module", enforce: "pre", resolveId };
}

/** For a package whose files are shipped without being bundled. */
export function addLicence(name: string, text: string): void {
  licences.set(name, text);
}

/** The notices that bundled packages ask to have passed on. Call it after the last bundle. */
export function licenceNotices(): string {
  const notices = [...licences].sort(([a], [b]) => a.localeCompare(b)).map(([name, text]) => `## ${name}\n\n${text}\n`);
  return `# Packages inside normlab's scripts\n\n${notices.join("\n")}`;
}

/** `path` is from dist/. */
export async function emit(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
  const file = join(root, "dist", path);
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, content, { mode });
}
