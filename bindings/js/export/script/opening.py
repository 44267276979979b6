import argparse
from pathlib import Path

import numpy as np

from .config import Config, Recipe, require
from .data import Chains, Corpus, Induction, Task, encode, make_vocabulary, map_ids, parse_ids
from .weights import WeightsFile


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
        sizes = config.context, flags.part
        task = Induction(*sizes) if recipe.data == "induction" else Chains(*sizes, recipe.chains)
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
    return Corpus(config.context, flags.part, *ids), vocab, vocabulary
