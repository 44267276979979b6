// This folder is loaded on demand, so it imports nothing from the rest of the module.
import { type Configuration, configuredNormalizer, configuredTokens } from "./configuration.ts";
import { encoder } from "./encoder.ts";
import { refuse, type TokenizerFile, Unusable } from "./file.ts";
import { doubtAbout, type ModelFacts } from "./fit.ts";
import { labelsOf } from "./labels.ts";
import { template } from "./template.ts";
import { sizeWith, vocabulary } from "./vocabulary.ts";

export function createPipeline(definition: object, config: Configuration = {}) {
  const file = definition as TokenizerFile;
  if (!file.model?.vocab) throw new Unusable("format", "has no vocabulary, so it is not a tokenizer.json");
  if (!["1.0", "2.0"].includes(file.version ?? "1.0")) refuse(`the version ${JSON.stringify(file.version)}`);
  const words = vocabulary(file);
  const added = configuredTokens(file, config, words);
  const encode = encoder({ ...file, normalizer: configuredNormalizer(file, config), added_tokens: added }, words);
  const decode = words.decoderWith(added);
  const { before, after } = template(file.post_processor);
  const vocab = sizeWith(added, words);
  return {
    vocab,
    encode: (text: string, limit: number) =>
      [...before, ...encode(text)]
        .slice(0, Math.max(0, limit - after.length))
        .concat(after)
        .slice(0, limit),
    decode,
    labels: (ids: number[]) => labelsOf(ids, decode, vocab),
    doubtAbout: (model: ModelFacts) => doubtAbout({ words, added, decode }, model),
  };
}
