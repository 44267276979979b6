// The entry of the script's other half: the module and every job, which the page calls and each worker runs.
import type { Jobs } from "../workers/thread.ts";

export * as normlab from "normlab";
export { default as Papa } from "papaparse";
export { serve } from "../workers/serve.ts";

const files = import.meta.glob<Jobs>(["../kit/*/jobs.ts", "../views/*/jobs.ts"], { eager: true });

/** By the name of their folder. */
export const jobs = new Map(Object.entries(files).map(([path, each]) => [path.split("/").at(-2) ?? path, each]));
