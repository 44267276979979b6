import { literal } from "../literal.ts";
import type { ModelFacts } from "./open-model.ts";

/** For a "JavaScript call": statements that declare a model's `weights`, and its `config` unless they hold that. */
export function filesCode(model: Pick<ModelFacts, "url" | "weightFiles" | "modelType" | "isStreamed">): string[] {
  const { url, weightFiles, modelType, isStreamed } = model;
  const open = url
    ? `async (name) => (await fetch(${literal(url)} + name)).blob()`
    : `async (name) => (await import("node:fs")).openAsBlob("path/to/model/" + name)`;
  // Node's Blob cannot hold 4 GiB.
  const openLarge =
    isStreamed && !url ? `(name) => import("node:fs/promises").then((fs) => fs.open("path/to/model/" + name))` : "open";
  return [
    `const open = ${open};`,
    ...(modelType === "normlab" ? [] : [`const config = await (await open("config.json")).text();`]),
    `const weights = await Promise.all(${literal(weightFiles)}.map(${openLarge}));`,
  ];
}

/** The options of the module's calls that those statements fill. */
export const filesIn = ({ modelType }: Pick<ModelFacts, "modelType">) =>
  modelType === "normlab" ? "weights" : "config, weights";

export const closingCode = ({ url, isStreamed }: Pick<ModelFacts, "url" | "isStreamed">) =>
  isStreamed && !url ? ["for (const file of weights) await file.close();"] : [];

/** Each model's statements in a block of their own. */
export const inBlocks = (models: readonly string[][]) =>
  models.map((lines) => `{\n${lines.join("\n").replace(/^/gm, "  ")}\n}`).join("\n");
