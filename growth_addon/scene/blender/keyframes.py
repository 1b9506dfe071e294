"""Growth's own keyframes, kept out of the user's actions."""

from __future__ import annotations

from typing import Any

import bpy

from ..store import records
from . import versions
from .changes import Changes

Keys = list[tuple[float, float]]  # frame and value


def animation_of(changes: Changes, owner: Any) -> Any:
    if not owner.animation_data:
        changes.on_failure(owner.animation_data_clear)
    return owner.animation_data or owner.animation_data_create()


def add_linear(changes: Changes, owner: Any, keys_of_path: dict[str, Keys]) -> None:
    """Key an object or a shape key block. If it is animated already, the keys get an NLA track."""
    action = changes.created(bpy.data.actions.new("Growth"))
    records.stamp(action, "ACTION")
    curves = versions.prepare_action(action, owner)
    for path, keys in keys_of_path.items():
        curve = curves.new(path)
        for frame, value in keys:
            curve.keyframe_points.insert(frame, value).interpolation = "LINEAR"
    data = animation_of(changes, owner)
    if not data.action and not data.nla_tracks:
        changes.on_failure(lambda: setattr(data, "action", None))
        versions.assign_action(data, action)
        return
    track = data.nla_tracks.new()
    changes.on_failure(lambda: data.nla_tracks.remove(track))
    track.name = "Growth"
    _lay_strip(track, action)


def _lay_strip(track: Any, action: Any) -> None:
    strip = track.strips.new("Growth", round(action.frame_range[0]), action)
    versions.assign_action(strip, action)
    strip.use_sync_length = True


def _own_tracks(data: Any) -> list[Any]:
    tracks = [track for track in data.nla_tracks if len(track.strips) == 1]
    return [track for track in tracks if records.role(track.strips[0].action) == "ACTION"]


def _find(owner: Any, path: str) -> tuple[Any, Any, Any]:
    """The F-curve in force for a path, with what plays it and its NLA track."""
    if data := owner.animation_data:
        for player, track in [(data, None), *((t.strips[0], t) for t in _own_tracks(data))]:
            for curve in versions.curves_of(player):
                if curve.data_path == path and len(curve.keyframe_points):
                    return curve, player, track
    return None, None, None


def adopt(owner: Any) -> None:
    """Once the user keys a path of ours in their own action, that overrules our NLA track.

    Our keys then move over to join theirs, as they would have if there had been no track.
    """
    data = owner.animation_data
    theirs = {curve.data_path: curve for curve in versions.curves_of(data)}
    for track in _own_tracks(data) if theirs else ():
        action, ours = track.strips[0].action, list(versions.curves_of(track.strips[0]))
        if len(ours) == 1 and (curve := theirs.get(ours[0].data_path)):
            taken = {key.co.x for key in curve.keyframe_points}
            for key in ours[0].keyframe_points:
                if key.co.x not in taken:
                    curve.keyframe_points.insert(*key.co).interpolation = key.interpolation
            data.nla_tracks.remove(track)
            if not action.users:
                bpy.data.actions.remove(action)


def frame_range(owner: Any, path: str) -> tuple[int, int] | None:
    curve = _find(owner, path)[0]
    if not curve:
        return None
    first, last = (round(curve.keyframe_points[place].co.x) for place in (0, -1))
    return first, last


def retime(changes: Changes, owner: Any, path: str, first: int, last: int) -> None:
    """Stretch a path's keys over other frames, for this owner alone."""
    curve, player, track = _find(owner, path)
    before = frame_range(owner, path)
    if not before or before == (first, last):
        return
    if player.action.users > 1 and records.role(player.action) == "ACTION":
        shared = player.action
        versions.assign_action(player, changes.created(shared.copy()))
        changes.on_failure(lambda: versions.assign_action(_find(owner, path)[1], shared))
        curve = _find(owner, path)[0]
    changes.on_failure(lambda: retime(Changes(), owner, path, *before))
    scale = (last - first) / max(before[1] - before[0], 1)
    for key in curve.keyframe_points:
        for point in (key.co, key.handle_left, key.handle_right):
            point.x = first + (point.x - before[0]) * scale
    curve.update()
    if track:
        action = player.action
        track.strips.remove(player)
        _lay_strip(track, action)
    owner.update_tag(refresh={"TIME"})


def remove(owner: Any, prefixes: tuple[str, ...]) -> None:
    """Take away the keys and drivers whose paths begin so, and whatever that leaves empty."""
    if not (data := owner.animation_data):
        return
    for driver in [driver for driver in data.drivers if driver.data_path.startswith(prefixes)]:
        data.drivers.remove(driver)
    for player, track in [(data, None), *((t.strips[0], t) for t in _own_tracks(data))]:
        action, curves = player.action, versions.curves_of(player)
        doomed = [curve for curve in curves if curve.data_path.startswith(prefixes)]
        if doomed and len(doomed) == len(curves) and records.role(action) == "ACTION":
            if track:
                data.nla_tracks.remove(track)
            else:
                data.action = None
            if action.users == action.use_fake_user:
                bpy.data.actions.remove(action)
        elif doomed and action.users - action.use_fake_user == 1:
            for curve in doomed:
                curves.remove(curve)
    if not (data.action or data.drivers or data.nla_tracks):
        owner.animation_data_clear()
