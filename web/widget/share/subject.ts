import type { LitElement } from "lit";
import { sentences } from "../../kit/charts/index.ts";
import type { Draft } from "../../kit/index.ts";
import type { Host } from "../host.ts";
import { needsComputing, type Schema, type Values } from "../settings/settings.ts";
import { baseUrl } from "./base-url.ts";
import type { ComputedFigure } from "./computed-figure.ts";
import type { Contents } from "./saved.ts";

/** What is being shared, as it stands when the menu is used. */
export interface Subject {
  schema: Schema;
  settings: Values;
  drafts: Readonly<Record<string, Draft>>;
  /** While new settings are being computed, this is still the figure of the ones before. */
  computed: ComputedFigure | null;
  isRunning: boolean;
  inner: Subject | null;
  base: string | null;
  /** The element that holds the theme's colours. */
  themed: HTMLElement;
}

export function subjectOf(element: LitElement, host: Host, drafts: Subject["drafts"], inner: Subject | null): Subject {
  const { schema, settings, shown, shownSettings, lab } = host;
  const figure = host.figure();
  const computed = figure && {
    schema,
    figure,
    settings: shownSettings,
    result: shown?.result,
    engine: shown?.saved?.engine ?? (shownSettings.exact ? "simd" : lab.build),
    complete: shown?.saved?.complete ?? !shown?.isPartial,
  };
  const themed = element.renderRoot.querySelector(".root") as HTMLElement;
  return {
    schema,
    settings,
    drafts,
    computed,
    isRunning: host.progress !== null,
    inner,
    base: baseUrl(element),
    themed,
  };
}

/** All that is on screen, for a file that has these `settings`. */
export function contentsOf(subject: Subject, settings = subject.settings): Contents {
  const { schema, computed, drafts, inner } = subject;
  const fits = computed && !needsComputing(schema, computed.settings, settings);
  const { engine, complete, result } = fits ? computed : { engine: "simd" as const, complete: true, result: null };
  return { schema, settings, engine, complete, result, drafts, inner: inner?.computed ? contentsOf(inner) : undefined };
}

/** What the reader should know of a file that holds `contents`. */
export function fileCaveat({ isRunning }: Subject, { result, complete, inner }: Contents): string {
  if (result === null && isRunning) return "It holds the settings alone, since there is no result of them yet.";
  return complete && inner?.complete !== false ? "" : "It holds the result as far as it had got.";
}

/** The settings that a link or embed code carries, and what those leave out. */
export function linkContents({ schema, settings, drafts, inner }: Subject, values = settings) {
  const carried = schema.view.linkWithDrafts?.(values, drafts) ?? {};
  const dropsText = Object.keys(drafts).some((id) => !(id in carried));
  return {
    values: { ...values, ...carried } as Values,
    caveat: sentences(
      schema.view.linkLeavesOut,
      inner?.schema.view.linkLeavesOut,
      dropsText && "It leaves out text that you have typed, but that is not in use.",
    ),
  };
}
