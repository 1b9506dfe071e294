"""The live settings as inputs of the Growth modifier, and the Progress keys."""

from __future__ import annotations

from typing import Any

from ...errors import GrowthError
from ...settings import CLOCKS, Setting, Values
from ..blender import drivers, versions
from ..blender.changes import Changes
from . import keyframes, records
from .schema import CONTROLS, STYLE_SWITCHES, Field

DRIVEN = [*(setting.label for setting in CONTROLS.values()), *STYLE_SWITCHES.values()]


def set_input(changes: Changes, modifier: Any, name: Any, value: Any) -> None:
    if (before := versions.get_input(modifier, name)) != value:
        changes.on_failure(lambda: versions.set_input(modifier, name, before))
        versions.set_input(modifier, name, value)


def value_of(modifier: Any, setting: Setting) -> Any:
    """A node group of an earlier release may lack the setting."""
    known = versions.has_input(modifier, setting.label)
    return versions.get_input(modifier, setting.label) if known else setting.before


def is_keyed(modifier: Any, name: str) -> bool:
    """Whether an input has keys or a driver."""
    path = versions.has_input(modifier, name) and versions.input_path(modifier, name)
    return any(curve.data_path == path for curve in versions.all_curves(modifier.id_data))


def progress_path(modifier: Any) -> str:
    return versions.input_path(modifier, CONTROLS["progress"].label)


def timed_paths(modifier: Any) -> dict[str, str]:
    """Those of Progress and of the clocks that the modifier has, by their names in the API."""
    own = (n for n in ("progress", *CLOCKS) if versions.has_input(modifier, CONTROLS[n].label))
    return {name: versions.input_path(modifier, CONTROLS[name].label) for name in own}


def write(changes: Changes, modifier: Any, values: Values) -> None:
    """Apply the live settings among `values`."""
    for name in CONTROLS.keys() & values.keys():
        if versions.has_input(modifier, CONTROLS[name].label):
            set_input(changes, modifier, CONTROLS[name].label, values[name])
    wanted = auto_style(modifier.id_data) if values.get("style") == "AUTO" else values.get("style")
    for style, switch in STYLE_SWITCHES.items() if wanted else ():
        set_input(changes, modifier, switch, wanted == style)


def auto_style(lead: Any) -> str:
    return records.get(lead, Field.AUTO_STYLE, "EXTEND")


def read(modifier: Any, stored: Values) -> Values:
    """The live settings that the modifier has, and the frames of those that have keys."""
    values = {
        name: versions.get_input(modifier, setting.label)
        for name, setting in CONTROLS.items()
        if versions.has_input(modifier, setting.label)
    }
    if not versions.has_input(modifier, CONTROLS["progress"].label):
        return values
    if stored["style"] != "AUTO" or style_of(modifier) != auto_style(modifier.id_data):
        values["style"] = style_of(modifier)
    for name, path in timed_paths(modifier).items():
        frames = keyframes.frame_range(modifier.id_data, path)
        if name in CLOCKS:
            values[CLOCKS[name]] = frames or ()
        elif frames:
            values["frame_start"], values["frame_end"] = frames
    return values


def lacking(modifier: Any, values: Values) -> list[str]:
    """The settings that are in use, and that a node group of an earlier release does not have."""
    return [
        name
        for name, setting in CONTROLS.items()
        if (values[name] != setting.before or values.get(CLOCKS.get(name, "")))
        and not versions.has_input(modifier, setting.label)
    ]


def style_of(modifier: Any) -> str:
    switches = (
        item for item in reversed(STYLE_SWITCHES.items()) if versions.has_input(modifier, item[1])
    )
    return next((style for style, name in switches if versions.get_input(modifier, name)), "EXTEND")


def never_shows(modifier: Any) -> bool:
    """Whether Progress has lost its keys while it was 0. At another value, that may be meant."""
    label = CONTROLS["progress"].label
    return not is_keyed(modifier, label) and not versions.get_input(modifier, label)


def set_frames(
    changes: Changes, modifier: Any, first: int, last: int, name: str = "progress"
) -> None:
    """Stretch the keys of Progress or of a clock over these frames, or make two."""
    obj, path = modifier.id_data, timed_paths(modifier)[name]
    if first >= last:
        raise GrowthError(
            f'"{obj.name}" would grow from frame {first} to frame {last}. '
            "Set an end frame after the start frame."
        )
    if keyframes.frame_range(obj, path):
        keyframes.retime(changes, obj, path, first, last)
    else:
        keyframes.add_control(changes, obj, path, [(first, 0), (last, 1)])


def set_clock_frames(changes: Changes, modifier: Any, given: Values) -> None:
    """A clock that is given no frames loses its keys, and then holds nothing back."""
    for name, path in timed_paths(modifier).items():
        frames = given.get(CLOCKS.get(name, ""))
        if frames is None or frames == (keyframes.frame_range(modifier.id_data, path) or ()):
            continue
        if frames:
            set_frames(changes, modifier, frames[0], frames[1], name)
        else:
            keyframes.remove_control(changes, modifier.id_data, path)
            set_input(changes, modifier, CONTROLS[name].label, given.get(name, 1.0))


def overruled_paths(modifier: Any) -> list[str]:
    paths = timed_paths(modifier).values()
    return [path for path in paths if keyframes.overruled(modifier.id_data, path)]


def merge_overruled(changes: Changes, modifier: Any) -> None:
    for path in overruled_paths(modifier):
        keyframes.merge_overruled(changes, modifier.id_data, path)


def drive(changes: Changes, follower: Any, lead: Any, names: list[str] = DRIVEN) -> None:
    """Have one modifier's controls follow another's."""
    obj = follower.id_data
    keyframes.animation_of(changes, obj)
    for name in names:
        if not (versions.has_input(follower, name) and versions.has_input(lead, name)):
            continue
        path = versions.input_path(follower, name)
        curve = obj.driver_add(path)
        changes.on_failure(lambda path=path: obj.driver_remove(path))
        drivers.pass_on(curve, lead.id_data, versions.input_path(lead, name))
