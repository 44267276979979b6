import { once } from "node:events";
import { stat } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { type Assignment, readAssignment } from "../../web/course/format/assignment.ts";
import { at } from "../../web/course/format/refusal.ts";
import { type Marking, markAll, summaryOf } from "../../web/course/marking/entries.ts";
import { GRADEBOOKS, gradebookCsv, marksCsv, type Platform } from "../../web/course/marking/gradebook.ts";
import { requireMarkable, type Solver } from "../../web/course/marking/key.ts";
import type { Upload } from "../../web/course/marking/uploads.ts";
import { quoteText } from "../../web/kit/index.ts";
import { labFor } from "../../web/workers/engines.ts";
import { linksOn } from "../figures/headless.ts";
import { defineCommand, readJobs, UsageError } from "./command.ts";
import { textAt } from "./files.ts";
import { uploadsAt } from "./grade-files.ts";
import { withProgress } from "./progress.ts";

/** Each has an engine of its own. */
const MAX_JOBS = 8;

async function assignmentAt(path: string): Promise<Assignment> {
  if (/\.(zip|eml)$/i.test(path) || (await stat(path).catch(() => null))?.isDirectory())
    throw new UsageError("give the assignment's file first, then the submissions");
  const [file, lab] = await Promise.all([textAt(path), labFor(true)]);
  return at(path, () => {
    const assignment = readAssignment(file);
    requireMarkable(linksOn(lab), assignment);
    return assignment;
  });
}

async function markOnWorkers(assignment: Assignment, uploads: Upload[], jobs: number, marking: Marking) {
  const workers = new Map<number, Worker>();
  /** One that has crashed fails its student alone, and the next student gets another. */
  function workerAt(index: number): Worker {
    const worker =
      workers.get(index) ??
      new Worker(new URL("grade-worker.js", import.meta.url), { workerData: assignment }).on("error", () =>
        workers.delete(index),
      );
    workers.set(index, worker);
    return worker;
  }
  const solver =
    (_: unknown, index: number): Solver =>
    async (variant) => {
      const worker = workerAt(index);
      worker.postMessage(variant);
      return (await once(worker, "message"))[0];
    };
  try {
    return await markAll(Array.from({ length: jobs }, solver), assignment, uploads, marking);
  } finally {
    await Promise.all([...workers.values()].map((worker) => worker.terminate()));
  }
}

export const grade = defineCommand({
  summary: "Marks the submissions to an assignment, and prints a CSV file",
  help: `Usage: normlab grade <assignment.yaml> <submissions…> [options]

Computes each student's figures again, and prints a row for each submission, with
the expected value beside each answer. One that is damaged, duplicate, foreign or
of another edition is listed with its cause, and stops nothing.

<submissions> are files, folders, mails (.eml) or zip files. With "-" they are
read from stdin.

Options:
  --gradebook <name>  Print a file for "moodle" or "canvas" to import instead
  --any-edition       Also mark submissions whose figures or questions differed
  --jobs <number>     The cores to use (default: all, up to ${MAX_JOBS})
  -q, --quiet         Report no progress and no summary

Example:
  normlab grade week-1.yaml downloads/ > marks.csv`,
  options: {
    gradebook: { type: "string" },
    "any-edition": { type: "boolean" },
    jobs: { type: "string", default: String(Math.min(availableParallelism(), MAX_JOBS)) },
    quiet: { type: "boolean", short: "q" },
  },

  async run({ values: { jobs, quiet, gradebook, "any-edition": anyEdition }, positionals: [first, ...paths] }) {
    if (first === undefined || paths.length === 0) throw new UsageError("give the assignment, then the submissions");
    const [cores, platforms] = [readJobs(jobs), Object.keys(GRADEBOOKS)];
    if (gradebook !== undefined && !platforms.includes(gradebook))
      throw new UsageError(`--gradebook must be ${platforms.join(" or ")}, got ${quoteText(gradebook, platforms)}`);
    const assignment = await assignmentAt(first);
    const uploads: Upload[] = [];
    for (const path of paths) uploads.push(...(await uploadsAt(path)));
    if (uploads.length === 0) throw new UsageError("there are no submissions there");

    const mark = (report?: (fraction: number) => void) =>
      markOnWorkers(assignment, uploads, cores, {
        anyEdition,
        onProgress: (done, total) => total && report?.(done / total),
      });
    const entries = await (quiet ? mark() : withProgress("Marking", mark));
    process.stdout.write(
      gradebook ? gradebookCsv(gradebook as Platform, assignment, entries) : marksCsv(assignment, entries),
    );
    // A gradebook's file has no room for these.
    for (const { file, status, notes } of gradebook && !quiet ? entries : [])
      if (status !== "duplicate" && notes.length > 0) console.error(`${file}: ${status}: ${notes.join(" / ")}`);
    if (!quiet) console.error(summaryOf(entries));
    if (!quiet && entries.some(({ status }) => status === "other edition"))
      console.error("Mark other editions with the file as you handed it out, or against this one with --any-edition.");
    const failed = entries.find(({ status }) => status === "failed");
    if (failed) throw new Error(`${failed.student} has no score: ${failed.notes.at(-1)}`);
  },
});
