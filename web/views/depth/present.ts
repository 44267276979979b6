import { max, range } from "d3-array";
import { sentences } from "../../kit/charts/index.ts";
import { distinguish, revisionOf } from "../../kit/checkpoints/looks.ts";
import type { Fact, Figure, Table } from "../../kit/index.ts";
import { fixedFact, tableOf } from "../../kit/numbers-shown.ts";
import { fieldOf } from "../../kit/result-field.ts";
import { code } from "./code.ts";
import type { Settings } from "./options.ts";
import * as panels from "./panels.ts";
import type { Result } from "./result.ts";
import { hasLoss, spareFinding, warning } from "./story.ts";

function facts(model: panels.Shown): Fact[] {
  const { name, style, field, config, heldOut } = model;
  const count = field.at("spareCount");
  const accuracy = field.at("heldOut").at("accuracy");
  return [
    {
      label: `${name}: spare blocks of ${config.layers}`,
      value: String(count.value),
      style,
      field: count,
      tolerance: "0",
    },
    ...(hasLoss(model) ? [fixedFact(`${name}: loss`, field.at("loss"))] : []),
    ...(heldOut?.accuracy == null ? [] : [fixedFact(`${name}: accuracy`, accuracy)]),
  ];
}

/** A row for each layer, in which a block's columns describe the block that ends there. */
function table(models: panels.Shown[]): Table {
  const deepest = max(models, ({ config }) => config.layers) ?? 0;
  const columns = ["Model", "Measure", "Layer", "Lens", "Block silenced", "Block swapped with the next"];
  const rows = models.flatMap((model) => {
    const { name, measure, config } = model;
    return range(config.layers + 1).map((layer) => [
      name,
      measure,
      layer,
      panels.lensAt(model, layer),
      layer > 0 ? panels.silencedAt(model, layer - 1) : null,
      layer > 0 && layer < config.layers ? panels.swappedAt(model, layer - 1) : null,
      ...range(deepest + 1).map((to) => (to <= config.layers ? panels.angleAt(model, layer, to) : null)),
      ...range(1, deepest).map((later) =>
        layer > 0 && later >= layer && later < config.layers ? panels.effectAt(model, layer - 1, later) : null,
      ),
    ]);
  });
  const angles = range(deepest + 1).map((to) => `Angle to layer ${to} (radians)`);
  return tableOf([...columns, ...angles, ...range(1, deepest).map((later) => `Effect on block ${later + 1}`)], rows);
}

export function present(result: Result, settings: Settings): Figure {
  const models = distinguish(fieldOf(result).at("models").entries());
  const all = [
    ...panels.lossPanels(models),
    ...panels.anglePanels(models),
    ...panels.effectPanels(models),
    ...panels.lensLossPanels(models),
    ...panels
      .lensPanels(models, (settings.lensFrom ?? 1) - 1)
      .map((panel) => ({ ...panel, revision: `${revisionOf(result)} ${settings.lensFrom}` })),
  ];
  return {
    // The other card's progress bar must not redraw these charts.
    panels: all.map((panel) => ({ revision: revisionOf(result), ...panel })),
    facts: models.flatMap(facts),
    caption: sentences(...models.flatMap((model) => [warning(model), spareFinding(model)])),
    table: () => table(models),
    code: () => code(result.models, settings),
  };
}
