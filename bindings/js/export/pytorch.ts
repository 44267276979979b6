import { readTraining } from "../checks/training.ts";
import type { Core } from "../engine/core.ts";
import { refuse } from "../schema.ts";
import { kindOf } from "../training/data.ts";
import { SYMBOLS } from "../training/tasks.ts";
import type { TrainingRun } from "../types/experiments.ts";
import type { ResolvedConfig } from "../types/model.ts";
import { isRun, readModel } from "./config.ts";
import { type DataCode, dataCode, type ScriptData } from "./data-code.ts";
import { layerConstants } from "./layer-code.ts";
import { loadWeightsFunction } from "./loading-code.ts";
import { modelDefinitions } from "./model-code.ts";
import { type Code, commaSeparated, sourceFile } from "./python.ts";
import { type Schedule, trainingConstants, trainingDefinitions } from "./training-code.ts";
import { Words } from "./words.ts";

const operation = "toPyTorch";

function docstring({ optimizer }: Schedule, { subject, file }: DataCode): Code {
  const fresh = file ? `python train.py ${file.example}` : "python train.py";
  const evaluation = `${fresh} --weights weights.safetensors --steps 0`;
  return [
    `"""${subject} and its training run, exported from normlab.`,
    "",
    `    pip install "torch>=${optimizer === "muon" ? "2.9" : "2.5"}" safetensors numpy`,
    `    ${fresh.padEnd(evaluation.length)}  # train from a fresh start`,
    `    ${evaluation}  # evaluate normlab's weights`,
    "",
    "PyTorch draws other random numbers than normlab does, so a fresh run is like one with another seed.",
    optimizer === "muon" && "PyTorch's Muon orthogonalises in bf16, and normlab's in the model's dtype.",
    '"""',
  ];
}

function imports({ schedule }: Schedule, words: Words, { file }: DataCode): Code {
  const fromMath = words.among(["log", "sqrt"]);
  return [
    "import argparse",
    "import json",
    schedule === "cosine" && "import math",
    "import re",
    "from collections import Counter",
    fromMath.length > 0 && `from math import ${commaSeparated(fromMath)}`,
    "from operator import attrgetter",
    file && "from pathlib import Path",
    "",
    "import torch",
    `from torch import ${commaSeparated(["nn", ...words.among(["detach", "relu", "sigmoid", "tanh"])].sort())}`,
    "from torch.nn import functional",
  ];
}

/** Apple's GPUs have no f64. */
function device({ dtype }: ResolvedConfig): Code {
  const cuda = 'DEVICE = "cuda" if torch.cuda.is_available()';
  return dtype === "f64"
    ? [`${cuda} else "cpu"`, "torch.set_default_dtype(torch.float64)"]
    : `${cuda} else "mps" if torch.backends.mps.is_available() else "cpu"`;
}

function readRun(run: TrainingRun<unknown>) {
  const { model, options } = readTraining(operation, { ...run.options, model: run.config });
  const data: ScriptData | { kind: "chains" } =
    run.data === "text"
      ? { kind: "text", keepsLineEndings: run.text.vocabulary.includes("\r") }
      : { kind: run.data, vocab: run.config.vocab };
  return { model, options, data };
}

function readTrainOptions(value: unknown) {
  const { model, options, ...given } = readTraining(operation, value);
  const { text, tokens, task } = given;
  const kind = tokens || task ? kindOf(operation, given) : "text";
  const data: ScriptData | { kind: "chains" } =
    kind === "text"
      ? { kind, keepsLineEndings: text?.includes("\r") ?? false }
      : { kind, vocab: Math.max(model.vocab ?? 0, tokens?.vocab ?? SYMBOLS.length) };
  return { model, options, data };
}

export function toPyTorch(core: Core, value: unknown): string {
  const { model, options: schedule, data } = isRun(value) ? readRun(value) : readTrainOptions(value);
  if (data.kind === "chains" || schedule.schedule === "trapezoid")
    refuse({ operation, name: "" }, "ask for chains or a trapezoid, which the script does not have", "unsupported");
  // The script takes its vocabulary from its data or its weights, so any size will do here.
  const { config, program } = readModel(core, { ...model, vocab: model.vocab ?? 1 }, { operation, name: "model" });
  const words = new Words(program);
  const source = dataCode(data);
  const preamble = [
    [docstring(schedule, source), ""],
    [imports(schedule, words, source), ""],
    [layerConstants(config, words), ""],
    [trainingConstants(schedule), ""],
    [source.constants, device(config)],
  ];
  return sourceFile([
    preamble,
    ...modelDefinitions(config, program, words),
    ...trainingDefinitions(config, schedule, words, source, loadWeightsFunction(config, program, data.kind)),
  ]);
}
