import { defaultText, type StudyResult } from "normlab";
import { sentences } from "../../../kit/charts/index.ts";
import { type Figure, is, literal, textCode, variable } from "../../../kit/index.ts";
import type { Settings } from "../options.ts";
import { studyPanels } from "./charts.ts";
import { fileOf, takesOwnText } from "./setup.ts";
import { summaryTable } from "./tables.ts";

const row = is.object({
  wiring: is.text,
  ...is.each(is.number, "layers", "parameterCount", "rate", "diverged", "loss", "min", "max", "accuracy"),
  ...is.each(is.number, "difference", "low", "high", "standardError", "dataError", "p", "pHolm"),
  rates: is.list(is.object(is.each(is.number, "rate", "loss"))),
  atEdge: is.boolean(),
  verdict: is.nullable(is.oneOf(["better", "worse", "unclear"])),
  silencingCosts: is.numbers,
});

/** All of a run that another study may use again. */
const run = is.object({
  ...is.each(is.text, "key", "wiring"),
  loss: is.number,
  diverged: is.boolean(),
  ...is.each(is.optional(is.number), "accuracy", "stepSeconds"),
  ...is.each(is.optional(is.numbers), "folds", "silencingCosts"),
});

export const progressShape = is.object(is.each(is.number, "left", "secondsDone", "secondsLeft"));

export const studyShape = is.object({
  ...is.each(is.text, "engine", "finding", "method"),
  limits: is.list(is.text),
  data: is.object({ kind: is.text }),
  wirings: is.list(is.object({ name: is.text, placement: is.placement, letterPairLoss: is.number })),
  layers: is.numbers,
  seeds: is.number,
  finished: is.boolean(),
  runs: is.list(run),
  rows: is.list(row),
});

const UNADJUSTED = "The intervals are unadjusted, and the verdicts are after Holm's correction.";

function code(settings: Settings): string {
  const file = fileOf(settings);
  const { data, options } = file;
  const wirings = options.wirings instanceof Map ? Object.fromEntries(options.wirings) : options.wirings;
  const text = data?.kind === "text" && textCode(takesOwnText(file) ? settings.text : defaultText);
  const declared = data ? `${text || `const tokens = { ids, vocab }; // from ${literal(data.name)}`}\n` : "";
  return `${declared}const study = lab.study(${literal({ ...(data && { [data.kind]: variable(data.kind) }), ...options, wirings })});
for await (const run of study) console.log(run.stage, run.wiring, run.layers, run.rate, run.seed, run.loss);
console.log(study.result().finding);`;
}

export function present(study: StudyResult, settings: Settings): Figure {
  return {
    panels: studyPanels(study),
    caption: sentences(study.finding, ...(study.finished ? [UNADJUSTED, ...study.limits] : [])),
    table: () => summaryTable(study),
    code: () => code(settings),
  };
}
