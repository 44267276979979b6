import { NormlabError } from "normlab";
import type { Failure, Reply, Request } from "./serve.ts";
import type { Call, Thread } from "./thread.ts";

/** How long a cancelled job may go on before its worker is ended. Nothing else interrupts a call into the core. */
const PATIENCE_MS = 1000;
/** Wasm memory never shrinks, so a worker that has grown beyond this is ended once it is idle. */
const RETIRE_BYTES = 512 * 2 ** 20;

interface Pending {
  signal: AbortSignal;
  resolve(output: unknown): void;
  reject(error: unknown): void;
  onUpdate?(value: unknown): void;
}

/** What is used of a page's worker. Node's is made to look the same. */
export interface WorkerLike {
  postMessage(request: Request): void;
  terminate(): void;
  onmessage: ((event: MessageEvent) => void) | null;
  onmessageerror: ((event: MessageEvent) => void) | null;
  onerror: ((event: ErrorEvent) => void) | null;
}

let source: string | undefined;

/** A classic worker from a Blob starts from disk, from another origin and in a sandbox. */
function workerOfPage(): WorkerLike {
  source ??= URL.createObjectURL(new Blob([normlabWorkerSource()], { type: "text/javascript" }));
  return new Worker(source, { name: "normlab" });
}

function toError({ name, message, code, details }: Failure): Error {
  return code ? new NormlabError(code, message, details) : Object.assign(new Error(message), { name });
}

/** One worker, with the calls and sessions that it holds. */
export class WorkerThread implements Thread {
  readonly sessions = new Set<number>();
  /** Resolves with false where the page forbids workers. */
  readonly started: Promise<boolean>;
  /** When it began its last call. A worker that is still starting has begun none. */
  busySince = Number.POSITIVE_INFINITY;
  endedBy: Error | null = null;
  readonly #worker: WorkerLike;
  readonly #pending = new Map<number, Pending>();
  #hasStarted = false;
  #reservedBytes = 0;

  /** `freed` is called whenever it may have become idle, or has ended. */
  constructor(
    private readonly freed: () => void = () => {},
    worker = workerOfPage(),
  ) {
    this.#worker = worker;
    this.started = new Promise((resolve) => {
      this.#worker.onmessage = ({ data }) => {
        resolve(true);
        this.#receive(data);
      };
      this.#worker.onerror = (event) => {
        event.preventDefault();
        resolve(false);
        this.#crash(event.message || "no reason was given");
      };
    });
    this.#worker.onmessageerror = () => this.#crash("its result could not be read");
  }

  get isIdle(): boolean {
    return this.#pending.size + this.sessions.size === 0;
  }

  call(call: Call, signal: AbortSignal, onUpdate?: (value: unknown) => void): Promise<unknown> {
    const cancel = () => this.#cancel(call.id);
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      if (this.endedBy) throw this.endedBy;
      this.#send(call);
      this.#pending.set(call.id, { signal, resolve, reject, onUpdate });
      if ("keep" in call.target && call.target.keep) this.sessions.add(call.id);
      if (this.#hasStarted) this.busySince = performance.now();
      signal.addEventListener("abort", cancel);
    }).finally(() => signal.removeEventListener("abort", cancel));
  }

  close(session: number): void {
    this.sessions.delete(session);
    this.#send({ close: session });
    this.#rest();
  }

  end(reason = new Error("The worker has been ended.")): void {
    if (this.endedBy) return;
    this.endedBy = reason;
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(reason);
    this.#pending.clear();
    this.freed();
  }

  #send(request: Request): void {
    this.#worker.postMessage(request);
  }

  #receive(reply: Reply): void {
    if ("fatal" in reply) this.#crash(reply.fatal);
    else if ("lock" in reply) {
      this.#hasStarted = true;
      this.busySince = performance.now();
      if (reply.lock) navigator.locks.request(reply.lock, () => this.#crash("the browser stopped it")).catch(() => {});
    } else if ("update" in reply) {
      const pending = this.#pending.get(reply.id);
      if (!pending?.signal.aborted) pending?.onUpdate?.(reply.update);
    } else {
      const pending = this.#pending.get(reply.id);
      this.#pending.delete(reply.id);
      this.#reservedBytes = Math.max(this.#reservedBytes, reply.memory?.reserved ?? 0);
      // Jobs that wait get their turn before this caller can send its next.
      this.#rest();
      if (reply.failure) pending?.reject(toError(reply.failure));
      else pending?.resolve(reply.output);
    }
  }

  #cancel(id: number): void {
    const pending = this.#pending.get(id);
    pending?.reject(pending.signal.reason);
    this.#send({ abort: id });
    const watch = setInterval(() => {
      if (!this.#pending.has(id)) clearInterval(watch);
      // The pool gives a job a worker to itself, so only a session can share one with work that is still wanted.
      else if (this.sessions.size === 0) this.end();
    }, PATIENCE_MS);
  }

  #rest(): void {
    if (this.isIdle && this.#reservedBytes > RETIRE_BYTES) this.end();
    this.freed();
  }

  #crash(reason: string): void {
    this.end(new Error(`The worker that was computing this crashed or ran out of memory (${reason}).`));
  }
}
