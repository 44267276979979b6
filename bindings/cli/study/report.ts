// report.html: one page that needs no script and no network.
import { escapeUTF8 as escaped } from "entities";
import type { StudyResult } from "normlab";
import { FONT_FAMILY, formatList, PALETTE } from "../../../web/kit/charts/index.ts";
import type { Panel } from "../../../web/kit/index.ts";
import { printedTable } from "../../../web/views/stability/study/tables.ts";
import { version } from "../../../web/widget/share/computed-figure.ts";
import { flagsOfEngine } from "./pytorch.ts";

const STYLES = `
body { max-width: 1000px; margin: 0 auto; padding: 16px 16px 48px; font: 16px/1.5 ${FONT_FAMILY};
  color: ${PALETTE.text[0]}; background: ${PALETTE.background[0]}; overflow-wrap: anywhere; }
h1 { font-size: 28px; line-height: 1.2; }
h2 { margin-top: 36px; font-size: 20px; }
p, li { max-width: 46em; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 380px), 1fr)); align-items: start; }
figure { margin: 0; break-inside: avoid; }
figure svg { display: block; width: 100%; height: auto; }
.full { grid-column: 1 / -1; }
.full svg { min-width: 720px; }
.full, .table, pre { overflow-x: auto; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; white-space: nowrap; }
th, td { padding: 3px 12px; border-bottom: 1px solid ${PALETTE.grid[0]}; text-align: right; }
th:first-child, td:first-child, th:last-child, td:last-child { text-align: left; }
pre { padding: 12px; font-size: 13px; background: ${PALETTE.surface[0]}; }
.note { font-size: 14px; color: ${PALETTE.muted[0]}; }`;

const each = (tag: string, texts: readonly string[]) =>
  texts.map((text) => `<${tag}>${escaped(text)}</${tag}>`).join("");

export function titleOf({ wirings }: StudyResult): string {
  const [baseline, ...rivals] = wirings.map(({ name }) => name);
  return `${rivals.length > 3 ? `${rivals.length} wirings` : formatList(rivals)} against ${baseline}`;
}

/** `charts` are the panels' SVG files, and `source` is the study's file. */
export function reportPage(study: StudyResult, panels: Panel[], charts: string[], source: string): string {
  const title = titleOf(study);
  const flags = flagsOfEngine(study.engine);
  const { columns, rows, note } = printedTable(study);
  const figures = panels.map(
    ({ span = "full", title, summary }, index) =>
      `<figure class="${span}" role="img" tabindex="0" aria-label="${escaped(`${title}. ${summary}`)}">${charts[index]}</figure>`,
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${escaped(title)}</title>
<style>${STYLES}</style>
<main>
<h1>${escaped(title)}</h1>
<h2>Finding</h2>
<p>${escaped(study.finding)}</p>
<h2>What limits it</h2>
<ul>${each("li", study.limits)}</ul>
<h2>Charts</h2>
<div class="charts">${figures.join("\n")}</div>
<p class="note">A ring marks the best rate at each depth. Where a wiring's rings stand above one another, its rate carries over.</p>
<h2>Table</h2>
<div class="table" tabindex="0"><table><thead><tr>${each("th", columns)}</tr></thead>
<tbody>${rows.map((row) => `<tr>${each("td", row)}</tr>`).join("\n")}</tbody></table></div>
<p class="note">${escaped(note)}</p>
<h2>Method</h2>
<p>${escaped(study.method)}</p>
<p>To repeat it, save this as <code>study.yaml</code>, and run <code>normlab study study.yaml --out results${flags}</code>.</p>
<pre tabindex="0">${escaped(source)}</pre>
<p class="note">Made by normlab ${version}.${study.data.digest && ` The data's SHA-256 begins ${study.data.digest}.`}</p>
</main>
</html>
`;
}
