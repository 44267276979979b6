// Several cores in Node, each a worker with an engine of its own.
import { Worker } from "node:worker_threads";
import type { Lab } from "normlab";
import type { Threads } from "../../web/workers/work.ts";
import { type WorkerLike, WorkerThread } from "../../web/workers/worker-thread.ts";
import { oneThread } from "./headless.ts";

function startWorker(): WorkerLike {
  // This runs as a file of dist/node. A worker refuses some of its parent's flags, such as --input-type.
  const execArgv = process.execArgv.filter((flag) => flag.includes("wasm"));
  const worker = new Worker(new URL("worker.js", import.meta.url), execArgv.length > 0 ? {} : { execArgv });
  const asInPages: WorkerLike = {
    postMessage: (request) => worker.postMessage(request),
    terminate: () => worker.terminate(),
    onmessage: null,
    onmessageerror: null,
    onerror: null,
  };
  worker.on("message", (data) => asInPages.onmessage?.({ data } as MessageEvent));
  worker.on("messageerror", () => asInPages.onmessageerror?.({} as MessageEvent));
  worker.on("error", ({ message }: Error) => asInPages.onerror?.({ message, preventDefault() {} } as ErrorEvent));
  return asInPages;
}

/** Runs `task` with so many cores, of which one is the caller's own thread. Workers start as they are needed. */
export async function withThreads<T>(lab: Lab, cores: number, task: (threads: Threads) => Promise<T>): Promise<T> {
  if (cores === 1) return task(oneThread(lab));
  const loads = new Map<WorkerThread, number>();
  function leastBusy(): WorkerThread {
    for (const worker of loads.keys()) if (worker.endedBy) loads.delete(worker);
    const [worker, load] = [...loads].sort(([, a], [, b]) => a - b)[0] ?? [];
    return worker && (load === 0 || loads.size >= cores) ? worker : new WorkerThread(undefined, startWorker());
  }
  const lend: Threads["lend"] = (_purpose, signal, use) => {
    const worker = leastBusy();
    const add = (change: number) => loads.set(worker, (loads.get(worker) ?? 0) + change);
    add(1);
    signal.addEventListener("abort", () => add(-1));
    return use(worker);
  };
  try {
    return await task({ cores, lend });
  } finally {
    for (const worker of loads.keys()) worker.end();
  }
}
