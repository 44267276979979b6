import { modelOptions } from "./model-options.ts";

const most = (name: "layers" | "width" | "hidden" | "context" | "vocab"): number => modelOptions[name].max;

/** The largest sizes that normlab accepts. Memory is estimated as well, since sizes multiply. */
export const limits = Object.freeze({
  layers: most("layers"),
  width: most("width"),
  hidden: most("hidden"),
  context: most("context"),
  vocab: most("vocab"),
  batchSize: 4096,
  /** Rows of a textbook experiment's input. */
  tokens: 1_048_576,
  seeds: 1024,
  steps: 10_000_000,
  /** UTF-16 code units, so any file of 32 MB fits. */
  textLength: 33_554_432,
  /** Tokens of a character model: rarer characters share the last one. */
  characters: 512,
  threads: 64,
  /** Characters of a wiring program. */
  programLength: 8192,
  /** Characters of its name. */
  programName: 80,
  /** In one grid or figure. */
  placements: 64,
  /** Bytes that all of one engine's models and workspaces may hold together. */
  memory: 2_147_483_648,
});
