import re
import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .config import require

Ids = NDArray[np.integer]

MOST_CHARACTERS = 512
RARE = "\ufffd"


class Random:
    """normlab's own generator, SplitMix64, so that a seed gives the batches that it gives there."""

    STEP = 0x9E3779B97F4A7C15

    def __init__(self, seed: int, name: str) -> None:
        state = 0xCBF29CE484222325
        for letter in name.encode():
            state = (state ^ letter) * 0x100000001B3 % 2**64
        self.state = int(self.mix(self.mix(np.array([state], np.uint64)) + np.uint64(seed))[0])

    @staticmethod
    def mix(z: NDArray[np.uint64]) -> NDArray[np.uint64]:
        z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        return z ^ (z >> np.uint64(31))

    def below(self, bounds: ArrayLike) -> Ids:
        """A whole number below each bound."""
        count = np.size(bounds)
        bits = self.mix(np.uint64(self.state) + np.uint64(self.STEP) * np.arange(1, count + 1, dtype=np.uint64))
        self.state = (self.state + count * self.STEP) % 2**64
        return np.asarray((bits >> 11) * 2.0**-53 * np.array(bounds), np.int64)

    def distinct(self, count: int, bound: int) -> Ids:
        pool = np.arange(bound)
        for at, ahead in enumerate(self.below(bound - np.arange(count))):
            pool[at], pool[at + ahead] = pool[at + ahead], pool[at]
        return pool[:count]


class Row(NamedTuple):
    """One sequence. A file's rows are views, so a process reads only those that it trains on."""

    inputs: Ids
    targets: Ids
    counted: NDArray[np.bool_] | None = None  # the positions that count towards a task's accuracy


class Corpus:
    """Windows of a text or of ids. Unless other ids are given to hold out, it holds out its last tenth.
    A study, which names a part, holds out two: one to validate on, and the last to test on."""

    def __init__(self, context: int, part: str | None, ids: Ids, held_out: Ids | None = None) -> None:
        if held_out is None:
            tenth, least = max(len(ids) // 10, context + 1), (10 if part else 2) * (context + 1)
            require(len(ids) >= least, f"the file needs {least} tokens or more, got {len(ids)}")
            ids, rest = np.split(ids, [len(ids) - (2 if part else 1) * tenth])
            held_out = rest[:tenth] if part == "validation" else rest[-tenth:]
        require(min(len(ids), len(held_out)) > context, f"each file needs {context + 1} tokens or more")
        self.ids, self.held_out_ids, self.context = ids, held_out, context
        self.fingerprint = f"{len(ids)} tokens, CRC {zlib.crc32(ids[: 2**22].astype('<u4').tobytes())}"

    def windows(self, ids: Ids, starts: Iterable[int]) -> list[Row]:
        return [Row(ids[at : at + self.context], ids[at + 1 : at + self.context + 1]) for at in starts]

    def draw(self, random: Random, count: int) -> list[Row]:
        return self.windows(self.ids, random.below([len(self.ids) - self.context] * count).tolist())

    def held_out(self, most: int) -> list[Row]:
        """Evenly spaced windows."""
        last = len(self.held_out_ids) - 1 - self.context
        count = min(most, last // self.context + 1)
        return self.windows(self.held_out_ids, (last * row // max(count - 1, 1) for row in range(count)))


class Task:
    """Makes up its sequences, so that every batch is fresh."""

    fingerprint = "a task"
    vocabulary: list[str]
    part: str | None

    def sequence(self, random: Random) -> Row:
        raise NotImplementedError

    def draw(self, random: Random, count: int) -> list[Row]:
        return [self.sequence(random) for _ in range(count)]

    def held_out(self, most: int) -> list[Row]:
        return [self.sequence(Random(row, self.part or "held out")) for row in range(most)]


class Induction(Task):
    """A sequence repeats a cycle of 4 to 10 distinct symbols. A symbol's successor is known from its second time on."""

    def __init__(self, context: int, part: str | None) -> None:
        require(context > 10, f"context must be at least 11 for induction, so that every cycle repeats, got {context}")
        self.positions, self.part, self.vocabulary = np.arange(context), part, list("ABCDEFGHIJKLMNOP")

    def sequence(self, random: Random) -> Row:
        period = 4 + int(random.below([7])[0])
        cycle = random.distinct(period, len(self.vocabulary))
        return Row(cycle[self.positions % period], cycle[(self.positions + 1) % period], self.positions >= period)


class Chains(Task):
    """The first positions are roots, with distinct values. Each later one points to the last member of a chain, and
    its target is the value of that chain's root."""

    def __init__(self, context: int, part: str | None, chains: int) -> None:
        require(context > chains, f"context must be at least {chains + 1}, to leave room after the chains' roots")
        self.context, self.part, self.chains = context, part, chains
        self.vocabulary = [*map(str, range(context)), *"ABCDEFGH"]

    def sequence(self, random: Random) -> Row:
        values = self.context + random.distinct(self.chains, 8)
        chain = np.concatenate([np.arange(self.chains), random.below([self.chains] * (self.context - self.chains))])
        inputs = np.empty(self.context, np.int64)
        for root, value in enumerate(values):
            members = np.flatnonzero(chain == root)
            inputs[members] = [value, *members[:-1]]
        return Row(inputs, values[chain], np.arange(self.context) >= self.chains)


def make_vocabulary(text: str) -> list[str]:
    """The characters in code point order. If there are too many, the rarest share the last token."""
    counts = Counter(text)
    if len(counts) <= MOST_CHARACTERS:
        return sorted(counts)
    by_count = sorted(counts.keys() - {RARE}, key=lambda c: (-counts[c], c))
    return [*sorted(by_count[: MOST_CHARACTERS - 1]), RARE]


def encode(text: str, vocabulary: list[str]) -> Ids:
    ids = {c: i for i, c in enumerate(vocabulary)}
    unknown = sorted(set(text) - ids.keys())
    require(RARE in ids or not unknown, f"the model has no token for the characters {unknown}")
    return np.fromiter((ids.get(c, len(ids) - 1) for c in text), np.int32, len(text))


def parse_ids(text: str, vocab: int) -> Ids:
    words = re.findall(r"[^\s,\[\]]+", text)
    wrong = next((word for word in words if not word.isdecimal() or int(word) >= vocab), None)
    require(wrong is None, f"each id must be an integer from 0 to {vocab - 1}, got {wrong!r}")
    return np.array([int(word) for word in words], np.int32)


def map_ids(path: Path, given_bits: int | None) -> Ids:
    """A file of bare ids, as nanoGPT prepares it. It stays on disk."""
    size, bits = path.stat().st_size, given_bits or 16
    require(size > 0 and size % (bits // 8) == 0, f"{path} has {size} bytes, so it is not a file of {bits}-bit ids")
    ids: Ids = np.memmap(path, f"<u{bits // 8}", "r")
    # Read as 16 bits, every second half of a 32-bit id is 0 or nearly so.
    is_halved = not given_bits and len(ids) > 1 and max(ids[1:4096:2]) < 4 and max(ids[:4096:2]) > 15
    require(not is_halved, f"{path} seems to hold 32-bit ids; add --id-bits 32, or 16 if it does not")
    return ids
