import { type Place, refuse } from "../schema.ts";
import type { Objective } from "../types/frozen-model.ts";
import { type CheckpointArchitecture, FAMILIES } from "./architecture.ts";
import type { Family, TensorRule } from "./families/family.ts";
import { requireReadable, type Transfer } from "./pieces.ts";
import { formatShape, quote, type StoredTensor } from "./safetensors.ts";
import { refuseTransposed } from "./transposed.ts";

/** What torch.compile, data parallelism, sharding and activation checkpointing put into a tensor's name. */
const WRAPPERS = [
  "_orig_mod",
  "module",
  "_forward_module",
  "_fsdp_wrapped_module",
  "_fpw_module",
  "_checkpoint_wrapped_module",
];
const OTHER_MODEL = "is the config from another model?";

export type IsCopy = (head: StoredTensor, embedding: StoredTensor) => Promise<boolean>;

export interface Plan {
  transfers: Transfer[];
  tiedHead: boolean;
  objective: Objective;
}

function canonicalName(name: string, { prefix }: Family): string {
  const unwrapped = name
    .split(".")
    .filter((part) => !WRAPPERS.includes(part))
    .join(".");
  const bare = unwrapped.startsWith(prefix) ? unwrapped.slice(prefix.length) : unwrapped;
  return bare.replace(/\.gamma$/, ".weight").replace(/\.beta$/, ".bias");
}

function indexByName(stored: StoredTensor[], family: Family, place: Place): Map<string, StoredTensor> {
  const index = new Map<string, StoredTensor>();
  for (const tensor of stored) {
    const name = canonicalName(tensor.name, family);
    if (index.has(name))
      refuse(place, `holds tensor ${quote(name)} twice; only an index can say which copy counts`, "format");
    index.set(name, tensor);
  }
  return index;
}

function refuseOtherFamily(stored: StoredTensor[], modelType: string, place: Place): void {
  const types = Object.entries(FAMILIES)
    .filter(([, family]) => stored.some(({ name }) => canonicalName(name, family) === family.tokenEmbedding))
    .map(([type]) => type);
  if (types.length === 0) return;
  const model = types.length === 1 ? `a ${types[0]} model` : `a model like ${types[0]}`;
  refuse(place, `holds ${model}, but config.model_type is "${modelType}"; ${OTHER_MODEL}`, "format");
}

function storedShape({ parameters, transposed }: TensorRule, shapes: Record<string, number[]>): number[] {
  const shape = shapes[parameters[0] as string] as number[];
  const joined = shape.with(-1, (shape.at(-1) as number) * parameters.length);
  return transposed ? joined.toReversed() : joined;
}

function checkTensor(tensor: StoredTensor, shape: number[]): void {
  requireReadable(tensor);
  if (tensor.shape.join() === shape.join()) return;
  const found = `has tensor ${quote(tensor.name)} of shape ${formatShape(tensor.shape)}`;
  refuse(tensor.source.place, `${found}, where the config needs ${formatShape(shape)}; ${OTHER_MODEL}`, "format");
}

function matchBackbone(index: Map<string, StoredTensor>, model: CheckpointArchitecture, place: Place): Transfer[] {
  const { family, tensors, shapes } = model;
  const transfers = tensors.flatMap((rule) => {
    const tensor = index.get(rule.stored);
    return tensor ? [{ ...rule, tensor }] : [];
  });
  const wanted = transfers.map((transfer) => ({ ...transfer.tensor, needed: storedShape(transfer, shapes) }));
  refuseTransposed(place, wanted);
  for (const tensor of wanted) checkTensor(tensor, tensor.needed);

  const [missing, ...alsoMissing] = tensors.filter((rule) => !index.has(rule.stored));
  if (missing) {
    const more = alsoMissing.length ? ` and ${alsoMissing.length} more; is a shard left out, or ${OTHER_MODEL}` : "";
    refuse(place, `is missing tensor ${quote(missing.stored)}${more}`, "format");
  }
  const used = new Set(tensors.map((rule) => rule.stored));
  for (const [name, tensor] of index)
    if (!used.has(name) && family.backbone.test(name) && !family.buffers?.test(name))
      refuse(place, `has tensor ${quote(tensor.name)}, for which the config has no place; ${OTHER_MODEL}`, "format");
  return transfers;
}

/** Pairs every parameter with its stored tensor, or names what does not fit. */
export async function planTransfers(
  stored: StoredTensor[],
  model: CheckpointArchitecture,
  place: Place,
  isCopy: IsCopy,
): Promise<Plan> {
  const { family, config } = model;
  const index = indexByName(stored, family, place);
  const rule = model.heads.find(({ stored }) => index.has(stored));
  const head = rule && index.get(rule.stored);
  const embedding = index.get(family.tokenEmbedding);
  if (!embedding) refuseOtherFamily(stored, model.modelType, place);
  // Of two tied tensors, a file may keep either one.
  if (!embedding && head && config.tiedHead) index.set(family.tokenEmbedding, head);
  const transfers = matchBackbone(index, model, place);

  // Without the prefix, the file is of the blocks alone, whatever its config says.
  if (!head && !config.tiedHead && config.causal && model.promisesHead && embedding?.name.includes(family.prefix))
    refuse(place, `is missing tensor ${quote((model.heads[0] as TensorRule).stored)}; is a shard left out?`, "format");
  if (!head || !embedding || !config.causal)
    return { transfers, tiedHead: true, objective: config.causal && config.tiedHead ? "language-model" : "projection" };
  const needed = rule.transposed ? embedding.shape : embedding.shape.toReversed();
  refuseTransposed(place, [{ ...head, needed }]);
  checkTensor(head, needed);
  // As in transformers, a stored head that differs from the embedding wins over a config that ties them.
  if (config.tiedHead && (await isCopy(head, embedding))) {
    const tied = transfers.map((each) => (each.tensor === embedding ? { ...each, storedHead: head } : each));
    return { transfers: tied, tiedHead: true, objective: "language-model" };
  }
  return { transfers: [...transfers, { ...rule, tensor: head }], tiedHead: false, objective: "language-model" };
}
