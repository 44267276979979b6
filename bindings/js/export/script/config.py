import math
from dataclasses import dataclass
from typing import Any, Literal

import torch


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def require_numbers(options: Any, positive: str) -> None:
    for name, value in vars(options).items():
        if isinstance(value, int | float):
            require(0 <= value < math.inf, f"{name} must be finite and not negative, got {value}")
            require(value > 0 or name not in positive.split(), f"{name} must be above 0")


@dataclass(frozen=True)
class Config:
    """The model. The defaults are the exported run's, and normlab's docs/options.md describes each."""

    vocab: int = 256
    context: int = 32
    layers: int = 8
    width: int = 32
    heads: int = 2
    kv_heads: int | None = None  # None for one for each head
    hidden: int | None = None  # None for 4 * width
    norm: Literal["layer", "rms", "dyt"] = "layer"
    eps: float = 1e-5
    final_norm: bool = True
    embedding_norm: bool = False
    activation: Literal["relu", "gelu", "gelu-tanh", "swiglu", "silu", "geglu"] = "relu"
    positions: Literal["learned", "rope", "none"] = "learned"
    rope_base: float = 10000
    token_types: int = 0
    tied_head: bool = False
    causal: bool = True
    bias: bool = False
    qk_norm: bool = False
    init: Literal["xavier", "normal", "gpt2", "neox"] = "xavier"
    init_std: float = 0.02
    init_gain: float = 1
    dtype: Literal["f32", "f64"] = "f32"
    seed: int = 0
    attention_cap: float = 0  # 0 for none
    logit_cap: float = 0  # 0 for none
    embedding_scale: float = 1
    first_position: int = 0
    head_size: int = 0  # 0 for width / heads
    attention_scale: float = 0  # 0 for 1 / sqrt(head size)
    qkv_bias: bool = False
    qk_norm_span: Literal["head", "token"] = "head"
    window: int = 0  # 0 for any distance
    window_rope_base: float = 0  # 0 for the same RoPE everywhere
    rope_share: float = 1
    rope_slowdown: float = 1
    rope_short_wave: float = 0
    rope_long_wave: float = 0

    def __post_init__(self) -> None:
        require_numbers(self, "vocab context layers width heads kv_heads hidden rope_base rope_slowdown")
        heads, turned = self.heads, self.rope_width
        require(self.head_size > 0 or self.width % heads == 0, f"heads ({heads}) must divide width ({self.width})")
        require(heads % (self.kv_heads or heads) == 0, f"kv_heads ({self.kv_heads}) must divide heads ({heads})")
        is_paired = 0 < turned <= self.head_width and turned % 2 == 0
        require(self.positions != "rope" or is_paired, f"RoPE turns pairs of channels, but has {turned} in each head")

    @property
    def head_width(self) -> int:
        return self.head_size or self.width // self.heads

    @property
    def rope_width(self) -> int:
        return int(self.head_width * self.rope_share)

    @property
    def torch_dtype(self) -> torch.dtype:
        return torch.float64 if self.dtype == "f64" else torch.float32


@dataclass(frozen=True)
class Recipe:
    """How the model is trained. The defaults are the exported run's, and normlab's docs/runs.md describes each."""

    data: Literal["text", "tokens", "induction", "chains"] = "text"
    keep_line_endings: bool = False
    chains: int = 3
    steps: int = 400
    batch_size: int = 8  # of all processes together
    learning_rate: float = 3e-3
    warmup: int = 0
    schedule: Literal["constant", "cosine", "trapezoid"] = "constant"
    optimizer: Literal["adam", "sgd", "muon"] = "adam"
    beta1: float = 0.9
    beta2: float = 0.98
    adam_eps: float = 1e-8
    momentum: float | None = None  # None for 0.9 in SGD and 0.95 in Muon
    clip: float | None = None
    weight_decay: float = 0
    z_loss: float = 0
    seed: int = 0  # draws the batches

    def __post_init__(self) -> None:
        require_numbers(self, "batch_size clip")
        require(max(self.beta1, self.beta2, self.momentum or 0) < 1, "beta1, beta2 and momentum must be below 1")
        require(2 <= self.chains <= 8, f"chains must be from 2 to 8, got {self.chains}")
