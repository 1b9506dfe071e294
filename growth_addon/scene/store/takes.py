"""Copy the animation of some properties to another object, with its strips and drivers."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ..blender import attributes, versions
from ..blender.changes import Changes
from . import keyframes, records
from .schema import Field, Role

# In this order, since Blender works out a strip's length from the first few.
_STRIP = ("scale", "repeat", "use_reverse", "mute", "blend_type", "extrapolation", "blend_in",
          "blend_out", "use_animated_influence", "influence", "use_animated_time",
          "use_animated_time_cyclic")  # fmt: skip
_KEY_KINDS = ("interpolation", "easing", "handle_left_type", "handle_right_type")
_FAR = 10_000  # frames that a strip goes on beyond its keys, where a curve does


def copy(changes: Changes, source: Any, owner: Any, paths: dict[str, str]) -> None:
    """`paths` gives the owner's path for each of the source's."""
    if not (theirs := source.animation_data):
        return
    own = keyframes.animation_of(changes, owner)
    for driver in (each for each in theirs.drivers if each.data_path in paths):
        (curve := own.drivers.from_existing(src_driver=driver)).data_path = paths[driver.data_path]
        changes.on_failure(partial(own.drivers.remove, curve))
    has_solo = any(track.is_solo for track in theirs.nla_tracks)
    for track in theirs.nla_tracks:
        if strips := [strip for strip in track.strips if _plays(strip, paths)]:
            new = _new_track(changes, own, track.name)
            new.mute = (not track.is_solo if has_solo else track.mute) or not theirs.use_nla
            for strip in strips:
                _copy_strip(strip, new, _action_of(changes, strip, paths))
                if len(strip.modifiers):  # Python cannot make these
                    changes.tell(
                        f'Give "{strip.name}" on "{owner.name}" its strip modifiers again.'
                    )
    if not _plays(theirs, paths):
        return
    action = _action_of(changes, theirs, paths)
    if own.action:
        records.update(changes, action, {Field.ON_TRACK: True})
        strip = _new_track(changes, own, "Growth").strips.new("Growth", 0, action)
        versions.play_like(strip, action, theirs)
        (first, last), far = action.frame_range, any(keyframes.runs_on(source, p) for p in paths)
        frames = first - _FAR * far, last + _FAR * far
        keyframes.place_strip(strip, *frames, *frames)
    else:
        changes.on_failure(partial(setattr, own, "action", None))
        versions.play_like(own, action, theirs)


def _plays(player: Any, paths: dict[str, str]) -> bool:
    return any(curve.data_path in paths for curve in versions.curves_of(player))


def _action_of(changes: Changes, player: Any, paths: dict[str, str]) -> Any:
    """A copy that holds only the curves of the paths."""
    action = changes.created(player.action.copy())
    action.use_fake_user = False
    on_track = records.get(action, Field.ON_TRACK)
    records.stamp(action, Role.ACTION, {Field.ON_TRACK: on_track, Field.FIRST_NAME: action.name})
    curves = versions.curves_of(player, action)
    for curve in list(curves):
        if curve.data_path in paths:
            curve.data_path = paths[curve.data_path]
        else:
            curves.remove(curve)
    return action


def _new_track(changes: Changes, data: Any, name: str) -> Any:
    (track := data.nla_tracks.new()).name = name
    changes.on_failure(partial(data.nla_tracks.remove, track))
    return track


def _copy_strip(strip: Any, track: Any, action: Any) -> None:
    own = track.strips.new(strip.name, int(strip.frame_start) + 1, action)
    versions.play_like(own, action, strip)
    played = strip.action_frame_start, strip.action_frame_end
    keyframes.place_strip(own, *played, strip.frame_start, strip.frame_end)
    for name in _STRIP:
        setattr(own, name, getattr(strip, name))
    keyframes.place_strip(own, *played, strip.frame_start, strip.frame_end)
    for curve in strip.fcurves:  # its own time and influence
        if copied := own.fcurves.find(curve.data_path):
            _copy_keys(curve.keyframe_points, copied.keyframe_points)
            copied.update()


def _copy_keys(keys: Any, own: Any) -> None:
    own.clear()
    own.add(len(keys))
    for name in _KEY_KINDS:
        own.foreach_set(name, attributes.read_property(keys, name, 1, np.int32))
    for name in keyframes.POINTS:
        own.foreach_set(name, attributes.read_property(keys, name, 2).ravel())
