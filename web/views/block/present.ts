import type { Summary } from "normlab";
import { formatFixed, formatPercent, placementLabel, placementStyle, plural } from "../../kit/charts/index.ts";
import type { Figure, Panel } from "../../kit/index.ts";
import { codeOfCalls, matrixFacts } from "../../kit/index.ts";
import { fixedFact, tableOf } from "../../kit/numbers-shown.ts";
import { fieldOf } from "../../kit/result-field.ts";
import { callsOf, type Result } from "./compute.ts";
import { diagram, diagramHeight } from "./diagram.ts";
import type { Settings } from "./options.ts";
import { type ClassicPlacement, formatOnWire, type Wire, wiresOf } from "./wires.ts";

const WHERE = { pre: "the norm is on the branch", post: "the norm is on the stream" };

const endOf = (wires: Wire[], index: 0 | -1) => (wires.at(index) as Wire).values;
const magnitude = (values: Summary) => formatOnWire(values.magnitude, values);
const magnitudeFact = (label: string, wire: Wire) =>
  fixedFact(label, wire.field.at("magnitude"), () => magnitude(wire.values));
const inWords = (values: Summary) =>
  `mean ${formatOnWire(values.mean, values)}, std ${formatOnWire(values.std, values)}, magnitude ${magnitude(values)}`;

function preNormStory(wires: Wire[]): string {
  const [input, output] = [endOf(wires, 0), endOf(wires, -1)];
  if (!Number.isFinite(output.magnitude)) return "Pre-norm's numbers overflowed.";
  if (wires.every(({ from, values }) => from?.kind !== "sublayer" || values.magnitude === 0))
    return "Pre-norm's branch adds nothing here, so its output is exactly its input.";
  const change = output.magnitude / input.magnitude - 1;
  const amount =
    change < 1
      ? `${change < 0 ? "down" : "up"} ${formatPercent(Math.abs(change))}`
      : `a factor of ${formatFixed(change + 1, 1)}`;
  const detail = Math.abs(change) >= 1e-4 && Number.isFinite(change) ? ` (${amount})` : "";
  return `Pre-norm adds to the stream and never rescales it: the magnitude goes from ${magnitude(input)} to ${magnitude(output)}${detail}.`;
}

function postNormStory(wires: Wire[], width: number): string {
  const output = endOf(wires, -1);
  const sqrtWidth = `√d = ${formatFixed(Math.sqrt(width), 4)}`;
  if (!Number.isFinite(output.magnitude)) return "Post-norm's numbers overflowed.";
  if (output.magnitude >= 0.99 * Math.sqrt(width))
    return `Post-norm rescales the stream itself, to mean 0, std 1 and a magnitude of about ${sqrtWidth}.`;
  return (
    `Post-norm rescales the stream itself, but reaches only ${magnitude(output)}, not ${sqrtWidth}: ` +
    "some tokens' channels barely differ, and the norm's ε keeps them from being stretched."
  );
}

export function present(result: Result, settings: Settings): Figure {
  const wires = { pre: wiresOf("pre", fieldOf(result).at("pre")), post: wiresOf("post", fieldOf(result).at("post")) };
  const magnitudes = [...wires.pre, ...wires.post].map(({ values }) => values.magnitude);
  const largest = Math.max(...magnitudes.filter(Number.isFinite));
  const wirings: ClassicPlacement[] = ["pre", "post"];
  const { tokens, width } = result.pre;

  const panel = (wiring: ClassicPlacement): Panel => ({
    title: `${placementLabel(wiring)}: ${WHERE[wiring]}`,
    summary: wires[wiring].map(({ role, formula, values }) => `${role} ${formula}: ${inWords(values)}.`).join(" "),
    span: "half",
    height: diagramHeight(wires[wiring]),
    holdsAxis: false,
    draw: (frame) => diagram(frame, wires[wiring], { colour: placementStyle(wiring).colour, largest }),
  });
  const standIn =
    settings.block === "transformer" ? "one matrix stands in for attention" : "F is a random matrix and a tanh";

  return {
    panels: wirings.map(panel),
    facts: [
      ...matrixFacts(result.inputDescription),
      magnitudeFact("Input magnitude", wires.pre[0] as Wire),
      ...wirings.map((wiring) => magnitudeFact(`${placementLabel(wiring)} output`, wires[wiring].at(-1) as Wire)),
    ],
    caption:
      `${preNormStory(wires.pre)} ${postNormStory(wires.post, width)} ` +
      `Both have the same weights and the same ${plural(tokens, "token")} of width ${width}. ` +
      `Magnitude is the mean length of a token's vector, and sets a wire's thickness. As in the textbook, ${standIn}.`,
    table: () =>
      tableOf(
        ["Wiring", "Wire", "Mean", "Std", "Magnitude"],
        wirings.flatMap((wiring) =>
          wires[wiring].map(({ formula, field }) => [
            placementLabel(wiring),
            formula,
            field.at("mean"),
            field.at("std"),
            field.at("magnitude"),
          ]),
        ),
      ),
    code: () => codeOfCalls(callsOf(settings), "sublayers"),
  };
}
