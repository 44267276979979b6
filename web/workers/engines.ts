import { type Lab, limits, load } from "normlab";

const labs = new Map<string, Promise<Lab>>();

/** This thread's engine: the fastest, or with `exact` the one that gives the same bits on every device. */
export function labFor(exact: boolean, threads = 1): Promise<Lab> {
  const key = `${exact} ${threads}`;
  const lab = labs.get(key) ?? load({ threads: Math.min(threads, limits.threads), ...(exact && { build: "simd" }) });
  labs.set(key, lab);
  lab.catch(() => labs.delete(key));
  return lab;
}
