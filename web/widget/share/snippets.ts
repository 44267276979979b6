import { MAX_LINK_LENGTH, writeQuery } from "../settings/link.ts";
import { FORMAT_VERSION, type Schema, spellOut, type Values } from "../settings/settings.ts";
import { type ComputedFigure, version } from "./computed-figure.ts";
import { jsonFile } from "./saved.ts";

/** Line breaks are escaped too, since HTML would change a carriage return and Markdown would end at a blank line. */
function escapeHtml(text: string): string {
  const named: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };
  return text.replace(/[&<>"'`{}\r\n]/g, (character) => named[character] ?? `&#${character.charCodeAt(0)};`);
}

/** Null when the reader's own text or matrix makes it too long. */
export function linkTo(base: string, schema: Schema, values: Values): string | null {
  const link = `${base}embed.html?${writeQuery(schema, values)}`;
  return link.length <= MAX_LINK_LENGTH ? link : null;
}

export function iframeSnippet(link: string, title: string, height: number): string {
  return `<iframe src="${escapeHtml(link)}" title="${escapeHtml(title)}" width="100%" height="${Math.ceil(height)}" \
style="border: 0" allow="clipboard-write" loading="lazy"></iframe>`;
}

/** HTML has no way to write these in an attribute. */
const UNWRITABLE = /[\0\p{Cs}]/u;

/** A result, or a text that no attribute can hold, goes inside the element as its JSON file. */
function element(
  schema: Schema,
  settings: Values,
  computed: ComputedFigure | null,
  extra: Record<string, string> = {},
) {
  const texts = spellOut(schema, settings);
  const needsFile = computed !== null || Object.values(texts).some((text) => UNWRITABLE.test(text));
  const figure = { engine: "simd", complete: true, result: null, ...computed, schema, settings } as const;
  const file = needsFile
    ? `<script type="application/json">${jsonFile(figure, 0).trim().replaceAll("<", "\\u003c")}</script>`
    : "";
  const own = needsFile ? { controls: texts.controls, theme: texts.theme } : texts;
  const attributes = Object.entries({ view: schema.name, v: FORMAT_VERSION, ...own, ...extra });
  const written = attributes.map(([name, text = ""]) => `${name}="${escapeHtml(text)}"`).join(" ");
  return `<norm-lab ${written}>${file}${escapeHtml(schema.view.title)}: this figure needs JavaScript.</norm-lab>`;
}

export function elementSnippet(base: string, schema: Schema, values: Values): string {
  return `<script src="${escapeHtml(base)}normlab-widget.js"></script>\n${element(schema, values, null)}`;
}

/** A script element that holds all of normlab. */
export function inlineScript(): string {
  // These two would end the element or change how it is parsed. They occur only in strings and patterns.
  const source = String(normlabScript).replace(/<(?=\/script|!--)/gi, "\\x3C");
  return `<script>(${source})();</script>`;
}

export function standalonePage(
  base: string | null,
  schema: Schema,
  values: Values,
  computed: ComputedFigure | null,
): string {
  return `<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="${values.theme === "auto" ? "light dark" : values.theme}">
<meta name="generator" content="normlab ${version}">
<title>${escapeHtml(schema.view.title)}</title>
<link rel="icon" href="data:,">
</head>
<body>
<main style="max-width: 960px; margin: 24px auto">
${element(schema, values, computed, base ? { "base-url": base } : {})}
</main>
${inlineScript()}
</body>
</html>
`;
}
