import { placementCheck } from "../checks/placement.ts";
import type { Core } from "../engine/core.ts";
import { unwrap } from "../engine/handles.ts";
import { limits } from "../limits.ts";
import { readOptions, size, withDefault } from "../schema.ts";
import type { PlacementApi } from "../types/placement.ts";
import { corePlacement } from "../wiring/program.ts";

export function placementApi(core: Core): PlacementApi {
  const check = placementCheck(core);
  function read(operation: string, placement: unknown, options: unknown) {
    const checked = check(placement, { operation, name: "placement" });
    const fields = { layers: size(limits.layers), width: withDefault(size(limits.width), 64) };
    const { layers, width } = readOptions(operation, options, fields);
    return [corePlacement(checked), layers, width] as const;
  }
  return {
    placements: () =>
      core.presets().flatMap(({ released, program: _, group: __, ...preset }) => (released ? [preset] : [])),
    catalogue: () => core.presets().map(({ released: _, ...entry }) => entry),
    functions: () => core.functions(),
    wiring: (placement, options) => unwrap("wiring", core.wiring(...read("wiring", placement, options))),
    circuit: (placement, options) => unwrap("circuit", core.circuit(...read("circuit", placement, options))),
  };
}
