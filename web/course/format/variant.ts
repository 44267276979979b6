// What a student's id makes of an assignment. Marking repeats it, so within a version of the format it never changes.
import { isLoadable } from "../../kit/checkpoints/source.ts";
import type { ExactLinks, LinkedFigure } from "../../widget/links.ts";
import type { Assignment, FigureItem } from "./assignment.ts";
import { digest } from "./digest.ts";
import { readValues } from "./numbers.ts";
import { fillIn, type Varied } from "./placeholders.ts";
import { at, refuse } from "./refusal.ts";

export interface Variant {
  seed: number;
  varied: Varied;
}

export const MAX_ID_LENGTH = 255;
/** Eight digits fit a figure's seed box. */
const SEEDS = 1e8;

/** An id as it was typed, without what cannot be seen. A platform's gradebook may tell "AB1" from "ab1". */
export const asGiven = (typed: string) =>
  typed
    .replace(/[\p{Cf}\p{Cs}]/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim()
    .normalize();

/** An id as it is listed. */
export const canonical = (typed: string) =>
  asGiven(
    typed
      .normalize("NFKC")
      .replace(/[\p{Cf}\p{Cs}]/gu, "")
      .toLowerCase(),
  );

/** "AB 123" and "ab123" are one student, and "Week 1" and "week1" one assignment. */
export const identity = (typed: string) => canonical(typed).replaceAll(" ", "");

export function variantFor({ name, vary = {} }: Assignment, student: string): Variant {
  const draw = (purpose: string, count: number) =>
    Number.parseInt(digest(identity(name), identity(student), purpose), 16) % count;
  const varied = Object.entries(vary).map(([key, given]) => {
    const values = readValues(given);
    return [key, values.at(draw(key, values.count))] as const;
  });
  return { seed: draw("", SEEDS), varied: new Map(varied) };
}

export function figureFor(links: ExactLinks, item: FigureItem, { seed, varied }: Variant): LinkedFigure {
  return at(`Figure ${item.figure}`, () => {
    const set = Object.entries(item.set ?? {}).map(([name, text]) => [name, fillIn(text, varied)]);
    const given = Object.fromEntries(set);
    const unseeded = links.read(item.link, given);
    // A figure of a trained model draws nothing at random.
    const figure = "seed" in unseeded.settings ? links.read(item.link, { seed: String(seed), ...given }) : unseeded;
    const models = [figure.settings["model-a"], figure.settings["model-b"]];
    if (models.some((model) => model && isLoadable(model)) || figure.settings.weights)
      refuse("it needs a model's files, which an assignment cannot hold");
    return figure;
  });
}
