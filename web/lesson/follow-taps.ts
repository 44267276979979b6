import type { NormLabElement } from "../widget/index.ts";
import { showChart } from "../widget/prompts/show-chart.ts";

/** What is tapped in a figure, and the title of the chart that it changes. */
const CHANGED_BY = { '[data-cell][aria-pressed="false"]': "Training loss", ".thumbnail": "Where each row looks" };

/** On a phone a figure's charts stand in one column, so what a tap inside it changes must be brought on screen. */
export function followTaps(widget: NormLabElement): void {
  const follow = (event: MouseEvent) => {
    if (!matchMedia("(max-width: 36rem)").matches) return;
    const tapped = event.composedPath()[0] as Element;
    const changed = Object.entries(CHANGED_BY).find(([selector]) => tapped.closest(selector))?.[1];
    // Play, Start, and the designer's "Race it" and "Study it", which open a figure inside their own.
    const starts = tapped.closest(".transport .primary, .explanation .row button");
    const note = widget.parentElement?.querySelector<HTMLElement>("dd.current, .note");
    const show = () => {
      const inner = widget.shadowRoot?.querySelector<NormLabElement>("norm-lab:not([hidden])");
      if (changed) showChart(widget, changed);
      else if (inner ? inner.state !== "ready" : widget.state === "running")
        showChart(inner ?? widget, inner ? undefined : note?.dataset.show);
    };
    if (changed || starts) setTimeout(() => requestAnimationFrame(show));
  };
  // Before the tap has redrawn what was tapped.
  widget.addEventListener("click", follow, true);
}
