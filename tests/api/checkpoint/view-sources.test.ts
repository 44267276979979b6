import { readFileSync } from "node:fs";
import { load } from "normlab";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { computeLink } from "../../../bindings/figures/headless.ts";
import { trainingSteps } from "../../../web/kit/checkpoints/catalogue.ts";
import { download, quote } from "../../../web/kit/checkpoints/hub.ts";
import { mergeFiles, sortFiles } from "../../../web/kit/checkpoints/model-files.ts";
import { readModelName } from "../../../web/kit/checkpoints/source.ts";
import { modelFiles } from "../run-view.ts";
import { checkpoints, tiny } from "./files.ts";
import { startHub } from "./local-hub.ts";

const lab = await load();
const INDEX = "model.safetensors.index.json";
const SHARDS = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"];
const tokenizerJson = readFileSync(`${checkpoints}bert/tokenizer.json`);

describe("the name of a model", () => {
  test.each([
    [" gpt2 ", "gpt2", undefined],
    ["a/b@step8", "a/b", "step8"],
    ["https://huggingface.co/a/b/", "a/b", undefined],
    ["https://huggingface.co/a/b/discussions/3?x=/tree/y", "a/b", undefined],
    ["https://huggingface.co/a/b/tree/step1000", "a/b", "step1000"],
    ["huggingface.co/a/tree/blob/v1.0/config.json", "a/tree", "v1.0"],
    ["https://hf.co/gpt2/resolve/607a30d/model.safetensors?download=true", "gpt2", "607a30d"],
    ["https://www.huggingface.co/a/b/commit/607a30d#d2h", "a/b", "607a30d"],
    ["https://huggingface.co/a/b/tree/refs%2Fpr%2F4", "a/b", "refs/pr/4"],
    ["https://huggingface.co/a/b/blob/refs/pr/4/config.json", "a/b", "refs/pr/4"],
  ])("%s is %s at %s", (text, id, revision) => expect(readModelName(text)).toEqual({ id, revision }));

  test.each(["", "a/b/c", "a/b@", "a/b@..", "a/b@step 8", "https://huggingface.co/a/b/tree/%", "https://a.test/a/b"])(
    "%j is none",
    (text) => expect(readModelName(text)).toBeUndefined(),
  );

  test("Pythia has the 154 checkpoints of its model card", () => {
    const steps = trainingSteps("EleutherAI/pythia-1.4b-deduped");
    expect([steps.length, steps[0], steps[10], steps[11], steps.at(-1)]).toEqual([154, 0, 512, 1000, 143_000]);
    expect(trainingSteps("EleutherAI/pythia-70m-v0")).toEqual([]);
  });

  test("a branch that is known to hold other weights is neither offered nor downloaded", async () => {
    const steps = trainingSteps("EleutherAI/pythia-2.8b");
    expect([steps.includes(0), steps.includes(1000), steps.includes(66_000)]).toEqual([false, false, true]);
    const source = { hub: "", id: "EleutherAI/pythia-2.8b", revision: "step0" };
    await expect(quote(source, {}, undefined)).rejects.toThrow("is known to hold the weights of a later step");
  });
});

describe("the Hub", () => {
  const { weights } = tiny("gpt2");
  const { signal } = new AbortController();
  const ESTIMATE = 40_000;
  const checks = { config: async () => ({ bytes: ESTIMATE, fits: true }), tokenizer: async () => {} };
  let hub: Awaited<ReturnType<typeof startHub>>;
  beforeEach(async () => {
    hub = await startHub({ "tiny/gpt2@refs/pr/1": `${checkpoints}bert` });
    hub.faults.set("tiny/llama-sharded/tokenizer.json", tokenizerJson);
  });
  afterEach(() => hub.close());

  const source = (id = "tiny/gpt2") => ({ hub: hub.url, id, revision: "main" });
  const ask = (id?: string) => quote(source(id), checks, signal);
  const fetchAll = async (onProgress = (_loaded: number) => {}, until = signal) =>
    download(source(), await ask(), checks, { onProgress, signal: until });
  const compute = (settings) =>
    computeLink(
      lab,
      String(new URLSearchParams({ view: "checkpoint", hub: hub.url, "model-b": "tiny/gpt2", ...settings })),
    );

  test("gives a size without fetching weights", async () => {
    expect(await ask()).toMatchObject({ bytes: weights.length, isEstimate: false });
    expect(hub.requests).toEqual(
      ["config.json", "tokenizer.json (size)", "model.safetensors (size)"].map((file) => `tiny/gpt2/${file}`),
    );
  });

  test("adds up the sizes of shards, and names one that is not there", async () => {
    const { shards } = tiny("llama-sharded");
    expect(await ask("tiny/llama-sharded")).toMatchObject({ bytes: shards[0].length + shards[1].length });
    hub.faults.set(`tiny/llama-sharded/${SHARDS[1]}`, 404);
    await expect(ask("tiny/llama-sharded")).rejects.toThrow(`has no ${SHARDS[1]}`);
  });

  test("falls back on the config's size where the server gives none", async () => {
    hub.faults.set("tiny/gpt2/model.safetensors", "no size");
    expect(await ask()).toMatchObject({ bytes: ESTIMATE, isEstimate: true });
  });

  test("offers no weights without a tokenizer, and fetches none for one that is refused", async () => {
    await expect(ask("tiny/llama")).rejects.toThrow(/has no tokenizer.json for tiny\/llama/);
    hub.faults.set("tiny/gpt2/tokenizer.json", Buffer.from("<html>"));
    await expect(compute({ "model-a": "tiny/gpt2" })).rejects.toThrow(/^tokenizer.json is an HTML page/);
    expect(hub.requests).not.toContain("tiny/gpt2/model.safetensors");
  });

  test("downloads through redirects, with progress, and does without tokenizer_config.json", async () => {
    hub.faults.set("tiny/gpt2/tokenizer_config.json", 404);
    const progress = [];
    const files = await fetchAll((loaded) => progress.push(loaded));
    expect(files.map(({ name }) => name)).toEqual(["config.json", "tokenizer.json", "model.safetensors"]);
    expect(Buffer.from(await files[2].arrayBuffer()).equals(weights)).toBe(true);
    expect(progress.at(-1)).toBe(weights.length);
  });

  test("goes on from the shard that broke off", async () => {
    const offer = await ask("tiny/llama-sharded");
    const fetchShards = () => download(source("tiny/llama-sharded"), offer, checks, { signal });
    hub.faults.set(`tiny/llama-sharded/${SHARDS[1]}`, "drop");
    await expect(fetchShards()).rejects.toThrow(/broke off/);
    hub.faults.delete(`tiny/llama-sharded/${SHARDS[1]}`);
    const sizes = (await fetchShards()).slice(-2).map(({ size }) => size);
    expect(sizes).toEqual(tiny("llama-sharded").shards.map(({ length }) => length));
    expect(hub.requests.filter((path) => path.endsWith(SHARDS[0]))).toHaveLength(1);
  });

  test.each([
    { "model-a": "tiny/gpt2", "revision-a": "refs/pr/1" },
    { "model-a": "https://huggingface.co/tiny/gpt2/tree/refs%2Fpr%2F1", "revision-a": "main" },
  ])("a link's revision reaches the download, the name and the call: %j", async (settings) => {
    const { result, figure } = await compute({ ...settings, text: "the tern", twin: "false" });
    const url = `${hub.url}/tiny/gpt2/resolve/refs%2Fpr%2F1/`;
    expect(result.models).toMatchObject([{ name: "gpt2@refs/pr/1", url, modelType: "bert" }, { modelType: "gpt2" }]);
    expect(figure.code()).toContain(url);
  });

  test("blames a 404 on the revision too, where there is one", async () => {
    await expect(compute({ "model-a": "tiny/gpt2@step3" })).rejects.toThrow(/gpt2@step3 \(404\).* and the revision/);
  });

  test.each([
    ["config.json", 404, /no config.json for tiny\/gpt2 \(404\). Check the id\./],
    ["config.json", 401, /401 .* private, gated or misspelt/],
    ["config.json", 429, /429 .* too many requests .* Wait/],
    ["model.safetensors", 403, /403 for model.safetensors .* gated, or this network blocks it/],
    ["tokenizer.json", 503, /answered 503 for tokenizer.json .* Try again later/],
    ["model.safetensors", 404, /no model.safetensors .* pytorch_model.bin/],
    ["model.safetensors", "drop", /download of model.safetensors broke off/],
    ["model.safetensors", "understate", /larger than announced/],
  ] as const)("names the cause when %s meets %s", async (file, fault, message) => {
    hub.faults.set(`tiny/gpt2/${file}`, fault);
    await expect(fetchAll()).rejects.toThrow(message);
  });

  test("does not follow an index out of the model's folder", async () => {
    const index = JSON.stringify({ weight_map: { a: "../../other/model.safetensors" } });
    hub.faults.set(`tiny/llama-sharded/${INDEX}`, Buffer.from(index));
    await expect(ask("tiny/llama-sharded")).rejects.toThrow(/does not list safetensors files/);
  });

  test("stops a stalled download on abort", async () => {
    hub.faults.set("tiny/gpt2/model.safetensors", "stall");
    const controller = new AbortController();
    await expect(fetchAll(() => controller.abort(), controller.signal)).rejects.toMatchObject({ name: "AbortError" });
  });
});

describe("the reader's files", () => {
  const index = readFileSync(`${checkpoints}llama-sharded/${INDEX}`);
  const files = (...names: string[]) => names.map((name) => new File(name.includes("index") ? [index] : [], name));
  const sorted = (...names: string[]) => sortFiles(files("config.json", "tokenizer.json", ...names));
  const weightsAmong = async (...names: string[]) => (await sorted(...names)).weights.map(({ name }) => name);
  const STALE = ["model-00001-of-00003.safetensors", "model-00003-of-00003.safetensors"];

  test("are found under the names that a browser gives to downloads", async () => {
    const found = await sortFiles(files("config (1).json", "Tokenizer.json.txt", "model(2).safetensors", "README.md"));
    expect([found.config.name, found.tokenizer.name]).toEqual(["config (1).json", "Tokenizer.json.txt"]);
  });

  test("give one set of weights from a folder that has several", async () => {
    const single = ["model.safetensors"];
    expect(await weightsAmong("pytorch_model.bin", ...single, "old.safetensors", INDEX)).toEqual(single);
    expect(await weightsAmong("m-1-of-2.safetensors", "m-2-of-2.safetensors", "old.safetensors")).toHaveLength(2);
    expect(await weightsAmong("pytorch_model.bin")).toEqual(["pytorch_model.bin"]);
  });

  test("have the shards that their index lists, and need it where there are two sets", async () => {
    expect(await weightsAmong(...STALE, ...SHARDS, "model.safetensors.index (1).json")).toEqual(SHARDS);
    expect(await sorted(...STALE, SHARDS[0], INDEX)).toEqual({ missing: [SHARDS[1]] });
    expect(await sorted(...STALE, ...SHARDS)).toEqual({ missing: [INDEX] });
    await expect(sortFiles([new File(["<html>"], INDEX)])).rejects.toThrow(`${INDEX} does not list`);
  });

  test("say what is missing, and add up over several picks", async () => {
    expect(await sorted(...STALE)).toEqual({ missing: ["model-00002-of-00003.safetensors"] });
    const first = files("config.json", "tokenizer_config.json");
    expect(await sortFiles(first)).toEqual({ missing: ["model.safetensors", "tokenizer.json"] });
    const later = files("config (1).json", "model.safetensors");
    expect((await sortFiles(await mergeFiles([...first, ...files("tokenizer.json")], later))).config).toBe(later[0]);
  });

  test("replace a whole model, or only its weights, but collect shards", async () => {
    const merged = async (earlier, added) =>
      (await mergeFiles(files(...earlier), files(...added))).map(({ name }) => name);
    const rest = ["config.json", "tokenizer.json"];
    const whole = [...rest, "model.safetensors"];
    expect(await merged(["tokenizer_config.json"], whole)).toEqual(whole);
    expect(await merged(whole, ["new.safetensors"])).toEqual([...rest, "new.safetensors"]);
    expect(await merged([INDEX, ...SHARDS], ["new.safetensors"])).toEqual(["new.safetensors"]);
    expect(await merged(whole, ["training_args.bin"])).toContain("model.safetensors");
    expect(await merged([SHARDS[0]], [...rest, SHARDS[1]])).toEqual([SHARDS[0], ...rest, SHARDS[1]]);
  });

  test("may have a config with Python's NaN and Infinity", async () => {
    const text = JSON.stringify(tiny("gpt2").config).replace("{", '{"best": -Infinity, "loss": NaN,');
    const given = modelFiles({ modelA: "gpt2", modelB: "gpt2" });
    given.modelA = await mergeFiles(given.modelA, [new File([text], "config.json")]);
    const { result } = await computeLink(lab, "view=checkpoint&twin=false", { files: given });
    expect(result.models[0].trained).toEqual(result.models[1].trained);
  });

  const { config, shards } = tiny("llama-sharded");
  test.each([
    [SHARDS[1], shards[1].subarray(0, -4), /^model-00002-of-00002.safetensors is truncated/],
    ["config (1).json", JSON.stringify({ ...config, hidden_act: "x" }), /^config \(1\).json: hidden_act is "x"/],
    ["config.json", "{", /^config.json is not JSON/],
    [
      "config.json",
      JSON.stringify({ ...config, num_hidden_layers: 9 }),
      /^The set of model-00001-of-00002.safetensors to model-00002-of-00002.safetensors is missing tensor/,
    ],
    ["model.safetensors", tiny("bert").weights, /^model.safetensors holds a bert model, but config.json's model_type/],
  ])("are named in a refusal: %s", async (name, content, message) => {
    const { modelA } = modelFiles({ modelA: "llama-sharded" });
    const tokenizer = new File([tokenizerJson], "tokenizer.json");
    const given = { modelA: await mergeFiles([...modelA, tokenizer], [new File([content], name)]) };
    await expect(computeLink(lab, "view=checkpoint&model-b=files", { files: given })).rejects.toThrow(message);
  });
});

describe("tokenising", () => {
  test("a tokenizer that is too large for the model is refused", async () => {
    const tokenizer = JSON.parse(tokenizerJson.toString());
    tokenizer.model.vocab.beyond = 270;
    const added = new File([JSON.stringify(tokenizer)], "tokenizer.json");
    const files = { modelA: await mergeFiles(modelFiles({ modelA: "bert" }).modelA, [added]) };
    await expect(computeLink(lab, "view=checkpoint&model-b=files", { files })).rejects.toThrow(
      "tokenizer.json has 271 tokens, but the model has 270, so it is from another model",
    );
  });

  test("a loss that is no better than a guess is pointed out, with its causes", async () => {
    const files = modelFiles({ modelA: "gpt2", modelB: "bert" });
    const { result, figure } = await computeLink(lab, "view=checkpoint&twin=false", { files });
    expect(result.models[0].trained.profile.loss).toBeGreaterThan(Math.log(result.models[0].config.vocab));
    expect(figure.caption.match(/\w+(?= predicts this text no better.*tokenizer is another)/g)).toEqual(["gpt2"]);
  });
});
