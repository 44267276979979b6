import { html } from "lit";
import { until } from "lit/directives/until.js";
import { formatNumber } from "../../kit/charts/format.ts";
import { asError } from "../../kit/errors.ts";
import type { ExactLinks } from "../../widget/links.ts";
import type { Assignment } from "../format/assignment.ts";
import { alert } from "../pages/page.ts";
import { table } from "../pages/parts.ts";
import { Attempt } from "../student/attempt.ts";
import { sheet } from "../student/sheet.ts";
import type { Store } from "../student/store.ts";

const NOWHERE: Store = { student: null, shelves: () => [] };

/** Returns a function that draws the assignment as `student` gets it, with their answers after it. */
export function previewOf(links: ExactLinks, assignment: Assignment, student: string, changed: () => void) {
  const attempt = new Attempt(links, assignment, student, NOWHERE, changed);
  const answers = attempt.score().then(
    ({ marks }) => {
      const rows = [...marks].map(
        ([id, { expected, problem }]) =>
          html`<tr><th scope="row">${id}</th><td>${typeof expected === "number" ? formatNumber(expected, 6) : (expected ?? problem)}</td></tr>`,
      );
      return table("Expected answers", ["Question", "Expected"], rows);
    },
    (error) => alert(asError(error).message),
  );
  return () => html`<section class="preview"><h2>${assignment.name}</h2>${sheet(attempt)}</section>
    <section class="card"><h2>The answers for ${student}</h2>${until(answers, "Computing…")}</section>`;
}
