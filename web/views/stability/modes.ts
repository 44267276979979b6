import type { Controller, ViewHost } from "../../kit/index.ts";
import { GridController } from "./controller.ts";
import { isStudy, type Settings } from "./options.ts";
import type { Result } from "./result.ts";
import { StudyController } from "./study/controller.ts";

/** Passes each call to a grid's controller or a study's, as the settings stand. */
export function controllerOf(host: ViewHost<Settings, Result>): Controller<Result> {
  const [grid, study] = [new GridController(host), new StudyController(host)];
  const current = () => (isStudy(host.settings) ? study : grid);
  return {
    update: (kept) => current().update(kept),
    above: () => current().above(),
    below: () => current().below(),
    play: () => study.play(),
    pause: () => host.cancel(),
    openFiles: (files) => study.openFiles(files),
  };
}
