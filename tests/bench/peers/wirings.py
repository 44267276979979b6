"""The presets that are timed in PyTorch. Each works on all its streams or sources at once, as published code does."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

EPS = 1e-5
STREAMS = 4


class Wiring(nn.Module):
    def __init__(self, layers: int, width: int) -> None:
        super().__init__()

    def copy_initial_weights(self, given: dict[str, Tensor]) -> None:
        """Takes from normlab's parameters those that do not start alike in both libraries."""


class PreNorm(Wiring):
    def forward(self, x: Tensor, sublayers: list[nn.Module]) -> Tensor:
        for sublayer in sublayers:
            x = x + sublayer(x)
        return x


class BlockAttentionResiduals(Wiring):
    def __init__(self, layers: int, width: int) -> None:
        super().__init__(layers, width)
        self.group_size = 2 * math.ceil(layers / 8)
        self.keys = nn.ModuleList(nn.RMSNorm(width, EPS) for _ in range(2 * layers))
        self.queries = nn.ParameterList(torch.zeros(width) for _ in range(2 * layers))

    def forward(self, x: Tensor, sublayers: list[nn.Module]) -> Tensor:
        sources = [x]
        for index, (sublayer, key, query) in enumerate(zip(sublayers, self.keys, self.queries)):
            output = sublayer(x)
            sources.append(output if index % self.group_size == 0 else sources.pop() + output)
            values = torch.stack(sources)
            x = ((key(values) @ query).softmax(0)[..., None] * values).sum(0)
        return x


class Mixes(nn.Module):
    """Logits that depend on all of a token's streams, in parts of these sizes."""

    def __init__(self, width: int, sizes: list[int]) -> None:
        super().__init__()
        self.sizes = sizes
        self.weight = nn.Parameter(torch.empty(STREAMS * width, sum(sizes)))
        self.scales = nn.Parameter(torch.full([len(sizes)], 0.01))
        self.biases = nn.ParameterList(torch.zeros(size) for size in sizes)

    def forward(self, streams: Tensor) -> list[Tensor]:
        flat = streams.flatten(2)
        parts = (F.rms_norm(flat, flat.shape[-1:], eps=EPS) @ self.weight).split(self.sizes, -1)
        return [part * scale + bias for part, scale, bias in zip(parts, self.scales, self.biases)]


class DynamicMhc(Wiring):
    def __init__(self, layers: int, width: int) -> None:
        super().__init__(layers, width)
        self.mixes = nn.ModuleList(Mixes(width, [STREAMS, STREAMS, STREAMS**2]) for _ in range(2 * layers))
        self.last = Mixes(width, [STREAMS])

    def copy_initial_weights(self, given: dict[str, Tensor]) -> None:
        self.last.weight.copy_(given["linear1.weight"])
        for index, mixes in enumerate(self.mixes):
            block, position = divmod(index, 2)
            mixes.weight.copy_(given[f"blocks.{block}.linear{position + 1}.weight"])
            for part, bias in enumerate(mixes.biases, start=1):
                bias.copy_(given[f"blocks.{block}.learned{6 * position + 2 * part}"])

    def forward(self, x: Tensor, sublayers: list[nn.Module]) -> Tensor:
        streams = x[..., None, :].expand(-1, -1, STREAMS, -1)
        for sublayer, mixes in zip(sublayers, self.mixes):
            read, write, carry = mixes(streams)
            carry = carry.unflatten(-1, (STREAMS, STREAMS)).exp()
            for _ in range(20):
                carry = carry / carry.sum(-2, keepdim=True)
                carry = carry / carry.sum(-1, keepdim=True)
            output = sublayer((read.sigmoid()[..., None] * streams).sum(-2))
            streams = carry @ streams + 2 * write.sigmoid()[..., None] * output[..., None, :]
        (read,) = self.last(streams)
        return (read.sigmoid()[..., None] * streams).sum(-2)


WIRINGS: dict[str, type[Wiring]] = {"pre": PreNorm, "attnres-block": BlockAttentionResiduals, "mhc-dynamic": DynamicMhc}
