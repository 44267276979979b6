import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from .cluster import gathered, placed_like
from .config import Recipe
from .model import Transformer


def learning_rate(recipe: Recipe, step: int) -> float:
    """Steps count from 1."""
    peak, warmup, steps = recipe.learning_rate, recipe.warmup, recipe.steps
    risen = step / warmup if step <= warmup else 1
    if recipe.schedule == "trapezoid":
        return peak * min(risen, (steps - step) / (0.3 * steps))
    if recipe.schedule == "constant" or step <= warmup:
        return peak * risen
    return peak * (1 + math.cos(math.pi * (step - warmup) / (steps - warmup))) / 2


def orthogonalised(x: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring all singular values near 1."""
    if x.size(0) > x.size(1):
        return orthogonalised(x.T).T
    x = x / x.norm().clamp(min=1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = 3.4445 * x + (-4.7750 * gram + 2.0315 * gram @ gram) @ x
    return x


class Momentum(Optimizer):
    """SGD or Muon, as in normlab. PyTorch's own SGD couples the weight decay, and its Muon rounds to bf16."""

    def __init__(self, groups: Iterable[dict[str, Any]], momentum: float, is_muon: bool) -> None:
        super().__init__(groups, {"lr": 0.0, "momentum": momentum, "is_muon": is_muon})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            rate, momentum = group["lr"], group["momentum"]
            for p in group["params"]:
                if "velocity" not in self.state[p]:
                    self.state[p]["velocity"] = torch.zeros_like(p)
                direction = self.state[p]["velocity"].mul_(momentum).add_(p.grad)
                if group["is_muon"]:
                    nesterov = (1 - momentum) * gathered(p.grad + momentum * direction)
                    direction = placed_like(p, orthogonalised(nesterov) * math.sqrt(max(1, p.size(0) / p.size(1))))
                p.mul_(1 - rate * group["weight_decay"]).sub_(direction, alpha=rate)


def make_optimisers(model: Transformer, recipe: Recipe) -> list[Optimizer]:
    """Only matrices and embeddings decay. Muon moves the blocks' matrices, and leaves the rest to Adam."""
    inner = {p: None for p in model.blocks.parameters() if p.dim() == 2 and recipe.optimizer == "muon"}
    matrices = [p for p in model.parameters() if p.dim() == 2 and p not in inner]
    vectors = [p for p in model.parameters() if p.dim() < 2]

    def groups(*decays: tuple[Iterable[Tensor], float]) -> list[dict[str, Any]]:
        return [{"params": list(parameters), "weight_decay": decay} for parameters, decay in decays if parameters]

    rest = groups((matrices, recipe.weight_decay), (vectors, 0))
    momentum = recipe.momentum if recipe.momentum is not None else 0.9 if recipe.optimizer == "sgd" else 0.95
    if recipe.optimizer == "sgd":
        return [Momentum(rest, momentum, is_muon=False)]
    betas = float(recipe.beta1), float(recipe.beta2)
    adam = torch.optim.AdamW(rest, betas=betas, eps=recipe.adam_eps, fused=True)
    return [adam, Momentum(groups((inner, recipe.weight_decay)), momentum, is_muon=True)] if inner else [adam]
