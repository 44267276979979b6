// A study's runs, trained by the exported script under the launcher that the command line gives.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, readFile, rm, rmdir, stat, writeFile } from "node:fs/promises";
import { extname, join, resolve } from "node:path";
import { finished } from "node:stream/promises";
import { type Lab, limits, type StudyJob, type StudyScore, type StudyTrainer } from "normlab";
import { quoteText } from "../../../web/kit/index.ts";
import type { StudyFile } from "../../../web/views/stability/study/file.ts";
import { UsageError } from "../command.ts";

const SWITCH = { type: "boolean" } as const;

/** The script's own flags, which the command hands on. */
const SCRIPT_OPTIONS = {
  fsdp: SWITCH,
  accumulate: { type: "string" },
  recompute: SWITCH,
  bf16: SWITCH,
  compile: SWITCH,
} as const;
export const pytorchOptions = { pytorch: { type: "string" }, ...SCRIPT_OPTIONS } as const;

export interface Launch {
  launcher: string;
  flags: string[];
}

interface TokensOnDisk {
  path: string;
  facts: StudyTrainer["tokens"];
}

const MOST_STEPS_LOST = 500;
const LOG_LINES = 40;

/** What the command needs to train with this engine again. */
export const flagsOfEngine = (engine: string) =>
  ({ pytorch: " --pytorch LAUNCHER", "pytorch-bf16": " --pytorch LAUNCHER --bf16" })[engine] ?? "";

export function readLaunch(values: Record<string, string | boolean | undefined>): Launch | undefined {
  const { pytorch: launcher, accumulate = "1" } = values;
  const given = Object.keys(SCRIPT_OPTIONS).filter((name) => values[name] !== undefined);
  if (typeof launcher !== "string") {
    if (given.length > 0) throw new UsageError(`--${given[0]} needs --pytorch`);
    return undefined;
  }
  if (launcher.trim() === "") throw new UsageError('--pytorch needs a launcher, such as "python" or "torchrun"');
  if (!/^[1-9]\d*$/.test(String(accumulate)))
    throw new UsageError(`--accumulate must be a whole number above 0, got ${quoteText(String(accumulate))}`);
  return { launcher, flags: given.map((name) => (values[name] === true ? `--${name}` : `--${name}=${values[name]}`)) };
}

/** A .bin file of ids that is too long for the module stays on disk, where the script maps it. */
export async function tokensOnDisk(file: StudyFile, folder: string): Promise<TokensOnDisk | undefined> {
  if (file.data?.kind !== "tokens" || extname(file.data.name).toLowerCase() !== ".bin") return undefined;
  const path = resolve(folder, file.data.name);
  // What is wrong with any other file is said where it is read.
  const length = (await stat(path).catch(() => ({ size: 0 }))).size / 2;
  if (length <= limits.textLength || !Number.isInteger(length)) return undefined;
  const hash = createHash("sha256");
  let highest = 0;
  for await (const bytes of createReadStream(path, { highWaterMark: 2 ** 22 }) as AsyncIterable<Buffer>) {
    hash.update(bytes);
    const ids = new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
    for (let at = 0; at < ids.length; at++) highest = Math.max(highest, ids[at] as number);
  }
  return { path, facts: { length, vocab: highest + 1, digest: hash.digest("hex").slice(0, 24) } };
}

const quoted = (word: string) => (process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`);

/** The script prints each step, and so ends at its next one if this process, which reads that, has been killed. */
async function launch(line: string, logPath: string, signal: AbortSignal): Promise<number | string> {
  const log = createWriteStream(logPath);
  log.write(`${line}\n`);
  const child = spawn(line, { shell: true, stdio: ["ignore", "pipe", "pipe"], signal });
  for (const stream of [child.stdout, child.stderr]) stream.pipe(log, { end: false });
  try {
    const [code, cause] = await once(child, "close");
    return code ?? cause;
  } finally {
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
    await finished(log.end());
  }
}

/** The data as a file for the script, with the flags that read it back unchanged. */
function dataFile({ text, tokens }: StudyJob["options"]) {
  if (text !== undefined) return { name: "text.txt", content: text, flags: ["--encoding=utf-8"] };
  return tokens && { name: "tokens.bin", content: Uint32Array.from(tokens.ids), flags: ["--id-bits=32"] };
}

/** Each run has a folder in `root` while it trains, with its script, its log and its checkpoint. */
export function pytorchTrainer(
  lab: Lab,
  { launcher, flags }: Launch,
  { root, jobs, tokens }: { root: string; jobs: number; tokens: TokensOnDisk | undefined },
): StudyTrainer {
  async function train({ key, options, part, heldOut }: StudyJob, signal: AbortSignal): Promise<StudyScore> {
    const folder = resolve(root, key);
    const [script, results, log] = [join(folder, "train.py"), join(folder, "results.json"), join(folder, "log.txt")];
    const data = dataFile(options);
    await mkdir(folder, { recursive: true });
    await rm(results, { force: true });
    await writeFile(script, lab.toPyTorch(options));
    if (data) await writeFile(join(folder, data.name), data.content);

    const words = [
      script,
      ...(data ? [join(folder, data.name), ...data.flags] : tokens ? [tokens.path] : []),
      `--vocab=${options.model?.vocab}`,
      `--part=${part}`,
      `--held-out-rows=${heldOut}`,
      `--results=${results}`,
      ...((options.steps ?? 0) > MOST_STEPS_LOST
        ? [`--checkpoint=${join(folder, "checkpoint")}`, `--checkpoint-every=${MOST_STEPS_LOST}`]
        : []),
      "--log-every=1",
      ...flags,
    ];
    const status = await launch([launcher, ...words.map(quoted)].join(" "), log, signal);
    const written = await readFile(results, "utf8").catch(() => undefined);
    if (written === undefined) {
      const end = (await readFile(log, "utf8")).trimEnd().split("\n").slice(1).slice(-LOG_LINES).join("\n");
      throw new Error(`${quoteText(launcher)} ended with status ${status}, and gave no results. From ${log}:\n${end}`);
    }
    const { version: _, trainingLosses, folds, silencingCosts, ...score } = JSON.parse(written);
    await rm(folder, { recursive: true });
    await rmdir(root).catch(() => {});

    const record = { history: trainingLosses.map((loss: number) => ({ loss })), text: { letterFrequencyLoss: 0 } };
    const diverged = lab.verdict(record, { heldOutLoss: score.loss }).verdict === "diverged";
    return { ...score, diverged, ...(part === "test" && !diverged && { folds, silencingCosts }) };
  }
  return {
    engine: flags.includes("--bf16") ? "pytorch-bf16" : "pytorch",
    jobs,
    external: true,
    tokens: tokens?.facts,
    train,
  };
}
