"""The transformer that normlab specifies, written again in PyTorch. It shares no code with the engine.

Parameters are asked for by name as the forward pass needs them, so the set of names is part of what is compared.
What happens between the embeddings and the head is left to a wiring: see equation.py, papers.py and programs.py.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor


@dataclass
class Config:
    vocab: int
    context: int
    layers: int
    width: int
    heads: int
    kvHeads: int | None = None
    headSize: int | None = None
    hidden: int | None = None
    placement: str | dict = "pre"
    norm: str = "layer"
    eps: float = 1e-5
    finalNorm: bool | None = None
    embeddingNorm: bool = False
    activation: str = "relu"
    positions: str = "learned"
    ropeBase: float = 10000
    tokenTypes: int = 0
    tiedHead: bool = False
    causal: bool = True
    bias: bool = False
    qkNorm: bool = False
    attentionCap: float = 0

    def __post_init__(self) -> None:
        self.kvHeads = self.kvHeads or self.heads
        self.headSize = self.headSize or self.width // self.heads
        self.hidden = self.hidden or 4 * self.width


@dataclass
class Trace:
    boundaries: list[Tensor] = field(default_factory=list)  # the stream before the first block and after each block
    # At each boundary, the streams that x only sums up, if any: each alone, or stacked in front of the channels.
    streams: list[list[Tensor]] = field(default_factory=list)
    # By the sublayer's name, such as "blocks.0.attention":
    updates: dict[str, Tensor] = field(default_factory=dict)  # what it added to the skip path
    scores: dict[str, Tensor] = field(default_factory=dict)  # masked ones are -inf
    output: Tensor | None = None
    logits: Tensor | None = None


# Takes the embeddings, notes the boundaries and the updates, and returns x and the default of `finalNorm`.
type Wiring = Callable[["Transformer", Tensor], tuple[Tensor, bool]]


class Transformer:
    def __init__(self, config: Config, wiring: Wiring, initial_value: Callable[[str, tuple[int, ...]], Tensor]) -> None:
        self.config = config
        self.wiring = wiring
        self.initial_value = initial_value
        self.parameters: dict[str, Tensor] = {}
        # What a fresh model would hold: learned numbers, and the factor of each norm and matrix where it is not 1.
        self.starts: dict[str, float | list[float]] = {}
        self.gains: dict[str, float] = {}
        self.trace = Trace()

    def parameter(self, name: str, *shape: int) -> Tensor:
        if name not in self.parameters:
            self.parameters[name] = self.initial_value(name, shape).requires_grad_()
        return self.parameters[name]

    def learned(self, name: str, start: float | list[float], size: int = 1) -> Tensor:
        is_list = isinstance(start, list)
        self.starts[name] = [float(each) for each in start] if is_list else float(start)
        return self.parameter(name, len(start) if is_list else size)

    def boundary(self, x: Tensor, *streams: Tensor) -> None:
        self.trace.boundaries.append(x)
        self.trace.streams.append(list(streams))

    def update(self, sublayer: str, x: Tensor) -> Tensor:
        self.trace.updates[sublayer] = x
        return x

    def matrix(self, name: str, x: Tensor, outputs: int, gain: float = 1) -> Tensor:
        if gain != 1:
            self.gains[f"{name}.weight"] = gain
        return x @ self.parameter(f"{name}.weight", x.shape[-1], outputs)

    def linear(self, name: str, x: Tensor, outputs: int, gain: float = 1) -> Tensor:
        y = self.matrix(name, x, outputs, gain)
        return y + self.parameter(f"{name}.bias", outputs) if self.config.bias else y

    def rms_norm(self, name: str, x: Tensor) -> Tensor:
        return F.rms_norm(x, x.shape[-1:], self.parameter(f"{name}.gain", x.shape[-1]), self.config.eps)

    def norm(self, name: str, x: Tensor, on: bool = True, kind: str | None = None) -> Tensor:
        kind = kind or self.config.norm
        if not on:
            return x
        if kind == "rms":
            return self.rms_norm(name, x)
        gain, bias = (self.parameter(f"{name}.{part}", x.shape[-1]) for part in ("gain", "bias"))
        if kind == "dyt":
            return gain * torch.tanh(self.parameter(f"{name}.alpha", 1) * x) + bias
        return F.layer_norm(x, x.shape[-1:], gain, bias, self.config.eps)

    def bare_norm(self, x: Tensor, kind: str) -> Tensor:
        """A norm without parameters."""
        if kind == "dyt":
            return torch.tanh(0.5 * x)
        return (F.rms_norm if kind == "rms" else F.layer_norm)(x, x.shape[-1:], eps=self.config.eps)

    def rotate(self, x: Tensor) -> Tensor:
        """Channels i and i + half of a head are one complex number, turned in proportion to the position."""
        tokens, half = x.shape[-2], x.shape[-1] // 2
        rates = self.config.ropeBase ** (-torch.arange(half, dtype=x.dtype) / half)
        angles = torch.outer(torch.arange(tokens, dtype=x.dtype), rates)
        turned = torch.complex(x[..., :half], x[..., half:]) * torch.exp(1j * angles)
        return torch.cat([turned.real, turned.imag], dim=-1)

    def scores(self, q: Tensor, k: Tensor) -> Tensor:
        scores = q @ k.repeat_interleave(q.shape[1] // k.shape[1], dim=1).mT / math.sqrt(q.shape[-1])
        if cap := self.config.attentionCap:
            scores = cap * torch.tanh(scores / cap)
        future = torch.ones(scores.shape[-2:], dtype=torch.bool).triu(1)
        return scores.masked_fill(future & self.config.causal, -math.inf)

    def attention(
        self,
        name: str,
        x: Tensor,
        *,
        qk_norm: bool | None = None,
        v_norm: bool = False,
        inner_norm: bool = False,
        gain: float = 1,
        qk_gain: float = 1,
        out_gain: float = 1,
        q: Tensor | None = None,
        k: Tensor | None = None,
        v: Tensor | None = None,
        gate: Tensor | float = 1,
        call: str | None = None,
    ) -> Tensor:
        """`name` is that of its parameters, and `call` that of its scores, if they differ."""
        config = self.config

        def project(part: str, given: Tensor | None, heads: int, gain: float) -> Tensor:
            joined = self.linear(f"{name}.{part}", x, heads * config.headSize, gain) if given is None else given
            return joined.expand(*x.shape[:2], -1).unflatten(-1, (heads, config.headSize)).transpose(1, 2)

        q, k = project("q", q, config.heads, qk_gain), project("k", k, config.kvHeads, qk_gain)
        v = project("v", v, config.kvHeads, gain)
        if config.qkNorm if qk_norm is None else qk_norm:
            q, k = self.rms_norm(f"{name}.qNorm", q), self.rms_norm(f"{name}.kNorm", k)
        if v_norm:
            v = self.rms_norm(f"{name}.vNorm", v)
        if config.positions == "rope":
            q, k = self.rotate(q), self.rotate(k)
        scores = self.trace.scores[call or name] = self.scores(q, k)
        if config.attentionCap:
            mixed = scores.softmax(-1) @ v.repeat_interleave(config.heads // config.kvHeads, dim=1)
        else:
            mixed = F.scaled_dot_product_attention(q, k, v, is_causal=config.causal, enable_gqa=True)
        joined = self.norm(f"{name}.innerNorm", gate * mixed.transpose(1, 2).flatten(2), inner_norm)
        return self.linear(f"{name}.out", joined, config.width, gain * out_gain)

    def ffn(self, name: str, x: Tensor, *, inner_norm: bool = False, gain: float = 1, out_gain: float = 1) -> Tensor:
        config = self.config
        up = self.linear(f"{name}.up", x, config.hidden, gain)
        match config.activation:
            case "relu":
                hidden = F.relu(up)
            case "gelu":
                hidden = F.gelu(up)
            case "gelu-tanh":
                hidden = F.gelu(up, approximate="tanh")
            case "silu":
                hidden = F.silu(up)
            case "swiglu":
                hidden = F.silu(self.linear(f"{name}.gate", x, config.hidden, gain)) * up
        hidden = self.norm(f"{name}.innerNorm", hidden, inner_norm)
        return self.linear(f"{name}.down", hidden, config.width, gain * out_gain)

    def embed(self, inputs: Tensor, types: Tensor | None) -> Tensor:
        config = self.config
        x = self.parameter("embed.tokens", config.vocab, config.width)[inputs]
        if config.positions == "learned":
            x = x + self.parameter("embed.positions", config.context, config.width)[: inputs.shape[1]]
        if config.tokenTypes:
            rows = torch.zeros_like(inputs) if types is None else types
            x = x + self.parameter("embed.types", config.tokenTypes, config.width)[rows]
        return self.norm("embed.norm", x, config.embeddingNorm)

    def __call__(self, inputs: Tensor, types: Tensor | None = None) -> Trace:
        config = self.config
        self.trace = Trace()
        x, final_norm = self.wiring(self, self.embed(inputs, types))
        trace, self.trace = self.trace, Trace()  # a model that holds a graph cannot be copied
        trace.output = self.norm("finalNorm", x, final_norm if config.finalNorm is None else config.finalNorm)
        if config.tiedHead:
            head = self.parameters["embed.tokens"].T
        else:
            head = self.parameter("head.weight", config.width, config.vocab)
        trace.logits = trace.output @ head
        return trace
