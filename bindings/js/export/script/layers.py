import math
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .config import Config


@dataclass(frozen=True)
class Start:
    """How a parameter starts."""

    mean: float | Sequence[float] = 0
    std: float = 0

    def draw(self, shape: torch.Size, seed: int, name: str) -> Tensor:
        """A generator for each name gives two wirings the same matrix wherever both have it."""
        noise = np.random.default_rng([seed, *name.encode()]).standard_normal(shape)
        return torch.from_numpy(self.std * noise + np.array(self.mean))


def new_parameter(start: Start, *shape: int) -> nn.Parameter:
    """It gets its values in Stage.build, once it has a name."""
    parameter = nn.Parameter(torch.empty(shape))
    vars(parameter)["start"] = start
    return parameter


def capped(scores: Tensor, cap: float) -> Tensor:
    return cap * torch.tanh(scores / cap) if cap else scores


def plain_std(config: Config) -> float:
    return math.sqrt(2 / (5 * config.width)) if config.init == "neox" else config.init_std


class Linear(nn.Linear):
    def __init__(self, config: Config, inputs: int, outputs: int, gain: float = 1, bias: bool = False) -> None:
        super().__init__(inputs, outputs, bias, device="meta")
        std = math.sqrt(2 / (inputs + outputs)) if config.init == "xavier" else plain_std(config)
        self.weight = new_parameter(Start(std=gain * std), outputs, inputs)
        if bias:
            self.bias = new_parameter(Start(), outputs)


def writer(config: Config, inputs: int, gain: float) -> Linear:
    """A sublayer's last matrix. GPT-2 and GPT-NeoX start these smaller in a deeper model."""
    depth = {"gpt2": (2 * config.layers) ** -0.5, "neox": math.sqrt(10) / config.layers}.get(config.init, 1)
    return Linear(config, inputs, config.width, config.init_gain * gain * depth, config.bias)


class Norm(nn.Module):
    def __init__(
        self, config: Config, size: int, kind: str | None = None, gain: float = 1, affine: bool = True
    ) -> None:
        super().__init__()
        self.kind, self.size, self.eps = kind or config.norm, size, config.eps
        self.weight = new_parameter(Start(gain), size) if affine else None
        self.bias = new_parameter(Start(), size) if affine and self.kind != "rms" else None
        self.alpha = new_parameter(Start(0.5), 1) if affine and self.kind == "dyt" else None

    def forward(self, x: Tensor) -> Tensor:
        weight, bias, alpha = self.weight, self.bias, self.alpha
        if weight is not None and x.dtype != weight.dtype:  # under autocast
            x = x.to(weight.dtype)
        if self.kind == "layer":
            return functional.layer_norm(x, [self.size], weight, bias, self.eps)
        if self.kind == "rms":
            return functional.rms_norm(x, [self.size], weight, self.eps)
        if weight is None or bias is None or alpha is None:
            return torch.tanh(0.5 * x)
        return weight * torch.tanh(alpha * x) + bias

    def extra_repr(self) -> str:
        return f"{self.size}, {self.kind}"


def rope(config: Config, q: Tensor, k: Tensor, is_windowed: bool) -> tuple[Tensor, Tensor]:
    """Rotates channel i of each head with channel i + half, by an angle that grows with the position."""
    size, short, long = config.rope_width, config.rope_short_wave, config.rope_long_wave
    has_own_base = is_windowed and config.window_rope_base > 0
    channels = torch.arange(0, size, 2, device=q.device, dtype=torch.promote_types(q.dtype, torch.float32))
    rates = (config.window_rope_base if has_own_base else config.rope_base) ** (-channels / size)
    if config.rope_slowdown != 1 and not has_own_base:
        waves = 2 * math.pi / rates
        kept = (1 / waves - 1 / long) / (1 / short - 1 / long) if 0 < short < long else (waves < short).to(rates.dtype)
        rates = torch.lerp(rates / config.rope_slowdown, rates, kept.clamp(0, 1))
    angles = torch.arange(q.size(-2), device=q.device)[:, None] * rates
    cos, sin = angles.cos().to(q.dtype), angles.sin().to(q.dtype)

    def turn(x: Tensor) -> Tensor:
        a, b, rest = x.tensor_split([size // 2, size], -1)
        return torch.cat([a * cos - b * sin, a * sin + b * cos, rest], -1)

    return turn(q), turn(k)


def attend(config: Config, q: Tensor, k: Tensor, v: Tensor, window: int) -> Tensor:
    """Each is [batch, heads, tokens, head width]."""
    tokens, group = q.size(2), config.heads // (config.kv_heads or config.heads)
    scale = config.attention_scale or config.head_width**-0.5
    fused = partial(functional.scaled_dot_product_attention, q, k, v, scale=scale, enable_gqa=group > 1)
    if not config.attention_cap and not 0 < window < tokens:
        return fused(is_causal=config.causal)
    reach = (window or tokens) - 1
    visible = torch.ones(tokens, tokens, dtype=torch.bool, device=q.device).tril(0 if config.causal else reach)
    visible = visible.triu(-reach)
    if not config.attention_cap:
        return fused(attn_mask=visible)
    # PyTorch's fused attention has no cap on its scores.
    scores = capped(scale * q @ k.repeat_interleave(group, 1).mT, config.attention_cap)
    return scores.masked_fill(~visible, -math.inf).softmax(-1) @ v.repeat_interleave(group, 1)


class Attention(nn.Module):
    def __init__(
        self,
        config: Config,
        given: Container[str] = (),  # those of q, k and v that the caller brings
        gain: float = 1,
        out_gain: float = 1,
        qk_gain: float = 1,
        qk_norm: bool | None = None,
        v_norm: bool = False,
        inner_norm: bool = False,
        sliding: bool = True,
    ) -> None:
        super().__init__()
        self.config, self.window = config, config.window if sliding else 0
        head = config.head_width
        q_width, kv_width = config.heads * head, (config.kv_heads or config.heads) * head
        bias, by_head = config.bias or config.qkv_bias, config.qk_norm_span == "head"
        qk_norm = config.qk_norm if qk_norm is None else qk_norm

        def projection(name: str, outputs: int, gain: float) -> Linear | None:
            return None if name in given else Linear(config, config.width, outputs, config.init_gain * gain, bias)

        self.q = projection("q", q_width, qk_gain)
        self.k = projection("k", kv_width, qk_gain)
        self.v = projection("v", kv_width, gain)
        self.out = writer(config, q_width, gain * out_gain)
        self.q_norm = Norm(config, head if by_head else q_width, "rms") if qk_norm else None
        self.k_norm = Norm(config, head if by_head else kv_width, "rms") if qk_norm else None
        self.v_norm = Norm(config, head, "rms") if v_norm else None
        self.inner_norm = Norm(config, q_width) if inner_norm else None

    def forward(
        self,
        h: Tensor,
        q: Tensor | None = None,
        k: Tensor | None = None,
        v: Tensor | None = None,
        gate: Tensor | None = None,
    ) -> Tensor:
        config, (batch, tokens, _) = self.config, h.shape
        rows = h.flatten(0, 1)  # once, where each projection would do it and undo it

        def by_head(given: Any, projection: Linear | None, norm: Norm | None) -> Tensor:
            """What is given in place of a projection may be one vector for all tokens."""
            y: Tensor = projection(rows) if projection else given.expand(batch, tokens, -1).contiguous()
            if norm:
                y = norm(y.unflatten(-1, (-1, norm.size)))
            return y.view(batch, tokens, -1, config.head_width).transpose(1, 2)

        q, k, v = by_head(q, self.q, self.q_norm), by_head(k, self.k, self.k_norm), by_head(v, self.v, self.v_norm)
        if config.positions == "rope":
            q, k = rope(config, q, k, self.window > 0)
        mixed = attend(config, q, k, v, self.window).transpose(1, 2).reshape(batch * tokens, -1)
        if gate is not None:
            mixed = mixed * gate.expand(batch, tokens, -1).flatten(0, 1)
        output: Tensor = self.out(self.inner_norm(mixed) if self.inner_norm else mixed)
        return output.view(batch, tokens, -1)


ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "gelu-tanh": partial(functional.gelu, approximate="tanh"),
    "silu": functional.silu,
    "swiglu": functional.silu,
    "geglu": partial(functional.gelu, approximate="tanh"),
}


class FeedForward(nn.Module):
    def __init__(self, config: Config, gain: float = 1, out_gain: float = 1, inner_norm: bool = False) -> None:
        super().__init__()
        hidden = config.hidden or 4 * config.width
        widening = partial(Linear, config, config.width, hidden, config.init_gain * gain, config.bias)
        self.activation = ACTIVATIONS[config.activation]
        self.gate = widening() if config.activation.endswith("glu") else None
        self.up = widening()
        self.down = writer(config, hidden, gain * out_gain)
        self.inner_norm = Norm(config, hidden) if inner_norm else None

    def forward(self, h: Tensor) -> Tensor:
        rows = h.flatten(0, -2)
        hidden = self.activation(self.gate(rows)) * self.up(rows) if self.gate else self.activation(self.up(rows))
        output: Tensor = self.down(self.inner_norm(hidden) if self.inner_norm else hidden)
        return output.view(h.shape)


class Embeddings(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        has_positions, has_types = config.positions == "learned", config.token_types > 0
        # Under xavier, the tables sum to unit variance.
        start = Start(std=(1 + has_positions + has_types) ** -0.5 if config.init == "xavier" else plain_std(config))

        def table(rows: int) -> nn.Embedding:
            module = nn.Embedding(rows, config.width, _weight=torch.empty(rows, config.width, device="meta"))
            module.weight = new_parameter(start, rows, config.width)
            return module

        self.tokens = table(config.vocab)
        self.positions = table(config.first_position + config.context) if has_positions else None
        self.types = table(config.token_types) if has_types else None
        self.norm = Norm(config, config.width) if config.embedding_norm else None

    def forward(self, tokens: Tensor) -> Tensor:
        x: Tensor = self.tokens(tokens)
        if self.positions and self.config.first_position:
            padding = self.config.first_position - 1  # as in RoBERTa, this token has no position
            x = x + self.positions((tokens != padding).cumsum(1) * (tokens != padding) + padding)
        elif self.positions:
            x = x + self.positions(torch.arange(tokens.size(1), device=tokens.device))
        if self.types:
            x = x + self.types.weight[0]
        if self.config.embedding_scale != 1:
            x = self.config.embedding_scale * x
        return self.norm(x) if self.norm else x
