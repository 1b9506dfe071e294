"""Point at a part of a plant, and say something about it."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatVectorProperty, IntProperty
from bpy_extras import view3d_utils
from mathutils import Vector

from .. import api
from ..core.parts.kinds import Kind
from ..scene.steps import marking
from ..scene.store import marks
from ..settings import BRANCH_TIMING, Setting
from ..work import Work, at_once
from . import properties
from .forwarding import Cancellable, Forwarding

_WHAT = [
    *((kind.name, kind.name.title(), f"Say that a part is a {kind.name.lower()}") for kind in Kind),
    (marks.ROOT, "Start Here", "Have growth start at a place"),
    (marks.PARENT, "Grows From", "Click a part, and then the part that it grows from"),
    (marks.TIMING, "Time a Branch", "Give a branch and all that it carries a delay and a speed"),
    (marking.BLOOM, "Whole Bloom", "Click any part of a bloom that was missed"),
    (marks.FACING, "It Faces Me", "Look straight into a bloom and click it, to aim its bud"),
]
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "NUMPAD", "TRACKPAD", "NDOF", "MOUSEMOVE", "MOUSEROTATE")
_chosen: list[int] = []  # the number of the timing mark whose sliders show


def _lead() -> Any:
    plant = properties.active_plant()
    return plant.lead if plant else None


def chosen_branch() -> Any:
    timings = [mark for mark in marks.of_lead(_lead()) if mark.what == marks.TIMING]
    return next(
        (mark for mark in timings if mark.number in _chosen), timings[-1] if timings else None
    )


def _timing_property(setting: Setting) -> Any:
    def read(_self: Any) -> float:
        return getattr(chosen_branch(), setting.name, setting.default)

    def write(_self: Any, value: float) -> None:
        if mark := chosen_branch():
            timing = {"delay": mark.delay, "speed": mark.speed, setting.name: value}
            with properties.complaining():
                api.time_branch(_lead(), mark, **timing)

    return properties.blender_property(setting, get=read, set=write, options=set())


class GrowthMarking(bpy.types.PropertyGroup):
    """`window_manager.growth_marking`."""

    __annotations__ = {
        name: _timing_property(setting) for name, setting in BRANCH_TIMING.items()
    } | {
        "like": BoolProperty(name="All Like Parts", description="Mark every part of the same shape")
    }


class GROWTH_OT_mark(Cancellable):
    """Say something about the part at a place on the finished plant, or about the selection"""

    bl_idname = "growth.mark"
    bl_label = "Mark"
    __annotations__ = {
        "what": EnumProperty(items=_WHAT),
        "place": FloatVectorProperty(options={"SKIP_SAVE"}),
        "host": FloatVectorProperty(options={"SKIP_SAVE"}),
        "direction": FloatVectorProperty(options={"SKIP_SAVE"}),
        "like": BoolProperty(options={"SKIP_SAVE"}),
    }

    def start(self: Any, context: Any) -> Work[Any]:
        given = self.passed(("place", "host", "direction"))
        places: dict[str, Any] = {name: tuple(value) for name, value in given.items()}
        if self.what == marks.TIMING:
            _chosen.clear()
            return at_once(lambda: api.time_branch(_lead(), places.get("place")))
        return api.marking_part(_lead(), self.what, like=self.like, **places)


class GROWTH_OT_pick(bpy.types.Operator):
    bl_idname = "growth.pick"
    bl_label = "Pick a Part"
    bl_options = {"INTERNAL"}
    __annotations__ = {"what": EnumProperty(items=_WHAT)}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return next(item[2] for item in _WHAT if item[0] == properties.what)

    def invoke(self: Any, context: Any, event: Any) -> Any:
        self._wanted = ["place"] * (context.mode != "EDIT_MESH") + ["host"] * (
            self.what == marks.PARENT
        )
        self._places = {}
        if not self._wanted:
            return self._mark(context)
        context.window.cursor_modal_set("EYEDROPPER")
        context.window_manager.modal_handler_add(self)
        self._prompt(context)
        return {"RUNNING_MODAL"}

    def _prompt(self: Any, context: Any) -> None:
        which = "the part" if self._wanted[0] == "place" else "what it grows from"
        context.workspace.status_text_set(f"Click {which}. Esc cancels.")

    def modal(self: Any, context: Any, event: Any) -> Any:
        if event.type in ("ESC", "RIGHTMOUSE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type != "LEFTMOUSE" or event.value != "PRESS":
            return {"PASS_THROUGH" if event.type.startswith(_NAVIGATION) else "RUNNING_MODAL"}
        if (place := self._place_under(context, event)) is not None:
            self._places[self._wanted.pop(0)] = place
        if self._wanted:
            self._prompt(context)
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return self._mark(context)

    def _place_under(self, context: Any, event: Any) -> Any:
        region = next(region for region in context.area.regions if region.type == "WINDOW")
        at = region, region.data, (event.mouse_x - region.x, event.mouse_y - region.y)
        ray = view3d_utils.region_2d_to_origin_3d(*at), view3d_utils.region_2d_to_vector_3d(*at)
        with properties.complaining():
            return marking.place_under(api.Plant(_lead()), *ray)

    def _mark(self: Any, context: Any) -> Any:
        like, operators = context.window_manager.growth_marking.like, getattr(bpy.ops, "growth")  # noqa: B009
        if self.what == marks.FACING:
            self._places["direction"] = context.space_data.region_3d.view_rotation @ Vector(
                (0, 0, 1)
            )
        try:
            operators.mark("INVOKE_DEFAULT", True, what=self.what, like=like, **self._places)
        except RuntimeError as error:
            self.report({"ERROR"}, str(error).removeprefix("Error: "))
        context.area.tag_redraw()
        return {"FINISHED"}

    def cancel(self, context: Any) -> None:
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)


class GROWTH_OT_clear_mark(Cancellable):
    """Take this mark away"""

    bl_idname = "growth.clear_mark"
    bl_label = "Clear Mark"
    __annotations__ = {"number": IntProperty()}

    def start(self: Any, context: Any) -> Work[None]:
        return api.clearing_mark(_lead(), self.number)


class GROWTH_OT_choose_branch(Forwarding):
    """Show this branch's delay and speed"""

    bl_idname = "growth.choose_branch"
    bl_label = "Choose Branch"
    bl_options = {"INTERNAL"}
    __annotations__ = {"number": IntProperty()}

    def act(self: Any, context: Any) -> None:
        _chosen[:] = [self.number]


CLASSES = (
    GrowthMarking,
    GROWTH_OT_mark,
    GROWTH_OT_pick,
    GROWTH_OT_clear_mark,
    GROWTH_OT_choose_branch,
)
