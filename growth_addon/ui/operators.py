"""The operators that grow a plant and take the growth away. Each forwards to the API."""

from typing import Any

from bpy.props import BoolProperty, StringProperty

from .. import api
from ..scene.store import records, skeletons
from ..work import Work
from . import properties
from .forwarding import Cancellable, Forwarding, GROWTH_OT_wait, chosen_objects, option
from .properties import with_settings


@with_settings(option)
class GROWTH_OT_grow(Cancellable):
    """Make the selected objects grow as one plant: build a skeleton, bind to it and animate"""

    bl_idname = "growth.grow"
    bl_label = "Grow"
    preset: StringProperty(options={"SKIP_SAVE", "HIDDEN"})  # pyright: ignore[reportInvalidTypeForm]

    def start(self, context: Any) -> Work[api.Plant]:
        return api.growing(**self.given())

    def announce(self, context: Any, result: api.Plant) -> None:
        edited = records.role(result.skeleton) and skeletons.is_edited(result.skeleton)
        if self.from_panel:
            along = " along the edited skeleton" if edited else ""
            self.report({"INFO"}, f"Grown{along}. Play the timeline to watch it.")


@with_settings(option)
class GROWTH_OT_build_skeleton(Cancellable):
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
        built = plant and records.in_scene(plant.built_skeleton)
        if not (built and skeletons.is_edited(built)):
            return self.execute(context)
        self.overwrite_edits = True
        return context.window_manager.invoke_confirm(
            self,
            event,
            title="Replace the skeleton and lose your edits to it?",
            confirm_text="Replace",
        )

    def start(self, context: Any) -> Work[api.Plant]:
        return api.building_skeleton(
            chosen_objects(context), overwrite_edits=self.overwrite_edits, **self.given()
        )


@with_settings(option)
class GROWTH_OT_bind(Cancellable):
    """Bind the plant to its skeleton again, taking in edits and changed settings"""

    bl_idname = "growth.bind"
    bl_label = "Bind"

    def start(self, context: Any) -> Work[api.Plant]:
        return api.binding(chosen_objects(context), **self.given())


@with_settings(option)
class GROWTH_OT_animate(Forwarding):
    """Add the Growth modifier and its Progress keys to a bound plant, or update them"""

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


class GROWTH_OT_dismiss_warnings(Forwarding):
    """Take these warnings out of the panel"""

    bl_idname = "growth.dismiss_warnings"
    bl_label = "Dismiss"
    bl_options = {"INTERNAL"}

    def execute(self, context: Any) -> Any:
        api.take_warnings()
        return {"FINISHED"}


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
    GROWTH_OT_wait,
    GROWTH_OT_grow,
    GROWTH_OT_build_skeleton,
    GROWTH_OT_bind,
    GROWTH_OT_animate,
    GROWTH_OT_remove,
    GROWTH_OT_remove_shape_keys,
    GROWTH_OT_dismiss_warnings,
    GROWTH_OT_toggle_material,
)
