// The step that the reader looks at: a slider, and a cursor that can be dragged on every chart with a step axis.
import { minIndex } from "d3-array";
import { css, html, nothing, render, svg } from "lit";
import { live } from "lit/directives/live.js";
import { type Chart, colours, formatCount, overlay, pointerPosition } from "../charts/index.ts";
import { inputOf } from "../index.ts";

export interface Scrubber {
  /** The steps that have a record, rising. */
  steps: number[];
  /** One of them. */
  step: number;
  /** Whether it stays at the newest step as the training goes on. */
  follows: boolean;
  /** Goes to the record that is nearest to a step. */
  choose(step: number): void;
}

export function scrubberOf(
  recorded: readonly number[],
  atStep: number | null,
  change: (to: { atStep: number | null }) => void,
): Scrubber {
  const steps = [...new Set(recorded)].sort((a, b) => a - b);
  const latest = steps.at(-1) ?? 0;
  const nearest = (wanted: number) => steps[minIndex(steps, (step) => Math.abs(step - wanted))] ?? latest;
  const step = nearest(atStep ?? latest);
  const choose = (wanted: number) => change({ atStep: nearest(wanted) === latest ? null : nearest(wanted) });
  return { steps, step, follows: step === latest, choose };
}

/** It moves from record to record, so the first steps, which all have one, get much of its length. */
export function slider({ steps, step, follows, choose }: Scrubber) {
  if (steps.length < 2) return nothing;
  const text = `${formatCount(step)}${follows ? " (latest)" : ""}`;
  return html`<div class="scrubber" data-option="at-step">
    <label class="note" for="at-step">Look at step</label>
    <input id="at-step" type="range" min="0" max=${steps.length - 1} .value=${live(String(steps.indexOf(step)))}
      aria-valuetext=${text} @input=${(event: Event) => choose(steps[inputOf(event).valueAsNumber] ?? step)} />
    <span class="note" aria-hidden="true">${text}</span>
  </div>`;
}

/** How a chart's x stands for a step, where it is not the step itself. */
export interface StepScale {
  forward(step: number): number;
  back(x: number): number;
}

export function withCursor(
  chart: Chart,
  scrubber: Scrubber,
  { forward, back }: StepScale = { forward: Number, back: Number },
): Chart {
  const { toX, top, bottom } = chart.plane;
  const at = toX(forward(scrubber.step));
  if (!scrubber.follows && Number.isFinite(at))
    render(
      svg`<g data-mark="cursor"><path d="M${at} ${top}V${bottom}" stroke=${colours.background} stroke-width="3" />
        <path d="M${at} ${top}V${bottom}" stroke=${colours.text} /></g>`,
      overlay(chart),
    );
  const follow = (event: MouseEvent) => {
    const pointer = pointerPosition(event, chart);
    if (pointer.y >= top && pointer.y <= bottom) scrubber.choose(back(toX.invert(pointer.x)));
  };
  // A finger that drags is scrolling the page, so it chooses by a tap alone.
  const drag = (event: PointerEvent) => event.pointerType === "mouse" && event.buttons === 1 && follow(event);
  chart.addEventListener("pointerdown", drag);
  chart.addEventListener("pointermove", drag);
  chart.addEventListener("click", follow);
  return chart;
}

export const scrubberStyles = css`
  .scrubber { display: flex; align-items: center; gap: 12px; margin-top: 6px; }
  .scrubber span { min-width: 6.5em; font-variant-numeric: tabular-nums; }
  .chart { user-select: none; }
  @media print { .scrubber { display: none; } }
`;
