import { openAsBlob } from "node:fs";
import { open, readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { views } from "../../web/widget/views.ts";
import { runLink } from "../figures/index.ts";
import { defineCommand, jobsOption, readJobs, UsageError } from "./command.ts";
import { textAt } from "./files.ts";
import { withProgress } from "./progress.ts";

const MODEL_OPTIONS = ["model-a", "model-b"] as const;

/** Node's Blob cannot hold 4 GiB, so this File is empty, and is read as the module reads a FileHandle. */
function largeFile(path: string, name: string): File {
  async function read(buffer: Uint8Array, offset: number, length: number, position: number) {
    const handle = await open(path);
    return handle.read(buffer, offset, length, position).finally(() => handle.close());
  }
  return Object.assign(new File([], name), { stat: () => stat(path), read });
}

/** They are read when they are needed, so other large files in the folder cost nothing. */
async function filesIn(folder: string): Promise<File[]> {
  const files: File[] = [];
  const names = await readdir(folder).catch(() => {
    throw new UsageError(`there is no folder ${JSON.stringify(folder)}`);
  });
  for (const name of names) {
    const path = join(folder, name);
    const entry = await stat(path);
    if (entry.isFile())
      files.push(entry.size < 2 ** 32 ? new File([await openAsBlob(path)], name) : largeFile(path, name));
  }
  return files;
}

export const run = defineCommand({
  summary: "Computes a figure from its link, and prints its JSON, CSV or SVG file",
  help: `Usage: normlab run "<link>" [options]

Computes a figure to its end, and prints the file that its menu would save.
Progress goes to stderr.

<link> is what "Copy link" gives, or just "embed.html?view=…". Put it in quotes,
or the shell cuts it at the first &. With "-" it is read from stdin.

Options:
  --csv               Print the data table instead of the JSON file
  --svg               Print the picture instead of the JSON file
  --text <file>       Measure or train on this text instead of the link's
  --jobs <number>     The cores to use (default: all)
  --model-a <folder>  For checkpoint and depth: read the first model from here
  --model-b <folder>  The same for a second model
  -q, --quiet         Report no progress

Views:
${[...views].map(([name, { title }]) => `  ${name.padEnd(18)}  ${title}`).join("\n")}

Examples:
  normlab run "embed.html?view=growth&layers=48" > growth.json
  normlab run "view=train&runs=pre;post&steps=100&exact" --csv > race.csv`,
  options: {
    csv: { type: "boolean" },
    svg: { type: "boolean" },
    text: { type: "string" },
    jobs: jobsOption,
    "model-a": { type: "string" },
    "model-b": { type: "string" },
    quiet: { type: "boolean", short: "q" },
  },

  async run({ values, positionals: [given, ...others] }) {
    if (given === undefined) throw new UsageError("give the link of a figure");
    if (others.length > 0) throw new UsageError("give one link, in quotes");
    if (values.csv && values.svg) throw new UsageError("give --csv or --svg, and not both");
    if (given === "-" && values.text === "-") throw new UsageError("only one of the link and the text can be stdin");
    const jobs = readJobs(values.jobs);
    const ownText = values.text === undefined ? undefined : await textAt(values.text);
    const link = given === "-" ? await text(process.stdin) : given;
    // The figure would otherwise be computed with its defaults, and nothing would tell.
    if (!values.quiet && /^https?:[^&]*$/.test(given))
      console.error('normlab: this link has no "&". If the shell has cut it there, put it in quotes.');

    const files: Record<string, File[]> = {};
    for (const name of MODEL_OPTIONS) if (values[name] !== undefined) files[name] = await filesIn(values[name]);
    const compute = (onProgress?: (fraction: number) => void) =>
      runLink(link, { onProgress, files, jobs, text: ownText });
    const figure = await (values.quiet ? compute() : withProgress("Computing", compute));
    process.stdout.write(values.svg ? `${await figure.svg()}\n` : values.csv ? figure.csv() : figure.json());
  },
});
