// One full training step (forward, backward, Adam) on one thread, beside other engines.
import { type Lab, load } from "normlab";
import { COMPILER, hasCompiler, pytorchVersion, startPytorch } from "./peers/pytorch.ts";
import { installPeers } from "./support/peers.ts";
import type { Report, Row } from "./support/report.ts";
import { CHECKED_STEPS, checkAllLearnAlike, taskOf } from "./support/same-model.ts";
import { type Contender, interleave } from "./support/timing.ts";
import { configOf, normlabStepper, type Stepper, type Workload, workloads } from "./support/workloads.ts";

const RELAXED = "relaxed SIMD";
const SIMD = "SIMD128";
const JAX = "jax-js";
const PYTORCH = "PyTorch";
const COMPILED = "torch.compile";
const TENSORFLOW = "TensorFlow.js";

const targets = [
  { engine: RELAXED, peer: JAX, small: 8, medium: 5 },
  { engine: SIMD, peer: JAX, small: 6, medium: 4 },
  { engine: RELAXED, peer: PYTORCH, small: 1.4, medium: 1 },
  { engine: SIMD, peer: TENSORFLOW, small: 1, medium: 1 },
];

/** The peak is timed on the fused multiply-adds of a product of this size, in registers alone. */
const PEAK_SIDE = 128;
const arithmetic = await (await import("../../build/wasm/product-bench-relaxed-simd.js")).default();
arithmetic._prepare(0, PEAK_SIDE, PEAK_SIDE, PEAK_SIDE);

async function measure(labs: Record<string, Lab>, workload: Workload, withPytorch: boolean) {
  const { jaxStepper } = await import("./peers/jax-js.ts");
  const { tensorflowStepper } = await import("./peers/tensorflow-js.ts");
  const task = taskOf(labs[SIMD], workload);
  const steppers: Record<string, Stepper> = {};
  for (const [name, lab] of Object.entries(labs))
    steppers[name] = normlabStepper(lab, configOf(workload), task.batches);
  steppers[JAX] = await jaxStepper(task);
  steppers[TENSORFLOW] = await tensorflowStepper(task);

  const pythons = {
    ...(withPytorch && { [PYTORCH]: startPytorch(task) }),
    ...(withPytorch && hasCompiler() && { [COMPILED]: startPytorch(task, ["--compile"]) }),
  };
  const pythonSteppers = Object.fromEntries(Object.entries(pythons).map(([name, { step }]) => [name, step]));
  // torch.compile compiles during these steps, which are not timed.
  const losses = await checkAllLearnAlike({ ...steppers, ...pythonSteppers });
  const contenders: Record<string, Contender> = { ...steppers, ...pythons, peak: arithmetic._runArithmeticAlone };
  const { peak, ...milliseconds } = await interleave(contenders, { rounds: 16, turnMs: 250 });
  const { flops } = labs[SIMD].estimate({ model: configOf(workload), batchSize: workload.batchSize });
  const atPeak = (peak * flops) / (2 * PEAK_SIDE ** 3);
  for (const python of Object.values(pythons)) python.stop();
  return { losses, milliseconds, atPeak };
}

export default async function (report: Report) {
  installPeers();
  const best = await load();
  const labs = { ...(best.build === "relaxed-simd" && { [RELAXED]: best }), [SIMD]: await load({ build: "simd" }) };
  const torch = pytorchVersion();

  for (const name of ["small", "medium"] as const) {
    const { layers, width, heads, context, batchSize } = workloads[name];
    const { losses, milliseconds, atPeak } = await measure(labs, workloads[name], torch !== undefined);
    const rows = Object.entries(milliseconds).map(
      ([engine, time]): Row => ({
        engine,
        "ms per step": time,
        "% of peak": (100 * atPeak) / time,
        [`loss, steps 1 → ${CHECKED_STEPS}`]: losses[engine],
      }),
    );
    report.table(`${name}: ${layers} layers, width ${width}, ${heads} heads, ${batchSize} × ${context} tokens`, rows);
    if (!(COMPILED in milliseconds))
      report.skip(
        `${name}: ${COMPILED}`,
        torch ? `no C++ compiler: ${COMPILER} was not found` : "no PyTorch; set NORMLAB_PYTHON",
      );

    for (const { engine, peer, [name]: atLeast } of targets) {
      const label = `${name}: ${engine} against ${peer}`;
      if (!(engine in milliseconds)) report.skip(label, "this Node has no relaxed SIMD");
      else if (!(peer in milliseconds)) report.skip(label, "no PyTorch; set NORMLAB_PYTHON");
      else report.target(label, milliseconds[peer] / milliseconds[engine], { atLeast });
    }
  }
  report.note(
    "Every engine starts from the same weights and batches on one thread, and must give the same losses to 0.005. " +
      "The peak is that of 128-bit fused multiply-adds, which native PyTorch's wider vectors can pass. " +
      `Times are medians of interleaved rounds.${torch ? ` PyTorch is ${torch}, with its default Adam: eager, and with the loss and the optimiser under torch.compile.` : ""}`,
  );
}
