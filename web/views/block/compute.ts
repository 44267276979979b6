import type { BlockTrace } from "normlab";
import { type Calls, type Computation, is, runCalls } from "../../kit/index.ts";
import { BLOCKS, type Settings } from "./options.ts";

const summary = is.object(is.each(is.number, "mean", "std", "magnitude"));
const wires = is.each(summary, "input", "branchInput", "branch", "sum", "output");
const sublayers = is.list(is.object({ name: is.oneOf(["tanh", "attention", "ffn"]), ...wires }));
const trace = is.object({ tokens: is.number, width: is.number, sublayers });

export const shape = is.object({ ...is.each(trace, "pre", "post"), inputDescription: is.nullable(is.text) });
export type Result = is.TypeOf<typeof shape>;

export function callsOf({ block, weightGain, width, tokens, seed, input }: Settings): Calls<"traceBlock"> {
  // Rounded so that the reproducing call reads 0.3, not 0.30000000000000004.
  const std = Number((BLOCKS[block].std * weightGain).toPrecision(12));
  const sizes = input ? {} : { width: width ?? BLOCKS[block].width, tokens };
  const each = ["pre", "post"].map((placement) => ({ placement, block, ...sizes, std, seed }));
  return { name: "traceBlock", each, matrix: input };
}

export async function compute(settings: Settings, computation: Computation<Result>): Promise<Result> {
  const { outputs, inputDescription } = await runCalls(callsOf(settings), computation);
  return { pre: outputs[0] as BlockTrace, post: outputs[1] as BlockTrace, inputDescription };
}
