// However a submission arrives, it is marked or listed.
import { strToU8, Zip, ZipPassThrough, zipSync } from "fflate";
import { expect, test } from "vitest";
import { editionOf } from "../../web/course/format/assignment.ts";
import { digest } from "../../web/course/format/digest.ts";
import { sortOut } from "../../web/course/marking/entries.ts";
import { uploadsOf } from "../../web/course/marking/uploads.ts";
import { sample, submissionBy } from "./course-samples.ts";

const entriesIn = async (name: string, bytes) => sortOut(sample, await uploadsOf(name, new Blob([bytes])));
const listed = async (name: string, bytes) =>
  (await entriesIn(name, bytes)).map(({ student, status, file, notes }) => [student, status, file, ...notes].join("|"));

/** As they are, with any name twice. */
function zipOf(...entries: [string, string | Uint8Array][]) {
  const chunks = [];
  const zip = new Zip((_, chunk) => chunks.push(chunk));
  for (const [name, content] of entries) {
    const entry = new ZipPassThrough(name);
    zip.add(entry);
    entry.push(typeof content === "string" ? strToU8(content) : content, true);
  }
  zip.end();
  return Buffer.concat(chunks);
}

test("every entry of a zip file is read but a system's clutter, whatever its name or the zip's", async () => {
  const zip = zipOf(
    ["./", ""],
    ["./hw.txt", submissionBy("ada")],
    [". Rahul_77_file/hw.txt", submissionBy("rahul")],
    ["same.txt", submissionBy("bo")],
    ["same.txt", submissionBy("cy")],
    ["Di\\.hidden.txt", submissionBy("di")],
    ["empty.zip", zipSync({})],
    ["__MACOSX/._hw.txt", "x"],
    ["./.DS_Store", "x"],
  );
  expect(await listed("63", zip)).toEqual([
    "|foreign|63/empty.zip|it is empty",
    "ada|marked|63/hw.txt",
    "bo|marked|63/same.txt",
    "cy|marked|63/same.txt (2)",
    "di|marked|63/Di\\.hidden.txt",
    "rahul|marked|63/. Rahul_77_file/hw.txt",
  ]);
  expect(await listed("all.zip", zip.subarray(0, 50))).toEqual(["|damaged|all.zip|invalid zip data"]);
});

function encoded(text: string, encoding: string) {
  const all = new TextDecoder(encoding).decode(
    Uint8Array.from({ length: 256 }, (_, byte) => byte),
    { stream: true },
  );
  return Uint8Array.from(text, (character) => (all.includes(character) ? all.indexOf(character) : 63));
}

test.each([
  ["UTF-16", "Zoë", "语言 “√L”", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16, big-endian", "Zoë", "语言", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["Windows-1252", "Zoë", "Größe – “déjà” 5 €", (text) => encoded(text, "windows-1252")],
  [
    "Windows-1250, in English but for a name",
    "Dvořák",
    "It is the same at the end",
    (text) => encoded(text, "windows-1250"),
  ],
])("a submission in %s is read whole", async (_, student, d, save) => {
  const answers = { a: "−3.1×10⁻⁷", d };
  const [{ status, submission }] = await entriesIn("hw.txt", save(submissionBy(student, answers)));
  expect([status, submission.student, Object.fromEntries(submission.answers)]).toEqual(["marked", student, answers]);
});

test("a submission that cannot be verified says which code page it was read in", async () => {
  const bytes = encoded(submissionBy("Zoë", { a: "1" }).replace("a: 1", "a: 2"), "windows-1252");
  expect((await entriesIn("hw.txt", bytes))[0].notes[1]).toMatch(/^it was read as windows-125/);
});

const corrected = (text: string) =>
  text.replaceAll(" '", " ‘").replaceAll("'", "’").replaceAll("--", "—").replaceAll(" -", " –").replaceAll("...", "…");

test.each([
  ["plain", "It's 'level' - or so... I think--don't I? ".repeat(40).trim()],
  ["typographic", "It’s level – or so… I think—don’t I? ".repeat(40).trim()],
  ["mixed", "It's level, and it’s so – I think... don't I - or… not? ".repeat(40).trim()],
])("an editor's quotes, dashes and ellipses are undone in a %s essay", async (_, d) => {
  const answers = { a: "-0.5", d };
  const text = corrected(submissionBy("O'Neil", answers));
  const [{ status, submission }] = await entriesIn("hw.txt", text);
  expect([status, submission.student, Object.fromEntries(submission.answers)]).toEqual(["marked", "O'Neil", answers]);
  expect(await listed("hw.txt", text.replace("–0.5", "0.5"))).toEqual([
    "o’neil|damaged|hw.txt|it was changed after the page wrote it",
  ]);
});

test("they are also undone where an earlier release wrote both kinds in one answer", async () => {
  const lines = [
    "assignment: Week 1",
    `edition: ${editionOf(sample)}`,
    "student: s",
    "date: 2026",
    "answer d: It's so, it’s so – or - no...",
  ];
  const checksum = digest(lines.map((line) => line.replaceAll(" ", "")));
  const text = `BEGIN NORMLAB SUBMISSION 1;\n${lines.join(";\n")};\nEND NORMLAB SUBMISSION ${checksum}`;
  const [{ submission }] = await entriesIn("hw.txt", corrected(text));
  expect(submission.answers.get("d")).toBe("It's so, it’s so – or - no...");
});

test("a submission that has lost its first line is listed, also after a whole one", async () => {
  expect(await listed("all.csv", submissionBy("ada") + submissionBy("bo").slice(10))).toEqual([
    "ada|marked|all.csv",
    "bo|damaged|all.csv|its first line is missing",
  ]);
});

test.each([
  ["hw.rtf", `{\\rtf1\\ansi ${submissionBy("ada")}}`, "a rich text (RTF) document; save it as plain text"],
  ["hw.docx", zipSync({ "word/document.xml": strToU8("<w/>") }), ".docx"],
])("%s is listed with its cause", async (name, bytes, cause) => {
  expect(await entriesIn(name, bytes)).toMatchObject([{ status: "foreign", notes: [expect.stringContaining(cause)] }]);
});

const quotedPrintable = (body: string) => `Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

${body.replaceAll("ë", "=EB").replaceAll("SUBMIS", "SUB=\nMIS")}`;
const mailOf = (kind: string, ...parts: string[]) =>
  `Content-Type: multipart/${kind}; boundary=${kind}\n\n${parts.map((part) => `--${kind}\n${part}\n`).join("")}--${kind}--`;
const attached = (headers: string, bytes) =>
  `${headers}\nContent-Transfer-Encoding: base64\n\n${Buffer.from(bytes).toString("base64")}`;

test("a mail gives its text, what is attached, and what it forwards under no name", async () => {
  const inner = mailOf(
    "related",
    quotedPrintable(submissionBy("zoë")),
    attached("Content-Type: image/png\nContent-ID: <logo>", "\x89PNG"),
    attached("Content-Type: application/zip; name=bo.zip\nContent-ID: <work>", zipOf(["hw.txt", submissionBy("bo")])),
  );
  const mail = mailOf(
    "mixed",
    quotedPrintable("See below."),
    `Content-Type: message/rfc822\nContent-Disposition: attachment\n\n${inner}`,
  );
  const zip = zipOf(["1.eml", mail]);
  expect(await listed("all.zip", zip)).toEqual([
    "bo|marked|all.zip/1.eml/attachment 1/bo.zip/hw.txt",
    "zoë|marked|all.zip/1.eml/attachment 1",
  ]);
  expect(await listed("more.zip", zipOf(["all.zip", zip]))).toContain(
    "|damaged|more.zip/all.zip/1.eml/attachment 1/bo.zip|it lies too deep: unzip it first",
  );
});
