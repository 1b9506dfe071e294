"""The objects from which a field's wave spreads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object

from ..blender import attributes, current, versions
from ..blender.apart import Apart
from ..blender.changes import Changes, temporarily
from ..stand_ins import hiding
from ..store import derived, digests, records, schema, stack
from ..store.schema import Input, Role

_WITH_SHAPE = ("MESH", "CURVE", "FONT", "SURFACE", "CURVES")
_MOST_STEPS = 1000  # along a path
_SOLE = 0.03  # of a mesh's height: the band of it that treads on the ground


def _is_posed(obj: Any) -> bool:
    """Whether an animated armature carries or bends it."""
    rigs = [m.object for m in obj.modifiers if m.type == "ARMATURE" and m.object]
    chain = [obj, *rigs, *(c.target for c in obj.constraints if getattr(c, "target", None))]
    for each in chain:
        chain += [each.parent] if each.parent and each.parent not in chain else []
    return any(each.type == "ARMATURE" and versions.all_curves(each) for each in chain)


def _is_simulated(objects: list[Any]) -> bool:
    return any(getattr(stack.mover(obj), "rigid_body", None) for obj in objects)


class Sources:
    """Those that stand still are read live, and of those that move the path is stored.

    `ground` is None for a field of format 2, whose wave knows nothing of a moving ground.
    """

    def __init__(
        self, objects: list[Any], ground: Any, frames: tuple[int, int], scene: Any
    ) -> None:
        self._ground, self._frames, self._scene = ground, frames, scene
        movers = {obj: obj if _is_posed(obj) else stack.mover(obj) for obj in objects}
        carrier = stack.mover(ground)
        self._carried = bool(carrier and objects) and set(movers.values()) == {carrier}
        self._moving = [obj for obj in objects if movers[obj] and not self._carried]
        self._still = [obj for obj in objects if obj not in self._moving]

    def fingerprint(self, named: Iterable[Any]) -> derived.ArtistsData:
        carrier = [self._ground] * bool(self._ground and self._moving)
        world = self._scene.rigidbody_world if _is_simulated([*self._moving, *carrier]) else None
        bodies = [world.collection] if world and world.collection else []
        taken = derived.ArtistsData([*self._moving, *carrier, *bodies], named)
        if world:
            gravity = self._scene.use_gravity and self._scene.gravity[:]
            taken.note("physics", "", (gravity, digests.settings_of(world)))
        render = self._scene.render
        timing = self._moving and (self._frames, render.frame_map_old, render.frame_map_new)
        taken.note("sources", "", (self._carried, len(self._moving), timing))
        taken.note_blocks("still", self._still)
        return taken

    def helpers(self, changes: Changes, survey: Any) -> dict[str, Any]:
        """The layout's inputs."""
        found: dict[str, Any] = {Input.PATH: self._path(changes, survey) if self._moving else None}
        for name, shaped in ((Input.PLACES, False), (Input.SHAPES, True)):
            own = [obj for obj in self._still if (obj.type in _WITH_SHAPE) == shaped]
            found[name] = records.helper_collection(changes, f"Growth {name}", own) if own else None
        return found | ({Input.CARRIED: self._carried} if self._ground else {})

    def _path(self, changes: Changes, survey: Any) -> Any:
        """Where they pass over the ground, as that lay when it was surveyed."""
        (first, last), render = self._frames, self._scene.render
        shares, places = np.linspace(0, 1, min(last - first + 1, _MOST_STEPS)), []
        ground = self._ground if stack.mover(self._ground) else None
        with temporarily() as looking:
            objects, graph_at = self._stage(looking, [*self._moving, *filter(None, [ground])])
            for at in (
                (first + shares * (last - first)) * render.frame_map_new / render.frame_map_old
            ):
                graph = graph_at(at)
                shown = [obj.evaluated_get(graph) for obj in objects]
                back = (
                    survey.matrix_basis @ shown.pop().matrix_world.inverted_safe()
                    if ground
                    else np.eye(4)
                )
                places += [
                    attributes.transformed(np.array(list(map(_tread, shown))), np.array(back))
                ]
        columns = {
            schema.POSITION: np.concatenate(places),
            schema.PASSED: shares.repeat(len(self._moving)),
        }
        mesh = attributes.point_mesh(changes, "Growth Path", columns)
        return records.helper_object(changes, Role.BINDING, mesh)

    def _stage(self, changes: Changes, objects: list[Any]) -> tuple[list[Object], Any]:
        """The objects to evaluate, and a function from a frame to their dependency graph."""
        if not _is_simulated(objects):
            apart = Apart(changes, self._scene)
            return list(map(apart.copy_of, objects)), apart.graph_at
        # A rigid body is simulated only in the scene that the artist works in.
        changes.keep_frame()
        hiding.reveal(changes, objects)

        def graph_at(frame: float) -> Any:
            current.scene().frame_set(int(frame // 1), subframe=frame % 1)
            return current.graph()

        return objects, graph_at


def _tread(shown: Any) -> Any:
    """The middle of a mesh's lowest part, which for a walker is the foot that is down."""
    if shown.type != "MESH" or not len(shown.data.vertices):
        return np.array(shown.matrix_world.translation)
    points = attributes.transformed(attributes.positions(shown.data), np.array(shown.matrix_world))
    return points[points[:, 2] <= points[:, 2].min() + _SOLE * np.ptp(points[:, 2])].mean(axis=0)
