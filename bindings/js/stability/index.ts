import type { Core } from "../engine/core.ts";
import type { BaseLab } from "../types/base-lab.ts";
import { comparePlacements } from "./compare.ts";
import { stability } from "./grid.ts";
import { verdictIn } from "./stuck.ts";
import type { StabilityApi } from "./types.ts";

export function stabilityApi(lab: BaseLab, core: Core): StabilityApi {
  return {
    verdict: verdictIn(lab),
    stability: (options) => stability(lab, core, options),
    comparePlacements: (cells) => comparePlacements(lab, cells),
  };
}
