import { defaultText, type StudyResult } from "normlab";
import { sentences } from "../../../kit/charts/index.ts";
import { type Figure, literal, textCode, variable } from "../../../kit/index.ts";
import type { Settings } from "../options.ts";
import { studyPanels } from "./charts.ts";
import { fileOf, takesOwnText } from "./setup.ts";
import { summaryTable } from "./tables.ts";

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
