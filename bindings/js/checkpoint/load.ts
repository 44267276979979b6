import type { Core } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { pacer } from "../pacing.ts";
import { abortSignal, callback, optional, readOptions } from "../schema.ts";
import { requireWeightsFit } from "./architecture.ts";
import { createFrozenModel } from "./frozen-model.ts";
import { openCheckpoint } from "./open.ts";
import { areCopies, feed, LOADED_BYTES, spansOf } from "./pieces.ts";
import { pretrainedModel } from "./pretrained-model.ts";
import { createRooms } from "./rooms.ts";
import { settings } from "./settings.ts";
import { shardIndex } from "./shard-index.ts";
import { sources } from "./source.ts";
import type { CheckpointProgress, PretrainedModel } from "./types.ts";

const operation = "loadCheckpoint";

export async function loadCheckpoint(core: Core, options: unknown): Promise<PretrainedModel> {
  const { config, weights, index, onProgress, signal } = readOptions(operation, options, {
    config: optional(settings),
    weights: sources,
    index: optional(shardIndex),
    onProgress: optional(callback<(progress: CheckpointProgress) => void>()),
    signal: optional(abortSignal),
  });
  const pace = pacer(signal);
  const { transfers, ...spec } = await openCheckpoint(core, {
    operation,
    config,
    weights,
    index,
    isCopy: (head, embedding) => areCopies(head, embedding, pace),
    admit: (model, { place }) => requireWeightsFit(core, model, place),
  });
  // In the file's order, so that parameters which share rows share a read.
  const spans = transfers.flatMap((transfer) =>
    transfer.parameters.flatMap((name) => spansOf(transfer, name, LOADED_BYTES)).sort((a, b) => a.start - b.start),
  );
  const total = spans.reduce((bytes, { ownBytes }) => bytes + ownBytes, 0);
  let loaded = 0;
  const report = (bytes: number) => {
    loaded += bytes;
    onProgress?.({ loaded, total });
    return pace();
  };
  await pace();

  const model = createFrozenModel(core, operation, { ...spec, weights: "empty" });
  try {
    await report(0);
    const engine = model.use(operation);
    await feed(
      spans.values(),
      createRooms(core, operation),
      (piece) => unwrap(operation, engine.writePiece(piece.parameter, piece)),
      ({ ownBytes }) => report(ownBytes),
    );
  } catch (error) {
    model.dispose();
    throw error;
  }
  return pretrainedModel(core, model);
}
