import { cross, sort } from "d3-array";
import { type Frame, formatFixed, formatTick, lineChart, sentences, textMark } from "../../kit/charts/index.ts";
import { type Figure, literal, type Panel } from "../../kit/index.ts";
import { fixedFact, tableOf } from "../../kit/numbers-shown.ts";
import { type Field, fieldOf, unasked, worked } from "../../kit/result-field.ts";
import { type Probe, probeOptions, type Result } from "./compute.ts";
import { NORMS, type Settings } from "./options.ts";
import { drawFaceOn, drawScene, INKS } from "./scene.ts";
import { length, type Vector } from "./space.ts";

const SCENE_HEIGHT = 380;
const FIELDS = ["vector", "centred", "output", "kept", "passed"] as const;
const AXES = [0, 1, 2];

const size = (vector: Vector) => formatFixed(length(vector));
const square = (frame: Frame) => ({ ...frame, height: Math.min(frame.height, frame.width) });

function story({ vector, centred, output, kept, passed, factor }: Probe, { norm, gradient }: Settings): string {
  const entries = `(${output.map((entry) => formatFixed(entry)).join(", ")})`;
  if (norm === "dyt")
    return `DyT squeezes each entry on its own into the box from −1 to 1, which gives ${entries}. It throws no direction of the gradient away, but damps each entry, the more the nearer it is to a wall: of a gradient of length ${size(gradient)}, ${size(passed)} passes back.`;
  const way =
    length(centred) > length(output) ? "pulls it in to" : length(centred) > 0 ? "pushes it out to" : "leaves it at";
  const moves = `${way} length ${size(output)}`;
  return sentences(
    norm === "layer"
      ? `LayerNorm drops the vector onto the plane where entries sum to zero, where it is ${size(centred)} long, and ${moves}.`
      : `RMSNorm keeps the direction of the vector, which is ${size(vector)} long, and ${moves}.`,
    length(output) < 1.7
      ? "That is short of √3, because so short a vector is outweighed by the norm's ε. Part of the gradient may be thrown away."
      : `A move ${norm === "layer" ? "off the plane or " : ""}along the radius would change nothing, so that part of the gradient is thrown away.`,
    length(kept) > 0
      ? `The rest, of length ${size(kept)}, is multiplied by ${formatFixed(factor)} and passed back.`
      : "Here that is all of it, and nothing passes back.",
    "The turning scene foreshortens; the flat picture does not.",
  );
}

function squeezePanel(probe: Probe, sweep: Probe[]): Panel {
  // tanh is odd, so each measured entry gives two points of the curve.
  const entries = [probe, ...sweep].flatMap(({ vector, output }) =>
    cross(AXES, [-1, 1], (axis, sign) => ({ x: sign * Number(vector[axis]), y: sign * Number(output[axis]) })),
  );
  const curve = sort(entries, ({ x }) => x);
  const points = probe.vector.map((x, axis) => ({
    x,
    y: probe.output[axis] as number,
    style: { colour: INKS.output },
  }));
  return {
    title: "Each entry on its own",
    summary: `The entries ${probe.vector.map(formatTick).join(", ")} become ${probe.output.map((entry) => formatFixed(entry)).join(", ")}.`,
    span: "half",
    height: SCENE_HEIGHT,
    draw: (frame) =>
      lineChart(square(frame), {
        x: { label: "Entry of the input" },
        y: { label: "Entry of the output", min: -1, max: 1 },
        series: [{ label: "", style: { colour: INKS.output }, x: curve.map(({ x }) => x), y: curve.map(({ y }) => y) }],
        points,
        marks: ({ toX, toY }) =>
          points.map(({ x, y, style }, axis) => textMark(`x${"₁₂₃"[axis]}`, toX(x) - 16, toY(y), style)),
      }),
  };
}

function shrinkPanel(probe: Probe, sweep: Probe[]): Panel {
  const [x, y] = [sweep.map(({ vector }) => length(vector)), sweep.map(({ passed }) => length(passed))];
  const style = { colour: INKS.passed };
  // A logarithmic axis has no place for zero.
  const log = y.every((passed) => passed > 0);
  return {
    title: "What passes back, as the vector grows",
    summary: `Along this direction, from ${formatFixed(y[0] ?? 0)} at length 0.1 to ${formatFixed(y.at(-1) ?? 0)} at length 10.`,
    height: 180,
    holdsAxis: true,
    draw: (frame) =>
      lineChart(frame, {
        x: { label: "Length of the input (log scale)", log: true },
        y: { label: "Gradient passed back", log, min: log ? undefined : 0 },
        series: [{ label: "", style, x, y }],
        points: [{ x: length(probe.vector), y: length(probe.passed), style }],
      }),
  };
}

export function normFigure(result: Result, settings: Settings, change: (to: Partial<Settings>) => void): Figure {
  const [probe, ...sweep] = result.probes as [Probe, ...Probe[]];
  const probes = fieldOf(result).at("probes");
  const { norm, gradient, backward } = settings;
  const scene: Panel = {
    title: `${NORMS[norm]} in three dimensions`,
    summary: `A vector of length ${size(probe.vector)} becomes one of length ${size(probe.output)}.`,
    span: backward ? "half" : "full",
    height: SCENE_HEIGHT,
    interactive: true,
    holdsAxis: false,
    draw: (frame) => drawScene(square(frame), probe, settings, change),
  };
  const faceOn: Panel = {
    title: norm === "layer" ? "The plane from above, true to scale" : "The arrows' own plane, true to scale",
    summary: `Of the gradient, ${size(probe.kept)} lies along the circle and is kept, and ${size(probe.passed)} passes back.`,
    span: "half",
    height: SCENE_HEIGHT,
    draw: (frame) => drawFaceOn(square(frame), probe, settings),
  };
  const lengthOf = (name: (typeof FIELDS)[number]) => worked(length(probe[name]), "length", probes.at(0).at(name));
  const lengths: Record<string, Field<number>> = {
    Input: lengthOf("vector"),
    Output: lengthOf("output"),
    Gradient: unasked(length(gradient)),
    ...(norm === "dyt" ? {} : { Kept: unasked(length(probe.kept)), "Multiplied by": unasked(probe.factor) }),
    "Passed back": lengthOf("passed"),
  };
  return {
    panels: backward
      ? [scene, norm === "dyt" ? squeezePanel(probe, sweep) : faceOn, shrinkPanel(probe, sweep)]
      : [scene],
    caption: backward ? story(probe, settings) : scene.summary,
    facts: backward ? Object.entries(lengths).map(([label, field]) => fixedFact(label, field)) : [],
    table: () =>
      tableOf(
        FIELDS.flatMap((name) => AXES.map((axis) => `${name} ${axis + 1}`)),
        probes.entries().map(({ field }) => FIELDS.flatMap((name) => AXES.map((axis) => field.at(name).at(axis)))),
      ),
    code: () => `for (const probe of lab.probeNorm(${literal(probeOptions(settings))})) console.log(probe);`,
  };
}
