import { first, last, placementLabel, plural, sentences } from "../../kit/charts/index.ts";
import { type Figure, literal } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { fieldOf } from "../../kit/result-field.ts";
import type { Result } from "./compute.ts";
import { diagram, lengthText, percent } from "./diagram.ts";
import type { Settings } from "./options.ts";
import { streamTaps } from "./wiring.ts";

const layersOf = ({ lengths }: Result) => (lengths.length - 1) / 2;

function title({ norms, trained, removed }: Settings, result: Result): string {
  // Only the pre-norm twin has a norm after its last block.
  const count = 2 * layersOf(result) + (trained === "pre" ? 1 : 0);
  const missing = new Set(removed?.filter((norm) => norm <= count)).size;
  const name = (placement: string) => placementLabel(placement).toLowerCase();
  if (missing === count) return `Trained as ${name(trained)}, run with no norms`;
  const run =
    norms === trained ? `Trained and run as ${name(norms)}` : `Trained as ${name(trained)}, run as ${name(norms)}`;
  return missing > 0 ? `${run}, less ${plural(missing, "norm")}` : run;
}

function story({ guesses: [likeliest], lengths }: Result): string {
  return sentences(
    likeliest &&
      `Its first guess is ${likeliest.label === " " ? "a space" : `“${likeliest.label}”`} (${percent(likeliest.probability)} likely).`,
    `Along the wire, the length goes from ${lengthText(first(lengths))} to ${lengthText(last(lengths))}.`,
  );
}

function code(result: Result, { norms, trained }: Settings): string {
  return `const { readFile } = await import("node:fs/promises");
const { createRequire } = await import("node:module");
const { resolve } = createRequire(process.cwd() + "/");
const file = await readFile(resolve("normlab/site/models/${trained}.safetensors"));
const { config, parameters, vocabulary } = await lab.loadWeights(file);
const trained = lab.createModel(config);
trained.setParameters(parameters);
const model = trained.rewire(${literal(result.program)});
const batch = { inputs: [Array.from(${literal(result.read)}, (character) => vocabulary.indexOf(character))] };
for (const { id, probability } of model.predictions(batch)[0].at(-1)) console.log(vocabulary[id], probability);
const taps = ${literal(streamTaps(norms, layersOf(result)))};
const { values } = model.trace(batch, { taps });
const lengthOf = (vector) => Math.sqrt(vector.reduce((sum, entry) => sum + entry * entry, 0));
console.log(taps.map((tap) => lengthOf(values[tap].data.slice(-config.width))));`;
}

function table(result: Result) {
  const field = fieldOf(result);
  const guesses = field.at("guesses").entries();
  return tableOf(
    ["Sublayer", "Length after it", "Rank", "Guess", "Probability"],
    [
      ...result.lengths.map((_, index) => [index, field.at("lengths").along("Sublayer", index), null, null, null]),
      ...guesses.map((guess, index) => {
        const ranked = guess.field.placed({ name: "Rank", at: index + 1 });
        return [null, null, index + 1, ranked.at("label"), ranked.at("probability")];
      }),
    ],
  );
}

export function present(result: Result, settings: Settings, change: (to: Partial<Settings>) => void): Figure {
  const toggle = (norm: number) => {
    const before = settings.removed ?? [];
    const after = before.includes(norm) ? before.filter((each) => each !== norm) : [...before, norm];
    change({ removed: after.length > 0 ? after.toSorted((a, b) => a - b) : null });
  };
  const panel = {
    title: title(settings, result),
    summary: `After “${result.read}”, the model writes “${result.written}”. ${story(result)}`,
    interactive: true,
    holdsAxis: false,
  };
  return {
    panels: [{ ...panel, draw: (frame) => diagram(frame, result, settings, toggle) }],
    caption: story(result),
    table: () => table(result),
    code: () => code(result, settings),
  };
}
