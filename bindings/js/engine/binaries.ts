import relaxedSimd from "../../prebuilt/relaxed-simd.wasm?base64";
import simd from "../../prebuilt/simd.wasm?base64";
import type { Build } from "../types/base-lab.ts";
import { fromBase64 } from "./from-base64.ts";

/** The engines travel inside the script, so no bundler, sandbox or file:// page has a second file to lose. */
export async function engineBinary(build: Build): Promise<Uint8Array<ArrayBuffer>> {
  return fromBase64(build === "simd" ? simd : relaxedSimd);
}
