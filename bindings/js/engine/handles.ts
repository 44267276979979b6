import { refusal } from "../errors.ts";
import { suggestion } from "../suggestions.ts";
import type { Handle, ModelHandle, Outcome, Refusal } from "./core.ts";

/** Where the core's options stand in a call, if not at its top: { heads: "model.heads" }. */
export type Paths = Readonly<Record<string, string>>;

/** Turns the core's refusal into a NormlabError in the terms of the call. */
export function unwrap<T>(operation: string, outcome: Outcome<T>, paths: Paths = {}): T {
  const fault = (outcome as Partial<Refusal> | undefined)?.refusal;
  if (!fault) return outcome as T;
  const { code, expected, got, known, line, column, bytes, blame } = fault;
  const pathOf = (name: string | undefined) => (name ? (paths[name] ?? name) : undefined);
  if (bytes > 0) throw refusal(code, { operation, path: pathOf(blame[0]), problem: fault.problem, bytes, blame }, "");

  const choices = `; write one of ${known.slice(0, 40).join(", ")}`;
  const hint = known.length === 0 ? "" : suggestion(got, known, line > 0) || choices;
  throw refusal(code, {
    operation,
    path: pathOf(line > 0 ? `${pathOf("placement")}.program` : fault.path),
    problem: fault.problem + hint,
    ...(expected && { expected, got: line === 0 && /^\d+$/.test(got) ? Number(got) : got }),
    ...(line > 0 && { line, column }),
  });
}

/** `Symbol.dispose`, or where the runtime lacks it, the key that compilers fall back to. */
export const disposeKey: typeof Symbol.dispose = Symbol.dispose ?? (Symbol.for("Symbol.dispose") as never);

/** Gives a model's handle, or refuses this operation because the model has been disposed. */
export type UseModel = (operation: string) => ModelHandle;

/** Keeps an engine object out of users' reach, and refuses its use after `dispose`. */
export function own<H extends Handle>(what: string, handle: H): { use(operation: string): H; dispose(): void } {
  let alive: H | undefined = handle;
  return {
    use(operation) {
      if (!alive) throw refusal("disposed", { operation, problem: `this ${what} has been disposed` });
      return alive;
    },
    dispose() {
      alive?.delete();
      alive = undefined;
    },
  };
}
