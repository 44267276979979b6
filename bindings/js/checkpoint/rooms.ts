import type { Core, Handle } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";

export interface Room {
  bytes: Uint8Array;
  /** Of a room in the engine's memory. */
  address?: number;
}

/**
 * Memory for the pieces of a file, which is used again and again: new memory for each would cost more than the read.
 * A threaded engine gives its own, since a copy into shared memory is slow, and keeps the other threads waiting.
 */
export function createRooms({ createRoom }: Core, operation: string) {
  const handles: Handle[] = [];
  const spare: Room[] = [];
  return {
    take(least: number, mayBeShared: boolean): Room {
      const size = 2 ** Math.ceil(Math.log2(least));
      const create = mayBeShared ? createRoom : undefined;
      const index = spare.findIndex(({ bytes, address }) => bytes.length === size && !address === !create);
      if (index >= 0) return spare.splice(index, 1)[0] as Room;
      if (!create) return { bytes: new Uint8Array(size) };
      const handle = unwrap(operation, create(size));
      handles.push(handle);
      return { bytes: handle.bytes, address: handle.bytes.byteOffset };
    },
    giveBack: (room: Room) => void spare.push(room),
    /** No read may be under way. */
    free(): void {
      for (const handle of handles) handle.delete();
    },
  };
}

export type Rooms = ReturnType<typeof createRooms>;

/** Safari's streams cannot read into a given buffer. */
export function canFill(blob: Blob): boolean {
  try {
    return Boolean(blob.slice(0, 0).stream().getReader({ mode: "byob" }));
  } catch {
    return false;
  }
}

/** Chromium collects a stream that only its own pending read refers to, and that read then never ends. */
const readersAtWork = new Set<ReadableStreamBYOBReader>();

/** In Chromium, about twice as fast as `arrayBuffer`. */
export async function fillFrom(blob: Blob, room: Room): Promise<Uint8Array> {
  const reader = blob.stream().getReader({ mode: "byob" });
  readersAtWork.add(reader);
  try {
    for (let filled = 0; filled < blob.size; ) {
      const { value, done } = await reader.read(room.bytes.subarray(filled, blob.size) as Uint8Array<ArrayBuffer>);
      if (done) throw new Error("The file ended early.");
      room.bytes = new Uint8Array(value.buffer);
      filled += value.length;
    }
    await reader.cancel();
    return room.bytes.subarray(0, blob.size);
  } finally {
    readersAtWork.delete(reader);
  }
}
