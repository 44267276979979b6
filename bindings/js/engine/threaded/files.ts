import type { Build } from "../../types/base-lab.ts";

export type ThreadedFile = typeof import("./threaded-simd.ts");

/** Each threaded engine is a file of its own, which only those who ask for threads fetch. */
export function threadedFile(build: Build): Promise<ThreadedFile> {
  return build === "simd" ? import("./threaded-simd.ts") : import("./threaded-relaxed-simd.ts");
}
