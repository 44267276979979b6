import { setTimeout as sleep } from "node:timers/promises";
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

test("threads read a file's handle straight into their memory, and give that back when a read is cancelled or fails", async () => {
  const [lab, alone] = await Promise.all([load({ threads: 2 }), load()]);
  const { config, shards, batch } = tiny("gpt2");
  const file = new Uint8Array(shards[0]);
  const { used } = lab.memory();
  let [shared, underWay] = [0, 0];
  const handle = (onRead = () => {}) => ({
    stat: async () => ({ size: file.length }),
    async read(bytes, offset, length, position) {
      shared += Number(bytes.buffer instanceof SharedArrayBuffer);
      onRead();
      underWay++;
      await sleep(1);
      bytes.set(file.subarray(position, position + length), offset);
      underWay--;
      return { bytesRead: length };
    },
  });
  const asked = { config, inputs: batch.inputs };
  const { profile } = await alone.inspectCheckpoint({ ...asked, weights: file });
  expect((await lab.inspectCheckpoint({ ...asked, weights: handle() })).profile).toEqual(profile);
  expect(shared).toBeGreaterThan(10);
  {
    using model = await lab.loadCheckpoint({ config, weights: handle() });
    expect(model.profile({ inputs: batch.inputs })).toEqual(profile);
  }

  const controller = new AbortController();
  const fail = () => {
    throw new Error("gone");
  };
  for (const [stop, message] of [
    [fail, "could not be read"],
    [() => controller.abort(new Error("enough")), "enough"],
  ]) {
    shared = 0;
    const weights = handle(() => shared === 5 && stop());
    await expect(lab.inspectCheckpoint({ ...asked, weights, signal: controller.signal })).rejects.toThrow(message);
    expect([underWay, lab.memory().used]).toEqual([0, used]);
  }
});

test.each([0, 1.5, 65, "2"])("%j threads are refused", async (threads) => {
  await expect(load({ threads })).rejects.toThrow(/^load: threads must be/);
});
