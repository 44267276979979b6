// From the view's settings to a study. The controls write a study file, unless the reader has given one.
import { defaultText, type ModelOption, modelOptions, type Placement, type StudyOptions } from "normlab";
import { describePlacements, isProgram } from "../../../kit/charts/index.ts";
import { DEFAULT_TEXT_NAME, formatPlacement } from "../../../kit/index.ts";
import { overrides, trainOptionsOf } from "../../../kit/training/overrides.ts";
import type { Settings } from "../options.ts";
import { readStudyFile, type StudyFile, writeStudyFile } from "./file.ts";

export const OWN_TEXT_NAME = "text.txt";

/** A task or a study has defaults of its own for these, so a file says them whatever they are. */
const ALWAYS = [
  "width",
  "heads",
  "context",
  "positions",
  "steps",
  "batchSize",
  "learningRate",
  "optimizer",
  "warmup",
  "schedule",
];

function unusual(options: object, defaultOf: (key: string) => unknown) {
  const matters = ([key, value]: [string, unknown]) =>
    value !== undefined && (ALWAYS.includes(key) || String(value) !== String(defaultOf(key)));
  return Object.fromEntries(Object.entries(options).filter(matters));
}

const wiringOf = (placement: Placement) =>
  isProgram(placement) ? { program: placement.program } : formatPlacement(placement);

export function fileText(settings: Settings & { exact?: boolean }): string {
  if (settings.study !== "") return settings.study;
  const { placements, depths, seeds, learningRate, exact } = settings;
  const {
    model: { layers: _, ...model } = {},
    text,
    task,
    ...train
  } = trainOptionsOf({ ...settings, rate: learningRate });
  const names = describePlacements(placements).map(({ label }) => label);
  return writeStudyFile({
    ...(task ? { task } : { text: text === defaultText ? DEFAULT_TEXT_NAME : OWN_TEXT_NAME }),
    model: unusual(model, (key) => (modelOptions as Record<string, ModelOption>)[key]?.default),
    train: unusual(train, (key) =>
      key === "betas" ? [overrides.beta1?.default, overrides.beta2?.default] : overrides[key]?.default,
    ),
    layers: depths,
    seeds,
    exact: exact || undefined,
    wirings: new Map(placements.map((placement, index) => [names[index], wiringOf(placement)])),
  });
}

export const fileOf = (settings: Settings) => readStudyFile(fileText(settings), "The study file");

/** Whether the study reads the view's own text, in place of the file that it names. */
export const takesOwnText = ({ data }: StudyFile) => data?.kind === "text" && data.name !== DEFAULT_TEXT_NAME;

/** A page cannot read a file by its name. */
export function optionsOf(file: StudyFile, { text, exact }: Settings & { exact?: boolean }): StudyOptions {
  const { data, options, refuse } = file;
  if (file.exact && !exact) refuse("exact", "exact is true, so the figure's own exact option must be on too");
  if (data?.kind === "tokens") refuse("tokens", 'a page cannot train on tokens; run this file with "normlab study"');
  if (takesOwnText(file) && text === defaultText) refuse("text", `choose ${data?.name} under “Text”`);
  return { ...options, ...(data && { text: takesOwnText(file) ? text : defaultText }) };
}
