import type { Core } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";

/**
 * Memory for two pieces of a file: one is in use while the next is read. New memory for each would cost more than the read.
 * A threaded engine gives its own, since a copy into shared memory is slow, and keeps the other threads waiting.
 */
export function twoRooms({ createRoom }: Core, operation: string) {
  const create = (size: number) =>
    createRoom ? unwrap(operation, createRoom(size)) : { bytes: new Uint8Array(size), delete() {} };
  const rooms: ReturnType<typeof create>[] = [];
  const inEngine = new WeakSet<ArrayBufferLike>();
  let turn = 1;
  return {
    /** Bytes for the next read. They take the place of those of the read before the last. */
    next(size: number): Uint8Array {
      turn = 1 - turn;
      const old = rooms[turn];
      const room = old && old.bytes.length >= size ? old : create(size);
      if (room !== old) old?.delete();
      rooms[turn] = room;
      const { bytes } = room;
      if (createRoom) inEngine.add(bytes.buffer);
      return bytes.subarray(0, size);
    },
    /** Where these bytes lie in the engine's memory, if they do. */
    addressOf: (bytes: Uint8Array) => (inEngine.has(bytes.buffer) ? bytes.byteOffset : undefined),
    /** No read may be under way. */
    free(): void {
      for (const room of rooms) room.delete();
    },
  };
}

export type Rooms = ReturnType<typeof twoRooms>;
