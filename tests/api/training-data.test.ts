import { defaultText } from "normlab";
import { describe, expect, test } from "vitest";
import { errorOf } from "./core-support.ts";
import { simd as lab } from "./engines.ts";

const model = { layers: 1, width: 8, context: 12 };
const text = "Call me Ishmael. Some years ago. ".repeat(12);

describe("induction", () => {
  test("a sequence is a cycle of 4 to 10 distinct symbols, and only symbols seen before count", () => {
    using run = lab.train({ task: "induction" });
    expect([run.config, run.options, run.data]).toMatchObject([
      { positions: "rope", vocab: 16 },
      { steps: 800 },
      "induction",
    ]);
    const { inputs, targets, guesses, counted } = run.guesses();
    const period = new Set(inputs).size;
    expect(period >= 4 && period <= 10).toBe(true);
    expect(targets).toEqual(inputs.map((_, at) => inputs[(at + 1) % period]));
    expect(counted).toEqual(inputs.map((_, at) => at >= period));
    const { data } = run.forward({ inputs: [inputs] });
    const likeliest = (row) => row.indexOf(Math.max(...row));
    expect(guesses).toEqual(inputs.map((_, at) => likeliest(data.slice(16 * at, 16 * (at + 1)))));
    expect(run.accuracy()).toBeLessThan(0.15);
    expect(run.letterPairLoss()).toBeNaN();
  });
});

describe("chains", () => {
  test("has its own recipe, under whatever is given", () => {
    using run = lab.train({ task: "chains", steps: undefined, warmup: 0, model: { layers: 1 } });
    expect(run.config).toMatchObject({ context: 24, vocab: 32, width: 32, heads: 2, positions: "learned", layers: 1 });
    expect(run.options).toMatchObject({ steps: 2000, batchSize: 16, optimizer: "muon", learningRate: 0.01 });
    expect(run.options).toMatchObject({ warmup: 0, schedule: "trapezoid", chains: 3, momentum: 0.95 });
  });

  test.each([
    [3, 24],
    [8, 50],
    [2, 3],
  ])("%i chains in %i positions: each points at its chain's last member, and must name its root", (chains, context) => {
    using run = lab.train({ task: "chains", chains, model: { ...model, context } });
    const { inputs, targets, counted } = run.guesses();
    const roots = inputs.slice(0, chains);
    expect(new Set(roots).size).toBe(chains);
    expect(run.decode(roots)).toMatch(/^[A-H]( [A-H])+$/);
    expect(targets).toEqual(inputs.map((token, at) => (at < chains ? token : targets[token])));
    for (let at = chains; at < context; at++) expect(inputs[at]).toBe(targets.lastIndexOf(targets[at], at - 1));
    expect(counted).toEqual(inputs.map((_, at) => at >= chains));
    expect(run.encode(run.decode(inputs))).toEqual(inputs);
  });

  test("one layer soon follows one link and no more, which is not yet learning", async () => {
    using run = lab.train({ task: "chains", model: { layers: 1 }, steps: 300, warmup: 20 });
    for await (const _ of run);
    const byLinks = run.accuracyByLinks();
    expect(byLinks[0]).toEqual({ links: 1, accuracy: expect.closeTo(1, 1), positions: 3 * 64 });
    expect(byLinks[4].accuracy).toBeLessThan(0.6);
    const right = byLinks.reduce((sum, { accuracy, positions }) => sum + accuracy * positions, 0);
    expect(right / (21 * 64)).toBeCloseTo(run.accuracy(), 12);
    expect(lab.verdict(run)).toMatchObject({ verdict: "stalled", rule: expect.stringContaining("over 0.6") });
    expect(errorOf(() => run.sample()).code).toBe("unsupported");
  });

  test("a grid keeps the recipe, and gives each context its own vocabulary", async () => {
    const job = { task: "chains", steps: 3, model };
    const grid = lab.stability({ ...job, placements: ["pre"], learningRate: 0.01, axis: "context", values: [6, 30] });
    const [, longer] = await Array.fromAsync(grid);
    using run = lab.train({ ...job, model: { ...model, context: 30 } });
    expect(longer.accuracies).toEqual((await Array.fromAsync(run)).map(({ accuracy }) => accuracy));
    expect(longer.heldOutLoss).toBe(run.evaluate());
  });
});

describe("tokens", () => {
  test("a text's own ids give the text's run", async () => {
    using onText = lab.train({ text, model, steps: 5 });
    const ids = onText.encode(text);
    expect(onText.decode(ids)).toBe(text);
    using onIds = lab.train({ tokens: { ids: Uint8Array.from(ids), vocab: onText.config.vocab }, model, steps: 5 });
    expect(await Array.fromAsync(onIds)).toEqual(await Array.fromAsync(onText));
    for (const method of ["evaluate", "accuracy", "guesses", "letterPairLoss", "profile"])
      expect(onIds[method]()).toEqual(onText[method]());
    expect(lab.verdict(onIds)).toEqual(lab.verdict(onText));
    expect(onText.decode(onIds.sample({ prompt: ids.slice(0, 4) }))).toBe(onText.sample({ prompt: "Call" }));
    expect(errorOf(() => onIds.encode("a")).code).toBe("unsupported");
  });

  test("ids beyond 16 bits stay whole", () => {
    const ids = Array.from({ length: 40 }, (_, at) => 69_990 + (at % 3));
    using run = lab.train({ tokens: { ids, vocab: 70_000 }, model: { ...model, width: 2 }, batchSize: 1 });
    expect(run.guesses().inputs).toEqual(ids.slice(27, 39));
  });
});

test("a table of pairs is sure of a text in which each letter fixes the next, and gets 2.4 on the default text", () => {
  using cyclic = lab.train({ text: "abcde".repeat(400), model });
  expect(cyclic.letterPairLoss()).toBeLessThan(0.005);
  using surprised = lab.train({ text: "ab".repeat(180) + "cd".repeat(20), model });
  expect(surprised.letterPairLoss()).toBeCloseTo(Math.log(359 + 4), 10);
  using run = lab.train({ text: defaultText });
  expect(run.letterPairLoss()).toBeCloseTo(2.41, 1);
});

test.each([
  [{}, "text", "or give tokens, or task"],
  [{ text, task: "induction" }, "task", "one kind of data"],
  [{ task: "inductoin" }, "task", 'did you mean "induction"?'],
  [{ task: "induction", model: { context: 8 } }, "model.context", "at least 11"],
  [{ task: "induction", model: { vocab: 8 } }, "model.vocab", "16 tokens"],
  [{ task: "induction", chains: 3 }, "chains", 'only for task: "chains"'],
  [{ task: "chains", chains: 9 }, "chains", "from 2 to 8"],
  [{ task: "chains", model: { context: 3 } }, "model.context", "at least 4"],
  [{ task: "chains", model: { context: "24" } }, "model.context", "a positive integer"],
  [{ tokens: [1, 2] }, "tokens", "an object"],
  [{ tokens: { ids: [0, 1, 5], vocab: 5 } }, "tokens.ids[2]", "from 0 to 4"],
  [{ tokens: { ids: [0, 1], vocab: 5 } }, "tokens.ids", "at least 66 ids"],
  [{ text, betas: [0.9, 1] }, "betas[1]", "below 1"],
  [{ text, optimizer: "adamw" }, "optimizer", 'did you mean "adam"?'],
  [{ text, parameters: { "head.weight": [1] } }, "parameters.head.weight", "must have shape"],
])("train refuses %#, and holds nothing afterwards", (options, path, advice) => {
  errorOf(() => lab.train(options));
  const before = lab.memory().used;
  expect(errorOf(() => lab.train(options))).toMatchObject({ path, message: expect.stringContaining(advice) });
  expect(lab.memory().used - before).toBeLessThan(64);
});
