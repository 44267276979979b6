import { XzReadableStream } from "xz-decompress";
import { fromBase64 } from "../../bindings/js/engine/from-base64.ts";
import type { Build } from "../../bindings/js/types/base-lab.ts";

/** The relaxed engine and then the other, as one xz file in base64. widget.ts passes them to the runtime's function. */
declare const normlabEngines: { both: string; bytes: number; relaxedBytes: number };

/** The widget's build puts this in place of the module's own, so that its script holds the engines once, and small. */
export async function engineBinary(build: Build): Promise<Uint8Array<ArrayBuffer>> {
  const packed = new Response(fromBase64(normlabEngines.both)).body as ReadableStream;
  // Not through a Response, which would turn a security policy's refusal of the decoder into "Failed to fetch".
  const both = new Uint8Array(normlabEngines.bytes);
  let filled = 0;
  function write(chunk: Uint8Array): void {
    both.set(chunk, filled);
    filled += chunk.length;
  }
  await new XzReadableStream(packed).pipeTo(new WritableStream({ write }));
  return build === "simd" ? both.subarray(normlabEngines.relaxedBytes) : both.subarray(0, normlabEngines.relaxedBytes);
}
