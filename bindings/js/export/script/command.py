import argparse
import math
import os
import time
from dataclasses import replace
from datetime import timedelta
from functools import partial

import torch
from torch import distributed, nn
from torch.utils.checkpoint import checkpoint

from .checkpoints import Checkpoints
from .cluster import Cluster, fill, join_cluster, replicate, shard
from .config import Config, Recipe, require
from .flags import given_fields, parse_flags
from .model import Transformer
from .opening import open_data
from .results import write_results
from .trainer import Trainer
from .weights import WeightsFile, save_weights


def make_model(
    flags: argparse.Namespace, config: Config, weights: WeightsFile | None, cluster: Cluster
) -> tuple[Transformer, nn.Module]:
    """The model, and the same as it is called."""
    with torch.device("meta" if flags.fsdp else "cpu"):
        model = Transformer(config)
    if flags.fsdp:
        shard(model, cluster)
        model.to_empty(device=cluster.device)
    else:
        model.to(cluster.device)
    if weights or flags.fsdp:
        fill(model, weights.values_for(model) if weights else model.first_values())
    wrapped = replicate(model, cluster) if distributed.is_initialized() and not flags.fsdp else model
    if flags.compile:  # blocks that are alike share their code, but in some wirings no two are
        limits = torch._dynamo.config
        limits.cache_size_limit = limits.accumulated_cache_size_limit = 8 * config.layers
    for block in model.blocks:
        if flags.recompute:
            block.forward = partial(checkpoint, block.forward, use_reentrant=False)
        if flags.compile:
            block.forward = torch.compile(block.forward, dynamic=False)
    return model, wrapped


def train(trainer: Trainer, checkpoints: Checkpoints | None, flags: argparse.Namespace) -> None:
    recipe, first = trainer.recipe, len(trainer.losses)
    twentieth = max(recipe.steps // 20, 1)
    started = logged = time.monotonic()
    for step in range(first + 1, recipe.steps + 1):
        score = trainer.step()
        if not math.isfinite(score.loss):
            require(flags.results is not None, f"diverged at step {step}")
            return
        if checkpoints and (step % (flags.checkpoint_every or min(twentieth, 500)) == 0 or step == recipe.steps):
            checkpoints.save()
        now = time.monotonic()
        if step % (flags.log_every or twentieth) == 0 or (not flags.log_every and now - logged > 10):
            logged, pace = now, (now - started) / (step - first)
            speed = recipe.batch_size * trainer.model.config.context / max(pace, 1e-9)
            left = timedelta(seconds=round(pace * (recipe.steps - step)))
            trainer.cluster.say(
                f"step {step}: loss {score.loss:.6f}, {score.accuracy_text()}{speed:,.0f} tokens/s, {left} left"
            )


def run(flags: argparse.Namespace) -> None:
    config, recipe = Config(**given_fields(Config, flags)), Recipe(**given_fields(Recipe, flags))
    require(
        not flags.fsdp or "LOCAL_RANK" in os.environ, "--fsdp needs a launcher: torchrun --nproc-per-node 2 train.py"
    )
    require(not flags.bf16 or config.dtype == "f32", "--bf16 needs --dtype f32")
    for path in filter(None, (flags.save, flags.results)):  # found out now, and not after the training
        path.parent.mkdir(parents=True, exist_ok=True)
        require(os.access(path.parent, os.W_OK) and not path.is_dir(), f"no file can be written at {path}")
    weights = WeightsFile(flags.weights) if flags.weights else None
    data, vocab, vocabulary = open_data(flags, config, recipe, weights)
    require(vocab >= len(vocabulary or []), f"vocab must cover the data's {len(vocabulary or [])} tokens, got {vocab}")

    with join_cluster(flags.device, config.torch_dtype) as cluster:
        model, wrapped = make_model(flags, replace(config, vocab=vocab), weights, cluster)
        trainer = Trainer(model, wrapped, data, recipe, cluster, flags.accumulate, flags.bf16)
        size = sum(p.numel() for p in model.parameters())
        cluster.say(f"{size:,} parameters, on {cluster.size} x {cluster.device.type}")
        checkpoints = Checkpoints(flags.checkpoint, trainer) if flags.checkpoint else None
        if checkpoints and checkpoints.restore():
            cluster.say(f"going on from step {len(trainer.losses)}, in {flags.checkpoint}")
        train(trainer, checkpoints, flags)
        if flags.save:
            save_weights(model, vocabulary, flags.save, cluster)
        rows = data.held_out(flags.held_out_rows)
        score = write_results(trainer, rows, flags.results) if flags.results else trainer.evaluate(rows)
        cluster.say(f"{score.accuracy_text()}held-out loss {score.loss:.6f}")


def main(argv: list[str] | None = None) -> None:
    try:
        run(parse_flags(argv))
    except (ValueError, OSError) as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
