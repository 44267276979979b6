import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { chunksOf, emit, licenceNotices } from "./build/bundle.ts";
import { buildCourse } from "./build/course.ts";
import { buildLesson } from "./build/lesson.ts";
import { buildModels } from "./build/models.ts";
import { buildNode, readOptionReference } from "./build/node.ts";
import { buildOptionTypes } from "./build/option-types.ts";
import { buildTypes } from "./build/types.ts";
import { buildWidget } from "./build/widget.ts";
import { root } from "./run/paths.ts";

/** index.js stands alone, but for the tokenizer, which it loads when one is asked for. */
async function buildModule(): Promise<void> {
  const lib = { entry: join(root, "bindings/js/index.ts"), formats: ["es" as const] };
  const chunkFileNames = ({ isDynamicEntry }: { isDynamicEntry: boolean }) =>
    isDynamicEntry ? "tokenizer.js" : "[name].js";
  const output = { entryFileNames: "index.js", chunkFileNames };
  // An older target would give the two files a helper to share, in a third.
  const build = { minify: false, target: "es2022", lib, rolldownOptions: { output } };
  for (const { fileName, code } of await chunksOf({ build })) await emit(`module/${fileName}`, code);
}

await rm(join(root, "dist"), { recursive: true, force: true });
await Promise.all([buildTypes(), buildModule(), buildNode(), buildWidget(), buildLesson(), buildCourse()]);
await buildModels();
await buildOptionTypes(await readOptionReference());
await emit("site/embed.html", await readFile(join(root, "web/embed.html")));
await emit("site/licences.txt", licenceNotices());
