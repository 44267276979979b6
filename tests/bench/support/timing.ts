/** Set by --quick: do the least that shows that the benchmark works. */
export const quick = process.env.NORMLAB_BENCH_QUICK === "1";

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** A call to time, or, for work in another process, a `measure` that returns its own milliseconds per call. */
export type Contender = (() => unknown) | { measure(milliseconds: number): Promise<number> };

const wallClock = () => performance.now();

/** The milliseconds that this process has spent on a core, which other programs hardly lengthen. */
export function cpuClock(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

async function millisecondsPerCall(contender: Contender, duration: number, clock: () => number): Promise<number> {
  if (typeof contender !== "function") return contender.measure(duration);
  const start = clock();
  let calls = 0;
  do {
    const result = contender();
    if (result instanceof Promise) await result;
    calls++;
  } while (clock() - start < duration);
  return (clock() - start) / calls;
}

/**
 * The milliseconds per call of each contender in each round. They take turns of `turnMs`, so a busy moment slows all alike.
 * The order is reversed every round, so that none always inherits the same neighbour's cold caches and garbage.
 * The first two rounds warm them up and are not counted.
 */
export async function timeRounds<Name extends string>(
  contenders: Record<Name, Contender>,
  { rounds = 9, turnMs = 100, clock = wallClock } = {},
): Promise<Record<Name, number[]>> {
  const warmUps = quick ? 1 : 2;
  const turns = Object.entries<Contender>(contenders).map(([name, contender]) => ({
    name,
    contender,
    times: [] as number[],
  }));
  for (let round = 0; round < warmUps + (quick ? 1 : rounds); round++)
    for (const { contender, times } of round % 2 ? turns.toReversed() : turns)
      times.push(await millisecondsPerCall(contender, turnMs, clock));
  return Object.fromEntries(turns.map(({ name, times }) => [name, times.slice(warmUps)])) as Record<Name, number[]>;
}

/** Each contender's median over the rounds. */
export async function interleave<Name extends string>(...given: Parameters<typeof timeRounds<Name>>) {
  const medians = Object.entries<number[]>(await timeRounds(...given)).map(([name, times]) => [name, median(times)]);
  return Object.fromEntries(medians) as Record<Name, number>;
}

/** The median of the rounds' own ratios, which holds still where the machine's speed changes between rounds. */
export const pairedRatio = (times: number[], others: number[]) => median(times.map((ms, round) => ms / others[round]));
