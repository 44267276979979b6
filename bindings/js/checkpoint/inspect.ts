import { tapReader } from "../api/passes.ts";
import { coreConfig } from "../checks/config.ts";
import type { Core, CoreBatch, InspectionHandle } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { limits } from "../limits.ts";
import { pacer } from "../pacing.ts";
import { boolean, type Check, expected, oneOf, optional, readOptions, refuse, seed, withDefault } from "../schema.ts";
import type { ResolvedConfig } from "../types/model.ts";
import type { Tensor } from "../types/tensor.ts";
import { gigabytes, readArchitecture } from "./architecture.ts";
import { createFrozenModel, skipEffects } from "./frozen-model.ts";
import { openCheckpoint, requireConfig, twinOf } from "./open.ts";
import { areCopies, feed, type Span, STREAMED_BYTES, spansOf, type Transfer } from "./pieces.ts";
import type { IsCopy } from "./plan.ts";
import { progressFields } from "./pretrained-model.ts";
import { settings } from "./settings.ts";
import { shardIndex } from "./shard-index.ts";
import { sources } from "./source.ts";
import type { Inspection } from "./types.ts";

const operation = "inspectCheckpoint";
/** About what the engine draws in one call. */
const DRAWN_AT_A_TIME = 2 ** 20;

type Need = ReturnType<InspectionHandle["needs"]>[number];
type Report = (done: number, total: number) => Promise<void>;

/** These are checked once the model is known. */
const later: Check<unknown> = (value) => value;

const sourcesOrRandom: Check<ReturnType<typeof sources> | "random"> = (value, place) => {
  if (typeof value !== "string") return sources(value, place);
  return value === "random" ? value : expected(place, 'the contents of a file, its handle, or "random"', value);
};

const fields = {
  config: optional(settings),
  weights: sourcesOrRandom,
  index: optional(shardIndex),
  objective: optional(oneOf(["language-model", "projection"])),
  inputs: later,
  types: later,
  taps: later,
  gradients: withDefault(boolean, false),
  seed: withDefault(seed, 0),
  skipBlocks: withDefault(boolean, false),
  ...progressFields,
};

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
const product = (axes: number[]) => axes.reduce((size, axis) => size * axis);

async function readWeights(inspection: InspectionHandle, transfers: Transfer[], report: Report): Promise<void> {
  const byName = new Map(transfers.flatMap((transfer) => transfer.parameters.map((name) => [name, transfer] as const)));
  const needs = inspection.needs();
  function spansFor({ name, rows }: Need) {
    const transfer = byName.get(name);
    // A bias that the file lacks stays 0.
    if (!transfer) return [];
    const tensor = (!rows && transfer.storedHead) || transfer.tensor;
    return spansOf({ ...transfer, tensor }, name, STREAMED_BYTES, rows);
  }
  // One need at a time, since skipping the blocks of a large model takes millions.
  function* spans(): Generator<Span & { need: number }, undefined> {
    for (const [need, each] of needs.entries()) for (const span of spansFor(each)) yield { ...span, need };
  }
  const sizeOf = ({ name, rows }: Need) => {
    const transfer = byName.get(name);
    if (!transfer) return 0;
    const { shape } = transfer.tensor;
    return product(rows ? shape.with(0, rows.length) : shape) / transfer.parameters.length;
  };
  const total = sum(needs.map(sizeOf));
  let [done, reached] = [0, 0];
  const advanceTo = (need: number) => {
    for (; reached <= need; reached++) unwrap(operation, inspection.advance());
  };
  await report(done, total);
  await feed(
    spans(),
    (piece) => {
      advanceTo(piece.need);
      return unwrap(operation, inspection.take(piece));
    },
    ({ rows, width }) => {
      done += rows * width;
      return report(done, total);
    },
  );
  advanceTo(needs.length);
}

async function drawWeights(inspection: InspectionHandle, shapes: Record<string, number[]>, report: Report) {
  const sizes = inspection.needs().map(({ name }) => product(shapes[name] as number[]));
  const total = sum(sizes);
  let done = 0;
  for (const size of sizes) {
    await report(done, total);
    unwrap(operation, inspection.advance());
    for (let drawn = DRAWN_AT_A_TIME; unwrap(operation, inspection.draw()); drawn += DRAWN_AT_A_TIME)
      await report(done + Math.min(drawn, size), total);
    done += size;
  }
  unwrap(operation, inspection.advance());
  await report(total, total);
}

/** The engine would blame the model's sizes too, which the caller cannot change. */
function requireRoom(core: Core, config: ResolvedConfig, batch: CoreBatch): void {
  const { bytes } = unwrap(
    operation,
    core.estimateModel("profile", coreConfig(config, "streamed"), batch, undefined, false),
  );
  if (bytes <= limits.memory) return;
  const problem = `has too many tokens for this model: ${batch.inputs.length} take ${gigabytes(bytes)}, and the engine has ${gigabytes(limits.memory)}`;
  refuse({ operation, name: "inputs" }, problem, { code: "limit", bytes, blame: ["context"] });
}

export async function inspectCheckpoint(core: Core, options: unknown): Promise<Inspection> {
  const { config, weights, inputs, types, gradients, skipBlocks, ...given } = readOptions(operation, options, fields);
  const pace = pacer(given.signal);
  const report: Report = (done, total) => {
    given.onProgress?.({ done, total });
    return pace();
  };

  async function open() {
    if (weights === "random") {
      const model = readArchitecture(core, config ?? requireConfig(operation));
      const supply = (inspection: InspectionHandle) => drawWeights(inspection, model.shapes, report);
      return { ...twinOf(model, operation, given.seed, given.objective), supply };
    }
    if (given.objective) refuse({ operation, name: "objective" }, 'is only for weights: "random"; a file has its own');
    // A stored head is read for itself in any case, so a glance is enough to tell whether it counts twice.
    const isCopy: IsCopy = (head, embedding) => areCopies(head, embedding, pace, STREAMED_BYTES);
    const { transfers, ...model } = await openCheckpoint(core, {
      operation,
      config,
      weights,
      index: given.index,
      isCopy,
    });
    return { ...model, supply: (inspection: InspectionHandle) => readWeights(inspection, transfers, report) };
  }

  const { supply, ...spec } = await open();
  await pace();
  const model = createFrozenModel(core, operation, { ...spec, weights: "streamed" });
  let inspection: InspectionHandle | undefined;
  try {
    const batch = model.readBatch(operation, { inputs, types });
    requireRoom(core, model.description.config, batch);
    const taps = tapReader(() => model.useModel(operation).taps(), "the name of a tap");
    const asked = given.taps === undefined ? [] : taps.check(given.taps, { operation, name: "taps" });
    const boundaries = [
      "blocks.0.input",
      ...Array.from({ length: spec.config.layers }, (_, l) => `blocks.${l}.output`),
    ];
    const names = [...new Set([...asked, ...boundaries, "output"])];
    const projectionSeed = model.projects ? given.seed : undefined;
    const request = { taps: taps.labels(names), gradients, projectionSeed, skipBlocks };
    inspection = unwrap(operation, model.use(operation).inspect(batch, request));
    await supply(inspection);

    const { profile, tensors, skips } = inspection.result();
    const all = taps.named(names, tensors);
    const tapped = (name: string) => all.values[name] as Tensor;
    const pick = (from: Record<string, Tensor>) =>
      Object.fromEntries(Object.entries(from).filter(([name]) => asked.includes(name)));
    return {
      ...model.description,
      hiddenStates: { boundaries: boundaries.map(tapped), output: tapped("output") },
      profile: { ...profile, objective: spec.objective },
      normGains: model.normGains(),
      values: pick(all.values),
      gradients: pick(all.gradients),
      ...(skipBlocks && { skips: skipEffects(skips) }),
    };
  } finally {
    inspection?.delete();
    model.dispose();
  }
}
