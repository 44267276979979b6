import { greatest } from "d3-array";
import type { Field, Place } from "../../kit/result-field.ts";
import type { Settings } from "./options.ts";
import type { Moment, Result } from "./result.ts";

/** The block and the head on show, from 0. Auto is settled by the latest picture, so that scrubbing keeps to one head. */
export function focusOf({ task, frames }: Result, settings: Pick<Settings, "layer" | "head">) {
  const { heads } = frames.at(-1) as Moment;
  const within = (chosen: number, count: number) => Math.max(0, Math.min(chosen, count) - 1);
  const candidates = heads
    .flatMap((own, layer) => own.map(({ stripe }, head) => ({ layer, head, stripe })))
    .filter(({ layer }) => settings.layer === null || layer === within(settings.layer, heads.length));
  const striped = task === "induction" ? greatest(candidates, ({ stripe }) => stripe) : undefined;
  const layer = striped?.layer ?? within(settings.layer ?? heads.length, heads.length);
  const head = settings.head === null ? (striped?.head ?? 0) : within(settings.head, heads[layer]?.length ?? 0);
  // On induction, auto differs by seed.
  const place = (name: string, at: number, option: "layer" | "head"): Place => ({
    name,
    at: at + 1,
    option: striped && settings[option] === null ? option : undefined,
  });
  return { layer, head, places: [place("Layer", layer, "layer"), place("Head", head, "head")] as const };
}

export interface Focus {
  layer: number;
  head: number;
}

/** The fields of the head on show, and of the similarity that its block leaves. */
export function inFocus(frame: Field<Moment>, { layer, head, places }: ReturnType<typeof focusOf>) {
  return {
    head: frame
      .at("heads")
      .at(layer)
      .at(head)
      .placed(...places),
    similarity: frame
      .at("similarity")
      .at(layer + 1)
      .placed(places[0]),
  };
}
