import { colours, formatList, formatNumber, plural, sentences, seriesStyle } from "../../kit/charts/index.ts";
import { distinguish, revisionOf } from "../../kit/checkpoints/looks.ts";
import type { Fact, Figure } from "../../kit/index.ts";
import { code } from "./code.ts";
import type { Shown } from "./lines.ts";
import type { Settings } from "./options.ts";
import { charts } from "./panels.ts";
import { askedFor, type Result } from "./result.ts";
import { nonsenseWarning, rewiringFinding } from "./story.ts";
import { table } from "./table.ts";

const REWIRED_STYLES = [{ colour: colours["series-9"], dash: "5 4" }, seriesStyle(7)];

/** Each model, and after it its rewiring. */
function withStyles(models: Result["models"]): Shown[] {
  return distinguish(models.filter(({ rewiring }) => !rewiring)).flatMap((original, index) => {
    const rewired = models.find(({ rewiring, card }) => rewiring && card === original.card);
    const style = REWIRED_STYLES[index] ?? original.style;
    return rewired ? [original, { ...rewired, name: `${original.name}, rewired`, style, original }] : [original];
  });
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

export function present(result: Result, settings: Settings, change: (to: Partial<Settings>) => void): Figure {
  const models = withStyles(result.models.map((model) => askedFor(model, settings)));
  const originals = models.filter(({ original }) => !original);
  const { panels, findings, hasGradients } = charts(models, settings, change);
  return {
    // The other card's progress bar must not redraw these charts. A new result, or a switch, does.
    panels: panels.map((panel) => ({
      ...panel,
      revision: `${revisionOf(result)} ${settings.log} ${settings.twin} ${settings.skips}`,
    })),
    facts: models.map(fact),
    caption: sentences(
      ...originals.map(nonsenseWarning),
      ...models.map((model) => model.original && rewiringFinding(model.original, model)),
      ...findings,
      caveat(originals, hasGradients),
    ),
    table: () => table(models),
    code: () => code(models, settings.seed),
  };
}
