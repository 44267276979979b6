// The right answers for one variant, from the engine.
import { asError } from "../../kit/errors.ts";
import type { ExactLinks, LinkedFigure } from "../../widget/links.ts";
import { type Assignment, answerOf, type Closed, figuresOf, isClosed, LETTERS } from "../format/assignment.ts";
import { scopeOf } from "../format/placeholders.ts";
import { refuse } from "../format/refusal.ts";
import { figureFor, type Variant, variantFor } from "../format/variant.ts";

/**
 * A number, or the index of a choice's option. A `value` of null is a formula that is not finite for this student, which
 * alone excuses a question. With an `error`, the student has no score yet.
 */
export type Expected = { value: number | null } | { error: string };
/** By the question's id. */
export type Key = ReadonlyMap<string, Expected>;

/** Links whose last `size` results are kept, so that a figure which several questions or students share is computed once. */
export function remembering(links: ExactLinks, size: number): ExactLinks {
  const kept = new Map<string, ReturnType<LinkedFigure["compute"]>>();
  function read(...given: Parameters<ExactLinks["read"]>): LinkedFigure {
    const figure = links.read(...given);
    const name = JSON.stringify([figure.view, figure.settings]);
    function compute(signal?: AbortSignal) {
      const computed = kept.get(name) ?? figure.compute(signal);
      kept.delete(name);
      kept.set(name, computed);
      for (const oldest of [...kept.keys()].slice(0, -size)) kept.delete(oldest);
      const forget = () => kept.get(name) === computed && kept.delete(name);
      // At once, or the next caller could be handed this one's abort.
      signal?.addEventListener("abort", forget);
      computed.catch(forget).finally(() => signal?.removeEventListener("abort", forget));
      return computed;
    }
    return { ...figure, compute };
  }
  return { cores: links.cores, read };
}

/** Throws unless every number and choice has an answer, and every figure can be computed. */
export function requireMarkable(links: ExactLinks, assignment: Assignment): void {
  const open = assignment.items.filter(isClosed).find(({ answer }) => answer === undefined);
  if (open) refuse(`Question ${open.id} has no answer. Marking needs the instructor's file, not the students' copy`);
  for (const item of figuresOf(assignment)) figureFor(links, item, variantFor(assignment, ""));
}

/** It rejects only with the signal's reason. */
export async function expectedFor(
  links: ExactLinks,
  assignment: Assignment,
  question: Closed,
  variant: Variant,
  signal?: AbortSignal,
): Promise<Expected> {
  try {
    const formula = answerOf(assignment, question);
    const scope = new Map([...scopeOf(variant.varied), ...LETTERS.map((letter, index) => [letter, index] as const)]);
    for (const item of figuresOf(assignment).filter(({ figure }) => formula.names.has(figure)))
      scope.set(item.figure, (await figureFor(links, item, variant).compute(signal)).result);
    const value = formula.evaluate(scope);
    if (!Number.isFinite(value)) return { value: null };
    return "options" in question && !(value in question.options) ? { error: "the answer is no option" } : { value };
  } catch (error) {
    signal?.throwIfAborted();
    return { error: asError(error).message };
  }
}

export async function keyFor(links: ExactLinks, assignment: Assignment, variant: Variant, signal?: AbortSignal) {
  const own = remembering(links, figuresOf(assignment).length + 1);
  const key = new Map<string, Expected>();
  for (const question of assignment.items.filter(isClosed))
    key.set(question.id, await expectedFor(own, assignment, question, variant, signal));
  return key as Key;
}

export type Solver = (variant: Variant, signal?: AbortSignal) => Promise<Key>;

/** One for each core. */
export function solversOn(links: ExactLinks, assignment: Assignment): Solver[] {
  return Array.from({ length: links.cores }, () => (variant, signal) => keyFor(links, assignment, variant, signal));
}

export interface Solving {
  signal?: AbortSignal;
  onProgress?(done: number, total: number): void;
}

/** For each variant in order, its key or why its solver failed. Each solver takes the next variant when it is free. */
export async function keysFor(solvers: Solver[], variants: readonly Variant[], { signal, onProgress }: Solving = {}) {
  const keys: (Key | Error)[] = [];
  const waiting = variants.entries();
  let done = 0;
  async function drain(solve: Solver): Promise<void> {
    for (const [index, variant] of waiting) {
      keys[index] = await solve(variant, signal).catch(asError);
      signal?.throwIfAborted();
      onProgress?.(++done, variants.length);
    }
  }
  onProgress?.(0, variants.length);
  await Promise.all(solvers.map(drain));
  return keys;
}
