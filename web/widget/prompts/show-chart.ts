// Scrolls to what a button has changed, which on a phone is often far from the button.
import type { NormLabElement } from "../index.ts";

/** In pixels: the buttons, their note and a margin. */
const ROOM_FOR_NOTE = 280;

const scrolling = () => (matchMedia("(prefers-reduced-motion)").matches ? "instant" : "smooth");
const chartsOf = (widget: NormLabElement) => [...(widget.shadowRoot?.querySelectorAll('[part="chart"]') ?? [])];

/** For buttons that stand right under their figure, whose top may have left the screen. */
export function showFromTop(widget: NormLabElement): void {
  const [chart] = chartsOf(widget);
  if (chart && chart.getBoundingClientRect().top < 0) chart.scrollIntoView({ block: "start", behavior: scrolling() });
}

/** Brings on screen the last chart with `title` in its title, or else as many charts as fit, from the first on. */
export function showChart(widget: NormLabElement, title?: string): void {
  const own = widget.getBoundingClientRect();
  // The reader has gone elsewhere.
  if (own.bottom <= 0 || own.top >= 1.5 * innerHeight) return;
  const charts = chartsOf(widget);
  // A race has no chart until its first step. They are then painted one by one, and have no height until then.
  const isPainted = charts.every((each) => each.firstElementChild);
  const named = charts.findLast((each) => title && each.previousElementSibling?.textContent.includes(title));
  if (widget.state === "running" && !(isPainted && (title ? named : charts[0])))
    return void requestAnimationFrame(() => showChart(widget, title));

  const first = charts[0]?.getBoundingClientRect().top ?? 0;
  const chart =
    named ??
    charts.findLast((each) => each.getBoundingClientRect().bottom - first < innerHeight - ROOM_FOR_NOTE) ??
    charts[0];
  const target = chart ?? widget;
  const { top, bottom } = target.getBoundingClientRect();
  if (top >= ROOM_FOR_NOTE / 2 && bottom <= innerHeight) return;

  const aimedAt = bottom + scrollY;
  // A chart that is taller than the screen, such as the gradient's way back, has its outcome at its foot.
  target.scrollIntoView({ block: chart ? "end" : "nearest", behavior: scrolling() });
  // Whatever is drawn above it meanwhile pushes the chart down.
  const hasMoved = () => Math.abs(target.getBoundingClientRect().bottom + scrollY - aimedAt) > 1;
  addEventListener("scrollend", () => hasMoved() && showChart(widget, title), { once: true });
}
