import { NormlabError } from "normlab";
import { jobsIn, problemText, type ViewHost } from "../../../kit/index.ts";
import type { Settings } from "../options.ts";
import { readStudyFile } from "./file.ts";
import { takesOwnText } from "./setup.ts";

const inputs = jobsIn<typeof import("../../../kit/inputs/jobs.ts")>("inputs");

export const isStudyFile = ({ name }: File) => /\.ya?ml(\.txt)?$/i.test(name);

/** The settings of a study file, with its text if that is among the files. */
export async function settingsFromFiles(files: File[], { work }: Pick<ViewHost<Settings, unknown>, "work">) {
  const read = (file: File) =>
    work.run(inputs.text, file).then(
      ({ value }) => value,
      (cause) => Promise.reject(new NormlabError("format", `${file.name}: ${problemText(cause)}`, { cause })),
    );
  const source = files.find(isStudyFile) as File;
  const study = await read(source);
  const file = readStudyFile(study, source.name);
  const text = takesOwnText(file) && files.find(({ name }) => name === file.data?.name.split(/[/\\]/).at(-1));
  // The task is for the control of the text to be in sight.
  return { study, task: "text" as const, exact: file.exact, ...(text && { text: await read(text) }) };
}
