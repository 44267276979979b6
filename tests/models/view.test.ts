import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { worstError } from "../api/checkpoint/compare.ts";
import { readExpected } from "../api/checkpoint/files.ts";
import { startHub } from "../api/checkpoint/local-hub.ts";
import { act, cardAt, pickFiles } from "../browser/checkpoint-cards.ts";
import { press, ready, useSite } from "../browser/harness.ts";
import { download, MODEL_FILES, python } from "./real-models.ts";

const [GPT2, MINILM] = ["distilbert/distilgpt2", "sentence-transformers/all-MiniLM-L6-v2"];
const text = "The whale surfaced near the café, and nobody on deck said a word.";
const site = useSite();

test("the view reads real distilgpt2 from files and real MiniLM from a Hub, as transformers does", async () => {
  const folders = [await download(GPT2), await download(MINILM)];
  const hub = await startHub({ [MINILM]: folders[1] });
  const scratch = mkdtempSync(join(tmpdir(), "normlab-models-"));
  onTestFinished(hub.close);
  onTestFinished(() => rmSync(scratch, { recursive: true }));

  const query = new URLSearchParams({ view: "checkpoint", hub: hub.url, text });
  const page = await site.open(`embed.html?${query}`, { allow: [/outside request: http:\/\/127\.0\.0\.1:/] });
  const paths = MODEL_FILES.map((file) => join(folders[0], file));
  // The click comes first: a card that starts to load grows, and moves the other's button from under the pointer.
  await ready(page);
  await act(page, "modelB");
  await pickFiles(page, "modelA", paths);
  for (const key of ["modelA", "modelB"] as const)
    expect((await cardAt(page, key, "loaded", "failed")).problem).toBeNull();
  const { result, caption } = await ready(page);

  for (const [index, folder] of folders.entries()) {
    const output = join(scratch, "expected.safetensors");
    await python("reference.py", [folder, output], JSON.stringify([text]));
    const { batch, expected } = readExpected(output);
    const { tokens, trained, twin } = result.models[index];
    expect(tokens.ids).toEqual(batch.inputs[0]);
    expect(worstError(trained.profile.tokenStream.flat(), expected.tokenStream)).toBeLessThan(1e-3);
    expect(worstError(trained.skips.outputChange, expected.outputChange)).toBeLessThan(1e-3);
    expect(twin.skips.outputChange).toHaveLength(6);
  }
  expect(caption).toMatch(/The first token, “The”, stands out: [^;]*; with random weights the largest is 1\.\d×/);
});

test("a reader moves GPT-2's norms, sees its guesses fall apart, undoes that, and finds its spare blocks", async () => {
  const folder = await download("openai-community/gpt2");
  const paths = MODEL_FILES.map((file) => join(folder, file));
  const page = await site.open("embed.html?view=checkpoint&model-b=none&twin=false");
  await pickFiles(page, "modelA", paths);
  await cardAt(page, "modelA", "loaded");
  const [original] = (await ready(page)).result.models;
  const rightIn = ({ guesses, tokens }) =>
    guesses.filter(([{ id }], position) => id === tokens.ids[position + 1]).length;

  await press(page, "Move the norms behind the sums");
  const [, moved] = (await ready(page)).result.models;
  expect(moved.trained.profile.loss).toBeGreaterThan(original.trained.profile.loss + 3);
  expect(rightIn(moved)).toBeLessThan(rightIn(original) / 2);
  await press(page, "Undo");
  expect((await ready(page)).result.models).toEqual([original]);

  await page.goto(new URL("embed.html?view=depth&model-a=files&model-b=none", page.url()).href);
  await pickFiles(page, "modelA", paths);
  await cardAt(page, "modelA", "loaded");
  const { result, caption } = await ready(page);
  expect(caption).toMatch(/can spare any one of \d of its 12 blocks .* Silencing block 1 adds .* rests on \d+ tokens/);
  expect(result.models[0].spare).not.toContain(0);
});
