// How studies and grids train their runs: which starts when, and one run to its end.
import { pacer } from "../pacing.ts";
import type { TrainingPoint } from "../types/experiments.ts";

export interface Schedule<Job, Outcome> {
  /** A job that can start now, if there is one. What has ended may have made others possible. */
  next(running: readonly Job[]): Job | undefined;
  train(job: Job, signal: AbortSignal): Promise<Outcome>;
  /** How many run at once. */
  jobs: number;
  signal: AbortSignal | undefined;
}

/** Gives each outcome as its job ends. Leaving the loop stops the other jobs, and waits for them to clean up. */
export async function* runAll<Job, Outcome>({ next, train, jobs, signal }: Schedule<Job, Outcome>) {
  const loop = new AbortController();
  signal?.addEventListener("abort", () => loop.abort(signal.reason), { signal: loop.signal });
  const pause = pacer(signal);
  const running = new Map<Job, Promise<Outcome>>();
  const ended: Job[] = [];
  let wake = () => {};
  const start = (job: Job) => {
    const outcome = train(job, loop.signal);
    const end = () => {
      ended.push(job);
      wake();
    };
    outcome.then(end, end);
    running.set(job, outcome);
  };
  try {
    for (;;) {
      await pause();
      while (running.size < jobs) {
        const job = next([...running.keys()]);
        if (job === undefined) break;
        start(job);
      }
      if (running.size === 0) return;
      if (ended.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      const job = ended.shift() as Job;
      const outcome = await (running.get(job) as Promise<Outcome>);
      running.delete(job);
      yield outcome;
    }
  } finally {
    loop.abort();
    await Promise.allSettled(running.values());
  }
}

/** Browsers may round their clocks to a millisecond, so a lap lasts this long at least. */
const LAP_MS = 10;

/** Takes a run's remaining steps. Returns the seconds of a step in the fastest lap, which other work disturbed least. */
export async function trainToEnd(run: AsyncIterable<TrainingPoint>): Promise<number> {
  let fastest = Number.NaN;
  let lap = { start: performance.now(), steps: 0 };
  for await (const _point of run) {
    const elapsed = performance.now() - lap.start;
    lap.steps++;
    if (elapsed < LAP_MS) continue;
    const seconds = elapsed / lap.steps / 1000;
    if (!(fastest < seconds)) fastest = seconds;
    lap = { start: performance.now(), steps: 0 };
  }
  return fastest;
}
