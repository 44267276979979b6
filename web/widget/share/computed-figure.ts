import type { Build } from "normlab";
import { version } from "../../../package.json";
import type { Figure } from "../../kit/figure.ts";
import { briefSettings, type Schema, type Values } from "../settings/settings.ts";

export { version };

/** A result as it stands, with all that an export says about it. */
export interface ComputedFigure {
  schema: Schema;
  settings: Values;
  engine: Build;
  result: unknown;
  figure: Figure;
  /** False for a run that is still going. */
  complete: boolean;
}

/** "normlab 0.1.0, growth view, simd engine" */
export function provenance({ schema, engine, complete }: ComputedFigure): string {
  return `normlab ${version}, ${schema.name} view, ${engine} engine${complete ? "" : ", unfinished"}`;
}

export function settingsLine({ schema, settings }: ComputedFigure): string {
  return briefSettings(schema, settings)
    .map(([name, text]) => `${name}=${/\s/.test(text) ? `“${text}”` : text}`)
    .join(" ");
}
