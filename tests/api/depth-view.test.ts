import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defaultText } from "normlab";
import { describe, expect, onTestFinished, test } from "vitest";
import { computeLink } from "../../bindings/figures/headless.ts";
import { checkpoints, tiny } from "./checkpoint/files.ts";
import { simd as lab } from "./engines.ts";
import { modelFiles, neverFitting, runCall } from "./run-view.ts";

const SMALL = "view=depth&width=8&context=8&layers=3&steps=4";
const FILES = "view=depth&model-a=files&model-b=none&passage=the+thin+tern+in+the+rain";
const model = { width: 8, heads: 2, context: 8, layers: 3 };

async function trained(options) {
  const run = lab.train({ steps: 4, warmup: 200, ...options, model: { ...model, ...options.model } });
  onTestFinished(run.dispose);
  for await (const _ of run);
  return run;
}

/** The figure keeps the lens's guesses along one sequence only. */
function expectUse(shown, { guesses, ...use }) {
  expect(shown).toMatchObject(use);
  expect(shown.guesses).toMatchObject(guesses.map((row) => row.slice(0, shown.sequence.labels.length)));
}

test("two trained models have the module's numbers, on held-out data", async () => {
  const { result, figure } = await computeLink(lab, `${SMALL}&placement-b=attnres&layers-b=2`);
  const runs = [
    await trained({ text: defaultText, model: { placement: "pre" } }),
    await trained({ text: defaultText, model: { placement: "attnres", layers: 2 } }),
  ];
  const logged = await runCall(lab, figure.code(), "");
  for (const [index, run] of runs.entries()) {
    expectUse(result.models[index], await run.depthUse(run.heldOut()));
    expectUse(result.models[index], logged[index][0]);
  }
  const { inputs, targets } = runs[0].heldOut();
  expect(result.models[0].sequence.targets).toEqual(targets[0]);
  expect(figure.caption).toContain(`That rests on ${inputs.flat().length} tokens of held-out text.`);
  expect(figure.caption).toMatch(
    /^Pre-norm stalled in training, so its blocks have little to lose\. .* any one of 3 of its 3 blocks/,
  );
  expect(figure.table().rows[2].slice(2, 6)).toEqual([
    2,
    logged[0][0].lens[2],
    logged[0][0].silenced[1],
    logged[0][0].swapped[1],
  ]);

  const bare = runs[0].rewire("for l in range(L):\n    b = blocks[l]\nx = final_norm(x)");
  expect(result.models[0].withoutSpare).toBe((await bare.depthUse({ inputs, targets }).finally(bare.dispose)).loss);
});

test("every preset has a caption without a hole, also with one layer or after an overflow", async () => {
  const cases = [
    ...lab.catalogue().map(({ name }) => `placement-a=${name}`),
    "layers=1",
    "learning-rate=1e12&placement-a=none",
  ];
  for (const each of cases) {
    const query = new URLSearchParams(Object.fromEntries(new URLSearchParams(`${SMALL}&steps=2&model-b=none&${each}`)));
    const { figure } = await computeLink(lab, String(query));
    expect(figure.caption, each).toMatch(/can spare|overflowed/);
    expect(figure.caption, each).not.toMatch(/undefined|NaN/);
  }
});

describe("a file that normlab saved", () => {
  async function open(bytes: Uint8Array<ArrayBuffer>, more = "") {
    const folder = mkdtempSync(join(tmpdir(), "normlab-depth-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    writeFileSync(join(folder, "mine.safetensors"), bytes);
    const files = { modelA: [new File([bytes], "mine.safetensors")] };
    const { result, figure } = await computeLink(lab, FILES + more, { files });
    expectUse(result.models[0], (await runCall(lab, figure.code(), folder))[0][0]);
    return { shown: result.models[0], files };
  }

  test.each([{ text: defaultText }, { task: "induction", model: { context: 11 } }, { task: "chains", chains: 4 }])(
    "is measured on its run's held-out data, case %#",
    async (data) => {
      const run = await trained(data);
      const use = await run.depthUse(run.heldOut());
      expectUse((await open(run.save())).shown, use);
      expectUse((await open(lab.toSafetensors(run), "&chains=4")).shown, use);
    },
  );

  test("reads the passage where its text is not at hand, in rows of its context, held or streamed", async () => {
    const run = await trained({ text: "a tern in the thin rain ".repeat(9) });
    const ids = run.encode("the thin tern in the rain");
    const inputs = [0, 6, 12, 18].map((start) => ids.slice(start, start + 6));
    for (const bytes of [run.save(), lab.toSafetensors(run)]) {
      const { shown, files } = await open(bytes);
      expect(shown).toMatchObject({ heldOut: null, passage: { inputs }, tokens: 20 });
      const { result } = await computeLink(neverFitting(lab), FILES, { files });
      expect(result.models).toEqual([{ ...shown, files: { ...shown.files, isStreamed: true } }]);
    }
  });
});

test("a checkpoint stands beside an encoder, which has no loss and no guesses", async () => {
  const files = modelFiles({ modelA: "gpt2", modelB: "bert" });
  const { result, figure } = await computeLink(lab, FILES.replace("none", "files"), { files });
  for (const [index, name] of ["gpt2", "bert"].entries()) {
    const { config, weights } = tiny(name);
    using loaded = await lab.loadCheckpoint({ config, weights });
    expectUse(result.models[index], await loaded.depthUse({ inputs: result.models[index].passage.inputs }));
  }
  expect(figure.caption).toMatch(
    /Your gpt2 can spare .* loss .* of the passage, too few .* Your bert .* changing its output/,
  );
  expect(figure.panels.filter(({ title }) => /likeliest/.test(title))).toHaveLength(1);

  const streamed = await computeLink(neverFitting(lab), FILES, { files });
  expectUse(streamed.result.models[0], (await runCall(lab, streamed.figure.code(), `${checkpoints}gpt2`))[0][0]);
  expect(streamed.result.models[0].silenced).toEqual(result.models[0].silenced);
});

test("a figure of no model is refused", async () => {
  await expect(computeLink(lab, "view=depth&model-a=none&model-b=none")).rejects.toThrow("nothing to measure");
  await expect(computeLink(lab, "view=checkpoint&model-a=train")).rejects.toThrow(/model-a must be a Hub id/);
});
