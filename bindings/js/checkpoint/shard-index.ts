import { type Check, isRecord, refuse, within } from "../schema.ts";
import { quote, type StoredTensor } from "./safetensors.ts";
import { jsonFile } from "./settings.ts";

/** Takes the tensors of each shard, and gives those that count. */
export type ShardIndex = (shards: StoredTensor[][]) => StoredTensor[];

/** A model.safetensors.index.json. It matters only for a tensor that several shards hold, of which some are stale. */
export const shardIndex: Check<ShardIndex> = (value, place) => {
  const { weight_map: map } = jsonFile("model.safetensors.index.json")(value, place);
  if (!isRecord(map)) refuse(within(place, "weight_map"), "must give each tensor's file", "format");
  const files = [...new Set(Object.values(map))].sort();
  const homes = new Map(Object.entries(map).map(([name, file]) => [name, files.indexOf(file)]));
  return (shards) => {
    const all = shards.flat();
    if (new Set(all.map(({ name }) => name)).size === all.length) return all;
    const kept = shards.flatMap((tensors, shard) => tensors.filter(({ name }) => (homes.get(name) ?? shard) === shard));
    const found = new Set(kept.map(({ name }) => name));
    const lost = all.find(({ name }) => !found.has(name));
    if (!lost) return kept;
    const problem = `sends tensor ${quote(lost.name)} to a shard that lacks it; give the shards in the order of their names`;
    refuse(place, problem, "format");
  };
};
