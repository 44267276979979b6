import { readArchitecture } from "../checkpoint/architecture.ts";
import { jsonFile, settings } from "../checkpoint/settings.ts";
import { refusingStrayOptions } from "../checks/methods.ts";
import { idsBelow, text } from "../checks/training.ts";
import type { Core } from "../engine/core.ts";
import { limits } from "../limits.ts";
import { optional, readOptions, refuse, size, withDefault } from "../schema.ts";
import type { Unusable } from "./pipeline/file.ts";
import type { Tokenizer, TokenizerApi } from "./types.ts";

/** Words whatever the pipeline throws as a refusal of the file. */
function blamingFile<T>(operation: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { code, option = "tokenizer", message } = error as Partial<Unusable> & Error;
    refuse({ operation, name: option }, code ? message : `cannot be used: ${message}`, code ?? "format");
  }
}

const readIds = (operation: string, ids: unknown) => [...idsBelow(limits.vocab)(ids, { operation, name: "ids" })];

export function tokenizerApi(core: Core): TokenizerApi {
  async function loadTokenizer(options: unknown): Promise<Tokenizer> {
    const files = readOptions("loadTokenizer", options, {
      tokenizer: jsonFile("tokenizer.json"),
      config: optional(jsonFile("tokenizer_config.json")),
    });
    // It is a file of its own in the package, which only those who come here have to load.
    const { createPipeline } = await import("./pipeline/index.ts");
    const pipeline = blamingFile("loadTokenizer", () => createPipeline(files.tokenizer, files.config));
    return refusingStrayOptions<Tokenizer>({
      vocab: pipeline.vocab,
      encode(value, encodeOptions) {
        const given = text(value, { operation: "encode", name: "text" });
        const { limit } = readOptions("encode", encodeOptions, {
          limit: withDefault(size(Number.MAX_SAFE_INTEGER), Number.POSITIVE_INFINITY),
        });
        return blamingFile("encode", () => pipeline.encode(given, limit));
      },
      decode: (ids) => pipeline.decode(readIds("decode", ids)),
      labels: (ids) => pipeline.labels(readIds("labels", ids)),
      doubtAbout(config) {
        const model = settings(config, { operation: "doubtAbout", name: "config" });
        const { vocab } = readArchitecture(core, model).config;
        return blamingFile("doubtAbout", () => pipeline.doubtAbout({ vocab, config: model }));
      },
    });
  }
  return { loadTokenizer };
}
