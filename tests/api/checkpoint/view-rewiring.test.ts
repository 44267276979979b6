import { describe, expect, test } from "vitest";
import { computeLink } from "../../../bindings/figures/headless.ts";
import * as edits from "../../../web/kit/checkpoints/edits.ts";
import { readBlocks } from "../../../web/views/checkpoint/edit-buttons.ts";
import { simd as lab } from "../engines.ts";
import { modelFiles, neverFitting, runCall } from "../run-view.ts";
import { checkpoints, tiny } from "./files.ts";

describe("the usual edits", () => {
  const config = { vocab: 9, context: 5, layers: 4, width: 8, heads: 2, dtype: "f64", init: "xavier" } as const;
  const batch = { inputs: [[1, 5, 2, 8, 3]] };

  function distance(placement: string, edit: (own: string) => string, body: string, last = "x = final_norm(x)") {
    using model = lab.createModel({ ...config, placement });
    // Fresh norms are all alike, and would hide a wrong one.
    const varied = Object.entries(model.parameters()).map(([name, { shape, data }], index) => [
      name,
      { shape, data: data.map((value, at) => value + 0.3 * Math.sin(index + at)) },
    ]);
    model.setParameters(Object.fromEntries(varied));
    const [own, edited, byHand] = [
      model.program,
      edit(model.program),
      `for l in range(L):\n${body.replace(/^/gm, "    ")}\n${last}`,
    ].map((program) => {
      using rewired = model.rewire(program);
      return rewired.forward(batch).data;
    });
    const gap = (a, b) => Math.max(...a.map((value, at) => Math.abs(value - b[at])));
    expect(gap(own, edited)).toBeGreaterThan(1e-3);
    return gap(edited, byHand);
  }

  const POST = "x = b.norm1(x + b.attention(x))\nx = b.norm2(x + b.ffn(x))";
  test.each<[string, (own: string) => string, string, string?]>([
    ["drop", (own) => edits.dropBlocks(own, [0, 2]), "if l % 2: x = blocks[l](x)"],
    ["swap", (own) => edits.swapBlocks(own, 0, 3, 4), "x = blocks[[3, 1, 2, 0][l]](x)"],
    [
      "swap twice",
      (own) => edits.swapBlocks(edits.swapBlocks(own, 0, 3, 4), 0, 1, 4),
      "x = blocks[[1, 3, 2, 0][l]](x)",
    ],
    ["repeat", (own) => edits.repeatBlock(own, 1), "x = blocks[l](x)\nif l == 1: x = blocks[l](x)"],
    [
      "run in parallel",
      (own) => edits.runInParallel(own, 1),
      "if l == 1: x = blocks[1](x) + blocks[2](x) - x\nelif l != 2: x = blocks[l](x)",
    ],
    [
      "run two pairs in parallel",
      (own) => edits.runInParallel(edits.runInParallel(own, 0), 2),
      "if l % 2: x = blocks[l - 1](x) + blocks[l](x) - x",
    ],
    ["move the norms", edits.moveNorms, `b = blocks[l]\n${POST}`],
    [
      "remove a norm everywhere",
      (own) => edits.removeNorm(own, "b.norm2"),
      "b = blocks[l]\nx = x + b.attention(b.norm1(x))\nx = x + b.ffn(x)",
    ],
    ["remove the final norm", (own) => edits.removeNorm(own, "final_norm"), "x = blocks[l](x)", ""],
    ["zero a channel", (own) => edits.zeroChannel(own, 2), "x = blocks[l](x) * vector([1, 1, 0, 1, 1, 1, 1, 1])"],
    [
      "drop, swap, move the norms and remove one from a block",
      (own) => edits.removeNorm(edits.moveNorms(edits.swapBlocks(edits.dropBlocks(own, [3]), 0, 1, 4)), "b.norm2", 2),
      `b = blocks[[1, 0, 2, 3][l]]\nif l < 2:\n${POST.replace(/^/gm, "    ")}\nif l == 2:\n    x = b.norm1(x + b.attention(x))\n    x = x + b.ffn(x)`,
    ],
  ])("%s gives what a program written by hand does", (_, edit, body, last) => {
    expect(distance("pre", edit, body, last)).toBeLessThan(1e-10);
  });

  test("follow the reader's own indents and comments", () => {
    const typed =
      "# mine\r\nfor l in range(L):  # each\r\n\tb = blocks[l]\r\n\r\n# whole\r\n\tx = b(x)\r\nx = final_norm(x)\r\n";
    expect(distance("pre", () => edits.dropBlocks(typed, [0, 2]), "if l % 2: x = blocks[l](x)")).toBeLessThan(1e-10);
  });

  test("give nothing where they have no place", () => {
    using post = lab.createModel({ ...config, placement: "post" });
    expect(edits.moveNorms(post.program)).toBeUndefined();
    expect(edits.swapBlocks("for l in range(L):\n    x = blocks[L - 1 - l](x)", 0, 1, 4)).toBeUndefined();
  });

  test("read a list of blocks as people write it", () => {
    expect(readBlocks(" 8, 2 – 4 and 11; 3", 12)).toEqual([1, 2, 3, 7, 10]);
    for (const text of ["", "0", "13", "5-2", "2.5", "last"])
      expect(() => readBlocks(text, 12)).toThrow("from 1 to 12");
  });
});

describe("a rewiring in the link", () => {
  const { config, weights } = tiny("gpt2");
  const files = modelFiles({ modelA: "gpt2" });
  const own = lab.describeCheckpoint({ config }).program;
  const linkTo = (program: string) =>
    `view=checkpoint&model-b=none&text=the+thin+tern&charts=all&block-a=1&${new URLSearchParams({ "program-a": program })}`;

  test.each([
    ["moved norms", edits.moveNorms(own)],
    ["a dropped block", edits.dropBlocks(own, [0])],
    ["a repeated block", edits.repeatBlock(own, 0)],
  ])("with %s is measured beside the original, held and streamed", async (_, program) => {
    const { result, figure } = await computeLink(lab, linkTo(program), { files });
    const [before, after] = result.models;
    using model = await lab.loadCheckpoint({ config, weights });
    using rewired = model.rewire(program);
    const batch = { inputs: [before.tokens.ids] };
    for (const [shown, source] of [
      [before, model],
      [after, rewired],
    ]) {
      expect(shown.trained).toEqual({ profile: source.profile(batch), skips: await source.skipBlocks(batch) });
      expect(shown.guesses).toMatchObject(source.predictions(batch)[0]);
    }
    expect(after).toMatchObject({ rewiring: program, twin: null });
    const losses = [before, after].map(({ trained }) => trained.profile.loss.toPrecision(3));
    expect(figure.caption).toContain(`Rewiring takes the loss of Your gpt2 from ${losses.join(" to ")}.`);
    expect([figure.caption, ...figure.panels.map(({ summary }) => summary)].join()).not.toMatch(/undefined|NaN/);
    expect((await runCall(lab, figure.code(), `${checkpoints}gpt2`)).at(-1)).toEqual(Object.values(after.trained));

    const streamed = await computeLink(neverFitting(lab), linkTo(program), { files });
    expect(streamed.result.models[1]).toEqual({ ...after, isStreamed: true });
    expect((await runCall(lab, streamed.figure.code(), `${checkpoints}gpt2`)).at(-1)[0]).toMatchObject(after.trained);
  });

  test("with a mistake is refused by its line", async () => {
    const refusal = computeLink(lab, linkTo(own.replace("b.ffn", "b.fnn")), { files });
    await expect(refusal).rejects.toThrow(/^program-a: Line 4, column \d+: .*"ffn"/);
  });

  test("blocks are ranked by the loss, and the largest channel has its writer", async () => {
    const { result, figure, schema, settings } = await computeLink(lab, linkTo(""), { files });
    const [{ trained }] = result.models;
    expect(result.models).toHaveLength(1);
    // These two measures disagree here.
    const skewed = {
      ...trained,
      skips: { loss: [trained.profile.loss + 1, trained.profile.loss], outputChange: [0, 1] },
    };
    const { caption } = schema.view.present({ models: [{ ...result.models[0], trained: skewed }] }, settings, () => {});
    expect(caption).toMatch(
      /Skipping block 1 adds most to the loss, 1\.00, and 1 of the \d \(2\) can .* rests on 7 tokens, too few/,
    );
    const sizes = trained.profile.largestChannels.map(([{ value }]) => Math.abs(value));
    const { block, sublayer } = trained.profile.largestWriter[sizes.indexOf(Math.max(...sizes))];
    expect(figure.caption).toContain(
      `${sublayer === "ffn" ? "feed-forward sublayer" : sublayer} of block ${block + 1} writes most`,
    );
  });
});
