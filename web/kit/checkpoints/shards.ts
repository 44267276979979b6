// How transformers names the weights of a model, in one file or in several.
import { NormlabError } from "normlab";

export const WEIGHTS = "model.safetensors";
export const INDEX = `${WEIGHTS}.index.json`;

/** No path, so that an index cannot lead out of its folder. */
const SHARD_NAME = /^[\w.-]+\.safetensors$/;

export async function shardsListedIn(index: File): Promise<string[]> {
  const parsed = await new Response(index).json().catch(() => undefined);
  const shards = [...new Set(Object.values(parsed?.weight_map ?? {}).map(String))].sort();
  if (shards.length > 0 && shards.every((shard) => SHARD_NAME.test(shard))) return shards;
  throw new NormlabError(
    "format",
    `${index.name} does not list safetensors files: it may be cut short, wrongly edited, or a web page.`,
  );
}
