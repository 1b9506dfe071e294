"""What all operators share: they forward to the API, and long ones can be cancelled."""

import time
from collections.abc import Iterable
from typing import Any

import bpy

from .. import api, presets
from ..settings import SETTINGS, Setting, Values
from ..work import Work, finish
from . import properties, watching

_AT_ONCE = 0.3  # seconds: work that ends within these shows no progress
_SLICE = 0.1  # seconds of work between looks at the keyboard


def option(setting: Setting) -> Any:
    return properties.blender_property(setting, options={"SKIP_SAVE", "HIDDEN"})


def chosen_objects(context: Any) -> list[Any]:
    """The selection; or, if there is none, the plant that the panel shows."""
    plant, field = properties.active_plant(), properties.active_field()
    if field:
        return [field.object]
    return list(context.view_layer.objects.selected) or ([plant.lead] if plant else [])


class Forwarding(bpy.types.Operator):
    """Runs `act`, and reports bad input instead of raising it."""

    bl_options = {"UNDO"}
    from_panel = False

    def act(self, context: Any) -> object:
        raise NotImplementedError

    def passed(self, names: Iterable[str]) -> Values:
        own = (name for name in names if hasattr(self, name))
        return {name: getattr(self, name) for name in own if self.properties.is_property_set(name)}

    def given(self) -> Values:
        """The settings that the caller passed, over those chosen in the panel beforehand."""
        waiting = (
            {} if properties.active_plant() or properties.active_field() else properties.pending()
        )
        preset = presets.values_of(name) if (name := getattr(self, "preset", "")) else {}
        return waiting | preset | self.passed(SETTINGS)

    def invoke(self, context: Any, event: Any) -> Any:
        self.from_panel = True
        return self.execute(context)

    def execute(self, context: Any) -> Any:
        try:
            self.act(context)
        except api.GrowthError as error:
            return self.refused(error)
        return self.done()

    def refused(self, error: Exception) -> Any:
        watching.forget()
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def done(self) -> Any:
        watching.forget()
        properties.complaint.clear()
        for warning in api.take_warnings():
            self.report({"WARNING"}, warning)
        if properties.active_plant():
            properties.clear_pending()
        return {"FINISHED"}

    def tell(self, message: str, warnings: list[str]) -> None:
        self.report({"WARNING" if warnings else "INFO"}, " ".join([message, *warnings]))


class Cancellable(Forwarding):
    """From the panel it shows progress, and Esc cancels it."""

    _work: Any = None  # while it is under way

    def start(self, context: Any) -> Work[Any]:
        raise NotImplementedError

    def announce(self, context: Any, result: Any) -> None:
        pass

    def act(self, context: Any) -> None:
        self.announce(context, finish(self.start(context)))

    def execute(self, context: Any) -> Any:
        if not self.from_panel or bpy.app.background:
            return super().execute(context)
        try:
            self._work = self.start(context)
        except api.GrowthError as error:
            return self.refused(error)
        manager = context.window_manager
        self._timer = manager.event_timer_add(0.01, window=context.window)
        manager.progress_begin(0, 1)
        watching.busy.append(self)
        if (outcome := self._advance(context, _AT_ONCE)) == {"RUNNING_MODAL"}:
            manager.modal_handler_add(self)
            for window in set(manager.windows) - {context.window}:
                with context.temp_override(window=window):
                    getattr(bpy.ops, "growth").wait("INVOKE_DEFAULT")  # noqa: B009
        return outcome

    def modal(self, context: Any, event: Any) -> Any:
        """Other events are swallowed, since the scene must not change under the work."""
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, f"{self.bl_label} cancelled")
            return {"CANCELLED"}
        return self._advance(context, _SLICE) if event.type == "TIMER" else {"RUNNING_MODAL"}

    def _advance(self, context: Any, seconds: float) -> Any:
        try:
            until, done = time.monotonic() + seconds, next(self._work)
            while time.monotonic() < until:
                done = next(self._work)
        except StopIteration as stop:
            self.cancel(context)
            self.announce(context, stop.value)
            return self.done()
        except Exception as error:
            self.cancel(context)
            if not isinstance(error, api.GrowthError):
                raise
            return self.refused(error)
        context.window_manager.progress_update(done)
        context.workspace.status_text_set(f"{self.bl_label}: {done:.0%}. Esc cancels.")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        """Blender also calls this when a dialog is dismissed, before any work has begun."""
        if self._work is None:
            return
        self._work.close()
        self._work = None
        watching.busy.clear()
        context.window_manager.event_timer_remove(self._timer)
        context.window_manager.progress_end()
        if context.workspace:
            context.workspace.status_text_set(None)
        watching.forget()


class GROWTH_OT_wait(bpy.types.Operator):
    """Hold another window still while Growth works, so that nothing is undone under it"""

    bl_idname = "growth.wait"
    bl_label = "Wait for Growth"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Any, event: Any) -> Any:
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        return {"RUNNING_MODAL"} if watching.busy else {"CANCELLED", "PASS_THROUGH"}
