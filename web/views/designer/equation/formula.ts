import { html, mathml, type TemplateResult } from "lit";
import type { ResolvedConfig, Wiring } from "normlab";
import { formatTick } from "../../../kit/charts/index.ts";
import { NORM_NAMES } from "../../../kit/circuit/parts.ts";

/** The letters that ReZero and CaiT give their learned scales. */
export const LEARNED_SYMBOLS = { none: "", block: "α", channel: "λ" };

export function formatScale(scale: number): string {
  return formatTick(Number(scale.toPrecision(3)));
}

interface Token {
  kind: "variable" | "function" | "number" | "operator" | "bracket";
  text: string;
}

const variable = (text: string): Token => ({ kind: "variable", text });
const operator = (text: string): Token => ({ kind: "operator", text });
const bracket = (text: string): Token => ({ kind: "bracket", text });

function call(callee: Token, argument: Token[]): Token[] {
  return [callee, bracket("("), ...argument, bracket(")")];
}

function scaled(scale: number, term: Token[]): Token[] {
  return scale === 1 ? term : [{ kind: "number", text: formatScale(scale) }, operator("·"), ...term];
}

/** The residual equation with only the terms that this wiring has. */
function tokensOf(wiring: Wiring, norm: ResolvedConfig["norm"]): Token[] {
  const normed = (on: boolean, term: Token[]) =>
    on ? call({ kind: "function", text: NORM_NAMES[norm].short }, term) : term;
  const x = [variable("x")];
  const branch = normed(wiring.branchNorm, call(variable("F"), scaled(wiring.inputScale, normed(wiring.inputNorm, x))));
  const learned = LEARNED_SYMBOLS[wiring.learnedScale];
  const added = learned
    ? [operator("+"), variable(learned), operator(wiring.learnedScale === "block" ? "·" : "⊙"), ...branch]
    : [operator(wiring.branchScale < 0 ? "−" : "+"), ...scaled(Math.abs(wiring.branchScale), branch)];
  return [variable("y"), operator("="), ...normed(wiring.sumNorm, [...scaled(wiring.skipScale, x), ...added])];
}

export function equationText(wiring: Wiring, norm: ResolvedConfig["norm"]): string {
  const parts = tokensOf(wiring, norm).map(({ kind, text }) =>
    kind === "operator" && text !== "·" ? ` ${text} ` : text,
  );
  return parts.join("");
}

function element({ kind, text }: Token) {
  if (kind === "number") return mathml`<mn>${text}</mn>`;
  if (kind === "bracket") return mathml`<mo stretchy="false">${text}</mo>`;
  if (text === "·") return mathml`<mo lspace="0.1em" rspace="0.1em">·</mo>`;
  if (kind === "operator") return mathml`<mo>${text}</mo>`;
  return mathml`<mi>${text}</mi>`;
}

export function equationMathml(wiring: Wiring, norm: ResolvedConfig["norm"]): TemplateResult {
  const text = equationText(wiring, norm);
  return html`<math alttext=${text} style="--characters: ${text.length}"
    ><mrow>${tokensOf(wiring, norm).map(element)}</mrow></math>`;
}

/** What the equation cannot show. */
export function footnotes({ learnedScale, branchScale, branchInitGain }: Wiring): string[] {
  const each = learnedScale === "block" ? "one number for each block" : "one number for each channel of each sublayer";
  return [
    learnedScale !== "none" &&
      `${LEARNED_SYMBOLS[learnedScale]} is learned, ${each}, and starts at ${formatScale(branchScale)}.`,
    branchInitGain !== 1 && `F's matrices, other than q and k, start multiplied by ${formatScale(branchInitGain)}.`,
  ].filter((note) => note !== false);
}
