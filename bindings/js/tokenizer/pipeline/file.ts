// What a tokenizer.json holds, in versions 1.0 and 2.0.

export type Pattern = { String: string } | { Regex: string | { pattern: string; syntax: string } };

export interface AddedToken {
  id: number;
  content: string;
  special?: boolean;
  normalized?: boolean;
  single_word?: boolean;
  lstrip?: boolean;
  rstrip?: boolean;
}

/** A component's `type` decides what else it has. */
export interface Component {
  type: string;
}

export interface ModelFile extends Partial<Component> {
  vocab: Record<string, number> | [string, number][];
  merges?: unknown[];
  unk_token?: string | null;
  unk_id?: number | null;
  continuing_subword_prefix?: string | null;
  end_of_word_suffix?: string | null;
  dropout?: number | null;
  byte_fallback?: boolean;
  byte_level?: boolean;
}

export interface TokenizerFile {
  version?: string;
  added_tokens?: AddedToken[];
  normalizer?: Component | null;
  piece_normalizer?: Component | null;
  pre_tokenizer?: Component | null;
  model: ModelFile;
  post_processor?: Component | null;
  decoder?: Component | null;
}

/** The message goes on from the name of the option that holds the file. */
export class Unusable extends Error {
  constructor(
    readonly code: "format" | "unsupported",
    problem: string,
    readonly option: "tokenizer" | "config" = "tokenizer",
  ) {
    super(problem);
  }
}

export function refuse(what: string): never {
  throw new Unusable("unsupported", `has ${what}, which normlab cannot follow exactly`);
}

/** For each type of one kind of component, how it is made from its entry in the file. */
export type Makers<Made> = Record<string, (entry: never) => Made>;

export function make<Made>(kind: string, makers: Makers<Made>, entry: Component): Made {
  const maker = Object.hasOwn(makers, entry.type) ? makers[entry.type] : undefined;
  return maker ? maker(entry as never) : refuse(`a ${kind} of the type ${JSON.stringify(entry.type)}`);
}
