import type { Core } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { limits } from "../limits.ts";
import {
  type Check,
  expected,
  isRecord,
  object,
  oneOf,
  optional,
  type Place,
  refuse,
  string,
  within,
} from "../schema.ts";
import { meant } from "../suggestions.ts";
import type { Placement, WiringProgram } from "../types/placement.ts";
import { isCustom, readCustom, wiring } from "../wiring/equation.ts";
import { corePlacement } from "../wiring/program.ts";

const programFields = object({ program: string, name: optional(string) });

function readProgram(core: Core, value: unknown, place: Place): WiringProgram {
  const { program, name } = programFields(value, place);
  if (name !== undefined && name.length > limits.programName)
    expected(within(place, "name"), `at most ${limits.programName} characters long`, name, "limit");
  unwrap(place.operation, core.checkProgram(corePlacement({ program })), { placement: place.name });
  return name === undefined ? { program } : { program, name };
}

/** A "custom:" string becomes its wiring object. The presets' names come from the core's table, their only list. */
export function placementCheck(core: Core): Check<Placement> {
  const preset = oneOf(core.presets().map(({ name }) => name));
  return (value, place) => {
    if (typeof value === "string") {
      if (isCustom(value)) return Object.freeze(wiring(readCustom(value, place), place));
      if (value.includes("=")) refuse(place, "looks like a program, so give it as { program: … }", { got: value });
      return preset(value, place);
    }
    if (!isRecord(value)) expected(place, "a preset's name, a wiring object or { program }", value);
    const isProgram = Object.keys(value).some((key) => key === "name" || meant(key, ["program"]));
    return Object.freeze(isProgram ? readProgram(core, value, place) : wiring(value, place));
  };
}
