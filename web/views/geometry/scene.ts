// One vector's way through a norm: in three dimensions, and face on.
import { cross, extent } from "d3-array";
import { nothing, svg } from "lit";
import { colours, drawing, type Frame, formatFixed } from "../../kit/charts/index.ts";
import type { Probe } from "./compute.ts";
import { sceneHandle, tipHandle } from "./handles.ts";
import { arrow, dashes, type Label, labels, type Point, pathThrough } from "./marks.ts";
import type { Settings } from "./options.ts";
import type { Eye, Vector } from "./space.ts";
import { AXES, circle, depthOf, dot, eyeAt, eyeFacing, FLOOR, length, ONES, ORIGIN, plus, times } from "./space.ts";

export const INKS = {
  input: colours.text,
  output: colours.accent,
  gradient: colours["series-5"],
  passed: colours["series-4"],
};

/** √d, the length of every output of LayerNorm and RMSNorm. */
const RADIUS = Math.sqrt(3);
/** From the origin to the frame's nearest edge, unless an arrow needs more. */
const REACH = 3.3;
/** The scene draws back as the input is pulled this far, which is the end of the chart beneath. */
const LONGEST_DRAG = 10;

/** In pixels. */
const EDGE = 6;
const HINT_HEIGHT = 20;

type Project = (point: Vector) => Point;

function camera(frame: Frame, eye: Eye, tips: Vector[]) {
  const reach = Math.max(REACH, ...tips.map((tip) => length(tip) / 1.05));
  const scale = (Math.min(frame.width, frame.height) / 2 - 10) / reach;
  const project: Project = (point) => [
    frame.width / 2 + scale * dot(point, eye.right),
    frame.height / 2 - scale * dot(point, eye.up),
  ];
  return { reach, scale, project };
}

/** As near as shows the circle and these points, with room for labels. */
function closeUp({ width, height }: Frame, eye: Eye, points: Vector[]): Project {
  const span = (side: Vector) => {
    const [low = 0, high = 0] = extent([-RADIUS, RADIUS, ...points.map((point) => dot(point, side))]);
    return { middle: (low + high) / 2, size: high - low };
  };
  const [across, up] = [span(eye.right), span(eye.up)];
  const scale = Math.min((width - 70) / across.size, (height - 60) / up.size);
  return (point) => [
    width / 2 - 15 + scale * (dot(point, eye.right) - across.middle),
    height / 2 - scale * (dot(point, eye.up) - up.middle),
  ];
}

const outline = (points: Vector[], project: Project, fill = 0, stroke = 0.7) =>
  svg`<path d=${pathThrough(points.map(project))} fill=${INKS.output} fill-opacity=${fill} stroke=${INKS.output}
    stroke-opacity=${stroke} stroke-width="1.25" stroke-linejoin="round" />`;

function box(project: Project) {
  const faces = cross([0, 1, 2], [-1, 1], (axis, side) =>
    [-1, -1, 1, 1, -1].map((first, corner, turns) =>
      ORIGIN.with(axis, side)
        .with((axis + 1) % 3, first)
        .with((axis + 2) % 3, turns[(corner + 1) % 4] as number),
    ),
  );
  return faces.map((face) => outline(face, project, 0.04, 0.35));
}

function sphere(eye: Eye, project: Project) {
  const parallels = [-60, -30, 0, 30, 60].map((degrees) => {
    const latitude = (degrees * Math.PI) / 180;
    return circle(FLOOR, RADIUS * Math.cos(latitude), times(RADIUS * Math.sin(latitude), ONES));
  });
  const lines = [...parallels, ...FLOOR.map((side) => circle([side, ONES], RADIUS))];
  return [
    outline(circle([eye.right, eye.up], RADIUS), project, 0.07),
    lines.map((line) => outline(line, project, 0, 0.2)),
  ];
}

function floor(project: Project, radius: number) {
  return svg`<path d=${pathThrough(circle(FLOOR, radius).map(project))} fill=${colours.muted} fill-opacity="0.08"
    stroke=${colours.border} />${outline(circle(FLOOR, RADIUS), project, 0.05, 1)}`;
}

/** Where an arrow ends if it is not to leave the frame, as the gradient that a short vector passes back would. */
function tipWithin({ width, height }: Frame, from: Point, to: Point): Point {
  const shares = [width, height].map((size, axis) => {
    const [start, end] = [from[axis], to[axis]] as [number, number];
    const inside = Math.max(EDGE, Math.min(size - EDGE, end));
    return inside === end ? 1 : Math.max(0, (inside - start) / (end - start));
  });
  const share = Math.min(...shares);
  return share < 1 ? [from[0] + share * (to[0] - from[0]), from[1] + share * (to[1] - from[1])] : to;
}

/** The arrows that both pictures share. `input` and `gradient` are as much of each as the picture holds. */
function arrows(frame: Frame, probe: Probe, input: Vector, gradient: Vector, project: Project, backward = true) {
  const { centred, output, kept, passed } = probe;
  const [origin, from, to] = [project(ORIGIN), project(input), project(output)];
  const [arrives, stays] = [project(plus(output, gradient)), project(plus(output, kept))];
  const tip = project(plus(input, passed));
  const leaves = tipWithin(frame, from, tip);
  const cut = leaves === tip ? "" : " (cut short)";
  const loses = length(plus(gradient, kept, -1)) > 0.01 * length(gradient);
  const lost: Point = [(arrives[0] + stays[0]) / 2, (arrives[1] + stays[1]) / 2];
  const marks = svg`
    ${dashes([from, project(centred), to], colours.muted)}
    ${backward && loses ? [dashes([stays, arrives], INKS.gradient), arrow(to, stays, INKS.passed, 1.25)] : nothing}
    ${arrow(origin, from, INKS.input)}${arrow(origin, to, INKS.output, 3)}
    ${backward ? [arrow(to, arrives, INKS.gradient), arrow(from, leaves, INKS.passed, 3)] : nothing}
    <circle cx=${origin[0]} cy=${origin[1]} r="2.5" />`;
  const lines = [
    [origin, from],
    [origin, to],
    [to, arrives],
    [to, stays],
    [stays, arrives],
    [from, leaves],
  ] as const;
  return { marks, lines, origin, from, to, arrives, stays, leaves, cut, lost: loses ? lost : null };
}

export function drawScene(frame: Frame, probe: Probe, settings: Settings, change: (to: Partial<Settings>) => void) {
  const { vector, centred, output, passed } = probe;
  const { norm, gradient, backward } = settings;
  const eye = eyeAt(settings.turn, settings.tilt);
  const { reach, scale, project } = camera(frame, eye, [vector, plus(output, gradient)]);
  const { marks, lines, origin, from, to, arrives, leaves, cut } = arrows(
    frame,
    probe,
    vector,
    gradient,
    project,
    backward,
  );
  const ends = AXES.map((axis) => project(times(0.8 * reach, axis)));
  const faint = (text: string, at: Point): Label => ({ text, at, awayFrom: origin, colour: colours.muted });
  const [shadow, rim] = [project(centred), project(times(-0.7 * reach, eyeAt(settings.turn + 50, 0).right))];
  const names: Label[] = [
    { text: "input", at: from, awayFrom: origin, colour: INKS.input, weight: 600 },
    { text: "output", at: to, awayFrom: arrives, colour: INKS.output, weight: 600 },
    ...(backward ? [{ text: "gradient", at: arrives, awayFrom: to, colour: INKS.gradient, weight: 600 }] : []),
    ...(backward && length(passed) > 0
      ? [{ text: `passed back${cut}`, at: leaves, awayFrom: from, colour: INKS.passed, weight: 600 }]
      : []),
    ...(norm === "layer" ? [faint("centred", shadow), faint("entries sum to 0", rim)] : []),
    ...ends.map((end, axis) => faint(`x${"₁₂₃"[axis]}`, end)),
  ];
  const tips = [
    ...(backward
      ? [{ name: "gradient", vector: gradient, at: arrives, colour: INKS.gradient, reach: reach - RADIUS }]
      : []),
    { name: "vector", vector, at: from, colour: INKS.input, reach: Math.max(reach, LONGEST_DRAG) },
  ].map((tip) => tipHandle({ ...tip, change: (moved) => change({ [tip.name]: moved }) }, eye, scale));
  // On a phone, the other charts and the facts are off the screen during a drag.
  const readout = [
    `Length in ${formatFixed(length(vector))}`,
    `out ${formatFixed(length(output))}`,
    ...(backward ? [`passed back ${formatFixed(length(passed))}`] : []),
  ].join(", ");
  return drawing(
    frame,
    svg`${sceneHandle(frame, settings, change)}
      <g pointer-events="none">
        ${norm === "layer" ? floor(project, reach) : norm === "rms" ? sphere(eye, project) : box(project)}
        ${ends.map((end) => svg`<path d=${pathThrough([origin, end])} stroke=${colours.muted} stroke-opacity="0.45" />`)}
        ${norm === "layer" ? svg`<circle cx=${shadow[0]} cy=${shadow[1]} r="3" fill=${colours.muted} />` : nothing}
        ${marks}${labels(names, { ...frame, height: frame.height - 2 * HINT_HEIGHT }, lines)}
        <text x="0" y=${frame.height - 6 - HINT_HEIGHT} font-weight="600">${readout}</text>
        <text class="hint" x="0" y=${frame.height - 6} fill=${colours.muted}>Drag a tip, or turn the scene.</text>
      </g>${tips}`,
  );
}

/** LayerNorm's plane, or for RMSNorm the plane of the vector and the gradient. All that is drawn lies in it. */
export function drawFaceOn(frame: Frame, probe: Probe, { norm, gradient, turn }: Settings) {
  const { vector, centred, output, kept, passed } = probe;
  const eye = norm === "layer" ? eyeAt(turn, 90) : eyeFacing(vector, gradient);
  const inPlane = plus(gradient, depthOf(gradient, eye), -1);
  const project = closeUp(frame, eye, [centred, plus(output, inPlane), plus(output, kept)]);
  const { marks, lines, origin, from, to, arrives, stays, leaves, cut, lost } = arrows(
    frame,
    probe,
    centred,
    inPlane,
    project,
  );
  const sized = (name: string, measured: Vector) => `${name} ${formatFixed(length(measured))}`;
  const names: Label[] = [
    { text: sized(norm === "layer" ? "centred" : "input", centred), at: from, awayFrom: leaves, colour: INKS.input },
    { text: sized("output", output), at: to, awayFrom: stays, colour: INKS.output },
    // With its number, this label would not fit beside its own arrow on a phone.
    {
      text: (frame.width < 400 ? "passed back" : sized("passed back", passed)) + cut,
      at: leaves,
      awayFrom: from,
      colour: INKS.passed,
    },
    { text: sized("kept", kept), at: stays, awayFrom: lost ?? origin, colour: INKS.passed },
    ...(lost
      ? [
          { text: "gradient", at: arrives, awayFrom: to, colour: INKS.gradient, weight: 600 },
          { text: "thrown away", at: lost, awayFrom: leaves, colour: INKS.gradient },
        ]
      : []),
  ];
  return drawing(
    frame,
    svg`${outline(circle([eye.right, eye.up], RADIUS), project, 0.05, 1)}${marks}${labels(names, frame, lines)}`,
  );
}
