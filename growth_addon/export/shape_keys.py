"""Bake the live growth to keyframed relative shape keys."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..core.geometry.arrays import Floats
from ..errors import GrowthError
from ..scene import evaluation, removal
from ..scene.blender import attributes, keyframes
from ..scene.blender.changes import Changes, temporarily, transaction
from ..scene.playback import modifiers as playback
from ..scene.playback.growth_nodes import REST
from ..scene.store import records
from ..settings import Values
from .sampling import Baked, Work, baked_size, check_size, evaluated_at, key_frames, play_live


def bake(players: list[Any], values: Values) -> Work[Baked]:
    vertices = sum(len(obj.data.vertices) for obj in players)
    check_size(players[0].name, vertices, values)
    for obj in players:
        _check_bakeable(obj)
    linear = [np.array(obj.matrix_world)[:3, :3] for obj in players]
    with temporarily() as playing:
        play_live(playing, players)
        for obj in players:
            # The user's modifiers will run on the keys, so they must not be in them too.
            for modifier in set(obj.modifiers) - set(playback.own_modifiers(obj)):
                playing.set(modifier, "show_viewport", False)

        def in_world(frame: int) -> Floats:
            return np.concatenate(
                list(map(attributes.transformed, _offsets(frame, players), linear))
            )

        frames, error = yield from key_frames(in_world, _diagonal(players), values)
        poses: dict[int, list[Floats]] = {}
        for frame in frames:
            poses[frame] = _offsets(frame, players)
            yield 0.8 + 0.2 * len(poses) / len(frames)
    keys = sum(any(offsets.any() for offsets in pose) for pose in poses.values())
    with transaction() as changes:
        for index, obj in enumerate(players):
            _swap_in_keys(changes, obj, {frame: pose[index] for frame, pose in poses.items()})
    return Baked(keys, error, baked_size(vertices, keys), values["tolerance"])


def _check_bakeable(obj: Any) -> None:
    if obj.data.users - obj.data.use_fake_user > 1:
        raise GrowthError(
            f'"{obj.name}" shares its mesh, and shape keys would change the other objects too. '
            "Use Object > Relations > Make Single User first."
        )
    if obj.data.shape_keys and not obj.data.shape_keys.use_relative:
        raise GrowthError(
            f'"{obj.name}" has absolute shape keys, which cannot be mixed with relative ones. '
            "Export it to a file instead."
        )


def _diagonal(players: list[Any]) -> float:
    points = [attributes.placed(obj) for obj in players]
    return float(np.linalg.norm(np.ptp(np.concatenate(points), axis=0)))


def _offsets(frame: int, players: list[Any]) -> list[Floats]:
    """What Growth's modifiers add to each mesh; the user's own shape keys are not part of it."""
    offsets: list[Floats] = []
    for obj, shown in zip(players, evaluated_at(frame, players), strict=True):
        follows = len(playback.own_modifiers(obj)) > 1
        rest = attributes.positions(obj.data) if follows else attributes.read(shown.data, REST)
        offsets.append(attributes.positions(shown.data) - rest)
    return offsets


def _swap_in_keys(changes: Changes, obj: Any, poses: dict[int, Floats]) -> None:
    old, had_keys = evaluation.baked_keys(obj), bool(obj.data.shape_keys)
    for key in add_keys(changes, obj, poses):
        key.slider_max = evaluation.BAKED_MARK
    block = obj.data.shape_keys
    made_basis = not had_keys or records.get(block, "made_basis", False)
    records.update(changes, block, made_basis=made_basis)
    changes.on_success(lambda: removal.remove_keys(obj, old))
    for modifier in playback.own_modifiers(obj):
        changes.set(modifier, "show_viewport", False)
        changes.set(modifier, "show_render", False)


def add_keys(changes: Changes, obj: Any, poses: dict[int, Floats]) -> list[Any]:
    """A key for each frame's offsets, fading in from the frame before and out to the next."""
    active = obj.active_shape_key_index
    changes.on_failure(lambda: setattr(obj, "active_shape_key_index", active))
    if not obj.data.shape_keys:
        obj.shape_key_add(name="Basis")
        changes.on_failure(obj.shape_key_clear)
    block, frames = obj.data.shape_keys, list(poses)
    basis = attributes.read_property(block.reference_key.points, "co", 3)
    keys, curves = list[Any](), dict[str, keyframes.Keys]()
    for index, (frame, offsets) in enumerate(poses.items()):
        if offsets.any() or (frame == frames[-1] and not keys):
            key = obj.shape_key_add(name=f"Growth {frame}", from_mix=False)
            changes.on_failure(lambda key=key: obj.shape_key_remove(key))
            key.value = 0
            key.points.foreach_set("co", np.ascontiguousarray(basis + offsets, np.float32).ravel())
            around = frames[max(index - 1, 0) : index + 2]
            curves[key.path_from_id("value")] = [(at, float(at == frame)) for at in around]
            keys.append(key)
    keyframes.add_linear(changes, block, curves)
    return keys
