import { readdirSync, readFileSync } from "node:fs";
import type { Lab } from "normlab";
import { computeLink, readLink } from "../../bindings/figures/headless.ts";
import { checkpoints } from "./checkpoint/files.ts";

const queryOf = (attributes: Record<string, string>) => String(new URLSearchParams(attributes));

/** The settings that a `<norm-lab>` with these attributes would have, and the seconds that it would start unasked. */
export function readAttributes(lab: Lab, attributes: Record<string, string>) {
  const { schema, settings } = readLink(lab, queryOf(attributes));
  const { view } = schema;
  return { view, settings, seconds: view.waitsForClick?.(settings) ? 0 : view.cost(settings, lab) };
}

/** Runs a view to its end without a browser, as if Play had been pressed. */
export const runView = (lab: Lab, attributes: Record<string, string>) => computeLink(lab, queryOf(attributes));

/** The files of tiny checkpoints, by the option that each is for. */
export function modelFiles(folders: Record<string, string>) {
  const filesIn = (folder) => readdirSync(folder).map((name) => new File([readFileSync(`${folder}/${name}`)], name));
  return Object.fromEntries(Object.entries(folders).map(([key, name]) => [key, filesIn(checkpoints + name)]));
}

/** Runs a "JavaScript call" on the files of a folder, and returns what it logs. */
export async function runCall(lab: Lab, code: string, folder: string) {
  const logged = [];
  const local = code.replaceAll("path/to/model", folder).replaceAll(/\bimport\(/g, "load(");
  const AsyncFunction = runCall.constructor;
  await AsyncFunction(
    "lab",
    "console",
    "load",
    local,
  )(lab, { log: (...line) => logged.push(line) }, (id) => (id === "normlab" ? import("normlab") : import(id)));
  return logged;
}

/** An engine that streams every checkpoint. */
export const neverFitting = (lab: Lab): Lab => ({
  ...lab,
  describeCheckpoint: (options) => ({ ...lab.describeCheckpoint(options), fits: false }),
});
