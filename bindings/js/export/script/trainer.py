import math
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.parallel import DistributedDataParallel

from .cluster import Cluster
from .config import Recipe, require
from .data import Corpus, Random, Row, Task
from .model import Transformer
from .optimisers import learning_rate, make_optimisers


@dataclass(frozen=True)
class Score:
    loss: float
    right: float
    counted: float  # the positions that count towards accuracy: none, except on a task

    def accuracy_text(self) -> str:
        return f"accuracy {self.right / self.counted:.4f}, " if self.counted else ""


@dataclass
class Trainer:
    model: Transformer
    wrapped: nn.Module  # the model as it is called: the same, or its DDP wrapper
    data: Corpus | Task
    recipe: Recipe
    cluster: Cluster
    accumulate: int = 1
    bf16: bool = False

    def __post_init__(self) -> None:
        self.optimisers = make_optimisers(self.model, self.recipe)
        self.parameters = list(self.model.parameters())
        self.batches = Random(self.recipe.seed, "batches")
        self.losses: list[float] = []
        self.fastest_step = math.inf

    def own_shares(self, rows: list[Row]) -> Iterator[list[Row]]:
        """This process's rows, for each of its passes."""
        for turn in range(self.accumulate):
            yield rows[turn * self.cluster.size + self.cluster.rank :: self.accumulate * self.cluster.size]

    def score(self, share: list[Row], rows: list[Row]) -> tuple[Tensor, Tensor]:
        """What a share adds to the objective; and what it adds to the loss, the right guesses and the counted ones."""
        # All processes must make the same passes, so one with no rows of its own runs a row that counts for nothing.
        weight, run = len(share) / len(rows), share or rows[:1]
        ids = np.array([(row.inputs, row.targets) for row in run], np.int64).swapaxes(0, 1)
        vocab, largest = self.model.config.vocab, int(np.max(ids))
        require(largest < vocab, f"the data has the id {largest}, but the model's vocab is {vocab}; see --vocab")
        inputs, targets = torch.from_numpy(ids.copy()).to(self.cluster.device)
        with torch.autocast(self.cluster.device.type, torch.bfloat16) if self.bf16 else nullcontext():
            logits = self.wrapped(inputs).to(self.model.config.torch_dtype)
        loss = weight * functional.cross_entropy(logits.flatten(0, 1), targets.flatten())
        tally = loss.new_zeros(3)
        tally[0] = loss.detach()
        if share and isinstance(self.data, Task):
            counted = torch.from_numpy(np.array([row.counted for row in share])).to(targets.device)
            tally[1], tally[2] = (counted & (logits.argmax(-1) == targets)).sum(), counted.sum()
        if self.recipe.z_loss:
            loss = loss + weight * self.recipe.z_loss * logits.logsumexp(-1).square().mean()
        return loss, tally

    def total(self, tallies: list[Tensor]) -> Score:
        return Score(*self.cluster.total(torch.stack(tallies).sum(0)))

    def step(self) -> Score:
        """The score is from before the update."""
        started = time.perf_counter()
        rows, tallies = self.data.draw(self.batches, self.recipe.batch_size), []
        for turn, share in enumerate(self.own_shares(rows), 1):
            ddp = self.wrapped if isinstance(self.wrapped, DistributedDataParallel) else None
            with ddp.no_sync() if ddp and turn < self.accumulate else nullcontext():
                objective, tally = self.score(share, rows)
                # Freed any sooner, the last step's memory goes back to the system, and is paged in again.
                for optimiser in self.optimisers if turn == 1 else []:
                    optimiser.zero_grad()
                (objective * self.cluster.size).backward()  # DDP and FSDP take the mean over the processes
            tallies.append(tally)
        for p in self.parameters:
            if p.grad is None:  # PyTorch's optimisers would pass over it, where normlab still decays it
                p.grad = torch.zeros_like(p)
        if self.recipe.clip:
            nn.utils.clip_grad_norm_(self.parameters, self.recipe.clip)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate(self.recipe, len(self.losses) + 1)
            optimiser.step()
        score = self.total(tallies)
        self.losses.append(score.loss)
        self.fastest_step = min(self.fastest_step, time.perf_counter() - started)
        return score

    @torch.no_grad()
    def evaluate(self, rows: list[Row]) -> Score:
        size = self.recipe.batch_size
        batches = (rows[first : first + size] for first in range(0, len(rows), size))
        return self.total([self.score(share, rows)[1] for batch in batches for share in self.own_shares(batch)])
