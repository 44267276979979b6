import { defaultText as text } from "normlab";
import { expect, test } from "vitest";
import { relaxedSimd as lab } from "../api/engines.ts";

// Its last sublayer blends 97 sources, and the whole model 4,752.
test("full Attention Residuals trains at 48 layers, and every sublayer learns what to read", async () => {
  const model = { placement: "attnres", layers: 48, context: 16 };
  using run = lab.train({ text, model, batchSize: 4, steps: 200, warmup: 100 });
  for await (const _ of run);
  expect(run.evaluate()).toBeLessThan(lab.verdict(run).learningBelow);

  // The queries start at zero, where a blend is a plain mean.
  const queries = Object.entries(run.parameters()).filter(([name]) => /\.linear\d\.weight$/.test(name));
  expect(queries).toHaveLength(96);
  expect(queries.filter(([, { data }]) => data.every((weight) => weight === 0))).toEqual([]);
});
