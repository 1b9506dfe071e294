"""The keys or the driver by which an object is off in renders at some times and on at others."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..blender import current, versions
from ..blender.apart import Apart
from ..blender.changes import temporarily
from ..store import keyframes, records
from ..store.schema import HOLD, Field

RENDER = "hide_render"
_TARGET = ("data_path", "bone_target", "transform_type", "transform_space", "context_property")


@dataclass(frozen=True)
class Schedule:
    """Two are equal if they hide on the same frames. Keys are a driver that reads the frame."""

    formula: tuple[Any, ...]  # plain values only
    keys: tuple[tuple[float, float], ...]
    reads: tuple[Any, ...] = ()  # data-blocks
    curve: Any = field(default=None, compare=False)  # that of a driver

    def __str__(self) -> str:
        return repr((self.formula, self.keys))


_BY_FRAME = ("frame", (), ())


def of(obj: Any) -> Schedule | None:
    """The artist's own, whatever Growth has done to keep the object hidden."""
    if not (data := obj.animation_data):
        return None
    curve = data.drivers.find(RENDER)
    if curve and not curve.mute and not is_only_a_hold(obj, curve):
        driver, variables = curve.driver, curve.driver.variables
        targets = [target for variable in variables for target in variable.targets]
        inputs = [(variable.name, variable.type) for variable in variables]
        inputs += [tuple(getattr(target, name) for name in _TARGET) for target in targets]
        formula = (
            driver.expression if driver.type == "SCRIPTED" else driver.type,
            tuple(inputs),
            tuple(each.type for each in curve.modifiers if each.name != HOLD),
        )
        keys = _rounded(key.co for key in curve.keyframe_points)
        return Schedule(formula, keys, tuple(target.id for target in targets), curve)
    plays = any(
        c.data_path == RENDER and not (c.mute or c.driver) for c in versions.all_curves(obj)
    )
    keys = _rounded(keyframes.keys_of(obj, RENDER)) if plays else ()
    return Schedule(_BY_FRAME, keys) if keys else None


def is_artists(player: Any) -> bool:
    """Whether a stand-in or a recording has a schedule that it did not get from its originals."""
    own = of(player)
    return bool(own) and str(own) != records.get(player, Field.MIRRORED_SCHEDULE)


def _rounded(keys: Iterable[Any]) -> tuple[tuple[float, float], ...]:
    return tuple((round(frame, 2), round(value, 5)) for frame, value in keys)


def is_only_a_hold(obj: Any, curve: Any) -> bool:
    """Whether Growth added this driver to overrule keys."""
    held = curve.data_path in records.get(obj, Field.HELD_HIDDEN, "").split()
    return held and curve.driver.expression in ("0", "1") and not hold_on(curve)


def hold_on(curve: Any) -> Any:
    """The modifier by which Growth overrules a driver of the artist's."""
    return next((each for each in curve.modifiers if each.name == HOLD), None)


def give(obj: Any, schedule: Schedule) -> None:
    """As a driver, since an action would be taken for the artist's own."""
    if schedule.curve:
        drivers = (obj.animation_data or obj.animation_data_create()).drivers
        curve = drivers.from_existing(src_driver=schedule.curve)
        if hold := hold_on(curve):
            curve.modifiers.remove(hold)
        return
    curve = obj.driver_add(RENDER)
    curve.driver.expression, curve.extrapolation = "frame", "CONSTANT"
    curve.keyframe_points.clear()
    for modifier in list(curve.modifiers):
        curve.modifiers.remove(modifier)
    for key in schedule.keys:
        curve.keyframe_points.insert(*key).interpolation = "CONSTANT"


def shown_on(objects: list[Any], frame: float) -> list[Any]:
    """Less those whose schedule has them off on a frame."""
    scheduled = {obj: schedule for obj in objects if (schedule := of(obj))}
    if not scheduled:
        return objects
    with temporarily() as looking:
        apart = Apart(looking, current.scene())
        probes = {obj: apart.copy_of(obj) for obj in scheduled}
        for obj, probe in probes.items():
            probe.modifiers.clear()
            probe.animation_data_clear()
            give(probe, scheduled[obj])
        graph = apart.graph_at(frame)
        off = {obj for obj, probe in probes.items() if probe.evaluated_get(graph).hide_render}
    return [obj for obj in objects if obj not in off]
