// The one equation that a wiring object fills in: its fields, their text, its program, and its parameters' names.
import {
  boolean,
  type Check,
  expected,
  finite,
  nonNegative,
  object,
  oneOf,
  type Place,
  refuse,
  string,
  withDefault,
} from "../schema.ts";
import { suggestion } from "../suggestions.ts";

/** y = sumNorm(skipScale · x + branchScale · branchNorm(F(inputScale · inputNorm(x)))) */
export interface Wiring {
  inputNorm: boolean;
  branchNorm: boolean;
  sumNorm: boolean;
  skipScale: number;
  /** With a `learnedScale`, the value that it starts at. */
  branchScale: number;
  inputScale: number;
  /** "block": one learned branchScale per block. "channel": one per sublayer and channel. */
  learnedScale: "none" | "block" | "channel";
  /** Multiplies the initial v, out, up, gate and down matrices. */
  branchInitGain: number;
}

const NORMS = { "input-norm": "inputNorm", "branch-norm": "branchNorm", "sum-norm": "sumNorm" } as const;
const SCALES = {
  "skip-scale": "skipScale",
  "branch-scale": "branchScale",
  "input-scale": "inputScale",
  "branch-init-gain": "branchInitGain",
} as const;
const LEARNED = ["none", "block", "channel"] as const;
const PARTS = [...Object.keys(NORMS), ...Object.keys(SCALES), "learned-scale"];
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

export const wiring: Check<Wiring> = object({
  inputNorm: withDefault(boolean, false),
  branchNorm: withDefault(boolean, false),
  sumNorm: withDefault(boolean, false),
  skipScale: withDefault(finite, 1),
  branchScale: withDefault(finite, 1),
  inputScale: withDefault(finite, 1),
  learnedScale: withDefault(oneOf(LEARNED), "none"),
  branchInitGain: withDefault(nonNegative, 1),
});

const PRESET_NORMS = {
  pre: ["inputNorm"],
  post: ["sumNorm"],
  branch: ["branchNorm"],
  sandwich: ["inputNorm", "branchNorm"],
};

/** What a preset calls the norms of a block, in the order of their calls. */
export function normNames(preset: keyof typeof PRESET_NORMS): [string, string, ...string[]] {
  const names = ["attention", "ffn"].flatMap((sublayer) => PRESET_NORMS[preset].map((norm) => `${sublayer}.${norm}`));
  return names as [string, string];
}

export function wiringProgram(given: Partial<Wiring>): string {
  const parts = wiring(given, { operation: "wiringProgram", name: "wiring" });
  const { branchScale, branchInitGain, learnedScale } = parts;
  const norm = (isOn: boolean, term: string) => (isOn ? `norm(${term})` : term);
  const times = (factor: number | string, term: string) => (factor === 1 ? term : `${factor} * ${term}`);

  const input = times(parts.inputScale, norm(parts.inputNorm, "x"));
  const call = `F(${input}${branchInitGain === 1 ? "" : `, gain=${branchInitGain}`})`;
  const scale = { none: branchScale, block: "a", channel: `learned(${branchScale}, d)` }[learnedScale];
  const sum = `${times(parts.skipScale, "x")} + ${times(scale, norm(parts.branchNorm, call))}`;
  const line = `x = ${norm(parts.sumNorm, sum)}`;
  return learnedScale === "block" ? `a = learned(${branchScale})\nfor F in attention, ffn:\n    ${line}` : line;
}

export const isCustom = (text: string) => /^custom(:|$)/.test(text.trim());

function readPart(part: string, place: Place): [keyof Wiring, unknown] {
  const [word = "", ...values] = part.split("=");
  const value = values.join("=").trim().replaceAll("−", "-");
  const fault = (form: string, hint = ""): never =>
    refuse(place, `must have ${form}, got ${JSON.stringify(part.slice(0, 40))}${hint}`, { expected: form, got: part });
  const keyIn = (keys: Record<string, string>) =>
    Object.hasOwn(keys, word) ? (keys[word] as keyof Wiring) : undefined;

  const [norm, scale] = [keyIn(NORMS), keyIn(SCALES)];
  if (norm) return values.length === 0 ? [norm, true] : fault(`${word} without a value`);
  if (scale)
    return DECIMAL.test(value) && Number.isFinite(Number(value))
      ? [scale, Number(value) + 0]
      : fault(`${word} written as ${word}=NUMBER`);
  if (word !== "learned-scale") fault(`parts that are each one of ${PARTS.join(", ")}`, suggestion(word, PARTS));
  return LEARNED.some((kind) => kind === value)
    ? ["learnedScale", value]
    : fault(`a learned-scale of ${LEARNED.join(", ")}`);
}

export function readCustom(text: string, place: Place): Partial<Wiring> {
  if (!isCustom(text)) expected(place, 'a wiring such as "custom:input-norm:skip-scale=1.5"', text);
  const [, ...parts] = text.trim().split(":");
  return Object.fromEntries(parts.map((part) => readPart(part, place)));
}

/** The wiring object that a link's "custom:input-norm:skip-scale=1.5" stands for. It needs no engine. */
export function parseWiring(text: string): Partial<Wiring> {
  const place = { operation: "parseWiring", name: "placement" };
  return readCustom(string(text, place), place);
}

/** The inverse of `parseWiring`. It leaves out what a wiring has by default, so equal wirings give equal text. */
export function formatWiring(given: Partial<Wiring>, formatNumber: (value: number) => string = String): string {
  const norms = Object.entries(NORMS).flatMap(([word, key]) => (given[key] ? [word] : []));
  const scales = Object.entries(SCALES).flatMap(([word, key]) => {
    const scale = given[key] ?? 1;
    return scale === 1 ? [] : [`${word}=${formatNumber(scale)}`];
  });
  const learned = (given.learnedScale ?? "none") === "none" ? [] : [`learned-scale=${given.learnedScale}`];
  return ["custom", ...norms, ...scales, ...learned].join(":");
}
