import { css } from "lit";
import { programEditorStyles } from "../../kit/program-editor.ts";

const layoutStyles = css`
  .designer { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px 32px; margin-block: 8px 20px; }
  @container (min-width: 680px) {
    .designer { grid-template: auto 1fr / minmax(0, 1fr) 336px; }
    .picture { grid-area: 1 / 2 / 3; }
  }
  .heading { display: flex; align-items: center; margin-bottom: 6px; }
  .heading .name { flex: 1; min-width: 0; font-size: 20px; font-weight: 650; overflow-wrap: anywhere; }
  .heading input.name { margin-right: 8px; padding: 0 2px; border-width: 0 0 1px; border-style: dashed; border-radius: 0; }
  .stuck:not(:empty) { margin-top: 4px; padding: 6px 10px; border-left: 3px solid var(--colour-error); font-size: 13px; background: var(--colour-surface); }

  .picture { display: flex; flex-direction: column; align-items: center; gap: 6px; }
  .picture .note { max-width: 336px; font-size: 12px; }
  .block-picker { display: flex; align-items: center; gap: 10px; width: 100%; max-width: 280px; }
  .block-picker .label { min-width: 8em; margin: 0; white-space: nowrap; font-variant-numeric: tabular-nums; }
  .diagram { max-width: 100%; overflow: visible; cursor: default; }
  .diagram.measuring [data-mark="sizes"] { opacity: 0.35; }

  .explanation { display: grid; grid-template-columns: minmax(0, 1fr); align-content: start; gap: 12px; container-type: inline-size; }
  .about a { white-space: nowrap; }
`;

const helpStyles = css`
  .source > details { margin-top: 4px; }
  .words dl { display: grid; grid-template-columns: 1fr 1fr; gap: 6px 16px; margin: 4px 0 0; font-size: 13px; line-height: 1.4; }
  .words code { font: 12px / 1.5 ui-monospace, Menlo, Consolas, monospace; font-variant-ligatures: none; }
  .words dd { margin: 0; color: var(--colour-muted); }
  @container (max-width: 860px) {
    .words dl { display: block; }
    .words dd { margin: 0 0 6px 16px; }
  }
`;

const switchStyles = css`
  .equation { padding: 10px 8px; border-radius: 8px; background: var(--colour-surface); text-align: center; }
  /* MathML does not wrap, so a long equation shrinks. A character is about half an em wide. */
  .equation math { font-size: min(21px, 175cqi / var(--characters)); }
  .switches { display: grid; grid-template-columns: 1fr 1fr; gap: 8px; touch-action: manipulation; }
  @container (min-width: 470px) {
    .switches { grid-template: auto auto / repeat(3, 1fr); grid-auto-flow: column; }
    .switches > :last-child { grid-area: 1 / 3; }
  }
  .switches [role="switch"] { border: 1px dashed var(--colour-muted); border-radius: 20px; color: var(--colour-muted); }
  .switches [aria-checked="true"], .switches [aria-checked="true"]:hover {
    border: 1px solid var(--design); font-weight: 600; color: var(--colour-background); background: var(--design);
  }
  .stepper {
    display: flex; align-items: stretch; justify-content: space-between; border: 1px solid var(--colour-border);
    border-radius: 6px; font-size: 13px; line-height: 17px; text-align: center; user-select: none; -webkit-user-select: none;
  }
  .stepper.in-use { border-color: var(--design); box-shadow: 0 0 0 1px var(--design); font-weight: 600; }
  .stepper > span { padding-block: 2px; white-space: nowrap; }
  .stepper small { display: block; font-size: 11px; font-weight: 400; color: var(--colour-muted); }
  .stepper :is(.up, .down) { display: grid; place-items: center; width: 36px; border-radius: 5px; font-size: 16px; font-weight: 400; cursor: pointer; }
  .stepper :is(.up, .down):hover { background: var(--colour-grid); }
  .exact { margin-block: -6px; }
  .exact > div { display: grid; grid-template-columns: repeat(auto-fill, minmax(105px, 1fr)); gap: 8px 12px; margin-block: 4px 8px; }
  .exact > div > :last-child { grid-column: span 2; }
`;

const galleryStyles = css`
  .gallery .group { margin-top: 10px; font-size: 14px; font-weight: 650; }
  .gallery ul { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 290px), 1fr)); gap: 10px; margin: 6px 0 16px; padding: 0; }
  .gallery li { position: relative; display: flex; gap: 12px; padding: 10px 12px; border: 1px solid var(--colour-border); border-radius: 8px; }
  .gallery li:hover, .gallery li:has([aria-pressed="true"]) { border-color: var(--colour-accent); }
  .gallery svg { flex: none; width: 64px; height: 150px; }
  .gallery svg text { display: none; }
  .gallery svg [data-mark="wire"] path { stroke-width: 3; }
  .gallery button, .gallery button:hover { min-height: 24px; padding: 0; border: 0; font-size: 14px; font-weight: 650; background: none; }
  .gallery button::after { content: ""; position: absolute; inset: 0; }
  .gallery .note { font-size: 12px; }
  .gallery a { position: relative; display: inline-block; font-size: 12px; line-height: 24px; }
  @media print {
    .gallery, .words, .heading button, .exact { display: none; }
  }
`;

export const styles = [layoutStyles, programEditorStyles, helpStyles, switchStyles, galleryStyles];
