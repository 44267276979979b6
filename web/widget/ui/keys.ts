import type { Direction } from "../../kit/index.ts";

const OPERATING_KEYS = /^(Arrow\w+|Home|End|Enter| )$/;

/**
 * Slide decks and notebooks take keys from the whole document, and cannot see that the focus is in a text box or on
 * a slider inside a shadow root. Keys that the widget uses stop at its edge, as do drags of a slider.
 */
export function keepInputInside(root: ShadowRoot | HTMLElement): void {
  const origin = (event: Event) => event.composedPath()[0] as Element;
  const stopKey = (event: Event) => {
    const { key, ctrlKey, metaKey } = event as KeyboardEvent;
    if (ctrlKey || metaKey || key === "Tab" || key === "Escape") return;
    if (origin(event).matches("input, select, textarea") || OPERATING_KEYS.test(key)) event.stopPropagation();
  };
  const stopDrag = (event: Event) => {
    if (origin(event).matches("input[type=range]")) event.stopPropagation();
  };
  for (const type of ["keydown", "keypress", "keyup"]) root.addEventListener(type, stopKey);
  for (const type of ["pointerdown", "pointermove", "touchstart", "touchmove"])
    root.addEventListener(type, stopDrag, { passive: true });
}

/** Ctrl+Z, Ctrl+Shift+Z and Ctrl+Y. A text box keeps them for its own undo, unless it has `data-figure-undo`. */
export function directionOf(event: KeyboardEvent): Direction | null {
  const key = event.key?.toLowerCase();
  const isInBox = (event.composedPath()[0] as Element).matches(':is(textarea, [type="text"]):not([data-figure-undo])');
  if (!(event.ctrlKey || event.metaKey) || event.altKey || isInBox || (key !== "z" && key !== "y")) return null;
  return key === "y" || event.shiftKey ? "redo" : "undo";
}
