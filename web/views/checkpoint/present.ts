import {
  formatList,
  formatNumber,
  isProgram,
  placementStyle,
  plural,
  presets,
  sentences,
  seriesStyle,
} from "../../kit/charts/index.ts";
import type { Fact, Figure } from "../../kit/index.ts";
import { code } from "./code.ts";
import type { Shown } from "./lines.ts";
import type { Settings } from "./options.ts";
import { charts } from "./panels.ts";
import { askedFor, type Result } from "./result.ts";
import { nonsenseWarning } from "./story.ts";
import { table } from "./table.ts";

/** For a second model whose placement has the colour or the dash of the first. */
const SPARE_STYLES = [seriesStyle(3), seriesStyle(5)];

/** A family's own program is named after the preset that it varies, and looks like it. */
function styleOf({ config: { placement } }: Result["models"][number]) {
  const firstWord = (name = "") => name.split(/[ ,]/)[0];
  const preset = presets().find(({ label }) => isProgram(placement) && firstWord(placement.name) === firstWord(label));
  return placementStyle(preset?.name ?? placement);
}

function distinguish([first, second]: Result["models"]): Shown[] {
  if (!first) return [];
  const shown = { ...first, style: styleOf(first) };
  if (!second) return [shown];
  const own = styleOf(second);
  const style =
    [own, ...SPARE_STYLES].find(({ colour, dash }) => colour !== shown.style.colour && dash !== shown.style.dash) ??
    own;
  return [shown, { ...second, style, name: second.name === first.name ? `${second.name} (2)` : second.name }];
}

function fact({ name, style, tokens, objective, trained }: Shown): Fact {
  const read = `${tokens.truncated ? "the first " : ""}${plural(tokens.ids.length, "token")}`;
  const loss = objective === "language-model" ? `, loss ${formatNumber(trained.profile.loss, 3)}` : "";
  return { label: name, value: read + loss, style };
}

/** Two models from normlab's own training can differ in one thing alone. */
function differences(first: Shown, second: Shown): string {
  const entryOf = ({ config }: Shown, key: string) => JSON.stringify(config[key as keyof typeof config]);
  const keys = Object.keys(first.config).filter((key) => entryOf(first, key) !== entryOf(second, key));
  const configs = keys.length > 0 ? `differ in ${formatList(keys)}` : "are the same";
  return `The two configs ${configs}. Where both models had the same text and training, this is a controlled comparison.`;
}

function caveat([first, second]: Shown[], hasGradients: boolean): string {
  if (!first || !second) return "";
  if (first.modelType === "normlab" && second.modelType === "normlab") return differences(first, second);
  const repositoryOf = ({ url }: Shown) => url?.replace(/\/resolve\/[^/]+\/$/, "");
  if (first.url && repositoryOf(first) === repositoryOf(second))
    return first.url === second.url ? "" : "These are two versions of one model.";
  const differ = {
    size: first.parameterCount !== second.parameterCount,
    "attention mask": first.config.causal !== second.config.causal,
  };
  const known = Object.entries(differ).flatMap(([what, differs]) => (differs ? what : []));
  return sentences(
    `These models ${known.length > 0 ? `differ in ${formatList(known)}, and may` : "may differ"} in their data and ` +
      "training, so a difference between them need not come from the norm.",
    hasGradients &&
      first.objective !== second.objective &&
      "Their gradients are of different objectives: compare their shapes, not their sizes.",
  );
}

const numbers = new WeakMap<Result, number>();
let lastNumber = 0;
const numberOf = (result: Result) => numbers.get(result) ?? numbers.set(result, ++lastNumber).get(result);

export function present(result: Result, settings: Settings, change: (to: Partial<Settings>) => void): Figure {
  const models = distinguish(result.models.map((model) => askedFor(model, settings)));
  const { panels, findings, hasGradients } = charts(models, settings, change);
  return {
    // The other card's progress bar must not redraw these charts. A new result, or a switch, does.
    panels: panels.map((panel) => ({
      ...panel,
      revision: `${numberOf(result)} ${settings.log} ${settings.twin} ${settings.skips}`,
    })),
    facts: models.map(fact),
    caption: sentences(...models.map(nonsenseWarning), ...findings, caveat(models, hasGradients)),
    table: () => table(models),
    code: () => code(models, settings.seed),
  };
}
