import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { editionOf, readAssignment, studentsCopy, writeAssignment } from "../../web/course/format/assignment.ts";
import { readFormula } from "../../web/course/format/formula.ts";
import { packAnswers, unpackAnswers } from "../../web/course/format/saved-answers.ts";
import { findSubmissions, readSubmission } from "../../web/course/format/submission.ts";
import { variantFor } from "../../web/course/format/variant.ts";
import { SAMPLE, sample, submissionBy } from "./course-samples.ts";

describe("an assignment", () => {
  test("reads the same as it is written, saved on Windows, copied from a page or given as JSON", () => {
    const windows = `\ufeff${SAMPLE.replaceAll("\n", "  \r\n")}`;
    expect(readAssignment(`\`\`\`yaml\n${SAMPLE}\`\`\`\n`)).toEqual(sample);
    const copied = SAMPLE.replace(/^ +|(?<=^\S+:) /gm, (spaces) => "\u00a0".repeat(spaces.length));
    const json = JSON.stringify({ "normlab-assignment": 1, ...sample });
    for (const file of [writeAssignment(sample), windows, copied, json]) expect(readAssignment(file)).toEqual(sample);
  });

  test.each([
    ["normlab-assignment: 1", "normlab-assignment: 2", "needs a later normlab"],
    ["normlab-assignment: 1", "", "it is no assignment"],
    ["tolerance: 0.05", "tolerence: 0.05", 'Item 4: unknown key "tolerence"; did you mean "tolerance"?'],
    ["    tolerance: 0.05\n", "", "Item 4: tolerance is missing"],
    ["tolerance: 0.05", "tolerance: tight", 'Question a: tolerance: "tight" is not a number'],
    ["essay: Why?", "essay: Say: why?", /line 31.*needs quotes/],
    ['"{{depth}}"', "{{depth}}", "set.layers must be text: put it in quotes"],
    ["of {{depth}}", "of {{dept}}", 'Item 1: {{dept}}: nothing is called "dept"; did you mean "depth"?'],
    ["answer: shallow", "answer: shalow", 'Question a: answer: nothing is called "shalow"'],
    ["? A : B", "? A : C", 'nothing is called "C"'],
    ["id: b", "id: a", 'two questions have the id "a"'],
    ["figure: deep", "figure: depth", 'called "depth"'],
    ["4 to 12", "12 to 4", "Varied value depth: a range needs"],
    ["seed=42", "seed={{depth}}", "goes under set"],
  ])("with %j as %j is refused by name", (from, to, message) => {
    expect(() => readAssignment(SAMPLE.replace(from, to))).toThrow(message);
  });

  test("has a students' copy with no answer, and an edition that a mended key leaves alone", () => {
    const copy = writeAssignment(studentsCopy(sample));
    expect(copy).not.toMatch(/answer|magnitudes|figure: deep/);
    const edition = (from, to) => editionOf(readAssignment(SAMPLE.replace(from, to)));
    const same = [
      editionOf(readAssignment(copy)),
      edition("0.05", "0.1"),
      edition("[-1]", "[2]"),
      edition("Why", "How"),
    ];
    expect(new Set(same)).toEqual(new Set([editionOf(sample)]));
    for (const other of [edition("4 to", "5 to"), edition("width=16", "width=8"), edition("Yes, No", "No, Yes")])
      expect(other).not.toBe(editionOf(sample));
  });
});

test("an id picks its variant by the documented rule, however it is typed", () => {
  const draw = (purpose) => createHash("sha256").update(`["week1","zoë7","${purpose}"]`).digest().readUInt32BE();
  const varied = new Map([
    ["depth", String(4 + (draw("depth") % 9))],
    ["rival", ["post", "sandwich"][draw("rival") % 2]],
  ]);
  for (const typed of ["zoë 7", " ZOE\u0308\u00a0 7\u200b", "Zoë ７", "zoë7"])
    expect(variantFor(sample, typed)).toEqual({ seed: draw("") % 1e8, varied });
});

describe("a formula", () => {
  const scope = new Map([
    [
      "f",
      {
        list: new Float32Array([3, 4]),
        steps: [
          { step: 0, loss: 4 },
          { step: 5, loss: 2 },
        ],
        none: null,
        word: "pre",
      },
    ],
  ]);
  const value = (text) => readFormula(text, ["f"]).evaluate(scope);

  test.each([
    ["1 + 2 * 3^2^0.5 / 3^sqrt(2)", 3],
    ["length(f.list) − mean(f.list) × 2", -2],
    ["max(f.list, 1) - f.list[-2] + sum(f.list)", 8],
    ["f.list[0] < 4 ? log10(1e3) : ln(2)", 3],
    ["f.steps[step == 2 + 3].loss", 2],
    ["f.none[step == 1].loss", Number.NaN],
    ["min(f.none, 1)", Number.NaN],
    ["f.none > 1 ? 1 : 2", Number.NaN],
  ])("%s is %d", (text, expected) =>
    Number.isNaN(expected) ? expect(value(text)).toBeNaN() : expect(value(text)).toBeCloseTo(expected, 12),
  );

  test.each([
    ["f.constructor", "there is no field"],
    ["f.list.length", "there is no field"],
    ["f.list[2]", "there is no entry [2]"],
    ["f.steps[step == 1]", "no entry whose step is 1"],
    ["f.list", "not a list"],
    ["f.word + 1", 'not "pre"'],
    ["log(2)", "there is no function"],
    ["-2^2", "write -(x^2)"],
    ["1,5", "one formula"],
    ["2 *", "Expected expression"],
  ])("%s is refused", (text, message) => expect(() => value(text)).toThrow(message));
});

describe("a submission", () => {
  const answers = { a: "-1,5", b: "", d: `=1+1; "x" <b>&amp;</b> 50%\n\n  é 语 *a* END NORMLAB SUBMISSION 0` };
  const text = submissionBy("zoë", answers);
  const read = (file) => findSubmissions(file).map((found) => Object.fromEntries(readSubmission(found).answers));

  test.each([
    ["a file from Windows", `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["one line", text.replaceAll("\n", " ")],
    ["a quoted and wrapped mail", `Dear all;\n> ${text.replace(/(.{15,}?) |\n/g, "$1\n> ")}\nThanks; bye`],
    [
      "an answer box's HTML",
      `<p dir="ltr">${text.replaceAll("\n", "<br>").replaceAll(" ", "&nbsp;").replace("é", "&eacute;")}</p>`,
    ],
    ["a row of a CSV export", `id,response\r\n7,"${text}",done`],
    ["a JSON export", JSON.stringify([{ id: 7, response: text.replaceAll("\n", "\r\n") }])],
    [
      "HTML in a JSON export that escapes markup, slashes and all beyond ASCII",
      JSON.stringify({ body: `<p>${text.replaceAll("\n", "</p><p>")}</p>` })
        .replaceAll("/", "\\/")
        .replace(/[<>]|[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    ],
    ["decomposed Unicode", text.normalize("NFD")],
  ])("survives as %s", (_, file) => expect(read(file)).toEqual([answers]));

  test("survives lines that are broken where they have no space", () => {
    const d = "残差流随深度增长。\n\u3000见 https://example.org/?view=growth&layers=48".repeat(4);
    for (let width = 40; width <= 78; width++) {
      const wrapped = submissionBy("s", { a: "1.5", d }).replace(new RegExp(`.{${width}}`, "g"), "$&\r\n");
      const [found] = read(wrapped);
      expect([found.a, found.d.replaceAll(" ", "")]).toEqual(["1.5", d.replaceAll(" ", "")]);
    }
  });

  test("keeps any text", () => {
    const awkward = fc.constantFrom(..." ;%\n\u0307\u00a0<>:", "BEGIN NORMLAB SUBMISSION", "END NORMLAB SUBMISSION");
    const anyText = fc.string({ unit: fc.oneof(awkward, fc.string({ unit: "binary", maxLength: 2 })) });
    fc.assert(fc.property(anyText, (d) => void expect(read(submissionBy("s", { d }))).toEqual([{ d: d.normalize() }])));
  });

  test.each([
    [text.slice(0, -40), "cut short"],
    [text.slice(10), "first line is missing"],
    [text.replace("-1,5", "-1,6"), "it was changed"],
    [text.replace("SUBMISSION 1", "SUBMISSION 2"), "later normlab"],
  ])("that is damaged says how (%#)", (file, message) => expect(() => read(file)).toThrow(message));

  test("of version 1 stays readable", () => {
    const stored = `BEGIN NORMLAB SUBMISSION 1; assignment: Week 1; edition: 36849e05; student: s7;
      date: 2026-03-01T10:00:00.000Z; answer a: 1%3B2; END NORMLAB SUBMISSION 5be66592`;
    expect(read(stored)).toEqual([{ a: "1;2" }]);
    expect(readSubmission(findSubmissions(stored)[0]).edition).toBe(editionOf(sample));
    expect(unpackAnswers("1:i45WSlTSUTK0NlKKjQUA")).toEqual(new Map([["a", { text: "1;2", time: 0 }]]));
  });
});

test("saved answers are ASCII within the room that there is, and the longest goes back to its last copy", () => {
  const noise = (length, seed = "") => createHash("shake128", { outputLength: length }).update(seed).digest("base64");
  const at = (time, entries) => new Map(entries.map(([id, text]) => [id, { text, time }]));
  const others = [...Array.from({ length: 100 }, (_, index) => [`q${index}`, `${index / 7}`]), ["why", "语言 √2"]];
  const earlier = at(1, [...others, ["long", noise(1900)]]);
  const { packed, cutShort } = packAnswers(new Map([...earlier, ...at(2, [["long", noise(4000)]])]), 4096, earlier);
  expect(packed).toMatch(/^[!-~]{1,4096}$/);
  expect([unpackAnswers(packed), cutShort]).toEqual([earlier, ["long"]]);

  const crowded = packAnswers(new Map([...earlier, ...at(2, [["more", noise(900, "more")]])]), 4096, earlier);
  const { text } = unpackAnswers(crowded.packed).get("long");
  expect([crowded.cutShort, noise(1900).startsWith(text), text.length > 1000]).toEqual([["long"], true, true]);
});
