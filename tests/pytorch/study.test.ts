// `normlab study --pytorch`, and the script as one run of a study.
import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { defaultText, limits, load } from "normlab";
import Papa from "papaparse";
import { beforeAll, describe, expect, test } from "vitest";
import { root as project } from "../../tools/run/paths.ts";
import { commands, ENV, PYTHON, temporaryFolder, torchrun, writeFolder } from "./support.ts";

const lab = await load();
const root = temporaryFolder();
const text = defaultText.slice(0, 3000);

describe("from the same weights, the script scores a run as the engine does", () => {
  const CASES = [
    { name: "validating on a text", part: "validation", text },
    { name: "testing on a text", part: "test", text },
    { name: "validating on chains", part: "validation", task: "chains" },
    { name: "testing a looped block on induction", part: "test", task: "induction", placement: "looped" },
  ].map(({ name, part, placement, ...data }) => {
    const model = { layers: 3, width: 8, context: 12, dtype: "f64", placement };
    return { name, job: { options: { ...data, model, steps: 5, batchSize: 4, seed: 3 }, part, heldOut: 19 } };
  });

  beforeAll(async () => {
    const lines = CASES.map(({ name, job: { options, part } }) => {
      using run = lab.train(options);
      const files = { "train.py": lab.toPyTorch(run), "start.safetensors": lab.toSafetensors(run), "text.txt": text };
      const flags = `--weights start.safetensors --part ${part} --held-out-rows 19 --results results.json`;
      return [writeFolder(join(root, name), files), `${options.text ? "text.txt" : ""} ${flags}`];
    });
    await commands(lines);
  });

  test.each(CASES)("$name", async ({ name, job }) => {
    const results = JSON.parse(readFileSync(join(root, name, "results.json"), "utf8"));
    const { stepSeconds, diverged, ...score } = await lab.studyRun(job);
    expect(Object.keys(score).includes("silencingCosts")).toBe(job.part === "test");
    const near = (value) => (Array.isArray(value) ? value.map(near) : expect.closeTo(value, 9));
    expect(results).toMatchObject(Object.fromEntries(Object.entries(score).map(([key, value]) => [key, near(value)])));
  });
});

const STUDY = `normlab-study: 1
text: corpus.txt
model: { width: 8, context: 8 }
train: { steps: 30, batchSize: 2, learningRate: 0.03 }
layers: [2]
seeds: 2
wirings:
  pre: pre
  again: { program: "x = x + F(norm(x))" }
`;

function study(folder: string, ...args: string[]) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(
      join(project, "dist/node/cli.js"),
      ["study", "study.yaml", "--out", "it's out", ...args],
      { cwd: folder, env: ENV },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );
}
const read = (folder: string, name: string) => readFileSync(join(folder, "it's out", name), "utf8");
const table = (folder: string, name: string) =>
  Papa.parse(read(folder, name), { header: true, dynamicTyping: true, skipEmptyLines: true }).data;

test("a study writes the same files, pairs its wirings, and keeps two engines' runs apart", async () => {
  const folder = writeFolder(join(root, "whole"), { "study.yaml": STUDY, "corpus.txt": text });
  expect(await study(folder)).toMatchObject({ code: 0 });
  const [files, own] = [readdirSync(join(folder, "it's out")), table(folder, "runs.csv")];

  const { code, stderr } = await study(folder, "--pytorch", PYTHON, "--jobs", "2");
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(
    new RegExp(`^16 runs.*pytorch engine.* keeps ${own.length} runs of other settings or engines`),
  );
  expect(readdirSync(join(folder, "it's out"))).toEqual(files);
  const runs = table(folder, "runs.csv");
  expect(new Set(runs.map(({ engine }) => engine))).toEqual(new Set(["pytorch"]));
  expect(runs.filter(({ loss }) => own.some((run) => run.loss === loss))).toEqual([]);
  // The two wirings are one function, so they differ only if a seed gives them other matrices or batches.
  const tests = runs.filter(({ stage }) => stage === "test").map(({ loss }) => loss);
  expect(tests.slice(2)).toEqual(tests.slice(0, 2));
  expect(tests[0]).not.toBe(tests[1]);
  expect(read(folder, "report.html")).toMatch(/trained by the pytorch engine.*--pytorch LAUNCHER/s);

  expect(await study(folder, "--pytorch", "false")).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/^All \d+ runs/),
  });
});

test("a model and a file that are too large for the module go to the launcher, whose failure is shown", async () => {
  const large = STUDY.replace("text: corpus.txt", "tokens: ids.bin").replace("width: 8", "width: 8192");
  const folder = writeFolder(join(root, "large"), { "study.yaml": large, "ids.bin": Uint8Array.of(1, 2) });
  truncateSync(join(folder, "ids.bin"), 2 * limits.textLength + 2);
  expect(await study(folder)).toMatchObject({ code: 2 });

  const { code, stderr } = await study(folder, "--pytorch", "echo", "--fsdp", "--accumulate", "4");
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /"echo" ended with status 0, and gave no results.*\n.*train\.py \S+ids\.bin --vocab=514 .* --fsdp --accumulate=4\n/,
  );
});

test("runs train under torchrun with FSDP, and one that diverges is a result", async () => {
  const wild = STUDY.replace("learningRate: 0.03", "learningRate: 1e30, optimizer: sgd").replace(
    "text: corpus.txt",
    "tokens: ids.txt",
  );
  const ids = Array.from(text, (character) => character.codePointAt(0)).join(" ");
  const folder = writeFolder(join(root, "launched"), { "study.yaml": wild, "ids.txt": ids });
  // One launch shows it, so the second is made to fail.
  const once = `test ! -e used && touch used && ${[PYTHON, ...torchrun(2)].join(" ")}`;
  expect(await study(folder, "--pytorch", once, "--fsdp")).toMatchObject({ code: 1 });
  expect(JSON.parse(read(folder, "runs.jsonl"))).toMatchObject({ engine: "pytorch", loss: null, diverged: true });
});

test.each([
  [STUDY, ["--fsdp"], "--fsdp needs --pytorch"],
  [STUDY, ["--pytorch", " "], "--pytorch needs a launcher"],
  [STUDY, ["--pytorch", "python", "--accumulate", "0"], "--accumulate must be a whole number above 0"],
  [`${STUDY}pytorch: touch launched\n`, [], "pytorch"],
])("it refuses a wrong flag, and a file that names a launcher: %#", async (file, flags, message) => {
  const folder = writeFolder(join(root, "refused"), { "study.yaml": file, "corpus.txt": text });
  expect(await study(folder, ...flags)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
  expect(existsSync(join(folder, "it's out"))).toBe(false);
});
