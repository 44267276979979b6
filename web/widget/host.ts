import { type Build, type Lab, NormlabError } from "normlab";
import type { Compute, Controller, Downloads, Figure, ViewHost, Work } from "../kit/index.ts";
import { pool } from "../workers/pool.ts";
import { createWork } from "../workers/work.ts";
import { Latest } from "./latest.ts";
import { inReadersWords } from "./refusals.ts";
import { needsComputing, type Schema, type Values } from "./settings/settings.ts";
import { CHEAP_SECONDS } from "./visibility.ts";

/** Estimated seconds of work above which the widget asks first, so that no link can tie up a tab. */
export const UNASKED_SECONDS = 30;
/** How many earlier results a reader can go back to. Few may be interrupted ones, of which a drag leaves many. */
const KEPT = { results: 8, interrupted: 2 };

export type Status =
  | { state: "loading" }
  | { state: "running"; progress: number | null }
  | { state: "ready"; proceed?: { seconds: number; action(): void } }
  | { state: "error"; error: Error; remedy?: { label: string; action(): void } };

/** A partial or final result, with the settings that it came from. */
export interface Shown {
  result: unknown;
  settings: Values;
  interrupted?: boolean;
  /** Of one that was read from a file. */
  saved?: { name: string; engine: Build; complete: boolean };
}

export interface Owner extends Pick<ViewHost<Values, unknown>, "change"> {
  /** The status, the result or the view's own interface has changed. */
  changed(): void;
}

/** The life of one view in one widget: whether it computes, its status, and the results that it has. */
export class Host implements ViewHost<Values, unknown> {
  status: Status = { state: "loading" };
  shown: Shown | null = null;
  /** Goes up whenever the figure may look different. */
  revision = 0;
  seconds = 0;
  /** Whether the reader has agreed to the next computation, however long. They are asked again for twice as much. */
  askedFor = false;
  controller: Controller | null = null;
  readonly #lifetime = new AbortController();
  readonly signal = this.#lifetime.signal;
  readonly work: Work = createWork(pool, this.signal, () => this.settings.exact);
  readonly #latest = new Latest();
  /** What the reader has waited for or opened, the newest first. A return to its settings brings it back. */
  #kept: Shown[] = [];
  #computedFor: Values | null = null;
  #allowedSeconds = UNASKED_SECONDS;

  constructor(
    readonly schema: Schema,
    public settings: Values,
    readonly lab: Lab,
    private readonly owner: Owner,
    readonly downloads: Downloads,
  ) {}

  /** Takes new, valid settings, and computes if they call for it and it would take less than `allowance` seconds. */
  update(settings: Values, allowance = Number.POSITIVE_INFINITY): void {
    const stale = !this.#computedFor || needsComputing(this.schema, this.#computedFor, settings);
    this.settings = settings;
    this.#computedFor = settings;
    if (stale) this.#begin(allowance);
    else this.refresh();
  }

  /** Stops all work, and takes the figure away, since it no longer belongs to the settings on screen. */
  halt(settings: Values, status: Status): void {
    this.settings = settings;
    this.#computedFor = null;
    this.#latest.cancel();
    this.controller?.stop?.();
    this.shown = null;
    this.#report(status);
  }

  /** Has `shown` drawn, in place of a computation, at the next `update` to its settings. */
  restore(shown: Shown): void {
    this.#keep(shown.settings, shown);
    this.controller?.stop?.();
    this.#computedFor = null;
  }

  /** The next `update` starts afresh. */
  forgetResults(): void {
    this.#kept = [];
    this.#computedFor = null;
  }

  computeAgain(): void {
    this.#keep(this.settings, null);
    this.#begin();
  }

  dispose(): void {
    this.#lifetime.abort();
    this.#latest.cancel();
    this.controller?.stop?.();
  }

  /** Whether the settings on screen are refused, or wait for a click or to be seen. */
  get halted(): boolean {
    return this.#computedFor === null;
  }

  get stale(): boolean {
    return this.shown !== null && needsComputing(this.schema, this.shown.settings, this.settings);
  }

  get result(): unknown {
    return this.shown && !this.stale ? this.shown.result : null;
  }

  get isRunning(): boolean {
    return this.status.state === "running";
  }

  /** The settings of the result on show, with the current values of those that only change how it is drawn. */
  get shownSettings(): Values {
    const source = this.shown?.settings ?? this.settings;
    const computed = Object.entries(this.schema.view.options).filter(([, option]) => !option.redrawOnly);
    return {
      ...this.settings,
      ...Object.fromEntries(computed.map(([key]) => [key, source[key]])),
      exact: source.exact,
    };
  }

  figure(): Figure | null {
    return this.shown && this.schema.view.present(this.shown.result, this.shownSettings, (to) => this.change(to));
  }

  compute(task: Compute<Values, unknown>, retry?: () => void): void {
    if (this.signal.aborted) return;
    const { settings, lab } = this;
    this.running(null);
    this.#latest.run(async ({ signal, superseded, shown }) => {
      const progress = (fraction: number | null, partial?: unknown) => {
        if (signal.aborted) return;
        this.running(fraction, partial, settings);
        if (partial !== undefined) shown();
      };
      try {
        const work = createWork(pool, signal, () => settings.exact);
        const result = await task(settings, { lab, work, signal, progress });
        if (superseded()) progress(null, result);
        else if (!signal.aborted) this.ready(result);
      } catch (error) {
        if (!signal.aborted && !superseded()) this.fail(error, retry);
      }
    });
  }

  running(progress: number | null, partial?: unknown, settings = this.settings): void {
    if (partial !== undefined) this.#show(partial, settings, true);
    this.#report({ state: "running", progress }, partial !== undefined);
  }

  ready(result: unknown): void {
    this.#latest.cancel();
    this.#show(result, this.settings, false);
    this.#report({ state: "ready" });
  }

  fail(cause: unknown, retry = () => this.#begin()): void {
    const error = inReadersWords(cause, this);
    if (error.name === "AbortError") return;
    this.#latest.cancel();
    if (this.stale) this.shown = null;
    // The same settings would only be refused again.
    const refused = error instanceof NormlabError && ["invalid-argument", "format"].includes(error.code);
    this.#report({ state: "error", error, remedy: refused ? undefined : { label: "Retry", action: retry } });
  }

  offers(option: string): boolean {
    return this.settings.controls?.includes(option) ?? true;
  }

  refresh(): void {
    this.#report(this.status);
  }

  change(settings: Partial<Values>): void {
    if (!this.signal.aborted) this.owner.change(settings);
  }

  #keep(settings: Values, shown: Shown | null): void {
    const others = this.#kept.filter((kept) => needsComputing(this.schema, kept.settings, settings));
    const all = shown ? [shown, ...others] : others;
    const spare = all.filter(({ interrupted }) => interrupted).slice(KEPT.interrupted);
    this.#kept = all.filter((kept) => !spare.includes(kept)).slice(0, KEPT.results);
  }

  #show(result: unknown, settings: Values, interrupted: boolean): void {
    const kept = this.#kept.find((each) => each.result === result);
    this.shown = result === null ? null : { result, settings, interrupted, saved: kept?.saved };
    const tookLong = !interrupted && this.seconds >= CHEAP_SECONDS;
    this.#keep(settings, kept || tookLong || this.schema.view.waitsForClick ? this.shown : null);
  }

  #report(status: Status, redraw = true): void {
    this.status = status;
    if (redraw || !this.shown) this.revision++;
    if (!this.signal.aborted) this.owner.changed();
  }

  /** Why the computation cannot start yet, if there is a reason. */
  #obstacle(allowance: number): Status | null {
    const { schema, settings } = this;
    if (allowance === 0 && !this.controller) return { state: "loading" };
    try {
      this.seconds = schema.view.cost(settings, this.lab);
    } catch (error) {
      return { state: "error", error: inReadersWords(error, this) };
    }
    const seconds = schema.view.waitsForClick?.(settings) ? 0 : this.seconds;
    if (seconds >= allowance && !this.controller) return { state: "loading" };
    if (this.askedFor) this.#allowedSeconds = Math.max(UNASKED_SECONDS, 2 * seconds);
    this.askedFor = false;
    if (seconds <= this.#allowedSeconds) return null;
    const action = () => {
      this.askedFor = true;
      this.update(this.settings);
    };
    return { state: "ready", proceed: { seconds, action } };
  }

  #begin(allowance = Number.POSITIVE_INFINITY): void {
    const { view } = this.schema;
    try {
      const kept = this.#kept.find(({ settings }) => !needsComputing(this.schema, settings, this.settings));
      const obstacle = kept ? null : this.#obstacle(allowance);
      if (obstacle) {
        this.halt(this.settings, obstacle);
        return;
      }
      // A controller may have nothing to do for these settings, and an older refusal must not outlive them.
      if (!this.isRunning) this.status = { state: "ready" };
      this.controller ??= view.controller?.(this) ?? {
        update: (result) => (result ? this.ready(result) : this.compute(view.compute)),
      };
      this.controller.update(kept?.result ?? null);
      if (view.controller) this.refresh();
    } catch (error) {
      this.fail(error);
    }
  }
}
