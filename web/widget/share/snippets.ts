import { MAX_LINK_LENGTH, writeQuery } from "../settings/link.ts";
import { FORMAT_VERSION, type Schema, spellOut, type Values } from "../settings/settings.ts";
import { version } from "./computed-figure.ts";
import { type Contents, jsonFile } from "./saved.ts";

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

/** A figure's JSON file, as it stands inside its element. */
export const innerJson = (contents: Contents) => jsonFile(contents, 0).trim().replaceAll("<", "\\u003c");

/** A result, a draft, or a text that no attribute can hold goes inside the element, as its JSON file. */
function element(contents: Contents, extra: Record<string, string> = {}) {
  const { schema, settings, result, drafts = {}, inner } = contents;
  const texts = spellOut(schema, settings);
  const holdsWork = result !== null || inner !== undefined || Object.keys(drafts).length > 0;
  const needsFile = holdsWork || Object.values(texts).some((text) => UNWRITABLE.test(text));
  const file = needsFile ? `<script type="application/json">${innerJson(contents)}</script>` : "";
  const own = needsFile ? { controls: texts.controls, theme: texts.theme } : texts;
  const attributes = Object.entries({ view: schema.name, v: FORMAT_VERSION, ...own, ...extra });
  const written = attributes.map(([name, text = ""]) => `${name}="${escapeHtml(text)}"`).join(" ");
  return `<norm-lab ${written}>${file}${escapeHtml(schema.view.title)}: this figure needs JavaScript.</norm-lab>`;
}

export function elementSnippet(base: string, schema: Schema, settings: Values): string {
  const contents = { schema, settings, engine: "simd", complete: true, result: null } as const;
  return `<script src="${escapeHtml(base)}normlab-widget.js"></script>\n${element(contents)}`;
}

function scriptWith(models: typeof normlabModels): string {
  // These two would end the element or change how it is parsed. They occur only in strings and patterns.
  const source = String(normlabScript).replace(/<(?=\/script|!--)/gi, "\\x3C");
  return `<script>${models ? `globalThis.normlabModels = ${JSON.stringify(models)};` : ""}(${source})();</script>`;
}

/** A script element that holds all of normlab, with the small models if this page has loaded them. */
export const inlineScript = () => scriptWith(globalThis.normlabModels);

export function standalonePage(base: string | null, contents: Contents): string {
  const { schema, settings } = contents;
  return `<!doctype html>
<html lang="en-GB">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="${settings.theme === "auto" ? "light dark" : settings.theme}">
<meta name="generator" content="normlab ${version}">
<title>${escapeHtml(schema.view.title)}</title>
<link rel="icon" href="data:,">
</head>
<body>
<main style="max-width: 960px; margin: 24px auto">
${element(contents, base ? { "base-url": base } : {})}
</main>
${scriptWith(schema.name === "guess" ? globalThis.normlabModels : undefined)}
</body>
</html>
`;
}
