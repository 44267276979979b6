import { printing } from "../kit/pacing.ts";
import { labFor } from "./engines.ts";
import { ThisThread } from "./thread.ts";
import type { Threads } from "./work.ts";
import { WorkerThread } from "./worker-thread.ts";

/** For jobs, and as many again for sessions. */
const MAX_WORKERS = 8;
/** Once every worker has been on its job for this long, another starts, so that long work holds up no other figure. */
const LONG_JOB_MS = 400;

const page = new ThisThread(normlabJobs, (exact) => labFor(exact));
const cores = Math.min(navigator.hardwareConcurrency || 2, MAX_WORKERS);
const waiting = new Set<() => boolean>();
let workers: WorkerThread[] = [];
let starting: Promise<void> | undefined;
let forbidden = false;
let timer: ReturnType<typeof setTimeout> | undefined;

function serveWaiting(): void {
  clearTimeout(timer);
  for (const begin of waiting) {
    if (!begin()) break;
    waiting.delete(begin);
  }
  if (waiting.size > 0) timer = setTimeout(serveWaiting, LONG_JOB_MS / 4);
}

function addWorker(): WorkerThread {
  const worker = new WorkerThread(() => queueMicrotask(serveWaiting));
  workers.push(worker);
  return worker;
}

function idleWorker(): WorkerThread | undefined {
  workers = workers.filter(({ endedBy }) => !endedBy);
  return workers.find(({ isIdle }) => isIdle);
}

/** A job has a worker to itself, which can be ended when the job is cancelled. */
function workerForJob(): WorkerThread | undefined {
  const idle = idleWorker();
  const busy = workers.filter(({ sessions }) => sessions.size === 0);
  const allLong = busy.every(({ busySince }) => performance.now() - busySince > LONG_JOB_MS);
  return idle ?? (busy.length < (allLong ? MAX_WORKERS : cores) ? addWorker() : undefined);
}

/** A session cannot move to a core that falls idle, but its worker can. So three runs get three, even on two cores. */
function workerForSession(): WorkerThread {
  const idle = idleWorker();
  const held = workers.filter(({ sessions }) => sessions.size > 0).sort((a, b) => a.sessions.size - b.sessions.size);
  return idle ?? (held.length < MAX_WORKERS ? addWorker() : (held[0] as WorkerThread));
}

/** The workers that every widget on the page shares. */
export const pool: Threads & { start(): Promise<void> } = {
  /** Finds out whether the page may have workers. Most figures run two jobs at once, so it starts two. */
  start() {
    starting ??= (async () => {
      const [first] = Array.from({ length: Math.min(2, cores) }, addWorker);
      forbidden = !(await first?.started);
    })().catch(() => {
      forbidden = true;
    });
    return starting;
  },

  get cores() {
    return forbidden ? 1 : cores;
  },

  async lend(purpose, signal, use) {
    if (forbidden || printing()) return use(page);
    if (purpose === "session") return use(workerForSession());
    if (purpose === "dedicated") {
      const worker = new WorkerThread();
      signal.addEventListener("abort", () => worker.end(signal.reason));
      return use(worker);
    }
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      waiting.add(() => {
        const worker = signal.aborted ? undefined : workerForJob();
        if (worker) resolve(use(worker));
        return signal.aborted || worker !== undefined;
      });
      serveWaiting();
    });
  },
};
