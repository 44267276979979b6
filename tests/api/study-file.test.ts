import { readFileSync } from "node:fs";
import { defaultText } from "normlab";
import { describe, expect, test } from "vitest";
import { computeLink, readLink } from "../../bindings/figures/headless.ts";
import { readStudyFile } from "../../web/views/stability/study/file.ts";
import { fileText } from "../../web/views/stability/study/setup.ts";
import { texTable } from "../../web/views/stability/study/tex.ts";
import { jsonFile, readSaved } from "../../web/widget/share/saved.ts";
import { simd as lab } from "./engines.ts";
import { finish, madeUp } from "./study-support.ts";

const FILE = `normlab-study: 1
task: chains
model: { width: 8, heads: 2 }
train:
  steps: 3
  learningRate: 2e-2
layers: [1, 2]
wirings:
  pre: pre
  2.5 times: { placement: post, warmup: 2 }
  1: { program: "x = x + 0.5 * F(norm(x))" }
  mine:
    program: |
      y = norm(x)
      x = x + F(y)
`;

function planned(text: string) {
  const file = readStudyFile(text, "s.yaml");
  return file.checking(() => lab.study(file.options).result());
}

test.each(["README.md", "docs/guides/researcher.md", "docs/study.md"])("the study in %s is accepted", (page) => {
  const [, example] = readFileSync(new URL(`../../${page}`, import.meta.url), "utf8").match(/```yaml\n(.*?)```/s);
  const { options } = readStudyFile(example, page);
  expect(lab.study({ ...options, text: defaultText }).progress().left).toBeGreaterThan(0);
});

test("a file gives the wirings in its order, each with its own options", () => {
  expect(planned(FILE).wirings).toMatchObject([
    { name: "pre", placement: "pre", train: { warmup: 100, learningRate: 0.02 } },
    { name: "2.5 times", placement: "post", train: { warmup: 2 } },
    { name: "1", placement: { program: "x = x + 0.5 * F(norm(x))" } },
    { name: "mine", placement: { program: "y = norm(x)\nx = x + F(y)\n" } },
  ]);
});

test.each([
  ["Windows line endings", FILE.replaceAll("\n", "\r\n")],
  ["no-break spaces from a web page", FILE.replaceAll(" ", "\u00a0")],
  ["comments, a document marker and an empty key", `# Mine\n---\n${FILE}seeds:\n`],
  ["a program as PyYAML writes it", FILE.replace(/\|\n.*/s, "'y = norm(x)\n\n      x = x +\n      F(y)\n\n      '\n")],
  ["a version in quotes", FILE.replace(": 1", ': "1"')],
  [
    "an anchor",
    FILE.replace("pre: pre", "pre: &base { placement: pre }").replace(
      "{ placement: post",
      "{ <<: *base, placement: post",
    ),
  ],
])("a file with %s is the same study", (_what, text) => {
  expect(planned(text)).toEqual(planned(FILE));
});

test.each([
  ["normlab-study: 1", "normlab-study: 2", /^s.yaml, line 1: normlab-study must be 1/],
  ["normlab-study: 1", "", /^s.yaml, line 1: this is no study file/],
  ["task: chains", "task: chain", /^s.yaml, line 2: .*did you mean "chains"/],
  ["task: chains", "task: chains\ntext: a.txt", /line 2: task must be left out, since text is given/],
  ["task: chains", "task: chains\ntrainer: rm", /line 3: unknown option "trainer"/],
  ["task: chains", "task: chains\nsteps: 5", /line 3: .*did you mean "train.steps"/],
  ["heads: 2", "heads: 3", /line 3: model.heads .*divide/],
  ["steps: 3", "stesp: 3", /line 5: .*did you mean "steps"/],
  ["2e-2", "0,02", /line 6: train.learningRate must be a finite number.*"0,02"/],
  ["  steps", "\tsteps", /line 5, column 1: Tabs/],
  ["[1, 2]", "\n  - 1\n  - 0", /line 9: layers\[1\] must be a positive integer/],
  ["pre: pre", "pre: pots", /line 9: wirings.pre .*did you mean "post"/],
  ["pre: pre", "pre: *base", /line 9, column 8: .*alias/],
  ["warmup: 2", "warmup: soon", /line 10: wirings.2.5 times.warmup must be an integer/],
  ["  mine:", "  pre:", /line 12, column 3: .*unique/],
  ["  mine:", '  "1":', /line 12: .*twice/],
  ["* F(norm", "* F(nrom", /line 11, column 34: wirings.1.program: .*"nrom"/],
  ["task: chains", "", /line 1: give the data/],
  ["warmup: 2", "warmup: 1,000", /line 10: .*write numbers without commas/],
  ["heads: 2", "heads:2", /line 3: .*a colon needs a space/],
  ['"x = x + 0.5 * F(norm(x))"', "x = blend(x, F(x))", /line 11: .*a program in quotes/],
  ["program: |", "program:", /line 13: .*YAML joins these lines/],
  ["|\n      y = norm(x)", ">\n      x = x + F(x) # first", /line 13: .*YAML joins these lines/],
  ["F(y)", "F(z)", /line 15, column 17: wirings.mine.program: .*"z"/],
  ['"x = x + 0.5', '"y = x\\nx = z + 0.5', /line 11: wirings.1.program, line 2, column 5: .*"z"/],
])("a file with %j changed to %j is refused with its line", (from, to, message) => {
  const refusal = { code: "format", message: expect.stringMatching(message) };
  expect(() => planned(FILE.replace(from, to))).toThrow(expect.objectContaining(refusal));
});

test("a name stays text in LaTeX", async () => {
  const wirings = { "a_b & 5% {\\x}": "pre", "[c]^~": "post" };
  const tex = texTable(await finish({ task: "chains", wirings, layers: 1, trainer: madeUp(({ seed }) => seed) }));
  expect(tex).toContain("\na\\_b \\& 5\\% \\{\\textbackslash{}x\\} & 1 & ");
  expect(tex).toContain("\n{[}c{]}\\textasciicircum{}\\textasciitilde{} & 1 & ");
});

test("a grid says when an axis changes nothing", async () => {
  const grid = "view=stability&mode=any&layers=1&width=8&context=8&steps=2&placements=pre&column-values=0.01,0.02";
  const { schema, settings } = readLink(lab, `${grid}&rows=momentum`);
  expect(() => schema.view.cost(settings, lab)).toThrow("“Momentum” has no effect with this optimiser");
  const captionOf = async (rows: string) => (await computeLink(lab, `${grid}&${rows}`)).figure.caption;
  expect(await captionOf("rows=clip&row-values=1e6,1e7")).toMatch(/^“Gradient clipping” changes nothing here/);
  expect(await captionOf("rows=momentum&row-values=0,0.9&optimizer=sgd")).not.toContain("changes nothing");
});

describe("the view", () => {
  const LINK = "view=stability&mode=study&depths=1&seeds=2&width=8&context=8&steps=3&batch-size=2&beta2=0.9&qk-norm";
  const wirings = "placements=pre,custom:sum-norm,Mine {x = x %2B F(x)}";

  test("runs the study that the module does, as does the file that it writes", async () => {
    const computed = await computeLink(lab, `${LINK}&${wirings}`);
    const direct = await finish({
      text: defaultText,
      model: { width: 8, context: 8, qkNorm: true },
      train: { steps: 3, batchSize: 2, betas: [0.9, 0.9] },
      layers: 1,
      seeds: 2,
      wirings: { "Pre-norm": "pre", Custom: "custom:sum-norm", Mine: "x = x + F(x)" },
    });
    const scores = ({ runs }) => runs.map(({ key, wiring, loss }) => ({ key, wiring, loss }));
    expect(scores(computed.result.study)).toEqual(scores(direct));
    expect(computed.figure.caption).toContain(direct.finding);

    const file = encodeURIComponent(fileText(computed.settings));
    const fromFile = await computeLink(lab, `view=stability&mode=study&study=${file}`);
    expect(fromFile.figure.table()).toEqual(computed.figure.table());
    expect(readSaved(jsonFile(fromFile), "results.json", "stability").shown.result).toEqual(fromFile.result);
  });

  test.each([
    ["placements=pre", "two placements or more"],
    [`study=${encodeURIComponent(FILE.replace("task: chains", "text: a.txt"))}`, "line 2: choose a.txt under “Text”"],
    [`study=${encodeURIComponent(`${FILE}seeds: 1`)}`, "line 16: seeds must be"],
  ])("refuses before it starts (%#)", (query, message) => {
    const { schema, settings } = readLink(lab, `view=stability&mode=study&${query}`);
    expect(() => schema.view.cost(settings, lab)).toThrow(message);
  });
});
