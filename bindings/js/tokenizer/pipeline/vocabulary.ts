// From a word to ids and back, by the library's BPE, WordPiece and Unigram and its decoders.
import { type Model, Tokenizer } from "@huggingface/tokenizers";
import { type AddedToken, type ModelFile, refuse, type TokenizerFile, Unusable } from "./file.ts";

export interface Vocabulary {
  /** One more than the highest id, without the added tokens. */
  size: number;
  idOf(token: string): number | undefined;
  encode(word: string): number[];
  decoderWith(added: readonly AddedToken[]): (ids: number[]) => string;
}

export const sizeWith = (added: readonly AddedToken[], { size }: Vocabulary) =>
  added.reduce((most, { id }) => Math.max(most, id + 1), size);

/** Old files do not say. */
function typeOf({ type, merges, vocab, continuing_subword_prefix }: ModelFile): string {
  if (type) return type;
  if (merges) return "BPE";
  if (Array.isArray(vocab)) return "Unigram";
  return continuing_subword_prefix === undefined ? "WordLevel" : "WordPiece";
}

const byteTokens = (text: string) =>
  Array.from(new TextEncoder().encode(text), (byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);

export function vocabulary({ model: entry, decoder = null }: TokenizerFile): Vocabulary {
  const type = typeOf(entry);
  if (!["BPE", "WordPiece", "Unigram", "WordLevel"].includes(type))
    refuse(`a model of the type ${JSON.stringify(type)}`);
  if (type === "BPE" && entry.dropout) refuse("BPE with dropout");
  if (type === "BPE" && entry.continuing_subword_prefix) refuse("BPE with a continuing_subword_prefix");

  const noComponents = { added_tokens: [], normalizer: null, pre_tokenizer: null, post_processor: null };
  const open = (changes?: object) =>
    new Tokenizer({ ...noComponents, model: { ...entry, type, ...changes }, decoder }, {});
  const library = open();
  const model = library.model as Model;
  const known = model.tokens_to_ids;
  const unknown = entry.unk_id ?? known.get(entry.unk_token as string);

  function idsOf(token: string | undefined, word: string): number[] {
    const spelt = token === undefined || known.has(token) || !entry.byte_fallback ? [token] : byteTokens(token);
    if (spelt.every((part) => known.has(part as string)))
      return spelt.map((part) => known.get(part as string) as number);
    if (unknown !== undefined) return [unknown];
    throw new Unusable("format", `has no token for “${word}”, and none for unknown text`);
  }

  const suffix = entry.end_of_word_suffix ?? "";
  const withoutSuffix = suffix ? (open({ end_of_word_suffix: null }).model as Model) : model;

  /** BPE with nothing to stand for an unknown character leaves it out, and its neighbours may then merge. */
  function knownPart(word: string): string[] {
    const characters = [...word];
    const last = characters.pop() ?? "";
    const start = characters.filter((each) => known.has(each)).join("");
    // The suffix belongs to the last character, and is left out with it.
    return known.has(last + suffix) ? model([start + last]) : withoutSuffix([start]);
  }
  const dropsUnknown = type === "BPE" && !(entry.unk_token || entry.byte_fallback);

  function decoderWith(added: readonly AddedToken[]) {
    const contents = new Map(added.map(({ id, content }) => [id, content]));
    const join = library.decoder ? Object.assign(library.decoder, { added_tokens: added }) : undefined;
    return (ids: number[]) => {
      const tokens = ids.flatMap((id) => contents.get(id) ?? model.vocab[id] ?? []);
      return join && tokens.length > 0 ? join(tokens) : tokens.join(" ");
    };
  }

  return {
    size: model.vocab.length,
    idOf: (token) => known.get(token),
    encode: (word) => (dropsUnknown ? knownPart(word) : model([word])).flatMap((token) => idsOf(token, word)),
    decoderWith,
  };
}
