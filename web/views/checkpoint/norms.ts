// A model's learned gains, sorted by where in a block each norm stands.
import type { NormGain } from "normlab";
import type { Operation } from "../../kit/circuit/schematic.ts";
import type { ModelResult } from "./result.ts";

export interface NormSeries {
  /** "Before attention", for one. */
  role: string;
  /** `block` is null for a norm outside the blocks. */
  gains: (NormGain & { block: number | null })[];
}

/** The role of the one norm that stands before the blocks. */
export const EMBEDDINGS = "Embeddings";
const SUBLAYERS: Readonly<Record<string, string>> = { attention: "attention", ffn: "feed-forward" };
/** Norms that no wiring shows. */
const ROLES: Readonly<Record<string, string>> = {
  "attention.qNorm": "Queries",
  "attention.kNorm": "Keys",
  "attention.vNorm": "Values",
  "attention.innerNorm": "Inside attention",
  "ffn.innerNorm": "Inside feed-forward",
  "embed.norm": EMBEDDINGS,
  finalNorm: "Final",
};

/** A norm that only sublayers read stands before them. Any other stands after the latest. */
function roleIn(operations: readonly Operation[], name: string): string | undefined {
  const index = operations.findIndex(({ tap }) => tap === `${name}.output`);
  if (index < 0) return undefined;
  const readers = operations.filter(({ inputs }) => inputs.includes(index)).map(({ verb }) => SUBLAYERS[verb]);
  if (readers.length > 0 && readers.every(Boolean)) return `Before ${readers.length > 1 ? "both" : readers[0]}`;
  const latest = operations.slice(0, index).findLast(({ verb }) => verb in SUBLAYERS);
  return latest && `After ${SUBLAYERS[latest.verb]}`;
}

export function normSeries({ normGains = {}, wiring }: ModelResult): NormSeries[] {
  const series: NormSeries[] = [];
  for (const [name, gain] of Object.entries(normGains)) {
    const [, number, part = name] = /^blocks\.(\d+)\.(.+)$/.exec(name) ?? [];
    const block = number === undefined ? null : Number(number);
    const place = ROLES[part] ?? (block === null ? part : (roleIn(wiring?.operations ?? [], name) ?? part));
    const isTaken = series.some(({ role, gains }) => role === place && gains.at(-1)?.block === block);
    const role = isTaken ? `${place} (${part})` : place;
    const own = series.find((each) => each.role === role);
    if (own) own.gains.push({ ...gain, block });
    else series.push({ role, gains: [{ ...gain, block }] });
  }
  return series;
}
