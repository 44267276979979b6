// The script's flags, its files and its refusals.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "normlab";
import { beforeAll, expect, test } from "vitest";
import { hasCompiler } from "../bench/peers/pytorch.ts";
import { exportedRun } from "../release/cases.ts";
import { recorded, releases } from "../release/releases.ts";
import { commands, type Outcome, python, temporaryFolder, writeFolder } from "./support.ts";

const lab = await load();
const root = temporaryFolder();

const PROSE = readFileSync(new URL("../../LICENSE", import.meta.url), "utf8").repeat(3);
const MODEL = { layers: 2, width: 16, heads: 2, context: 16 };
const RUN = { text: PROSE, steps: 10, batchSize: 3 };
const { vocabulary, letterFrequencyLoss } = lab.describeText(PROSE);
const IDS = Array.from(PROSE, (character) => vocabulary.indexOf(character));
const TRAINING = IDS.length - Math.floor(IDS.length / 10);
const bytes = (ids: ArrayBufferView) => new Uint8Array(ids.buffer);

const FILES = {
  "text.txt": PROSE,
  "windows.txt": `\ufeff${PROSE.replaceAll("\n", "\r\n")}`,
  "utf16.txt": Buffer.from(`\ufeff${PROSE}`, "utf16le"),
  "other.txt": `é${PROSE}`,
  "reversed.txt": [...PROSE].reverse().join(""),
  "empty.txt": "",
  "ids.txt": JSON.stringify(IDS),
  "all.bin": bytes(Uint16Array.from(IDS)),
  "wide.bin": bytes(Uint32Array.from(IDS)),
  "train.bin": bytes(Uint16Array.from(IDS.slice(0, TRAINING))),
  "val.bin": bytes(Uint16Array.from(IDS.slice(TRAINING))),
  "odd.bin": "abc",
};

const SCRIPTS = {
  pre: { ...RUN, model: MODEL },
  post: { ...RUN, model: { ...MODEL, placement: "post" } },
  deepnorm: { ...RUN, model: { ...MODEL, placement: "deepnorm" } },
  b2t: { ...RUN, model: { ...MODEL, placement: "b2t" } },
  program: { ...RUN, model: { ...MODEL, placement: { program: "x = norm(x + F(x))" } } },
  halves: { ...RUN, model: { ...MODEL, placement: { program: "x = x + cat(split(F(x), 16))" } } },
  edited: { ...RUN, learningRate: 0.01, seed: 7, model: { ...MODEL, layers: 5, width: 24, seed: 7 } },
  ids: { ...RUN, text: undefined, tokens: { ids: IDS, vocab: vocabulary.length }, model: MODEL },
  induction: { task: "induction", model: { layers: 2 } },
};

/** Each is a script's name and a command line. They run in this order, and some read what an earlier one wrote. */
const LINES = {
  plain: "pre text.txt --save plain.safetensors",
  learning: "pre text.txt --steps 400 --warmup 7 --batch-size 8",
  flags: "pre text.txt --seed 7 --lr 0.01 --layers 5 --width 24 --save flags.safetensors",
  edited: "edited text.txt",
  seed0: "pre text.txt --steps 0 --save seed0.safetensors",
  seed1: "pre text.txt --steps 0 --seed 1 --save new/folder/seed1.safetensors",
  postSeed1: "post text.txt --steps 0 --seed 1 --layers 3 --save seed1.safetensors",
  stateDict: "pre text.txt --save state.pt",
  reloaded: "pre text.txt --weights plain.safetensors --steps 0",
  windows: "pre windows.txt",
  utf16: "pre utf16.txt --encoding utf-16",
  idsAsText: "ids ids.txt",
  mapped: "pre all.bin --save mapped.safetensors",
  mappedWide: "ids wide.bin --id-bits 32",
  saidToBeNarrow: "pre wide.bin --id-bits 16",
  mappedApart: "pre train.bin --held-out val.bin",
  accumulated: "pre text.txt --accumulate 2 --recompute",
  bf16: "pre text.txt --bf16",
  ...(hasCompiler() && { compiled: "pre text.txt --compile --recompute --held-out-rows 3" }),
  threeRows: "pre text.txt --held-out-rows 3",
  half: "pre text.txt --checkpoint kept --steps 5",
  whole: "pre text.txt --checkpoint kept",
  finished: "pre text.txt --checkpoint kept",
  takenOut: "pre text.txt --checkpoint kept --steps 0 --save takenOut.safetensors",
  induction: "induction",
};

const REFUSALS = [
  ["pre", "name the file to train on"],
  ["pre missing.txt", "No such file or directory: 'missing.txt'"],
  ["pre empty.txt", "the file needs 34 tokens or more, got 0"],
  ["pre utf16.txt", "cannot be read as utf-8-sig; give its --encoding"],
  ["pre odd.bin", "has 3 bytes, so it is not a file of 16-bit ids"],
  ["pre wide.bin", "seems to hold 32-bit ids; add --id-bits 32"],
  ["pre all.bin --vocab 5", "but the model's vocab is 5"],
  ["pre all.bin --held-out text.txt", "must both be .bin files, or neither"],
  ["ids text.txt", `each id must be an integer from 0 to ${vocabulary.length - 1}, got 'MIT'`],
  ["induction text.txt", "induction needs no file"],
  ["pre text.txt --width 15", "heads (2) must divide width (15)"],
  ["pre text.txt --layers 0", "layers must be above 0"],
  ["pre text.txt --lr nan", "learning_rate must be finite and not negative"],
  ["halves text.txt --width 24", "the wiring cannot be built at these sizes"],
  ["pre text.txt --fsdp", "--fsdp needs a launcher"],
  ["pre text.txt --save new", "no file can be written at new"],
  ["pre text.txt --optimizer sgd --lr 1e30", "diverged at step"],
  ["pre other.txt --weights plain.safetensors", "no token for the characters ['é']"],
  ["pre text.txt --weights mapped.safetensors", "does not hold a text model"],
  ["pre text.txt --weights state.pt", "is not a whole safetensors file"],
  ["pre text.txt --weights flags.safetensors", "is from another model, with {'layers': 5, 'width': 24,"],
  ["post text.txt --weights ../deepnorm/start.safetensors", "is from another model, with {'placement': 'deepnorm'}"],
  ["program text.txt --weights ../b2t/start.safetensors", "is from another model, with the placement b2t"],
  ["pre text.txt --checkpoint kept --lr 0.1", "is from another run, with {'learning_rate': 0.003}"],
  ["pre reversed.txt --checkpoint kept", "is from another run, with {'file':"],
  ["post text.txt --checkpoint ../pre/kept --final-norm", "is from another run, with {'wiring': 'pre'}"],
];

/** Weights that a release exported, a text of two windows of which the second is held out, and the loss on that. */
async function prepareRelease(release: string): Promise<number> {
  const { parameters, config, vocabulary } = await exportedRun(lab);
  const window = Array.from({ length: config.context + 1 }, (_, position) => position ** 2 % vocabulary.length);
  using model = lab.createModel(config);
  model.setParameters(parameters);
  const text = [...window, ...window].map((id) => vocabulary[id]).join("");
  writeFolder(join(root, release), { "train.py": lab.toPyTorch({ model: config }), "text.txt": text });
  cpSync(recorded(release, "weights.safetensors"), join(root, release, "weights.safetensors"));
  return model.gradients({ inputs: [window.slice(0, -1)], targets: [window.slice(1)] }).loss;
}

const releaseLine = (release: string) => `${release} text.txt --weights weights.safetensors --steps 0`;
const releaseLosses = new Map<string, number>();
let outcomes: Map<string, Outcome>;
let ran: Record<string, Outcome>;

beforeAll(async () => {
  for (const [name, options] of Object.entries(SCRIPTS)) {
    using run = lab.train(options);
    writeFolder(join(root, name), {
      ...FILES,
      "train.py": lab.toPyTorch(run),
      "start.safetensors": lab.toSafetensors(run),
    });
  }
  for (const release of releases) releaseLosses.set(release, await prepareRelease(release));
  const lines = [...Object.values(LINES), ...REFUSALS.map(([line]) => line), ...releases.map(releaseLine)];
  const all = await commands(
    lines.map((line) => {
      const [name, ...flags] = line.split(" ");
      return [join(root, name), flags.join(" ")];
    }),
  );
  outcomes = new Map(lines.map((line, index) => [line, all[index]]));
  ran = Object.fromEntries(Object.keys(LINES).map((name, index) => [name, all[index]]));
});

const fileOf = (path: string) => readFileSync(join(root, path));
const numbersOf = ({ losses, heldOutLoss }: Outcome) => [...losses, heldOutLoss];

test.each(Object.keys(LINES))("%s ends with its held-out loss", (name) => {
  expect(ran[name].refusal).toBeUndefined();
  expect(ran[name].output).toMatch(/held-out loss \d+\.\d{6}\n$/);
});

test("it learns more than the letters' frequencies, and shows its progress", () => {
  expect(ran.learning.heldOutLoss).toBeLessThan(letterFrequencyLoss - 0.3);
  expect(ran.learning.output).toMatch(/^step 20: loss [\d.]+, [\d,]+ tokens\/s, 0:\d\d:\d\d left$/m);
});

test("it learns induction", () => expect(ran.induction.accuracies.at(-1)).toBeGreaterThan(0.9));

test("flags give the run that an export with those values gives", async () => {
  expect(numbersOf(ran.flags)).toEqual(numbersOf(ran.edited));
  const { config } = await lab.loadWeights(fileOf("pre/flags.safetensors"));
  expect(config).toMatchObject({ layers: 5, width: 24, hidden: 96, seed: 7 });
});

test("a seed draws other matrices, and the same ones for another wiring and depth", async () => {
  const paths = ["pre/seed0", "pre/new/folder/seed1", "post/seed1"];
  const [zero, one, post] = await Promise.all(paths.map((path) => lab.loadWeights(fileOf(`${path}.safetensors`))));
  const matrices = Object.entries(one.parameters).filter(([, { shape }]) => shape.length === 2);
  expect(new Set(matrices.map(([, { data }]) => data[0])).size).toBe(15);
  for (const [name, tensor] of matrices) {
    expect(post.parameters[name]).toEqual(tensor);
    expect(zero.parameters[name]).not.toEqual(tensor);
  }
});

test("what --save writes gives the script's held-out loss in normlab, and in the script again", async () => {
  const { config, parameters } = await lab.loadWeights(fileOf("pre/plain.safetensors"));
  using run = lab.train({ model: config, parameters, text: PROSE });
  expect(run.evaluate()).toBeCloseTo(ran.plain.heldOutLoss, 5);
  expect(ran.reloaded.heldOutLoss).toBe(ran.plain.heldOutLoss);
});

test("any other extension gets PyTorch's own zip of the state_dict", () => {
  expect(fileOf("pre/state.pt").toString("latin1")).toMatch(/^PK.*blocks\.1\.attention\.input_norm\.weight/s);
});

test.each(["windows", "utf16", "idsAsText", "mapped", "mappedWide", "mappedApart"])(
  "the same data in another form gives the same run: %s",
  (name) => expect(numbersOf(ran[name])).toEqual(numbersOf(ran.plain)),
);

test("accumulating, recomputing and compiling change only the rounding, and bf16 little more", () => {
  const near = (outcome: Outcome, digits: number) => numbersOf(outcome).map((loss) => expect.closeTo(loss, digits));
  expect(numbersOf(ran.accumulated)).toEqual(near(ran.plain, 4));
  if (ran.compiled) expect(numbersOf(ran.compiled)).toEqual(near(ran.threeRows, 4));
  expect(numbersOf(ran.bf16)).toEqual(near(ran.plain, 1));
  expect(numbersOf(ran.bf16)).not.toEqual(near(ran.plain, 4));
});

test("it goes on from a checkpoint, keeps only the last, and trains no more once it has finished", () => {
  expect([...ran.half.losses, ...numbersOf(ran.whole)]).toEqual(numbersOf(ran.plain));
  expect(numbersOf(ran.finished)).toEqual([ran.plain.heldOutLoss]);
  expect(readdirSync(join(root, "pre/kept"))).toEqual(["step-10"]);
});

test("with no steps, it takes the weights out of a checkpoint", async () => {
  const [takenOut, plain] = ["takenOut", "plain"].map((name) => lab.loadWeights(fileOf(`pre/${name}.safetensors`)));
  expect(await takenOut).toEqual(await plain);
});

test("the example in the docs runs", async () => {
  const [, example] = readFileSync(new URL("../../docs/pytorch.md", import.meta.url), "utf8").match(
    /```python(.*?)```/s,
  );
  expect((await python(["-c", example], join(root, "deepnorm"))).stdout).toBe("torch.Size([1, 3, 256])\n");
});

test.each(REFUSALS)("%s is refused", (line, message) => expect(outcomes.get(line).refusal).toContain(message));

test.each(releases)("it evaluates the weights that release %s exported", (release) => {
  expect(outcomes.get(releaseLine(release)).heldOutLoss).toBeCloseTo(releaseLosses.get(release), 4);
});
