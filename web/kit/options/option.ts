import type { CSSResult, TemplateResult } from "lit";
import type { Work } from "../work.ts";

type Condition = Readonly<Record<string, unknown>>;

/** Stands in a condition for values that cannot be listed. `words` say which, after "is". */
export interface Test {
  words: string;
  holds(value: never): boolean;
}

export function meets(value: unknown, wanted: unknown): boolean {
  return (wanted as Partial<Test> | null)?.holds?.(value as never) ?? [wanted].flat().includes(value);
}

export interface OptionBasics<Value> {
  label: string;
  /** One sentence, for the reference page and the control's tooltip. */
  help: string;
  default: Value;
  /** Another default, for some values of the other options. */
  defaultFor?(settings: Condition): Value | undefined;
  /** In sight rather than behind "More". Two to four per view. With a condition, as for `when`, only while that holds. */
  primary?: boolean | Condition;
  /**
   * The option has an effect, and its control shows, only while these settings have these values (or one of an
   * array's): `{ stack: "textbook" }`. Of a list of such conditions, one is enough.
   */
  when?: Condition | readonly Condition[];
  /** Its control is in the form for embed code, and never above the figure. It gets no `settings`, `work`, `drafts` or `keep`. */
  forAuthor?: boolean;
  /** A change redraws the last result, and computes nothing. */
  redrawOnly?: boolean;
}

/** Text that the reader has typed, and that no setting holds yet. */
export interface Draft {
  text: string;
  /** The value that it was typed over. */
  over?: string;
  /** Why it was refused. */
  problem?: string;
}

/** By the id of their box. They are part of the figure's history, outlast a reload and travel in its files. */
export interface Drafts {
  /** With `over`, a draft that was typed over another value is dropped. */
  get(id: string, over?: string): Draft | undefined;
  /** Undefined removes it. With a `kind`, this is a step that can be undone. */
  set(id: string, draft: Draft | undefined, kind?: unknown): void;
}

export interface ControlProps<Value> {
  /** Unique within the widget. */
  id: string;
  label: string;
  value: Value;
  settings: Readonly<Record<string, unknown>>;
  work: Work;
  drafts: Drafts;
  change(value: Value): void;
  /** Changes the setting to what the reader typed, or throws. `textBox` shows the refusal. */
  enter(text: string): void;
  /** State of the control's own, which lasts while the control is out of sight. It calls `redraw` when it changes. */
  keep<State>(create: (redraw: () => void) => State): State;
}

/** A row of a view's options table. A view adds a kind of option by writing a function that returns one of these. */
export interface Option<Value> extends OptionBasics<Value> {
  /** What it accepts, to follow "must be" and for the reference page: "an integer from 1 to 4096". */
  accepts: string;
  /** Reads an attribute or URL parameter, or throws a NormlabError (see `rejectText`). The text may be anything. */
  parse(text: string, name: string): Value;
  /** The inverse of `parse`. When this makes a link too long, the widget says so and offers a file. */
  format(value: Value): string;
  /** Describes a long value in a few words, for "Copy my result" and the footer of an image. */
  brief?(value: Value): string;
  /** The control with its label (see `field` and `group`). Without one, only a view's own interface changes it. */
  control?(props: ControlProps<Value>): TemplateResult;
  /** The view's own interface has the control, and shows it if the host `offers` the option. */
  ownControl?: boolean;
  /** The control takes a whole row. */
  wide?: boolean;
  styles?: CSSResult | CSSResult[];
}

export type OptionTable = Readonly<Record<string, Option<unknown>>>;

export type SettingsOf<Options extends OptionTable> = { readonly [Key in keyof Options]: Options[Key]["default"] };

export function isPrimary({ primary = false }: Option<unknown>, settings: Condition): boolean {
  return typeof primary === "boolean" ? primary : applies({ when: primary }, settings);
}

export function applies({ when = {} }: Pick<Option<unknown>, "when">, settings: Condition): boolean {
  const holds = ([key, wanted]: [string, unknown]) => meets(settings[key], wanted);
  return [when].flat().some((condition) => Object.entries(condition).every(holds));
}
