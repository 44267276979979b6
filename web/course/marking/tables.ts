import { html, nothing } from "lit";
import { formatNumber } from "../../kit/charts/format.ts";
import { type Assignment, type Question, questionsOf } from "../format/assignment.ts";
import { sentence } from "../pages/page.ts";
import { table } from "../pages/parts.ts";
import type { Entry } from "./entries.ts";

const PREVIEW_LENGTH = 30;

function answerCell({ id }: Question, { submission, score }: Entry) {
  const typed = submission?.answers.get(id) ?? "";
  const mark = score?.marks.get(id);
  if (!mark) {
    const whole = html`<details><summary>${typed.slice(0, PREVIEW_LENGTH)}…</summary><p>${typed}</p></details>`;
    return html`<td class="essay">${typed.length > PREVIEW_LENGTH ? whole : typed}</td>`;
  }
  const { expected, isRight } = mark;
  const verdict = isRight === null ? nothing : isRight ? html`<b class="right">✓</b>` : html`<b class="wrong">✗</b>`;
  return html`<td class="answer">${verdict} ${typed || "–"}
    <div class="hint">${typeof expected === "number" ? formatNumber(expected) : (expected ?? "not marked")}</div></td>`;
}

export function markedTable(assignment: Assignment, entries: readonly Entry[]) {
  const questions = questionsOf(assignment);
  const row = (entry: Entry) => html`<tr>
    <th scope="row">${entry.student}</th>
    <td class="answer"><b>${entry.score?.points}</b> / ${entry.score?.outOf}</td>
    ${questions.map((question) => answerCell(question, entry))}
    <td class=${entry.notes.length ? "essay" : ""}>${entry.notes.map(sentence).join(" ")}</td>
  </tr>`;
  const rows = entries.filter(({ score }) => score).map(row);
  if (rows.length === 0) return nothing;
  return html`<p class="hint">The expected value stands under each answer.</p>
    ${table("Marks", ["Student", "Score", ...questions.map(({ id }) => id), "Notes"], rows)}`;
}

export function asideTable(entries: readonly Entry[]) {
  const row = ({ file, student, status, notes }: Entry) =>
    html`<tr><th scope="row">${file}</th><td>${student}</td><td class="essay"><b>${status}</b>: ${notes.join(" / ")}</td></tr>`;
  const rows = entries.filter(({ status }) => status !== "marked").map(row);
  return rows.length ? html`<h2>Not marked</h2>${table("Not marked", ["File", "Student", "Cause"], rows)}` : nothing;
}
