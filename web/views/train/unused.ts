// Which options have an effect, where each run may have its own.
import { applies } from "../../kit/index.ts";
import { inSentence, overrides } from "../../kit/training/overrides.ts";
import { type Settings, settingsOfRun } from "./options.ts";

/** A shared option is used if some run takes it. */
export function uses(key: string, settings: Settings): boolean | undefined {
  const name = key === "learningRate" ? "rate" : key;
  const option = overrides[name];
  return (
    option && settings.runs.some((run) => run[name] === undefined && applies(option, settingsOfRun(settings, run)))
  );
}

export function unusedNotes(settings: Settings): string[] {
  return settings.runs.flatMap((run, index) =>
    Object.entries(overrides)
      .filter(([key, option]) => run[key] !== undefined && !applies(option, settingsOfRun(settings, run)))
      .map(([, { label }]) => `Run ${index + 1}'s own ${inSentence(label)} has no effect with its optimiser.`),
  );
}
