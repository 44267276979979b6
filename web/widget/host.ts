import { type Lab, NormlabError } from "normlab";
import type { Compute, Controller, Downloads, Figure, ViewHost, Work } from "../kit/index.ts";
import { type Progress, Runner } from "../kit/runner.ts";
import { pool } from "../workers/pool.ts";
import { createWork } from "../workers/work.ts";
import type { FigureHistory } from "./history/figure-history.ts";
import type { Results, Shown } from "./history/results.ts";
import { inReadersWords } from "./refusals.ts";
import { MORE } from "./settings/common.ts";
import { needsComputing, type Schema, type Values } from "./settings/settings.ts";

export type Status =
  | { state: "loading" }
  | ({ state: "running" } & Progress)
  | { state: "ready"; proceed?: { seconds: number; action(): void } }
  | { state: "error"; error: Error; remedy?: { label: string; action(): void } };

export interface Owner extends Pick<ViewHost<Values, unknown>, "change" | "move" | "startInner"> {
  readonly history: FigureHistory;
  readonly downloads: Downloads;
  /** The status, the result or the view's own interface has changed. */
  changed(): void;
}

/** One view in one widget. It gives the view's work to a runner, and keeps the results in the figure's history. */
export class Host implements ViewHost<Values, unknown> {
  status: Status = { state: "loading" };
  shown: Shown | null = null;
  /** Goes up whenever the figure may look different. */
  revision = 0;
  seconds = 0;
  isMoreOpen = false;
  controller: Controller | null = null;
  readonly #lifetime = new AbortController();
  readonly signal = this.#lifetime.signal;
  readonly work: Work = createWork(pool, this.signal, () => this.settings.exact);
  readonly #runner = new Runner(() => this.#followRunner());
  /** The results that the figure was last brought up to date with. Null while it is refused or waits to be seen. */
  #results: Results | null = null;

  constructor(
    readonly schema: Schema,
    public settings: Values,
    readonly lab: Lab,
    private readonly owner: Owner,
  ) {}

  /** Takes new, valid settings, and computes if they call for it and it would take less than `allowance` seconds. */
  update(settings: Values, allowance: number, mayRestart: boolean): void {
    const isSame = this.#results === this.#kept && !needsComputing(this.schema, this.settings, settings);
    this.settings = settings;
    if (isSame) this.refresh();
    else this.#begin(allowance, mayRestart);
  }

  /** Stops all work, and takes the figure away, since it no longer belongs to the settings on screen. */
  halt(settings: Values, status: Status): void {
    this.settings = settings;
    this.#results = null;
    this.#runner.clear();
    this.controller?.stop?.();
    this.shown = null;
    this.#report(status);
  }

  computeAgain(): void {
    this.discard();
    this.#begin();
  }

  dispose(): void {
    this.#lifetime.abort();
    this.#runner.clear();
    this.controller?.stop?.();
  }

  /** The controller, unless its Play would start what has been refused or is being asked about. */
  get usableController(): Controller | null {
    const isAsking = this.#runner.state.is === "offered" && this.schema.view.waitsForClick;
    return this.#results && !isAsking ? this.controller : null;
  }

  get stale(): boolean {
    return this.shown !== null && needsComputing(this.schema, this.shown.settings, this.settings);
  }

  get result(): unknown {
    return this.shown && !this.stale ? this.shown.result : null;
  }

  get progress(): Progress | null {
    return this.status.state === "running" ? this.status : null;
  }

  get drafts() {
    return this.owner.history.drafts;
  }

  get downloads(): Downloads {
    return this.owner.downloads;
  }

  /** The settings of the result on show, with the current values of those that only change how it is drawn. */
  get shownSettings(): Values {
    if (!this.shown || !this.stale) return this.settings;
    const source = this.shown.settings;
    const computed = Object.entries(this.schema.view.options).filter(([, option]) => !option.redrawOnly);
    return {
      ...this.settings,
      ...Object.fromEntries(computed.map(([key]) => [key, source[key]])),
      exact: source.exact,
    };
  }

  get #kept(): Results {
    return this.owner.history.present.results;
  }

  figure(): Figure | null {
    return this.shown && this.schema.view.present(this.shown.result, this.shownSettings, (to) => this.change(to));
  }

  earlier(simplify?: (settings: Values) => Values): unknown {
    return this.#kept.find(this, simplify)?.result ?? null;
  }

  compute(task: Compute<Values, unknown>): void {
    this.#run(task, { seconds: this.seconds, isPatient: true });
  }

  start(task: Compute<Values, unknown>): void {
    this.#run(task, {});
  }

  cancel(): void {
    if (this.schema.view.waitsForClick) this.ready(this.earlier());
    else this.#runner.cancel();
  }

  discard(): void {
    if (this.earlier() !== null) this.owner.history.change({ results: this.#kept.without(this) });
    this.#results &&= this.#kept;
    this.ready(null);
  }

  running(fraction: number | null, partial?: unknown): void {
    if (partial !== undefined) this.#show({ ...this.#subject, result: partial, isPartial: true }, null);
    this.#report({ state: "running", fraction, secondsLeft: null });
  }

  ready(result: unknown): void {
    this.#runner.clear();
    if (result === null) this.shown = null;
    else this.#show({ ...this.#subject, result }, this.#kept);
    this.#report({ state: "ready" });
  }

  fail(cause: unknown): void {
    this.#runner.clear();
    this.#reportFailure(cause, () => this.#begin());
  }

  offers(option: string): boolean {
    const { controls } = this.settings;
    return !controls || controls.includes(option) || (this.isMoreOpen && controls.includes(MORE));
  }

  refresh(): void {
    this.#report(this.status);
  }

  change(settings: Partial<Values>, kind?: unknown): void {
    if (!this.signal.aborted) this.owner.change(settings, kind);
  }

  readonly can: ViewHost<Values, unknown>["can"] = (direction) => this.owner.history.can(direction);
  readonly move: Owner["move"] = (direction) => this.owner.move(direction);
  readonly startInner = () => this.owner.startInner();

  get #subject() {
    return { schema: this.schema, settings: this.settings, seconds: this.seconds };
  }

  #run(task: Compute<Values, unknown>, manner: { seconds?: number; isPatient?: boolean }): void {
    if (this.signal.aborted) return;
    const [subject, kept, { lab }] = [this.#subject, this.#kept, this];
    const { settings } = subject;
    // Only a view that has a button to go on can come back to unfinished work.
    const keepsPartials = this.schema.view.waitsForClick !== undefined;
    this.#runner.run({
      ...manner,
      work: ({ signal, progress }) =>
        task(settings, {
          lab,
          signal,
          work: createWork(pool, signal, () => settings.exact),
          progress: (fraction, result) => {
            if (result !== undefined && !signal.aborted)
              this.#show({ ...subject, result, isPartial: true }, keepsPartials && fraction !== 0 ? kept : null);
            progress(fraction, result !== undefined);
          },
        }),
      done: (result) => this.#show({ ...subject, result }, kept),
    });
  }

  #followRunner(): void {
    const runner = this.#runner;
    const { state } = runner;
    if (state.is === "running") this.#report({ ...state, state: "running" }, false);
    else if (state.is === "idle") this.#report({ state: "ready" });
    else if (state.is === "failed") this.#reportFailure(state.error, () => runner.start());
    else {
      if (this.stale) this.shown = null;
      this.#report({ state: "ready", proceed: { seconds: state.seconds, action: () => runner.start() } });
    }
  }

  #show(shown: Shown, keeper: Results | null): void {
    this.shown = { ...shown, saved: this.#kept.savedAs(shown.result) };
    this.revision++;
    keeper?.keep(this.shown);
  }

  #reportFailure(cause: unknown, retry: () => void): void {
    const error = inReadersWords(cause, this);
    if (this.stale) this.shown = null;
    // The same settings would only be refused again.
    const refused = error instanceof NormlabError && ["invalid-argument", "format"].includes(error.code);
    this.#report({ state: "error", error, remedy: refused ? undefined : { label: "Retry", action: retry } });
  }

  #report(status: Status, redraw = true): void {
    this.status = status;
    if (redraw || !this.shown) this.revision++;
    if (!this.signal.aborted) this.owner.changed();
  }

  /** Why the view cannot start yet, if there is a reason. */
  #obstacle(allowance: number, isKept: boolean): Status | null {
    const { schema, settings } = this;
    const mayWait = !this.controller && !isKept;
    if (allowance === 0 && mayWait) return { state: "loading" };
    try {
      this.seconds = schema.view.cost(settings, this.lab);
    } catch (error) {
      if (!isKept) return { state: "error", error: inReadersWords(error, this) };
    }
    return mayWait && this.seconds >= allowance && !schema.view.waitsForClick?.(settings) ? { state: "loading" } : null;
  }

  #begin(allowance = Number.POSITIVE_INFINITY, mayRestart = false): void {
    const { view } = this.schema;
    try {
      const kept = this.earlier();
      const obstacle = this.#obstacle(allowance, kept !== null);
      if (obstacle) {
        this.halt(this.settings, obstacle);
        return;
      }
      this.#results = this.#kept;
      this.controller ??= view.controller?.(this) ?? {};
      // A controller may have nothing to do for these settings, and an older refusal must not outlive them.
      if (!this.progress) this.status = { state: "ready" };
      if (this.controller.update) this.controller.update(kept, mayRestart);
      else if (kept) this.ready(kept);
      else this.compute(view.compute);
      // Charts of an outdated result would come out the same, and would hold up the next keystroke.
      if (view.controller) this.#report(this.status, !this.stale);
    } catch (error) {
      this.fail(error);
    }
  }
}
