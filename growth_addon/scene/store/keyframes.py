"""Growth's own keyframes, kept out of the user's actions."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import bpy
import numpy as np

from ..blender import attributes, versions
from ..blender.changes import Changes
from . import records
from .schema import RECORD, Field, Role

Keys = list[tuple[float, float]]  # frame and value
POINTS = ("co", "handle_left", "handle_right")
_LINEAR = 1  # as `foreach_set` takes an interpolation


def animation_of(changes: Changes, owner: Any) -> Any:
    if not owner.animation_data:
        changes.on_failure(owner.animation_data_clear)
    return owner.animation_data or owner.animation_data_create()


def add_linear(changes: Changes, owner: Any, keys_of_path: dict[str, Any]) -> None:
    """Key a data-block by (n, 2) frames and values. If it is animated already, on an NLA track."""
    data = animation_of(changes, owner)
    on_track = bool(data.action or data.nla_tracks)
    action = changes.created(bpy.data.actions.new("Growth"))
    records.stamp(action, Role.ACTION, {Field.ON_TRACK: on_track, Field.FIRST_NAME: action.name})
    curves = versions.prepare_action(action, owner)
    for path, keys in keys_of_path.items():
        _new_curve(curves, path, keys)
    if not on_track:
        changes.on_failure(lambda: setattr(data, "action", None))
        versions.assign_action(data, action)
        return
    track = data.nla_tracks.new()
    changes.on_failure(lambda: data.nla_tracks.remove(track))
    track.name = "Growth"
    strip = track.strips.new("Growth", int(action.frame_range[0]), action)
    versions.assign_action(strip, action)
    strip.use_sync_length = True
    place_strip(strip, *action.frame_range, *action.frame_range)


def is_own(action: Any) -> bool:
    """An unused duplicate, which has the same record, may be another take of the artist's."""
    as_made = records.get(action, Field.FIRST_NAME, action.name) == action.name
    return bool(records.role(action) and (as_made or action.users))


def is_annotated(player: Any) -> bool:
    """Whether an `AnimData` or a strip plays an action with work on it that changes no picture."""
    if not (action := player and player.action):
        return False
    named = {*action.keys()} - {RECORD}
    every = (curve.keyframe_points for curve in versions.curves_of(player))
    return bool(named or action.pose_markers or action.use_frame_range or action.use_cyclic) or any(
        attributes.read_property(keys, "type", 1, np.int32).any() for keys in every
    )


def add_control(changes: Changes, owner: Any, path: str, keys: Keys) -> None:
    """As `add_linear`, but into the active action if that is Growth's, so that the keys show in the
    timeline."""
    data = owner.animation_data
    if not (data and records.role(data.action) == Role.ACTION and versions.curves_of(data)):
        add_linear(changes, owner, {path: keys})
        return
    _make_own(changes, data)
    curves = versions.curves_of(data)
    _new_curve(curves, path, keys)
    changes.on_failure(lambda: curves.remove(curves.find(path)))
    owner.update_tag(refresh={"TIME"})


def remove_control(changes: Changes, owner: Any, path: str) -> None:
    """For this owner alone."""
    for _, player, _ in list(_keyed(owner, path)):
        _make_own(changes, player)
    remove(changes, owner, (path,))


def _new_curve(curves: Any, path: str, keys: Any) -> None:
    name, _, index = path.partition("#")
    curve = curves.new(name, index=int(index or 0))
    curve.keyframe_points.add(len(keys))
    curve.keyframe_points.foreach_set("co", np.asarray(keys, np.float32).ravel())
    curve.keyframe_points.foreach_set("interpolation", [_LINEAR] * len(keys))
    curve.update()


def _make_own(changes: Changes, player: Any) -> None:
    """Duplicates share Growth's action until one of them is retimed."""
    shared = player.action
    if records.role(shared) == Role.ACTION and (_is_shared(shared) or shared.library):
        changes.on_failure(partial(versions.assign_action, player, shared))
        versions.assign_action(player, own := changes.created(shared.copy()))
        records.replace(changes, own, records.fields_of(own) | {Field.FIRST_NAME: own.name})


def place_strip(strip: Any, first: float, last: float, start: float, end: float) -> None:
    """Play an action's frames from `first` to `last` between `start` and `end`."""
    # Each end is held short of the other, so the order depends on the way that the strip moves.
    for _ in range(2):
        strip.action_frame_start, strip.action_frame_end = first, last
    for _ in range(2):
        strip.frame_start_raw, strip.frame_end_raw = start, end
    strip.id_data.update_tag(refresh={"TIME"})


def _players(owner: Any) -> Iterator[tuple[Any, Any]]:
    """The animation data and each NLA strip with its track, those that prevail first."""
    if data := owner.animation_data:
        yield data, None
        for track in reversed(data.nla_tracks):
            yield from ((strip, track) for strip in track.strips)


def _keyed(owner: Any, path: str) -> Iterator[tuple[Any, Any, Any]]:
    """Each F-curve of a path, with what plays it and its NLA track."""
    for player, track in _players(owner):
        for curve in versions.curves_of(player):
            if curve.data_path == path and len(curve.keyframe_points):
                yield curve, player, track


def keys_of(owner: Any, path: str) -> Keys:
    """A path's keys in order, with their frames as they fall in the timeline."""
    found = ((c.keyframe_points, track and player) for c, player, track in _keyed(owner, path))
    return sorted((_in_timeline(strip, k.co.x), k.co.y) for keys, strip in found for k in keys)


def _in_timeline(strip: Any, frame: Any) -> Any:
    return strip.frame_start + (frame - strip.action_frame_start) * strip.scale if strip else frame


def key_frames(owner: Any, path: str) -> list[float]:
    return [frame for frame, _ in keys_of(owner, path)]


def frame_range(owner: Any, path: str) -> tuple[int, int] | None:
    frames = key_frames(owner, path)
    return (round(frames[0]), round(frames[-1])) if frames else None


def runs_on(owner: Any, path: str) -> bool:
    """Whether a path can change outside the frames of its keys."""
    driven = owner.animation_data and owner.animation_data.drivers.find(path)
    return bool(driven) or any(
        len(curve.modifiers) or curve.extrapolation != "CONSTANT" or (track and player.repeat > 1)
        for curve, player, track in _keyed(owner, path)
    )


def is_silenced(owner: Any, path: str) -> bool:
    """Whether it has keys, and the NLA's Solo or its switch keeps them all from playing."""
    data, tracks = owner.animation_data, [track for _, _, track in _keyed(owner, path)]
    if tracks and any(track.is_solo for track in data.nla_tracks):
        return not any(track and track.is_solo for track in tracks)
    return bool(tracks) and all(tracks) and not data.use_nla


def overruled(owner: Any, path: str) -> bool:
    """Whether the user has keyed a path in their action that Growth keyed on its own track."""
    found = list(_keyed(owner, path))
    ours = [player for _, player, _ in found[1:] if records.get(player.action, Field.ON_TRACK)]
    return bool(ours) and found[0][2] is None


def merge_overruled(changes: Changes, owner: Any, path: str) -> None:
    """Move Growth's keys over to join the user's, as they would have with no track."""
    if not overruled(owner, path) or not changes.is_first(("merge", owner, path)):
        return
    (theirs, _, _), *others = _keyed(owner, path)
    for curve, strip, track in others:
        if records.get(strip.action, Field.ON_TRACK):
            taken = {key.co.x for key in theirs.keyframe_points}
            for key in curve.keyframe_points:
                if key.co.x not in taken:
                    insert = partial(theirs.keyframe_points.insert, *key.co)
                    changes.on_success(
                        lambda add=insert, how=key.interpolation: setattr(
                            add(), "interpolation", how
                        )
                    )
            _drop_player(changes, owner, strip, track)


def _is_shared(action: Any) -> bool:
    """Blender 4.3 counts a user too many for the action of a duplicate, so it is asked who."""
    data: Any = bpy.data
    return action.users > 1 and len(data.user_map(subset=[action])[action]) > 1


def retime(changes: Changes, owner: Any, path: str, first: int, last: int) -> None:
    """Stretch a path's keys over other frames, for this owner alone."""
    before = frame_range(owner, path)
    if not before or before == (first, last):
        return
    scale = (last - first) / max(before[1] - before[0], 1)
    for _, player, _ in list(_keyed(owner, path)):
        _make_own(changes, player)
    for curve, player, track in list(_keyed(owner, path)):
        strip, own, placed = track and player, (0.0, 0.0), (0.0, 0.0)
        if strip:
            own = strip.action_frame_start, strip.action_frame_end
            placed = strip.frame_start, strip.frame_end
            changes.on_failure(partial(place_strip, strip, *own, *placed))
        if strip and len(versions.curves_of(strip)) == 1:
            changes.set(strip, "scale", strip.scale * scale)
            place_strip(strip, *own, *(first + (at - before[0]) * scale for at in placed))
            continue
        # Stretching a strip that has other curves would retime those too.
        keys = curve.keyframe_points
        points = np.array([attributes.read_property(keys, name, 2) for name in POINTS])
        changes.on_failure(partial(_move_keys, curve, points.copy()))
        frames = first + (_in_timeline(strip, points[..., 0]) - before[0]) * scale
        points[..., 0] = own[0] + (frames - placed[0]) / (strip.scale if strip else 1)
        _move_keys(curve, points)
        if strip:
            wider = min(own[0], points[0, 0, 0]), max(own[1], points[0, -1, 0])
            place_strip(strip, *wider, *[_in_timeline(strip, frame) for frame in wider])
    owner.update_tag(refresh={"TIME"})


def _move_keys(curve: Any, points: Any) -> None:
    """By the whole curve, since updating it moves its keys in memory."""
    for name, values in zip(POINTS, points, strict=True):
        curve.keyframe_points.foreach_set(name, values.ravel())
    curve.update()


def _drop_player(changes: Changes, owner: Any, player: Any, track: Any) -> None:
    data, action = owner.animation_data, player.action
    if is_annotated(player) and not (_is_shared(action) or action.library):
        records.replace(changes, action, None)
        changes.set(action, "use_fake_user", True)
        changes.tell(
            f'"{action.name}" holds work of yours, so it is kept as an action of your own.'
        )
    if not track:
        changes.on_success(partial(setattr, data, "action", None))
    elif len(track.strips) == 1:
        changes.on_success(partial(data.nla_tracks.remove, track))
    else:
        changes.on_success(partial(track.strips.remove, player))
    changes.delete_if_unused([action])


def remove(changes: Changes, owner: Any, prefixes: tuple[str, ...]) -> None:
    """Take away the keys and drivers whose paths begin so, and whatever that leaves empty."""
    if not (data := owner.animation_data):
        return
    for driver in data.drivers:
        if driver.data_path.startswith(prefixes):
            changes.on_success(partial(data.drivers.remove, driver))
    for player, track in _players(owner):
        action, curves = player.action, versions.curves_of(player)
        doomed = [curve for curve in curves if curve.data_path.startswith(prefixes)]
        if doomed and len(doomed) == len(curves) and records.role(action) == Role.ACTION:
            _drop_player(changes, owner, player, track)
        elif doomed and not _is_shared(action):
            for curve in doomed:
                changes.on_success(partial(curves.remove, curve))
    changes.on_success(
        lambda: (
            (left := owner.animation_data)
            and not (left.action or left.drivers or left.nla_tracks)
            and owner.animation_data_clear()
        )
    )
