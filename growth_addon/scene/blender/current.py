"""The scene, view layer and evaluation at hand. Blender's type stubs do not describe these."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

_elsewhere: list[Callable[[], Any]] = []


def scene() -> Any:
    return bpy.context.scene


def layer() -> Any:
    return bpy.context.view_layer


def graph() -> Any:
    """The dependency graph, brought up to date."""
    return _elsewhere[-1]() if _elsewhere else bpy.context.evaluated_depsgraph_get()


@contextmanager
def evaluating(other_graph: Callable[[], Any]) -> Iterator[None]:
    """Have `graph` give another for a while."""
    _elsewhere.append(other_graph)
    try:
        yield
    finally:
        _elsewhere.pop()


def objects_in_scenes() -> dict[Any, None]:
    """The objects of every scene, as an ordered set."""
    return dict.fromkeys(obj for scene in bpy.data.scenes for obj in scene.objects)
