"""A field or a shader has one Progress for each plant, which runs through all of its clocks."""

from __future__ import annotations

from typing import Any

from ...settings import CLOCKS, Values
from ..blender import versions
from . import controls, keyframes
from .schema import CONTROLS, RAMPS


def whole_frames(values: Values) -> tuple[int, int]:
    """From the start of the growth until the last clock stops."""
    ends = (values[name][1] for name in CLOCKS.values() if values[name])
    return values["frame_start"], max([values["frame_end"], *ends])


def ramp_inputs(modifier: Any, values: Values) -> dict[str, Any]:
    """The inputs that play a plant's keys within those frames, straight from first key to last."""
    first, last = whole_frames(values)
    inputs: dict[str, Any] = {}
    for name, path in controls.timed_paths(modifier).items():
        inputs[RAMPS[name]] = (0.0, 0.0, 0.0)
        if name == "progress":
            inputs[RAMPS[name]] = (0.0, (last - values["frame_end"]) / max(last - first, 1), 0.0)
        elif keys := keyframes.keys_of(modifier.id_data, path):
            (start, low), (end, high) = keys[0], keys[-1]
            shares = ((start - first) / max(last - first, 1), (last - end) / max(last - first, 1))
            inputs[RAMPS[name]], inputs[CONTROLS[name].label] = (*shares, high - low), high
    return inputs


def is_straight(modifier: Any, name: str) -> bool:
    """Whether a control is a clock whose keys such a ramp plays in full."""
    path, obj = controls.timed_paths(modifier).get(name), modifier.id_data
    return bool(
        path and len(keyframes.keys_of(obj, path)) <= 2 and not keyframes.runs_on(obj, path)
    )


def ramps_on(modifier: Any) -> dict[str, Any]:
    """Those that a plant's poses were given."""
    own = (name for name in RAMPS.values() if versions.has_input(modifier, name))
    return {name: versions.get_input(modifier, name) for name in own}
