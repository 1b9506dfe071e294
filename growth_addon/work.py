"""Long work as a generator of the share that is done. Closing it leaves everything as it was."""

from __future__ import annotations

from collections.abc import Callable, Generator
from typing import TypeVar

Result = TypeVar("Result")
Work = Generator[float, None, Result]
OnProgress = Callable[[float], object]


def finish(work: Work[Result], on_progress: OnProgress | None = None) -> Result:
    try:
        while True:
            done = next(work)
            if on_progress:
                on_progress(done)
    except StopIteration as stop:
        return stop.value
    finally:
        work.close()


def part(work: Work[Result], start: float, end: float) -> Work[Result]:
    """Work that is a stretch of some larger work."""
    try:
        while True:
            yield start + (end - start) * next(work)
    except StopIteration as stop:
        return stop.value
    finally:
        work.close()


def at_once(act: Callable[[], Result]) -> Work[Result]:
    """Work that is too short to have steps."""
    yield 0
    return act()
