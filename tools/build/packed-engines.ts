import { applyDelta } from "fossil-delta";
import type { Build } from "../../bindings/js/types/base-lab.ts";

/** Gzipped, in base64. widget.ts passes them to the runtime's function. */
declare const normlabEngines: { relaxed: string; simdDelta: string };

export async function unpack(base64: string): Promise<Uint8Array<ArrayBuffer>> {
  const characters = atob(base64);
  const packed = new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** The widget's build puts this in place of the module's own, so that its script holds the engines once, and small. */
export async function engineBinary(build: Build): Promise<Uint8Array<ArrayBuffer>> {
  const relaxed = await unpack(normlabEngines.relaxed);
  return build === "simd" ? applyDelta(relaxed, await unpack(normlabEngines.simdDelta)) : relaxed;
}
