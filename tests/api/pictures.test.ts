import { defaultText, load } from "normlab";
import { describe, expect, test } from "vitest";

const lab = await load();
const dot = (a, b) => a.reduce((sum, entry, index) => sum + entry * b[index], 0);
const length = (a) => Math.hypot(...a);
const near = (values, digits = 9) => Array.from(values, (value) => expect.closeTo(value, digits));
const batch = { inputs: [[1, 4, 2, 1, 4, 3]], targets: [[4, 2, 1, 4, 3, 0]] };
const small = { vocab: 5, context: 6, layers: 4, width: 8, heads: 2, dtype: "f64" } as const;

describe("probeNorm", () => {
  const [vector, gradient] = [
    [2.4, -0.4, 1.2],
    [0.3, 1, -0.2],
  ];
  const forward = {
    layer: (x) => lab.layerNorm(x).data,
    rms: (x) => lab.rmsNorm(x).data,
    dyt: (x) => x.map((entry) => Math.tanh(0.5 * entry)),
  };

  test.each(["layer", "rms", "dyt"])("%s gives the norm's output, and the gradient of finite differences", (norm) => {
    const [{ output, passed }] = lab.probeNorm({ vectors: [vector, [9, 1, 1]], gradient, norm });
    const nudged = (axis, by) => dot(gradient, forward[norm](vector.with(axis, vector[axis] + by)));
    expect(output).toEqual(near(forward[norm](vector)));
    expect(passed).toEqual(
      near(
        [0, 1, 2].map((axis) => (nudged(axis, 1e-5) - nudged(axis, -1e-5)) / 2e-5),
        8,
      ),
    );
  });

  test("LayerNorm throws away two directions and RMSNorm one, and the rest shrinks as the vector grows", () => {
    const vectors = [vector, vector.map((entry) => 10 * entry)];
    const [[layer, far], [rms]] = ["layer", "rms"].map((norm) => lab.probeNorm({ vectors, gradient, norm }));
    expect([dot(layer.kept, [1, 1, 1]), dot(layer.kept, vector), dot(rms.kept, vector)]).toEqual(near([0, 0, 0], 4));
    expect(dot(rms.kept, [1, 1, 1])).toBeGreaterThan(0.5);
    // What is kept is a projection of the gradient.
    expect(dot(layer.kept, gradient)).toBeCloseTo(dot(layer.kept, layer.kept), 4);
    expect(length(layer.passed) / length(far.passed)).toBeCloseTo(10, 3);
  });

  test("a zero gradient passes as zero, and a vector of another size is refused", () => {
    expect(lab.probeNorm({ vectors: [vector], gradient: [0, 0, 0] })[0].passed).toEqual(near([0, 0, 0]));
    expect(() => lab.probeNorm({ vectors: [[1, 2]], gradient })).toThrow("vectors[0] must have 3 entries");
  });
});

describe("streamWalk", () => {
  test.each(lab.catalogue().map(({ name }) => name))("%s passes through x at every boundary", (placement) => {
    using model = lab.createModel({ ...small, placement });
    const { start, moves } = lab.streamWalk(model, batch.inputs[0]);
    const lengths = model.hiddenStates(batch).boundaries.map(({ data }) => length(data.slice(-small.width)));
    expect([start, ...[0, 1, 2, 3].map((block) => moves.findLast((move) => move.block === block).length)]).toEqual(
      near(lengths),
    );
  });

  const walkOf = (program: string) => {
    using model = lab.createModel({ ...small, layers: 1, placement: { program } });
    return lab.streamWalk(model, batch.inputs[0]);
  };

  test("a move has the length, distance and turn that its operation gives", () => {
    const { start, moves } = walkOf("x = -(2 * x)");
    expect(
      moves.map(({ length, distance, cosineWithStart }) => [length / start, distance / start, cosineWithStart]),
    ).toEqual([near([2, 1, 1]), near([2, 4, -1])]);
    expect(moves.map(({ turn }) => turn)).toEqual(near([0, Math.PI], 7));
  });

  test("each kind of function is one kind of move", () => {
    const { moves } = walkOf("x = norm(erf(relu(sigmoid(tanh(x + ffn(x))))) / 2)");
    expect(moves.map(({ kind }) => kind)).toEqual(["update", "curve", "curve", "curve", "curve", "scale", "norm"]);
  });

  test.each([0, 1, 2, 3, 4])(
    "pre-norm walks outwards and turns less; post-norm forgets its start (seed %i)",
    (seed) => {
      const [pre, post] = ["pre", "post"].map((placement) => {
        using run = lab.train({ text: defaultText, model: { placement, layers: 12, width: 64, heads: 4, seed } });
        return lab.streamWalk(run, run.guesses().inputs);
      });
      const turned = (moves) => moves.reduce((sum, { turn }) => sum + turn, 0);
      expect(pre.moves.at(-1).length).toBeGreaterThan(2 * pre.start);
      expect(turned(pre.moves.slice(-6))).toBeLessThan(0.7 * turned(pre.moves.slice(0, 6)));
      expect(post.moves.at(-1).length).toBeCloseTo(8, 2);
      expect(Math.abs(post.moves.at(-1).cosineWithStart)).toBeLessThan(0.4);
    },
  );
});

describe("gradientRoads", () => {
  const placements = [
    ...lab.catalogue().map(({ name }) => name),
    { inputNorm: true, branchNorm: true, sumNorm: true, learnedScale: "channel" },
    {
      program:
        "int = x\nx = learned(l == 0) * int + x + attention(norm(x)) + attention(x) - detach(x) * sigmoid(linear(x, 1))",
    },
    { program: "x = F(norm(x))" },
  ];

  test.each(placements)("measures a trained %j as the core does, and closing changes no forward pass", (placement) => {
    using model = lab.createModel({ ...small, placement, qkNorm: true, bias: true });
    for (let step = 0; step < 2; step++) model.step(batch, { learningRate: 0.03 });
    const { loss, streamGradient } = model.profile(batch);
    const [open, closed] = ["open", "closed"].map((branches) => lab.gradientRoads(model, batch, { branches }));
    // The junction at a boundary is x, which a profile follows.
    const ofX = open.boundaryJunctions.map((junction) => open.totals[junction] * streamGradient.at(-1));
    expect(ofX).toEqual(
      near(
        streamGradient.map((each) => each * open.totals[open.boundaryJunctions.at(-1)]),
        8,
      ),
    );
    expect([open.loss, closed.loss]).toEqual([loss, loss]);
    expect(closed.junctions).toEqual(open.junctions);
    const sublayers = closed.totals.filter((_, index) => ["attention", "ffn"].includes(closed.junctions[index].verb));
    expect(new Set(sublayers)).toEqual(new Set([0]));
  });

  const TWO_STREAMS = "y = x\nfor l in range(L):\n  for F in attention, ffn: y = y + F(norm(y))\nx = norm(y)";
  const boundariesOf = (placement, branches = "open") => {
    using model = lab.createModel({ ...small, eps: 1e-12, placement });
    return lab.gradientRoads(model, batch, { branches }).boundaries;
  };

  test.each(["hyper", { program: TWO_STREAMS }])("%j starts as pre-norm, and delivers what that does", (placement) => {
    expect(boundariesOf(placement)).toEqual(near(boundariesOf("pre"), 7));
    expect(boundariesOf(placement, "closed")).toEqual(near([1, 1, 1, 1, 1]));
  });

  test("with no skip path, closed branches deliver exactly nothing", () => {
    expect(boundariesOf({ program: "x = F(norm(x))" }, "closed")).toEqual([0, 0, 0, 0, 1]);
  });

  test("a long program is measured as it stands", () => {
    const program = `x = x + F(norm(x))\n${"x = (x + x + x + x) / 4\n".repeat(60)}`;
    expect(boundariesOf({ program })).toEqual(near(boundariesOf("pre")));
  });

  test("where nothing reads x, profiles and monitors also give the gradient of all streams", async () => {
    const [two, pre] = [{ program: TWO_STREAMS }, "pre"].map((placement) =>
      lab.train({ text: defaultText, steps: 2, monitor: true, model: { layers: 3, width: 8, placement } }),
    );
    const [[own], [usual]] = [await Array.fromAsync(two), await Array.fromAsync(pre)];
    expect(own.monitor.allStreamsGradient).toEqual(near(usual.monitor.streamGradient, 6));
    expect(two.profile().allStreamsGradient).toEqual(near(pre.profile().streamGradient, 6));
    expect([usual.monitor, pre.profile()].filter((each) => "allStreamsGradient" in each)).toEqual([]);
    using again = await lab.resume(two.save(), { text: defaultText });
    expect(again.history).toEqual(two.history);
    for (const run of [two, pre]) run.dispose();
  });

  test("a blend sends each value its weight's share, even a value that it reads twice", () => {
    using model = lab.createModel({
      ...small,
      layers: 1,
      placement: { program: "x = blend(vector([1, -3, 4]), [x, x, x])" },
    });
    const { wires, boundaries } = lab.gradientRoads(model, batch);
    expect([wires[1], boundaries]).toEqual([near([1, 3, 4]), near([2, 1])]);
  });

  test("a wire carries one reader's share: pre-norm's sum passes all of it on, and its branch adds its own", () => {
    using model = lab.createModel({ ...small, layers: 1 });
    const { junctions, wires, totals } = lab.gradientRoads(model, batch);
    expect(junctions.slice(0, 4).map(({ verb, road }) => `${verb} ${road}`)).toEqual([
      "input skip",
      "norm branch",
      "attention branch",
      "sum skip",
    ]);
    const taps = ["input", "blocks.0.sum1.output", "blocks.0.output"];
    const [all, skip, last] = Object.values(model.trace(batch, { taps, gradients: true }).gradients).map(
      ({ data }) => data,
    );
    expect(wires[3]).toEqual([totals[3], totals[3]]);
    expect(wires[1][0]).toBeCloseTo(length(all.map((entry, index) => entry - skip[index])) / length(last), 9);
  });

  test.each([
    [6, 0.14],
    [24, 3e-5],
    [96, 9e-20],
  ])(
    "the skip path of %i layers delivers exactly 1 under pre-norm, and about %d under post-norm",
    (layers, expected) => {
      const delivered = (placement, seed) => {
        using run = lab.train({ text: defaultText, model: { placement, layers, width: 64, heads: 4, seed } });
        const { inputs, targets } = run.guesses();
        return lab.gradientRoads(run, { inputs: [inputs], targets: [targets] }, { branches: "closed" }).boundaries[0];
      };
      expect(delivered("pre", 0)).toBe(1);
      const [, median] = [0, 1, 2].map((seed) => Math.log10(delivered("post", seed))).sort((a, b) => a - b);
      expect(Math.abs(median - Math.log10(expected))).toBeLessThan(1);
    },
  );
});

test("insideAttention agrees with the core's own statistics", () => {
  using model = lab.createModel(small);
  const { heads, similarity } = lab.insideAttention(model, batch.inputs[0]);
  const profile = model.profile(batch);
  expect(similarity.map(({ mean }) => mean)).toEqual(near(profile.tokenSimilarity));
  expect(heads.map((own) => Math.max(...own.map(({ maxScore }) => maxScore)))).toEqual(near(profile.maxAttentionLogit));
  const { weights, stripe } = heads[2][1];
  expect(weights.map((row, query) => row.slice(0, query + 1).reduce((a, b) => a + b))).toEqual(near(Array(6).fill(1)));
  // Tokens 3 and 4 repeat tokens 0 and 1.
  expect(stripe).toBeCloseTo((weights[3][1] + weights[4][2]) / 2, 12);
  expect(() => lab.insideAttention(model, [9])).toThrow("insideAttention: tokens[0] must be an integer from 0 to 4");
  expect(() => lab.insideAttention({}, [1])).toThrow("must be a model or a training run");
});

test("learnedWiring gives each learned value, and each blend's mean weights with their sources", () => {
  const program = "x = blend(cat([learned([0.25, 2]), mean(x)]), [x, ffn(x), x])";
  using model = lab.createModel({ ...small, layers: 1, placement: { program } });
  const { learned, blends } = lab.learnedWiring(model, batch.inputs[0]);
  const { mean } = lab.summarize(model.hiddenStates(batch).boundaries[0]);
  const ffn = lab
    .circuit({ program }, { layers: 1, width: small.width })
    .operations.findIndex(({ verb }) => verb === "ffn");
  expect(learned).toEqual([{ name: "blocks.0.learned1", block: 0, line: 1, column: 16, values: [0.25, 2] }]);
  expect(blends).toMatchObject([{ name: "blocks.0.blend1", weights: near([0.25, 2, mean]), sources: [0, ffn, 0] }]);
});

describe("stuckCalls", () => {
  const stuckIn = (placement, more = {}) =>
    lab.stuckCalls({ ...small, ...more, placement }).filter((call) => call.class === "sublayer");

  test.each([
    ["y = x + F(norm(x))", "unconnected"],
    ["x = x + F(norm(x), gain=0)", "no gradient"],
    ["x = x + detach(F(norm(x)))", "no gradient"],
    ["x = x + learned(0) * F(norm(x), out_gain=0)", "no gradient"],
  ])("every sublayer of %j is stuck: %s", (program, reason) => {
    for (const bias of [false, true].slice(0, program.includes("learned") ? 1 : 2))
      expect(stuckIn({ program }, { bias }).map((call) => call.reason)).toEqual(Array(8).fill(reason));
  });

  test("what starts silent but can wake is not stuck, and no preset's sublayer is", () => {
    const placements = [{ program: "x = x + F(norm(x), out_gain=0)" }, ...lab.catalogue().map(({ name }) => name)];
    expect(placements.filter((placement) => stuckIn(placement).length > 0)).toEqual([]);
  });
});
