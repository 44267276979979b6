import { defaultText, load } from "normlab";
import { describe, expect, test } from "vitest";
import { computeLink } from "../../bindings/figures/headless.ts";
import { fanOf } from "../../web/views/geometry/fan.ts";
import { stripOf } from "../../web/views/highway/strip.ts";

const lab = await load();
const show = (query: string, files?) => computeLink(lab, query, { files });
const SEEDS = [0, 1, 2];

describe("geometry", () => {
  test("a fan keeps every side of every triangle, and stops before it would close", async () => {
    const { result } = await show("view=geometry&mode=walk&placements=pre,post,deepnorm");
    for (const walk of result.walks) {
      const leaves = fanOf(walk);
      expect(leaves.length).toBeGreaterThan(8);
      for (const { move, from, to } of leaves) {
        expect(Math.hypot(...to)).toBeCloseTo(move.length, 9);
        expect(Math.hypot(to[0] - from[0], to[1] - from[1])).toBeCloseTo(move.distance, 5);
      }
      expect(leaves.reduce((sum, { move }) => sum + move.turn, 0)).toBeLessThan(5.3);
    }
  });

  test.each(["vector=0,0,0", "vector=2,2,2", "gradient=0,0,0", "vector=1000,-1000,0&norm=dyt"])(
    "%s has a caption of numbers",
    async (query) => {
      expect((await show(`view=geometry&${query}`)).figure.caption).not.toMatch(/undefined|NaN|∞/);
    },
  );

  test("a vector needs three entries", () =>
    expect(show("view=geometry&vector=1,2")).rejects.toThrow("vector must be 3 values separated by commas"));
});

describe("highway", () => {
  test("measuring leaves the training as it is, and the caption follows the scrubber", async () => {
    const { result, figure } = await show("view=highway&train&steps=6&layers=2&at-step=3&branches=closed");
    using run = lab.train({ text: defaultText, model: { placement: "post", layers: 2 }, steps: 6 });
    for await (const _ of run);
    const { inputs, targets } = run.guesses();
    expect(result.runs[1].frames.at(-1).loss).toBe(run.profile({ inputs: [inputs], targets: [targets] }).loss);
    expect(figure.panels[0].title).toContain("after 3 steps");
    expect(figure.caption).toContain("Pre-norm delivers exactly 1");
  });

  test.each(lab.catalogue().map(({ name }) => name))("%s fits its strip, in order, folded or not", async (name) => {
    const { wiring } = (await show(`view=highway&placements=${name}&layers=5&width=4&context=4`)).result.runs[0];
    for (const wanted of [520, 9000]) {
      const { cells, boundaries, fold, length } = stripOf(wiring, wanted);
      expect(boundaries).toEqual([...new Set(boundaries)].sort((a, b) => a - b));
      expect(length).toBeGreaterThan(wanted - 1e-6);
      expect(length).toBeLessThan(1.25 * wanted);
      const drawn = new Set(cells.filter(({ part }) => part?.kind === "sublayer").map(({ part }) => part.block));
      expect([...drawn]).toEqual([0, 1, 2, 3, 4].filter((block) => !fold || block < fold.first || block > fold.last));
      if (wanted === 9000) expect(fold).toBeNull();
    }
  });
});

describe("attention", () => {
  const last = async (query: string) => {
    const { result, figure } = await show(`view=attention&train&${query}`);
    return { ...result.frames.at(-1), frames: result.frames, caption: figure.caption };
  };

  test.each(SEEDS)("post-norm's grid turns one colour, and pre-norm's does not (seed %i)", async (seed) => {
    const [post, pre] = [await last(`steps=10&seed=${seed}&placement=post`), await last(`steps=10&seed=${seed}`)];
    expect(Math.min(...post.similarity.at(-1).cosines.flat())).toBeGreaterThan(0.98);
    expect(post.caption).toContain("the grid is one colour");
    expect(pre.caption).not.toContain("one colour");
  });

  test.each(SEEDS)("a high rate makes maps one-hot, and QK-norm bounds the scores (seed %i)", async (seed) => {
    const query = `layers=2&learning-rate=0.3&warmup=20&steps=60&seed=${seed}`;
    const [off, on] = [(await last(query)).heads.flat(), (await last(`${query}&qk-norm`)).heads.flat()];
    const largest = (heads, field) => Math.max(...heads.map((head) => head[field]));
    expect(largest(off, "peak")).toBeGreaterThan(0.95);
    expect(largest(off, "maxScore")).toBeGreaterThan(10 * largest(on, "maxScore"));
  });

  test("on induction, the caption names the stripe and the step of the jump", async () => {
    const { caption } = await last("task=induction&layers=2");
    expect(caption).toMatch(/at layer 2 of 2.*that is the stripe.*Accuracy is past 50% by step/);
  });

  test("saved weights and a saved run give the picture of the run that made them", async () => {
    using run = lab.train({ text: defaultText, model: { layers: 2 }, steps: 3 });
    for await (const _ of run);
    const { heads, similarity } = await last("layers=2&steps=3&phrase=Call me");
    for (const bytes of [lab.toSafetensors(run), run.save()]) {
      const { result } = await show("view=attention&weights=w&phrase=Call me", { weights: [new File([bytes], "w")] });
      expect(result.frames).toMatchObject([{ heads, similarity }]);
    }
  });

  test("a phrase that cannot be read is refused, a long one is cut, and a block may lack attention", async () => {
    await expect(show("view=attention&task=induction&phrase=ABz")).rejects.toThrow('has "z", which this model');
    const program = encodeURIComponent("{x = x + ffn(norm(x))}");
    const { figure } = await show(`view=attention&layers=1&context=4&phrase=Call me&placement=${program}`);
    expect(figure.caption).toMatch(/first 4 characters of the phrase\. This block has no attention/);
  });
});
