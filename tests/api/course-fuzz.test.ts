import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { linksOn } from "../../bindings/figures/headless.ts";
import { READY } from "../../web/course/exercises/index.ts";
import { editionOf, readAssignment, writeAssignment } from "../../web/course/format/assignment.ts";
import { fillIn } from "../../web/course/format/placeholders.ts";
import { packAnswers, unpackAnswers } from "../../web/course/format/saved-answers.ts";
import { findSubmissions, readSubmission } from "../../web/course/format/submission.ts";
import { variantFor } from "../../web/course/format/variant.ts";
import { sortOut } from "../../web/course/marking/entries.ts";
import { marksCsv } from "../../web/course/marking/gradebook.ts";
import { requireMarkable } from "../../web/course/marking/key.ts";
import { uploadsOf } from "../../web/course/marking/uploads.ts";
import { SAMPLE, sample, submissionBy } from "./course-samples.ts";
import { simd } from "./engines.ts";
import { type FuzzOptions, fuzz, fuzzTimeout } from "./fuzz.ts";

function fuzzTest(name: string, options: FuzzOptions): void {
  test(name, { timeout: fuzzTimeout }, async () => {
    const { accepted, refused } = await fuzz(options);
    expect(Math.min(accepted, refused)).toBeGreaterThan(0);
  });
}

const submission = submissionBy("zoë", { a: "1.5", c: "B", d: "Since <x> & y;\nso 50%" });

fuzzTest("a mutated assignment is refused, or can be written and read again", {
  samples: [SAMPLE, writeAssignment(READY.get("6-what-a-norm-throws-away"))],
  words: [
    "{{",
    "}}",
    ": ",
    "\n  - ",
    "&a ",
    "*a",
    "!!binary ",
    "---\n",
    "[",
    "(",
    "?",
    ".",
    "constructor",
    " to ",
    "%",
  ],
  read(input) {
    const assignment = readAssignment(input.toString());
    const again = readAssignment(writeAssignment(assignment));
    expect([again.items, editionOf(again)]).toEqual([assignment.items, editionOf(assignment)]);
    for (const { text = "" } of assignment.items) fillIn(text, variantFor(assignment, "s").varied);
    requireMarkable(linksOn(simd), assignment);
  },
});

function unspaced(found: string): string {
  const { answers, ...head } = readSubmission(found);
  return JSON.stringify([head, ...answers]).replaceAll(" ", "");
}

fuzzTest("a mutated submission is refused, or holds what the student wrote but for spaces", {
  samples: [submission, `<p>${submission.replaceAll("\n", "<br>")}</p>\n\n${submission}`],
  words: [
    ";",
    ":",
    "%",
    "%ff",
    "<",
    ">",
    "&#x110000;",
    "answer ",
    "BEGIN NORMLAB SUBMISSION",
    "END NORMLAB SUBMISSION",
  ],
  read(input) {
    const text = input.toString();
    expect(marksCsv(sample, sortOut(sample, [{ name: "file", text }]))).toMatch(/,file\r\n$/);
    for (const found of findSubmissions(text)) expect(unspaced(found)).toBe(unspaced(findSubmissions(submission)[0]));
  },
});

fuzzTest("mutated saved answers are refused, or are texts", {
  samples: [
    packAnswers(
      new Map(Object.entries({ a: { text: "1.5", time: 1 }, d: { text: "Since the squares add, and add", time: 2 } })),
      4096,
    ).packed,
  ],
  read: (input) =>
    expect(
      [...unpackAnswers(input.toString())]
        .flatMap(([id, { text }]) => [id, text])
        .filter((each) => typeof each !== "string"),
    ).toEqual([]),
});

const mail = `Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Disposition: attachment\n\n${submission}--b--`;

fuzzTest("a mutated zip file or mail gives texts or causes", {
  samples: [
    zipSync({ "a/b.txt": strToU8(submission), "c.eml": [strToU8(mail), { level: 0 }] }, { mtime: "2026-03-01" }),
  ],
  isRefusal: (error) => typeof error === "string",
  async read(input) {
    for (const upload of await uploadsOf("all.zip", new Blob([input])))
      if ("problem" in upload) throw upload.problem;
      else expect(upload.text).toBeTypeOf("string");
  },
});
