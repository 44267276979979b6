import type { Placement } from "normlab";
import { isProgram, placementStyle, presets, type SeriesStyle, seriesStyle } from "../charts/index.ts";

type Named = { name: string; config: { placement: Placement } };

/** For a second model whose placement has the colour or the dash of the first. */
const SPARE_STYLES = [seriesStyle(3), seriesStyle(5)];

/** A family's own program is named after the preset that it varies, and looks like it. */
function styleOf({ config: { placement } }: Named) {
  const firstWord = (name = "") => name.split(/[ ,]/)[0];
  const preset = presets().find(({ label }) => isProgram(placement) && firstWord(placement.name) === firstWord(label));
  return placementStyle(preset?.name ?? placement);
}

/** Gives up to two models different styles and different names. */
export function distinguish<Model extends Named>([first, second]: Model[]): (Model & { style: SeriesStyle })[] {
  if (!first) return [];
  const shown = { ...first, style: styleOf(first) };
  if (!second) return [shown];
  const own = styleOf(second);
  const style =
    [own, ...SPARE_STYLES].find(({ colour, dash }) => colour !== shown.style.colour && dash !== shown.style.dash) ??
    own;
  return [shown, { ...second, style, name: second.name === first.name ? `${second.name} (2)` : second.name }];
}

const revisions = new WeakMap<object, number>();
let lastRevision = 0;

/** A number for each result, for a panel's `revision`. */
export const revisionOf = (result: object) =>
  revisions.get(result) ?? revisions.set(result, ++lastRevision).get(result);
