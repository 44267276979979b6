// Lends a threaded engine its other threads. Each is a second instance of the binary on the same memory. It runs only
// the core's loops, which call nothing outside, and so it needs none of the glue.
import type { Core, Helper } from "./core.ts";

/** A string, since a user's bundler may rewrite a function to lean on helpers outside it. */
const HELPER = `
const port = globalThis.process?.getBuiltinModule("node:worker_threads").parentPort ?? self;
port.onmessage = ({ data: { module, memory, helper } }) => {
  const imports = {};
  for (const { module: from, name, kind } of WebAssembly.Module.imports(module))
    (imports[from] ??= {})[name] = kind === "memory" ? memory : () => { throw new Error("a thread called " + name); };
  const table = Object.values(new WebAssembly.Instance(module, imports).exports).find((each) => each instanceof WebAssembly.Table);
  table.get(helper.setStack)(helper.stackTop);
  port.postMessage("ready");
  table.get(helper.help)(helper.thread);
};`;

interface Start {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  helper: Helper;
}

interface Started {
  ready: Promise<unknown>;
  end(): void;
}

const node = globalThis.process?.getBuiltinModule?.("node:worker_threads");

function startInNode(start: Start, { Worker }: NonNullable<typeof node>): Started {
  const worker = new Worker(HELPER, { eval: true, execArgv: [] });
  worker.postMessage(start);
  const ready = new Promise((resolve, reject) => worker.once("message", resolve).once("error", reject));
  return { ready: ready.then(() => worker.unref()), end: () => void worker.terminate() };
}

function startInPage(start: Start): Started {
  const url = URL.createObjectURL(new Blob([HELPER], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "normlab-thread" });
  worker.postMessage(start);
  const ready = new Promise((resolve, reject) => Object.assign(worker, { onmessage: resolve, onerror: reject }));
  return { ready: ready.finally(() => URL.revokeObjectURL(url)), end: () => worker.terminate() };
}

/** A page may share memory between threads only if it is cross-origin isolated. */
export const canShareMemory = () => node !== undefined || globalThis.crossOriginIsolated === true;

function endAll(helpers: Started[]): void {
  for (const { end } of helpers) end();
}

/** The threads hold the engine's memory, so they end once nothing uses the engine. */
const dropped = new FinalizationRegistry(endAll);

export async function lendThreads(core: Core, count: number, shared: Omit<Start, "helper">): Promise<void> {
  const helpers: Started[] = [];
  try {
    for (const helper of core.expectThreads(count, typeof document === "undefined"))
      helpers.push(node ? startInNode({ ...shared, helper }, node) : startInPage({ ...shared, helper }));
    await Promise.all(helpers.map(({ ready }) => ready));
  } catch (error) {
    endAll(helpers);
    throw error;
  }
  dropped.register(core, helpers);
}
