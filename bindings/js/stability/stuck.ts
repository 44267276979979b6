// A model whose blocks are stuck still learns letter pairs, in its embeddings and its head. Its loss cannot show that.
import { NormlabError } from "../errors.ts";
import { stuckParts } from "../theory/findings.ts";
import type { BaseLab } from "../types/base-lab.ts";
import type { ResolvedConfig } from "../types/model.ts";
import type { RunRecord, RunVerdict, StabilityApi } from "./types.ts";
import { verdict } from "./verdict.ts";

type Stuck = Pick<RunVerdict, "stuck" | "cannotLearn">;

const RULE = "A run whose blocks can never change has stalled, however low its loss.";

/** `verdict`, which also looks at the wiring of a run that has a config. */
export function verdictIn(lab: BaseLab): StabilityApi["verdict"] {
  const known = new WeakMap<ResolvedConfig, Stuck>();

  function stuckIn(config: ResolvedConfig): Stuck {
    const { placement, layers, width } = config;
    if (lab.catalogue().some(({ name }) => name === placement)) return {};
    try {
      const found = stuckParts(lab.circuit(placement, { layers, width }), lab.stuckCalls(config));
      return found.stuck.length > 0 ? found : {};
    } catch (error) {
      // The check builds a second model, for which the largest runs leave no room.
      if (error instanceof NormlabError && error.code === "limit") return {};
      throw error;
    }
  }

  return (run: RunRecord, options): RunVerdict => {
    const byLoss = verdict(run, options);
    const { config } = run;
    if (!config) return byLoss;
    if (!known.has(config)) known.set(config, stuckIn(config));
    const result = { ...byLoss, ...known.get(config) };
    if (!result.cannotLearn || result.verdict === "diverged") return result;
    return { ...result, verdict: "stalled", rule: `${result.rule} ${RULE}` };
  };
}
