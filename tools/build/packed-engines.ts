import { applyDelta } from "fossil-delta";
import { fromBase64 } from "../../bindings/js/engine/from-base64.ts";
import type { Build } from "../../bindings/js/types/base-lab.ts";

/** Gzipped, in base64. widget.ts passes them to the runtime's function. */
declare const normlabEngines: { relaxed: string; simdDelta: string };

export async function unpack(base64: string): Promise<Uint8Array<ArrayBuffer>> {
  const stream = new Response(fromBase64(base64)).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** The widget's build puts this in place of the module's own, so that its script holds the engines once, and small. */
export async function engineBinary(build: Build): Promise<Uint8Array<ArrayBuffer>> {
  const relaxed = await unpack(normlabEngines.relaxed);
  return build === "simd" ? applyDelta(relaxed, await unpack(normlabEngines.simdDelta)) : relaxed;
}
