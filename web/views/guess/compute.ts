import { type Computation, is, jobsIn } from "../../kit/index.ts";
import { modelFile } from "./model-files.ts";
import type { Settings } from "./options.ts";

const jobs = jobsIn<typeof import("./jobs.ts")>("guess");

export const shape = is.object({
  /** The words as the model read them, the program that it ran, and how it would carry on. */
  ...is.each(is.text, "read", "program", "written"),
  /** Of the last character's vector: at the input, and after each sublayer. */
  lengths: is.numbers,
  guesses: is.list(is.guess),
});
export type Result = is.TypeOf<typeof shape>;

export async function compute(settings: Settings, { work }: Computation<Result>): Promise<Result> {
  const { words, norms, trained, removed } = settings;
  return work.run(jobs.guess, { file: await modelFile(trained), words, norms, removed: removed ?? [] });
}
