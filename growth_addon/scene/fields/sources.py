"""The objects from which a field's wave spreads."""

from __future__ import annotations

import zlib
from typing import Any

import numpy as np

from ..blender import attributes, current, versions
from ..blender.changes import Changes, temporarily
from ..stand_ins import hiding
from ..store import records, schema, stack
from ..store.schema import Input, Role

_WITH_SHAPE = ("MESH", "CURVE", "FONT", "SURFACE", "CURVES")
_MOST_STEPS = 1000  # along a path
_SOLE = 0.03  # of a mesh's height: the band of it that treads on the ground


def _movers(obj: Any) -> list[Any]:
    """The objects whose animation carries it."""
    rigs = [m.object for m in obj.modifiers if m.type == "ARMATURE" and m.object]
    chain = [obj, *rigs, *(c.target for c in obj.constraints if getattr(c, "target", None))]
    for each in chain:
        chain += [each.parent] if each.parent and each.parent not in chain else []
    return chain


def moves(obj: Any) -> bool:
    rigged = any(each.type == "ARMATURE" and versions.all_curves(each) for each in _movers(obj))
    return rigged or stack.mover(obj) is not None


def digest(sources: list[Any], frames: tuple[int, int]) -> str:
    """Changes with any key that moves a source, and with the frames over which it is followed."""
    moving = [obj for obj in sources if moves(obj)]
    total = zlib.crc32(repr((len(sources), len(moving), moving and frames)).encode())
    for curve in (c for obj in moving for each in _movers(obj) for c in versions.all_curves(each)):
        total = zlib.crc32(attributes.read_property(curve.keyframe_points, "co", 2).data, total)
    return f"{total:x}"


def helpers(changes: Changes, sources: list[Any], frames: tuple[int, int]) -> dict[str, Any]:
    """The layout's inputs. Sources that stand still are read live, and the others' paths stored."""
    still, moving = ([obj for obj in sources if moves(obj) == wanted] for wanted in (False, True))
    found: dict[str, Any] = {Input.PATH: _path(changes, moving, frames) if moving else None}
    for name, shaped in ((Input.PLACES, False), (Input.SHAPES, True)):
        own = [obj for obj in still if (obj.type in _WITH_SHAPE) == shaped]
        found[name] = records.helper_collection(changes, f"Growth {name}", own) if own else None
    return found


def _path(changes: Changes, sources: list[Any], frames: tuple[int, int]) -> Any:
    scene, (first, last) = current.scene(), frames
    stretch = scene.render.frame_map_new / scene.render.frame_map_old
    shares, places = np.linspace(0, 1, min(last - first + 1, _MOST_STEPS)), []
    with temporarily() as looking:
        frame, subframe = scene.frame_current, scene.frame_subframe
        looking.on_failure(lambda: scene.frame_set(frame, subframe=subframe))
        hiding.reveal(looking, sources)
        for at in (first + shares * (last - first)) * stretch:
            scene.frame_set(int(at // 1), subframe=at % 1)
            places += [_tread(obj.evaluated_get(current.graph())) for obj in sources]
    columns = {schema.POSITION: np.array(places), schema.PASSED: shares.repeat(len(sources))}
    return records.helper_object(
        changes, Role.BINDING, attributes.point_mesh(changes, "Growth Path", columns)
    )


def _tread(shown: Any) -> Any:
    """The middle of a mesh's lowest part, which for a walker is the foot that is down."""
    if shown.type != "MESH" or not len(shown.data.vertices):
        return np.array(shown.matrix_world.translation)
    points = attributes.transformed(attributes.positions(shown.data), np.array(shown.matrix_world))
    return points[points[:, 2] <= points[:, 2].min() + _SOLE * np.ptp(points[:, 2])].mean(axis=0)
