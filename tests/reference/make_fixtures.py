"""Writes fixtures/*.json from cases.py, to which tests/api/reference.test.ts holds the engines. Needs PyTorch.

To keep the files small, they store no weights and no whole tensors. Weights come from a generator that sketch.ts
repeats, and a tensor is stored as a sketch: its norm and two pseudo-random projections.
"""

import json
import math
from pathlib import Path

import torch
from torch import Tensor

import equation
import measure
import papers
import programs
import streams
from cases import FILES, Case
from model import Config, Transformer, Wiring


def noise(label: str, count: int) -> Tensor:
    """Numbers in [-1, 1) that depend only on the label: FNV-1a seeds a xorshift generator."""
    state = 2166136261
    for byte in label.encode():
        state = (state ^ byte) * 16777619 % 2**32
    values = []
    for _ in range(count):
        state ^= (state << 13) % 2**32
        state ^= state >> 17
        state ^= (state << 5) % 2**32
        values.append(state / 2**31 - 1)
    return torch.tensor(values, dtype=torch.float64)


def initial_value(name: str, shape: tuple[int, ...]) -> Tensor:
    """No gain is 1 and no bias or scale is 0, as those values would hide a missing term."""
    centre = {"gain": 1, "alpha": 0.7, "branchScale": 0.7, "learned": 0.7}.get(
        name.split(".")[-1].rstrip("0123456789"), 0
    )
    spread = 1.5 / math.sqrt(shape[0]) if name.endswith(".weight") else 0.4
    return (centre + spread * noise(name, math.prod(shape))).reshape(shape)


def sketch(tensor: Tensor) -> list[Tensor]:
    values = tensor.flatten()
    return [values.norm(), *(values @ noise(f"projection {i}", len(values)) for i in range(2))]


def plain(value: object) -> object:
    """JSON values with 11 significant digits. NaN, an undefined statistic, becomes null."""
    if isinstance(value, Tensor):
        return plain(value.tolist())
    if isinstance(value, dict):
        return {key: plain(entry) for key, entry in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(entry) for entry in value]
    if isinstance(value, float):
        return None if math.isnan(value) else float(f"{value:.11g}")
    return value


def wiring_of(placement: str | dict) -> Wiring:
    if isinstance(placement, str):
        return (papers.WIRINGS | streams.WIRINGS).get(placement, equation.wiring)
    return programs.wiring if "program" in placement else equation.wiring


def fixture(case: Case) -> dict[str, object]:
    name, config, shape, step = case

    def ids(label: str, count: int) -> Tensor:
        return ((noise(label, math.prod(shape)) + 1) / 2 * count).long().reshape(shape)

    batch = {"inputs": ids("inputs", config["vocab"]), "targets": ids("targets", config["vocab"])}
    if "tokenTypes" in config:
        batch["types"] = ids("types", config["tokenTypes"])
    model = Transformer(Config(**config), wiring_of(config.get("placement", "pre")), initial_value)
    trace, _ = measure.run(model, batch)
    return {
        "name": name,
        "config": config,
        "batch": batch,
        "step": step,
        "shapes": {name: list(parameter.shape) for name, parameter in model.parameters.items()},
        "starts": model.starts,
        "gains": model.gains,
        "logits": sketch(trace.logits),
        "boundaries": [sketch(x) for x in trace.boundaries],
        "output": sketch(trace.output),
        "gradients": {name: sketch(gradient) for name, gradient in measure.gradients(model, batch).items()},
        "profile": measure.profile(model, batch),
        "training": measure.train(model, batch, steps=10, **step),
    }


if __name__ == "__main__":
    torch.set_num_threads(1)
    for file, cases in FILES.items():
        lines = [json.dumps(plain(fixture(case)), separators=(",", ":")) for case in cases]
        path = Path(__file__).parent / "fixtures" / f"{file}.json"
        path.write_text("[\n" + ",\n".join(lines) + "\n]\n")
        print(f"Wrote {len(lines)} cases to {path}")
