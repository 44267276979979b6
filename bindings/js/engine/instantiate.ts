import createEngine from "../../prebuilt/glue.js";
import { NormlabError } from "../errors.ts";
import type { Build } from "../types/base-lab.ts";
import { engineBinary } from "./binaries.ts";
import type { Core } from "./core.ts";
import { fromBase64 } from "./from-base64.ts";
import { threadedFile } from "./threaded/files.ts";
import { canShareMemory, lendThreads } from "./threads.ts";

/** Whether a module validates whose one function, of type () → v128, has this body. */
function validates(body: number[]): boolean {
  const header = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const types = [1, 5, 1, 0x60, 0, 1, 0x7b];
  const functions = [3, 2, 1, 0];
  const code = [10, body.length + 4, 1, body.length + 2, 0, ...body, 0x0b];
  return WebAssembly.validate(new Uint8Array([...header, ...types, ...functions, ...code]));
}

const ZERO_VECTOR = [0x41, 0, 0xfd, 0x0f];
const RELAXED_MULTIPLY_ADD = [0xfd, 0x85, 0x02];

/** Probes, because some browsers reject a module that merely contains relaxed SIMD. */
export function chooseBuild(wanted: Build | undefined): Build {
  if (typeof WebAssembly !== "object" || !validates(ZERO_VECTOR))
    throw new NormlabError(
      "unsupported",
      "load: normlab needs WebAssembly with SIMD, which is missing or switched off here",
    );
  const relaxed = validates([...ZERO_VECTOR, ...ZERO_VECTOR, ...ZERO_VECTOR, ...RELAXED_MULTIPLY_ADD]);
  if (wanted === "relaxed-simd" && !relaxed)
    throw new NormlabError(
      "unsupported",
      'load: build "relaxed-simd" needs relaxed SIMD, which this runtime lacks (Node has it from version 22); leave build out, or use "simd"',
    );
  return wanted ?? (relaxed ? "relaxed-simd" : "simd");
}

function start(create: typeof createEngine, binary: Uint8Array<ArrayBuffer>) {
  return new Promise<{ core: Core; module: WebAssembly.Module; imports: WebAssembly.Imports }>((resolve, reject) => {
    const made = create({
      async instantiateWasm(imports, receive) {
        try {
          const { instance, module } = await WebAssembly.instantiate(binary, imports);
          receive(instance);
          resolve({ core: (await made) as Core, module, imports });
        } catch (error) {
          reject(error);
        }
      },
    });
    made.catch(reject);
  });
}

/** Undefined where there can be no threads: memory cannot be shared, workers are forbidden, or the file is absent. */
export async function instantiateThreaded(build: Build, threads: number): Promise<Core | undefined> {
  if (!canShareMemory()) return undefined;
  try {
    const file = await threadedFile(build);
    const { core, module, imports } = await start(file.createEngine, fromBase64(file.base64));
    const imported = Object.values(imports).flatMap((each) => Object.values(each));
    const memory = imported.find((each) => each instanceof WebAssembly.Memory);
    // A binary that made its own memory would give each thread another, and they would all stand idle.
    if (!memory) return undefined;
    await lendThreads(core, threads, { module, memory });
    return core;
  } catch {
    return undefined;
  }
}

/** A new engine with a memory of its own. */
export async function instantiate(build: Build): Promise<Core> {
  try {
    return (await start(createEngine, await engineBinary(build))).core;
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    if (cause instanceof RangeError || /out of memory/i.test(reason))
      throw new NormlabError(
        "limit",
        `load: there is no memory for another engine; close other tabs or programs (${reason})`,
        { cause },
      );
    throw new NormlabError(
      "unsupported",
      `load: WebAssembly could not start; a content security policy must allow 'wasm-unsafe-eval' (${reason})`,
      { cause },
    );
  }
}
