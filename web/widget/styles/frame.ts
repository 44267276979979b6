import { css, unsafeCSS } from "lit";
import { FONT_FAMILY, PALETTE } from "../../kit/charts/theme.ts";

function palette(choose: (light: string, dark: string) => string) {
  const declarations = Object.entries(PALETTE).map(
    ([name, [light, dark]]) => `--colour-${name}: var(--normlab-${name}, ${choose(light, dark)});`,
  );
  return unsafeCSS(declarations.join("\n"));
}

export const frameStyles = css`
  :host { display: block; }
  :host([hidden]) { display: none; }

  /* The page's rules can reach the host, so what would be inherited from it is reset one level down. */
  .root {
    all: initial;
    ${palette((light) => light)}
    position: relative; display: grid; grid-template-columns: minmax(0, 1fr); box-sizing: border-box;
    padding: var(--normlab-padding, 16px); border-radius: var(--normlab-radius, 10px);
    font: 14px/1.5 var(--normlab-font, ${unsafeCSS(FONT_FAMILY)});
    color: var(--colour-text); background: var(--colour-background);
    direction: ltr; visibility: inherit; -webkit-text-size-adjust: 100%; text-size-adjust: 100%;
  }
  @supports (color: light-dark(white, black)) {
    .root { ${palette((light, dark) => `light-dark(${light}, ${dark})`)} color-scheme: inherit; }
    .root[data-theme="light"] { color-scheme: light; }
    .root[data-theme="dark"] { color-scheme: dark; }
  }
  .gauge, .body, .sheet { grid-area: 1 / 1; min-width: 0; }
  .gauge { height: 0; }
  .body { position: relative; margin: 0; container-type: inline-size; }
  .body[inert] { visibility: hidden; }

  .toolbar { display: flex; align-items: flex-start; gap: 8px 12px; }
  .toolbar > .fields { flex: 1; min-width: 0; }
  .actions { display: flex; margin-right: -6px; }
  .toolbar:has(.field) .actions { margin-top: 22px; }
  .more::after {
    content: ""; display: inline-block; width: 6px; height: 6px; margin-left: 7px;
    border: solid currentColor; border-width: 0 1.5px 1.5px 0; transform: translateY(-3px) rotate(45deg);
  }
  .more[aria-expanded="true"]::after { transform: rotate(225deg); }
  .secondary { margin-top: 12px; }
  .rule { position: relative; height: 1px; margin: 14px 0; background: var(--colour-grid); }
  .rule progress { position: absolute; top: -1px; height: 2px; animation: appear 0s 0.25s backwards; }
  .rule button { position: absolute; top: -13px; right: 0; min-height: 26px; padding-block: 0; font-size: 12px; z-index: 1; }
  .bare + .rule button { top: -3px; right: 36px; }
  /* With no controls, the menu stands beside the first title. */
  .bare { position: absolute; top: -5px; right: 0; z-index: 2; }
  .bare + .rule { height: 0; margin: 0; }
  .bare ~ :is(.notice, .saved, .unused, .above), .bare ~ .result .panel-title { margin-right: 32px; }
  @container (max-width: 520px) {
    .toolbar.crowded { flex-direction: column; align-items: stretch; }
    .toolbar.crowded .actions { justify-content: space-between; margin: 0 -6px -8px -10px; }
    .toolbar.crowded .undo { margin-left: auto; }
    .toolbar .primary > .field:not(.wide):has(input[type="range"]) { flex-basis: 100%; max-width: none; }
  }

  .above:has(*) { margin-bottom: 14px; }
  .below:has(*) { margin-top: 14px; }
  .blank { display: grid; place-items: center; height: 340px; border-radius: 8px; color: var(--colour-muted); background: var(--colour-surface); }
  .notice {
    display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between; gap: 10px 16px;
    margin-bottom: 14px; padding: 12px 16px; border-left: 3px solid var(--colour-accent); border-radius: 4px;
    background: var(--colour-surface);
  }
  .notice p { flex: 1 1 240px; white-space: pre-line; overflow-wrap: anywhere; }
  .inner:has(> :not([hidden])) { margin-bottom: 20px; padding: 4px; border: 1px solid var(--colour-border); border-radius: 10px; }
  .saved, .unused { margin-bottom: 12px; overflow-wrap: anywhere; }
  .as-embedded :is(.secondary, .data, .saved, .notice.error, details > :not(summary)) { display: none; }
  .notice.error { border-color: var(--colour-error); }

  .result.stale { opacity: 0.45; transition: opacity 0.2s 0.4s; }
  .panels { display: flex; flex-wrap: wrap; gap: 18px 23px; }
  .panel { display: flex; flex-direction: column; min-width: 0; break-inside: avoid; }
  .panel-title { font-size: 14px; font-weight: 600; overflow-wrap: anywhere; }
  .panel .panel-title { margin-bottom: 6px; }
  .chart > svg { display: block; max-width: 100%; height: auto; overflow: visible; font-variant-numeric: tabular-nums; }
  .facts { display: flex; flex-wrap: wrap; gap: 10px 28px; margin: 14px 0 0; }
  .facts dt { font-size: 12px; color: var(--colour-muted); }
  .facts dd { margin: 0; font-size: 15px; font-weight: 600; font-variant-numeric: tabular-nums; }
  .facts div { min-width: 0; overflow-wrap: anywhere; }
  .caption { max-width: 760px; margin-top: 12px; font-size: 13.5px; color: var(--colour-muted); overflow-wrap: anywhere; }

  @keyframes appear { from { opacity: 0; } }
  @media (forced-colors: active) {
    .chart, .swatch { forced-color-adjust: none; background: var(--colour-background); }
  }
  @media print {
    .root, .root[data-theme] { color-scheme: light; break-inside: avoid; }
    .toolbar, .secondary, .rule, .sheet, .toast, .notice button, .saved button, .hint,
    .own :is(button, input, details, label:has(select, input), .field) { display: none !important; }
    .body[inert] { visibility: visible; }
    .panels { column-gap: 2%; }
  }
`;
