// inspectCheckpoint beside loading and profiling, in Chromium beside Node, and its memory on a model of 8 billion parameters.
import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { load } from "normlab";
import { launch, serveSite } from "../browser/harness.browser.ts";
import { download } from "../models/real-models.ts";
import { moduleInWorker } from "./support/module-in-chromium.ts";
import type { Report } from "./support/report.ts";
import { syntheticLlama } from "./support/synthetic-llama.ts";
import { interleave, quick } from "./support/timing.ts";

const MIB = 2 ** 20;
const MODELS = ["HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2", "EleutherAI/pythia-70m"];
const inputs = [Array.from({ length: 128 }, (_, position) => 1000 + 199 * position)];

async function memory(report: Report) {
  const lab = await load();
  const model = syntheticLlama(quick ? 1 : 32);
  const start = performance.now();
  const { parameterCount, profile } = await lab.inspectCheckpoint({ ...model, inputs });
  if (![profile.loss, ...profile.streamGradient].every((value) => value > 0 && value < 1e30))
    throw new Error("The synthetic model's loss or gradients are not ordinary numbers.");
  report.table("A synthetic Llama 3, streamed over 128 tokens", [
    {
      "billions of parameters": parameterCount / 1e9,
      "file, GiB": (await model.weights.stat()).size / 2 ** 30,
      "engine, MiB": lab.memory().reserved / MIB,
      seconds: (performance.now() - start) / 1000,
    },
  ]);
  report.target("Peak memory of the whole process", process.resourceUsage().maxRSS / 1024, {
    atMost: 1024,
    unit: " MiB",
  });
}

async function speed(report: Report, id: string) {
  const folder = await download(id).catch(() => report.skip(id, "it could not be downloaded"));
  if (!folder) return;
  const lab = await load();
  const files = { config: readFileSync(`${folder}/config.json`), weights: await open(`${folder}/model.safetensors`) };
  const loaded = async () => {
    const model = await lab.loadCheckpoint(files);
    const profile = model.profile({ inputs });
    model.dispose();
    return profile;
  };
  const streamed = async () => (await lab.inspectCheckpoint({ ...files, inputs })).profile;
  deepStrictEqual(await streamed(), await loaded());
  const times = await interleave({ loaded, streamed }, { rounds: 5, turnMs: 0 });
  await files.weights.close();
  report.table(id, [{ "ms to load and profile": times.loaded, "ms to stream": times.streamed }]);
  report.target(`${id}: streaming against loading and profiling`, times.streamed / times.loaded, { atMost: 1.5 });
}

/** Runs in Chromium. The widget streams a file that the reader picked, or one that it keeps in the browser's cache. */
async function lossInChromium({ lab, file }, { isCached, ...asked }) {
  const cache = await caches.open("models");
  if (isCached && !(await cache.match("https://model.invalid")))
    await cache.put("https://model.invalid", new Response(file));
  const weights = isCached ? await (await cache.match("https://model.invalid")).blob() : file;
  return (await lab.inspectCheckpoint({ ...asked, weights })).profile.loss;
}

async function inChromium(report: Report, id: string) {
  const folder = await download(id).catch(() => report.skip(`${id} in Chromium`, "it could not be downloaded"));
  if (!folder) return;
  const [lab, browser, server] = await Promise.all([load(), launch("chromium"), serveSite()]);
  const [config, path] = [readFileSync(`${folder}/config.json`, "utf8"), `${folder}/model.safetensors`];
  await using weights = await open(path);
  try {
    const run = await moduleInWorker(browser, server.origin, path);
    // On a few tokens, reading is most of the work.
    for (const tokens of [7, 128]) {
      const asked = { config, inputs: [inputs[0].slice(0, tokens)] };
      const ways = {
        Node: async () => (await lab.inspectCheckpoint({ ...asked, weights })).profile.loss,
        "a picked file": () => run(lossInChromium, asked),
        "a cached file": () => run(lossInChromium, { ...asked, isCached: true }),
      };
      for (const way of Object.values(ways)) deepStrictEqual(await way(), await ways.Node());
      const times = await interleave(ways, { rounds: 3, turnMs: 0 });
      report.table(`${id} on ${tokens} tokens in Node and Chromium, in ms`, [times]);
      for (const way of Object.keys(ways).slice(1))
        report.target(`${tokens} tokens: ${way} in Chromium against Node`, times[way] / times.Node, { atMost: 1.5 });
    }
  } finally {
    server.close();
    await browser.close();
  }
}

export default async function (report: Report) {
  // First, since a process keeps its peak.
  await memory(report);
  for (const id of quick ? MODELS.slice(-1) : MODELS) await speed(report, id);
  await inChromium(report, MODELS[quick ? 2 : 1]);
  report.note(
    "Node reads from a FileHandle. All ways use one thread, and must give the same bits. The synthetic file is made as it is read.",
  );
}
