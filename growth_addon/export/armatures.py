"""Build an armature with its action, and bind a mesh to it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..core.geometry.arrays import Floats, Ints, group_max, indices, length, pair_keys, unit
from ..core.motion.similarities import continuous, scales_and_quaternions
from ..scene.blender import attributes, current, versions
from ..scene.blender.changes import Changes, select_only, temporarily
from ..scene.store import keyframes

WEIGHT_STEPS = 255  # as glTF may store them
_ROOT = "Root"
_SHORTEST, _LONGEST = 0.02, 0.15  # of the plant's size


@dataclass(frozen=True)
class Bones:
    """Each is (bones, ...), except as marked."""

    names: list[str]
    parents: Ints
    heads: Floats
    directions: Floats
    matrices: Floats  # (frames, bones, 4, 4), which take the finished plant to each frame's
    size: float  # of the plant


def build(changes: Changes, bones: Bones, times: Floats, posable: bool) -> Any:
    """No bone is the child of one that scales, which would shear it or leave it no room to move.

    So a posable rig has a chain of handles that only move and turn, each with a bone that scales.
    In the other kind, every bone hangs on the root.
    """
    data: Any = changes.created(bpy.data.armatures.new("Growth Rig"))
    obj = changes.new_object("Rig", data, [current.scene().collection])
    obj.show_in_front, data.display_type = True, "STICK"
    handles = [f"{name} Handle" for name in bones.names] if posable else bones.names
    parents = bones.parents if posable else np.full(len(handles), -1)
    with temporarily() as editing:
        editing.keep_selection()
        select_only([obj])
        bpy.ops.object.mode_set(mode="EDIT")
        editing.on_failure(lambda: bpy.ops.object.mode_set(mode="OBJECT"))
        _add_bones(data, bones, handles, parents)

    rests = np.array([data.bones[name].matrix_local for name in handles], np.float64)
    posed = bones.matrices @ rests
    scales = scales_and_quaternions(posed)[0]
    posed[..., :3, :3] /= scales[..., None, None]
    from_parent = np.where(
        (parents < 0)[:, None, None], np.eye(4), rests[parents] @ np.linalg.inv(posed[:, parents])
    )
    local = np.linalg.inv(rests) @ from_parent @ posed
    channels = {
        "location": (handles, local[..., :3, 3]),
        "rotation_quaternion": (handles, continuous(scales_and_quaternions(local)[1])),
        "scale": (bones.names, scales[..., None].repeat(3, axis=2)),
    }
    curves = {
        f'pose.bones["{name}"].{channel}#{part}': np.column_stack([times, values[:, index, part]])
        for channel, (names, values) in channels.items()
        for index, name in enumerate(names)
        for part in range(values.shape[2])
    }
    keyframes.add_linear(changes, obj, curves)
    return obj


def _add_bones(data: Any, bones: Bones, handles: list[str], parents: Ints) -> None:
    def add(name: str, head: Floats, span: Floats) -> Any:
        bone = data.edit_bones.new(name)
        bone.head, bone.tail = head, head + span
        return bone

    carried = np.flatnonzero(bones.parents >= 0)
    gaps = length(bones.heads[carried] - bones.heads[bones.parents[carried]])
    lengths = group_max(bones.parents[carried], gaps, len(handles)) / bones.size
    spans = (
        unit(bones.directions + 1e-9) * (lengths.clip(_SHORTEST, _LONGEST) * bones.size)[:, None]
    )
    root = add(_ROOT, np.zeros(3), np.array([0, _LONGEST * bones.size, 0]))
    made = list(map(add, handles, bones.heads, spans))
    for bone, parent in zip(made, parents, strict=True):
        bone.parent = made[parent] if parent >= 0 else root
    if handles != bones.names:
        hidden = data.collections.new("Scaling")
        hidden.is_visible = False
        for handle, bone in zip(made, map(add, bones.names, bones.heads, spans), strict=True):
            bone.parent, handle.use_deform = handle, False
            hidden.assign(bone)


def skin(obj: Any, armature: Any, bones: Bones, influences: Ints, weights: Ints) -> None:
    """Both are (vertices, k). The bone -1 is the root."""
    groups = [obj.vertex_groups.new(name=name) for name in (_ROOT, *bones.names)]
    still = influences[:, 0] < 0
    weights = np.where(still[:, None], WEIGHT_STEPS * (indices(weights.shape[1]) == 0), weights)
    vertices, places = np.nonzero(weights > 0)
    keys = pair_keys(influences[vertices, places] + 1, weights[vertices, places], WEIGHT_STEPS + 1)
    # Blender takes one weight at a time, for any number of vertices.
    order = np.argsort(keys)
    found, starts = np.unique(keys[order], return_index=True)
    for key, run in zip(found.tolist(), np.split(vertices[order], starts[1:]), strict=True):
        group, weight = divmod(key, WEIGHT_STEPS + 1)
        groups[group].add(run.tolist(), weight / WEIGHT_STEPS, "ADD")
    obj.parent, obj.location = armature, (0, 0, 0)
    obj.modifiers.new("Armature", "ARMATURE").object = armature


def retime(armature: Any, change: Callable[[Floats], Floats]) -> None:
    for curve in versions.all_curves(armature):
        keys = attributes.read_property(curve.keyframe_points, "co", 2)
        keys[:, 0] = change(keys[:, 0])
        curve.keyframe_points.foreach_set("co", keys.ravel())
        curve.update()
