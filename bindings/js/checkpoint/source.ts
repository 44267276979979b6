import { NormlabError } from "../errors.ts";
import { type Check, expected, listOf, type Place } from "../schema.ts";
import { canFill, fillFrom, type Room } from "./rooms.ts";
import type { FileHandle } from "./types.ts";

const MAX_SHARDS = 1024;

/** Random access to one file of weights. */
export interface Source {
  /** Where the file stands in the call, for messages. */
  place: Place;
  size: number;
  read(start: number, end: number): Promise<Uint8Array>;
  /** Reads into the start of a room, whose bytes it may move to another buffer. Absent where `read` is as fast. */
  fill?(room: Room, start: number, end: number): Promise<Uint8Array>;
  /** Whether `fill` takes shared memory. */
  fillsShared?: boolean;
}

// `instanceof` fails for values from another realm, such as an iframe's File.
function hasTag(value: unknown, ...tags: string[]): boolean {
  return tags.includes(Object.prototype.toString.call(value).slice("[object ".length, -1));
}

export function asBytes(value: unknown): Uint8Array | undefined {
  if (hasTag(value, "Uint8Array")) return value as Uint8Array;
  return hasTag(value, "ArrayBuffer") ? new Uint8Array(value as ArrayBuffer) : undefined;
}

/** `file` is the name that a File knows itself by. */
function unreadable({ operation, name: path }: Place, cause?: unknown, file?: string): NormlabError {
  const problem = "could not be read; the file may have been changed or moved since it was opened";
  const subject = file ? `${path} (${file})` : path;
  return new NormlabError("format", `${operation}: ${subject} ${problem}`, { cause, operation, path, problem });
}

type Reads = Pick<Source, "read" | "fill" | "fillsShared">;

function createSource(place: Place, size: number, { read, fill, fillsShared }: Reads, file?: string): Source {
  async function checked(reading: Promise<Uint8Array>, length: number) {
    const bytes = await reading.catch((cause) => Promise.reject(unreadable(place, cause, file)));
    if (bytes.length !== length) throw unreadable(place, undefined, file);
    return bytes;
  }
  return {
    place,
    size,
    read: (start, end) => checked(read(start, end), end - start),
    fill: fill && ((room, start, end) => checked(fill(room, start, end), end - start)),
    fillsShared,
  };
}

/** Node's own Blob of a file gives a size of 4 GiB or more wrongly, so large files come as handles. */
function isFileHandle(value: unknown): value is FileHandle {
  const { read, stat } = (value ?? {}) as Partial<FileHandle>;
  return typeof read === "function" && typeof stat === "function";
}

async function openHandle(handle: FileHandle, place: Place): Promise<Source> {
  const { size } = await handle.stat().catch((cause) => Promise.reject(unreadable(place, cause)));
  const fill = async ({ bytes }: Room, start: number, end: number) =>
    bytes.subarray(0, (await handle.read(bytes, 0, end - start, start)).bytesRead);
  const read = (start: number, end: number) => fill({ bytes: new Uint8Array(end - start) }, start, end);
  return createSource(place, size, { read, fill, fillsShared: true });
}

export const source: Check<Source> = (value, place) => {
  const bytes = asBytes(value);
  if (bytes) return createSource(place, bytes.length, { read: async (start, end) => bytes.subarray(start, end) });
  if (!hasTag(value, "Blob", "File")) expected(place, "a Blob, an ArrayBuffer or a Uint8Array", value);
  const blob = value as Blob;
  const reads: Reads = {
    read: async (start, end) => new Uint8Array(await blob.slice(start, end).arrayBuffer()),
    fill: canFill(blob) ? (room, start, end) => fillFrom(blob.slice(start, end), room) : undefined,
  };
  return createSource(place, blob.size, reads, (blob as Partial<File>).name);
};

const opener: Check<() => Source | Promise<Source>> = (value, place) => {
  if (isFileHandle(value)) return () => openHandle(value, place);
  if (!asBytes(value) && !hasTag(value, "Blob", "File"))
    expected(place, "a Blob, an ArrayBuffer, a Uint8Array or a FileHandle", value);
  const opened = source(value, place);
  return () => opened;
};

/** One file or its shards. They are opened when the result is called. */
export const sources: Check<() => Promise<Source[]>> = (value, place) => {
  const openers = Array.isArray(value) ? listOf(opener, MAX_SHARDS)(value, place) : [opener(value, place)];
  return () => Promise.all(openers.map((open) => open()));
};
