// A student's answers between visits: a version, then deflated JSON in base64. The JSON is a list of [id, text, time].
import { greatest } from "d3-array";
import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import * as v from "valibot";
import { refuse } from "./refusal.ts";

const PREFIX = "1:";
const SHAPE = v.array(v.tuple([v.string(), v.string(), v.optional(v.number(), 0)]));

/** By the question's id. `time` is that of the last change, in milliseconds, so that two copies can be merged. */
export type SavedAnswers = ReadonlyMap<string, { text: string; time: number }>;

function packed(answers: SavedAnswers): string {
  const json = JSON.stringify([...answers].map(([id, { text, time }]) => [id, text, time]));
  return PREFIX + btoa(strFromU8(deflateSync(strToU8(json)), true));
}

/**
 * Until all fit in `capacity` characters, the longest answer goes back to its `earlier` copy. If that has no room either,
 * because other answers have grown, its end is cut off.
 */
export function packAnswers(answers: SavedAnswers, capacity: number, earlier: SavedAnswers = new Map()) {
  const kept = new Map(answers);
  let all = packed(kept);
  while (all.length > capacity && kept.size > 0) {
    const [id, own] = greatest(kept, ([, { text }]) => text.length) as [string, { text: string; time: number }];
    const before = earlier.get(id);
    if (before && before.time < own.time && before.text.length < own.text.length) kept.set(id, before);
    // It counts as older, so that a whole copy elsewhere is preferred.
    else if (own.text)
      kept.set(id, { text: [...own.text].slice(0, -Math.ceil(own.text.length / 20)).join(""), time: own.time - 1 });
    else kept.delete(id);
    all = packed(kept);
  }
  const cutShort = [...answers].flatMap(([id, { text }]) => (text === (kept.get(id)?.text ?? "") ? [] : id));
  return { packed: all, cutShort };
}

export function unpackAnswers(packed: string): SavedAnswers {
  if (packed === "") return new Map();
  if (!packed.startsWith(PREFIX)) refuse("The saved answers need a later normlab.");
  try {
    const json = strFromU8(inflateSync(strToU8(atob(packed.slice(PREFIX.length)), true)));
    return new Map(v.parse(SHAPE, JSON.parse(json)).map(([id, text, time]) => [id, { text, time }]));
  } catch {
    return refuse("The saved answers are damaged.");
  }
}
