// jschardet is 1 MB, for about 100 encodings. readers/encoding.ts asks it about Unicode and two code pages.
import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import type { Plugin } from "vite";
import { root } from "../run/paths.ts";

/** The bundler names files by their real paths, and node_modules may be a link. */
const folder = `${realpathSync(join(root, "node_modules/jschardet/build")).replaceAll("\\", "/")}/`;
const imported = (path: string) => import(pathToFileURL(folder + path).href);
const PAIRS = 2 ** 16;
const isAsked = ([name]: [string, unknown]) => /cp125[02]$/.test(name);

/** Stages of the library that serve other encodings, each with what it does when it finds nothing. */
const LEFT_OUT: Record<string, string> = {
  "pipeline/escape.js": "detectEscapeEncoding = () => null",
  "pipeline/structural.js":
    "computeStructuralScore = 0, computeMultibyteByteCoverage = 0, computeLeadByteDiversity = 0",
  "pipeline/to-utf8.js": "utf7DecodesWithoutError = () => false",
  "codecs-lookup.js": "codecsLookup = () => null",
  "models/langnorm.bin.js": "readBytes = 0",
  "pipeline/language.js": "fillLanguages = (data, results) => results",
  // Its rules for encodings that are nearly alike turn "mañana" into "mańana".
  "pipeline/postprocess.js": "postprocessResults = (data, results) => results",
  // A file that an editor has saved again still declares its old charset.
  "pipeline/markup.js": "detectMarkupCharset = () => null, promoteMarkupSuperset = 0",
  // By these signatures a table that begins with "BMI" is a bitmap. readers/bytes.ts names the other kinds of file.
  "pipeline/magic.js": "detectMagic = () => null",
};

const inflating = (bytes: Uint8Array) => `import { unzlibSync } from "fflate";
import { fromBase64 } from ${JSON.stringify(join(root, "bindings/js/engine/from-base64.ts"))};
export const readBytes = () => unzlibSync(fromBase64("${deflateSync(bytes, { level: 9 }).toString("base64")}"));`;

/** For each language, how often each pair of bytes occurs. */
async function statistics(): Promise<{ tables: [string, Uint8Array][]; norms: [string, number][] }> {
  const { parseModelsBin } = await imported("models/_format.js");
  const { models, norms } = parseModelsBin((await imported("models/models.bin.js")).readBytes());
  return { tables: [...models].filter(isAsked), norms: [...norms].filter(isAsked) };
}

/** Few of the pairs occur at all, and one pair is about as common in each language: by pair, they pack to two thirds. */
async function packedStatistics(): Promise<Uint8Array> {
  const { tables } = await statistics();
  const weights: Uint8Array = (await imported("models/idf.bin.js")).readBytes();
  const counts = (pair: number) => tables.map(([, table]) => table[pair] as number);
  const kept = weights.map((weight, pair) => (counts(pair).some(Boolean) ? weight : 0));
  return Uint8Array.from([...kept, ...[...kept.keys()].filter((pair) => kept[pair]).flatMap(counts)]);
}

const TRIMMED: Record<string, () => Promise<string>> = {
  "models/models.bin.js": async () => inflating(await packedStatistics()),
  "models/_format.js": async () => `export const MODELS_MAGIC = 0, langnormFromTable = 0, parseLangnormBin = 0;
const norms = ${JSON.stringify((await statistics()).norms)};
export function parseModelsBin(bytes) {
  const models = new Map(norms.map(([name]) => [name, new Uint8Array(${PAIRS})]));
  for (let pair = 0, next = ${PAIRS}; pair < ${PAIRS}; pair++)
    if (bytes[pair]) for (const table of models.values()) table[pair] = bytes[next++];
  return { norms: new Map(norms), models };
}`,
  // The weight of a pair that no table counts scales all scores alike.
  "models/idf.bin.js": async () => `import { readBytes as packed } from "./models.bin.js";
export const readBytes = () => packed().subarray(0, ${PAIRS}).map((weight) => weight || 1);`,
  "registry.js": async () =>
    readFileSync(`${folder}registry.js`, "utf8").replace(
      /^ +Object\.freeze\(\{ name: "(?!ascii|utf-|cp125[02]).*/gm,
      "",
    ),
  "pipeline/_byte-decode-tables.js": async () => {
    const tables = Object.entries((await imported("pipeline/_byte-decode-tables.js")).BYTE_DECODE_TABLES);
    return `export const CATEGORY_NAMES = [], CAT_BASE = 0, BYTE_DECODE_TABLES = ${JSON.stringify(Object.fromEntries(tables.filter(isAsked)))};`;
  },
};

/** Bundles the library from its modules, with only the parts that are used. */
export function smallDetector(): Plugin {
  return {
    name: "normlab-small-detector",
    enforce: "pre",
    resolveId: (source) => (source === "jschardet" ? `${folder}index.js` : null),
    load(id) {
      const path = id.replace(folder, "");
      return path in LEFT_OUT ? `export const ${LEFT_OUT[path]};` : TRIMMED[path]?.();
    },
  };
}
