import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from .cluster import Cluster, gathered
from .config import Config, require
from .model import Transformer

# The wiring as normlab reads it from a weights file. These do not follow a change that you make to `forward`.
PLACEMENT: Any = "pre"
PROGRAM: str | None = None

WEIGHTS_VERSION = "1"
# The options that the oldest files lack, with the values that they had then.
LATER_OPTIONS: dict[str, Any] = {}


def camel_case(name: str) -> str:
    return re.sub("_([a-z])", lambda match: match[1].upper(), name)


def stored_name(name: str, p: Tensor) -> str:
    if name.endswith(".weight") and p.dim() == 1:
        name = name.removesuffix(".weight") + ".gain"
    return camel_case(name.removesuffix(".weight") if name.startswith("embed.") else name)


def other_layout(stored: str, tensor: Tensor) -> Tensor:
    """normlab stores a matrix as [in, out], and PyTorch as [out, in]."""
    return tensor.T if stored.endswith(".weight") else tensor


def stored_config(config: Config) -> dict[str, Any]:
    derived = {"kvHeads": config.kv_heads or config.heads, "hidden": config.hidden or 4 * config.width}
    return {camel_case(name): value for name, value in asdict(config).items()} | derived | {"placement": PLACEMENT}


class WeightsFile:
    """Weights or a saved run, from normlab or from --save."""

    def __init__(self, path: Path) -> None:
        try:
            self.path, self.file = path, safe_open(path, "pt")
        except SafetensorError as error:
            raise ValueError(f"{path} is not a whole safetensors file: {error}") from None
        metadata = self.file.metadata() or {}
        is_known = metadata.get("normlab_version") == WEIGHTS_VERSION
        require(is_known, f"{path} does not hold a model in version {WEIGHTS_VERSION} of normlab's format")
        self.config: dict[str, Any] = LATER_OPTIONS | json.loads(metadata["config"])
        self.program: str | None = metadata.get("program")
        self.vocabulary: list[str] | None = json.loads(metadata.get("vocabulary", "null"))

    def require_same_model(self, config: Config) -> None:
        free = {"init", "initStd", "initGain", "seed", "dtype"}
        if PROGRAM:
            free.add("placement")
        if config.positions != "learned":
            free.add("context")
        own = stored_config(config)
        if config.positions != "rope":
            free |= {name for name in own if "rope" in name.lower()}
        others = {name: self.config[name] for name in own if name not in free and self.config[name] != own[name]}
        require(not others, f"{self.path} is from another model, with {others}")
        placement = self.config["placement"]
        require(self.program == PROGRAM, f"{self.path} is from another model, with the placement {placement}")

    def values_for(self, model: Transformer) -> Iterator[tuple[str, Tensor]]:
        self.require_same_model(model.config)
        names = {stored_name(name, p): name for name, p in model.named_parameters()}
        found = self.file.keys()
        odd = sorted(names.keys() ^ {stored for stored in found if not stored.startswith("run.")})
        require(not odd, f"{self.path} and this model do not both have {', '.join(odd[:3])}")
        for stored, name in names.items():
            value = other_layout(stored, self.file.get_tensor(stored))
            require(value.shape == model.get_parameter(name).shape, f"{self.path} has {stored} in another shape")
            yield name, value


def save_weights(model: Transformer, vocabulary: list[str] | None, path: Path, cluster: Cluster) -> None:
    """A .safetensors file opens in normlab. Any other gets the state_dict. Every process must call this."""
    state = {}
    for name, p in model.state_dict().items():
        whole = gathered(p)
        if cluster.rank == 0:
            state[name] = whole.cpu()
    if cluster.rank > 0:
        return
    # The file is moved into place once it is whole, so a kill leaves the one that was there.
    unfinished = path.with_name(path.name + ".unfinished")
    if path.suffix.lower() == ".safetensors":
        metadata = {"normlab_version": WEIGHTS_VERSION, "config": json.dumps(stored_config(model.config))}
        metadata |= {"vocabulary": json.dumps(vocabulary)} if vocabulary else {}
        metadata |= {"program": PROGRAM} if PROGRAM else {}
        names = {stored_name(name, p): name for name, p in state.items()}
        tensors = {stored: other_layout(stored, state.pop(name)).contiguous() for stored, name in names.items()}
        save_file(tensors, unfinished, metadata)
    else:
        torch.save(state, unfinished)
    unfinished.replace(path)
