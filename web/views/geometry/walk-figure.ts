import { extent, max, range, sum } from "d3-array";
import { nothing, svg } from "lit";
import {
  colours,
  drawing,
  type Frame,
  formatFixed,
  formatNumber,
  type Look,
  lineChart,
  sentences,
  withLooks,
} from "../../kit/charts/index.ts";
import { type Figure, literal, type Panel, textCode, variable } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { fieldOf, type WithField } from "../../kit/result-field.ts";
import { type Result, runOptions } from "./compute.ts";
import { fanOf, type Leaf } from "./fan.ts";
import { arrow, type Label, labels, type Point, pathThrough } from "./marks.ts";
import type { Settings } from "./options.ts";

type Run = WithField<Result["walks"][number]> & Look & { leaves: Leaf[] };

const MARGIN = { across: 34, down: 26 };
const degrees = (radians: number) => `${formatFixed((radians * 180) / Math.PI, 0)}°`;
const turnsOf = ({ moves }: Run) =>
  moves.filter(({ kind, turn }) => kind === "update" && !Number.isNaN(turn)).map(({ turn }) => turn);

function boundsOf(runs: Run[], radius: number) {
  const reached = runs.flatMap(({ leaves, start }): Point[] => [[-start || 0, 0], ...leaves.map(({ to }) => to)]);
  const points: Point[] = [[-radius, -radius], [radius, radius], ...reached];
  const [[left = 0, right = 0], [top = 0, bottom = 0]] = [extent(points, ([x]) => x), extent(points, ([, y]) => y)];
  return { x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

/** All fans of a figure have one scale, and their centres are level. `radius` is √d. */
function drawFan(frame: Frame, run: Run, runs: Run[], radius: number) {
  const [own, all] = [boundsOf([run], radius), boundsOf(runs, radius)];
  const scale = Math.min(
    (frame.width - 2 * MARGIN.across) / (max(runs, (each) => boundsOf([each], radius).width) as number),
    (frame.height - 2 * MARGIN.down) / all.height,
  );

  const place = ([x, y]: Point): Point => [
    frame.width / 2 + scale * (x - own.x),
    frame.height / 2 + scale * (y - all.y),
  ];
  const [origin, { colour }] = [place([0, 0]), run.style];
  const leaves = run.leaves.map(({ move, from, to }) => ({ move, from: place(from), to: place(to) }));
  const [first, last] = [leaves[0], leaves.at(-1)];
  const triangles = leaves.map(
    ({ move, from, to }) => svg`<path data-mark="triangle" d="${pathThrough([origin, from, to])}z" fill=${colour}
      fill-opacity=${0.02 + 0.3 * Math.max(0, move.cosineWithStart || 0)} stroke=${colour} stroke-opacity="0.3"
      stroke-width="0.75" stroke-linejoin="round" />`,
  );
  const moves = leaves.map(({ move, from, to }) =>
    move.kind === "update" ? arrow(from, to, colour, 2.25) : arrow(from, to, colours.text, 1.25),
  );
  const note = (text: string, at: Point, ink: string): Label => ({ text, at, awayFrom: origin, colour: ink });
  const [update, norm] = ["update", "norm"].map((kind) =>
    leaves.findLast(({ move }) => move.kind === kind && move.block === 0),
  );
  const halfway = ({ from, to }: Leaf): Point => [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];
  const ending = leaves.length < run.moves.length ? `block ${(last?.move.block ?? 0) + 1}` : "end";
  const names = [
    first && note(`start: ${formatNumber(run.start, 3)}`, first.from, colours.text),
    last && note(`${ending}: ${formatNumber(last.move.length, 3)}`, last.to, colours.text),
    update && note("update", halfway(update), colour),
    norm && note("norm", norm.from, colours.text),
    note(`√d = ${formatNumber(radius, 3)}`, place([-0.3 * radius, 0.95 * radius]), colours.muted),
  ].filter((label) => label !== undefined);
  return drawing(
    frame,
    svg`<circle cx=${origin[0]} cy=${origin[1]} r=${scale * radius} fill="none" stroke=${colours.muted}
        stroke-dasharray="2 4" />
      ${triangles}${first ? arrow(origin, first.from, colours.muted, 1.25) : nothing}${moves}
      <circle cx=${origin[0]} cy=${origin[1]} r="2.5" />
      ${labels(
        names,
        frame,
        leaves.map(({ from, to }) => [from, to]),
      )}`,
  );
}

function story(run: Run): string {
  const { label, start, moves } = run;
  const [end, turns] = [moves.at(-1), turnsOf(run)];
  const lost = moves.find(({ length }) => !Number.isFinite(length));
  if (lost) return `${label} overflowed in block ${lost.block + 1}.`;
  if (!end) return `${label} leaves x as it is in every block, at length ${formatFixed(start)}.`;
  const [early, late] = [turns.slice(0, 2), turns.slice(-2)].map((pair) => degrees(sum(pair) / pair.length));
  const direction = Number.isNaN(end.cosineWithStart)
    ? "a stream of length 0 has no direction to compare"
    : `ends ${degrees(Math.acos(end.cosineWithStart))} from where it began`;
  return sentences(
    `${label} goes from length ${formatFixed(start, 1)} to ${formatFixed(end.length, 1)}, and ${direction}.`,
    turns.length >= 4 && `Its first two turns average ${early}, and its last two ${late}.`,
  );
}

/** Before the first move the cosine is 1, which no field holds. */
function atBoundaries({ moves, field }: Run, layers: number) {
  const lastMoves = range(-1, layers).map((block) => moves.findLastIndex((move) => move.block <= block));
  const fields = lastMoves.map((index, block) =>
    index < 0 ? undefined : field.at("moves").at(index).at("cosineWithStart").placed({ name: "Block", at: block }),
  );
  return { y: fields.map((cosine) => cosine?.value ?? 1), fieldAt: (block: number) => fields[block] };
}

export function walkFigure(result: Result, settings: Settings): Figure {
  const runs = withLooks(fieldOf(result).at("walks").entries()).map((run) => ({ ...run, leaves: fanOf(run) }));
  const fans = runs.map(
    (run): Panel => ({
      title: run.label,
      summary: story(run),
      span: (["full", "half", "third"] as const)[runs.length - 1],
      height: 340,
      holdsAxis: false,
      draw: (frame) =>
        drawFan({ ...frame, height: Math.min(frame.height, 0.85 * frame.width) }, run, runs, Math.sqrt(settings.width)),
    }),
  );
  const series = runs.map((run) => ({ label: run.label, style: run.style, ...atBoundaries(run, settings.layers) }));
  const memory: Panel = {
    title: "How much of its first direction is left",
    summary: series
      .map(({ label, y }) => {
        const cosine = Number(y.at(-1));
        return `${label} ends ${Number.isNaN(cosine) ? "with no direction" : `at a cosine of ${formatFixed(cosine)}`}.`;
      })
      .join(" "),
    height: 190,
    holdsAxis: true,
    draw: (frame) =>
      lineChart(frame, {
        x: { label: "Block", integer: true },
        y: {
          label: "Cosine: 1 is the same direction, 0 a right angle",
          min: Math.min(0, ...series.flatMap(({ y }) => y).filter(Number.isFinite)),
          max: 1,
        },
        series,
      }),
  };
  const calls = settings.placements.map((placement) => ({
    ...runOptions(settings, placement),
    text: variable("text"),
  }));
  return {
    panels: [...fans, memory],
    caption: sentences(
      `One token's updates in ${settings.width} dimensions, head to tail.`,
      ...runs.map(story),
      "Each triangle is true to scale, but turns in many dimensions do not add up: only the shading and the chart show how much of the start is left.",
      runs.some(({ leaves, moves }) => leaves.length < moves.length) && "A fan stops before it would close.",
    ),
    table: () =>
      tableOf(
        ["Placement", "Block", "Move", "Length after", "Distance", "Turn (radians)", "Cosine with the start"],
        runs.flatMap((run) =>
          run.field
            .at("moves")
            .entries()
            .map(({ block, kind, field }) => [
              run.label,
              block + 1,
              kind,
              ...(["length", "distance", "turn", "cosineWithStart"] as const).map((name) => field.at(name)),
            ]),
        ),
      ),
    code: () => `${textCode(settings.text)}
for (const options of ${literal(calls)}) {
  const run = lab.train(options);
  console.log(lab.streamWalk(run, run.guesses().inputs));
  run.dispose();
}`,
  };
}
