import { css } from "lit";

export const menuStyles = css`
  .menu { position: relative; }
  .menu-button, .undo { display: grid; place-items: center; width: 32px; padding: 0; }
  .menu-list {
    position: absolute; top: calc(100% + 4px); right: 0; z-index: 3;
    display: grid; grid-template: auto auto / max-content max-content; grid-auto-flow: column; gap: 4px; padding: 6px;
    border: 1px solid var(--colour-border); border-radius: 8px; background: var(--colour-background);
    box-shadow: 0 8px 24px rgb(0 0 0 / 0.14);
  }
  /* In a frame that fits its content, a menu over an empty figure would be cut off. */
  .root:not(.as-embedded) .body:has(.menu-list) .result { min-height: 330px; }
  .menu-list > :last-child { grid-row: span 2; }
  .menu-list .label { margin: 4px 8px 2px; }
  .menu-list button { display: block; width: 100%; min-height: 28px; padding: 3px 8px; border: 0; font-weight: 400; text-align: left; }
  .menu-list button:focus-visible { outline-offset: -2px; }

  .heading { display: flex; align-items: center; justify-content: space-between; gap: 12px; }
  .sheet { z-index: 4; display: flex; flex-direction: column; gap: 12px; max-height: 560px; background: var(--colour-background); }
  .sheet:has(.fields) { max-height: none; }
  .sheet textarea {
    flex: 1; min-height: 120px; max-height: 420px; padding: 10px; background: var(--colour-surface); resize: none;
    font: 12px/1.5 ui-monospace, SFMono-Regular, Menlo, Consolas, monospace;
  }
  .sheet img { align-self: start; min-height: 0; max-width: min(100%, 640px); border: 1px solid var(--colour-border); object-fit: contain; }
  .toast { position: sticky; top: 12px; grid-area: 1 / 1; height: 0; z-index: 5; text-align: center; pointer-events: none; }
  .toast span { display: inline-block; max-width: 40em; padding: 6px 14px; border-radius: 6px; font-size: 13px; color: var(--colour-background); background: var(--colour-text); }

  .data { margin-top: 14px; }
  .data .scroller { max-height: 320px; }
  .data th { position: sticky; top: 0; background: var(--colour-background); }
`;
