import { XzReadableStream } from "xz-decompress";
import { fromBase64 } from "../../bindings/js/engine/from-base64.ts";
import type { Build } from "../../bindings/js/types/base-lab.ts";

/** The relaxed engine and then the other, as one xz file in base64. widget.ts passes them to the runtime's function. */
declare const normlabEngines: { both: string; relaxedBytes: number };

/** The widget's build puts this in place of the module's own, so that its script holds the engines once, and small. */
export async function engineBinary(build: Build): Promise<Uint8Array<ArrayBuffer>> {
  const packed = new Response(fromBase64(normlabEngines.both)).body as ReadableStream;
  const both = new Uint8Array(await new Response(new XzReadableStream(packed)).arrayBuffer());
  return build === "simd" ? both.subarray(normlabEngines.relaxedBytes) : both.subarray(0, normlabEngines.relaxedBytes);
}
