import { formatWiring, NormlabError, type Placement, parseWiring, wiringProgram } from "normlab";
import { isProgram, presets } from "../charts/placements.ts";
import { rejectText } from "../errors.ts";
import { formatProgram, holdsProgram, parseProgram } from "./program-text.ts";
import { formatDecimal } from "./text-forms.ts";

export const PLACEMENT_FORM =
  'a preset\'s name, a wiring such as "custom:input-norm:skip-scale=1.5" or a program such as "Mine {x = x + F(norm(x))}"';

/** "pre", "custom:input-norm:skip-scale=1.5" or "Mine {x = x + F(x)}". Part a list of them with `splitList`. */
export function parsePlacement(text: string, name: string): Placement {
  if (holdsProgram(text)) return parseProgram(text, name);
  try {
    if (text.trim().split(":")[0] === "custom") return parseWiring(text);
  } catch (error) {
    throw new NormlabError("invalid-argument", `${name} ${(error as NormlabError).problem}`, { cause: error });
  }
  const names = presets().map((preset) => preset.name);
  if (names.includes(text.trim())) return text.trim();
  if (/=.*\(/s.test(text)) rejectText(name, "written with its program between { and }", text);
  return rejectText(name, `${names.join(", ")} or custom`, text, names);
}

/** The text of any placement's program. */
export function programOf(placement: Placement): string {
  if (typeof placement === "string") return presets().find(({ name }) => name === placement)?.program ?? "";
  return isProgram(placement) ? placement.program.replace(/\r\n?/g, "\n") : wiringProgram(placement);
}

export function formatPlacement(placement: Placement): string {
  if (typeof placement === "string") return placement;
  return isProgram(placement) ? formatProgram(placement) : formatWiring(placement, formatDecimal);
}
