import type { CorePiece, NonFinite } from "../engine/core.ts";
import { refuse } from "../schema.ts";
import type { TensorRule } from "./families/family.ts";
import type { Room, Rooms } from "./rooms.ts";
import { quote, type StoredTensor } from "./safetensors.ts";

const DTYPES = ["F32", "F16", "BF16", "F64"];
/** Pieces of so many rows fill the matrix product's tiles. */
const TILE_ROWS = 24;
/** The most that is read at a time for a model that is being loaded, since the engine holds it twice more meanwhile. */
export const LOADED_BYTES = 2 ** 21;
/** A streamed piece is multiplied at once, which goes faster on more rows. */
export const STREAMED_BYTES = 2 ** 22;

/** A browser takes long to begin each read, so several are under way at once. */
const READS_AHEAD = 3;

export interface Transfer extends TensorRule {
  tensor: StoredTensor;
  /** Of an embedding: the file's second copy of it. */
  storedHead?: StoredTensor;
}

/** A piece that has yet to be read: whole rows of a stored tensor, at these positions in its file. */
export interface Span extends Omit<CorePiece, "bytes" | "address"> {
  tensor: StoredTensor;
  parameter: string;
  start: number;
  end: number;
  /** The bytes that are the parameter's, where rows are shared. */
  ownBytes: number;
}

export function requireReadable({ name, dtype, source }: StoredTensor): void {
  const problem = `stores tensor ${quote(name)} as ${quote(dtype)}; the supported dtypes are ${DTYPES.join(", ")}`;
  if (!DTYPES.includes(dtype)) refuse(source.place, problem, "unsupported");
}

/** Neighbouring rows: where they start in the parameter and in the tensor, and how many they are. */
type Run = Record<"first" | "stored" | "count", number>;

function runsOf(ascendingRows: readonly number[]): Run[] {
  const runs: Run[] = [];
  for (const row of ascendingRows) {
    const last = runs.at(-1);
    if (last && last.first + last.count === row) last.count++;
    else runs.push({ first: row, stored: row, count: 1 });
  }
  return runs;
}

/** A vector is one row, or one column if it is stored along the outputs of a transposed matrix. */
function sizeOf({ tensor: { shape }, transposed }: Transfer): [rows: number, columns: number] {
  const [first, second] = shape as [number, number?];
  if (second !== undefined) return [first, second];
  return transposed ? [first, 1] : [1, first];
}

/** Where a parameter lies among those that share its tensor: in a band of columns, or if transposed, in runs of rows. */
function regionOf(transfer: Transfer, parameter: string): { left: number; width: number; runs: Run[] } {
  const { parameters, transposed, turns = 1 } = transfer;
  const [part, parts] = [parameters.indexOf(parameter), parameters.length];
  const [rows, columns] = sizeOf(transfer);
  if (!transposed)
    return { left: (part * columns) / parts, width: columns / parts, runs: [{ first: 0, stored: 0, count: rows }] };
  const count = rows / parts / turns;
  const runs = Array.from({ length: turns }, (_, turn) => ({
    first: turn * count,
    stored: (turn * parts + part) * count,
    count,
  }));
  return { left: 0, width: columns, runs };
}

/** Cuts one parameter of a tensor, or only some rows of an embedding table, into pieces of about `mostBytes`. */
export function spansOf(transfer: Transfer, parameter: string, mostBytes: number, only?: readonly number[]): Span[] {
  const { tensor, transposed, offset = 0 } = transfer;
  const [height, columns] = sizeOf(transfer);
  const { left, width, runs } = regionOf(transfer, parameter);
  const rowBytes = (tensor.end - tensor.start) / height;
  const fitting = Math.max(1, Math.floor(mostBytes / rowBytes));
  const step = fitting - (fitting > TILE_ROWS ? fitting % TILE_ROWS : 0);
  const shared = { tensor, parameter, dtype: tensor.dtype, columns, left, width, transposed, offset };

  return (only ? runsOf(only) : runs).flatMap(({ first, stored, count }) =>
    Array.from({ length: Math.ceil(count / step) }, (_, index) => {
      const rows = Math.min(step, count - index * step);
      const start = tensor.start + (stored + index * step) * rowBytes;
      const ownBytes = (rows * rowBytes * width) / columns;
      return { ...shared, first: first + index * step, rows, start, end: start + rows * rowBytes, ownBytes };
    }),
  );
}

function refuseNonFinite({ tensor, start, columns, rows, end }: Span, { index, value }: NonFinite): never {
  const at = ((start - tensor.start) * rows * columns) / (end - start) + index;
  const position = tensor.shape.length === 1 ? [at] : [Math.floor(at / columns), at % columns];
  refuse(tensor.source.place, `holds ${value} in tensor ${quote(tensor.name)} at [${position.join(", ")}]`, "format");
}

/** One read, and the spans that lie side by side in its rows. */
interface Reading<S> {
  spans: S[];
  bytes: Promise<Uint8Array>;
  room: Room | undefined;
}

/** Hands the spans to the engine in turn, and reads the next ones meanwhile. */
export async function feed<S extends Span>(
  spans: Iterator<S, undefined>,
  rooms: Rooms,
  take: (piece: S & CorePiece) => NonFinite | undefined,
  afterEach: (span: Span) => Promise<void>,
): Promise<void> {
  const ahead: Reading<S>[] = [];
  let next = spans.next().value;

  function readAhead(): void {
    while (next && ahead.length < READS_AHEAD) {
      const { tensor, start, end } = next;
      const { read, fill, fillsShared = false } = tensor.source;
      const room = fill && rooms.take(end - start, fillsShared);
      const reading: Reading<S> = { spans: [], room, bytes: room ? fill(room, start, end) : read(start, end) };
      // It may fail before anything waits for it.
      reading.bytes.catch(() => {});
      ahead.push(reading);
      for (; next?.tensor === tensor && next.start === start && next.end === end; next = spans.next().value)
        reading.spans.push(next);
    }
  }

  try {
    readAhead();
    for (let reading = ahead.shift(); reading; reading = ahead.shift()) {
      const bytes = await reading.bytes;
      readAhead();
      for (const span of reading.spans) {
        const nonFinite = take({ ...span, bytes, address: reading.room?.address });
        if (nonFinite) refuseNonFinite(span, nonFinite);
        await afterEach(span);
      }
      if (reading.room) rooms.giveBack(reading.room);
    }
  } finally {
    // If the work ended early, the reads ahead are still writing into their rooms.
    await Promise.allSettled(ahead.map(({ bytes }) => bytes));
    rooms.free();
  }
}

/** Whether two tensors of one shape are stored alike, as far as `mostBytes`. */
export async function areCopies(
  a: StoredTensor,
  b: StoredTensor,
  pace: () => Promise<void>,
  mostBytes = Number.POSITIVE_INFINITY,
) {
  if (a.dtype !== b.dtype) return false;
  const size = Math.min(a.end - a.start, mostBytes);
  for (let at = 0; at < size; at += LOADED_BYTES) {
    const read = ({ source, start }: StoredTensor) =>
      source.read(start + at, start + Math.min(size, at + LOADED_BYTES));
    const [left, right] = await Promise.all([read(a), read(b)]);
    for (let index = 0; index < left.length; index++) if (left[index] !== right[index]) return false;
    await pace();
  }
  return true;
}
