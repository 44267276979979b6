// A run as a file: its name, and the way from a file back to a race.
import { NormlabError } from "normlab";
import { formatCount } from "../../kit/charts/index.ts";
import { kebabCase, type Work } from "../../kit/index.ts";
import { MAX_STEPS } from "../../kit/training/options.ts";
import { overrideKeys, overrides, overridesOf } from "../../kit/training/overrides.ts";
import { options, type Settings } from "./options.ts";
import { jobs, Race } from "./race.ts";
import type { RunSpec } from "./run-text.ts";

const LONGEST_NAME = 80;

/** "post-norm-with-warm-up-200-step-120.run.safetensors" */
export function fileName(label: string, step: number, kind: "run" | "weights"): string {
  const words = label
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+(?:[.−]\d+)?/gu) ?? ["run"];
  return `${[...words.join("-")].slice(0, LONGEST_NAME).join("")}-step-${step}.${kind}.safetensors`;
}

/**
 * A race of the one run that a file holds, standing at its step, and the settings that describe it. It throws before
 * anything on the page has changed.
 */
export async function openSavedRun(file: File, current: Settings, work: Work, signal: AbortSignal) {
  const refuse = (problem: string) => new NormlabError("format", problem);
  const { config, run, plainConfig } = await work.run(jobs.describeFile, file, { signal });
  if (!run)
    throw refuse("it holds weights alone, with no optimiser's state. “Save run” makes a file that can be continued");
  if (run.data === "tokens") throw refuse("its run was trained on token ids, so only the module can continue it");
  if (run.step === 0) throw refuse("its run has not taken a step yet");

  // A schedule has brought the rate to zero, but a constant run that is over can simply go on.
  const goesOn = run.step === run.options.steps && run.options.schedule === "constant";
  const steps = goesOn ? Math.max(run.step, Math.min(2 * run.step, MAX_STEPS)) : run.options.steps;
  const values = overridesOf(config, { ...run.options, steps });
  // What goes without saying is left to follow the other settings, should the reader change them.
  const plain = overridesOf({ ...plainConfig, seed: run.options.seed }, run.options);
  const shared: Record<string, unknown> = { task: run.data, autoplay: false, atStep: null };
  if (run.data === "chains") shared.chains = run.options.chains;
  const own: Record<string, unknown> = { placement: config.placement };
  for (const key of overrideKeys.filter((each) => values[each] !== undefined)) {
    // Through its text, which refuses a value that no link could hold.
    const value = overrides[key]?.parse(overrides[key].format(values[key]), kebabCase(key));
    if (key === "rate") shared.learningRate = value;
    else if (key === "ffnWidth" && value === plain[key]) shared[key] = null;
    else if (key === "momentum" && run.options.optimizer === "adam") shared[key] = null;
    else if (key in options) shared[key] = value;
    else if (value !== plain[key]) own[key] = value;
  }
  const changes = { ...shared, runs: [own as RunSpec] } as Partial<Settings>;

  const race = new Race(work, file);
  try {
    const result = await race.advance({ ...current, ...changes }, 0);
    signal.throwIfAborted();
    race.hasRested = true;
    const next = result.finished ? "It has ended." : `Play takes it on to step ${formatCount(steps)}.`;
    return { race, changes, note: `Opened ${file.name}, at step ${formatCount(run.step)}. ${next}` };
  } catch (error) {
    race.close();
    if (!(error instanceof NormlabError) || error.path !== "text") throw error;
    throw refuse(`the text here ${error.problem}. Choose that text under More, and open the file again`);
  }
}
