"""Operators that finish at once. Each forwards to the API."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from .. import api
from ..scene import curves
from ..scene.store import records
from ..settings import SETTINGS, Setting, Values
from . import properties, watching
from .properties import blender_property, with_settings


def option(setting: Setting) -> Any:
    return blender_property(setting, options={"SKIP_SAVE", "HIDDEN"})


def chosen_objects(context: Any) -> list[Any]:
    """The selection; or, if there is none, the plant that the panel shows."""
    plant = properties.active_plant()
    return list(context.view_layer.objects.selected) or ([plant.lead] if plant else [])


class Forwarding(bpy.types.Operator):
    """Runs `act`, and reports bad input instead of raising it."""

    bl_options = {"UNDO"}
    from_panel = False

    def act(self, context: Any) -> object:
        raise NotImplementedError

    def given(self) -> Values:
        """The settings that the caller passed, over those chosen in the panel beforehand."""
        names = [
            name
            for name in SETTINGS
            if hasattr(self, name) and self.properties.is_property_set(name)
        ]
        waiting = properties.pending() if not properties.active_plant() else {}
        return waiting | {name: getattr(self, name) for name in names}

    def invoke(self, context: Any, event: Any) -> Any:
        self.from_panel = True
        return self.execute(context)

    def execute(self, context: Any) -> Any:
        try:
            self.act(context)
        except api.GrowthError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        finally:
            watching.forget()
        properties.complaint.clear()
        if properties.active_plant():
            properties.clear_pending()
        return {"FINISHED"}


@contextmanager
def _progress(context: Any) -> Iterator[Any]:
    context.window_manager.progress_begin(0, 1)
    try:
        yield context.window_manager.progress_update
    finally:
        context.window_manager.progress_end()


@with_settings(option)
class GROWTH_OT_grow(Forwarding):
    """Make the selected objects grow as one plant: build a skeleton, bind to it and animate"""

    bl_idname = "growth.grow"
    bl_label = "Grow"

    def act(self, context: Any) -> None:
        with _progress(context) as show:
            plant = api.grow(on_progress=show, **self.given())
        edited = records.role(plant.skeleton) and curves.is_edited(plant.skeleton)
        if self.from_panel:
            along = " along the edited skeleton" if edited else ""
            self.report({"INFO"}, f"Grown{along}. Play the timeline to watch it.")


@with_settings(option)
class GROWTH_OT_build_skeleton(Forwarding):
    """Make an editable curve that runs through the plant from root to tips"""

    bl_idname = "growth.build_skeleton"
    bl_label = "Build Skeleton"
    overwrite_edits: BoolProperty(  # pyright: ignore[reportInvalidTypeForm]
        name="Overwrite Edits",
        description="Replace a skeleton that has been edited",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def invoke(self, context: Any, event: Any) -> Any:
        self.from_panel, plant = True, properties.active_plant()
        built = plant and records.in_scene(records.get(plant.lead, "skeleton"))
        if not (built and curves.is_edited(built)):
            return self.execute(context)
        self.overwrite_edits = True
        return context.window_manager.invoke_confirm(
            self,
            event,
            title="Replace the skeleton and lose your edits to it?",
            confirm_text="Replace",
        )

    def act(self, context: Any) -> None:
        with _progress(context) as show:
            api.build_skeleton(
                chosen_objects(context),
                overwrite_edits=self.overwrite_edits,
                on_progress=show,
                **self.given(),
            )


@with_settings(option)
class GROWTH_OT_bind(Forwarding):
    """Bind the plant to its skeleton again, taking in edits and changed settings"""

    bl_idname = "growth.bind"
    bl_label = "Bind"

    def act(self, context: Any) -> None:
        with _progress(context) as show:
            api.bind(chosen_objects(context), on_progress=show, **self.given())


@with_settings(option)
class GROWTH_OT_animate(Forwarding):
    """Add the Growth modifier and its Progress keys to a bound plant"""

    bl_idname = "growth.animate"
    bl_label = "Animate"

    def act(self, context: Any) -> None:
        api.animate(chosen_objects(context), **self.given())


class GROWTH_OT_remove(Forwarding):
    """Take away all that Growth added, and give the objects back as they were"""

    bl_idname = "growth.remove"
    bl_label = "Remove"

    def act(self, context: Any) -> None:
        api.remove(chosen_objects(context))


class GROWTH_OT_remove_shape_keys(Forwarding):
    """Take the baked shape keys away, and play the live growth again"""

    bl_idname = "growth.remove_shape_keys"
    bl_label = "Remove Shape Keys"

    def act(self, context: Any) -> None:
        api.remove_shape_keys(chosen_objects(context))


class GROWTH_OT_toggle_material(Forwarding):
    """Add this material to the list, or take it off"""

    bl_idname = "growth.toggle_material"
    bl_label = "Toggle Material"
    bl_options = {"UNDO", "INTERNAL"}
    setting: StringProperty()  # pyright: ignore[reportInvalidTypeForm]
    material: StringProperty()  # pyright: ignore[reportInvalidTypeForm]

    def act(self, context: Any) -> None:
        properties.change(
            self.setting, sorted(set(properties.shown_settings()[self.setting]) ^ {self.material})
        )


CLASSES = (
    GROWTH_OT_grow,
    GROWTH_OT_build_skeleton,
    GROWTH_OT_bind,
    GROWTH_OT_animate,
    GROWTH_OT_remove,
    GROWTH_OT_remove_shape_keys,
    GROWTH_OT_toggle_material,
)
