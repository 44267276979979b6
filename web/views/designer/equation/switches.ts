// For a design that fits the one equation: that equation, and a control for each of its norms and scales.
import { html, nothing, type TemplateResult } from "lit";
import type { ResolvedConfig, Wiring } from "normlab";
import { chooser, type Drafts, formatDecimal, parseDecimal, textBox } from "../../../kit/index.ts";
import { equationMathml, footnotes, formatScale, LEARNED_SYMBOLS } from "./formula.ts";
import type { NormSlot, ScaleSlot } from "./slots.ts";

export interface Switches {
  wiring: Wiring;
  norm: ResolvedConfig["norm"];
  blocksDiffer: boolean;
  /** Left out where the page's author has fixed the design. */
  actions?: Actions;
}

interface Actions {
  drafts: Drafts;
  rewire(wiring: Wiring): void;
  step(slot: ScaleSlot, direction: 1 | -1): void;
}

const LABELS = {
  inputNorm: "Input norm",
  branchNorm: "Branch norm",
  sumNorm: "Sum norm",
  inputScale: "Input scale",
  branchScale: "Branch scale",
  skipScale: "Skip scale",
  branchInitGain: "Branch init gain",
};
const NUMBER_FIELDS = ["skipScale", "branchScale", "inputScale", "branchInitGain"] as const;
const LEARNED_CHOICES = { none: "Fixed", block: "Learned per block", channel: "Learned per channel" };
const DIRECTIONS: Record<string, 1 | -1> = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1 };

function normSwitch(slot: NormSlot, wiring: Wiring, { rewire }: Actions): TemplateResult {
  return html`<button type="button" role="switch" aria-label=${LABELS[slot]} aria-checked=${wiring[slot]}
    @click=${() => rewire({ ...wiring, [slot]: !wiring[slot] })}>${LABELS[slot]}</button>`;
}

function stepper(slot: ScaleSlot, wiring: Wiring, { step }: Actions): TemplateResult {
  const value = formatScale(wiring[slot]);
  const learned = slot === "branchScale" ? LEARNED_SYMBOLS[wiring.learnedScale] : "";
  const onKey = (event: KeyboardEvent) => {
    const direction = DIRECTIONS[event.key];
    if (!direction) return;
    event.preventDefault();
    step(slot, direction);
  };
  return html`<div class="stepper ${wiring[slot] !== 1 || learned ? "in-use" : ""}" role="spinbutton" tabindex="0"
    aria-label=${LABELS[slot]} aria-valuenow=${wiring[slot]} aria-valuetext=${learned ? `learned, from ${value}` : value}
    @keydown=${onKey}>
    <span class="down" @click=${() => step(slot, -1)}>−</span>
    <span><small>${LABELS[slot]}</small>${learned ? `${learned} = ${value}` : `× ${value}`}</span>
    <span class="up" @click=${() => step(slot, 1)}>+</span>
  </div>`;
}

function numberField(key: (typeof NUMBER_FIELDS)[number], wiring: Wiring, { rewire, drafts }: Actions) {
  const enter = (text: string) => {
    const value = parseDecimal(text);
    if (!Number.isFinite(value)) throw new Error("Enter a number, such as 0.5.");
    if (key === "branchInitGain" && value < 0) throw new Error("A gain cannot be negative.");
    rewire({ ...wiring, [key]: value });
  };
  const text = formatDecimal(Number(wiring[key].toPrecision(4)));
  return html`<div class="field">${textBox({ id: `design-${key}`, label: LABELS[key], enter, drafts }, text)}</div>`;
}

/** They take focus in the order in which the signal meets them. */
function controls(wiring: Wiring, actions: Actions): TemplateResult {
  const learned = chooser(LEARNED_CHOICES, {
    id: "design-learned",
    label: "The branch scale is",
    value: wiring.learnedScale,
    change: (learnedScale) => actions.rewire({ ...wiring, learnedScale }),
  });
  return html`<div class="switches">
      ${normSwitch("inputNorm", wiring, actions)}${stepper("inputScale", wiring, actions)}
      ${normSwitch("branchNorm", wiring, actions)}${stepper("branchScale", wiring, actions)}
      ${stepper("skipScale", wiring, actions)}${normSwitch("sumNorm", wiring, actions)}
    </div>
    <details class="exact">
      <summary>Exact values</summary>
      <div>${NUMBER_FIELDS.map((key) => numberField(key, wiring, actions))}<div class="field">${learned}</div></div>
    </details>`;
}

export function switches({ wiring, norm, blocksDiffer, actions }: Switches): TemplateResult {
  const differing = `Its blocks differ. This is the one in the diagram${actions ? ", and a switch wires them all like it" : ""}.`;
  const notes = [...footnotes(wiring), ...(blocksDiffer ? [differing] : [])];
  return html`<div class="equation" aria-live="polite">${equationMathml(wiring, norm)}</div>
    ${actions ? controls(wiring, actions) : nothing}
    ${notes.map((note) => html`<p class="note">${note}</p>`)}`;
}
