import json
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch
from torch import nn

from .data import Random, Row
from .layers import Attention, FeedForward
from .model import Transformer
from .trainer import Score, Trainer

FOLDS = 8


@contextmanager
def silenced(model: Transformer, block: nn.Module) -> Iterator[None]:
    """Attention and the feed-forward sublayer return zeros while this block runs, whichever block holds them."""
    with ExitStack() as outside, ExitStack() as inside, torch.compiler.set_stance("force_eager"):

        def enter(*_: Any) -> None:
            for part in model.modules():
                if isinstance(part, Attention | FeedForward):
                    inside.enter_context(part.register_forward_hook(lambda _, __, y: torch.zeros_like(y)))

        outside.enter_context(block.register_forward_pre_hook(enter))
        outside.enter_context(block.register_forward_hook(lambda *_: inside.close()))
        yield


def silencing_costs(trainer: Trainer) -> Iterator[float]:
    """What silencing each block adds to the loss on a batch of training data."""
    rows = trainer.data.draw(Random(trainer.recipe.seed, "profile"), trainer.recipe.batch_size)
    whole = trainer.evaluate(rows).loss
    for block in trainer.model.blocks:
        with silenced(trainer.model, block):
            yield trainer.evaluate(rows).loss - whole


def write_results(trainer: Trainer, rows: list[Row], path: Path) -> Score:
    """What `normlab study` reads. The rows are scored in consecutive folds, which show how noisy that data is."""
    count = min(FOLDS, len(rows))
    folds = [rows[start:end] for start, end in pairwise(len(rows) * fold // count for fold in range(count + 1))]
    scores = [trainer.evaluate(fold) for fold in folds]
    loss = sum(score.loss * len(fold) for score, fold in zip(scores, folds)) / len(rows)
    whole = Score(loss, sum(score.right for score in scores), sum(score.counted for score in scores))

    def finite(number: float) -> float | None:
        return number if math.isfinite(number) else None

    results = {
        "version": 1,
        "loss": finite(loss),
        **({"accuracy": whole.right / whole.counted} if whole.counted else {}),
        "folds": [finite(score.loss) for score in scores],
        "silencingCosts": [finite(cost) for cost in silencing_costs(trainer)],
        "stepSeconds": finite(trainer.fastest_step),
        "trainingLosses": [finite(each) for each in trainer.losses],
    }
    if trainer.cluster.rank == 0:
        path.write_text(json.dumps(results))
    return whole
