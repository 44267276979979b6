"""Hearing the browser in the middle of a cell. By itself, a kernel takes no message until its cells have run."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import Any

from jupyter_ui_poll import ui_events

# ipykernel's, and typed by neither of its versions.
Kernel = Any
Receiver = Callable[[dict[str, Any], list[memoryview]], None]

REST_SECONDS = 0.02
MESSAGES_AT_ONCE = 10


def is_unattended(kernel: Kernel) -> bool:
    """Whether the cell was sent by a program such as nbconvert, which says that nobody is there to type."""
    request = kernel.get_parent() if hasattr(kernel, "get_parent") else {}
    return request.get("content", {}).get("allow_stdin") is False


@contextmanager
def _overhearing(kernel: Kernel, comm_id: str, receive: Receiver) -> Iterator[None]:
    """ipykernel 7 queues messages from a thread of its own. This reads them there, and leaves the queue as it was."""
    session, stream, enqueue = kernel.session, kernel.shell_stream, kernel.shell_channel_thread_main

    async def overhear(frames: list[object]) -> None:
        try:
            _sender, parts = session.feed_identities(frames, copy=False)
            message = session.deserialize(parts, content=False, copy=False)
            content = session.unpack(message["content"]) if message["msg_type"] == "comm_msg" else {}
            if content.get("comm_id") == comm_id and content["data"]["method"] == "custom":
                receive(content["data"]["content"], message["buffers"])
        finally:
            await enqueue(frames)

    started = Event()
    stream.io_loop.add_callback(stream.on_recv, overhear, copy=False)
    stream.io_loop.add_callback(started.set)
    try:
        started.wait()
        yield
    finally:
        stream.io_loop.add_callback(stream.on_recv, enqueue, copy=False)


@contextmanager
def listening(kernel: Kernel, comm_id: str, receive: Receiver) -> Iterator[Callable[[], None]]:
    """Gives a function that waits a moment, in which a widget's messages can arrive. They may come again later."""

    def rest() -> None:
        time.sleep(REST_SECONDS)

    if getattr(kernel, "shell_channel_thread", None):
        with _overhearing(kernel, comm_id, receive):
            yield rest
    elif hasattr(kernel, "do_one_iteration"):
        with ui_events() as poll:

            def poll_and_rest() -> None:
                poll(MESSAGES_AT_ONCE)
                rest()

            yield poll_and_rest
    else:
        yield rest
