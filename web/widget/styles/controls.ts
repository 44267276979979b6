import { css } from "lit";

/** For the widget's controls and a view's own interface. Colours are `var(--colour-<name>)`: see charts/theme.ts. */
export const controlStyles = css`
  *, *::before, *::after { box-sizing: border-box; }
  [hidden] { display: none !important; }
  :focus-visible { outline: 2px solid var(--colour-accent); outline-offset: 2px; }
  [tabindex="-1"]:not([role="menuitem"]):focus-visible { outline: none; }
  p { margin: 0; }
  a { color: var(--colour-accent); }

  .row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
  .card { padding: 14px 16px; border-radius: 8px; background: var(--colour-surface); }
  .label { display: block; margin-bottom: 4px; font-size: 12px; color: var(--colour-muted); }
  .note { font-size: 13px; color: var(--colour-muted); }
  .problem { margin-top: 4px; font-size: 12px; color: var(--colour-error); overflow-wrap: anywhere; }
  .swatch { flex: none; margin-right: 6px; vertical-align: -1px; }
  .unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }

  .fields { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 176px), 1fr)); gap: 12px 20px; }
  .fields.primary { display: flex; flex-wrap: wrap; }
  .field { min-width: 0; max-width: 100%; }
  .field.wide { grid-column: 1 / -1; width: 100%; }
  .field:has(> .check) { align-self: end; }
  .primary > .field:not(.wide):has(input[type="range"]) { flex: 1 1 160px; max-width: 260px; }
  .primary > .field:not(.wide) > input[type="text"] { width: 150px; }

  button, select, textarea, input[type="text"] {
    min-height: 30px; max-width: 100%; margin: 0; padding: 4px 10px;
    border: 1px solid var(--colour-border); border-radius: 6px;
    font: inherit; font-size: 13px; color: var(--colour-text); background: var(--colour-background);
  }
  /* A box to type in is known by its edge alone, so that edge needs more contrast. */
  textarea, input[type="text"] {
    border-bottom-color: color-mix(in srgb, var(--colour-muted) 75%, var(--colour-background));
  }
  :is(input, textarea)[aria-invalid="true"] { border-color: var(--colour-error); box-shadow: 0 0 0 1px var(--colour-error); }
  ::placeholder { color: var(--colour-muted); opacity: 1; }
  select { padding-inline: 6px; }
  .field > :is(select, textarea, input[type="text"]) { display: block; width: 100%; }
  textarea { resize: vertical; }
  button, select, summary, .check, input[type="range"] { cursor: pointer; }
  button { font-weight: 500; }
  button:hover { background: var(--colour-surface); }
  button.primary { border-color: var(--colour-accent); color: var(--colour-background); background: var(--colour-accent); }
  button.primary:hover { background: color-mix(in srgb, var(--colour-accent) 85%, var(--colour-text)); }
  button.quiet { border-color: transparent; color: var(--colour-muted); background: none; }
  button.quiet:hover, button.quiet[aria-expanded="true"] { color: var(--colour-text); background: var(--colour-surface); }
  button:disabled, button[aria-disabled="true"] { opacity: 0.45; cursor: default; }
  summary { padding: 4px 0; font-size: 13px; color: var(--colour-muted); }

  input, progress { accent-color: var(--colour-accent); }
  .check { display: inline-flex; align-items: center; gap: 7px; min-height: 30px; margin-right: 8px; font-size: 13px; }
  .checks { display: flex; flex-wrap: wrap; gap: 0 8px; }
  .check input { flex: none; width: 16px; height: 16px; margin: 0; }

  .number { display: flex; flex-wrap: wrap; align-items: center; gap: 0 10px; }
  .number input[type="text"] { flex: none; width: 64px; padding-inline: 5px; text-align: right; font-variant-numeric: tabular-nums; }
  .number .problem { flex: 100%; }
  input[type="range"] { flex: 1; width: 100%; min-width: 0; height: 30px; margin: 0; background: none; appearance: none; }
  input[type="range"]::-webkit-slider-runnable-track { height: 4px; border-radius: 2px; background: var(--colour-border); }
  input[type="range"]::-moz-range-track { height: 4px; border-radius: 2px; background: var(--colour-border); }
  input[type="range"]::-webkit-slider-thumb {
    width: 16px; height: 16px; margin-top: -6px; border-radius: 50%; background: var(--colour-accent); appearance: none;
  }
  input[type="range"]::-moz-range-thumb { width: 16px; height: 16px; border: 0; border-radius: 50%; background: var(--colour-accent); }

  .segments { display: inline-flex; max-width: 100%; padding: 2px; border-radius: 7px; background: var(--colour-grid); }
  .segments label { position: relative; display: flex; }
  .segments input { position: absolute; inset: 0; width: 100%; height: 100%; margin: 0; opacity: 0; cursor: pointer; }
  .segments span { min-width: 30px; padding: 3px 10px; border-radius: 5px; font-size: 13px; line-height: 20px; text-align: center; color: var(--colour-muted); }
  .segments :checked + span {
    color: var(--colour-text); background: var(--colour-background);
    box-shadow: 0 0 0 1px color-mix(in srgb, var(--colour-muted) 75%, var(--colour-background));
  }
  .segments :focus-visible + span { outline: 2px solid var(--colour-accent); outline-offset: 1px; }

  .chips { display: flex; flex-wrap: wrap; gap: 6px; }
  .chip { display: inline-flex; align-items: center; height: 30px; padding: 0 10px; border: 1px solid var(--colour-border); border-radius: 15px; font-size: 13px; white-space: nowrap; }
  .chip button { width: 24px; min-height: 24px; margin: 0 -8px 0 2px; padding: 0; border: 0; border-radius: 50%; font-size: 15px; line-height: 1; color: var(--colour-muted); background: none; }
  .chip button:hover { color: var(--colour-text); background: var(--colour-grid); }
  .chips .add { width: 60px; padding: 0 0 0 11px; border-style: dashed; border-radius: 15px; color: var(--colour-muted); appearance: none; }
  .chips .add option { color: var(--colour-text); }

  progress { width: 100%; height: 6px; border: 0; border-radius: 3px; background: var(--colour-grid); appearance: none; overflow: hidden; }
  progress::-webkit-progress-bar { background: none; }
  progress::-webkit-progress-value { background: var(--colour-accent); }
  progress::-moz-progress-bar { background: var(--colour-accent); }

  table { width: 100%; border-collapse: collapse; font: inherit; font-size: 13px; font-variant-numeric: tabular-nums; color: inherit; }
  th, td { padding: 4px 10px; border-bottom: 1px solid var(--colour-grid); text-align: right; }
  th { font-weight: 600; }
  :is(th, td):first-child { padding-left: 0; text-align: left; }
  .scroller { max-width: 100%; overflow: auto; }

  @media (forced-colors: active) {
    input[type="range"], progress { appearance: auto; }
    .segments :checked + span { outline: 2px solid; }
  }
  @media (prefers-reduced-motion: reduce) {
    *, *::before, *::after { animation: none !important; transition: none !important; }
  }
`;
