"""Lets Python itself run a wiring program, with the words of docs/language.md defined in PyTorch."""

import ast
import math
import operator
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from model import Transformer

# Stands in for the `range` of `for l in range(L)`, so that the reference knows which block it is in.
BLOCKS = "__blocks__"


@dataclass(eq=False)
class Value:
    """A tensor that knows where it came from. It has no `__iadd__`, so `x += e` is `x = x + e`."""

    tensor: Tensor
    words: "Words"
    is_norm: bool = False

    @property
    def is_stream(self) -> bool:
        return self.tensor.dim() == 3 and self.tensor.shape[-1] == self.words.model.config.width

    def becomes(self, tensor: Tensor, is_norm: bool = False) -> "Value":
        result = Value(tensor, self.words, is_norm)
        if result.is_stream and self in self.words.updates:
            self.words.follow(self.words.updates[self], result)
        return result

    def combine(self, operation: Callable, other: "Value | float") -> "Value":
        if not isinstance(other, Value):
            return self.becomes(operation(self.tensor, float(other)))
        return self.words.made_from([self, other], operation(self.tensor, other.tensor))

    def __add__(self, other: "Value | float") -> "Value":
        return self.combine(operator.add, other)

    def __sub__(self, other: "Value | float") -> "Value":
        return self.combine(operator.sub, other)

    def __mul__(self, other: "Value | float") -> "Value":
        return self.combine(operator.mul, other)

    def __truediv__(self, other: "Value | float") -> "Value":
        return self.combine(operator.truediv, other)

    def __pow__(self, exponent: float) -> "Value":
        return self.becomes(self.tensor**exponent)

    def __rtruediv__(self, other: float) -> "Value":
        return self.becomes(float(other) / self.tensor)

    def __rsub__(self, other: float) -> "Value":
        return self.becomes(float(other) - self.tensor)

    def __neg__(self) -> "Value":
        return self.becomes(-self.tensor)

    __radd__ = __add__
    __rmul__ = __mul__


CURVES = {
    "gelu": F.gelu,
    "silu": F.silu,
    **{name: getattr(torch, name) for name in ("tanh", "sigmoid", "relu", "sqrt", "log", "exp", "abs", "erf")},
}


def element_wise(curve: Callable[[Tensor], Tensor]) -> Callable[[Value | float], Value | float]:
    return lambda v: v.becomes(curve(v.tensor)) if isinstance(v, Value) else curve(number_tensor(v)).item()


def number_tensor(numbers: float | Sequence[float]) -> Tensor:
    return torch.tensor(numbers, dtype=torch.float64)


def sinkhorn(v: Value, steps: int) -> Value:
    side = math.isqrt(v.tensor.shape[-1])
    matrix = v.tensor.exp().unflatten(-1, (side, side))
    for _ in range(steps):
        matrix = matrix / matrix.sum(-2, keepdim=True)
        matrix = matrix / matrix.sum(-1, keepdim=True)
    return v.becomes(matrix.flatten(-2))


class Words:
    """The names that a program may use, for one forward pass."""

    def __init__(self, model: Transformer, x: Tensor) -> None:
        self.model = model
        self.prefix = ""
        self.counts: Counter[str] = Counter()
        self.calls: Counter[str] = Counter()
        # The streams made from each sublayer's result alone, until one of them meets another stream.
        self.updates: dict[Value, str] = {}
        methods = "norm", "attention", "ffn", "linear", "learned", "shared", "cat", "blend"
        self.names = {
            "__builtins__": {word.__name__: word for word in (min, max, len, sum, range, zip, enumerate)},
            BLOCKS: self.blocks,
            "x": Value(x, self),
            "L": model.config.layers,
            "d": model.config.width,
            "vector": lambda numbers: Value(number_tensor(list(numbers)), self),
            "mean": lambda v: v.becomes(v.tensor.mean(-1, keepdim=True)),
            "softmax": lambda v: v.becomes(v.tensor.softmax(-1)),
            "split": lambda v, parts: [v.becomes(part) for part in v.tensor.chunk(parts, -1)],
            "sinkhorn": sinkhorn,
            "detach": lambda v: v.becomes(v.tensor.detach()),
            **{word: element_wise(curve) for word, curve in CURVES.items()},
            **{word: getattr(self, word) for word in methods},
        }

    def boundary(self) -> None:
        """The programs of cases.py that have a list of streams call it xs."""
        streams = dict.fromkeys(value.tensor for value in self.names.get("xs", []))
        self.model.boundary(self.names["x"].tensor, *streams)

    def blocks(self, layers: int) -> Iterator[int]:
        self.boundary()
        for block in range(layers):
            self.prefix = f"blocks.{block}."
            self.updates.clear()
            yield block
            self.boundary()
        self.prefix = ""
        self.updates.clear()

    def follow(self, sublayer: str, value: Value) -> Value:
        self.updates[value] = sublayer
        self.model.update(sublayer, value.tensor)
        return value

    def settle(self, value: Value) -> None:
        if sublayer := self.updates.get(value):
            self.model.update(sublayer, value.tensor)
            self.updates = {each: name for each, name in self.updates.items() if name != sublayer}

    def meet(self, inputs: list[Value]) -> None:
        streams = [value for value in inputs if value.is_stream]
        if len({self.updates.get(stream) for stream in streams}) > 1:
            for stream in streams:
                self.settle(stream)

    def made_from(self, inputs: list[Value], tensor: Tensor) -> Value:
        self.meet(inputs)
        return next((value for value in inputs if value.is_stream), inputs[0]).becomes(tensor)

    def next_name(self, word: str) -> str:
        name = self.prefix + word
        self.counts[name] += 1
        return name if word in ("attention", "ffn") and self.counts[name] == 1 else f"{name}{self.counts[name]}"

    def next_call(self, word: str) -> str:
        """Counts later calls of a shared function too, so that a block's first sublayer has the plain name."""
        name = self.prefix + word
        self.calls[name] += 1
        return name if self.calls[name] == 1 else f"{name}{self.calls[name]}"

    def shared(self, function: Callable[..., Value]) -> Callable[..., Value]:
        """A later call keeps the width and the constants of the first."""
        kept: dict[str, object] = {}

        def call(h: Value, *width: int, **keywords: float | Value) -> Value:
            if not kept:
                kept["name"] = self.next_name(function.__name__)
                kept.update({"outputs": width[0]} if width else {})
                kept.update({key: value for key, value in keywords.items() if not isinstance(value, Value)})
            return function(h, **kept | keywords)

        return call

    def norm(
        self, h: Value, *, name: str = "", gain: float = 1, center: bool | None = None, affine: bool = True
    ) -> Value:
        name = name or self.next_name("norm")
        self.next_call("norm")
        kind = self.model.config.norm if center is None else "layer" if center else "rms"
        if gain != 1:
            self.model.starts[f"{name}.gain"] = gain
        normed = self.model.norm(name, h.tensor, kind=kind) if affine else self.model.bare_norm(h.tensor, kind)
        return h.becomes(normed, is_norm=True)

    def attention(self, h: Value, *, name: str = "", **options: float | Value) -> Value:
        name, call = name or self.next_name("attention"), self.next_call("attention")
        tensors = {key: value.tensor for key, value in options.items() if isinstance(value, Value)}
        result = self.model.attention(name, h.tensor, call=call, **options | tensors)
        self.meet([h, *(options[key] for key in tensors)])
        return self.follow(call, Value(result, self))

    def ffn(self, h: Value, *, name: str = "", **options: float) -> Value:
        result = self.model.ffn(name or self.next_name("ffn"), h.tensor, **options)
        return self.follow(self.next_call("ffn"), Value(result, self))

    def linear(self, h: Value, outputs: int | None = None, *, name: str = "", gain: float = 1) -> Value:
        outputs = outputs or self.model.config.width
        return h.becomes(self.model.matrix(name or self.next_name("linear"), h.tensor, outputs, gain))

    def learned(self, start: float | list[float], size: int = 1) -> Value:
        return Value(self.model.learned(self.next_name("learned"), start, size), self)

    def cat(self, values: list[Value]) -> Value:
        tokens = max((value.tensor.shape[:-1] for value in values), key=len)
        return self.made_from(values, torch.cat([value.tensor.expand(*tokens, -1) for value in values], -1))

    def blend(self, weights: Value, values: list[Value]) -> Value:
        terms = (weight * value.tensor for weight, value in zip(weights.tensor.split(1, -1), values, strict=True))
        return self.made_from([weights, *values], sum(terms))


def is_loop(node: ast.AST, variable: str) -> bool:
    return isinstance(node, ast.For) and isinstance(node.target, ast.Name) and node.target.id == variable


def has_loop(statements: list[ast.stmt], variable: str) -> bool:
    return any(is_loop(node, variable) for node in walk(statements))


def walk(statements: list[ast.stmt]) -> Iterator[ast.AST]:
    return (node for statement in statements for node in ast.walk(statement))


def inside(header: str, statements: list[ast.stmt]) -> list[ast.stmt]:
    (loop,) = ast.parse(f"{header} pass").body
    loop.body = statements
    return [loop]


def parse(text: str) -> list[ast.stmt]:
    try:
        return ast.parse(text).body
    except IndentationError:  # an indent common to all lines
        return ast.parse(f"if True:\n{text}").body[0].body


def wiring(model: Transformer, x: Tensor) -> tuple[Tensor, bool]:
    statements = parse(model.config.placement["program"])
    is_short = not has_loop(statements, "l")
    if is_short:
        uses_f = any(isinstance(node, ast.Name) and node.id == "F" for node in walk(statements))
        if uses_f and not has_loop(statements, "F"):
            statements = inside("for F in attention, ffn:", statements)
        statements = inside("for l in range(L):", statements)
    next(node for node in statements if is_loop(node, "l")).iter.func.id = BLOCKS

    words = Words(model, x)
    exec(compile(ast.Module(statements, []), "<program>", "exec"), words.names)
    last = words.names["x"]
    last_block_has_norm = words.calls[f"blocks.{model.config.layers - 1}.norm"] > 0
    return last.tensor, is_short and last_block_has_norm and not last.is_norm
