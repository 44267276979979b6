import { readFileSync } from "node:fs";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { linksOn } from "../../bindings/figures/headless.ts";
import { findingFor, sampleOf, secondsFor, workSample } from "../../web/course/builder/sample.ts";
import { isClosed, readAssignment, studentsCopy } from "../../web/course/format/assignment.ts";
import { variantFor } from "../../web/course/format/variant.ts";
import { markAll, sortOut, summaryOf } from "../../web/course/marking/entries.ts";
import { gradebookCsv, marksCsv } from "../../web/course/marking/gradebook.ts";
import { requireMarkable, solversOn } from "../../web/course/marking/key.ts";
import { SAMPLE, sample, submissionBy } from "./course-samples.ts";
import { simd } from "./engines.ts";
import { runView } from "./run-view.ts";

const links = linksOn(simd);
const changed = (from: string, to: string) => readAssignment(SAMPLE.replace(from, to));

const rowsOf = (csv: string) => Papa.parse(csv, { header: true, skipEmptyLines: true }).data;

function entriesFor(
  files: Record<string, string>,
  assignment = sample,
  { solvers = solversOn(links, assignment), ...marking } = {},
) {
  const uploads = Object.entries(files).map(([name, text]) => ({ name, text }));
  return markAll(solvers, assignment, uploads, marking);
}

const rowsFor = async (files: Record<string, string>, assignment = sample, marking = {}) =>
  rowsOf(marksCsv(assignment, await entriesFor(files, assignment, marking)));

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
    "two.csv": `"${submissionBy("s2")}"\n"${submissionBy("s3").slice(0, -20)}"`,
    "again.txt": submissionBy("s2"),
    "other.txt": submissionBy("s4", {}, { assignment: "Week 2" }),
    "later.txt": submissionBy("s2", { a: "1" }, { date: "2026-03-05T10:00:00.000Z" }).replace("a: 1", "a: 2"),
    "earlier.txt": submissionBy("s1", { a: "1" }).replace("a: 1", "a: 2"),
    "key.yaml": SAMPLE,
    "empty.txt": "",
    "page.html": '<norm-assignment></norm-assignment><script>"BEGIN NORMLAB SUBMISSION"</script>',
  };
  const rows = await rowsFor(files);
  expect(rows.map(({ student, status, file, notes }) => `${student}|${status}|${file}|${notes}`)).toEqual([
    "|foreign|empty.txt|it is empty",
    "|foreign|key.yaml|it is an assignment, not a submission",
    "|foreign|page.html|it is the students' page, not the file that “Save as a file” gives",
    "s 1|duplicate|old.txt|it gives way to new.txt",
    "s1|damaged|earlier.txt|it was changed after the page wrote it",
    "s2|damaged|later.txt|it was changed after the page wrote it",
    "s2|duplicate|two.csv|it has the answers of again.txt",
    "s3|damaged|two.csv|it was cut short",
    's4|foreign|other.txt|it answers "Week 2"',
    "s1|marked|new.txt|the latest of several that differ",
    "s2|marked|again.txt|a later submission, in later.txt, is damaged",
  ]);
  expect(await rowsFor(Object.fromEntries(Object.entries(files).reverse()))).toEqual(rows);
});

test("a submission to another edition has no score until the instructor asks for one", async () => {
  const [files, edited] = [{ file: submissionBy("s1") }, changed("4 to 12", "4 to 16")];
  const summary = (assignment) => summaryOf(sortOut(assignment, [{ name: "file", text: files.file }]));
  expect(summary(changed("0.05", "0.1"))).toBe("Marked 1 student.");
  expect(summary(edited)).toBe("Marked 0 students. Set aside 1 of another edition.");
  expect(await rowsFor(files, edited)).toMatchObject([{ status: "other edition", score: "", "a expected": "" }]);
  expect(await rowsFor(files, edited, { anyEdition: true })).toMatchObject([
    { status: "marked", "out of": "4", notes: expect.stringContaining("another edition") },
  ]);
  const earlier = submissionBy("s1", {}, { date: "2026-02-01T10:00:00.000Z" }, edited);
  expect((await rowsFor({ ...files, earlier }, edited)).at(-1)).toMatchObject({
    file: "earlier",
    notes: "a later submission, in file, answers another edition",
  });
});

test("a failure leaves a student without a score, changes no other, and is mended by marking again", async () => {
  const files = { one: submissionBy("s1", { a: "0", c: "A" }), two: submissionBy("s2") };
  const sound = await rowsFor(files);
  const seed = String(variantFor(sample, "s1").seed);
  const crash = () => Promise.reject(new Error("the worker crashed"));
  const crashing = {
    cores: 1,
    read: (link, changes) => ({ ...links.read(link, changes), ...(changes.seed === seed && { compute: crash }) }),
  };
  const [solve] = solversOn(links, sample);
  const dying = (variant) => (String(variant.seed) === seed ? crash() : solve(variant));
  for (const solvers of [solversOn(crashing, sample), [dying]]) {
    const entries = await entriesFor(files, sample, { solvers });
    expect(rowsOf(marksCsv(sample, entries))).toMatchObject([
      {
        student: "s1",
        status: "failed",
        score: "",
        "out of": "",
        notes: expect.stringContaining("the worker crashed"),
      },
      sound[1],
    ]);
    expect(summaryOf(entries)).toBe("Marked 1 student. Marking failed for 1 student.");
    expect(rowsOf(gradebookCsv("moodle", sample, entries))).toHaveLength(1);
  }
  expect(sound[0]).toMatchObject({ status: "marked", "out of": "4" });
  for (const [from, to] of [
    ["magnitudes[-1]\n", "magnitudes[99]\n"],
    ["? A : B", "? 7 : 7"],
  ])
    expect(await rowsFor({ one: files.one }, changed(from, to))).toMatchObject([{ status: "failed", score: "" }]);
});

/** As grade/import/csv/classes/load_data.php: rows in turn, where one with no student takes the one before. */
function moodleImport(csv: string, student: string, score: string) {
  const grades = {};
  let current: string;
  for (const row of rowsOf(csv)) {
    current = row[student] || current;
    if (!current) return "nothing is imported";
    grades[current] = row[score] === "" ? null : Number(row[score]);
  }
  return grades;
}

test("no file erases a mark in Moodle, and a gradebook's has each id as it was given", async () => {
  const right = (id) => ({ c: variantFor(sample, id).varied.get("depth") > 8 ? "A" : "B" });
  const ids = ["007", "AB 12", "@Zoë", "=cmd|x"];
  const files = {
    ...Object.fromEntries(ids.map((id) => [id, submissionBy(id, right(id))])),
    old: submissionBy("007", {}, { date: "2026-02-01T10:00:00.000Z" }),
    cut: submissionBy("AB 12").slice(0, -20),
  };
  const entries = await entriesFor(files);
  expect(moodleImport(marksCsv(sample, entries), "student", "score")).toMatchObject({ "007": 1, "ab 12": 1 });
  const stray = await entriesFor({ ...files, stray: "Hello" });
  expect(moodleImport(marksCsv(sample, stray), "student", "score")).toBe("nothing is imported");
  expect(gradebookCsv("moodle", sample, stray)).toBe(
    "\ufeffStudent,Week 1\r\n007,1\r\n'=cmd|x,1\r\n@Zoë,1\r\nAB 12,1\r\n",
  );
  expect(gradebookCsv("canvas", sample, stray).split("\r\n").slice(0, 2)).toEqual([
    "\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Week 1",
    "007,,007,007,,1",
  ]);

  const excusing = changed("answer: shallow", "answer: ln(0) * shallow");
  const excused = await entriesFor({ file: submissionBy("s1", right("s1")) }, excusing);
  expect(rowsOf(gradebookCsv("moodle", excusing, excused))).toEqual([{ Student: "s1", "Week 1": "2" }]);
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

test("an assignment that cannot be marked is refused before any work", () => {
  expect(() => requireMarkable(links, studentsCopy(sample))).toThrow("not the students' copy");
  expect(() => requireMarkable(links, changed("placements:", "placement:"))).toThrow(
    'Figure shallow: unknown option "placement"',
  );
  for (const view of ["checkpoint", "depth&model-b=files"]) {
    const needsModel = changed(
      "link: view=growth&width=16\n    set: { layers",
      `link: view=${view}\n    set: { tokens`,
    );
    expect(() => requireMarkable(links, needsModel)).toThrow("a model's files");
  }
});

test("the builder warns of an answer that is the same for everyone, near zero, misplaced or missing", async () => {
  async function finding(answer: string, more = {}) {
    const assignment = changed("shallow.runs[0].magnitudes[-1]\n", `${answer}\n`);
    const question = { ...assignment.items.find(isClosed), ...more };
    const only = { ...assignment, items: [...assignment.items.filter((item) => !isClosed(item)), question] };
    const { isWarning, text } = findingFor(question, await workSample(links, only));
    return isWarning ? text : "";
  }
  const asking = (label: string, place: string) => ({ number: `Find “${label}” where Layer is ${place}.` });
  expect(await finding("shallow.runs[0].magnitudes[-1]", { ...asking("Pre-norm", "highest"), tolerance: "1%" })).toBe(
    "",
  );
  expect(await finding("deep.runs[1].magnitudes[-1]")).toMatch(/same for everyone: (4\.0|3\.99)/);
  expect(await finding("shallow.runs[0].magnitudes[5]")).toMatch(/^Cannot be marked for \d of 12.*no entry \[5\]/);
  expect(await finding("ln(depth - 4)")).toMatch(/^Undefined for \d of 12/);
  for (const answer of ["depth - 7.5", "depth * 1e-17"])
    expect(await finding(answer, { tolerance: "5%" })).toContain("near zero");
  expect(await finding("depth - 7.5")).toBe("");
  // Some students' second line is sandwich's.
  expect(await finding("shallow.runs[1].magnitudes[2]", asking("Post-norm", "2"))).toMatch(/points to, for \d of 12/);
  expect(await finding("shallow.runs[0].magnitudes[3]", asking("Pre-norm", "2"))).toMatch(/points to, for 12 of 12/);
  const tooDeep = changed("4 to 12", "4 to 2049");
  expect(() => secondsFor(links, tooDeep, sampleOf(tooDeep))).toThrow("Figure deep: layers must be");
});

test("the assignment and the submission in the docs are marked", async () => {
  const docs = readFileSync(new URL("../../docs/assignments.md", import.meta.url), "utf8");
  const [file, submission] = ["yaml", "text"].map((kind) => docs.split(`\`\`\`${kind}\n`)[1].split("```")[0]);
  const rows = await rowsFor({ submission }, readAssignment(file));
  expect(rows).toMatchObject([{ student: "s7", status: "marked", "out of": "2", "b expected": "B" }]);
});
