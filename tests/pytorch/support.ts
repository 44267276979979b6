import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { afterAll } from "vitest";
import { COMPILER } from "../bench/peers/pytorch.ts";

export const PYTHON = process.env.NORMLAB_PYTHON ?? "python3";
export const ENV = { ...process.env, OMP_NUM_THREADS: "1", CXX: COMPILER, GLOO_SOCKET_IFNAME: "lo" };

/** torchrun's arguments to Python, with every connection on localhost. */
export const torchrun = (processes: number) =>
  `-m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node ${processes}`.split(" ");

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "normlab-pytorch-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function writeFolder(folder: string, files: Record<string, string | Uint8Array>): string {
  mkdirSync(folder, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

export function python(args: string[], cwd?: string) {
  return promisify(execFile)(PYTHON, args, { env: ENV, cwd, maxBuffer: 2 ** 27 });
}

/** Runs one of this folder's programs on all the jobs in one process, because PyTorch takes seconds to import. */
export async function runJobs(program: string, jobs: object[], launcher: string[] = []) {
  const file = join(mkdtempSync(join(tmpdir(), "normlab-jobs-")), "jobs.json");
  writeFileSync(file, JSON.stringify(jobs));
  try {
    const { stdout } = await python(["-B", ...launcher, fileURLToPath(new URL(program, import.meta.url)), file]);
    return JSON.parse(stdout.trimEnd().split("\n").at(-1));
  } finally {
    rmSync(join(file, ".."), { recursive: true });
  }
}

export interface Outcome {
  output: string;
  /** What the script ended with, if it refused. */
  refusal?: string;
  losses: number[];
  accuracies: number[];
  heldOutLoss: number;
}

export function outcomeOf(output: string, refusal?: string): Outcome {
  const numbers = (pattern: RegExp) => Array.from(output.matchAll(pattern), (match) => Number(match[1]));
  const [losses, accuracies] = [numbers(/^step \d+: loss ([^,]+)/gm), numbers(/accuracy ([^,]+)/g)];
  return { output, refusal, losses, accuracies, heldOutLoss: Number(output.trimEnd().split(" ").at(-1)) };
}

/** Runs each folder's train.py with a command line, from that folder. */
export async function commands(jobs: [folder: string, line: string][], launcher?: string[]): Promise<Outcome[]> {
  const given = jobs.map(([folder, line]) => ({ folder, argv: line.split(" ").filter(Boolean) }));
  return (await runJobs("commands.py", given, launcher)).map(({ output, refusal, error }, index) => {
    if (error) throw new Error(`${jobs[index].join(": ")}\n${error}`);
    return outcomeOf(output, refusal);
  });
}

export function torchName(name: string): string {
  const snakeCase = name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`).replace(".gain", ".weight");
  return /^embed\.\w+$/.test(name) ? `${snakeCase}.weight` : snakeCase;
}
