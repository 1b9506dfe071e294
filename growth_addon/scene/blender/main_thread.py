"""Have the main thread do a step for another, which waits.

A render in the window calls its handlers from a thread of its own, while the interface goes on
reading the file. Only the main thread may change that, or register a timer.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue

import bpy

_POLL = 0.02  # seconds
# The main thread may itself be waiting for the render to end, as when Blender quits.
_PATIENCE = 10
_requests: SimpleQueue[tuple[Callable[[], object], Future[object]]] = SimpleQueue()


def is_current() -> bool:
    return threading.current_thread() is threading.main_thread()


def run(step: Callable[[], object]) -> None:
    if is_current():
        step()
        return
    _requests.put((step, done := Future[object]()))
    if wait([done], _PATIENCE).done or not done.cancel():
        done.result()


def _serve() -> float:
    while not _requests.empty():
        step, done = _requests.get()
        try:
            if done.set_running_or_notify_cancel():
                done.set_result(step())
        except Exception as error:  # raised again in the thread that asked
            done.set_exception(error)
    return _POLL


def start_serving() -> None:
    if not (bpy.app.background or bpy.app.timers.is_registered(_serve)):
        bpy.app.timers.register(_serve, persistent=True)


def stop_serving() -> None:
    if bpy.app.timers.is_registered(_serve):
        bpy.app.timers.unregister(_serve)
