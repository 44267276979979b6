import { readFileSync } from "node:fs";
import { strToU8, zipSync } from "fflate";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { linksOn } from "../../bindings/figures/headless.ts";
import { findingFor, sampleOf, secondsFor } from "../../web/course/builder/sample.ts";
import { isClosed, readAssignment, studentsCopy } from "../../web/course/format/assignment.ts";
import { variantFor } from "../../web/course/format/variant.ts";
import { gradebookCsv, markAll, sortOut, summaryOf } from "../../web/course/marking/gradebook.ts";
import { keysFor, requireMarkable, solversOn } from "../../web/course/marking/key.ts";
import { uploadsOf } from "../../web/course/marking/uploads.ts";
import { SAMPLE, sample, submissionBy } from "./course-samples.ts";
import { simd } from "./engines.ts";
import { runView } from "./run-view.ts";

const links = linksOn(simd);
const changed = (from: string, to: string) => readAssignment(SAMPLE.replace(from, to));

async function rowsFor(files: Record<string, string>, assignment = sample) {
  const uploads = Object.entries(files).map(([name, text]) => ({ name, text }));
  const csv = gradebookCsv(assignment, await markAll(solversOn(links, assignment), assignment, uploads));
  return Papa.parse(csv, { header: true, skipEmptyLines: true }).data;
}

test("each answer is held against the student's own figure, within its tolerance", async () => {
  const { seed, varied } = variantFor(sample, "s1");
  const depth = Number(varied.get("depth"));
  const end = async (layers) =>
    (await runView(simd, { view: "growth", width: "16", seed: `${seed}`, layers })).result.runs[0].magnitudes[layers];
  const [a, c] = [await end(depth), depth > 8 ? "A" : "B"];
  const b = (100 * (await end(2 * depth))) / a;
  const mark = async (answers, student = "s1") => (await rowsFor({ file: submissionBy(student, answers) }))[0];

  const right = { a: `${a + 0.05}`, b: `${(b * 0.991).toFixed(4).replace(".", ",")} %`, c };
  const row = await mark(right);
  expect(row).toMatchObject({
    score: "4",
    "out of": "4",
    notes: "",
    "a points": "2",
    "c expected": c,
    seed: `${seed}`,
  });
  expect([Number(row["a expected"]), Number(row["b expected"])]).toEqual([expect.closeTo(a, 4), expect.closeTo(b, 2)]);
  expect(await mark({ a: `${a - 0.0501}`, b: `${b * 1.0101}`, c: "C" })).toMatchObject({ score: "0", "out of": "4" });
  expect(await mark({ a: "lots" })).toMatchObject({
    "a answer": "lots",
    notes: expect.stringContaining("not a number"),
  });
  expect(await mark(right, "s2")).toMatchObject({ "a points": "0" });
});

test("damaged, duplicate and foreign submissions are listed with their causes, in any order", async () => {
  const files = {
    "old.txt": submissionBy("s 1", { a: "1" }),
    "new.txt": submissionBy("S1", { a: "2" }, { date: "2026-03-02T10:00:00.000Z" }),
    "two.csv": `"${submissionBy("s2", {}, { edition: "0" })}"\n"${submissionBy("s3").slice(0, -20)}"`,
    "again.txt": submissionBy("s2", {}, { edition: "0" }),
    "other.txt": submissionBy("s4", {}, { assignment: "Week 2" }),
    "essay.docx": "PK\u0003\u0004\0",
    "key.yaml": SAMPLE,
    "empty.txt": "",
    "page.html": '<norm-assignment></norm-assignment><script>"BEGIN NORMLAB SUBMISSION"</script>',
  };
  const rows = await rowsFor(files);
  expect(rows.map(({ student, status, file, notes }) => `${student}|${status}|${file}|${notes}`)).toEqual([
    "s1|marked|new.txt|the latest of several that differ",
    "s2|marked|again.txt|it answers another edition, whose figures or questions differ",
    "|foreign|empty.txt|it is empty",
    "|foreign|essay.docx|it is not plain text in UTF-8: open it, and paste its text",
    "|foreign|key.yaml|it is an assignment, not a submission",
    "|foreign|page.html|it is the students' page, not the file that “Save as a file” gives",
    "s 1|duplicate|old.txt|it gives way to new.txt",
    "s2|duplicate|two.csv|it has the answers of again.txt",
    "s3|damaged|two.csv|it was cut short",
    's4|foreign|other.txt|it answers "Week 2"',
  ]);
  expect(await rowsFor(Object.fromEntries(Object.entries(files).reverse()))).toEqual(rows);
});

test("the summary says when the assignment has changed under the students", () => {
  const summary = (assignment) => summaryOf(sortOut(assignment, [{ name: "file", text: submissionBy("s1") }]));
  expect(summary(changed("0.05", "0.1"))).toBe("Marked 1 student.");
  expect(summary(changed("4 to 12", "4 to 16"))).toMatch(/^Marked 1 student. 1 answered another edition/);
});

test("a spreadsheet runs nothing that a student wrote, and still sees a negative number", async () => {
  const [row] = await rowsFor({ "@file": submissionBy("=a1", { a: "−0,5", b: "+b2", d: " -c3;=d4\n@e5" }) });
  expect(row).toMatchObject({ student: "'=a1", "a answer": "-0.5", "b answer": "'+b2", file: "'@file" });
  expect(row["d answer"]).toBe("' -c3;'=d4\n'@e5");
});

test("an answer that is undefined for a student counts for nothing, and says so", async () => {
  const [row] = await rowsFor({ file: submissionBy("s1") }, changed("answer: shallow", "answer: ln(0) * shallow"));
  expect(row).toMatchObject({ "out of": "2", "a points": "", notes: expect.stringContaining("a: not marked") });
});

test("a zip file gives its files without the clutter, and a broken one its cause", async () => {
  const zip = zipSync({ "Ada_1/text.html": strToU8("é"), "__MACOSX/._a": strToU8("x"), "Bo/": {} });
  expect(await uploadsOf("all.zip", new Blob([zip]))).toEqual([{ name: "all.zip/Ada_1/text.html", text: "é" }]);
  expect(await uploadsOf("all.zip", new Blob([zip.slice(0, 50)]))).toEqual([
    { name: "all.zip", problem: "invalid zip data" },
  ]);
});

test("a saved mail gives its text and what is attached, also inside a zip file", async () => {
  const mail = (body: string) => `Content-Type: multipart/mixed; boundary=b

--b
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

${body.replaceAll("ë", "=EB").replaceAll("SUBMIS", "SUB=\nMIS")}
--b
Content-Type: application/zip; name=mine.zip
Content-Transfer-Encoding: base64

${Buffer.from(zipSync({ "a.txt": strToU8("é") })).toString("base64")}
--b--`;
  const text = submissionBy("zoë");
  const zip = zipSync({ "1.eml": strToU8(mail(text)), "2.eml": strToU8(mail("It is attached.")) });
  expect(await uploadsOf("all.zip", new Blob([zip]))).toEqual([
    { name: "all.zip/1.eml", text: expect.stringContaining(text) },
    { name: "all.zip/1.eml/mine.zip/a.txt", text: "é" },
    { name: "all.zip/2.eml/mine.zip/a.txt", text: "é" },
  ]);
  const [, deepest] = await uploadsOf("more.zip", new Blob([zipSync({ "all.zip": zip })]));
  expect(deepest).toEqual({ name: "more.zip/all.zip/1.eml/mine.zip", problem: "it lies too deep: unzip it first" });
});

test("an assignment that cannot be marked is refused before any work", () => {
  expect(() => requireMarkable(links, studentsCopy(sample))).toThrow("not the students' copy");
  expect(() => requireMarkable(links, changed("placements:", "placement:"))).toThrow(
    'Figure shallow: unknown option "placement"',
  );
  expect(() =>
    requireMarkable(
      links,
      changed("link: view=growth&width=16\n    set: { layers", "link: view=checkpoint\n    set: { tokens"),
    ),
  ).toThrow("a model's files");
});

test("the builder warns of an answer that is the same for everyone, or undefined for some", async () => {
  async function finding(answer: string) {
    const assignment = changed("shallow.runs[0].magnitudes[-1]\n", `${answer}\n`);
    const keys = await keysFor(solversOn(links, assignment), sampleOf(assignment));
    return findingFor(assignment.items.find(isClosed), keys);
  }
  expect((await finding("shallow.runs[0].magnitudes[-1]")).isWarning).toBe(false);
  expect(await finding("deep.runs[1].magnitudes[-1]")).toEqual({
    isWarning: true,
    text: expect.stringMatching(/same for everyone: (4\.0|3\.99)/),
  });
  expect((await finding("shallow.runs[0].magnitudes[5]")).text).toMatch(/^Undefined for \d of 12.*no entry \[5\]/);
  const tooDeep = changed("4 to 12", "4 to 2049");
  expect(() => secondsFor(links, tooDeep, sampleOf(tooDeep))).toThrow("Figure deep: layers must be");
});

test("the assignment and the submission in the docs are marked", async () => {
  const docs = readFileSync(new URL("../../docs/assignments.md", import.meta.url), "utf8");
  const [file, submission] = ["yaml", "text"].map((kind) => docs.split(`\`\`\`${kind}\n`)[1].split("```")[0]);
  const rows = await rowsFor({ submission }, readAssignment(file));
  expect(rows).toMatchObject([{ student: "s7", status: "marked", "out of": "2", "b expected": "B" }]);
});
