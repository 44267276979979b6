import type { CSSResult, TemplateResult } from "lit";
import type { Lab } from "normlab";
import type { GenericSchema } from "valibot";
import type { Figure } from "./figure.ts";
import type { OptionTable, SettingsOf } from "./options/option.ts";
import type { Work } from "./work.ts";

/** All that a computation may use. None of it needs a DOM. */
export interface Computation<Result> {
  /** An engine on the caller's own thread, for what is answered at once. Anything longer is a job. */
  lab: Lab;
  /** Jobs started here are cancelled with the computation. */
  work: Work;
  /** Aborts when newer settings arrive or the widget is removed. */
  signal: AbortSignal;
  /** Moves the progress bar (0 to 1, or null for none), and draws the partial result if one is given. */
  progress(fraction: number | null, partial?: Result): void;
  /** Files that settings stand for, by the option's key. */
  files?: Readonly<Record<string, readonly File[]>>;
}

export type Compute<Settings, Result> = (settings: Settings, computation: Computation<Result>) => Promise<Result>;

/** The default export of web/views/<name>/view.ts, which must not touch the DOM when it is imported. */
export interface View<Options extends OptionTable = OptionTable, Result = unknown> {
  /** Names the figure for screen readers and in exports: "Activation growth". */
  title: string;
  /** One or two sentences for the reference page. */
  description: string;
  /** Keys are camelCase; attributes and URL parameters are their kebab-case. HTML's own, like `hidden`, are taken. */
  options: Options;
  /** Roughly how many seconds of one core `compute` takes (see cost.ts). It throws for settings that cannot be run. */
  cost(settings: SettingsOf<Options>, lab: Lab): number;
  /** Runs to the end. A result is plain data: it becomes the element's `result` and the JSON file. */
  compute(settings: SettingsOf<Options>, computation: Computation<Result>): Promise<Result>;
  /** All of a result that `present` reads (see shapes.ts). */
  shape: GenericSchema;
  /**
   * Turns a partial or final result into a figure. `settings` are those that the result was computed from, with the
   * current values of `redrawOnly` options. It runs at every redraw, so keep it cheap. `change` is for a click in a panel.
   */
  present(result: Result, settings: SettingsOf<Options>, change: (to: Partial<SettingsOf<Options>>) => void): Figure;

  /** For a view with buttons of its own. Without one, the widget calls `compute` whenever a setting has changed. */
  controller?(host: ViewHost<SettingsOf<Options>, Result>): Controller<Result>;
  /** Whether its controller waits for a click at these settings. Its unfinished results must then stand alone. */
  waitsForClick?(settings: SettingsOf<Options>): boolean;
  /** For a view whose models can be taken home: a script for each, and any text that they train on. */
  pytorch?(settings: SettingsOf<Options>, lab: Lab): { scripts: string[]; text?: string };
  /** Where a link alone does not draw the figure, a sentence that says so. */
  linkLeavesOut?: string;
  styles?: CSSResult | CSSResult[];
}

export function defineView<Options extends OptionTable, Result>(view: View<Options, Result>): View<Options, Result> {
  return view;
}

/** A view's own buttons in one widget. It ends when the widget is removed or reset, or shows another view. */
export interface Controller<Result = unknown> {
  /**
   * Called when the widget first comes into view, and whenever a setting that is not `redrawOnly` has changed. Stop
   * older work, then call `compute`, `running` or `ready`. `kept` is an earlier or a saved result of these settings.
   */
  update(kept: Result | null): void;
  /** Called in place of `update` when new settings are invalid or wait for a click, and at the end: stop any work. */
  stop?(): void;
  /** Where it holds what a reset must not throw away, the settings that stand for that. It then outlasts the reset. */
  keptOnReset?(): Record<string, unknown> | undefined;
  /** Takes a .safetensors file that was dropped on the figure, and says itself what is wrong with it. */
  openTensors?(file: File): void;
  /** Between the controls and the charts. Shared classes are in widget/styles/controls.ts. */
  above?(): TemplateResult;
  /** Between the charts and the caption. */
  below?(): TemplateResult;
}

/** What a controller may ask of its widget. Once it has ended, calls do nothing. */
export interface ViewHost<Settings, Result> extends Pick<Computation<Result>, "lab" | "work" | "signal"> {
  /** The current, checked settings. */
  readonly settings: Settings;
  /** What is on show, if it belongs to those settings. */
  readonly result: Result | null;
  /** What `compute` is estimated to take. */
  readonly seconds: number;
  readonly isRunning: boolean;
  /** Changes settings as a control would. They travel in links, and `update` follows. */
  change(settings: Partial<Settings>): void;
  /** Whether the page's author lets the reader change this option (the `controls` attribute). */
  offers(option: keyof Settings & string): boolean;
  /** Runs `task` in place of any older one, and reports its progress, result or error. */
  compute(task: Compute<Settings, Result>, retry?: () => void): void;
  /** State "running", for work outside `compute`. Call it as often as you like: drawing is throttled. */
  running(progress: number | null, partial?: Result): void;
  /** State "ready", which ends any task. A result fires `normlab-result`; null means waiting for a click or a file. */
  ready(result: Result | null): void;
  /** State "error", with the error's message and a button that calls `retry` (or else `update`). Ignores aborts. */
  fail(error: unknown, retry?: () => void): void;
  /** Renders `above` and `below` again, after a change of the controller's own state. */
  refresh(): void;
  readonly downloads: Downloads;
}

/** Hands things over to the reader. */
export interface Downloads {
  /** Saves a file. Where a sandbox may forbid that, it also shows text to copy. */
  download(fileName: string, content: string | Blob): Promise<void>;
  /** Shows a PyTorch script, with buttons to copy it, and to save it and any text that it trains on. */
  showScript(title: string, script: string, text?: string): void;
}

/** Set on a `<norm-lab>` that the reader's own click has made. It then starts long work without asking again. */
export const askedFor = Symbol("askedFor");
