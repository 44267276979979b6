// Figures without a browser: in Node, every job runs on the caller's thread.
import type { Lab } from "normlab";
import { type ComputeOptions, computeOn, exactLinks, readLink } from "../../web/widget/links.ts";
import { jobs } from "../../web/widget/runtime.ts";
import type { ComputedFigure } from "../../web/widget/share/computed-figure.ts";
import { ThisThread } from "../../web/workers/thread.ts";
import type { Threads } from "../../web/workers/work.ts";

export { readLink };

export function oneThread(lab: Lab): Threads {
  const thread = new ThisThread(jobs, async () => lab);
  return { cores: 1, lend: (_purpose, _signal, use) => use(thread) };
}

export async function computeLink(lab: Lab, query: string, options?: ComputeOptions): Promise<ComputedFigure> {
  return computeOn(oneThread(lab), lab, readLink(lab, query), options);
}

export const linksOn = (lab: Lab) => exactLinks(oneThread(lab), lab);
