"""The loss, the profile and the optimiser that normlab specifies, for the model of model.py."""

import copy
import math
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from unittest.mock import patch

import torch
import torch.nn.functional as F
from torch import Tensor

from model import Trace, Transformer

type Batch = dict[str, Tensor]


def run(model: Transformer, batch: Batch) -> tuple[Trace, Tensor]:
    trace = model(batch["inputs"], batch.get("types"))
    return trace, F.cross_entropy(trace.logits.flatten(0, 1), batch["targets"].flatten())


def optimiser(
    parameters: dict[str, Tensor],
    learningRate: float,
    weightDecay: float = 0,
    optimizer: str = "adam",
    betas: Sequence[float] = (0.9, 0.98),
    adamEps: float = 1e-8,
    momentum: float | None = None,
) -> Callable[[], None]:
    """Returns the function that takes a step, with PyTorch's own optimisers."""
    if optimizer == "sgd":
        sgd = torch.optim.SGD(parameters.values(), learningRate, momentum=0.9 if momentum is None else momentum)

        def decay_and_step() -> None:  # SGD's own weight_decay is not decoupled
            for p in parameters.values():
                p.data *= 1 - learningRate * weightDecay * (p.dim() == 2)
            sgd.step()

        return decay_and_step

    inner = [name for name, p in parameters.items() if optimizer == "muon" and "blocks." in name and p.dim() == 2]
    groups = [
        {"params": [p], "weight_decay": weightDecay * (p.dim() == 2)}
        for name, p in parameters.items()
        if name not in inner
    ]
    adam = torch.optim.AdamW(groups, learningRate, tuple(betas), adamEps)
    if not inner:
        return adam.step

    # Views that share the weights' memory, in PyTorch's layout, [out, in].
    transposed = {name: parameters[name].detach().T for name in inner}
    muon = torch.optim.Muon(
        list(transposed.values()), learningRate, weightDecay, 0.95 if momentum is None else momentum
    )

    def step_both() -> None:
        for name, view in transposed.items():
            view.grad = parameters[name].grad.T
        with patch.object(Tensor, "bfloat16", Tensor.clone):
            muon.step()
        adam.step()

    return step_both


def train(
    model: Transformer, batch: Batch, steps: int, clip: float | None = None, zLoss: float = 0, **options: object
) -> dict[str, list[float]]:
    """Returns the loss and the gradient's norm from before each step."""
    run(model, batch)  # creates the parameters
    parameters = list(model.parameters.values())
    step = optimiser(model.parameters, **options)
    losses, norms = [], []
    for _ in range(steps):
        trace, loss = run(model, batch)
        objective = loss + zLoss * trace.logits.logsumexp(-1).square().mean()
        for p, gradient in zip(parameters, gradients_of(objective, parameters)):
            p.grad = gradient.clone()
        norm = total_norm(p.grad for p in parameters)
        # Not clip_grad_norm_, which adds 1e-6 to the norm.
        if clip is not None and norm > clip:
            for p in parameters:
                p.grad *= clip / norm
        step()
        losses.append(loss.item())
        norms.append(norm.item())
    return {"loss": losses, "gradientNorm": norms}


def total_norm(tensors: Iterable[Tensor]) -> Tensor:
    return torch.cat([torch.zeros(0), *(tensor.flatten() for tensor in tensors)]).norm()


def magnitude(x: Tensor) -> Tensor:
    return x.norm(dim=-1).mean()


def variance(x: Tensor) -> Tensor:
    return x.var(correction=0)


def token_similarity(x: Tensor) -> Tensor:
    cosines = F.cosine_similarity(x[:, :, None], x[:, None, :], dim=-1)
    return cosines[:, ~torch.eye(x.shape[1], dtype=torch.bool)].mean()


def entropy(scores: Tensor) -> Tensor:
    return torch.special.entr(scores.softmax(-1)).sum(-1).mean()


def update_size(model: Transformer, batch: Batch) -> Tensor:
    stepped = copy.deepcopy(model)
    train(stepped, batch, steps=1, learningRate=1e-5)
    return (run(stepped, batch)[0].logits - run(model, batch)[0].logits).square().mean().sqrt()


def gradients_of(loss: Tensor, tensors: list[Tensor]) -> tuple[Tensor, ...]:
    """Zero for a tensor on which the loss does not depend."""
    return torch.autograd.grad(loss, tensors, materialize_grads=True)


def gradients(model: Transformer, batch: Batch) -> dict[str, Tensor]:
    _, loss = run(model, batch)
    return dict(zip(model.parameters, gradients_of(loss, list(model.parameters.values()))))


def all_streams_gradient(model: Transformer, batch: Batch) -> dict[str, list[Tensor]]:
    """Only a model that leaves x unread at some boundary has this field."""
    trace, loss = run(model, batch)
    of_x = torch.autograd.grad(loss, trace.boundaries, allow_unused=True, retain_graph=True)
    if not all(trace.streams) or all(gradient is not None for gradient in of_x):
        return {}

    def summed(streams: list[Tensor]) -> Tensor:
        gradients = torch.autograd.grad(loss, streams, retain_graph=True)
        return torch.cat([each.flatten(2) for each in gradients], -1).unflatten(-1, (-1, model.config.width)).sum(-2)

    return {"allStreamsGradient": [summed(streams).norm() for streams in trace.streams]}


def profile(model: Transformer, batch: Batch) -> dict[str, object]:
    trace, loss = run(model, batch)
    stream, by_name = trace.boundaries, gradients(model, batch)
    blocks = [f"blocks.{block}." for block in range(model.config.layers)]
    updates = [[trace.updates[b + name] for name in ("attention", "ffn") if b + name in trace.updates] for b in blocks]
    branch_variance = torch.stack([variance(update) for block in updates for update in block]).mean()
    updates_so_far = accumulate(map(len, updates), initial=0)

    def of_first(statistic: Callable[[Tensor], Tensor], tensors: dict[str, Tensor], name: str) -> list[Tensor | float]:
        return [statistic(tensors[block + name]) if block + name in tensors else math.nan for block in blocks]

    def of_all_scores(statistic: Callable[[Tensor], Tensor]) -> list[Tensor | float]:
        calls = [[scores for name, scores in trace.scores.items() if name.startswith(block)] for block in blocks]
        return [statistic(torch.cat(scores)) if scores else math.nan for scores in calls]

    return {
        "loss": loss,
        "stream": [magnitude(x) for x in stream],
        "meanSquare": [x.square().mean() for x in stream],
        "streamVariance": [variance(x) for x in stream],
        "predictedVariance": [variance(stream[0]) + done * branch_variance for done in updates_so_far],
        "streamGradient": [gradient.norm() for gradient in gradients_of(loss, stream)],
        **all_streams_gradient(model, batch),
        "tokenSimilarity": [token_similarity(x) for x in stream],
        "turn": [F.cosine_similarity(x, y, dim=-1).acos().mean() for x, y in zip(stream, stream[1:])],
        "attentionUpdate": of_first(magnitude, trace.updates, "attention"),
        "ffnUpdate": of_first(magnitude, trace.updates, "ffn"),
        "maxAttentionLogit": of_all_scores(torch.max),
        "attentionEntropy": of_all_scores(entropy),
        "branchVariance": branch_variance,
        "outputMagnitude": magnitude(trace.output),
        "weightGradient": [total_norm(g for name, g in by_name.items() if name.startswith(b)) for b in blocks],
        "downGradient": of_first(torch.norm, by_name, "ffn.down.weight"),
        "updateSize": update_size(model, batch),
    }
