import argparse
import math
import os
import time
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import distributed, nn
from torch.utils.checkpoint import checkpoint

from .checkpoints import Checkpoints
from .cluster import Cluster, fill, join_cluster, replicate, shard
from .config import Config, Recipe, require
from .data import Chains, Corpus, Induction, Task, encode, make_vocabulary, map_ids, parse_ids
from .flags import given_fields, parse_flags
from .model import Transformer
from .trainer import Score, Trainer
from .weights import WeightsFile, save_weights


def open_data(
    flags: argparse.Namespace, config: Config, recipe: Recipe, weights: WeightsFile | None
) -> tuple[Corpus | Task, int, list[str] | None]:
    """The data, the model's vocab, and the name of each token if they have names."""
    vocab: int | None = flags.vocab or (weights.config["vocab"] if weights else None)
    paths: list[Path] = [path for path in (flags.file, flags.held_out) if path]
    binary = [path.suffix.lower() == ".bin" for path in paths]
    vocabulary = weights.vocabulary if weights else None

    if recipe.data in ("induction", "chains") and not any(binary):
        require(not paths, f"{recipe.data} needs no file; to train on this one, add --data text or --data tokens")
        task = Induction(config.context) if recipe.data == "induction" else Chains(config.context, recipe.chains)
        is_exported = (recipe.data, config.context) == (Recipe.data, Config.context)
        return task, vocab or (config.vocab if is_exported else len(task.vocabulary)), task.vocabulary
    require(flags.file is not None, "name the file to train on, as in: python train.py text.txt")
    require(all(binary) or not any(binary), "the file and --held-out must both be .bin files, or neither")

    def read(path: Path) -> str:
        try:
            return (
                path.read_bytes().decode(flags.encoding) if recipe.keep_line_endings else path.read_text(flags.encoding)
            )
        except (UnicodeError, LookupError) as error:
            raise ValueError(f"{path} cannot be read as {flags.encoding}; give its --encoding ({error})") from None

    if any(binary):
        ids = [map_ids(path, flags.id_bits) for path in paths]
        vocab = vocab or (config.vocab if Recipe.data == "tokens" else 1 + max(int(np.max(each)) for each in ids))
    elif recipe.data == "tokens":
        vocab = vocab or config.vocab
        ids = [parse_ids(read(path), vocab) for path in paths]
    else:
        require(
            not weights or vocabulary is not None, f"{flags.weights} does not hold a text model: it has no characters"
        )
        texts = [read(path) for path in paths]
        vocabulary = vocabulary or make_vocabulary("".join(texts))
        ids, vocab = [encode(text, vocabulary) for text in texts], vocab or len(vocabulary)
    return Corpus(ids[0], config.context, *ids[1:]), vocab, vocabulary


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
    for block in model.blocks:
        if flags.recompute:
            block.forward = partial(checkpoint, block.forward, use_reentrant=False)
        if flags.compile:
            block.forward = torch.compile(block.forward)
    return model, wrapped


def train(trainer: Trainer, checkpoints: Checkpoints | None, flags: argparse.Namespace) -> None:
    recipe, first = trainer.recipe, trainer.steps_taken
    twentieth = max(recipe.steps // 20, 1)
    started = logged = time.monotonic()
    for step in range(first + 1, recipe.steps + 1):
        score = trainer.step()
        if not math.isfinite(score.loss):
            raise FloatingPointError(f"diverged at step {step}")
        if checkpoints and (step % (flags.checkpoint_every or min(twentieth, 500)) == 0 or step == recipe.steps):
            checkpoints.save()
        now = time.monotonic()
        if step % (flags.log_every or twentieth) == 0 or (not flags.log_every and now - logged > 10):
            logged, pace = now, (now - started) / (step - first)
            speed = recipe.batch_size * trainer.model.config.context / max(pace, 1e-9)
            left = timedelta(seconds=round(pace * (recipe.steps - step)))
            trainer.cluster.say(
                f"step {step}: loss {score.loss:.6f}, {accuracy(score)}{speed:,.0f} tokens/s, {left} left"
            )


def accuracy(score: Score) -> str:
    return "" if math.isnan(score.accuracy) else f"accuracy {score.accuracy:.4f}, "


def run(flags: argparse.Namespace) -> None:
    config, recipe = Config(**given_fields(Config, flags)), Recipe(**given_fields(Recipe, flags))
    require(
        not flags.fsdp or "LOCAL_RANK" in os.environ, "--fsdp needs a launcher: torchrun --nproc-per-node 2 train.py"
    )
    require(not flags.bf16 or config.dtype == "f32", "--bf16 needs --dtype f32")
    if flags.save:  # found out now, and not after the training
        flags.save.parent.mkdir(parents=True, exist_ok=True)
        is_writable = os.access(flags.save.parent, os.W_OK) and not flags.save.is_dir()
        require(is_writable, f"--save cannot write a file at {flags.save}")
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
            cluster.say(f"going on from step {trainer.steps_taken}, in {flags.checkpoint}")
        train(trainer, checkpoints, flags)
        if flags.save:
            save_weights(model, vocabulary, flags.save, cluster)
        score = trainer.evaluate(flags.held_out_rows)
        cluster.say(f"{accuracy(score)}held-out loss {score.loss:.6f}")


def main(argv: list[str] | None = None) -> None:
    try:
        run(parse_flags(argv))
    except (ValueError, OSError, FloatingPointError) as error:
        raise SystemExit(str(error)) from None


if __name__ == "__main__":
    main()
