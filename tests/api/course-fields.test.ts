// A question that is made by clicking must have, for every student, the number that its words lead that student to.
import { groups } from "d3-array";
import { describe, expect, test } from "vitest";
import { linksOn } from "../../bindings/figures/headless.ts";
import { answerFor, factOffers, isAt, offersIn, promptFor, settingsFor } from "../../web/course/builder/offers.ts";
import { readFormula } from "../../web/course/format/formula.ts";
import { markAnswer } from "../../web/course/marking/marks.ts";
import { formatCell } from "../../web/kit/charts/format.ts";
import { views } from "../../web/widget/views.ts";
import { FIGURES } from "./course-samples.ts";
import { simd } from "./engines.ts";

const links = linksOn(simd);
const compute = (link: string, settings) => links.read(`view=${link}`, settings).compute();
const keyOf = (offer, result) => readFormula(answerFor(offer, "f"), ["f"]).evaluate(new Map([["f", result]]));

/** Each of the builder's offers, held against what a student with `settings` reads at the place that it names. */
async function expectRightFor(link: string, offers, settings) {
  for (const [fixed, alike] of groups(offers, (offer) => JSON.stringify(settingsFor(offer)))) {
    const { figure, result } = await compute(link, { ...settings, ...JSON.parse(fixed) });
    const own = new Map(groups(offersIn(figure), ({ label }) => label));
    for (const offer of alike) {
      const found = own.get(offer.label)?.filter((each) => isAt(offer, each));
      const fact = figure.facts?.[factOffers(figure).findIndex((each) => each && isAt(offer, each))];
      const { value } = found?.[0] ?? {};
      const question = { number: promptFor(offer), id: "a", tolerance: offer.tolerance };
      const key = keyOf(offer, result);
      const isRight = markAnswer(question, fact?.value ?? formatCell(value ?? null), { value: key }).isRight;
      if (!isRight || !found.every((each) => Math.abs(each.value - key) <= 1e-14 * Math.abs(key)))
        expect.fail(`${question.number} The key ${offer.formula} is ${key}, and the student reads ${value}.`);
    }
  }
}

test("every view that an assignment can vary by seed is among the samples", () => {
  const sampled = FIGURES.map((link) => link.split("&")[0]);
  const seeded = [...views].filter(([, view]) => !view.linkLeavesOut && "seed" in view.options);
  expect(seeded.flatMap(([name]) => (sampled.includes(name) ? [] : name))).toEqual([]);
});

test.each(FIGURES)("%s: each cell's key is that cell, on seeds that the builder did not use", async (link) => {
  const { figure } = await compute(link, { seed: "5" });
  const offers = offersIn(figure);
  expect(offers.length).toBeGreaterThan(4);
  const { columns, fields } = figure.table();
  const neverOffered = columns.filter(
    (label, column) =>
      fields.some((row) => row[column]?.formula && Number.isFinite(row[column].value)) &&
      !offers.some((offer) => offer.label === label),
  );
  expect(neverOffered).toEqual([]);
  for (const seed of ["31889829", "77"]) await expectRightFor(link, offers, { seed });
});

describe("the question and the key of a cell", () => {
  async function asked(link: string, prompt: string) {
    const { figure, result } = await compute(link, { seed: "5" });
    const offer = offersIn(figure).find((each) => promptFor(each) === prompt);
    return { offer, result, answer: offer && answerFor(offer, "f") };
  }

  test.each([
    [
      "attention",
      "Find “Weight” where Step is 0, Layer is 8, Head is 1, Row is 31 and Column is 14.",
      "f.frames[step == 0].heads[7][0].weights[30][13]",
    ],
    ["precision&layers=40", "Find “Post-norm: lost updates” where Layer is 2.", "f.runs[1].lostUpdates[2]"],
    ["decomposition&layers=6", "Find “Projection of input” where Layer is highest.", "f.contributions[-1][0]"],
    [
      "decomposition&layers=26",
      "Find “Projection of layers 3–4” where Layer is 9.",
      "sum(f.contributions[9][3], f.contributions[9][4])",
    ],
    ["geometry", "Find “output 2” in row 3 of the data table.", "f.probes[2].output[1]"],
  ])("%s: %s", async (link, prompt, answer) => expect((await asked(link, prompt)).answer).toBe(answer));

  test("the last layer and the last step are the student's own", async () => {
    const link = "highway&width=8&heads=1&context=6&batch-size=1&train";
    const { figure } = await compute(link, { layers: "2", steps: "3" });
    const ends = offersIn(figure).filter(({ place }) => place.every(({ at, isLast }) => isLast || !(at > 0)));
    expect(ends.map(promptFor)).toContain(
      "Find “Gradient, branches open” where Placement is Post-norm, Step is highest and Boundary is highest.",
    );
    await expectRightFor(link, ends, { layers: "4", steps: "5", seed: "9" });
  });

  test("a head that the seed chose is set for everyone", async () => {
    const { figure } = await compute("attention&task=induction&layers=2&width=8&heads=2&context=11", { seed: "5" });
    const [accuracy, weight] = offersIn(figure).map(settingsFor);
    expect([accuracy, Object.keys(weight)]).toEqual([{}, ["layer", "head"]]);
  });
});
