import type { BlockTrace, SublayerTrace, Summary } from "normlab";
import { formatFixed, formatNumber } from "../../kit/charts/index.ts";
import type { Field, WithField } from "../../kit/result-field.ts";

export type ClassicPlacement = "pre" | "post";

/** A wire, and the part that it comes out of. The input comes out of none. */
export interface Wire {
  /** `reads` counts back from this wire to each of the part's inputs. */
  from?: { kind: "norm" | "sublayer" | "sum"; label: string; reads: readonly number[] };
  role: string;
  formula: string;
  values: Summary;
  field: Field<Summary>;
}

const SUBLAYERS = {
  tanh: { label: "Sublayer F", symbol: "F" },
  attention: { label: "Attention", symbol: "Attn" },
  ffn: { label: "Feed-forward", symbol: "FFN" },
};
const NORM = { kind: "norm", label: "LayerNorm", reads: [1] } as const;
const sumOver = (branchParts: number) => ({ kind: "sum", label: "+", reads: [branchParts + 1, 1] }) as const;

type Trace = WithField<SublayerTrace>;

const carrying = (trace: Trace, name: "input" | "branchInput" | "branch" | "sum" | "output") => ({
  values: trace[name],
  field: trace.field.at(name),
});

function sublayerWires(wiring: ClassicPlacement, trace: Trace, x: string, y: string): Wire[] {
  const { label, symbol } = SUBLAYERS[trace.name];
  const sublayer = { kind: "sublayer", label, reads: [1] } as const;
  const role = y === "y" ? "output" : "stream";
  if (wiring === "pre") {
    const branch = `${symbol}(LN(${x}))`;
    return [
      { from: NORM, role: "normalised", formula: `LN(${x})`, ...carrying(trace, "branchInput") },
      { from: sublayer, role: "update", formula: branch, ...carrying(trace, "branch") },
      { from: sumOver(2), role, formula: `${y} = ${x} + ${branch}`, ...carrying(trace, "output") },
    ];
  }
  const branch = `${symbol}(${x})`;
  return [
    { from: sublayer, role: "update", formula: branch, ...carrying(trace, "branch") },
    { from: sumOver(1), role: "sum", formula: `${x} + ${branch}`, ...carrying(trace, "sum") },
    { from: NORM, role, formula: `${y} = LN(${x} + ${branch})`, ...carrying(trace, "output") },
  ];
}

/** Every wire of a block, from its input down to its output. */
export function wiresOf(wiring: ClassicPlacement, block: Field<BlockTrace>): Wire[] {
  const sublayers = block.at("sublayers").entries();
  const names = sublayers.length === 1 ? "xy" : "xzy";
  return sublayers.flatMap((trace, index): Wire[] => [
    ...(index === 0 ? [{ role: "input", formula: "x", ...carrying(trace, "input") } as const] : []),
    ...sublayerWires(wiring, trace, names.charAt(index), names.charAt(index + 1)),
  ]);
}

/** Four decimals, as the chapter prints them, where that suits the wire's scale. A norm's mean of 1e-17 is 0.0000. */
export function formatOnWire(value: number, wire: Summary): string {
  const size = Math.abs(value);
  if (!Number.isFinite(value)) return "overflow";
  if (size >= 100) return size < 1e5 ? formatFixed(value, size < 1000 ? 2 : 0) : formatNumber(value, 2);
  if (size < 0.00005) return size === 0 || wire.std >= 0.01 ? "0.0000" : formatNumber(value, 2);
  return value.toFixed(4).replace("-", "−");
}
