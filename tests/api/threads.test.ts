import { defaultText, load } from "normlab";
import { describe, expect, test } from "vitest";
import { tiny } from "./checkpoint/files.ts";
import { engines } from "./engines.ts";

// Large enough for every kind of loop to be shared, with sizes that fit no tile.
const shape = { vocab: 70, context: 67, layers: 2, width: 84, heads: 6, hidden: 203 };
const rowsOf = (offset: number) =>
  Array.from({ length: 5 }, (_, row) => Array.from({ length: 67 }, (_, at) => (at * at + 7 * row + offset) % 70));
const batch = { inputs: rowsOf(0), targets: rowsOf(1) };

function trained(lab, config, options = {}) {
  using model = lab.createModel({ ...shape, ...config });
  const losses = [0, 1].map(() => model.step(batch, { learningRate: 0.01, ...options }).loss);
  const bytes = Object.values(model.parameters()).map(({ data }) => new Uint8Array(data.buffer));
  return { losses, profile: model.profile(batch), weights: Buffer.concat(bytes).toString("base64") };
}

describe.each(engines)("$build", async (alone) => {
  const labs = await Promise.all([2, 5].map((threads) => load({ build: alone.build, threads })));

  test("load says how many threads it got", () => {
    expect([alone, ...labs].map(({ threads }) => threads)).toEqual([1, 2, 5]);
  });

  test.each([
    [{ bias: true }, {}],
    [{ kvHeads: 2, positions: "rope", activation: "swiglu", norm: "rms", qkNorm: true }, { optimizer: "muon" }],
    [{ placement: "mhc-dynamic", tiedHead: true, dtype: "f64" }, { optimizer: "sgd" }],
  ])("threads train %j with %j to the bits of one", (config, options) => {
    const expected = trained(alone, config, options);
    for (const lab of labs) expect(trained(lab, config, options)).toEqual(expected);
  });

  test("threads give a checkpoint the bits of one, held or streamed", async () => {
    const { config, shards: weights, batch } = tiny("gpt2");
    const [many, asked] = [{ inputs: Array(200).fill(batch.inputs[0]) }, { config, weights }];
    const { profile } = await alone.inspectCheckpoint({ ...asked, ...many });
    for (const lab of labs) {
      using model = await lab.loadCheckpoint(asked);
      expect(model.profile(many)).toEqual(profile);
      expect((await lab.inspectCheckpoint({ ...asked, ...many })).profile).toEqual(profile);
    }
  });
});

test("with threads running, work can be cancelled, refused for memory and disposed, and the memory can grow", async () => {
  const [lab, alone] = await Promise.all([load({ threads: 3 }), load()]);
  const expected = trained(alone, {});
  expect(trained(lab, {})).toEqual(expected);
  const { used, reserved } = lab.memory();

  const controller = new AbortController();
  {
    using run = lab.train({ text: defaultText, model: { layers: 2, width: 256 }, signal: controller.signal });
    const consume = async () => {
      for await (const _point of run) controller.abort(new Error("enough"));
    };
    await expect(consume()).rejects.toThrow("enough");
  }
  expect(() => lab.createModel({ ...shape, width: 8190, hidden: 65536 })).toThrow(
    expect.objectContaining({ code: "limit" }),
  );

  expect(lab.memory().reserved).toBeGreaterThan(reserved);
  expect(lab.memory().used).toBe(used);
  expect(trained(lab, {})).toEqual(expected);
});

test.each([0, 1.5, 65, "2"])("%j threads are refused", async (threads) => {
  await expect(load({ threads })).rejects.toThrow(/^load: threads must be/);
});
