from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from anywidget import AnyWidget

from ._views import VIEWS, Attributes, Options, View
from ._widget import FigureError, FigureWidget

if TYPE_CHECKING:
    import pandas


def _hint(name: str, known: Iterable[str]) -> str:
    nearest = get_close_matches(str(name), list(known), 1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"there are {', '.join(known)}"


def _attribute(name: str) -> str:
    return name.replace("_", "-")


class Figure(Attributes):
    """A live figure: `Figure("gradients", layers=48)`.

    Each option is an attribute, and setting one redraws the figure; None is its default. The browser does the
    computing, or Node where there is none. `result`, `finding`, `to_pandas` and `save_pytorch` wait for it, and may
    raise FigureError.
    """

    __slots__ = ("_view", "_widget")

    def __init__(self, view: View = "growth", **options: Unpack[Options]) -> None:
        if view not in VIEWS:
            raise ValueError(f"there is no view {view!r}; {_hint(view, VIEWS)}")
        self._view = view
        self._widget = FigureWidget(view, self._texts_of(options))

    @property
    def view(self) -> View:
        return self._view

    @property
    def widget(self) -> AnyWidget:
        """For a layout of ipywidgets."""
        return self._widget

    def update(self, **options: Unpack[Options]) -> None:
        """Sets several options at once, or none if one of them is wrong."""
        if options:
            self._widget.change(self._texts_of(options))

    @property
    def result(self) -> dict[str, Any]:
        """What the figure has measured, in dicts and lists."""
        result: dict[str, Any] = self._drawn()["result"]
        return result

    @property
    def finding(self) -> str:
        """What the figure concludes from its result."""
        return str(self._drawn()["finding"])

    def to_pandas(self) -> "pandas.DataFrame":
        """The figure's data table."""
        import pandas

        drawn = self._drawn()
        rows = [[float("nan") if cell is None else cell for cell in row] for row in drawn["rows"]]
        return pandas.DataFrame(rows, columns=drawn["columns"])

    def save_pytorch(self, folder: str | Path, run: int = 0) -> Path:
        """Writes a run of a race, or a design, as `train.py`, beside any `text.txt` that it reads. Returns its path."""
        pytorch = self._widget.wait(needs_result=False)["pytorch"]
        if "error" in pytorch:
            raise FigureError(pytorch["error"])
        scripts = pytorch["scripts"]
        if not -len(scripts) <= run < len(scripts):
            raise IndexError(f"run must be from 0 to {len(scripts) - 1}, not {run}")
        script = Path(folder, "train.py")
        script.parent.mkdir(parents=True, exist_ok=True)
        script.write_text(scripts[run], "utf-8")
        if "text" in pytorch:
            script.with_name("text.txt").write_text(pytorch["text"], "utf-8", newline="")
        return script

    def close(self) -> None:
        """Removes the figure from the page, and frees its memory."""
        self._widget.close()

    def __repr__(self) -> str:
        return f"<normlab.Figure {self._view!r}>"

    def _repr_mimebundle_(
        self, include: object = None, exclude: object = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        # Colab finds what draws a widget by the metadata.
        data, metadata = self._widget._repr_mimebundle_() or ({}, {})
        return data | {"text/plain": repr(self)}, metadata

    def _drawn(self) -> dict[str, Any]:
        drawn: dict[str, Any] | None = self._widget.wait()["figure"]
        if drawn is None:
            autoplay = ", or set autoplay=True" if "autoplay" in VIEWS[self._view] and not self.autoplay else ""
            raise FigureError(f"the figure has no result until you press its button{autoplay}")
        return drawn

    def _require(self, name: str, error: type[Exception]) -> None:
        if name not in VIEWS[self._view]:
            raise error(f"the {self._view} view has no option {name!r}; {_hint(name, VIEWS[self._view])}")

    def _texts_of(self, options: Mapping[str, object]) -> dict[str, str | None]:
        for name in options:
            self._require(name, TypeError)
        return {
            _attribute(name): None if value is None else VIEWS[self._view][name].text_of(name, value)
            for name, value in options.items()
        }

    def _get(self, name: str) -> object:
        self._require(name, AttributeError)
        option, text = VIEWS[self._view][name], self._widget.texts.get(_attribute(name))
        return option.value_of(option.default if text is None else text)

    def _set(self, name: str, value: object) -> None:
        self._require(name, AttributeError)
        self._widget.change(self._texts_of({name: value}))
