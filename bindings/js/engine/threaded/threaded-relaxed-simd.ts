export { default as createEngine } from "../../../prebuilt/threaded/glue.js";
export { default as base64 } from "../../../prebuilt/threaded/relaxed-simd.wasm?base64";
