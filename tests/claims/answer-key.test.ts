// Works the exercises of docs/teaching.md, from the addresses and tolerances that stand there.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { linksOn } from "../../bindings/figures/headless.ts";
import { READY } from "../../web/course/exercises/index.ts";
import { figuresOf, isClosed } from "../../web/course/format/assignment.ts";
import { keyFor, remembering } from "../../web/course/marking/key.ts";
import { relaxedSimd, simd } from "../api/engines.ts";

const teaching = readFileSync(new URL("../../docs/teaching.md", import.meta.url), "utf8");

const exercises = teaching
  .split(/^### /m)
  .slice(1)
  .map((text) => ({
    title: text.slice(0, text.indexOf("\n")),
    attributes: Object.fromEntries(new URLSearchParams(text.match(/`embed\.html\?([^`]+)`/)[1])),
    parts: [...text.matchAll(/^\| ([a-z]) \| (.+) \| ± (.+) \|$/gm)].map((match) => match.slice(1)),
  }));

const last = (values) => values.at(-1);

/** One for each exercise. `open` runs its figure, with any settings that the student is asked to change. */
const solutions = [
  async (open) => {
    const ends = async (changes) => (await open(changes)).runs.map(({ magnitudes }) => last(magnitudes));
    const [[shallow], [deep]] = [await ends({ layers: "16" }), await ends({ layers: "256" })];
    const [wide] = await ends({ layers: "256", width: "144", placements: "post" });
    return {
      answers: [shallow, deep, Math.log(deep / shallow) / Math.log(256 / 16), wide],
      reasoning: `The updates are about equally long and nearly at right angles, so their squared lengths add, and p is near ½.
A norm with gain 1 and bias 0 gives every token the length √d, whatever the depth.`,
    };
  },

  async (open) => {
    const { totals, contributions, contributionNorms } = await open();
    const total = last(totals);
    const norms = contributionNorms.reduce((sum, norm) => sum + norm);
    return {
      answers: [(100 * last(contributions)[0]) / total, norms / total, 100 * (contributionNorms[0] / total) ** 2],
      reasoning: `The projection of x₀ onto the stream x is x₀ · x / ‖x‖. If every update is at right angles to x₀, then x₀ · x = ‖x₀‖²,
so its share of ‖x‖ is ‖x₀‖² / ‖x‖². Random updates are only nearly at right angles, which is why (a) and (c) differ. The
input has not been erased: it is still a term of the sum, at its full length.`,
    };
  },

  async (open) => {
    const { fits, runs } = await open();
    const slopes = fits.filter(({ statistic }) => statistic === "lastGradient").map(({ slope }) => slope);
    const [pre, post] = runs.filter(({ layers }) => layers === 32).map(({ mean }) => mean.updateSize);
    return {
      answers: [...slopes, post / pre],
      reasoning: `Pre-norm's final norm divides the gradient by the stream's standard deviation, which grows about as √L, so the slope is
near −½. Post-norm's stream does not grow. The same step moves its output further, so it needs a lower rate, at least at
first.`,
    };
  },

  async (open) => {
    const { letterFrequencyLoss, runs } = await open();
    const [rescued] = (await open({ runs: "post", "init-gain": "0.25" })).runs;
    expect([...runs, rescued].map(({ verdict }) => verdict)).toEqual(["learning", "stalled", "learning", "learning"]);
    return {
      answers: [letterFrequencyLoss, ...runs.map(({ finalLoss }) => finalLoss)],
      reasoning: `The stalled model has learned how common each character is, and nothing from its input: (c) is close to (a). Smaller
initial weights also rescue it: with an init gain of 0.25 its loss is ${rescued.finalLoss.toFixed(2)}. Accept any change after which the verdict
is "Learning".`,
    };
  },

  async (open) => {
    const answers = (await open()).runs.flatMap(({ error, inputOnlyError }) => [last(error), last(inputOnlyError)]);
    expect(answers[1]).toBeLessThan(0.01);
    expect(answers[3]).toBeGreaterThan(0.1);
    return {
      answers,
      reasoning: `Only pre-norm. The proposal is almost the control, so its errors would be near (b) and (d). Pre-norm's error is mostly
rounding that adds up, which a wider stream removes. Post-norm's stack amplifies the one rounding of its input.`,
    };
  },

  async (open) => {
    const probe = async (changes) => (await open(changes)).probes[0];
    const probes = [await probe(), await probe({ vector: "4,0,-4" }), await probe({ gradient: "1,1,1" })];
    const vectors = [probes[0].output, ...probes.map(({ passed }) => passed)];
    return {
      answers: vectors.map((vector) => Number(Math.hypot(...vector).toFixed(6))),
      reasoning: `LayerNorm's output always sums to zero, so no change of the input can move it along (1, 1, 1), and that part of the
gradient is thrown away. Nor can its length change, so the same goes for a gradient along the output, (1, 0, −1). The rest
is divided by the input's standard deviation, which is why (c) is half of (b).`,
    };
  },

  async (open) => {
    const frames = async (changes) => (await open(changes)).runs.map((run) => run.frames[0]);
    const [[pre, post], [, deep]] = [await frames(), await frames({ layers: "32" })];
    const decades = ({ closed }) => Math.log10(closed.boundaries[0]);
    return {
      answers: [pre.closed.boundaries[0], decades(post), decades(deep), deep.open.boundaries[0]],
      reasoning: `Every norm on the skip path multiplies the gradient by a similar factor below 1, so the logarithm grows about in proportion
to the depth. And no: (d) holds before training. Press Train, and the first wires starve within a few steps.`,
    };
  },

  async (open) => {
    const [two, one] = [(await open()).frames, (await open({ layers: "1" })).frames];
    const strongest = last(two).heads.map((heads) => Math.max(...heads.map(({ stripe }) => stripe)));
    expect(strongest[1]).toBeGreaterThan(2 * strongest[0]);
    return {
      answers: [two[0].score, last(two).score, last(one).score],
      reasoning: `Each token looks at the tokens that followed earlier copies of its own symbol. To be found, those tokens must already carry
news of what stood before them, and only an earlier layer of attention can have brought it.`,
    };
  },

  async (open) => {
    const [{ loss, silenced }] = (await open()).models;
    return {
      answers: [loss, silenced[0], silenced[3]],
      reasoning: `Neither follows. Two blocks may cover for each other, so that each can go but not both. And silencing asks only what this
model has come to rely on: a shallower one, trained from the start, may share the work out differently.`,
    };
  },

  async (open) => {
    const [pre, hyper, attnres] = (await open()).runs.map(({ magnitudes }) => last(magnitudes));
    return {
      answers: [pre, hyper, pre / attnres],
      reasoning: `Attention Residuals start as the plain mean of the input and all 2L updates, which is pre-norm's sum divided by 2L + 1.
Hyper-Connections start with two copies of that sum. A norm forgets size, so in all three each sublayer and the guesses read
the same vector, but for the norm's ε.`,
    };
  },
];

function solveAll(links) {
  const opener = (attributes) => async (changes) =>
    (await links.read(String(new URLSearchParams(attributes)), changes).compute()).result;
  return Promise.all(exercises.map(({ attributes }, index) => solutions[index](opener(attributes))));
}

const exactLinks = remembering(linksOn(simd), 32);
const exact = await solveAll(exactLinks);

const written = (value: number) =>
  (value !== 0 && Math.abs(value) < 0.1 ? value.toPrecision(2) : value.toFixed(2)).replace("-", "−");

test("docs/answer-key.md holds what the exact engine computes", async () => {
  expect(exact.map(({ answers }) => answers.length)).toEqual(exercises.map(({ parts }) => parts.length));
  const sections = exercises.map(({ title, parts }, index) => {
    const { answers, reasoning } = exact[index];
    const rows = parts.map(
      ([part, find, within], row) => `| ${part} | ${find} | ${written(answers[row])} | ± ${within} |`,
    );
    return `## ${title}\n\n| Part | Find | Answer | Tolerance |\n|---|---|---|---|\n${rows.join("\n")}\n\n${reasoning}\n`;
  });
  await expect(`# Answer key

<!-- Computed by tests/claims/answer-key.test.ts. Refresh it with: npx vitest run tests/claims/answer-key.test.ts -u -->

The answers to the exercises in [teaching.md](teaching.md#exercises), computed by the views themselves on the \`exact\`
engine (SIMD128), which gives the same numbers on every device.

${sections.join("\n")}`).toMatchFileSnapshot("../../docs/answer-key.md");
});

test("a student on the faster engine is within every tolerance", async () => {
  for (const [index, { answers }] of (await solveAll(linksOn(relaxedSimd))).entries())
    for (const [row, [part, , within]] of exercises[index].parts.entries()) {
      const expected = exact[index].answers[row];
      const tolerance = Number.parseFloat(within) * (within.endsWith("%") ? expected / 100 : 1);
      expect(Math.abs(answers[row] - expected), `${index + 1}${part}`).toBeLessThan(tolerance);
    }
});

/** What each ready assignment varies, as teaching.md has it. */
const ON_PAPER = [
  { depth: "16", width: "144" },
  { depth: "24" },
  {},
  {},
  { depth: "500" },
  { size: "2", pull: "1" },
  { depth: "16" },
  {},
  {},
  { depth: "12" },
];

test("the ready assignments are these exercises: at their seeds and sizes, the formulas give the key", async () => {
  expect([...READY.values()].map(({ name }, index) => `${index + 1}. ${name}`)).toEqual(
    exercises.map(({ title }) => title),
  );
  for (const [index, assignment] of [...READY.values()].entries()) {
    const seed = Number(exactLinks.read(figuresOf(assignment)[0].link).settings.seed);
    const key = await keyFor(exactLinks, assignment, { seed, varied: new Map(Object.entries(ON_PAPER[index])) });
    const values = assignment.items.filter(isClosed).map(({ id }) => key.get(id).value);
    expect(values, assignment.name).toEqual(exact[index].answers.map((answer) => expect.closeTo(answer, 5)));
  }
});
