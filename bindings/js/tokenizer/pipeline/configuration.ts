// What transformers takes from tokenizer_config.json, on top of tokenizer.json.
import { type AddedToken, type TokenizerFile, Unusable } from "./file.ts";
import { sizeWith, type Vocabulary } from "./vocabulary.ts";

export type Configuration = Record<string, unknown>;
type Listed = Omit<AddedToken, "id">;

const BERT_SETTINGS = {
  do_lower_case: "lowercase",
  strip_accents: "strip_accents",
  tokenize_chinese_chars: "handle_chinese_chars",
};
const ROLES = ["bos", "eos", "unk", "sep", "pad", "cls", "mask"];

export function configuredNormalizer({ normalizer }: TokenizerFile, config: Configuration) {
  if (normalizer?.type !== "BertNormalizer") return normalizer;
  const given = Object.entries(BERT_SETTINGS).flatMap(([key, name]) => (key in config ? [[name, config[key]]] : []));
  return { ...normalizer, ...Object.fromEntries(given) };
}

function listed(entry: unknown): Listed {
  if (typeof entry === "string") return { content: entry, special: true };
  if (typeof (entry as Partial<Listed> | null)?.content === "string") return entry as Listed;
  throw new Unusable("format", `lists a token without its text: ${JSON.stringify(entry)}`, "config");
}

/** A token that the file lacks gets the next free id, whatever number it is listed under. */
export function configuredTokens(file: TokenizerFile, config: Configuration, words: Vocabulary): AddedToken[] {
  const tokens = new Map((file.added_tokens ?? []).map((token) => [token.content, token]));
  let nextId = sizeWith([...tokens.values()], words);
  const add = (token: Listed) =>
    tokens.set(token.content, { ...token, id: tokens.get(token.content)?.id ?? words.idOf(token.content) ?? nextId++ });

  for (const entry of Object.values(config.added_tokens_decoder ?? {})) add(listed(entry));
  const extra = Object.values(config.extra_special_tokens ?? {}).concat(config.additional_special_tokens ?? []);
  const named = [...ROLES.map((role) => config[`${role}_token`]), ...extra].filter(Boolean).map(listed);
  for (const token of named) if (!tokens.has(token.content)) add({ ...token, special: true });
  return [...tokens.values()];
}
