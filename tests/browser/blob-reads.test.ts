import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tiny } from "../api/checkpoint/files.ts";
import { browserName, siteFolder, useSite } from "./harness.ts";

const site = useSite();

test.runIf(browserName === "chromium")("a Blob is streamed to its end while garbage is being collected", async () => {
  const page = await site.open("licences.txt");
  const { config, shards, batch } = tiny("gpt2");
  const source = readFileSync(join(siteFolder, "../module/index.js"), "utf8");
  const given = JSON.stringify({
    source,
    config,
    file: [...shards[0]],
    inputs: batch.inputs,
  });
  // As text, which the test runner's rewriting of imports leaves alone.
  await page.evaluate(`(async ({ source, config, file, inputs }) => {
    const { load } = await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
    const lab = await load();
    const lossOf = async (weights) => (await lab.inspectCheckpoint({ config, weights, inputs })).profile.loss;
    window.expected = await lossOf(Uint8Array.from(file));
    lossOf(new Blob([Uint8Array.from(file)])).then((loss) => Object.assign(window, { loss }));
  })(${given})`);

  const session = await page.createCDPSession();
  const lossSoFar = () => session.send("HeapProfiler.collectGarbage").then(() => page.evaluate("window.loss"));
  await expect.poll(lossSoFar, { interval: 1, timeout: 20_000 }).toBe(await page.evaluate("window.expected"));
});
