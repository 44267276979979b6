// How a model reads the reader's sentence: by its tokenizer, or by the characters that normlab trained it on.
import { type Lab, NormlabError, type Tokenizer } from "normlab";
import { characterIds } from "../../kit/training/characters.ts";
import { namingFiles, textOf } from "./file-errors.ts";
import type { TokenizerFiles } from "./model-files.ts";

export interface Tokens {
  ids: number[];
  /** Each token as a reader would recognise it. */
  labels: string[];
  /** Whether the text has more tokens than were kept. */
  truncated: boolean;
}

export interface TextReader extends Pick<Tokenizer, "vocab"> {
  /** Why it seems to be another model's, if it does. */
  doubt: string | null;
  tokenize(text: string, limit: number): Tokens;
  labels(ids: number[]): string[];
}

/** Refuses one that cannot be the config's. */
export async function readTokenizer(files: TokenizerFiles, config: string, lab: Lab): Promise<TextReader> {
  const named = { tokenizer: files.tokenizer };
  const tokenizer = await namingFiles({ ...named, config: files.tokenizerConfig }, async () =>
    lab.loadTokenizer({
      tokenizer: await textOf(files.tokenizer, lab),
      config: files.tokenizerConfig && (await textOf(files.tokenizerConfig, lab)),
    }),
  );
  return {
    vocab: tokenizer.vocab,
    doubt: await namingFiles(named, async () => tokenizer.doubtAbout(config)),
    labels: tokenizer.labels,
    tokenize(text, limit) {
      const ids = tokenizer.encode(text, { limit });
      return { ids, labels: tokenizer.labels(ids), truncated: ids.length < tokenizer.encode(text).length };
    },
  };
}

export async function readCharacters(file: File, lab: Lab): Promise<TextReader> {
  const { vocabulary = [] } = await lab.loadWeights(file);
  if (vocabulary.length === 0)
    throw new NormlabError("format", `${file.name} has no vocabulary, so its model cannot read a sentence.`);
  const labelOf = (character: string) => character.trim() || (character === "\n" ? "↵" : "␣");
  return {
    vocab: vocabulary.length,
    doubt: null,
    labels: (ids) => ids.map((id) => labelOf(vocabulary[id] ?? `#${id}`)),
    tokenize(text, limit) {
      const characters = [...text].slice(0, limit);
      return {
        ids: characterIds(characters, vocabulary, { text: "sentence", model: file.name }),
        labels: characters.map(labelOf),
        truncated: characters.length < [...text].length,
      };
    },
  };
}
