// Two processes on the CPU take the run of one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { defaultText, load } from "normlab";
import { beforeAll, expect, test } from "vitest";
import { largestDifference } from "../api/core-support.ts";
import { commands, type Outcome, temporaryFolder, torchrun, writeFolder } from "./support.ts";
import { HARD_WIRINGS, randomWirings } from "./wirings.ts";

const lab = await load();
const root = temporaryFolder();

const RUN = { steps: 6, batchSize: 4, weightDecay: 0.5, clip: 1, warmup: 2, schedule: "cosine", zLoss: 0.01 };
const SHAPE = { context: 12, layers: 3, width: 6, heads: 3, dtype: "f64" };

const CASES = [
  ...["adam", "sgd", "muon"].map((optimizer) => ({ name: optimizer, optimizer })),
  ...Object.entries(HARD_WIRINGS).map(([name, program]) => ({
    name,
    optimizer: "muon",
    model: { placement: { program } },
  })),
  ...Object.entries(randomWirings(6)).map(([name, program]) => ({
    name,
    optimizer: "sgd",
    model: { placement: { program } },
  })),
  ...["attnres", "value-residual", "looped", "mhc-dynamic"].map((name) => ({ name, model: { placement: name } })),
  { name: "single numbers and a tied head", model: { placement: "rezero", tiedHead: true } },
  { name: "chains", text: undefined, task: "chains" },
  { name: "an odd batch", batchSize: 5 },
  { name: "a batch too small to share", batchSize: 1, text: undefined, task: "induction" },
];
/** Each run stops halfway and goes on, with the same processes or with others. */
const WAYS = {
  DDP: ["", ""],
  FSDP: ["--fsdp", "--fsdp"],
  "FSDP and then DDP, accumulating and recomputing": [
    "--fsdp --accumulate 2 --recompute",
    "--accumulate 3 --recompute",
  ],
};

const outcomes = new Map<string, { one: Outcome; two: Outcome[] }>();

beforeAll(async () => {
  const jobs = CASES.map(({ name, model, ...options }) => {
    const script = lab.toPyTorch({ text: defaultText, ...RUN, ...options, model: { ...SHAPE, ...model } });
    const folder = writeFolder(join(root, name), { "train.py": script, "text.txt": defaultText });
    // The first three steps are the warm-up, so they do not depend on the run's length.
    const line = `${options.task ? "" : "text.txt"} --log-every 1 --held-out-rows 5 --warmup 3`;
    return (flags: string): [string, string] => [folder, `${line} ${flags}`];
  });
  const halves = Object.values(WAYS).flatMap(([first, second], way) => [
    `${first} --checkpoint way${way} --steps 3 --checkpoint-every 3`,
    `${second} --checkpoint way${way} --checkpoint-every 6 --save way${way}.safetensors`,
  ]);
  const alone = await commands(jobs.map((job) => job("--save one.safetensors")));
  const together = await commands(
    jobs.flatMap((job) => halves.map(job)),
    torchrun(2),
  );
  for (const [index, { name }] of CASES.entries())
    outcomes.set(name, { one: alone[index], two: together.splice(0, halves.length) });
});

const PAIRS = CASES.flatMap(({ name }) => Object.keys(WAYS).map((way, index) => ({ name, way, index })));

test.each(PAIRS)("$name: the losses and weights under $way are those of one process", async ({ name, index }) => {
  const { one, two } = outcomes.get(name);
  const [first, second] = two.slice(2 * index);
  expect([first.refusal, second.refusal]).toEqual([undefined, undefined]);
  expect(second.output).toMatch(/on 2 x cpu\ngoing on from step 3/);
  expect(one.losses).toHaveLength(6);
  expect([...first.losses, ...second.losses, second.heldOutLoss]).toEqual([...one.losses, one.heldOutLoss]);
  expect(second.accuracies).toEqual(one.accuracies.slice(3));

  const open = (file: string) => lab.loadWeights(readFileSync(join(root, name, `${file}.safetensors`)));
  const [alone, together] = [await open("one"), await open(`way${index}`)];
  for (const [parameter, { data }] of Object.entries(alone.parameters))
    expect(largestDifference(together.parameters[parameter].data, data), parameter).toBeLessThan(1e-9);
});
