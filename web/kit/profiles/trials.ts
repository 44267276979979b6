import { sum } from "d3-array";
import type { Lab, Placement } from "normlab";
import { type Computation, formatPlacement, jobsIn, literal, secondsOfModel, textCode, variable } from "../index.ts";
import type { Run } from "./run.ts";
import { MEASURED, type Trial } from "./trial.ts";

const jobs = jobsIn<typeof import("./jobs.ts")>("profiles");

export function withPlacement<Item extends { placement: Placement }>(items: Item[], placement: Placement): Item[] {
  return items.filter((item) => formatPlacement(item.placement) === formatPlacement(placement));
}

/** Runs trials across the workers. As seeds come in, `progress` gets the runs that have begun, in the trials' order. */
export function runTrials(
  trials: Trial[],
  { work, progress }: Pick<Computation<Run[]>, "work" | "progress">,
): Promise<Run[]> {
  const effort = (parts: { layers: number; seeds: number }[]) =>
    parts.reduce((sum, { layers, seeds }) => sum + layers * seeds, 0);
  const total = effort(trials.map(({ model, seeds }) => ({ layers: model.layers, seeds })));
  const latest: (Run | undefined)[] = [];
  return work.map(trials, async (trial, index) => {
    const onUpdate = (run: Run) => {
      latest[index] = run;
      const begun = latest.filter((each) => each !== undefined);
      progress(effort(begun) / total, begun);
    };
    const run = await work.run(jobs.runTrial, trial, { onUpdate });
    onUpdate(run);
    return run;
  });
}

/** The trials at the greatest depth stand for the others, which differ only in that. */
export function costOfTrials(trials: Trial[], lab: Lab): number {
  const deepest = Math.max(...trials.map(({ model }) => model.layers));
  const largest = trials.filter(({ model }) => model.layers === deepest);
  const seconds = sum(largest, ({ model, text, batchSize, seeds }) => {
    const paper = text === undefined && { heads: 1, hidden: model.width };
    return seeds * secondsOfModel(lab, { work: "profile", model: { ...model, ...paper }, batchSize });
  });
  return (seconds * sum(trials, ({ model }) => model.layers)) / (deepest * largest.length);
}

function textTrialCode({ model, batchSize, seed, seeds }: Trial): string {
  const varied = { placement: variable("placement"), layers: variable("layers") };
  const call = { model: { ...model, ...varied, seed }, text: variable("text"), batchSize, seeds, seed };
  return `const { mean, std } = await lab.profile(${literal(call, "    ")});
    console.log(placement, layers, mean, std);`;
}

function paperTrialCode({ model, seed, seeds }: Trial): string {
  const varied = { placement: variable("placement"), layers: variable("layers"), seed: variable("seed % 2 ** 32") };
  return `const profiles = [];
    for (let seed = ${seed}; seed < ${seed + seeds}; seed++)
      profiles.push(lab.profileXiong(${literal({ ...model, ...varied }, "      ")}));
    const mean = { updateSize: lab.meanAndStd(profiles.map(({ updateSize }) => [updateSize])).mean[0] };
    for (const field of ${literal(MEASURED, "    ")})
      mean[field] = lab.meanAndStd(profiles.map((profile) => profile[field])).mean;
    console.log(placement, layers, mean);`;
}

/** Statements that repeat trials which differ only in placement and depth, and fit the slopes over several depths. */
export function trialsCode(trials: Trial[]): string {
  const [first] = trials;
  if (!first) return "";
  const distinct = (key: "placement" | "layers") => [...new Set(trials.map(({ model }) => model[key]))];
  const depths = literal(distinct("layers"));
  const inSweep = (code: string) => (distinct("layers").length > 1 ? code : "");
  const fit = `
  for (const [statistic, values] of Object.entries(swept))
    console.log(placement, statistic, lab.fitPowerLaw(${depths}, values));`;
  const collect = `
    swept.lastGradient.push(mean.downGradient.at(-1));
    swept.firstGradient.push(mean.downGradient[0]);
    swept.updateSize.push(mean.updateSize);`;
  const declare = "\n  const swept = { lastGradient: [], firstGradient: [], updateSize: [] };";
  return `${first.text === undefined ? "" : textCode(first.text)}
for (const placement of ${literal(distinct("placement"))}) {${inSweep(declare)}
  for (const layers of ${depths}) {
    ${first.text === undefined ? paperTrialCode(first) : textTrialCode(first)}${inSweep(collect)}
  }${inSweep(fit)}
}`;
}
