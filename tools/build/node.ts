import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { optionReference } from "../../web/widget/option-reference.ts";
import { root } from "../run/paths.ts";
import { chunksOf, emit, externalModule, substitute } from "./bundle.ts";

const EXECUTABLE = 0o755;

/** The command and `normlab/figures`. They import the module beside them, so a program has one NormlabError. */
export async function buildNode(): Promise<void> {
  const input = {
    cli: join(root, "bindings/cli/main.ts"),
    figures: join(root, "bindings/figures/index.ts"),
    options: join(root, "web/widget/option-reference.ts"),
    worker: join(root, "bindings/figures/worker.ts"),
    "drawing-worker": join(root, "bindings/figures/drawing-worker.ts"),
    "hand-over": join(root, "bindings/figures/hand-over.ts"),
    "grade-worker": join(root, "bindings/cli/grade-worker.ts"),
  };
  const output = { entryFileNames: "[name].js", chunkFileNames: "shared-[name].js" };
  const checks = { bundlerTimings: false };
  const chunks = await chunksOf({
    plugins: [
      externalModule("../module/index.js"),
      substitute("web/kit/charts/canvas.ts", "bindings/figures/canvas.ts"),
    ],
    ssr: { noExternal: true },
    build: { ssr: true, rolldownOptions: { input, output, checks, makeAbsoluteExternalsRelative: false } },
  });
  for (const { fileName, code } of chunks)
    await emit(`node/${fileName}`, code, code.startsWith("#!") ? EXECUTABLE : undefined);
}

/** Call it once the module and `buildNode` are done. */
export async function readOptionReference(): Promise<typeof optionReference> {
  return (await import(pathToFileURL(join(root, "dist/node/options.js")).href)).optionReference;
}
