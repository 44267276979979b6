import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defaultText, load, NormlabError } from "normlab";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { computeLink, readLink } from "../../../bindings/figures/headless.ts";
import { Measurements } from "../../../web/views/checkpoint/measurements.ts";
import { normSeries } from "../../../web/views/checkpoint/norms.ts";
import { present } from "../../../web/views/checkpoint/present.ts";
import { modelFiles, neverFitting, runCall } from "../run-view.ts";
import { checkpoints, rowsOf, tiny } from "./files.ts";

const lab = await load({ build: "simd" });
const LINK = "view=checkpoint&model-a=files&model-b=files&text=the+tern&charts=all";
const LETTERS = Object.fromEntries([..."the rn"].map((letter, index) => [letter, index + 2]));
const tokenizer = new File([JSON.stringify({ model: { type: "BPE", vocab: LETTERS, merges: [] } })], "tokenizer.json");

const tooLarge = neverFitting(lab);

function filesOf(name: string) {
  const { modelA, modelB } = modelFiles({ modelA: name, modelB: "bert" });
  return { modelA: name === "gpt2" ? modelA : [...modelA, tokenizer], modelB };
}

function rowsAsObjects({ columns, rows }) {
  return rows.map((row) => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
}

test.each([
  ["gpt2", "Before attention, Before feed-forward, Final"],
  ["gpt-neox", "Before attention, Before feed-forward, Final"],
  ["qwen3", "Before attention, Queries, Keys, Before feed-forward, Final"],
  ["gemma2", "Before attention, After attention, Before feed-forward, After feed-forward, Final"],
  ["olmo2", "Queries, Keys, After attention, After feed-forward, Final"],
  ["distilbert", "Embeddings, After attention, After feed-forward"],
])("%s has the norms %s, and the module's numbers in its table", async (name, roles) => {
  const { result, figure } = await computeLink(lab, `${LINK}&block-a=2&head-a=2&twin=false`, { files: filesOf(name) });
  const [shown] = result.models;
  const series = normSeries(shown);
  expect(new Set(series.map(({ role }) => role))).toEqual(new Set(roles.split(", ")));
  expect(figure.caption).not.toMatch(/undefined|NaN/);

  const { config, weights } = tiny(name);
  using model = await lab.loadCheckpoint({ config, weights });
  const batch = { inputs: [shown.tokens.ids] };
  const profile = model.profile(batch);
  const rows = rowsAsObjects(figure.table()).filter(({ Model }) => Model === shown.name);
  expect(rows[2]).toMatchObject({
    Layer: 2,
    "Median token": profile.medianStream[2],
    "First token": profile.firstStream[2],
    "Second entry": profile.largestChannels[2][1].value,
    "Second entry's channel": profile.largestChannels[2][1].channel,
    "Head 2 to the first token": profile.firstTokenAttention[1][1],
  });
  const gains = rows.flatMap((row) => Object.keys(row).flatMap((key) => (key.startsWith("Gain") && row[key]) || []));
  expect(gains.toSorted()).toEqual(
    Object.values(model.normGains())
      .map(({ rms }) => rms)
      .toSorted(),
  );

  const tap = "blocks.1.attention.weights";
  const [, head] = rowsOf(model.trace(batch, { taps: [tap] }).values[tap].data, model.config.heads);
  const mapped = rows
    .filter(({ Weights }) => Weights === "attention map")
    .flatMap((row) => shown.tokens.ids.map((_, key) => row[`Token ${key + 1}`]));
  expect(mapped).toEqual(head.map((weight) => Number(weight.toPrecision(4))));
});

test("the caption warns of the differences that there are, and only between two models", async () => {
  const { result, figure } = await computeLink(lab, LINK, { files: filesOf("gpt2") });
  expect(figure.caption).toMatch(/differ in size and attention mask, and may in .* different objectives/);
  const captionOf = (...models) => present({ models }, readLink(lab, LINK).settings, () => {}).caption;
  const [gpt2] = result.models;
  expect(captionOf(gpt2, gpt2)).toMatch(/These models may differ in their data and training, .* the norm\.$/);
  expect(captionOf(gpt2)).not.toMatch(/differ/);
});

test("one token leaves no number undefined in the caption", async () => {
  const { figure } = await computeLink(lab, LINK.replace("the+tern", "a"), { files: filesOf("gpt2") });
  expect(figure.caption).toMatch(/reads one token, so no later one/);
  expect(figure.caption).not.toMatch(/undefined|NaN/);
});

describe("streaming", () => {
  const withoutRoom = {
    ...lab,
    loadCheckpoint: async (options) => ({
      ...(await lab.loadCheckpoint(options)),
      profile() {
        throw new NormlabError("limit", "No room");
      },
    }),
  };

  test.each([
    ["whose weights do not fit", tooLarge],
    ["that leaves no room for its text", withoutRoom],
  ])("gives a model %s the result of one that is held", async (_, engine) => {
    const files = modelFiles({ modelA: "gpt2", modelB: "gpt2" });
    const { result: held } = await computeLink(lab, LINK, { files });
    const { result, figure } = await computeLink(engine, LINK, { files });
    const near = (_key, value) => (typeof value === "number" ? Number(value.toPrecision(3)) : value);
    const expected = { ...held.models[0], isStreamed: true };
    expect(JSON.parse(JSON.stringify(result.models[0]), near)).toEqual(JSON.parse(JSON.stringify(expected), near));

    const [[trained], [twin]] = await runCall(lab, figure.code(), `${checkpoints}gpt2`);
    expect(trained).toMatchObject(result.models[0].trained);
    expect(result.models[0].guesses).toMatchObject(trained.predictions[0]);
    expect(twin).toMatchObject(result.models[0].twin);
  });

  test("checks the files before it takes them", async () => {
    const files = filesOf("gpt2");
    files.modelA = files.modelA.map((file) =>
      file.name === "model.safetensors" ? new File([file.slice(0, 9000)], file.name) : file,
    );
    const inspectCheckpoint = vi.fn(lab.inspectCheckpoint);
    await expect(computeLink({ ...tooLarge, inspectCheckpoint }, LINK, { files })).rejects.toThrow(
      /^model.safetensors is truncated/,
    );
    expect(inspectCheckpoint.mock.calls.map(([{ inputs }]) => inputs)).toEqual([[[0]]]);
  });
});

test("skips and the twin wait for a click where they would take long, and a map waits for neither", async () => {
  const { result } = await computeLink(lab, LINK, { files: filesOf("gpt2") });
  const [{ tokens, trained, normGains, attention, twin, ...facts }] = result.models;
  const { settings } = readLink(lab, LINK);
  const calls = [];
  const answers = { tokenize: tokens, attend: attention.weights, profile: twin, skip: null };
  const untilCancelled = (signal) => new Promise((_, reject) => signal.addEventListener("abort", reject));
  const session = {
    call: async (name, _, { signal }) => calls.push(name) && (answers[name] ?? untilCancelled(signal)),
  };
  const model = {
    facts,
    summary: facts,
    session,
    profile: async () => ({ ...trained, normGains }),
    withTwin: (_twin, _signal, use) => use(session),
  };
  const measurements = new Measurements(model, "modelA", () => {}, 0);
  const expectCalls = (...names) => vi.waitFor(() => expect(calls).toEqual(["tokenize", "attend", ...names]));

  measurements.follow(settings);
  await expectCalls();
  expect([measurements.pending, measurements.fraction]).toEqual([["skips", "twin"], null]);
  measurements.runners.get("skips").start();
  measurements.runners.get("twin").start();
  measurements.follow({ ...settings, blockA: 1 });
  await expectCalls("attend", "skip");
  measurements.runners.get("skips").cancel();
  await expectCalls("attend", "skip", "profile");
  expect(measurements.result).toMatchObject({
    attention: { block: 0 },
    trained: { skips: null },
    twin: { skips: null },
  });

  answers.skip = trained.skips;
  measurements.runners.get("skips").start();
  await vi.waitFor(() => expect(measurements.result.trained).toEqual(trained));
  calls.length = 0;
  measurements.follow({ ...settings, blockA: 1, skips: false });
  expect([measurements.result.trained.skips, measurements.pending]).toEqual([null, []]);
  measurements.follow({ ...settings, blockA: 1 });
  expect([measurements.result.trained, calls]).toEqual([trained, []]);
});

test("skips=false leaves the skips out of the work, the charts and the call", async () => {
  const { result, figure } = await computeLink(lab, `${LINK}&skips=false`, { files: filesOf("gpt2") });
  expect(result.models).toMatchObject(Array(2).fill({ trained: { skips: null }, twin: { skips: null } }));
  expect([figure.caption, figure.code(), ...figure.panels.map(({ title }) => title)].join()).not.toMatch(/skip/i);
});

describe("weights that normlab trained", () => {
  async function train(placement, data = { text: defaultText }) {
    const model = { placement, layers: 2, width: 8, heads: 2, context: "text" in data ? 6 : 12 };
    using run = lab.train({ model, ...data, steps: 3, batchSize: 2 });
    for await (const _ of run);
    return { weights: lab.toSafetensors(run), saved: run.save(), ids: data.text && run.encode("the te") };
  }
  const compare = (modelA: File[], modelB = modelA) => computeLink(lab, LINK, { files: { modelA, modelB } });

  test("are compared, from a file of weights or a saved run", async () => {
    const [pre, post] = [await train("pre"), await train("post")];
    const files = [new File([pre.weights], "pre.safetensors"), new File([post.saved], "post.safetensors")];
    const { result, figure } = await compare([files[0]], [files[1]]);
    expect(result.models).toMatchObject([
      { name: "pre", tokens: { ids: pre.ids, labels: [..."the␣te"], truncated: true } },
      { name: "post", config: { placement: "post" } },
    ]);
    expect(figure.caption).toMatch(/configs differ in finalNorm and placement\. .* controlled comparison\.$/);

    const folder = mkdtempSync(join(tmpdir(), "normlab-weights-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    for (const file of files) writeFileSync(join(folder, file.name), await file.bytes());
    const [[gains], ...measured] = await runCall(lab, figure.code(), folder);
    const [{ normGains, trained, twin }] = result.models;
    expect([gains, ...measured.slice(0, 2)]).toEqual([normGains, Object.values(trained), Object.values(twin)]);

    await expect(compare(files)).rejects.toThrow("pre.safetensors and post.safetensors are a model each");
    await expect(compare([new File([pre.weights.slice(0, -4)], "cut.safetensors")])).rejects.toThrow(
      /^cut.safetensors is truncated/,
    );
  });

  test("are streamed where they are too large", async () => {
    const files = { modelA: [new File([(await train("sandwich")).weights], "large.safetensors")] };
    const link = LINK.replace("model-b=files", "model-b=none");
    const { result: held } = await computeLink(lab, link, { files });
    const loadCheckpoint = vi.fn();
    const { result } = await computeLink({ ...tooLarge, loadCheckpoint, loadWeights: loadCheckpoint }, link, { files });
    expect(result.models).toEqual([{ ...held.models[0], isStreamed: true }]);
    expect(loadCheckpoint).not.toHaveBeenCalled();
  });

  test("on token ids read the sentence with the reader's tokenizer", async () => {
    const { weights } = await train("pre", {
      tokens: { ids: Array.from({ length: 200 }, (_, index) => index % 9), vocab: 9 },
    });
    const file = new File([weights], "ids.safetensors");
    await expect(compare([file])).rejects.toThrow("The model lacks tokenizer.json");
    const { result } = await compare([file, tokenizer]);
    expect(result.models[0].tokens.ids).toEqual([..."the tern"].map((letter) => LETTERS[letter]));
  });

  test("say which character they cannot read", async () => {
    const { weights } = await train("pre", { task: "induction" });
    await expect(compare([new File([weights], "cycles.safetensors")])).rejects.toThrow(
      'The sentence has "t", which cycles.safetensors has no token for',
    );
  });

  test("may have no attention and no norm", async () => {
    const { weights } = await train({ program: "x = x + ffn(x)" });
    const { figure } = await compare([new File([weights], "plain.safetensors")]);
    expect(figure.caption).toMatch(/Block 1 of plain has no attention/);
    expect(figure.caption).not.toMatch(/undefined|NaN/);
  });
});
