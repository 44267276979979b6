import { csvText } from "../../kit/csv.ts";
import { briefSettings, FORMAT_VERSION } from "../settings/settings.ts";
import { type ComputedFigure, provenance, settingsLine, version } from "./computed-figure.ts";

export function csvFile(computed: ComputedFigure): string {
  const { columns, rows } = computed.figure.table();
  // With no comma or quote in them, the comments are one cell each, and `comment="#"` in pandas passes over them.
  const settings = new URLSearchParams([["v", FORMAT_VERSION], ...briefSettings(computed.schema, computed.settings)]);
  return csvText([columns, ...rows], [provenance(computed).replaceAll(",", " /"), String(settings)]);
}

export function javaScriptCall({ figure, settings }: ComputedFigure): string {
  return `// normlab ${version}
import { load } from "normlab";

const lab = await load(${settings.exact ? '{ build: "simd" }' : ""});
${figure.code().trim()}
`;
}

/** For an answer box. It holds the derived caption, whatever the page's author has put in its place. */
export function resultText(computed: ComputedFigure, link: string | null): string {
  const { schema, figure } = computed;
  return [
    schema.view.title,
    figure.caption,
    ...(figure.facts ?? []).map(({ label, value }) => `${label}: ${value}`),
    `Settings: ${settingsLine(computed)}`,
    provenance(computed),
    link,
    link && schema.view.linkLeavesOut,
  ]
    .filter(Boolean)
    .join("\n");
}
