// Named programs wherever a view takes a placement, and the league table.
import { limits } from "normlab";
import { expect, test } from "vitest";
import { computeLink, readLink } from "../../bindings/figures/headless.ts";
import { describePlacements } from "../../web/kit/charts/placements.ts";
import { formatPlacement } from "../../web/kit/index.ts";
import { writeQuery } from "../../web/widget/settings/link.ts";
import { jsonFile, readSaved } from "../../web/widget/share/saved.ts";
import { simd } from "./engines.ts";
import { readAttributes, runView } from "./run-view.ts";

const awkward = {
  name: "<b>A, b; {c} \\ rate=1",
  program: "for F in attention, ffn:  # } {,; \\ </script>\n\th = norm(x); x += F(h, gain=0.5)\n",
};
const written = formatPlacement(awkward);
const TINY = { width: "8", context: "8", layers: "2" };
const GRID = { ...TINY, steps: "2", rates: "0.01" };

test.each([
  ["growth", { placements: `pre,${written}`, layers: "2" }],
  ["precision", { placements: `${written},pre`, layers: "2" }],
  ["gradients", { ...TINY, placements: `pre,${written}`, seeds: "1" }],
  ["gradients", { ...TINY, placements: `Side {x += attention(x) + ffn(x)},${written}`, seeds: "1", setup: "paper" }],
  ["train", { ...TINY, runs: `pre; ${written} warmup=3; post`, steps: "2" }],
  ["stability", { ...GRID, placements: `pre,${written}`, depths: "1", cell: `${written},0.01,1` }],
  ["stability", { ...GRID, placements: `pre,${written}`, mode: "league", seeds: "2" }],
])("%s runs a named program, which comes back whole from its link and its file", async (view, attributes) => {
  const computed = await runView(simd, { view, ...attributes });
  const { schema, settings, result, figure } = computed;
  expect((result.runs ?? result.cells).map(({ placement }) => placement)).toContainEqual(awkward);
  expect(JSON.stringify(figure.table())).toContain(JSON.stringify(awkward.name).slice(1, -1));
  expect(readLink(simd, writeQuery(schema, settings)).settings).toEqual(settings);
  expect(readSaved(jsonFile(computed), "it", view).shown).toMatchObject({ settings, result });
});

test("a program gives the numbers of the preset that it spells", async () => {
  const { result } = await computeLink(simd, "view=growth&layers=3&placements=post,{x = norm(x %2B F(x))}");
  expect(result.runs[1].magnitudes).toEqual(result.runs[0].magnitudes);
});

test("a link's += is refused, since it would be read as =, while + for a space still opens", () => {
  for (const program of ["x += F(x)", "x+=F(x)", "x%20+=%20F(x)"])
    expect(() => readLink(simd, `view=designer&design={${program}}`)).toThrow(
      /"\+" stands for a space: write it as %2B=/,
    );
  const designOf = (program) => readLink(simd, `view=designer&design={${program}}`).settings.design.program;
  expect(["x+=+F(x)", "x %2B= F(x)"].map(designOf)).toEqual(["x = F(x)", "x += F(x)"]);
});

test.each([
  ["Mine {x = x + F(x)", /a program between \{ and \}/],
  ["x = x + F(x)", /between \{ and \}/],
  [`${"n".repeat(81)} {x = x}`, /at most 80 characters/],
  ["pre,Mine {x = nrom(x)}", /^“Mine”, line 1, column 5: .*did you mean "norm"\?$/],
  ["pre,Side {x += attention(x)}", /^“Side” cannot run in this figure: the textbook's stack has no attention/],
])("%s is refused with its cause", (placements, message) => {
  expect(() => readAttributes(simd, { view: "growth", placements })).toThrow(message);
});

test("every preset runs on the textbook's stack, or is refused there by name", () => {
  for (const { name, label } of simd.catalogue())
    try {
      expect(readAttributes(simd, { view: "growth", placements: name }).seconds).toBeGreaterThan(0);
    } catch (error) {
      expect(error).toMatchObject({ code: "unsupported", message: expect.stringContaining(`“${label}” cannot run`) });
    }
});

test("no two presets or programs look alike", () => {
  readLink(simd, "");
  const programs = ["a", "b", "c"].map((name) => ({ name, program: "x = x" }));
  const looks = describePlacements([...simd.catalogue().map(({ name }) => name), ...programs]);
  expect(new Set(looks.map(({ style }) => JSON.stringify(style))).size).toBe(looks.length);
});

test("a grid takes 64 placements, and no more", () => {
  const grid = (length: number) =>
    simd.stability({
      text: "abc".repeat(99),
      model: { layers: 1, width: 8 },
      learningRate: 0.01,
      placements: Array.from({ length }, (_, skipScale) => ({ skipScale })),
    });
  expect(grid(limits.placements).plan).toHaveLength(64);
  expect(() => grid(65)).toThrow(/64/);
});

test("the league table shows a twin as no different, and ranks a model that cannot learn last", async () => {
  const placements = "Dead {x = 0 * x},pre,Twin {x = x + F(norm(x))}";
  const sizes = { layers: "1", width: "16", context: "16", steps: "120", rates: "0.01,1e6", seeds: "2" };
  const { result, figure } = await runView(simd, { view: "stability", mode: "league", placements, ...sizes });
  const { rows } = figure.table();
  expect(rows.map((row) => row.slice(0, 2))).toEqual([
    ["Pre-norm", "1="],
    ["Twin", "1="],
    ["Dead", null],
  ]);
  const { best, parameterCount } = result.comparison.ranking[0];
  const milliseconds = 1000 * result.stepSeconds[1];
  const range = "0.01, and perhaps lower";
  expect(rows[0].slice(2)).toEqual([best.mean, best.min, best.max, 0.01, range, parameterCount, milliseconds]);
  expect(milliseconds).toBeGreaterThan(0);
  expect(figure.caption).toMatch(/no clear difference between Pre-norm .* and Twin/);
});
