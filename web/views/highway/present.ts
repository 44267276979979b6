import { formatCount, lineChart, plural, sentences, withLooks } from "../../kit/charts/index.ts";
import { type Figure, literal, type Panel, textCode, variable } from "../../kit/index.ts";
import { tableOf } from "../../kit/numbers-shown.ts";
import { fieldOf } from "../../kit/result-field.ts";
import { snapshotCode } from "../../kit/snapshots/options.ts";
import { scrubberOf, withCursor } from "../../kit/training/scrubber.ts";
import { drawStacks, formatShare } from "./diagram.ts";
import { runOptions, type Settings, stepsOf } from "./options.ts";
import { type Flow, type Moment, type Result, recordedSteps } from "./result.ts";

const delivered = ({ boundaries }: Flow) => boundaries[0] ?? Number.NaN;

/** About the root of the smallest f32: a gradient that fades away passes below this on its way. */
const FADING = 1e-19;

function inWords(flow: Flow): string {
  const share = delivered(flow);
  if (share === 0 && flow.totals.some((each) => each > 0 && each < FADING)) return "nothing that f32 can hold";
  return share === 0 || share === 1 ? `exactly ${share}` : formatShare(share);
}

/** `fresh` is the same run before training. */
function story(label: string, now: Moment, fresh: Moment, isClosed: boolean): string {
  if (!Number.isFinite(now.loss)) return `${label} overflowed${now.step ? ` by step ${formatCount(now.step)}` : ""}.`;
  if (Number.isNaN(delivered(now.open))) return `${label} has no gradient at its last block to compare with.`;
  const [all, skip] = [inWords(now.open), inWords(now.closed)];
  if (isClosed) return `${label} delivers ${skip}, against ${all} with them open.`;
  const before = now.step > 0 ? `, against ${inWords(fresh.open)} before training` : "";
  return `${label} delivers ${all}${before}; its skip path alone would deliver ${skip}.`;
}

function code(settings: Settings): string {
  const calls = settings.placements.map((placement) => ({
    ...runOptions(settings, placement),
    text: variable("text"),
  }));
  return `${textCode(settings.text)}
for (const options of ${literal(calls)}) {
  const run = lab.train(options);
  const { inputs, targets } = run.guesses();
  const batch = { inputs: [inputs], targets: [targets] };
  const look = () => {
    for (const branches of ["open", "closed"]) {
      const { boundaries, wires } = lab.gradientRoads(run, batch, { branches });
      console.log(run.history.length, branches, boundaries, wires);
    }
  };
  ${snapshotCode(stepsOf(settings)).replaceAll("\n", "\n  ")}
  run.dispose();
}`;
}

export function present(result: Result, settings: Settings, change: (to: Partial<Settings>) => void): Figure {
  const { branches, log, train } = settings;
  const isClosed = branches === "closed";
  const scrubber = scrubberOf(recordedSteps(result), settings.atStep, change);
  const runs = withLooks(fieldOf(result).at("runs").entries()).map((run) => {
    const now = run.frames.findLast(({ step }) => step <= scrubber.step) as Moment;
    return { ...run, now, flow: now[branches] };
  });
  const stacks = runs.map((run) =>
    run.now.step === scrubber.step ? run : { ...run, label: `${run.label}, step ${formatCount(run.now.step)}` },
  );
  const stories = runs.map(({ label, now, frames }) => story(label, now, frames[0] as Moment, isClosed)).join(" ");
  const when = scrubber.step ? `after ${plural(scrubber.step, "step")}` : "before training";
  const roads: Panel = {
    title: `The gradient's way back through ${plural(settings.layers, "block")}, ${when}`,
    summary: stories,
    fixedHeight: true,
    holdsAxis: false,
    draw: (frame) => drawStacks(frame, stacks, { isClosed, log }),
  };

  const course: Panel = {
    title: "What reaches the first block",
    summary: runs
      .map(({ label, now, flow }) => `${label}: ${formatShare(delivered(flow))} at step ${now.step}.`)
      .join(" "),
    height: 190,
    holdsAxis: true,
    draw(frame) {
      const series = runs.map(({ label, style, frames, field }) => ({
        label,
        style,
        x: frames.map(({ step }) => step),
        y: frames.map((moment) => delivered(moment[branches])),
        fieldAt: (index: number) =>
          field
            .at("frames")
            .atStep(frames[index]?.step ?? 0)
            .at(branches)
            .at("boundaries")
            .at(0),
      }));
      const x = { label: "Step", min: 0, max: settings.steps, integer: true };
      return withCursor(lineChart(frame, { x, y: { label: "Length of the gradient", log: true }, series }), scrubber);
    },
  };

  return {
    panels: train ? [roads, course] : [roads],
    caption: sentences(
      `A gradient of 1 enters the last of ${plural(settings.layers, "block")} and flows back to the first${isClosed ? ", with the branches closed to it" : ""}.`,
      stories,
      `A wire is as thick as ${log ? "the logarithm of " : ""}its gradient on one piece of text. Gradients add as vectors, so thicknesses need not add up.`,
    ),
    facts: runs.map(({ label, style, flow }) => ({
      label: `${label}, at the first block`,
      style,
      value: formatShare(delivered(flow)),
    })),
    table: () =>
      tableOf(
        ["Placement", "Step", "Boundary", "Gradient, branches open", "Gradient, branches closed"],
        runs.flatMap(({ label, frames, field }) =>
          frames.flatMap(({ step, open }) => {
            const frame = field.at("frames").atStep(step);
            const flows = [frame.at("open"), frame.at("closed")];
            return open.boundaries.map((_, boundary) => [
              label,
              step,
              boundary,
              ...flows.map((flow) => flow.at("boundaries").along("Boundary", boundary)),
            ]);
          }),
        ),
      ),
    code: () => code(settings),
  };
}
