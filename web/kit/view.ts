import type { CSSResult, TemplateResult } from "lit";
import type { Lab } from "normlab";
import type { GenericSchema } from "valibot";
import type { Figure } from "./figure.ts";
import type { Direction } from "./history.ts";
import type { Draft, Drafts, OptionTable, SettingsOf } from "./options/option.ts";
import type { Progress } from "./runner.ts";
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
  /** All of a result that `present` reads. `Result` is inferred from it (see shapes.ts). */
  shape: GenericSchema<unknown, Result>;
  /**
   * Turns a partial or final result into a figure. `settings` are those that the result was computed from, with the
   * current values of `redrawOnly` options. It runs at every redraw, so keep it cheap. `change` is for a click in a panel.
   */
  present(result: Result, settings: SettingsOf<Options>, change: (to: Partial<SettingsOf<Options>>) => void): Figure;

  /** For a view with buttons of its own. Without one, the widget calls `compute` whenever a setting has changed. */
  controller?(host: ViewHost<SettingsOf<Options>, Result>): Controller<Result>;
  /**
   * For a view that has its own Start button and progress bar: whether it waits for that button at these settings. Its
   * partial results are kept, so they must stand alone, with `finished: false`.
   */
  waitsForClick?(settings: SettingsOf<Options>): boolean;
  /** Whether an option has an effect, where its `when` does not tell. Undefined leaves it to `when`. */
  uses?(key: string, settings: SettingsOf<Options>): boolean | undefined;
  /** Sentences on anything else that the reader has set to no effect, such as an axis of a grid. */
  unusedNotes?(settings: SettingsOf<Options>): string[];
  /** The attributes of a figure of another view, which stands inside this one. Null while that is closed. */
  inner?(settings: SettingsOf<Options>): Record<string, string> | null;
  /** The settings by which a link can carry drafts. Each takes the place of the draft whose id is its key. */
  linkWithDrafts?(settings: SettingsOf<Options>, drafts: Readonly<Record<string, Draft>>): Partial<SettingsOf<Options>>;
  /** For a view whose models can be taken home: a script for each, and any text that they train on. */
  pytorch?(settings: SettingsOf<Options>, lab: Lab): { scripts: string[]; text?: string };
  /** Where a link alone does not draw the figure, a sentence that says so. */
  linkLeavesOut?: string;
  styles?: CSSResult | CSSResult[];
}

export function defineView<Options extends OptionTable, Result>(view: View<Options, Result>): View<Options, Result> {
  return view;
}

/** A view's own buttons in one widget. It ends when the widget is removed, or shows another view. */
export interface Controller<Result = unknown> {
  /**
   * Called when the widget first comes into view, and whenever the figure needs another result. Call `compute`, `start`,
   * `running` or `ready`. `kept` is an earlier or a saved result of these settings. `mayRestart` is false after Undo,
   * Redo and Reset, which start no long work. Without `update`, the widget shows `kept` or else calls the view's `compute`.
   */
  update?(kept: Result | null, mayRestart: boolean): void;
  /** Called in place of `update` when new settings are refused, and at the end. Stop any work that the host does not run. */
  stop?(): void;
  /** For a view that stands inside another. */
  play?(): void;
  pause?(): void;
  /** The settings that a reset leaves as they are, since they stand for a model that is loaded. */
  keptOnReset?(): Record<string, unknown>;
  /** Takes a .safetensors file that was dropped on the figure, and says itself what is wrong with it. */
  openTensors?(file: File): void;
  /** Is offered any other files that the reader drops or opens. Returns whether it takes them. */
  openFiles?(files: File[]): boolean;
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
  /** Null unless the state is "running". */
  readonly progress: Progress | null;
  readonly drafts: Drafts;
  /**
   * Changes settings as a control would. They travel in links, and `update` follows. Quick changes of one `kind` are
   * undone together, as are those of the same numbers unless a kind is given. With null, it joins the last change.
   */
  change(settings: Partial<Settings>, kind?: unknown): void;
  can(direction: Direction): boolean;
  move(direction: Direction): void;
  /** Whether the page's author lets the reader change this option (the `controls` attribute). */
  offers(option: keyof Settings & string): boolean;
  /** The newest result that is kept for these settings, or for any that `simplify` makes the same. */
  earlier(simplify?: (settings: Settings) => Settings): Result | null;
  /** Runs `task` in place of any older one, and reports its progress, result or error. It asks before long work. */
  compute(task: Compute<Settings, Result>): void;
  /** The same for the reader's click, which needs no asking. */
  start(task: Compute<Settings, Result>): void;
  /** Ends the task, and shows the best result that is kept: a finished one, or else as far as it got. */
  cancel(): void;
  /** Takes the result away, as a step that can be undone. */
  discard(): void;
  /** State "running", for work that has runners of its own. Call it as often as you like: drawing is throttled. */
  running(fraction: number | null, partial?: Result): void;
  /** State "ready", which ends any task. A result fires `normlab-result`; null means waiting for a click or a file. */
  ready(result: Result | null): void;
  /** State "error", with the error's message and a button that calls `update` again. */
  fail(error: unknown): void;
  /** Presses Play in the view's `inner` figure. */
  startInner(): void;
  /** Renders `above` and `below` again, after a change of the controller's own state. */
  refresh(): void;
  readonly downloads: Downloads;
}

/** Hands things over to the reader, and takes their files. */
export interface Downloads {
  /** Saves a file. Where a sandbox may forbid that, it also shows text to copy. */
  download(fileName: string, content: string | Blob, caveat?: string): Promise<void>;
  /** Shows a PyTorch script, with buttons to copy it, and to save it and any text that it trains on. */
  showScript(title: string, script: string, text?: string): void;
  /** Saves the figure's JSON file. */
  saveResults(): void;
  /** Opens files as if they had been dropped on the figure. */
  open(files: File[]): void;
  /** Says why a file could not be opened, and leaves the figure as it is. */
  refuseFile(message: string): void;
}
