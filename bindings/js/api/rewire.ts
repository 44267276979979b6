import { coreConfig } from "../checks/config.ts";
import { refusingStrayOptions } from "../checks/methods.ts";
import type { Core } from "../engine/core.ts";
import { disposeKey, own, type Paths, type UseModel, unwrap } from "../engine/handles.ts";
import { type Check, string } from "../schema.ts";
import type { ModelDescription, ResolvedConfig, Rewirable, RewiredModel } from "../types/model.ts";
import { batchReader, passes } from "./passes.ts";

/** Of a text that is far too long, the core needs only enough to say where it passes its limit. */
const ENOUGH_CHARACTERS = 2 ** 18;
const PATHS: Paths = { "placement.program": "program" };

export const rewiring: Check<string> = (value, place) => string(value, place).slice(0, ENOUGH_CHARACTERS);

/** The rewiring that changes nothing. */
export function ownProgram(core: Core, operation: string, config: ResolvedConfig): string {
  return unwrap(operation, core.programOf(coreConfig(config)));
}

/** Refuses what `rewire` would, and needs no weights. */
export function checkRewiring(core: Core, operation: string, config: ResolvedConfig, program: string): void {
  unwrap(operation, core.describeModel({ ...coreConfig(config), rewiring: program }, false), PATHS);
}

export function rewireHandle(use: UseModel, operation: string, program: string) {
  return own("model", unwrap(operation, use(operation).rewire(program), PATHS));
}

/** Gives a model `program`, which is worked out when it is first read, and `rewire`. */
export function rewirable<Base extends { config: ResolvedConfig }, Rewired>(
  core: Core,
  model: Base,
  rewire: (program: string) => Rewired,
  known?: string,
): Base & Rewirable<Rewired> {
  let program = known;
  const whole = Object.assign(model, {
    rewire: (given: unknown) => rewire(rewiring(given, { operation: "rewire", name: "program" })),
  });
  const get = () => (program ??= ownProgram(core, "program", model.config));
  refusingStrayOptions(whole);
  return Object.defineProperty(whole, "program", { get, enumerable: true }) as Base & Rewirable<Rewired>;
}

/** `rewire` for a created model, a run, and what it gives for either. */
export function trainedRewirer(core: Core, source: UseModel, described: Omit<ModelDescription, "shapes">) {
  return (program: string): RewiredModel => {
    const { use, dispose } = rewireHandle(source, "rewire", program);
    const read = batchReader(use, described.config);
    const model = {
      ...described,
      ...passes(use, described.config),
      profile: (batch: unknown) => unwrap("profile", use("profile").profile(read("profile", batch, "required"))),
      dispose,
      [disposeKey]: dispose,
    };
    return rewirable(core, model, trainedRewirer(core, use, described), program);
  };
}
