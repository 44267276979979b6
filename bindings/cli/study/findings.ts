import type { Lab, StudyResult } from "normlab";
import { csvText } from "../../../web/kit/csv.ts";
import { studyResult } from "../../../web/views/stability/study/compute.ts";
import { summaryTable } from "../../../web/views/stability/study/tables.ts";
import { texTable } from "../../../web/views/stability/study/tex.ts";
import { jsonFile } from "../../../web/widget/share/saved.ts";
import { draw } from "../../figures/drawing.ts";
import { readLink } from "../../figures/headless.ts";
import type { Findings } from "./folder.ts";
import { reportPage, titleOf } from "./report.ts";

/** A finished study's files. They are those of the view with this study file, so a page opens results.json. */
export async function findingsOf(lab: Lab, study: StudyResult, source: string, exact: boolean): Promise<Findings> {
  const { schema, settings } = readLink(lab, "view=stability&mode=study", { study: source, exact: String(exact) });
  const result = studyResult(study);
  const figure = schema.view.present(result, settings, () => {});
  const computed = { schema, settings, engine: lab.build, result, figure, complete: true };
  const [[bare = ""] = [], charts = []] = await draw(computed, ["bare", "apart"], titleOf(study));
  const { columns, rows } = summaryTable(study);
  return {
    "summary.csv": csvText([columns, ...rows]),
    "results.json": jsonFile(computed),
    "table.tex": texTable(study),
    "figure.svg": bare,
    "report.html": reportPage(study, figure.panels, charts, source),
  };
}
