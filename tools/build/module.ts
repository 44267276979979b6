import { join } from "node:path";
import type { Plugin } from "vite";
import { root } from "../run/paths.ts";
import { bundle, chunksOf, emit } from "./bundle.ts";

const THREADED = ["threaded-simd", "threaded-relaxed-simd"];

const threadedApart: Plugin = {
  name: "normlab-threaded-apart",
  enforce: "pre",
  resolveId(source) {
    const name = THREADED.find((each) => source === `./${each}.ts`);
    return name && { id: `./${name}.js`, external: true };
  },
};

/** index.js stands alone, but for the tokenizer and the threaded engines, which it loads when they are asked for. */
export async function buildModule(): Promise<void> {
  const lib = { entry: join(root, "bindings/js/index.ts"), formats: ["es" as const] };
  const chunkFileNames = ({ isDynamicEntry }: { isDynamicEntry: boolean }) =>
    isDynamicEntry ? "tokenizer.js" : "[name].js";
  const output = { entryFileNames: "index.js", chunkFileNames };
  // An older target would give the two files a helper to share, in a third.
  const build = {
    minify: false,
    target: "es2022",
    lib,
    rolldownOptions: { output, makeAbsoluteExternalsRelative: false },
  };
  for (const { fileName, code } of await chunksOf({ plugins: [threadedApart], build }))
    await emit(`module/${fileName}`, code);
  for (const name of THREADED) {
    const code = await bundle(`bindings/js/engine/threaded/${name}.ts`, { format: "es" });
    for (const folder of ["module", "site"]) await emit(`${folder}/${name}.js`, code);
  }
}
