import type { Roads, TrainOptions } from "normlab";
import { record } from "../../kit/snapshots/record.ts";
import type { JobContext } from "../../kit/work.ts";
import type { Flow, Moment, RoadMap } from "./result.ts";

const flowOf = ({ boundaries, totals, wires }: Roads): Flow => ({ boundaries, totals, wires });

export async function snapshots(
  { options, steps }: { options: TrainOptions; steps: number[] },
  context: JobContext<Moment & { wiring: RoadMap }>,
): Promise<void> {
  const { lab } = context;
  const run = lab.train(options);
  try {
    const { inputs, targets } = run.guesses();
    const batch = { inputs: [inputs], targets: [targets] };
    const measure = () => {
      const [open, closed] = [lab.gradientRoads(run, batch), lab.gradientRoads(run, batch, { branches: "closed" })];
      const { junctions, output, boundaryJunctions, loss } = open;
      return { wiring: { junctions, output, boundaryJunctions }, loss, open: flowOf(open), closed: flowOf(closed) };
    };
    await record(run, steps, measure, context);
  } finally {
    run.dispose();
  }
}
