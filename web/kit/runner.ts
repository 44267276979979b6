// The one way in which the page runs work: it asks before long work, reports progress, cancels, and drops stale answers.

/** Estimated seconds of work above which the reader is asked first, so that no link can tie up a tab. */
export const UNASKED_SECONDS = 30;

/** A slider is taken to have stopped once it has been still for this long. */
const REST_MS = 120;
/** However long a drag goes on, a task that has drawn nothing by then gives way. */
const PATIENCE_MS = 1500;
/** A streamed model reports each piece that it reads, and drawing them all would take a core from it. */
const MS_BETWEEN_REPORTS = 250;
const MS_TO_JUDGE_PACE = 2000;
/** Work begins with set-up, whose pace would promise hours. */
const SLOW_START = 0.005;

export interface Progress {
  /** From 0 to 1, or null where the task does not say. */
  fraction: number | null;
  /** Null until there is enough to judge from. */
  secondsLeft: number | null;
}

export type RunnerState =
  | { is: "idle" }
  /** The task is long, or was cancelled, and waits for `start`. */
  | { is: "offered"; seconds: number }
  | ({ is: "running" } & Progress)
  | { is: "failed"; error: unknown };

export interface Turn {
  signal: AbortSignal;
  /** With `hasDrawn`, the reader has seen part of the answer, so a newer task that is waiting takes over. */
  progress(fraction: number | null, hasDrawn?: boolean): void;
}

export interface Task<Answer = unknown> {
  work(turn: Turn): Promise<Answer>;
  /** Never called for a task that was cancelled or replaced. */
  done?(answer: Answer): void;
  /** The estimate by which the reader is asked first. */
  seconds?: number;
  /**
   * Were every step of a drag to cancel the last, nothing would be drawn until the drag ended. So this task lets the
   * one before it go on until that has drawn something, or the slider rests.
   */
  isPatient?: boolean;
}

/** Returns a function from the progress so far to the seconds that are left. */
function paceKeeper(): (fraction: number | null) => number | null {
  let first: { time: number; fraction: number } | undefined;
  return (fraction) => {
    if (fraction === null || fraction < SLOW_START) return null;
    first ??= { time: performance.now(), fraction };
    const [elapsed, done] = [performance.now() - first.time, fraction - first.fraction];
    return elapsed > MS_TO_JUDGE_PACE && done > 0 ? ((elapsed / 1000) * (1 - fraction)) / done : null;
  };
}

/** Runs one task at a time, and always the newest. */
export class Runner {
  state: RunnerState = { is: "idle" };
  /** Whether the reader has said yes to the newest task. */
  wasAsked = false;
  /** The newest task, until it is done. */
  #task: Task | null = null;
  #current: { task: Task; abort: AbortController; began: number; hasDrawn: boolean } | null = null;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #agreedSeconds = 0;

  /** `changed` is called whenever `state` has changed, except by `clear`. */
  constructor(
    private readonly changed: () => void,
    private readonly unaskedSeconds = UNASKED_SECONDS,
  ) {}

  get progress(): Progress | null {
    return this.state.is === "running" ? this.state : null;
  }

  /** Runs `task` in place of any older one, or offers it if it is long. */
  run<Answer>(task: Task<Answer>): void {
    const current = this.#current;
    this.#task = task;
    this.wasAsked = false;
    if ((task.seconds ?? 0) > Math.max(this.unaskedSeconds, this.#agreedSeconds)) this.cancel();
    else if (task.isPatient && current && !current.hasDrawn && performance.now() - current.began < PATIENCE_MS) {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#begin(), REST_MS);
    } else this.#begin();
  }

  /** The reader's yes to a task that is offered or has failed. They are asked again only for twice as much. */
  start(): void {
    this.wasAsked = true;
    this.#agreedSeconds = 2 * (this.#task?.seconds ?? 0);
    this.#begin();
  }

  /** Stops the task, and offers it. */
  cancel(): void {
    this.#abort();
    if (this.#task) this.#report({ is: "offered", seconds: this.#task.seconds ?? 0 });
  }

  /** Stops the task, and forgets it. */
  clear(): void {
    this.#abort();
    this.#task = null;
    this.state = { is: "idle" };
  }

  #abort(): void {
    const current = this.#current;
    clearTimeout(this.#timer);
    this.#current = null;
    current?.abort.abort();
  }

  #report(state: RunnerState): void {
    this.state = state;
    this.changed();
  }

  async #begin(): Promise<void> {
    this.#abort();
    const task = this.#task;
    if (!task) return;
    const turn = { task, abort: new AbortController(), began: performance.now(), hasDrawn: false };
    const { signal } = turn.abort;
    const secondsLeft = paceKeeper();
    let reportedAt = turn.began;
    const progress: Turn["progress"] = (fraction, hasDrawn = false) => {
      if (signal.aborted) return;
      turn.hasDrawn ||= hasDrawn;
      if (hasDrawn && task !== this.#task) return void this.#begin();
      this.state = { is: "running", fraction, secondsLeft: secondsLeft(fraction) };
      if (!hasDrawn && performance.now() - reportedAt < MS_BETWEEN_REPORTS) return;
      reportedAt = performance.now();
      this.changed();
    };
    this.#current = turn;
    this.#report({ is: "running", fraction: null, secondsLeft: null });
    const [outcome] = signal.aborted ? [] : await Promise.allSettled([(async () => task.work({ signal, progress }))()]);
    if (!outcome || signal.aborted) return;
    // Whatever it has left running ends with it.
    this.#abort();
    const isNewest = task === this.#task;
    if (outcome.status === "fulfilled") {
      if (isNewest) this.clear();
      task.done?.(outcome.value);
    }
    if (!isNewest) void this.#begin();
    else if (outcome.status === "rejected") this.#report({ is: "failed", error: outcome.reason });
    else this.changed();
  }
}
