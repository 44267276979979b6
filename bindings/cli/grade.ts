import { once } from "node:events";
import { openAsBlob } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { basename, join, resolve, sep } from "node:path";
import { text } from "node:stream/consumers";
import { Worker } from "node:worker_threads";
import { type Assignment, readAssignment } from "../../web/course/format/assignment.ts";
import { at } from "../../web/course/format/refusal.ts";
import { gradebookCsv, markAll, summaryOf } from "../../web/course/marking/gradebook.ts";
import { requireMarkable, type Solver, type Solving } from "../../web/course/marking/key.ts";
import { isClutter, textOf, type Upload, uploadsOf } from "../../web/course/marking/uploads.ts";
import { asError, quoteText } from "../../web/kit/index.ts";
import { labFor } from "../../web/workers/engines.ts";
import { linksOn } from "../figures/headless.ts";
import { defineCommand, UsageError } from "./command.ts";
import { withProgress } from "./progress.ts";

/** Each has an engine of its own. */
const MAX_JOBS = 8;

const statOf = (path: string) =>
  stat(path).catch(() => {
    throw new UsageError(`there is no file or folder ${JSON.stringify(path)}`);
  });

async function assignmentAt(path: string): Promise<Assignment> {
  if ((await statOf(path)).isDirectory())
    throw new UsageError("give the assignment's file first, then the submissions");
  const [file, lab] = await Promise.all([textOf(await openAsBlob(path)), labFor(true)]);
  return at(path, () => {
    const assignment = readAssignment(file);
    requireMarkable(linksOn(lab), assignment);
    return assignment;
  });
}

async function uploadsInFile(name: string, path: string): Promise<Upload[]> {
  try {
    return (await stat(path)).isFile() ? uploadsOf(name, await openAsBlob(path)) : [];
  } catch (error) {
    return [
      { name, problem: `it could not be opened (${(error as NodeJS.ErrnoException).code ?? asError(error).message})` },
    ];
  }
}

/** They are named as the marking page names what is dropped on it. */
async function uploadsAt(path: string): Promise<Upload[]> {
  if (path === "-") return [{ name: "pasted text", text: await text(process.stdin) }];
  const inside = (await statOf(path)).isDirectory() ? await readdir(path, { recursive: true }) : [""];
  const uploads: Upload[] = [];
  for (const each of inside.map((entry) => entry.replaceAll(sep, "/")).filter((entry) => !isClutter(entry)))
    uploads.push(...(await uploadsInFile([basename(resolve(path)), each].filter(Boolean).join("/"), join(path, each))));
  return uploads;
}

async function markOnWorkers(assignment: Assignment, uploads: Upload[], jobs: number, solving?: Solving) {
  const workers: Worker[] = [];
  const solver =
    (_: unknown, index: number): Solver =>
    async (variant) => {
      workers[index] ??= new Worker(new URL("grade-worker.js", import.meta.url), { workerData: assignment });
      workers[index].postMessage(variant);
      return (await once(workers[index], "message"))[0];
    };
  try {
    return await markAll(Array.from({ length: jobs }, solver), assignment, uploads, solving);
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}

export const grade = defineCommand({
  summary: "Marks the submissions to an assignment, and prints a CSV file",
  help: `Usage: normlab grade <assignment.yaml> <submissions…> [options]

Computes each student's figures again, and prints a row for each submission, with
the expected value beside each answer. One that is damaged, duplicate or foreign
is listed with its cause, and stops nothing.

<submissions> are files, folders, mails (.eml) or zip files. With "-" they are
read from stdin.

Options:
  --jobs <number>  The cores to use (default: all, up to ${MAX_JOBS})
  -q, --quiet      Report no progress and no summary

Example:
  normlab grade week-1.yaml downloads/ > marks.csv`,
  options: {
    jobs: { type: "string", default: String(Math.min(availableParallelism(), MAX_JOBS)) },
    quiet: { type: "boolean", short: "q" },
  },

  async run({ values: { jobs, quiet }, positionals: [first, ...paths] }) {
    if (first === undefined || paths.length === 0) throw new UsageError("give the assignment, then the submissions");
    if (!/^[1-9]\d{0,2}$/.test(jobs)) throw new UsageError(`--jobs must be from 1 to 999, got ${quoteText(jobs)}`);
    const assignment = await assignmentAt(first);
    const uploads: Upload[] = [];
    for (const path of paths) uploads.push(...(await uploadsAt(path)));
    if (uploads.length === 0) throw new UsageError("there are no submissions there");

    const mark = (report?: (fraction: number) => void) =>
      markOnWorkers(assignment, uploads, Number(jobs), {
        onProgress: (done, total) => total && report?.(done / total),
      });
    const entries = await (quiet ? mark() : withProgress("Marking", mark));
    process.stdout.write(gradebookCsv(assignment, entries));
    if (!quiet) console.error(summaryOf(entries));
  },
});
