import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defaultText } from "normlab";
import Papa from "papaparse";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { root } from "../../tools/run/paths.ts";
import { temporaryFolder, writeFiles } from "./projects.ts";

const CLI = join(root, "dist/node/cli.js");
const NAME = "=<b>&_";
const STUDY = `normlab-study: 1
text: corpus.txt
model: { width: 8, context: 8 }
train: { steps: 40, batchSize: 2, learningRate: 0.02 }
layers: [2]
seeds: 2
wirings:
  pre: pre
  "${NAME}": { program: "x = x + 0.5 * F(norm(x))" }
`;
const text = defaultText.slice(0, 3000);
const folder = writeFiles(temporaryFolder(), { "in/study.yaml": STUDY, "in/corpus.txt": text });
afterAll(() => rmSync(folder, { recursive: true }));

const read = (path: string) => readFileSync(join(folder, path), "utf8");
const table = (path: string) =>
  Papa.parse(read(path), { header: true, dynamicTyping: true, skipEmptyLines: true }).data;
const trained = (out: string) => read(`${out}/runs.jsonl`).trim().split("\n").length;
const study = (...args: string[]) =>
  new Promise((resolve) =>
    execFile(CLI, ["study", ...args], { cwd: folder }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    ),
  );

let first: { code: number; stdout: string; stderr: string };
beforeAll(async () => {
  first = await study("in/study.yaml", "--out", "whole", "--jobs", "1");
});

test("one file and one command give the report, the figure and the tables", () => {
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining(`Against pre, ${NAME} `) });
  expect(first.stderr).toMatch(/^16 runs, or up to 32 .*: about \d+ s on 1 core.*\nTraining: .* left\)/);

  const [runs, [, rival]] = [table("whole/runs.csv"), table("whole/summary.csv")];
  const tests = runs.filter(({ stage }) => stage === "test").map(({ loss }) => loss);
  const [a, b] = [tests[2] - tests[0], tests[3] - tests[1]];
  expect(rival).toMatchObject({ wiring: `'${NAME}`, layers: 2, difference: expect.closeTo((a + b) / 2, 12) });
  expect(rival.high).toBeCloseTo((a + b) / 2 + (12.7062047 * Math.abs(a - b)) / 2, 6);

  const [report, figure] = [read("whole/report.html"), read("whole/figure.svg")];
  expect(report).toContain("letter pairs");
  expect(report).not.toMatch(/<b>|<script|(src|href)="(?!data:)/);
  for (const title of ["Test loss by depth", "Use of depth", "with 95% intervals", "pre: loss by rate"])
    expect([report, figure]).toEqual(Array(2).fill(expect.stringContaining(title)));
  expect(figure).not.toMatch(/<b>|NaN|var\(|Ishmael/);
  expect(read("whole/table.tex")).toContain("=\\textless{}b\\textgreater{}\\&\\_ & 2 & ");
});

test.concurrent("after a kill in mid-line it goes on to the same files, on any number of cores", async () => {
  const child = spawn(CLI, ["study", "in/study.yaml", "--out", "killed", "--jobs", "1"], { cwd: folder });
  await vi.waitUntil(() => existsSync(join(folder, "killed/runs.csv")) && table("killed/runs.csv").length > 2, {
    timeout: 120_000,
    interval: 2,
  });
  child.kill("SIGKILL");
  await once(child, "close");
  appendFileSync(join(folder, "killed/runs.jsonl"), '{"normlab-study-run":1,"key":"ab');
  const { stderr } = await study("in/study.yaml", "--out", "killed", "--jobs", "3");
  expect(stderr).toMatch(/runs from before are used again|already/);
  expect(trained("killed")).toBe(trained("whole") + 1);
  for (const name of ["runs.csv", "summary.csv", "table.tex", "figure.svg"])
    expect(read(`killed/${name}`), name).toBe(read(`whole/${name}`));
});

test.concurrent("more seeds train only what is new, and runs of other settings are kept apart", async () => {
  const foreign = read("whole/runs.jsonl")
    .replace(/"key":"/g, '"key":"other')
    .replace(/"loss":/g, '"loss":-');
  writeFiles(folder, {
    "more/runs.jsonl": foreign + read("whole/runs.jsonl"),
    "in/more.yaml": `\ufeff${STUDY.replace("seeds: 2", "seeds: 3").replace("corpus", "windows")}`,
    "in/windows.txt": `\ufeff${text.replaceAll("\n", "\r\n")}`,
  });
  expect(await study("in/more.yaml", "--out", "more", "--jobs", "1", "-q")).toEqual({
    code: 0,
    stdout: "",
    stderr: "",
  });
  expect(trained("more")).toBe(2 * trained("whole") + 2);
  expect(table("more/runs.csv").filter(({ seed }) => seed < 4)).toEqual(table("whole/runs.csv"));
});

test.concurrent("token ids give the runs of their text, from a .bin file", async () => {
  const characters = [...new Set(text)].sort();
  writeFileSync(
    join(folder, "in/ids.bin"),
    Uint16Array.from(text, (character) => characters.indexOf(character)),
  );
  writeFiles(folder, { "in/ids.yaml": STUDY.replace("text: corpus.txt", "tokens: ids.bin") });
  await study("in/ids.yaml", "--jobs", "1");
  expect(table("in/ids-results/runs.csv")).toEqual(table("whole/runs.csv"));
});

test.concurrent.each([
  ["steps: 40", "steps: -4", "line 4: train.steps must be a positive integer"],
  ["corpus.txt", "lost.txt", "line 2: there is no file"],
  ["text:", "tokens:", 'line 2: corpus.txt: "Call" is not a token\'s id'],
])("a file with %j as %j is refused before anything is written", async (from, to, message) => {
  const name = `in/wrong${to.length}`;
  writeFiles(folder, { [`${name}.yaml`]: STUDY.replace(from, to) });
  expect(await study(`${name}.yaml`)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
  expect(existsSync(join(folder, `${name}-results`))).toBe(false);
});

test.concurrent("a figure.svg that no study wrote is left alone", async () => {
  writeFiles(folder, { "paper/figure.svg": "mine" });
  expect(await study("in/study.yaml", "--out", "paper")).toMatchObject({ code: 2 });
  expect(read("paper/figure.svg")).toBe("mine");
});
