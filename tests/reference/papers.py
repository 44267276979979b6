"""The presets beyond the one equation, each written from the source that its docstring names, in that source's terms.

None is derived from the preset's program. Only the parameters' names follow it, so that weights can be compared.
Those with several streams are in streams.py.
"""

import math
from collections.abc import Callable, Iterator

import torch
import torch.nn.functional as F
from torch import Tensor

from model import Transformer, Wiring


def blocks(model: Transformer) -> Iterator[tuple[int, str]]:
    return ((index, f"blocks.{index}") for index in range(model.config.layers))


def stack_of(block: Callable[[Transformer, str, Tensor], Tensor], final_norm: bool) -> Wiring:
    def wiring(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
        model.boundary(x)
        for _, name in blocks(model):
            x = block(model, name, x)
            model.boundary(x)
        return x, final_norm

    return wiring


def branch(model: Transformer, block: str, sublayer: str, x: Tensor, **options: float | Tensor) -> Tensor:
    """A sublayer whose output joins the stream as it is."""
    name = f"{block}.{sublayer}"
    return model.update(name, getattr(model, sublayer)(name, x, **options))


def parallel(model: Transformer, block: str, x: Tensor) -> Tensor:
    """kingoflolz/mesh-transformer-jax, TransformerLayerShard."""
    normed = model.norm(f"{block}.norm1", x)
    return x + sum(branch(model, block, sublayer, normed) for sublayer in ("attention", "ffn"))


def sub_ln(model: Transformer, block: str, x: Tensor) -> Tensor:
    """microsoft/torchscale, Decoder with subln."""
    init_scale = math.sqrt(math.log(model.config.layers * 2))
    for sublayer, norm in ("attention", "norm1"), ("ffn", "norm2"):
        x = x + branch(model, block, sublayer, model.norm(f"{block}.{norm}", x), inner_norm=True, gain=init_scale)
    return x


def hybrid_norm(model: Transformer, block: str, x: Tensor) -> Tensor:
    """BryceZhuo/HybridNorm, OLMoSequentialBlock with the dense model's config."""
    mixed = x + branch(model, block, "attention", x, qk_norm=True, v_norm=True)
    normed = model.norm(f"{block}.norm1", mixed)
    return normed + branch(model, block, "ffn", normed)


def bottom_to_top(model: Transformer, block: str, bottom: Tensor) -> Tensor:
    """takase/b2t_connection, TransformerDecoderLayer and rescaling_init."""
    scaling = model.config.layers**-0.5
    attended = branch(model, block, "attention", bottom, gain=scaling, qk_gain=scaling)
    middle = model.norm(f"{block}.norm1", bottom + attended)
    top = middle + branch(model, block, "ffn", middle, gain=scaling)
    return model.norm(f"{block}.norm2", bottom + top)


def gpas(model: Transformer, block: str, x: Tensor) -> Tensor:
    """dandingsky/GPAS, GPASBlock in a pre_gpas layer: both sublayers share one gate."""
    gate = F.silu(model.learned(f"{block}.learned1", 0))
    for sublayer, norm in ("attention", "norm1"), ("ffn", "norm2"):
        summed = x + branch(model, block, sublayer, model.norm(f"{block}.{norm}", x))
        x = summed - gate * summed.detach()
    return x


def highway(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """arXiv 1910.06764, section 3: the highway gate, whose bias starts at 1."""
    width = model.config.width
    model.boundary(x)
    for _, block in blocks(model):
        for k, sublayer in enumerate(("attention", "ffn"), start=1):
            bias = model.learned(f"{block}.learned{k}", 1, width)
            carry = torch.sigmoid(model.matrix(f"{block}.linear{k}", x, width) + bias)
            name = f"{block}.{sublayer}"
            y = model.update(name, F.relu(getattr(model, sublayer)(name, model.norm(f"{block}.norm{k}", x))))
            x = torch.lerp(y, x, carry)
        model.boundary(x)
    return x, False


def keel(model: Transformer, block: str, x: Tensor) -> Tensor:
    """arXiv 2601.19895v2, equation 8 and section 3.1."""
    is_first = block == "blocks.0"
    alpha = 1 if is_first else 2 * model.config.layers
    norms = (f"{block}.norm{k}" for k in range(1, 5))
    for sublayer in "attention", "ffn":
        x = alpha * x + branch(model, block, sublayer, model.norm(next(norms), x))
        if not (is_first and sublayer == "attention"):
            x = model.norm(next(norms), x)
    return x


def dynamic_tanh(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """jiachenzhu/DyT, other_tasks/LLaMA, with the starting alphas of its 7B command."""
    width = model.config.width

    def dyt(prefix: str, k: int, alpha: float, h: Tensor) -> Tensor:
        weight = model.learned(f"{prefix}learned{k}", 1, width)
        return weight * torch.tanh(model.learned(f"{prefix}learned{k + 1}", alpha) * h)

    x = x * model.learned("learned1", math.sqrt(width))
    model.boundary(x)
    for _, block in blocks(model):
        x = x + branch(model, block, "attention", dyt(f"{block}.", 1, 0.8, x))
        x = x + branch(model, block, "ffn", dyt(f"{block}.", 3, 0.2, x))
        model.boundary(x)
    return dyt("", 2, 0.2, x), False


def derf(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """zlab-princeton/Derf, the patch for nanoGPT, with its default alphas."""
    width = model.config.width

    def dynamic_erf(prefix: str, first: int, h: Tensor) -> Tensor:
        weight, alpha, shift, bias = (
            model.learned(f"{prefix}learned{first + offset}", start, size)
            for offset, (start, size) in enumerate([(1, width), (1, 1), (0, 1), (0, width)])
        )
        return torch.addcmul(bias, weight, torch.erf(torch.addcmul(shift, alpha, h)))

    x = x * model.learned("learned1", math.sqrt(width))
    model.boundary(x)
    for _, block in blocks(model):
        x = x + branch(model, block, "attention", dynamic_erf(f"{block}.", 1, x))
        x = x + branch(model, block, "ffn", dynamic_erf(f"{block}.", 5, x))
        model.boundary(x)
    return dynamic_erf("", 2, x), False


def attention_residuals(layers_per_group: Callable[[int], int] | None = None) -> Wiring:
    """arXiv 2603.15031: the full form, or the block form of its figure 2. The queries start at zero."""

    def attend(model: Transformer, block: str, position: int, sources: list[Tensor]) -> Tensor:
        values = torch.stack(sources)
        keys = model.rms_norm(f"{block}.norm{2 * position + 2}", values)
        logits = model.matrix(f"{block}.linear{position + 1}", keys, 1, gain=0).squeeze(-1)
        return torch.einsum("sbt,sbtd->btd", logits.softmax(0), values)

    def wiring(model: Transformer, hidden: Tensor) -> tuple[Tensor, bool]:
        model.boundary(hidden)
        finished, partial = [], hidden
        for index, block in blocks(model):
            for position, sublayer in enumerate(("attention", "ffn")):
                output = branch(model, block, sublayer, model.norm(f"{block}.norm{2 * position + 1}", hidden))
                if layers_per_group is None or (position == 0 and index % layers_per_group(model.config.layers) == 0):
                    finished.append(partial)
                    partial = output
                else:
                    partial = partial + output
                hidden = attend(model, block, position, [*finished, partial])
            model.boundary(hidden)
        return model.norm("norm1", hidden), False

    return wiring


def pre_norm(model: Transformer, block: str, x: Tensor) -> Tensor:
    x = x + branch(model, block, "attention", model.norm(f"{block}.norm1", x))
    return x + branch(model, block, "ffn", model.norm(f"{block}.norm2", x))


def dense_former(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """epfml/DenseFormer, DWAModules with a dilation and a period of 1."""
    model.boundary(x)
    accumulated = x[None]
    for _, block in blocks(model):
        accumulated = torch.cat([accumulated, pre_norm(model, block, x)[None]])
        alphas = model.learned(f"{block}.learned1", torch.eye(len(accumulated))[-1].tolist())
        x = torch.einsum("s,sbtd->btd", alphas, accumulated)
        model.boundary(x)
    return model.norm("norm1", x), False


def res_former(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """Zcchill/Value-Residual-Learning, LlamaAttention of modeling_llama_resformer.py."""
    config = model.config
    model.boundary(x)
    for index, block in blocks(model):
        normed = model.norm(f"{block}.norm1", x)
        values = model.matrix(f"{block}.linear1", normed, config.kvHeads * config.headSize)
        if index == 0:
            first_values = values
        else:
            values = torch.lerp(first_values, values, 0.5)
        x = x + branch(model, block, "attention", normed, v=values)
        x = x + branch(model, block, "ffn", model.norm(f"{block}.norm2", x))
        model.boundary(x)
    return x, True


def gated_attention(model: Transformer, block: str, x: Tensor) -> Tensor:
    """qiuzh20/gated_attention, Qwen3Attention with elementwise_attn_output_gate."""
    normed = model.norm(f"{block}.norm1", x)
    gate_score = model.matrix(f"{block}.linear1", normed, model.config.heads * model.config.headSize)
    x = x + branch(model, block, "attention", normed, gate=gate_score.sigmoid())
    return x + branch(model, block, "ffn", model.norm(f"{block}.norm2", x))


def u_net(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """KellerJordan/modded-nanogpt, the record of 2024-11-10. It has no odd depths: here their middle block is plain."""
    half = model.config.layers // 2
    names = [block for _, block in blocks(model)]
    encoder, decoder = names[:half], names[len(names) - half :]
    skips = []
    model.boundary(x)
    for block in names:
        if block in decoder:
            x = x + model.learned(f"{block}.learned1", 1) * skips.pop()
        x = pre_norm(model, block, x)
        if block in encoder:
            skips.append(x)
        model.boundary(x)
    return model.norm("norm1", x), False


def universal(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """tensorflow/tensor2tensor, universal_transformer_basic without its timing signals."""
    model.boundary(x)
    for _, step in blocks(model):
        attended = model.attention("blocks.0.attention", model.norm("blocks.0.norm1", x), call=f"{step}.attention")
        x = x + model.update(f"{step}.attention", attended)
        x = x + model.update(f"{step}.ffn", model.ffn("blocks.0.ffn", model.norm("blocks.0.norm2", x)))
        model.boundary(x)
    return model.norm("norm1", x), False


WIRINGS: dict[str, Wiring] = {
    "parallel": stack_of(parallel, final_norm=True),
    "subln": stack_of(sub_ln, final_norm=True),
    "hybrid": stack_of(hybrid_norm, final_norm=True),
    "b2t": stack_of(bottom_to_top, final_norm=False),
    "gpas": stack_of(gpas, final_norm=True),
    "highway": highway,
    "keel": stack_of(keel, final_norm=False),
    "dyt": dynamic_tanh,
    "derf": derf,
    "attnres": attention_residuals(),
    "attnres-block": attention_residuals(lambda layers: math.ceil(layers / 8)),
    "denseformer": dense_former,
    "value-residual": res_former,
    "gated-attention": stack_of(gated_attention, final_norm=True),
    "unet": u_net,
    "looped": universal,
}
