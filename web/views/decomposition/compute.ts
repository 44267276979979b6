import type { Decomposition } from "normlab";
import { type Calls, type Computation, is, runCalls, stackOf } from "../../kit/index.ts";
import type { Settings } from "./options.ts";

export const shape = is.object({
  ...is.each(is.numbers, "totals", "contributionNorms"),
  contributions: is.list(is.numbers),
  ...is.overflow,
  inputDescription: is.nullable(is.text),
});
export type Result = is.TypeOf<typeof shape>;

export function callsOf(settings: Settings): Calls<"residualDecomposition"> {
  return { name: "residualDecomposition", each: [stackOf(settings)], matrix: settings.input };
}

export async function compute(settings: Settings, computation: Computation<Result>): Promise<Result> {
  const { outputs, inputDescription } = await runCalls(callsOf(settings), computation);
  return { ...(outputs[0] as Decomposition), inputDescription };
}
