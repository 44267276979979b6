from collections.abc import Callable
from functools import reduce
from typing import Any

import torch
from torch import Tensor


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def of_number(function: Callable[[Tensor], Tensor], number: float) -> float:
    """A whole result is an int, so that abs(i) can be an index."""
    result = function(torch.tensor(number, dtype=torch.float64, device="cpu")).item()
    return int(result) if result % 1 == 0 and -1e15 < result < 1e15 else result


def elementwise(function: Callable[[Tensor], Tensor]) -> Callable[[Any], Any]:
    """In a wiring, these functions take plain numbers too."""
    return lambda v: function(v) if isinstance(v, Tensor) else of_number(function, v)


def power(base: Any, exponent: float) -> Any:
    """base ** exponent. An int such as 2 ** l soon outgrows the 64 bits that PyTorch takes, and is then a float."""
    result = base**exponent
    return float(result) if isinstance(result, int) and not -1e16 < result < 1e16 else result


def mean(v: Tensor) -> Tensor:
    return v.mean(-1, keepdim=True)


def softmax(v: Tensor) -> Tensor:
    return v.softmax(-1)


def cat(values: list[Tensor]) -> Tensor:
    """Joins the channels. A vector is repeated for each token."""
    tokens = max([v.dim() for v in values])
    leading = [v.shape[:-1] for v in values if v.dim() == tokens][0]
    return torch.cat([v.expand(*leading, -1) for v in values], -1)


def split(v: Tensor, parts: float) -> list[Tensor]:
    return list(v.unflatten(-1, (int(parts), -1)).unbind(-2))


def blend(weights: Tensor, values: list[Tensor]) -> Tensor:
    """The sum of the values, each times its own channel of the weights."""
    terms: list[Tensor] = [w * v for w, v in zip(weights.split(1, -1), values, strict=True)]
    return reduce(torch.add, terms)


def sinkhorn(v: Tensor, steps: float) -> Tensor:
    """Takes exp of a square matrix, and divides its columns and then its rows by their sums. Logs cannot overflow."""
    side = round(v.size(-1) ** 0.5)
    logs: Tensor = v.unflatten(-1, (side, side)).to(torch.promote_types(v.dtype, torch.float32))
    for _ in range(int(steps)):
        logs = logs.log_softmax(-2).log_softmax(-1)
    return logs.exp().flatten(-2).to(v.dtype)
