import type { CheckpointConfig } from "../checkpoint/types.ts";

/** Each file is parsed, as text, or as its bytes. */
export interface TokenizerOptions {
  /** `tokenizer.json` */
  tokenizer: CheckpointConfig;
  /** `tokenizer_config.json`, where the model has one. */
  config?: CheckpointConfig;
}

export interface EncodeOptions {
  /** The most ids. A text that is cut keeps its closing tokens, such as BERT's [SEP]. */
  limit?: number;
}

export interface Tokenizer {
  /** Every id is below it. */
  readonly vocab: number;
  /** With the special tokens that the model expects round a text. */
  encode(text: string, options?: EncodeOptions): number[];
  /** Special tokens are written out. An id that has no token, as in the padding of an embedding, is left out. */
  decode(ids: ArrayLike<number>): string;
  /** A short, visible name for each token of a sequence. */
  labels(ids: ArrayLike<number>): string[];
  /**
   * Takes a model's `config.json`. Gives a reason to think that this is another model's tokenizer, or null.
   * It refuses where that is certain.
   */
  doubtAbout(config: CheckpointConfig): string | null;
}

export interface TokenizerApi {
  loadTokenizer(options: TokenizerOptions): Promise<Tokenizer>;
}
