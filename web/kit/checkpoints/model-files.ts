// Finds a model among the files that a reader has picked.
import { NormlabError } from "normlab";
import { formatList } from "../charts/format.ts";
import { INDEX, shardsListedIn, WEIGHTS } from "./shards.ts";

export interface TokenizerFiles {
  tokenizer: File;
  tokenizerConfig?: File;
}

export interface HubFiles extends TokenizerFiles {
  config: File;
  weights: File[];
  /** What listed the weights, if they are shards. */
  index?: File;
}

/** Weights that normlab saved carry their config, and their vocabulary unless they were trained on token ids. */
export type ModelFiles = HubFiles | ({ config?: undefined; weights: [File] } & Partial<TokenizerFiles>);

export interface Missing {
  missing: string[];
}

export const NEEDED_FILES = ["config.json", WEIGHTS, "tokenizer.json"];

const TOKENIZER_FILES = ["tokenizer.json", "tokenizer_config.json"];
const SHARD = /-(\d+)(-of-(\d{1,5})\.safetensors)$/;
const MAX_HEADER_BYTES = 1e8;
const OTHER_WEIGHTS = /\.(bin|pt|pth|ckpt|h5|gguf|onnx|msgpack)$/;

/** Undoes what a browser does to the name of a download: "config (1).json", "config.json.txt". */
function plainName({ name }: Pick<File, "name">): string {
  return name
    .toLowerCase()
    .replace(/\.(txt|html?)$/, "")
    .replace(/ ?\(\d+\)/, "");
}

const named = (files: readonly File[], name: string) => files.find((file) => plainName(file) === plainName({ name }));
const matching = (files: readonly File[], pattern: RegExp) => files.filter((file) => pattern.test(plainName(file)));
const isPartOfSet = (file: File) => SHARD.test(plainName(file)) || plainName(file) === INDEX;
const isWeights = (file: File) => plainName(file).endsWith(".safetensors") || OTHER_WEIGHTS.test(plainName(file));

export const isTokenizerFile = (file: File) => TOKENIZER_FILES.includes(plainName(file));

export function isModelFile(file: File): boolean {
  return isWeights(file) || isTokenizerFile(file) || ["config.json", INDEX].includes(plainName(file));
}

export function tokenizerAmong(files: readonly File[]): Partial<TokenizerFiles> {
  const [tokenizer, tokenizerConfig] = TOKENIZER_FILES.map((name) => named(files, name));
  return { tokenizer, tokenizerConfig };
}

/** The shards that are named by their numbers, "model-00001-of-00003.safetensors", imply the rest of their set. */
function impliedShards(files: readonly File[]): string[] {
  const shards = matching(files, SHARD).map(plainName);
  const [first = ""] = shards;
  // Only the index can tell stale shards from those in use.
  if (new Set(shards.map((name) => name.replace(SHARD, "$2"))).size > 1) return [INDEX];
  const [, number = "", , count = 0] = SHARD.exec(first) ?? [];
  const start = shards.some((name) => Number(SHARD.exec(name)?.[1]) === 0) ? 0 : 1;
  const nameOf = (index: number) => first.replace(SHARD, `-${String(start + index).padStart(number.length, "0")}$2`);
  return Array.from({ length: Number(count) }, (_, index) => nameOf(index));
}

/** A folder may hold the same weights several times. As in transformers, the single file comes before the index. */
async function namesOfWeights(files: readonly File[]): Promise<string[]> {
  if (named(files, WEIGHTS)) return [WEIGHTS];
  const index = named(files, INDEX);
  if (index) return shardsListedIn(index);
  // Other formats are passed on to be refused by name.
  const others = [matching(files, /\.safetensors$/), matching(files, OTHER_WEIGHTS).slice(0, 1)];
  const choices = [impliedShards(files), ...others.map((choice) => choice.map(({ name }) => name))];
  return choices.find((choice) => choice.length > 0) ?? [WEIGHTS];
}

/** The metadata of a file that normlab saved. Whatever is wrong with the file, the module says when it reads it. */
export async function headerOf(file: File) {
  try {
    const length = Number(new DataView(await file.slice(0, 8).arrayBuffer()).getBigUint64(0, true));
    const metadata = (length <= MAX_HEADER_BYTES && JSON.parse(await file.slice(8, 8 + length).text())).__metadata__;
    return "normlab_version" in metadata ? (metadata as { vocabulary?: string; run?: string }) : undefined;
  } catch {
    return undefined;
  }
}

async function trainedInNormlab(files: readonly File[]): Promise<File | undefined> {
  const found: File[] = [];
  for (const file of matching(files, /\.safetensors$/)) if (await headerOf(file)) found.push(file);
  if (found.length < 2) return found[0];
  const names = formatList(found.map(({ name }) => name));
  throw new NormlabError("format", `${names} are a model each. Give one to each card.`);
}

export async function sortFiles(files: readonly File[]): Promise<ModelFiles | Missing> {
  const trained = await trainedInNormlab(files);
  if (trained && (await headerOf(trained))?.vocabulary) return { weights: [trained] };
  if (trained)
    return named(files, "tokenizer.json")
      ? { weights: [trained], ...tokenizerAmong(files) }
      : { missing: ["tokenizer.json"] };
  const weights = await namesOfWeights(files);
  const missing = ["config.json", ...weights, "tokenizer.json"].filter((name) => !named(files, name));
  if (missing.length > 0) return { missing };
  const get = (name: string) => named(files, name) as File;
  const index = named(files, WEIGHTS) ? undefined : named(files, INDEX);
  return { ...(tokenizerAmong(files) as TokenizerFiles), config: get("config.json"), weights: weights.map(get), index };
}

export async function requireModel(files: readonly File[]): Promise<ModelFiles> {
  const sorted = await sortFiles(files);
  if ("missing" in sorted) throw new NormlabError("format", `The model lacks ${formatList(sorted.missing)}.`);
  return sorted;
}

/** A whole model replaces all that came before, a file the one of its name, and new weights all but fellow shards. */
export async function mergeFiles(earlier: readonly File[], added: readonly File[]): Promise<File[]> {
  const newWeights = matching(added, /\.safetensors(\.index\.json)?$/);
  const isReplaced = (file: File) =>
    newWeights.length > 0 && (isPartOfSet(file) ? !newWeights.some(isPartOfSet) : isWeights(file));
  const isWholeModel = await requireModel(added).then(Boolean, () => false);
  const kept = isWholeModel ? [] : earlier.filter((file) => !isReplaced(file));
  return [...new Map([...kept, ...added].map((file) => [plainName(file), file])).values()];
}
