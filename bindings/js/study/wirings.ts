// A study's wirings, each with the options that it has of its own.
import { CONFIG_KEYS } from "../checks/config.ts";
import { scheduleFields } from "../checks/training.ts";
import { limits } from "../limits.ts";
import { type Check, expected, isRecord, later, object, type Place, refuse, string, within } from "../schema.ts";

export interface GivenWiring {
  name: string;
  place: Place;
  /** Of the model and of the run together. */
  own: Record<string, unknown>;
  /** Where its placement stands in the call, and the text of its program if it has one. */
  placementPath: string;
  programPath: string;
}

export const RUN_KEYS = Object.keys(scheduleFields).filter((key) => key !== "monitor");

/** Checks that an object has no other keys, and leaves the values for `train` to check. */
export function withKeys(keys: readonly string[]): Check<Record<string, unknown>> {
  const read = object(Object.fromEntries(keys.map((key) => [key, later])));
  const check: Check<Record<string, unknown>> = (value, place) =>
    Object.fromEntries(Object.entries(read(value, place)).filter(([, given]) => given !== undefined));
  check.keys = keys;
  return check;
}

const SAME_DATA = "all wirings learn from the same data";
/** Why a wiring may not have these of its own. */
const SHARED = {
  layers: "all wirings are compared at the same depths",
  seed: "runs are compared in pairs that share a seed",
  chains: SAME_DATA,
  text: SAME_DATA,
  tokens: SAME_DATA,
  task: SAME_DATA,
};

const ownOptions = withKeys([...CONFIG_KEYS, ...RUN_KEYS, "program"]);

function readWiring(name: string, value: unknown, place: Place): GivenWiring {
  if (name.trim() === "" || name.length > limits.programName || /\p{Cc}/u.test(name))
    expected(place, `named in one line of up to ${limits.programName} characters`, name);
  if (typeof value === "string") {
    const placement = value.includes("=") && !value.startsWith("custom:") ? { program: value } : value;
    return { name, place, own: { placement }, placementPath: place.name, programPath: place.name };
  }
  if (!isRecord(value)) expected(place, "a preset's name, a program or an object of options", value);
  for (const [key, reason] of Object.entries(SHARED))
    if (value[key] !== undefined) refuse(within(place, key), `must be left out, since ${reason}`);
  for (const key of ["model", "train"])
    if (key in value) refuse(within(place, key), "must be left out: write its options directly in the wiring");

  const { program, ...own } = ownOptions(value, place);
  const placementPath = within(place, program === undefined ? "placement" : "program").name;
  if (program === undefined) return { name, place, own, placementPath, programPath: `${placementPath}.program` };
  if (own.placement !== undefined) refuse(within(place, "program"), "must be left out, since placement is given");
  return { name, place, own: { ...own, placement: { program } }, placementPath, programPath: placementPath };
}

function readList(names: unknown[], place: Place): GivenWiring[] {
  return names.map((name, index) => {
    const at = within(place, index);
    if (isRecord(name)) refuse(at, "must be a preset's name. For options, give the wirings by name and not as a list");
    if (names.indexOf(name) < index) expected(at, "different from those before it", name);
    return readWiring(string(name, at), name, at);
  });
}

export const wiringsCheck: Check<GivenWiring[]> = (value, place) => {
  if (!Array.isArray(value) && !isRecord(value) && !(value instanceof Map))
    expected(place, "the wirings by name, or a list of presets", value);
  const wirings = Array.isArray(value)
    ? readList(value, place)
    : Array.from(value instanceof Map ? value : Object.entries(value), ([name, wiring]) =>
        readWiring(String(name), wiring, within(place, String(name))),
      );
  if (wirings.length < 2 || wirings.length > limits.placements)
    refuse(place, `must be a baseline and from 1 to ${limits.placements - 1} rivals, got ${wirings.length} in all`);
  return wirings;
};
