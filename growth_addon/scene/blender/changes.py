"""All or nothing: a journal of changes to the scene that is played backward on failure."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import bpy

from . import current

Block = TypeVar("Block", bound=bpy.types.ID)


class Changes:
    """Create and alter through this; destroy only in `on_success`, which cannot be undone."""

    def __init__(self) -> None:
        self._undo = ExitStack()
        self._finish: list[Callable[[], object]] = []

    def on_failure(self, action: Callable[[], object]) -> None:
        self._undo.callback(action)

    def on_success(self, action: Callable[[], object]) -> None:
        self._finish.append(action)

    def created(self, block: Block) -> Block:
        self.on_failure(lambda: bpy.data.batch_remove([block]))
        return block

    def new_object(self, name: str, data: Any, collection: Any = None) -> bpy.types.Object:
        obj = self.created(bpy.data.objects.new(name, data))
        if collection:
            collection.objects.link(obj)
        return obj

    def new_modifier(self, obj: bpy.types.Object, name: str, kind: Any) -> Any:
        modifiers: Any = obj.modifiers
        active, modifier = modifiers.active, modifiers.new(name, kind)
        self.on_failure(lambda: setattr(modifiers, "active", active))
        self.on_failure(lambda: modifiers.remove(modifier))
        return modifier

    def set(self, owner: Any, name: str, value: Any) -> None:
        before = getattr(owner, name)
        before = before.copy() if hasattr(before, "is_frozen") else before
        if before != value:
            self.on_failure(lambda: setattr(owner, name, before))
            setattr(owner, name, value)

    def keep_selection(self) -> None:
        """Have a failure bring back the selection as it is now."""
        objects = current.layer().objects
        active, selected = objects.active, list(objects.selected)
        self.on_failure(lambda: setattr(objects, "active", active))
        self.on_failure(lambda: select_only(selected))

    def undo(self) -> None:
        self._undo.close()
        _refresh_layer()

    def finish(self) -> None:
        for action in self._finish:
            action()
        _refresh_layer()


def select_only(chosen: list[bpy.types.Object]) -> None:
    _refresh_layer()
    objects = current.layer().objects
    for obj in set(objects.selected) - set(chosen):
        obj.select_set(False)
    for obj in chosen:
        obj.select_set(True)
    objects.active = chosen[0] if chosen else None


def _refresh_layer() -> None:
    """A view layer lists deleted objects as None until its active object is asked for."""
    _ = current.layer().objects.active


@contextmanager
def transaction() -> Iterator[Changes]:
    changes = Changes()
    try:
        yield changes
    except BaseException:
        changes.undo()
        raise
    changes.finish()


@contextmanager
def temporarily() -> Iterator[Changes]:
    changes = Changes()
    try:
        yield changes
    finally:
        changes.undo()


def leave_edit_mode(changes: Changes) -> None:
    """Edits reach the mesh only then, and only Object Mode's undo covers new objects."""
    active = current.layer().objects.active
    if active and (mode := active.mode) in ("EDIT", "SCULPT"):
        bpy.ops.object.mode_set(mode="OBJECT")
        changes.on_failure(lambda: bpy.ops.object.mode_set(mode=mode))
