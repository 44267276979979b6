import { modelOptions } from "normlab";
import { expect, test } from "vitest";
import { tiny } from "./core-support.ts";
import { simd as lab } from "./engines.ts";

const code = (value) => `\`${JSON.stringify(value)}\``;

function valuesOf({ type, min, max, choices }) {
  if (choices) return Object.keys(choices).map(code).join(", ");
  if (type === "number") return min > 0 ? "above 0" : "0 or more";
  if (type === "placement") return "see [wirings](language.md)";
  return type === "flag" ? "`true`, `false`" : `${min} to ${max.toLocaleString("en")}`;
}

test("docs/options.md is the table of options", async () => {
  const rows = Object.entries(modelOptions).map(([name, option]) => {
    const fallback = option.required ? "required" : option.default === undefined ? "auto" : code(option.default);
    return `| \`${name}\` | ${valuesOf(option)} | ${fallback} | ${option.help} |`;
  });
  await expect(`# A model's options

<!-- Made from src/model/options.def. Refresh it with: npx vitest run tests/api/options-reference.test.ts -u -->

These are the keys of a [model config](module.md#a-transformer). The module exports the same table as \`modelOptions\`.

| Key | Values | Default | Meaning |
|---|---|---|---|
${rows.join("\n")}
`).toMatchFileSnapshot("../../docs/options.md");
});

test("every option of the table reaches the engine", () => {
  const base = { ...tiny, width: 8, positions: "rope", init: "normal" };
  const lossOf = (more) => {
    using model = lab.createModel({ ...base, ...more });
    return model.gradients({ inputs: [[0, 1, 2]], targets: [[1, 2, 3]] }).loss;
  };
  const { config } = lab.describeModel(base);
  const others = (now, { type, choices }) =>
    choices
      ? Object.keys(choices).filter((choice) => choice !== now)
      : type === "flag"
        ? [!now]
        : [now === 2 ? 1 : now * 2 || 1];
  // With RoPE the context is only a limit.
  const { placement: _, context: __, ...rest } = modelOptions;
  // These act only beside others.
  const slowed = { ropeSlowdown: 4, ropeLongWave: 9, ropeShortWave: 1 };
  const beside = {
    firstPosition: { positions: "learned" },
    qkNormSpan: { qkNorm: true },
    windowRopeBase: { window: 3 },
    ropeShortWave: slowed,
    ropeLongWave: slowed,
  };
  const unusual = { headSize: [6], firstPosition: [5], ropeShare: [0.5], ropeShortWave: [2], ropeLongWave: [20] };
  for (const [name, option] of Object.entries(rest))
    for (const value of unusual[name] ?? others(config[name], option)) {
      const before = { ...beside[name], ...(name !== "dtype" && { dtype: "f64" }) };
      if (name === "bias" || name === "qkvBias")
        expect(lab.describeModel({ ...base, [name]: true }).shapes).toHaveProperty(["blocks.0.attention.q.bias"]);
      else expect(lossOf({ ...before, [name]: value }), `${name}: ${value}`).not.toBe(lossOf(before));
    }
});
