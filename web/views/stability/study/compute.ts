import {
  type Lab,
  NormlabError,
  type StudyOptions,
  type StudyProgress,
  type StudyResult,
  type StudyRun,
} from "normlab";
import { formatCount, plural } from "../../../kit/charts/index.ts";
import { type Computation, secondsOfModel } from "../../../kit/index.ts";
import { trainOptionsOf } from "../../../kit/training/overrides.ts";
import type { Settings } from "../options.ts";
import type { Result } from "../result.ts";
import { fileOf, optionsOf } from "./setup.ts";
import { trainerOn } from "./trainer.ts";

export const studyResult = (study: StudyResult): Result => ({
  cells: [],
  finished: study.finished,
  comparison: null,
  study,
});

export const shareDone = ({ secondsDone, secondsLeft }: StudyProgress) => secondsDone / (secondsDone + secondsLeft);

export function runsInWords({ done, left, mostLeft }: StudyProgress): string {
  const widened = mostLeft > left ? `, or up to ${formatCount(mostLeft)} if the searches for rates widen` : "";
  return `${plural(left, done > 0 ? "more run" : "run")}${widened}`;
}

/** It refuses in the terms of the study file, if the reader has given one, and otherwise in those of the controls. */
export function openStudy(settings: Settings, lab: Lab, more: Partial<StudyOptions> = {}) {
  if (settings.study === "" && settings.placements.length < 2)
    throw new NormlabError("invalid-argument", "A study needs two placements or more. The first is the baseline.");
  const file = fileOf(settings);
  const open = () => lab.study({ ...optionsOf(file, settings), ...more });
  if (settings.study !== "") return file.checking(open);
  // A figure's own estimate says which placement a mistake is in.
  const { model, ...training } = trainOptionsOf(settings);
  for (const placement of settings.placements)
    for (const layers of settings.depths)
      secondsOfModel(lab, { work: "step", ...training, model: { ...model, layers, placement } });
  return open();
}

export const cost = (settings: Settings, lab: Lab) => openStudy(settings, lab).progress().secondsLeft;

/** Trains every run that is not among the `earlier` ones, which may be of any study. */
export async function compute(
  settings: Settings,
  { lab, work, signal, progress }: Computation<Result>,
  earlier: readonly StudyRun[] = [],
): Promise<Result> {
  const study = openStudy(settings, lab, { earlier, signal, trainer: await trainerOn(work) });
  const report = () =>
    progress(shareDone(study.progress()), { ...studyResult(study.result()), progress: study.progress() });
  report();
  for await (const _run of study) report();
  return studyResult(study.result());
}
