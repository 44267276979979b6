"""The presets with several streams, each written from its source as those of papers.py are."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from model import Transformer, Wiring
from papers import blocks, branch


def resi_dual(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """microsoft/ResiDual, ResiDualDecoder with its default scales of 1."""
    terms = [x]
    model.boundary(x)
    for _, block in blocks(model):
        for sublayer, norm in ("attention", "norm1"), ("ffn", "norm2"):
            terms.append(branch(model, block, sublayer, x))
            x = model.norm(f"{block}.{norm}", terms[-1] + x)
        model.boundary(x)
    return x + model.norm("norm1", sum(terms)), False


def siamese_norm(model: Transformer, bounded: Tensor) -> tuple[Tensor, bool]:
    """Qwen-Applications/SiameseNorm, Block and forward_features of the DeiT model."""
    unbounded = bounded
    model.boundary(bounded)
    for index, block in blocks(model):
        for sublayer, first in ("attention", 1), ("ffn", 4):
            post_norm, pre_norm, input_norm = (f"{block}.norm{first + offset}" for offset in range(3))
            bounded = model.norm(post_norm, bounded)
            fused = model.norm(input_norm, bounded + model.norm(pre_norm, unbounded))
            written = getattr(model, sublayer)(f"{block}.{sublayer}", fused)
            bounded = bounded + model.update(f"{block}.{sublayer}", written / (2 * index + 2) ** 0.5)
            unbounded = unbounded + written
        model.boundary(bounded)
    return model.norm("norm3", model.norm("norm1", bounded) + model.norm("norm2", unbounded)), False


# From a model, a block's name and a sublayer's index: the weights that read the streams, mix them, and write to them.
type Connections = Callable[[Transformer, str, int], tuple[Tensor, Tensor, Tensor]]


def two_streams(connections: Connections) -> Wiring:
    """arXiv 2409.19606, algorithms 1 to 3, with an expansion rate of 2."""

    def wiring(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
        model.boundary(x)
        first, second = x, x.clone()  # the profile follows the first stream
        for index, block in blocks(model):
            for position, sublayer in enumerate(("attention", "ffn")):
                hidden = torch.stack([first, second], dim=-2)
                read, mix, write = connections(model, block, 2 * index + position)
                name = f"{block}.{sublayer}"
                output = getattr(model, sublayer)(name, model.norm(f"{block}.norm{position + 1}", read @ hidden))
                written = torch.einsum("btd,n->btnd", output, write)
                model.update(name, written[..., 0, :])
                first, second = (mix @ hidden + written).unbind(-2)
            model.boundary(first)
        return model.norm("norm1", first + second), False

    return wiring


def scalars(model: Transformer, block: str, layer: int, starts: list[float]) -> Tensor:
    """One sublayer's learned numbers."""
    before = layer % 2 * len(starts)
    return torch.cat([model.learned(f"{block}.learned{before + i + 1}", start) for i, start in enumerate(starts)])


def static_connections(model: Transformer, block: str, layer: int) -> tuple[Tensor, Tensor, Tensor]:
    """Algorithm 2 with dynamic=False: A_m starts as a unit vector that takes turns, A_r as I, and B as ones."""
    a_m, a_r, b = torch.eye(2)[layer % 2], torch.eye(2), torch.ones(2, 1)
    values = scalars(model, block, layer, [*a_m.tolist(), *torch.cat([a_r, b], dim=1).flatten().tolist()])
    rows = values[2:].view(2, 3)
    return values[:2], rows[:, :2], rows[:, 2]


def sinkhorn_knopp(logits: Tensor) -> Tensor:
    matrix = logits.exp()
    for _ in range(20):
        matrix = matrix / matrix.sum(0, keepdim=True)
        matrix = matrix / matrix.sum(1, keepdim=True)
    return matrix


def constrained_connections(model: Transformer, block: str, layer: int) -> tuple[Tensor, Tensor, Tensor]:
    """arXiv 2512.24880, equations 7 to 9, with the biases alone. The paper gives them no starting values."""
    lean = 2 * (-1) ** layer
    pre, res, post = scalars(model, block, layer, [lean, -lean, 4, 0, 0]).split([2, 1, 2])
    # The projection ignores a shift of any row or column, so one of the four logits says all.
    logits = F.pad(2 * res, (0, 3)).view(2, 2)
    return pre.sigmoid(), sinkhorn_knopp(logits), 2 * post.sigmoid()


RATE = 4  # the streams of the dynamic forms

# From a model, a block's name, a sublayer's index and the streams, [batch, tokens, RATE, width]: for each token, the
# weights that read the streams, that mix them as [from, to], and that write to them.
type DynamicConnections = Callable[[Transformer, str, int, Tensor], tuple[Tensor, Tensor, Tensor]]


def four_streams(model: Transformer, x: Tensor, connections: DynamicConnections) -> tuple[Tensor, Tensor]:
    """Returns the last streams and their mean, which the profile follows."""
    hidden = x[..., None, :].expand(-1, -1, RATE, -1)
    model.boundary(x, hidden)
    for index, block in blocks(model):
        for position, sublayer in enumerate(("attention", "ffn")):
            read, mix, write = connections(model, block, 2 * index + position, hidden)
            name = f"{block}.{sublayer}"
            collapsed = torch.einsum("bts,btsd->btd", read, hidden)
            output = getattr(model, sublayer)(name, model.norm(f"{block}.norm{2 * position + 2}", collapsed))
            written = torch.einsum("bts,btd->btsd", write, output)
            model.update(name, written[..., 0, :])
            hidden = written + mix.mT @ hidden
        mean = hidden.mean(-2)
        model.boundary(mean, hidden)
    return hidden, mean


def dynamic_hyper_connections(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """lucidrains/hyper-connections, HyperConnections: algorithm 2 of arXiv 2409.19606 with an RMS norm."""

    def connections(model: Transformer, block: str, layer: int, hidden: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        position, identity = layer % 2, torch.eye(RATE).tolist()
        starts = [0.01, identity[layer % RATE], *identity, 0.01, [1] * RATE]
        alpha_scale, static_read, *static_mix, beta_scale, static_beta = (
            model.learned(f"{block}.learned{position * len(starts) + k}", start) for k, start in enumerate(starts, 1)
        )
        normed = model.rms_norm(f"{block}.norm{2 * position + 1}", hidden)
        # The source's two matrices lie side by side: alpha's, with its reading column last, and then beta's.
        dynamic = model.matrix(f"{block}.linear{position + 1}", normed, RATE + 2, gain=0).tanh()
        alpha = dynamic[..., :-1] * alpha_scale + torch.stack([*static_mix, static_read], dim=1)
        return alpha[..., -1], alpha[..., :-1], dynamic[..., -1] * beta_scale + static_beta

    _, mean = four_streams(model, x, connections)
    return model.norm("norm1", RATE * mean), False


def dynamic_mhc(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    """transformers, DeepseekV4HyperConnection and DeepseekV4HyperHead with an hc_eps of 0.

    The scales start as in arXiv 2512.24880, which gives the biases no starting values.
    """

    def connections(model: Transformer, block: str, layer: int, hidden: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        position, leaning = layer % 2, 6 * torch.eye(RATE) - 3
        flat = model.bare_norm(hidden.flatten(2), "rms")
        mixes = model.matrix(f"{block}.linear{position + 1}", flat, (2 + RATE) * RATE).split([RATE, RATE, RATE**2], -1)
        bases = [leaning[layer % RATE].tolist(), [0] * RATE, leaning.flatten().tolist()]
        names = (f"{block}.learned{6 * position + k}" for k in range(1, 7))
        pre, post, comb = (
            mix * model.learned(next(names), 0.01) + model.learned(next(names), base) for mix, base in zip(mixes, bases)
        )
        # The preset lists this matrix by the stream that is written, and the source by the one that is read.
        comb = comb.unflatten(-1, (RATE, RATE)).mT.exp()
        for _ in range(20):
            comb = F.normalize(F.normalize(comb, p=1, dim=-1), p=1, dim=-2)
        return pre.sigmoid(), comb, 2 * post.sigmoid()

    hidden, _ = four_streams(model, x, connections)
    mixes = model.matrix("linear1", model.bare_norm(hidden.flatten(2), "rms"), RATE)
    pre = torch.sigmoid(mixes * model.learned("learned1", 0.01) + model.learned("learned2", 0, RATE))
    return model.norm("norm2", torch.einsum("bts,btsd->btd", pre, hidden)), False


WIRINGS: dict[str, Wiring] = {
    "residual": resi_dual,
    "siamese": siamese_norm,
    "hyper": two_streams(static_connections),
    "mhc": two_streams(constrained_connections),
    "hyper-dynamic": dynamic_hyper_connections,
    "mhc-dynamic": dynamic_mhc,
}
