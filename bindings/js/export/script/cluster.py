import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import Tensor, distributed, nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, distribute_tensor
from torch.nn.parallel import DistributedDataParallel

from .model import Transformer


@dataclass(frozen=True)
class Cluster:
    """This process, among those that torchrun started."""

    device: torch.device
    rank: int = 0
    size: int = 1

    def say(self, text: str) -> None:
        if self.rank == 0:
            print(text, flush=True)

    def total(self, tensor: Tensor) -> list[float]:
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor.tolist()


@contextmanager
def join_cluster(kind: str | None, dtype: torch.dtype) -> Iterator[Cluster]:
    is_launched = "LOCAL_RANK" in os.environ
    # Apple's GPUs have no f64, and serve one process only.
    fits_mps = torch.backends.mps.is_available() and dtype != torch.float64 and not is_launched
    device = torch.device(kind or ("cuda" if torch.cuda.is_available() else "mps" if fits_mps else "cpu"))
    if not is_launched:
        yield Cluster(device)
        return
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    yield Cluster(device, distributed.get_rank(), distributed.get_world_size())
    distributed.destroy_process_group()


def shard(model: Transformer, cluster: Cluster) -> None:
    """FSDP gathers a block's weights while it runs, or for the whole pass if other blocks call its parts."""
    mesh = init_device_mesh(cluster.device.type, (cluster.size,))
    for block in model.blocks:
        if not block.lends:
            fully_shard(block, mesh=mesh)
    fully_shard(model, mesh=mesh)


def replicate(model: Transformer, cluster: Cluster) -> nn.Module:
    """DDP waits for every gradient, unless it is told that the wiring leaves a parameter without one."""
    logits = model(torch.zeros(1, 1, dtype=torch.long, device=cluster.device))
    has_unused = any(g is None for g in torch.autograd.grad(logits.sum(), list(model.parameters()), allow_unused=True))
    return DistributedDataParallel(model, find_unused_parameters=has_unused)


def gathered(tensor: Tensor) -> Tensor:
    return tensor.full_tensor() if isinstance(tensor, DTensor) else tensor


def placed_like(p: Tensor, whole: Tensor) -> Tensor:
    """The piece of `whole` that matches this process's piece of p."""
    whole = whole.to(p.dtype).to(p.device)
    return distribute_tensor(whole, p.device_mesh, p.placements) if isinstance(p, DTensor) else whole


@torch.no_grad()
def fill(model: Transformer, values: Iterable[tuple[str, Tensor]]) -> None:
    """One tensor at a time, so that no process ever holds the whole of a sharded model."""
    for name, value in values:
        p = model.get_parameter(name)
        p.copy_(placed_like(p, value.contiguous()))
