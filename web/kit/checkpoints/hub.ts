// The only code in normlab that makes a request, and it runs only on the reader's click.
import { NormlabError } from "normlab";
import { holdsOtherWeights } from "./catalogue.ts";
import { INDEX, shardsListedIn, WEIGHTS } from "./shards.ts";
import { fileUrl, hostOf, MAIN, modelName, type Source } from "./source.ts";

/** What a download will fetch, found without fetching any weights. */
export interface Quote {
  config: File;
  weights: string[];
  /** What lists the weights, if they are shards. */
  index?: File;
  /** Of the weights. */
  bytes: number;
  /** The server hides the size, so `bytes` is worked out from the config. */
  isEstimate: boolean;
  /** Whether the engine can hold the weights. */
  fits: boolean;
  /** The weights that have arrived whole, which a second try does not fetch again. */
  arrived: File[];
}

/** Each throws for files that cannot be used, before any weights are fetched. */
export interface Checks {
  /** `bytes` is the size of the config's weights as f32. */
  config(config: File): Promise<Pick<Quote, "bytes" | "fits">>;
  tokenizer(files: { config: File; tokenizer: File; tokenizerConfig?: File }): Promise<unknown>;
}

const TOKENIZER = "tokenizer.json";
/** About twice the largest tokenizer of the families that are read. */
const MAX_JSON_BYTES = 64e6;

const REASONS: Readonly<Record<number, string>> = {
  // The Hub gives one answer for a model that is private and for one that does not exist.
  401: "The model is private, gated or misspelt. If you have access, download its files yourself and pick them.",
  403: "Access is forbidden: the model is gated, or this network blocks it. Download its files yourself and pick them.",
  429: "It has had too many requests from this network. Wait a few minutes, and try again.",
};

/** Undefined where the file does not exist. */
async function request(model: Source, file: string, init: RequestInit): Promise<Response | undefined> {
  // The browser's own cache would hold a second copy that the reader cannot clear from here.
  const anonymous: RequestInit = { credentials: "omit", referrerPolicy: "no-referrer", cache: "no-store" };
  const response = await fetch(fileUrl(model, file), { ...anonymous, ...init }).catch((cause) => {
    init.signal?.throwIfAborted();
    const advice = "Check the connection and the Hub's address. Where a page may not download, use your own files.";
    throw new Error(`${hostOf(model)} could not be reached. ${advice}`, { cause });
  });
  if (response.ok) return response;
  await response.body?.cancel();
  const { status } = response;
  if (status === 404) return undefined;
  const reason = REASONS[status] ?? (status >= 500 ? "The fault is the server's. Try again later." : "");
  throw new Error(`${hostOf(model)} answered ${status} for ${file} of ${modelName(model)}. ${reason}`.trim());
}

function notFound(model: Source, file: string): never {
  const advice = {
    "config.json": model.revision === MAIN ? "Check the id." : "Check the id and the revision.",
    [TOKENIZER]: "transformers writes one when it saves the model's tokenizer.",
    [WEIGHTS]: "Only safetensors are read, not pickles such as pytorch_model.bin.",
  }[file];
  const problem = `${hostOf(model)} has no ${file} for ${modelName(model)} (404).`;
  throw new NormlabError("format", `${problem} ${advice ?? "The model's files are incomplete."}`);
}

async function fetchFile(
  model: Source,
  name: string,
  signal: AbortSignal,
  { limit = MAX_JSON_BYTES, onBytes = (_received: number) => {} } = {},
): Promise<File | undefined> {
  const response = await request(model, name, { signal });
  if (!response) return undefined;
  let received = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      received += chunk.length;
      if (received > limit) throw new RangeError("Too many bytes.");
      onBytes(received);
      controller.enqueue(chunk);
    },
  });
  try {
    // As a Blob, the bytes stay out of the page's memory.
    return new File([await new Response(response.body?.pipeThrough(counter)).blob()], name);
  } catch (cause) {
    signal.throwIfAborted();
    if (received > limit) throw new NormlabError("limit", `${name} is larger than announced, so its download stopped.`);
    const reason = "the connection dropped, or the browser ran out of room";
    throw new Error(`The download of ${name} broke off after ${received} bytes: ${reason}.`, { cause });
  }
}

/** Asks for one byte. NaN where the server does not give the size, and undefined where there is no such file. */
async function sizeOf(model: Source, file: string, signal: AbortSignal): Promise<number | undefined> {
  const response = await request(model, file, { signal, headers: { Range: "bytes=0-0" } });
  if (!response) return undefined;
  await response.body?.cancel();
  const { status, headers } = response;
  const size = status === 206 ? headers.get("Content-Range")?.split("/")[1] : headers.get("Content-Length");
  return Number(size ?? Number.NaN);
}

async function findWeights(model: Source, signal: AbortSignal): Promise<Pick<Quote, "weights" | "index" | "bytes">> {
  const single = await sizeOf(model, WEIGHTS, signal);
  if (single !== undefined) return { weights: [WEIGHTS], bytes: single };
  const index = (await fetchFile(model, INDEX, signal)) ?? notFound(model, WEIGHTS);
  const weights = await shardsListedIn(index);
  let bytes = 0;
  for (const shard of weights) bytes += (await sizeOf(model, shard, signal)) ?? notFound(model, shard);
  return { weights, index, bytes };
}

export async function quote(model: Source, checks: Checks, signal: AbortSignal): Promise<Quote> {
  if (holdsOtherWeights(model))
    throw new NormlabError(
      "format",
      `${modelName(model)} is known to hold the weights of a later step. Choose another.`,
    );
  const config = (await fetchFile(model, "config.json", signal)) ?? notFound(model, "config.json");
  const { bytes: estimate, fits } = await checks.config(config);
  if ((await sizeOf(model, TOKENIZER, signal)) === undefined) notFound(model, TOKENIZER);
  const { bytes, ...weights } = await findWeights(model, signal);
  return { config, ...weights, bytes: bytes || estimate, isEstimate: !bytes, fits, arrived: [] };
}

export async function download(
  model: Source,
  { config, weights, index, bytes, arrived }: Quote,
  checks: Checks,
  { signal, onProgress }: { signal: AbortSignal; onProgress?(loaded: number): void },
): Promise<File[]> {
  const tokenizer = (await fetchFile(model, TOKENIZER, signal)) ?? notFound(model, TOKENIZER);
  const tokenizerConfig = await fetchFile(model, "tokenizer_config.json", signal);
  await checks.tokenizer({ config, tokenizer, tokenizerConfig });
  for (const name of weights.slice(arrived.length)) {
    const before = arrived.reduce((sum, { size }) => sum + size, 0);
    // An estimated size leaves out heads and buffers, hence the margin.
    const watch = { limit: 2 * bytes - before, onBytes: (received: number) => onProgress?.(before + received) };
    arrived.push((await fetchFile(model, name, signal, watch)) ?? notFound(model, name));
  }
  return [config, tokenizer, tokenizerConfig, index, ...arrived].filter((file) => file !== undefined);
}
