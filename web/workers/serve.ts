// A worker's side of its messages. worker-thread.ts is the page's.
import { type EngineMemory, type ErrorDetails, NormlabError, type NormlabErrorCode } from "normlab";
import { asError } from "../kit/errors.ts";
import { labFor } from "./engines.ts";
import { type Call, type Jobs, ThisThread } from "./thread.ts";

export type Request = Call | { abort: number } | { close: number };

export interface Failure {
  name: string;
  message: string;
  code?: NormlabErrorCode;
  details?: ErrorDetails;
}

export type Reply =
  /** The worker has started, and holds this Web Lock for as long as it lives, where there are locks. */
  | { lock: string | null }
  /** The engine trapped or ran out of memory, and cannot be trusted again. */
  | { fatal: string }
  | { id: number; update: unknown }
  | { id: number; output?: unknown; failure?: Failure; memory?: EngineMemory };

/** A worker that is killed sends no event, but its locks are released. A sandboxed frame may not take any. */
function holdLock(): Promise<string | null> {
  return new Promise<string>((resolve, reject) => {
    const name = `normlab-${crypto.randomUUID()}`;
    navigator.locks.request(name, () => new Promise(() => resolve(name))).catch(reject);
  }).catch(() => null);
}

export interface Port {
  postMessage(reply: Reply): void;
  onmessage: ((event: MessageEvent) => void) | null;
}

export function serve(jobs: ReadonlyMap<string, Jobs>, port: Port = self): void {
  const thread = new ThisThread(jobs, labFor);
  const active = new Map<number, AbortController>();
  const reply = (message: Reply) => port.postMessage(message);
  const started = holdLock().then((lock) => reply({ lock }));

  async function answer(call: Call): Promise<void> {
    const { id } = call;
    const controller = new AbortController();
    const memory = async () => (await labFor(call.exact, call.threads).catch(() => undefined))?.memory();
    active.set(id, controller);
    // A long job would otherwise keep the page from hearing that this worker has started.
    await started;
    try {
      const output = await thread.call(call, controller.signal, (update) => reply({ id, update }));
      reply({ id, output, memory: await memory() });
    } catch (error) {
      const { name, message } = asError(error);
      const refusal = error instanceof NormlabError ? { code: error.code, details: error.details } : undefined;
      if (!refusal && (name === "RuntimeError" || /out of memory|allocation failed/i.test(message)))
        reply({ fatal: message });
      else reply({ id, failure: { name, message, ...refusal }, memory: await memory() });
    }
    active.delete(id);
  }

  port.onmessage = ({ data }: MessageEvent<Request>) => {
    if ("abort" in data) active.get(data.abort)?.abort();
    else if ("close" in data) thread.close(data.close);
    else void answer(data);
  };
  // The first job then finds its engine ready.
  labFor(false).catch(() => {});
}
