"""All or nothing: a journal of changes to the scene that is played backward on failure."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import bpy

from . import current, parenting

Block = TypeVar("Block", bound=bpy.types.ID)
notices: deque[str] = deque(maxlen=100)  # the latest, until they have been reported
told: set[str] = set()  # of lasting states in the open file
under_way: list[Changes] = []  # while there are any, the scene is not as the artist left it


class Changes:
    """Create and alter through this; destroy only in `on_success`, which cannot be undone.

    What is queued there must be a plain call to Blender with nothing left to work out, so that
    all that can fail has happened before the first thing is destroyed.
    """

    def __init__(self) -> None:
        self._undo, self._altered = ExitStack(), False
        self._created: list[Any] = []
        self._finish: list[Callable[[], object]] = []
        self._doomed: dict[Any, None] = {}
        self._spare: dict[Any, None] = {}
        self._notices: dict[str, None] = {}
        self._lasting: set[str] = set()
        self._tasks: set[Hashable] = set()
        self._names: dict[Any, str] = {}

    def on_failure(self, action: Callable[[], object]) -> None:
        self._altered = True
        self._undo.callback(action)

    def on_success(self, action: Callable[[], object]) -> None:
        self._finish.append(action)

    def delete(self, blocks: Iterable[Any]) -> None:
        """Delete data-blocks last of all and together, since each deletion scans the file."""
        self._doomed |= dict.fromkeys(blocks)

    def delete_if_unused(self, blocks: Iterable[Any]) -> None:
        """Delete those that nothing uses once all else is done."""
        self._spare |= dict.fromkeys(block for block in blocks if block and not block.library)

    def name_last(self, block: Any, name: str) -> None:
        """Give a data-block a name that may be taken by one which is on its way out."""
        self._names[block] = name

    def tell(self, notice: str) -> None:
        """Have the artist told, if all goes well."""
        self._notices[notice] = None

    def tell_once(self, notice: str) -> None:
        """For a state that lasts, and is met on every pass."""
        if notice not in told:
            self.tell(notice)
            self._lasting.add(notice)

    def is_empty(self) -> bool:
        return not (self._altered or self._created or self._finish or self._doomed)

    def is_first(self, task: Hashable) -> bool:
        """Whether a task is new. What it has queued for the end does not show before then."""
        first = task not in self._tasks
        self._tasks.add(task)
        return first

    def is_doomed(self, block: Any) -> bool:
        return block in self._doomed

    def created(self, block: Block) -> Block:
        self._created.append(block)
        return block

    def new_object(self, name: str, data: Any, collections: Iterable[Any] = ()) -> Any:
        obj = self.created(bpy.data.objects.new(name, data))
        for collection in collections:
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

    def set_parent(self, obj: Any, parent: Any, like: Any = None) -> None:
        """Give an object another parent, or none, and leave it where it is.

        `like` is a child of that parent, whose bone, vertices or path it is to hang on as well.
        """
        world = parenting.world_matrix(obj).copy()
        frame = world @ obj.matrix_basis.inverted_safe()
        # Setting the parent resets this matrix, so it is put back last.
        before = obj.matrix_parent_inverse.copy()
        self.on_failure(lambda: setattr(obj, "matrix_parent_inverse", before))
        if not parent:
            self.set(obj, "matrix_basis", world)
        self.set(obj, "parent", parent)
        if like and not parenting.is_plain_child(like):
            for name in ("parent_type", "parent_bone", "parent_vertices"):
                self.set(obj, name, getattr(like, name))
            shown = like.evaluated_get(current.graph())
            obj.matrix_parent_inverse = (
                shown.matrix_local @ shown.matrix_world.inverted_safe() @ frame
            )
        elif parent:
            obj.matrix_parent_inverse = parent.matrix_world.inverted_safe() @ frame

    def keep_selection(self) -> None:
        """Have a failure bring back the selection as it is now."""
        objects = current.layer().objects
        active, selected = objects.active, list(objects.selected)
        self.on_failure(lambda: setattr(objects, "active", active))
        self.on_failure(lambda: select_only(selected))

    def keep_frame(self) -> None:
        """Have a failure bring back the frame. Setting it anew would undo all unkeyed posing."""
        scene = current.scene()
        frame, subframe = scene.frame_current, scene.frame_subframe

        def restore() -> None:
            if (scene.frame_current, scene.frame_subframe) != (frame, subframe):
                scene.frame_set(frame, subframe=subframe)

        self.on_failure(restore)

    def pass_selection(self, heirs: dict[Any, Any]) -> None:
        """Have objects that take the place of others be selected and active as those are."""
        objects = current.layer().objects
        chosen = [heirs.get(obj, obj) for obj in (objects.active, *objects.selected) if obj]
        if not set(chosen).isdisjoint(heirs.values()):
            self.keep_selection()
            _refresh_layer()
            select_only([obj for obj in dict.fromkeys(chosen) if obj.visible_get()])

    @contextmanager
    def attempt(self) -> Iterator[Changes]:
        """Changes that join these if all goes well, and else are undone by themselves."""
        inner = Changes()
        inner._doomed, inner._tasks = dict(self._doomed), set(self._tasks)
        try:
            yield inner
        except BaseException:
            inner.undo()
            raise
        self._undo.push(inner._undo)
        self._altered |= inner._altered
        self._created += inner._created
        self._finish += inner._finish
        self._names |= inner._names
        self._tasks |= inner._tasks
        self._notices |= inner._notices
        self._lasting |= inner._lasting
        self._doomed, self._spare = inner._doomed, self._spare | inner._spare

    def undo(self) -> None:
        self._undo.close()
        _remove(self._created)

    def finish(self) -> None:
        notices.extend(self._notices)
        told.update(self._lasting)
        for action in self._finish:
            action()
        spare = [block for block in self._spare if block not in self._doomed]
        gone = set(self._doomed)
        _remove(list(self._doomed))
        # Deleting one can leave another unused, as a node group does those within it.
        while unused := [block for block in spare if not block.users]:
            spare = [block for block in spare if block.users]
            gone.update(unused)
            _remove(unused)
        for block, name in self._names.items():
            if block not in gone and block.name != name:
                block.name = name


def _remove(blocks: list[Any]) -> None:
    if blocks:
        bpy.data.batch_remove(blocks)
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
    under_way.append(changes := Changes())
    try:
        yield changes
    except BaseException:
        changes.undo()
        raise
    else:
        changes.finish()
    finally:
        under_way.remove(changes)


@contextmanager
def temporarily() -> Iterator[Changes]:
    under_way.append(changes := Changes())
    try:
        yield changes
    finally:
        under_way.remove(changes)
        changes.undo()


def leave_edit_mode(changes: Changes) -> None:
    """Edits reach the mesh only then, and only Object Mode's undo covers new objects."""
    active = current.layer().objects.active
    if active and (mode := active.mode) in ("EDIT", "SCULPT", "PARTICLE_EDIT"):
        bpy.ops.object.mode_set(mode="OBJECT")
        changes.on_failure(lambda: bpy.ops.object.mode_set(mode=mode))
