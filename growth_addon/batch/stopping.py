"""Stop on Ctrl+C or a request to terminate, and clean up on the way out."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SHELL_BASE = 128  # a shell reports death by a signal as this plus its number


class Stopped(BaseException):
    def __init__(self, number: int) -> None:
        self.exit_code = _SHELL_BASE + number


@contextmanager
def stoppable() -> Iterator[Callable[[], None]]:
    """Raises `Stopped` at the signal. Blender's importers and exporters swallow exceptions, so
    this also gives a function that raises it again."""
    received: list[int] = []

    def check() -> None:
        if received:
            raise Stopped(received[0])

    def handle(number: int, _frame: Any) -> None:
        received.append(number)
        # A second signal must not cut the cleaning up short.
        if len(received) == 1:
            check()

    before = {number: signal.signal(number, handle) for number in _SIGNALS}
    try:
        yield check
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
