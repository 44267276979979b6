import { setPresets } from "../../web/kit/charts/index.ts";
import type { Panel } from "../../web/kit/index.ts";
import { schemaOf } from "../../web/widget/settings/settings.ts";
import { type Composition, compose, composeBare } from "../../web/widget/share/composition.ts";
import { svgPicture } from "../../web/widget/share/image.ts";
import type { DrawingOrder, Layout } from "./drawing.ts";

const WIDTH = 1000;
const COLUMNS = { full: 1, half: 2, third: 2 };

/** Needs a DOM. */
export function svgFiles({ view, title, presets, layouts, ...given }: DrawingOrder): string[][] {
  setPresets(presets);
  const schema = schemaOf(view);
  const figure = schema.view.present(given.result, given.settings, () => {});
  const computed = { ...given, schema: { ...schema, view: { ...schema.view, title } }, figure };
  const alone = (panel: Panel) =>
    composeBare(
      { ...computed, figure: { ...figure, panels: [{ ...panel, span: "full" }] } },
      WIDTH / COLUMNS[panel.span ?? "full"],
    );
  const compositions = (layout: Layout) =>
    layout === "apart" ? figure.panels.map(alone) : [(layout === "bare" ? composeBare : compose)(computed, WIDTH)];
  // happy-dom writes a no-break space as HTML does, and XML has no such entity.
  const fileOf = (composition: Composition) =>
    svgPicture(computed, composition, null).source.replaceAll("&nbsp;", "\u00a0");
  return layouts.map((layout) => compositions(layout).map((each) => fileOf(each)));
}
