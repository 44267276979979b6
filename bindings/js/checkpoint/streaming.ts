// Drives the inspection of a streamed model, by handing it each weight when it needs that.
import type { Core, InspectionHandle } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { feed, type Span, STREAMED_BYTES, spansOf, type Transfer } from "./pieces.ts";
import { createRooms } from "./rooms.ts";

const operation = "inspectCheckpoint";
/** About what the engine draws in one call. */
const DRAWN_AT_A_TIME = 2 ** 20;

/** GPT-2 stores q, k and v side by side. In one piece, which this allows up to GPT-2 XL, they are read once for all three. */
const SHARED_BYTES = 2 ** 25;

type Need = ReturnType<InspectionHandle["needs"]>[number];
export type Report = (done: number, total: number) => Promise<void>;

/** The total of the progress must be known from the start, so every part is written down first. */
function allNeeds(inspection: InspectionHandle): Need[] {
  while (unwrap(operation, inspection.writeNextPart()));
  return inspection.needs();
}

const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
const product = (axes: number[]) => axes.reduce((size, axis) => size * axis);

export async function readWeights(
  core: Core,
  inspection: InspectionHandle,
  transfers: Transfer[],
  report: Report,
): Promise<void> {
  const byName = new Map(transfers.flatMap((transfer) => transfer.parameters.map((name) => [name, transfer] as const)));
  const needs = allNeeds(inspection);
  function spansFor({ name, rows }: Need) {
    const transfer = byName.get(name);
    // A bias that the file lacks stays 0.
    if (!transfer) return [];
    const tensor = (!rows && transfer.storedHead) || transfer.tensor;
    const sharesRows = transfer.parameters.length > 1 && !transfer.transposed;
    return spansOf({ ...transfer, tensor }, name, sharesRows ? SHARED_BYTES : STREAMED_BYTES, rows);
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
    createRooms(core, operation),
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

export async function drawWeights(inspection: InspectionHandle, shapes: Record<string, number[]>, report: Report) {
  const sizes = allNeeds(inspection).map(({ name }) => product(shapes[name] as number[]));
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
