"""Settings as Blender properties. The panel's hold nothing: they read and write the plant."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import bpy

from .. import api
from ..scene.blender import current
from ..scene.fields import handle
from ..scene.fields.handle import Scattered
from ..scene.store import records
from ..scene.store.plants import Plant, lead_of
from ..scene.store.stored_settings import settings_of
from ..settings import CLOCKS, FIELD_SETTINGS, SETTINGS, Setting, Values

_PENDING = "growth_pending"  # on the scene: settings chosen before there is a plant
# A setter cannot report, so the panel shows its last complaint.
complaint: list[str] = []


def active_plant() -> Plant | None:
    lead = lead_of(current.layer().objects.active)
    return Plant(lead) if lead else None


def active_field() -> Scattered | None:
    return handle.field_of(current.layer().objects.active)


def pending() -> Values:
    return json.loads(current.scene().get(_PENDING, "{}"))


def clear_pending() -> None:
    current.scene().pop(_PENDING, None)


def shown_settings() -> Values:
    plant = active_plant()
    return settings_of(plant) | ({} if plant else pending())


@contextmanager
def complaining() -> Iterator[None]:
    complaint.clear()
    try:
        yield
    except api.GrowthError as error:
        complaint.append(str(error))


def change(name: str, value: Any) -> None:
    if not (plant := active_plant()):
        complaint.clear()
        current.scene()[_PENDING] = json.dumps(pending() | {name: value})
        return
    with complaining():
        api.configure(plant.lead, **{name: value})
        # A switch that is about what the panel has just said acts at once.
        if name == "grow_supports" and plant.table:
            api.bind(plant.lead)
    plant.lead.update_tag(refresh={"OBJECT"})  # so that the panel looks at it again


def objects_at_hand() -> list[Any]:
    if field := active_field():
        return [field.ground] if field.ground else []
    plant = active_plant()
    return plant.members if plant else list(current.layer().objects.selected)


def _suggestions(setting: Setting) -> Callable[..., list[str]]:
    def search(_self: Any, context: Any, _text: str) -> list[str]:
        if setting.name == "curve":
            return [
                o.name for o in context.scene.objects if o.type == "CURVE" and not records.role(o)
            ]
        return sorted({group.name for obj in objects_at_hand() for group in obj.vertex_groups})

    return search


def blender_property(setting: Setting, **extra: Any) -> Any:
    common = {
        "name": setting.label,
        "description": setting.tooltip,
        "default": setting.default,
    } | extra
    kind = type(setting.default)
    if setting.choices:
        items = [(choice, choice.title(), setting.tooltip) for choice in setting.choices]
        return bpy.props.EnumProperty(items=items, **common)
    if kind is str:
        return bpy.props.StringProperty(search=_suggestions(setting), **common)
    if kind is bool:
        return bpy.props.BoolProperty(**common)
    if kind is int:
        return bpy.props.IntProperty(min=int(setting.low), max=int(setting.high), **common)
    return bpy.props.FloatProperty(min=setting.low, max=setting.high, precision=3, **common)


def with_settings(
    make: Callable[[Setting], Any], settings: dict[str, Setting] = SETTINGS
) -> Callable[[Any], Any]:
    """A class decorator that adds a property for each setting, lists of names aside."""

    def add(cls: Any) -> Any:
        made = {n: make(s) for n, s in settings.items() if not isinstance(s.default, tuple)}
        cls.__annotations__ = made | cls.__annotations__
        return cls

    return add


def _forwarded(
    shown: Callable[[], Values], change: Callable[[str, Any], None], setting: Setting
) -> Any:
    def read(_self: Any) -> Any:
        value = shown()[setting.name]
        return setting.choices.index(value) if setting.choices else value

    def write(_self: Any, value: Any) -> None:
        change(setting.name, setting.choices[value] if setting.choices else value)

    return blender_property(setting, get=read, set=write, options=set())


def _change_field(name: str, value: Any) -> None:
    field, given = active_field(), {name: value}
    # The panel shows Wave Group only once the wave follows one, so it starts as the active group.
    if field and field.ground and given == {"wave": "GROUP"}:
        active = field.ground.vertex_groups.active
        given["wave_group"] = handle.settings_of(field)["wave_group"] or getattr(active, "name", "")
    with complaining():
        api.configure(field or (), **given)


def _with_clock_frames(cls: Any) -> Any:
    """A class decorator that adds a switch and a pair of frames for the keys of each clock."""
    for name in CLOCKS.values():
        cls.__annotations__ = cls.__annotations__ | _frame_properties(SETTINGS[name])
    return cls


def _frame_properties(setting: Setting) -> dict[str, Any]:
    def read(_self: Any) -> tuple[int, int]:
        """With no keys yet, what is left of the scene after the growth; or else its second half."""
        values, end = shown_settings(), current.scene().frame_end
        first, last = values["frame_start"], values["frame_end"]
        return values[setting.name] or ((last, end) if last < end else ((first + last) // 2, last))

    def write(_self: Any, frames: Any) -> None:
        # They are typed one at a time, so each pushes the other along.
        first, last = frames
        if first != read(None)[0]:
            change(setting.name, (first, max(last, first + 1)))
        else:
            change(setting.name, (min(first, last - 1), last))

    return {
        setting.name: bpy.props.IntVectorProperty(
            name="Frames", description=setting.tooltip, size=2, get=read, set=write, options=set()
        ),
        f"use_{setting.name}": bpy.props.BoolProperty(
            name="Frames",
            description="Key it from 0 to 1 between two frames. Switch it off to delete the keys",
            get=lambda _self: bool(shown_settings()[setting.name]),
            set=lambda _self, on: change(setting.name, read(None) if on else ()),
            options=set(),
        ),
    }


@_with_clock_frames
@with_settings(partial(_forwarded, shown_settings, change))
class GrowthSettings(bpy.types.PropertyGroup):
    """`scene.growth`: the active plant's settings, or those for the next one."""


@with_settings(
    partial(_forwarded, lambda: handle.settings_of(active_field()), _change_field),
    FIELD_SETTINGS,
)
class GrowthFieldSettings(bpy.types.PropertyGroup):
    """`scene.growth_field`: the active field's settings."""


CLASSES = (GrowthSettings, GrowthFieldSettings)
