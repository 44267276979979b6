// How a model reads the reader's sentence: by its tokenizer, or by the characters that normlab trained it on.
import type { Lab, Tokenizer } from "normlab";
import { characterIds } from "../training/characters.ts";
import { namingFiles, textOf } from "./file-errors.ts";
import { headerOf, type TokenizerFiles } from "./model-files.ts";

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

/** Refuses one that cannot be the config's, where there is a config.json. */
export async function readTokenizer(files: TokenizerFiles, config: string | undefined, lab: Lab): Promise<TextReader> {
  const named = { tokenizer: files.tokenizer };
  const tokenizer = await namingFiles({ ...named, config: files.tokenizerConfig }, async () =>
    lab.loadTokenizer({
      tokenizer: await textOf(files.tokenizer, lab),
      config: files.tokenizerConfig && (await textOf(files.tokenizerConfig, lab)),
    }),
  );
  return {
    vocab: tokenizer.vocab,
    doubt: config ? await namingFiles(named, async () => tokenizer.doubtAbout(config)) : null,
    labels: tokenizer.labels,
    tokenize(text, limit) {
      const ids = tokenizer.encode(text, { limit });
      return { ids, labels: tokenizer.labels(ids), truncated: ids.length < tokenizer.encode(text).length };
    },
  };
}

const labelOf = (character: string) => character.trim() || (character === "\n" ? "↵" : "␣");

export const labelsIn = (vocabulary: readonly string[]) => (ids: number[]) =>
  ids.map((id) => labelOf(vocabulary[id] ?? `#${id}`));

/** Read from the header, since the weights may be too large to hold. */
export async function vocabularyOf(file: File): Promise<string[]> {
  return Array.from(JSON.parse((await headerOf(file))?.vocabulary ?? "[]"), String);
}

export async function readCharacters(file: File, lab: Lab): Promise<TextReader> {
  // A saved run is small, and has a checksum to be held against.
  if ((await headerOf(file))?.run) await lab.loadWeights(file);
  const vocabulary = await vocabularyOf(file);
  return {
    vocab: vocabulary.length,
    doubt: null,
    labels: labelsIn(vocabulary),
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
