// A study as its caller holds it: the runs that it has, and a loop that trains those that it still needs.
import { refusal } from "../errors.ts";
import type { Plan, PlannedRun } from "./plan.ts";
import { isFinished, rowsOf } from "./rows.ts";
import { runAll } from "./runner.ts";
import { type RowState, scored, stateOf, TUNING_SEEDS } from "./search.ts";
import type { Study, StudyScore, StudyTrainer } from "./types.ts";
import { finding, limitsOf, method } from "./words.ts";

/** Tuning runs let others start, and the cores end together if the shortest runs come last. */
function inTurn(states: readonly RowState[]): PlannedRun[] {
  const isTuned = ({ best }: RowState) => Number(best !== undefined);
  return states
    .toSorted((a, b) => isTuned(a) - isTuned(b) || b.row.seconds - a.row.seconds)
    .flatMap(({ ready }) => ready);
}

export function openStudy(
  { design, rows }: Plan,
  scores: Map<string, StudyScore>,
  trainer: StudyTrainer & { jobs: number },
  signal: AbortSignal | undefined,
): Study {
  let states = rows.map((row) => stateOf(row, design.seeds, scores));
  let isRunning = false;

  return {
    async *[Symbol.asyncIterator]() {
      if (isRunning) throw refusal("invalid-argument", { operation: "study", problem: "another loop is training it" });
      isRunning = true;
      const outcomes = runAll<PlannedRun, [PlannedRun, StudyScore]>({
        next: (running) => inTurn(states).find((run) => !running.some(({ key }) => key === run.key)),
        train: async (run, stop) => [run, await trainer.train(run.job, stop)],
        jobs: trainer.jobs,
        signal,
      });
      try {
        for await (const [run, score] of outcomes) {
          scores.set(run.key, score);
          const waitedForIt = ({ ready }: RowState) => ready.some(({ key }) => key === run.key);
          states = states.map((state) => (waitedForIt(state) ? stateOf(state.row, design.seeds, scores) : state));
          yield structuredClone(scored(run, score));
        }
      } finally {
        isRunning = false;
      }
    },

    progress() {
      const total = (of: (state: RowState) => number) => states.reduce((sum, state) => sum + of(state), 0);
      const left = ({ ready, best }: RowState) => ready.length + (best ? 0 : design.seeds);
      return {
        done: total(({ done }) => done.length),
        left: total(left),
        mostLeft: total((state) => left(state) + TUNING_SEEDS * state.wideningsLeft),
        secondsDone: total(({ done, row }) => done.length * row.seconds),
        secondsLeft: total((state) => left(state) * state.row.seconds),
      };
    },

    result() {
      const outcome = structuredClone({
        ...design,
        finished: states.every(isFinished),
        runs: states.flatMap(({ done }) => done),
        rows: rowsOf(states, design.layers.length),
      });
      return { ...outcome, finding: finding(outcome), limits: limitsOf(outcome), method: method(design) };
    },
  };
}
