// The course kit, the notebook and the lesson are scripts of their own, which reach the widget's through these symbols.
// None is a public member.
import type { readText } from "normlab";
import type { ExactLinks } from "./links.ts";

/** On the element's class: computes links on the exact engine, for the course kit. */
export const EXACT_LINKS = Symbol.for("normlab.links");

/** On the element's class: the module's reader, so that the course kit need not carry it again. */
export const READ_TEXT = Symbol.for("normlab.readText");

export interface LinkProvider {
  [READ_TEXT]: typeof readText;
  [EXACT_LINKS](): Promise<ExactLinks>;
}

/** On an element: reads its figure, for the notebook. */
export const HAND_OVER = Symbol.for("normlab.handover");

/** All that a figure has to give. */
export interface Handover {
  settings: Record<string, string>;
  error: string | null;
  /** Null while the view waits for a click or a file. */
  figure: { result: unknown; finding: string; columns: string[]; rows: (string | number | null)[][] } | null;
  /** The button of a figure that asks before long work. */
  proceed?: () => void;
  /** A PyTorch script for each run, and the text that they train on. */
  pytorch: { scripts: string[]; text?: string } | { error: string };
}

/** On an element: what the reader has made of its figure, as JSON to stand inside it, or null. For the lesson. */
export const READERS_WORK = Symbol.for("normlab.work");

export interface HoldsWork {
  [READERS_WORK]?(): string | null;
}
