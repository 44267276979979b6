// The twins' weights under the reader's wiring. Norms count from 1, in the order in which they run.
import { range } from "d3-array";
import type { ResolvedConfig } from "normlab";

export interface Wiring {
  norms: "pre" | "post";
  removed: readonly number[];
}

type Sizes = Pick<ResolvedConfig, "layers" | "finalNorm">;

export function programOf({ norms, removed }: Wiring, { layers, finalNorm }: Sizes): string {
  const lines = ["attention", "ffn"].flatMap((sublayer, index) => {
    const without = range(layers).filter((block) => removed.includes(2 * block + index + 1));
    const norm = `b.norm${index + 1}(x)`;
    const normed = without.length > 0 ? `x if l in [${without.join(", ")}] else ${norm}` : norm;
    return norms === "pre" ? `x = x + b.${sublayer}(${normed})` : [`x = x + b.${sublayer}(x)`, `x = ${normed}`];
  });
  const loop = ["for l in range(L):", "b = blocks[l]", ...lines].join("\n    ");
  return finalNorm && !removed.includes(2 * layers + 1) ? `${loop}\nx = final_norm(x)` : loop;
}

/** The stream as it enters the first block, and as it leaves each sublayer. */
export function streamTaps(norms: Wiring["norms"], layers: number): string[] {
  const afterAttention = norms === "pre" ? "sum1.output" : "ffn.input";
  return [
    "input",
    ...range(layers).flatMap((block) => [`blocks.${block}.${afterAttention}`, `blocks.${block}.output`]),
  ];
}
