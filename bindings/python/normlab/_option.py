"""A view's option: between Python's values and the text of an attribute."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, runtime_checkable


@runtime_checkable
class Array(Protocol):
    """A NumPy array or a PyTorch tensor, of any dtype and on any device."""

    def tolist(self) -> object: ...


@runtime_checkable
class Table(Protocol):
    """A pandas DataFrame."""

    def to_numpy(self) -> Array: ...


Value = str | float | Array | Table | Sequence["Value"]


def plain(value: object) -> object:
    """The same in lists and Python's own numbers."""
    if isinstance(value, Array):
        return value.tolist()
    if isinstance(value, Table):
        return value.to_numpy().tolist()
    return [plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def _matrix_text(rows: list[object]) -> str:
    try:
        return json.dumps(rows, allow_nan=False, separators=(",", ":"))
    except ValueError:
        raise ValueError("input holds NaN or an infinity") from None
    except TypeError as error:
        raise TypeError(f"input must hold real numbers: {error}") from None


@dataclass(frozen=True)
class Option:
    kind: Literal["boolean", "integer", "number", "choice", "text"]
    accepts: str
    default: str
    words: list[str]
    least: float = 0
    most: float = 0

    def text_of(self, name: str, given: object) -> str:
        """Refuses what is plainly wrong. What text means is for the figure to say."""
        value = plain(given)
        refusal = f"{name} must be {self.accepts}, not {given!r:.80}"
        if self.kind == "boolean":
            if not isinstance(value, bool):
                raise TypeError(f"{name} must be True or False, not {given!r:.80}")
            return str(value).lower()
        if isinstance(value, str):
            if self.kind != "text" and value not in self.words:
                raise ValueError(refusal)
            return value.replace("_", "-") if name == "controls" else value
        if self.kind == "text" and isinstance(value, list):
            if name == "input":
                return _matrix_text(value)
            return ("; " if name == "runs" else ", ").join(self.text_of(name, item) for item in value)
        if self.kind == "choice" or isinstance(value, bool) or not isinstance(value, int | float):
            raise TypeError(refusal)
        if self.kind != "text" and not (self.least <= value <= self.most and (self.kind == "number" or value % 1 == 0)):
            raise ValueError(refusal)
        return str(int(value) if self.kind == "integer" else value)

    def value_of(self, text: str) -> bool | float | str:
        if self.kind == "boolean":
            return text == "true"
        if self.kind == "text" or text in self.words:
            return text
        return int(text) if self.kind == "integer" else float(text)
