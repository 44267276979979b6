import { spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Task } from "../support/workloads.ts";

const python = process.env.NORMLAB_PYTHON || "python3";

/** Undefined where PyTorch is not installed. */
export function pytorchVersion(): string | undefined {
  const probe = spawnSync(python, ["-c", "from importlib.metadata import version; print(version('torch'))"]);
  return probe.status === 0 ? String(probe.stdout).trim() : undefined;
}

/** torch.compile builds C++. It gets the system's compiler, since the toolchain's, which $CXX may name, fails at that. */
export const COMPILER = process.platform === "darwin" ? "/usr/bin/clang++" : "g++";
export const hasCompiler = () => spawnSync(COMPILER, ["--version"]).status === 0;

/** Starts one of this folder's programs, and gives it the task as its first line. */
export function startPython(program: string, task: Task, flags: string[]) {
  const child = spawn(python, ["-B", fileURLToPath(new URL(program, import.meta.url)), ...flags], {
    env: { ...process.env, CXX: COMPILER },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const json = JSON.stringify(task, (_, value) => (value instanceof Float32Array ? Array.from(value) : value));
  child.stdin.write(`${json}\n`);
  return child;
}

/** Python times its own steps, so the pipe costs it nothing. It ends when its input is closed. */
export function startPytorch(task: Task, flags: string[] = []) {
  const child = startPython("pytorch.py", task, flags);
  const replies = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function trainFor(milliseconds: number): Promise<{ loss: number; milliseconds: number }> {
    child.stdin.write(`${milliseconds}\n`);
    const reply = await replies.next();
    if (reply.done) throw new Error("PyTorch stopped without an answer.");
    return JSON.parse(reply.value);
  }
  return {
    step: async () => (await trainFor(0)).loss,
    measure: async (milliseconds: number) => (await trainFor(milliseconds)).milliseconds,
    stop: () => child.stdin.end(),
  };
}
