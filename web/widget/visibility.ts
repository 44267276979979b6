import type { ReactiveController, ReactiveControllerHost } from "lit";
import { printing } from "../kit/pacing.ts";
import { windowOf } from "./window-of.ts";

/** Estimated seconds. Less than this is computed out of sight, and may hold up a print. */
export const CHEAP_SECONDS = 5;

/** Knows whether the reader has had an element near the screen, and so how much work it may start. */
export class Visibility implements ReactiveController {
  seen = false;
  #observer: IntersectionObserver | undefined;

  /** `changed` is called when `allowance` has grown. */
  constructor(
    private readonly host: HTMLElement & ReactiveControllerHost,
    private readonly changed: () => void,
  ) {
    host.addController(this);
  }

  /** Work must be shorter than so many seconds to start now. */
  get allowance(): number {
    if (this.seen) return Number.POSITIVE_INFINITY;
    return this.host.getAttribute("loading") === "lazy" && !printing() ? 0 : CHEAP_SECONDS;
  }

  wake(): void {
    if (this.seen) return;
    this.seen = true;
    this.changed();
  }

  hostConnected(): void {
    const sighted = (entries: IntersectionObserverEntry[]) =>
      entries.some((entry) => entry.isIntersecting) && this.wake();
    this.#observer = new (windowOf(this.host).IntersectionObserver)(sighted, { rootMargin: "200px" });
    this.#observer.observe(this.host);
    addEventListener("beforeprint", this.changed);
  }

  hostDisconnected(): void {
    this.#observer?.disconnect();
    removeEventListener("beforeprint", this.changed);
  }
}
