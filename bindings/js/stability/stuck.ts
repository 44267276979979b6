// A model whose blocks are stuck still learns letter pairs, in its embeddings and its head. Its loss cannot show that.
import { NormlabError } from "../errors.ts";
import { cannotLearn } from "../theory/findings.ts";
import type { BaseLab } from "../types/base-lab.ts";
import type { ResolvedConfig } from "../types/model.ts";
import type { StuckCall } from "../types/pictures.ts";
import type { RunRecord, RunVerdict, StabilityApi } from "./types.ts";
import { verdict } from "./verdict.ts";

const RULE = "A run whose blocks can never change has stalled, however low its loss.";

/** `verdict`, which also looks at the wiring of a run that has a config. */
export function verdictIn(lab: BaseLab): StabilityApi["verdict"] {
  const known = new WeakMap<ResolvedConfig, StuckCall[]>();

  function stuckIn(config: ResolvedConfig): StuckCall[] {
    if (lab.catalogue().some(({ name }) => name === config.placement)) return [];
    try {
      return lab.stuckCalls(config);
    } catch (error) {
      // The check builds a second model, for which the largest runs leave no room.
      if (error instanceof NormlabError && error.code === "limit") return [];
      throw error;
    }
  }

  return (run: RunRecord, options): RunVerdict => {
    const byLoss = verdict(run, options);
    const { config } = run;
    if (!config) return byLoss;
    const stuck = known.get(config) ?? stuckIn(config);
    known.set(config, stuck);
    if (stuck.length === 0) return byLoss;
    const circuit = lab.circuit(config.placement, { layers: config.layers, width: config.width });
    if (!cannotLearn(circuit, stuck)) return { ...byLoss, stuck, cannotLearn: false };
    const outcome = byLoss.verdict === "diverged" ? "diverged" : "stalled";
    return { ...byLoss, verdict: outcome, rule: `${byLoss.rule} ${RULE}`, stuck, cannotLearn: true };
  };
}
