import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { root } from "../run/paths.ts";
import { emit } from "./bundle.ts";

/** The two models of the `guess` view: as files for programs, and as one script for the widget. */
export async function buildModels(): Promise<void> {
  const packed: Record<string, string> = {};
  for (const name of ["pre", "post"]) {
    const file = await readFile(join(root, `web/views/guess/${name}.safetensors`));
    await emit(`site/models/${name}.safetensors`, file);
    packed[name] = gzipSync(file, { level: 9 }).toString("base64");
  }
  await emit("site/normlab-models.js", `globalThis.normlabModels = ${JSON.stringify(packed)};\n`);
}
