import { expect, test } from "vitest";
import { modelFile } from "../../web/views/guess/model-files.ts";
import { simd as lab } from "./engines.ts";
import { runView } from "./run-view.ts";

const guess = async (attributes: Record<string, string>) =>
  (await runView(lab, { view: "guess", ...attributes })).result;

test.each(["pre", "post"] as const)("wired as it was trained, the %s twin gives its own guesses", async (trained) => {
  const { config, parameters, vocabulary } = await lab.loadWeights(await modelFile(trained));
  using model = lab.createModel(config);
  model.setParameters(parameters);
  const batch = { inputs: [Array.from("the ship", (character) => vocabulary.indexOf(character))] };
  const { guesses, lengths, written } = await guess({ words: "the ship", trained, norms: trained });

  expect(config.placement).toBe(trained);
  expect(guesses).toMatchObject(model.predictions(batch)[0].at(-1));
  expect(written[0]).toBe(guesses[0].label);
  const lengthOf = (vector) => Math.sqrt(vector.reduce((sum, entry) => sum + entry * entry, 0));
  const boundaries = model.hiddenStates(batch).boundaries.map(({ data }) => lengthOf(data.slice(-config.width)));
  expect(lengths.filter((_, index) => index % 2 === 0)).toEqual(boundaries);
});

test.each(["pre", "post"])("in %s-norm, a norm that is taken out changes its own wire first", async (norms) => {
  const whole = await guess({ norms });
  for (const norm of [1, 4, 7]) {
    const { lengths } = await guess({ norms, removed: String(norm) });
    expect(lengths.findIndex((length, index) => length !== whole.lengths[index])).toBe(norm);
  }
  const withoutLast = await guess({ norms, removed: "9" });
  expect(withoutLast.lengths).toEqual(whole.lengths);
  expect(withoutLast.guesses).not.toEqual(whole.guesses);
});

test.each([
  ["Café  AHAB’s 🐳 <b>", "cafe ahab's b "],
  ["", " "],
  [`x${"y".repeat(48)}`, "y".repeat(48)],
])("“%s” is read as “%s”", async (words, read) => {
  expect((await guess({ words })).read).toBe(read);
});
