import type { Roads, TrainOptions } from "normlab";
import { type Operation, type Schematic, schematicOf } from "../../kit/circuit/schematic.ts";
import { record } from "../../kit/snapshots/record.ts";
import type { JobContext } from "../../kit/work.ts";
import type { Flow, Moment, RoadMap } from "./result.ts";

const flowOf = ({ boundaries, totals, wires }: Roads): Flow => ({ boundaries, totals, wires });

function roadMapOf({ junctions, output, boundaryJunctions }: Roads, { operations }: Schematic): RoadMap {
  const junctionOf = new Map(junctions.map(({ operation }, index) => [operation, index]));
  const described = junctions.map((junction) => {
    const { label, weight = -1 } = operations[junction.operation] as Operation;
    return { ...junction, label, ...(junctionOf.has(weight) ? { weight: junctionOf.get(weight) } : {}) };
  });
  return { junctions: described, output, boundaryJunctions };
}

export async function snapshots(
  { options, steps }: { options: TrainOptions; steps: number[] },
  context: JobContext<Moment & { wiring: RoadMap }>,
): Promise<void> {
  const { lab } = context;
  const run = lab.train(options);
  try {
    const { inputs, targets } = run.guesses();
    const batch = { inputs: [inputs], targets: [targets] };
    let wiring: RoadMap | undefined;
    const measure = () => {
      const [open, closed] = [lab.gradientRoads(run, batch), lab.gradientRoads(run, batch, { branches: "closed" })];
      wiring ??= roadMapOf(open, schematicOf(lab, run.config));
      return { wiring, loss: open.loss, open: flowOf(open), closed: flowOf(closed) };
    };
    await record(run, steps, measure, context);
  } finally {
    run.dispose();
  }
}
