// Figures without a browser: in Node, every job runs on the caller's thread.
import type { Lab } from "normlab";
import { type ComputeOptions, computeOn, exactLinks, readLink } from "../../web/widget/links.ts";
import { jobs } from "../../web/widget/runtime.ts";
import type { ComputedFigure } from "../../web/widget/share/computed-figure.ts";
import { labFor } from "../../web/workers/engines.ts";
import { ThisThread } from "../../web/workers/thread.ts";
import type { Threads } from "../../web/workers/work.ts";

export { readLink };

/** Jobs run in turn on `lab`. Only a pretrained model gets an engine of its own, if it may have several cores. */
export function oneThread(lab: Lab, coresForOne = 1): Threads {
  const thread = new ThisThread(jobs, async (exact, threads = 1) => (threads > 1 ? labFor(exact, threads) : lab));
  return { cores: 1, coresForOne, lend: (_purpose, _signal, use) => use(thread) };
}

export async function computeLink(lab: Lab, query: string, options?: ComputeOptions): Promise<ComputedFigure> {
  return computeOn(oneThread(lab), lab, readLink(lab, query), options);
}

export const linksOn = (lab: Lab) => exactLinks(oneThread(lab), lab);
