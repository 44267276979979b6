import { render } from "lit";
import { pacer } from "../../kit/pacing.ts";
import type { Slot } from "./layout.ts";

const SHORTEST_REST_MS = 60;

const painted = new WeakMap<Element, { revision: unknown; frame: string }>();

/** Draws each slot into its container, and lets the page breathe between them. */
export async function paintPanels(slots: readonly Slot[], containers: ArrayLike<HTMLElement>): Promise<void> {
  const pause = pacer();
  for (const [index, { panel, frame }] of slots.entries()) {
    const container = containers[index];
    const now = { revision: panel.revision, frame: JSON.stringify([frame, panel.title]) };
    const before = container && painted.get(container);
    const unchanged = now.revision !== undefined && before?.revision === now.revision && before.frame === now.frame;
    if (!container || unchanged) continue;
    await pause();
    const focused = container.querySelector(":focus");
    const focusable = () => [...container.querySelectorAll<SVGElement>("[tabindex]")];
    const position = focused ? focusable().indexOf(focused as SVGElement) : -1;
    render(panel.draw(frame), container);
    if (focused && !focused.isConnected) focusable()[position]?.focus({ preventScroll: true });
    painted.set(container, now);
  }
}

/** Runs `paint` after each request, never twice at once, and rests between frames of a run that is still going. */
export class Repainter {
  #wanted = false;
  #urgent = false;
  #busy = false;
  #wake: (() => void) | null = null;

  constructor(
    private readonly paint: () => Promise<void>,
    private readonly unfinished: () => boolean,
  ) {}

  request(urgent: boolean): void {
    this.#wanted = true;
    this.#urgent ||= urgent;
    if (urgent) this.#wake?.();
    if (!this.#busy) this.#loop();
  }

  async #loop(): Promise<void> {
    this.#busy = true;
    try {
      // A run's next round goes to its workers first, so that they need not wait for the painting.
      await (this.unfinished() && !this.#urgent ? this.#rest(0) : null);
      while (this.#wanted) {
        this.#wanted = false;
        this.#urgent = false;
        const began = performance.now();
        await this.paint();
        if (this.unfinished() && !this.#urgent)
          await this.#rest(Math.max(SHORTEST_REST_MS, 4 * (performance.now() - began)));
      }
    } finally {
      this.#busy = false;
    }
  }

  #rest(milliseconds: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, Math.min(milliseconds, 1000));
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
