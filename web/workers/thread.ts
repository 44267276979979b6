import type { Lab } from "normlab";
import { pacer } from "../kit/pacing.ts";
import type { JobContext } from "../kit/work.ts";

export interface Call {
  id: number;
  /** A job, whose output stays behind as session `id` if `keep` is set, or a method of a session. */
  target: { folder: string; name: string; keep?: boolean } | { session: number; name: string };
  input: unknown;
  exact: boolean;
  /** The threads of its engine: 1 unless given. */
  threads?: number;
}

/** A place where jobs run and sessions live. */
export interface Thread {
  call(call: Call, signal: AbortSignal, onUpdate?: (value: unknown) => void): Promise<unknown>;
  close(session: number): void;
}

export type Jobs = Record<string, ((input: unknown, context: JobContext<unknown>) => unknown) | undefined>;
type SessionObject = Jobs & { dispose?(): void };

/** Runs jobs on the caller's own thread: inside a worker, in Node, or on a page that may start none. */
export class ThisThread implements Thread {
  readonly #sessions = new Map<number, { object: SessionObject; idle: Promise<unknown> }>();

  constructor(
    private readonly jobs: ReadonlyMap<string, Jobs>,
    private readonly labFor: (exact: boolean, threads?: number) => Promise<Lab>,
  ) {}

  call(call: Call, signal: AbortSignal, onUpdate?: (value: unknown) => void): Promise<unknown> {
    const outcome = this.#perform(call, signal, onUpdate);
    const session = "session" in call.target && this.#sessions.get(call.target.session);
    if (session) session.idle = Promise.allSettled([session.idle, outcome]).then(() => {});
    return outcome;
  }

  close(id: number): void {
    const session = this.#sessions.get(id);
    this.#sessions.delete(id);
    session?.idle.then(() => session.object.dispose?.());
  }

  async #perform(
    { id, target, input, exact, threads }: Call,
    signal: AbortSignal,
    onUpdate?: (value: unknown) => void,
  ) {
    const lab = await this.labFor(exact, threads);
    signal.throwIfAborted();
    const owner = "session" in target ? this.#sessions.get(target.session)?.object : this.jobs.get(target.folder);
    const job = owner?.[target.name];
    if (!job) throw new Error(`There is no job "${target.name}".`);
    const update = (value: unknown) => signal.aborted || onUpdate?.(value);
    const output = await job(input, { lab, signal, pause: pacer(signal), update });
    const keep = "keep" in target && target.keep;
    if (keep) this.#sessions.set(id, { object: output as SessionObject, idle: Promise.resolve() });
    if (keep && signal.aborted) this.close(id);
    signal.throwIfAborted();
    return keep ? null : output;
  }
}
