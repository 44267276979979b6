/**
 * A figure grows when it is computed. If it is above the window, as after following a link, that would push the text
 * being read away. Most browsers correct for this themselves; this is for those with no scroll anchoring.
 */
export function keepPlace(figures: NodeListOf<Element>): void {
  const heights = new WeakMap<Element, number>();
  const observer = new ResizeObserver((entries) => {
    const anchored = getComputedStyle(document.documentElement).overflowAnchor === "auto";
    for (const { target } of entries) {
      const { height, bottom } = target.getBoundingClientRect();
      // A figure of a chapter that has just been opened had no height, and pushes nothing away.
      const growth = height - (heights.get(target) || height);
      heights.set(target, height);
      if (!anchored && growth !== 0 && bottom - growth <= 0) scrollBy(0, growth);
    }
  });
  for (const figure of figures) observer.observe(figure);

  // A jump already allows for what has grown since the last frame, so that must not be corrected for again.
  const measureAfresh = () => {
    for (const figure of figures) heights.set(figure, figure.getBoundingClientRect().height);
  };
  addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest('a[href^="#"]')) measureAfresh();
  });
}
