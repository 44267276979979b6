import { refusal } from "../errors.ts";
import { describe, isRecord } from "../schema.ts";

/**
 * Has each method refuse an object of options that stands after its last parameter, where nothing would read it.
 * Other extra arguments pass, since `batches.map(model.forward)` supplies some.
 */
export function refusingStrayOptions<Methods extends object>(methods: Methods): Methods {
  for (const [operation, method] of Object.entries(methods)) {
    if (typeof method !== "function") continue;
    const guarded = (...args: unknown[]) => {
      const [stray] = args.slice(method.length).filter(isRecord).flatMap(Object.keys);
      if (stray === undefined) return method(...args);
      const problem = `unknown option ${describe(stray)}; this method takes none${method.length > 0 ? " there" : ""}`;
      throw refusal("invalid-argument", { operation, path: stray, problem, got: stray }, "");
    };
    Object.assign(methods, { [operation]: guarded });
  }
  return methods;
}
