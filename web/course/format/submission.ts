// What a student hands in. It holds no character that HTML, a CSV file or a mail's quoting would change, and its
// checksum leaves out white space, so it can be found whole in whatever a platform makes of an answer box.
import { decodeHTML } from "entities/decode";
import { uncorrected, withoutMixture } from "./autocorrect.ts";
import { digest } from "./digest.ts";
import { refuse } from "./refusal.ts";
import { asGiven, canonical } from "./variant.ts";

/** As typed, by the question's id. A choice is its letter. */
export type Answers = ReadonlyMap<string, string>;

export interface Submission {
  assignment: string;
  edition: string;
  /** As the student typed it. */
  student: string;
  /** In ISO 8601, by the student's clock. */
  date: string;
  answers: Answers;
}

const VERSION = "1";
const BEGIN = "BEGIN NORMLAB SUBMISSION";
const END = "END NORMLAB SUBMISSION";
const FIELDS = ["assignment", "edition", "student", "date"] as const;
const ANSWER = "answer";
const FRAGILE = /[%;<>&"\\*`\p{C}]|[^\S ]|^ | $| (?= )|(?<=NORMLAB) |(?<![\p{L}\p{M}])\p{M}+/gu;
/** What a save as "ANSI" would put at risk: the Latin letters that Windows-1250 and 1252 do not share, and figures' signs. */
const CODE_PAGE_BOUND = /(?![ÁÂÄÇÉËÍÎÓÔÖ×ÚÜÝßáâäçéëíîóôö÷úüý°±µ·«»§])[¡-˿]|[−⁻⁰⁴-⁹]/g;

const escaped = (text: string) =>
  withoutMixture(
    text
      .replace(/\p{Cs}/gu, "\ufffd")
      .normalize()
      .replace(FRAGILE, percentEncoded)
      .replace(CODE_PAGE_BOUND, percentEncoded),
    percentEncoded,
  );

function percentEncoded(character: string): string {
  return character === "*" ? "%2A" : encodeURIComponent(character);
}

const unspaced = (text: string) => text.replaceAll(" ", "");

/** A mail breaks a line of Chinese, or a long address, where it has no space. */
const checksum = (lines: string[]) => digest(lines.map(unspaced));

export function writeSubmission(submission: Submission): string {
  const answers = [...submission.answers].map(([id, text]) => [`${ANSWER} ${id}`, text]);
  const fields = [...FIELDS.map((field) => [field, submission[field]]), ...answers];
  const lines = fields.map(([name, text = ""]) => `${name}: ${escaped(text)}`.trim());
  return `${BEGIN} ${VERSION};\n${lines.join(";\n")};\n${END} ${checksum(lines)}\n`;
}

/** Each submission that `text` holds, whole or not, for `readSubmission`. */
export function findSubmissions(text: string): string[] {
  // A submission holds no backslash, so any in it is a JSON export's.
  const outOfJson = text.replace(/\\(?:[nrt/]|u[\da-fA-F]{4})/g, (code): string => JSON.parse(`"${code}"`));
  const plain = decodeHTML(outOfJson.replace(/<\/?[a-z][^<>]*>/gi, " ")).replace(/[\s>]+/g, " ");
  // Also after each last line, or one that has lost its first line would pass for the end of the one before.
  return plain
    .replace(/\p{Cf}/gu, "")
    .normalize()
    .split(new RegExp(`(?=${BEGIN})|(?<=${END} [\\da-f]{8})`))
    .filter((part) => part.includes(BEGIN) || part.includes(END));
}

/** The lines that the page wrote, if `ending` has their checksum. */
function verified(lines: string[], ending: string): string[] {
  for (const original of uncorrected(lines))
    if (unspaced(ending).startsWith(unspaced(END + checksum(original)))) return original;
  return refuse("it was changed after the page wrote it");
}

function unescaped(text: string): string {
  try {
    // A line may have been broken inside an escape, or between the bytes of one character.
    return decodeURIComponent(text.replace(/% ?(\w) ?(\w)(?: (?=% ?[89AB]))?/g, "%$1$2"));
  } catch {
    return refuse("it has a broken %-escape");
  }
}

/** Whose a damaged submission seems to be. */
export const claimedStudent = (found: string) => {
  const written = /(?:^|;) ?student: ([^;]{1,255});/.exec(found)?.[1] ?? "";
  try {
    return canonical(unescaped(written));
  } catch {
    return canonical(written);
  }
};

export const claimedDate = (found: string) => /(?:^|;) ?date: (\d{4}-[\d:.T-]+Z);/.exec(found)?.[1] ?? "";

export function readSubmission(found: string): Submission {
  const [head = "", ...rest] = found.split(";").map((line) => line.trim());
  if (!head.startsWith(BEGIN)) refuse("its first line is missing");
  const last = rest.findIndex((line) => line.startsWith(END));
  if (last < 0) refuse("it was cut short");
  if (head !== `${BEGIN} ${VERSION}`) refuse(`it is not of version ${VERSION}, and may need a later normlab`);
  const lines = verified(rest.slice(0, last), rest[last] ?? "");

  const fields = new Map(
    lines.map((line) => [unspaced(line.split(":", 1)[0] ?? ""), unescaped(line.replace(/^.*?: ?/, ""))]),
  );
  const field = (name: (typeof FIELDS)[number]) => fields.get(name)?.trim() || refuse(`it names no ${name}`);
  const answers = [...fields].filter(([name]) => name.startsWith(ANSWER));
  return {
    assignment: field("assignment"),
    edition: unspaced(field("edition")),
    student: asGiven(field("student")),
    date: unspaced(field("date")),
    answers: new Map(answers.map(([name, text]) => [name.slice(ANSWER.length), text])),
  };
}
