import { expect, test } from "vitest";
import { simd as lab } from "./engines.ts";
import { runView } from "./run-view.ts";

const captionOf = async (view: string, program: string, more = {}) =>
  (await runView(lab, { view, placements: `Mine {${program}}`, layers: "3", ...more })).figure.caption;

test("the highway tells a missing road from a gradient that f32 has lost", async () => {
  expect(await captionOf("highway", "x = F(norm(x))")).toContain("alone would deliver exactly 0.");
  expect(await captionOf("highway", "x = 1e-25 * x + F(norm(x))")).toContain(
    "would deliver nothing that f32 can hold.",
  );
});

test("a walk that ends at the origin has no angle", async () => {
  const caption = await captionOf("geometry", "x = F(norm(x), gain=0)", { mode: "walk" });
  expect(caption).toContain("no direction");
  expect(caption).not.toContain("undefined");
});

test("where nothing reads x, the chart says that it shows all streams", async () => {
  const program = "y = x\nfor l in range(L):\n  y = y + ffn(norm(y))\nx = norm(y)";
  expect(await captionOf("gradients", program, { seeds: "1" })).toContain("all its streams");
});
