"""The line to the browser, where a figure is computed if there is one. web/notebook is the other end."""

import json
import time
from pathlib import Path
from threading import Lock
from typing import Any

import traitlets
from anywidget import AnyWidget
from IPython.core.getipython import get_ipython

from ._kernel import Kernel, is_unattended, listening
from ._node import NodeError, hand_over, has_node

ASK_SECONDS = 1.0
SILENCE_SECONDS = 30.0
NO_ANSWER = (
    "No browser has answered. If the notebook is open in one, reload its page, or read the figure in a cell that you "
    "run once it is drawn"
)

# A Handover of web/widget/widget-bridge.ts.
Report = dict[str, Any]


class FigureError(RuntimeError):
    """The figure has refused its options, waits for a click, or has neither a browser nor Node to compute it."""


def _with_numbers(fields: dict[str, Any]) -> object:
    return float(fields["$number"]) if "$number" in fields else fields


class FigureWidget(AnyWidget):
    _esm = Path(__file__).with_name("widget.js").read_text("utf-8")
    # Whether the last wait for a browser was in vain. One such wait is enough for all figures.
    _is_alone = False

    view = traitlets.Unicode().tag(sync=True)
    # By attribute: its text, or None for the default, and the revision at which it was set.
    options: "traitlets.Dict[str, tuple[str | None, int]]" = traitlets.Dict().tag(sync=True)

    def __init__(self, view: str, texts: dict[str, str | None]) -> None:
        super().__init__(view=view, options={name: (text, 0) for name, text in texts.items()})
        # What has been set, and what the figure last had. The reader's changes are among those.
        self.texts = dict(texts)
        self._revision = 0
        self._waits = 0
        self._report: Report | None = None
        self._heard_at = 0.0
        # By sender: the number of its latest report, and the parts of it that have come.
        self._arriving: dict[float, tuple[int, dict[int, bytes]]] = {}
        self._changing = Lock()
        self.on_msg(lambda _widget, content, buffers: self._receive(content, buffers))

    def change(self, texts: dict[str, str | None]) -> None:
        with self._changing:
            self._revision += 1
            self._report = None
            self.texts.update(texts)
        self.options = self.options | {name: (text, self._revision) for name, text in texts.items()}

    def wait(self, needs_result: bool = True) -> Report:
        """Returns once the figure has come to rest on the latest options."""
        report = self._report or self._obtain(needs_result)
        if report["error"] is not None:
            raise FigureError(report["error"])
        return report

    def _obtain(self, needs_result: bool) -> Report:
        if self.comm is None:
            raise FigureError("the figure has been closed")
        kernel = getattr(get_ipython(), "kernel", None)
        asks = kernel is not None and not ((FigureWidget._is_alone or is_unattended(kernel)) and has_node())
        if asks and (answer := self._ask(kernel)):
            return answer
        texts = {name: text for name, (text, _revision) in self.options.items() if text is not None}
        try:
            report: Report = json.loads(hand_over(self.view, texts, needs_result), object_hook=_with_numbers)
        except NodeError as error:
            raise FigureError(f"{error}. {NO_ANSWER}" if asks else str(error)) from None
        if needs_result:
            self._take(report)
        return report

    def _ask(self, kernel: Kernel) -> Report | None:
        """None if no browser answers."""
        self._waits += 1
        with listening(kernel, self.model_id, self._receive) as listen:
            self._heard_at = asked_at = time.monotonic()
            self.send({"wait": self._waits})
            while (report := self._report) is None:
                now = time.monotonic()
                if now - self._heard_at > SILENCE_SECONDS:
                    FigureWidget._is_alone = True
                    return None
                # Asking again shows that the browser is still there.
                if now - max(asked_at, self._heard_at) > ASK_SECONDS:
                    self.send({"wait": self._waits})
                    asked_at = now
                listen()
        return report

    def _receive(self, content: dict[str, Any], buffers: list[memoryview]) -> None:
        self._heard_at = time.monotonic()
        FigureWidget._is_alone = False
        if not buffers:
            return
        with self._changing:
            number, parts = self._arriving.get(content["sender"], (0, {}))
            if content["report"] > number:
                number, parts = self._arriving[content["sender"]] = (content["report"], {})
            if content["report"] < number or content["part"] in parts or content["revision"] != self._revision:
                return
            parts[content["part"]] = bytes(buffers[0])
            if len(parts) == content["parts"]:
                self._take(json.loads(b"".join(parts[at] for at in sorted(parts)), object_hook=_with_numbers))

    def _take(self, report: Report | None) -> None:
        """None is a figure that is computing."""
        # For an option that it has refused, a figure reports the default.
        if report and report["error"] is None:
            self.texts.update(report["settings"])
        self._report = report
