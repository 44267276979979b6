import type { CallOptions, OutputOf, Work } from "../kit/work.ts";
import type { Call, Thread } from "./thread.ts";

/** Where threads come from: the page's pool, or in Node the one that there is. */
export interface Threads {
  readonly cores: number;
  /** For a dedicated session, whose one large model is shared among threads: `cores` unless given. */
  readonly coresForOne?: number;
  /** Calls `use` as soon as a thread is free for that purpose, which lasts until `signal` aborts. */
  lend<T>(
    purpose: "job" | "session" | "dedicated",
    signal: AbortSignal,
    use: (thread: Thread) => Promise<T>,
  ): Promise<T>;
}

let lastId = 0;

/** A controller that also aborts with `parents`. Aborting it lets go of them. */
function childController(...parents: (AbortSignal | undefined)[]): AbortController {
  const controller = new AbortController();
  for (const parent of parents)
    if (parent?.aborted) controller.abort(parent.reason);
    else parent?.addEventListener("abort", () => controller.abort(parent.reason), { signal: controller.signal });
  return controller;
}

/** Calls `task` with a signal that aborts with either of these, and at the task's end. */
async function within<T>(signals: (AbortSignal | undefined)[], task: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = childController(...signals);
  controller.signal.throwIfAborted();
  return task(controller.signal).finally(() => controller.abort());
}

/** Access to `threads` for as long as `lifetime` has not aborted. */
export function createWork(threads: Threads, lifetime: AbortSignal, exact: () => boolean): Work {
  function send<Job>(thread: Thread, call: Omit<Call, "exact">, signal: AbortSignal, options: CallOptions<Job>) {
    const onUpdate = options.onUpdate as ((value: unknown) => void) | undefined;
    return thread.call({ ...call, exact: exact() }, signal, onUpdate) as Promise<OutputOf<Job>>;
  }

  return {
    get cores() {
      return threads.cores;
    },

    run: (target, input, options = {}) =>
      within([lifetime, options.signal], (signal) =>
        threads.lend("job", signal, (thread) => send(thread, { id: ++lastId, target, input }, signal, options)),
      ),

    async open(job, input, options = {}) {
      lifetime.throwIfAborted();
      const session = ++lastId;
      const scope = childController(lifetime);
      // Runs of a race or a study have a core each. A model's threads sleep when idle, and lose a share that they are late for.
      const engine = options.dedicated && { threads: threads.coresForOne ?? threads.cores };
      return threads.lend(options.dedicated ? "dedicated" : "session", scope.signal, async (thread) => {
        const call = <Job>(message: Omit<Call, "exact">, given: CallOptions<Job>) =>
          within([scope.signal, given.signal], (signal) => send(thread, { ...message, ...engine }, signal, given));
        // A moment later, so that the thread hears first that the session's calls are aborted.
        scope.signal.addEventListener("abort", () => queueMicrotask(() => thread.close(session)));
        await call({ id: session, target: { ...job, keep: true }, input }, options).catch((error) => {
          scope.abort();
          throw error;
        });
        return {
          call: (name, input, given = {}) => call({ id: ++lastId, target: { session, name }, input }, given),
          close: () => scope.abort(),
        };
      });
    },

    async map(items, task) {
      const outputs: Awaited<ReturnType<typeof task>>[] = [];
      const waiting = [...items.entries()];
      const drain = async () => {
        for (let next = waiting.shift(); next; next = waiting.shift()) outputs[next[0]] = await task(next[1], next[0]);
      };
      await Promise.all(Array.from({ length: threads.cores }, drain)).finally(() => waiting.splice(0));
      return outputs;
    },
  };
}
