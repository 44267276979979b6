// jschardet's letter statistics are 700 KB, for about 100 encodings. readers/encoding.ts asks about two code pages.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import type { Plugin } from "vite";
import { root } from "../run/paths.ts";

const fileOf = (path: string) => join(root, "node_modules/jschardet/build", path).replaceAll("\\", "/");
const imported = (path: string) => import(pathToFileURL(fileOf(path)).href);

let packed: Promise<string> | undefined;

/** The other encodings' tables become zeros, which take no room once compressed. */
async function packStatistics(): Promise<string> {
  const bytes = Uint8Array.from((await imported("models/models.bin.js")).readBytes());
  const tables: Map<string, Uint8Array> = (await imported("models/_format.js")).parseModelsBin(bytes).models;
  for (const [name, table] of tables) if (!/cp125[02]$/.test(name)) table.fill(0);
  return deflateSync(bytes).toString("base64");
}

/** Bundles the library from its modules, with only the parts that are used. */
export function smallDetector(): Plugin {
  return {
    name: "normlab-small-detector",
    enforce: "pre",
    resolveId: (source) => (source === "jschardet" ? fileOf("index.js") : null),
    async transform(code, id) {
      if (id === fileOf("runtime/decompress.js")) return 'export { unzlibSync as decompress } from "fflate";';
      // By these signatures a table that begins with "BMI" is a bitmap. readers/bytes.ts names the other kinds of file.
      if (id === fileOf("pipeline/magic.js")) return "export const detectMagic = () => null;";
      if (id !== fileOf("models/models.bin.js")) return null;
      packed ??= packStatistics();
      return code.replace(/(?<=const data = ")[^"]+/, await packed);
    },
  };
}
