import type { Lab } from "normlab";

/**
 * Every export of a jobs.ts under web/ is a job: `(input, context) => output`, run beside an engine in a worker.
 * Inputs, updates and outputs are structured clones, so typed arrays, Blobs and Files pass. The page's side imports
 * only the file's types, and a jobs.ts imports nothing of Lit, the charts or the DOM, so each library is bundled once.
 */
export interface JobContext<Update = never> {
  lab: Lab;
  signal: AbortSignal;
  /** Await it between calls into the engine. It lets an abort through, and throws it. */
  pause(): Promise<void>;
  /** Calls the caller's `onUpdate`. */
  update(value: Update): void;
}

export type InputOf<Job> = Job extends (input: infer Input, context: never) => unknown ? Input : never;
export type OutputOf<Job> = Job extends (input: never, context: never) => infer Output ? Awaited<Output> : never;
export type UpdateOf<Job> = Job extends (input: never, context: JobContext<infer Update>) => unknown ? Update : never;

/** Names a job without importing its code. */
export interface JobName<Job = unknown> {
  folder: string;
  name: string;
  /** Carries the type; never set. */
  signature?: Job;
}

/** `const jobs = jobsIn<typeof import("./jobs.ts")>("growth")`, where "growth" is the folder that holds the file. */
export function jobsIn<Jobs>(folder: string): { readonly [Name in keyof Jobs]: JobName<Jobs[Name]> } {
  return new Proxy({} as never, { get: (_, name) => ({ folder, name }) });
}

export interface CallOptions<Job> {
  /** Rejects the call at once with an AbortError; no update arrives after that. */
  signal?: AbortSignal;
  onUpdate?(value: UpdateOf<Job>): void;
}

/** An object that a job returned and that stays on its worker. Its methods have the form of jobs. */
export interface Session<Methods> {
  call<Name extends keyof Methods & string>(
    method: Name,
    input: InputOf<Methods[Name]>,
    options?: CallOptions<Methods[Name]>,
  ): Promise<OutputOf<Methods[Name]>>;
  /** Aborts its calls, and calls the object's `dispose()` once they have ended. A dedicated worker is terminated. */
  close(): void;
}

/** The way to run jobs, on workers or without. A NormlabError thrown by a job arrives as one; a crashed worker is an Error. */
export interface Work {
  /** How many jobs are worth running at once. */
  readonly cores: number;
  run<Job>(job: JobName<Job>, input: InputOf<Job>, options?: CallOptions<Job>): Promise<OutputOf<Job>>;
  /** Runs a job whose output stays on its worker; with `dedicated`, on a new worker that ends with the session. */
  open<Job>(
    job: JobName<Job>,
    input: InputOf<Job>,
    options?: CallOptions<Job> & { dedicated?: boolean },
  ): Promise<Session<OutputOf<Job>>>;
  /** Maps items in order, one for each core at a time, and starts no more after a failure. */
  map<Item, Output>(items: readonly Item[], task: (item: Item, index: number) => Promise<Output>): Promise<Output[]>;
}
