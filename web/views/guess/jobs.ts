import { maxIndex } from "d3-array";
import type { RewiredModel } from "normlab";
import type { JobContext } from "../../kit/work.ts";
import { programOf, streamTaps, type Wiring } from "./wiring.ts";

const WRITTEN_CHARACTERS = 24;

/** As the training text was: lower case, no accents, and one space for any run of other characters. */
function inAlphabet(words: string, vocabulary: readonly string[]): string {
  const plain = words.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replaceAll("’", "'");
  const known = Array.from(plain, (character) => (vocabulary.includes(character) ? character : " "));
  return known.join("").replace(/ +/g, " ") || " ";
}

/** What the model writes if it always takes its first guess. */
function carryOn(model: RewiredModel, ids: number[]): number[] {
  const { context, vocab } = model.config;
  const written: number[] = [];
  while (written.length < WRITTEN_CHARACTERS) {
    const logits = model.forward({ inputs: [[...ids, ...written].slice(-context)] });
    written.push(maxIndex(logits.data.slice(-vocab)));
  }
  return written;
}

/** Not Math.hypot, whose last digit differs between browsers. */
const lengthOf = (vector: number[]) => Math.sqrt(vector.reduce((sum, entry) => sum + entry * entry, 0));

export async function guess(input: Wiring & { file: Uint8Array; words: string }, { lab }: JobContext) {
  const { config, parameters, vocabulary = [] } = await lab.loadWeights(input.file);
  const read = inAlphabet(input.words, vocabulary).slice(-config.context);
  const ids = Array.from(read, (character) => vocabulary.indexOf(character));
  const [program, taps] = [programOf(input, config), streamTaps(input.norms, config.layers)];
  const labelOf = (id: number) => vocabulary[id] ?? "";

  const trained = lab.createModel(config);
  trained.setParameters(parameters);
  const model = trained.rewire(program);
  trained.dispose();
  try {
    const { values } = model.trace({ inputs: [ids] }, { taps });
    const guesses = model.predictions({ inputs: [ids] })[0]?.at(-1) ?? [];
    return {
      read,
      program,
      lengths: taps.map((tap) => lengthOf([...(values[tap]?.data.slice(-config.width) ?? [])])),
      guesses: guesses.map((each) => ({ ...each, label: labelOf(each.id) })),
      written: carryOn(model, ids).map(labelOf).join(""),
    };
  } finally {
    model.dispose();
  }
}
