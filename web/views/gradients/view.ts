import { defineView, type Figure } from "../../kit/index.ts";
import {
  bandsNote,
  labelRuns,
  layerPanel,
  layerStory,
  layerTable,
  UPDATE_NOTE,
  updateFacts,
} from "../../kit/profiles/layer-figure.ts";
import { costOfTrials, trialsCode } from "../../kit/profiles/trials.ts";
import { compute, type Result, shape, trialsOf } from "./compute.ts";
import { options, type Settings } from "./options.ts";
import { lemmaPanel, lemmaVerdict, PAPER_SETUP } from "./predictions.ts";
import { sweepFigure } from "./sweep-figure.ts";

function layerFigure(result: Result, { placements, setup, log }: Settings): Omit<Figure, "code"> {
  const runs = labelRuns(result, placements);
  const gradients = [layerPanel(runs, "weightGradient", log), layerPanel(runs, "streamGradient", log)];
  const similarity = layerPanel(runs, "tokenSimilarity", false);
  const theory = setup === "paper" ? [PAPER_SETUP, lemmaVerdict(runs)] : [];
  return {
    panels:
      setup === "paper"
        ? [lemmaPanel(runs), similarity, ...gradients]
        : [...gradients, layerPanel(runs, "stream", log), similarity],
    caption: [...theory, ...runs.map(layerStory), UPDATE_NOTE, bandsNote(runs)].join(" "),
    facts: updateFacts(runs),
    table: () => layerTable(runs),
  };
}

export default defineView({
  title: "Gradients at initialisation",
  description:
    "A real transformer's gradients, activations and token similarity on your text, layer by layer or across depths, as a mean and band over seeds.",
  options,
  cost: (settings, lab) => costOfTrials(trialsOf(settings), lab),
  compute,
  shape,
  present: (result, settings) => ({
    ...(settings.mode === "layers" ? layerFigure : sweepFigure)(result, settings),
    code: () => trialsCode(trialsOf(settings)),
  }),
});
