import { jobsIn, type OutputOf, programOf, queued, type Session, type Work } from "../../kit/index.ts";
import { optionsOfRun, raceSteps, type Settings, settingsOfRun } from "./options.ts";
import { thinned } from "./records.ts";
import type { Records, Result, RunResult } from "./result.ts";
import type { RunSpec } from "./run-text.ts";

type Jobs = typeof import("./jobs.ts");
type RunSession = Session<OutputOf<Jobs["openRun"]>>;

export const jobs = jobsIn<Jobs>("train");

/** Long enough that waiting for the slowest worker costs little, and short enough that a pause feels instant. */
const ROUND_MS = 100;

/** Settings that differ only in what these two take out are those of the same race. */
export const withoutSteps = (settings: Settings): Settings => ({
  ...settings,
  steps: 1,
  runs: settings.runs.map((run) => ({ ...run, steps: undefined })),
});
export const withoutNames = (settings: Settings): Settings => ({
  ...settings,
  runs: settings.runs.map((run) => ({ ...run, placement: { program: programOf(run.placement) } })),
});

const stepsOfEach = (settings: Settings) => settings.runs.map((run) => settingsOfRun(settings, run).steps);

function appended(before: Records | undefined, added: Records, steps: number): Records {
  const lists = Object.entries(added).map(([key, list]) => [key, [...(before?.[key as keyof Records] ?? []), ...list]]);
  const records: Records = Object.fromEntries(lists);
  return { ...records, monitors: thinned(records.monitors, steps) };
}

/** Runs that advance in rounds, so that all stand at the same step however many workers there are. */
export class Race {
  /** Replaced, never changed, by each round. */
  result: Result | null = null;
  /** Whether it has ever been paused or finished. */
  hasRested = false;
  #sessions: Promise<RunSession>[] | undefined;
  /** Each result that it has given, with the round that this was of. */
  readonly #made = new WeakMap<Result, Result>();
  #roundsUnderWay = 0;
  #timed = { ms: 0, steps: 0 };
  #steps: number[] = [];
  readonly #closing = new AbortController();
  readonly #inTurn = queued((round: () => Promise<Result>) => round());

  /** With a `saved` run, the settings must be that run's, and have no other. */
  constructor(
    private readonly work: Work,
    private readonly saved?: Blob,
  ) {}

  /** About a tenth of a second's worth of steps, and one until the pace is known. */
  get stepsPerRound(): number {
    const { ms, steps } = this.#timed;
    return Math.max(1, Math.round((ROUND_MS * steps) / Math.max(ms, 1)));
  }

  hasMade(result: Result): boolean {
    return this.#made.has(result);
  }

  /** Whether its models are just as this result shows them. */
  standsAt(result: Result | null): boolean {
    return result !== null && this.#roundsUnderWay === 0 && this.#made.get(result) === this.result;
  }

  /** No run can go back to fewer steps than it has taken. */
  canFollow(settings: Settings): boolean {
    return stepsOfEach(settings).every((steps, index) => steps >= (this.result?.runs[index]?.losses.length ?? 0));
  }

  /** From one call to the next, `settings` may differ in their steps and in the names of programs. */
  advance(settings: Settings, steps: number): Promise<Result> {
    this.#roundsUnderWay++;
    return this.#inTurn(() => this.#round(settings, steps)).finally(() => this.#roundsUnderWay--);
  }

  /** The result for a pause, with a held-out loss of this very step. Later rounds leave that entry out again. */
  standstill(): Promise<Result> {
    this.hasRested = true;
    return this.#inTurn(async () => {
      const round = this.result as Result;
      const runs = round.runs.map(async (run, index) => {
        if (run.overflowStep !== null || run.heldOut.at(-1)?.step === run.losses.length) return run;
        const { entry, standing } = await (await this.#session(index)).call("evaluate", null);
        return { ...run, ...standing, heldOut: [...run.heldOut, entry] };
      });
      const result = { ...round, runs: await Promise.all(runs) };
      this.#made.set(result, round);
      return result;
    });
  }

  async file(index: number, kind: "run" | "weights"): Promise<{ step: number; content: Blob }> {
    const { step, bytes } = await (await this.#session(index)).call("file", {
      kind,
      steps: this.#steps[index] as number,
    });
    return { step, content: new Blob([bytes as Uint8Array<ArrayBuffer>]) };
  }

  close(): void {
    this.#closing.abort();
    // A session that failed to open has been reported by `advance`, and has nothing to close.
    for (const opening of this.#sessions ?? []) opening.then((session) => session.close()).catch(() => {});
  }

  #session(index: number): Promise<RunSession> {
    return this.#sessions?.[index] as Promise<RunSession>;
  }

  #open(settings: Settings, run: RunSpec): Promise<RunSession> {
    const [options, { signal }] = [optionsOfRun(settings, run), this.#closing];
    return this.saved
      ? this.work.open(jobs.resumeRun, { file: this.saved, text: options.text, steps: raceSteps(settings) }, { signal })
      : this.work.open(jobs.openRun, options, { signal });
  }

  async #round(settings: Settings, count: number): Promise<Result> {
    this.#sessions ??= settings.runs.map((run) => this.#open(settings, run));
    const sessions = await Promise.all(this.#sessions);
    const [from, start, steps] = [this.result?.step ?? 0, performance.now(), stepsOfEach(settings)];
    const target = count > 0 ? Math.min(from + count, raceSteps(settings)) : 0;
    this.#steps = steps;
    const replies = await Promise.all(
      sessions.map((session, index) => session.call("advance", { target, steps: steps[index] as number })),
    );
    // The first round also measures the untrained models, and so says little about the pace.
    if (from > 0 && target > from)
      this.#timed = { ms: this.#timed.ms + performance.now() - start, steps: this.#timed.steps + target - from };

    const runs = replies.map(
      ({ records, standing }, index): RunResult => ({
        placement: (settings.runs[index] as RunSpec).placement,
        ...standing,
        ...appended(this.result?.runs[index], records, raceSteps(settings)),
      }),
    );
    const step = Math.max(...runs.map(({ losses }) => losses.length));
    const finished = runs.every(
      ({ overflowStep, losses }, index) => overflowStep !== null || losses.length >= (steps[index] as number),
    );
    this.result = { step, finished, ...(replies[0] as (typeof replies)[number]).shared, runs };
    this.#made.set(this.result, this.result);
    return this.result;
  }
}
