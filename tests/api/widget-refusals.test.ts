import { expect, test } from "vitest";
import { computeLink, readLink } from "../../bindings/figures/headless.ts";
import { inReadersWords } from "../../web/widget/refusals.ts";
import { simd } from "./engines.ts";

/** What the figure says before it starts ("early"), or would say if it left that to the engine ("late"). */
async function refusalOf(query: string, when: "early" | "late") {
  const { schema, settings } = readLink(simd, `view=${query}`);
  try {
    await (when === "early" ? schema.view.cost(settings, simd) : computeLink(simd, `view=${query}`));
  } catch (error) {
    return inReadersWords(error, { schema, settings });
  }
  expect.unreachable("It was not refused.");
}

test.each([
  ["block&width=8192&tokens=100000", "“Tokens” (under More)"],
  ["block&block=transformer&width=8192", "“Width” (under More)"],
  ["growth&tokens=1000000&width=512", "“Tokens” (under More)"],
  ["growth&stack=transformer&layers=4096&width=1024&placements=none", "“Layers”"],
  ["decomposition&layers=4096&tokens=10000", "“Layers”"],
  ["precision&tokens=1000000", "“Tokens” (under More)"],
  ["init&layers=4096&width=1024&matrix-width=1", "“Layers”"],
  ["gradients&context=8192&layers=96&placements=none", "“Context” (under More)"],
  ["gradients&mode=depths&setup=paper&depths=384&context=8192&width=64", "“Context” (under More)"],
  ["designer&design=none&rivals=none&layers=96&batch-size=4096&activation=swiglu", "“Batch size” (under More)"],
  ["train&runs=none&layers=96&batch-size=4096&activation=gelu", "“Batch size” (under More)"],
  ["train&width=4096&ffn-width=64", "“Width” (under More)"],
  ["stability&depths=2,4096&width=256", "“Depths” (under More)"],
])("%s is refused unasked, with the engine's own figure but for the vocabulary", async (query, control) => {
  // In this order, since settings that do fit would compute for hours.
  const [early, late] = [await refusalOf(query, "early"), await refusalOf(query, "late")];
  for (const refusal of [early, late])
    expect(refusal).toMatchObject({ code: "limit", message: expect.stringContaining(control) });
  expect(early.cause.bytes).toBeLessThan(1.001 * late.cause.bytes);
  expect(early.cause.bytes).toBeGreaterThan(0.9 * late.cause.bytes);
});

test.each([
  ["auto", "Reduce “Layers” or “Width” (under More)."],
  ["width,seed", "Reduce “Width”."],
  ["seed", "The figure's author must reduce layers or width."],
])("with the controls %s, advice names only those that the figure shows", async (controls, advice) => {
  const early = await refusalOf(
    `growth&stack=transformer&layers=4096&width=1024&placements=pre&controls=${controls}`,
    "early",
  );
  expect(early.message.split(" MiB. ")[1]).toBe(advice);
});

test.each([
  ["growth&input=[[1,0],[0,0]]&input-length=2", /^Row 2 of “Your own input” is all zeros/],
  ["block&input=[[1,2],[3,nan]]", /^“Your own input”: row 2, column 2: "nan" is not a finite number\.$/],
  ["gradients&heads=5", /^“Heads” \(5\) must divide width \(64\)\.$/],
  ["designer&width=6&positions=rope", /^“Positions” "rope" turns pairs of channels/],
  ["stability&text=short", /^“Text” must have at least 66 characters, got 5/],
  ["train&text=short", /^“Text” must have at least 66 characters, got 5/],
])("the engine's refusal of %s names its control, and no function", async (query, message) => {
  const late = await refusalOf(query, "late");
  expect(late).toMatchObject({ message: expect.stringMatching(message), code: late.cause.code });
  expect(late.cause.message).toMatch(/^[a-z]\w+: /);
});
