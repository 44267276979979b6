import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { limits, load } from "normlab";
import { afterAll, beforeAll, expect, test } from "vitest";
import { root } from "../../tools/run/paths.ts";
import { act, cardAt, cardSays, pickFolder } from "../browser/checkpoint-cards.ts";
import { accessibilityViolations, part, press, ready, useSite } from "../browser/harness.ts";
import { writeSparseModel } from "./sparse-model.ts";

const LAYERS = 34;
const site = useSite();
const scratch = mkdtempSync(join(tmpdir(), "normlab-sparse-"));
const [large, small] = [join(scratch, "large"), join(scratch, "small")];
beforeAll(() => {
  writeSparseModel(large, LAYERS, 2 ** 32);
  writeSparseModel(small, 1);
});
afterAll(() => rmSync(scratch, { recursive: true }));

/** Whatever the machine's speed, each report takes a second of the page's time, and a pass waits at `holdAt`. */
function controlPasses() {
  const now = performance.now.bind(performance);
  const waiting = [];
  let added = 0;
  performance.now = () => now() + added;
  window.holdAt = 0.1;
  window.release = (holdAt) => {
    window.holdAt = holdAt;
    for (const event of waiting.splice(0)) event.target.onmessage(event);
  };
  window.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", (event) => {
        if (waiting.length > 0 || event.data.update > window.holdAt) {
          waiting.push(event);
          event.stopImmediatePropagation();
        } else if ("update" in event.data) added += 1000;
      });
    }
  };
}

test("the view streams a model that is larger than the engine's memory, from beyond 4 GiB in its file", async () => {
  const page = await site.open("embed.html?view=checkpoint&text=the+tern&twin=false&charts=attention&exact", {
    before: controlPasses,
  });
  const release = (holdAt: number) => page.evaluate((share) => window.release(share), holdAt);
  await pickFolder(page, "modelA", large);
  await cardSays(page, "modelA", /too large for memory, so it is streamed.*Reading the sentence…/);
  await cardSays(page, "modelA", /\d+%, about \d+ min left\s+Cancel/);
  await press(page, "Cancel");
  expect((await ready(page)).result).toBeNull();
  await release(1);
  await press(page, "Read the sentence");
  await ready(page);
  await (await part(page, "#blockA")).select(String(LAYERS));
  const [shown] = (await ready(page)).result.models;

  const lab = await load({ build: "simd" });
  const read = (name: string) => readFileSync(join(small, name));
  using lastBlock = await lab.loadCheckpoint({ config: read("config.json"), weights: read("model.safetensors") });
  const { stream, streamGradient, loss, firstTokenAttention } = lastBlock.profile({ inputs: [shown.tokens.ids] });
  const throughHoles = ([first, last]: number[]) => [...Array(LAYERS).fill(first), last];
  expect(shown.parameterCount * Float32Array.BYTES_PER_ELEMENT).toBeGreaterThan(limits.memory);
  expect(stream[1]).toBeGreaterThan(2 * stream[0]);
  expect(shown).toMatchObject({ isStreamed: true, attention: { block: LAYERS - 1 }, trained: { skips: null } });
  expect(shown.trained.profile).toMatchObject({
    stream: throughHoles(stream),
    streamGradient: throughHoles(streamGradient),
    loss,
  });
  const firstColumn = shown.attention.weights.slice(1).map(([weight]) => weight);
  const share = firstColumn.reduce((sum, weight) => sum + weight) / firstColumn.length;
  expect(share).toBeCloseTo(Math.max(...firstTokenAttention[0]), 3);

  await cardSays(page, "modelA", /Skip each block \(about/);
  await release(0);
  await (await part(page, '[data-analysis="skips"] button')).focus();
  await page.keyboard.press("Enter");
  await cardSays(page, "modelA", /Skipping each block…/);
  expect(await accessibilityViolations(page)).toEqual([]);
  await page.keyboard.press("Enter");
  expect((await ready(page)).result.models).toEqual([shown]);
  expect((await cardAt(page, "modelA", "loaded")).problem).toBeNull();
});

test("a streamed file that has moved is named, and is read once it is back", async () => {
  const page = await site.open("embed.html?view=checkpoint&text=the&twin=false&skips=false&model-b=none");
  const [file, elsewhere] = [join(large, "model.safetensors"), join(scratch, "moved")];
  await pickFolder(page, "modelA", large);
  await cardAt(page, "modelA", "loaded");
  renameSync(file, elsewhere);
  const card = await cardAt(page, "modelA", "failed").finally(() => renameSync(elsewhere, file));
  expect(card).toMatchObject({ problem: expect.stringMatching(/^model.safetensors .* moved/), action: "Try again" });
  await act(page, "modelA");
  await cardAt(page, "modelA", "loaded");
  expect((await ready(page)).result.models).toMatchObject([{ isStreamed: true }]);
});

test("the command sees the whole of a file of over 4 GiB", () => {
  const folder = join(scratch, "shallow");
  mkdirSync(folder);
  for (const name of ["model.safetensors", "tokenizer.json"]) symlinkSync(join(large, name), join(folder, name));
  // A config that is one block short is refused once the file's size has been accepted, and before a pass.
  const config = JSON.parse(readFileSync(join(large, "config.json"), "utf8"));
  writeFileSync(join(folder, "config.json"), JSON.stringify({ ...config, num_hidden_layers: LAYERS - 1 }));
  const args = ["run", "view=checkpoint", "--model-a", folder, "--model-b", folder];
  const { stderr } = spawnSync(join(root, "dist/node/cli.js"), args, { encoding: "utf8" });
  expect(stderr).toMatch(/model.safetensors .*layers\.33\./);
});
