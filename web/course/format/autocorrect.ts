// An editor or a mail program curls quotes, and makes dashes and ellipses. A checksum can tell what stood there.
import { groups, range } from "d3-array";

/** What each character may have been, besides itself. */
const ORIGINALS: Record<string, string[]> = {
  ...Object.fromEntries([..."‘’‚‛‹›ʼ"].map((quote) => [quote, ["'"]])),
  ...Object.fromEntries([..."‐‑"].map((hyphen) => [hyphen, ["-"]])),
  "–": ["-", "--"],
  "—": ["--", "-", "---"],
  "…": ["..."],
};
const CORRECTED = new RegExp(`([${Object.keys(ORIGINALS).join("")}])`, "g");
/** Bounds the tries at one way of grouping, and the characters in all of them. The checksum has 32 bits. */
const MAX = { tries: 16_384, characters: 1e7 };

/** Passes to `hide` each corrected character of a text that also has the plain one, as no search could tell those apart. */
export const withoutMixture = (text: string, hide: (character: string) => string) =>
  text.replace(CORRECTED, (character) =>
    ORIGINALS[character]?.some((plain) => text.includes(plain)) ? hide(character) : character,
  );

interface Mark {
  character: string;
  line: number;
  at: number;
}

/** An editor treats all of a kind alike, but the student may have typed some so: in one answer, or here and there. */
const GROUPINGS: ((mark: Mark) => unknown)[] = [
  ({ character }) => character,
  ({ character, line }) => `${character}${line}`,
  (mark) => mark,
];

/** `lines`, and then what they may have been before they were corrected. */
export function* uncorrected(lines: readonly string[]): Generator<string[]> {
  yield [...lines];
  const pieces = lines.map((text) => text.split(CORRECTED));
  const marks = pieces.flatMap((own, line) =>
    own.flatMap((character, at) => (at % 2 === 1 ? { character, line, at } : [])),
  );
  for (const grouping of marks.length ? GROUPINGS : []) {
    const sets = groups(marks, grouping).map(([, own]) => own);
    const choices = sets.map(([mark]) => [...(ORIGINALS[mark?.character ?? ""] ?? []), mark?.character ?? ""]);
    const count = choices.reduce((product, { length }) => product * length, 1);
    for (let rest of range(count > Math.min(MAX.tries, MAX.characters / lines.join("").length) ? 0 : count)) {
      for (const [index, own] of choices.entries()) {
        for (const { line, at } of sets[index] ?? []) pieces[line]?.splice(at, 1, own[rest % own.length] ?? "");
        rest = Math.floor(rest / own.length);
      }
      yield pieces.map((own) => own.join(""));
    }
  }
}
