// surgery.json holds what transformers gives for two real models, with hooks in place of each change.
import { openAsBlob, readFileSync } from "node:fs";
import { join } from "node:path";
import { load, type PretrainedModel } from "normlab";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { chosenModels, download } from "./real-models.ts";

const TOLERANCE = 2e-3;
const lab = await load();
const references = JSON.parse(readFileSync(new URL("surgery.json", import.meta.url), "utf8"));

function expectClose(actual, expected, name: string) {
  const [got, wanted] = [[actual].flat(2), [expected].flat(2)];
  expect(got.map(Number.isNaN), name).toEqual(wanted.map((value) => value === null));
  const worst = Math.max(...wanted.map((value, at) => (value === null ? 0 : Math.abs(got[at] - value))));
  expect.soft(worst, name).toBeLessThan(TOLERANCE);
}

describe.each(references.map((each) => [each.model, each]))("%s", (id, reference) => {
  if (!chosenModels().includes(id)) return test.skip("is not among NORMLAB_MODELS");
  const batch = { inputs: reference.inputs };
  let files: { config: Buffer; weights: Blob };
  let model: PretrainedModel;
  beforeAll(async () => {
    const folder = await download(id);
    files = {
      config: readFileSync(join(folder, "config.json")),
      weights: await openAsBlob(join(folder, "model.safetensors")),
    };
    model = await lab.loadCheckpoint(files);
  });
  afterAll(() => model.dispose());

  test("uses its depth as in transformers", async () => {
    const use = await model.depthUse(batch);
    for (const field of ["loss", "lens", "silenced", "swapped", "angles", "effect"])
      expectClose(use[field], reference[field], field);
  });

  test("gives its losses under each rewiring, held and streamed", async () => {
    for (const { program, loss } of [{ program: model.program, loss: reference.loss }, ...reference.rewired]) {
      using changed = model.rewire(program);
      expectClose(changed.profile(batch).loss, loss, program);
    }
    const { program, loss } = reference.rewired.at(-1);
    expectClose((await lab.inspectCheckpoint({ ...files, ...batch, program })).profile.loss, loss, "streamed");
  });
});
