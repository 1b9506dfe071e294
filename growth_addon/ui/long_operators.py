"""Baking and exporting. From the panel they show progress, and Esc cancels them."""

import time
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from .. import api
from ..export.sampling import Work, finish
from . import watching
from .operators import Forwarding, chosen_objects, option
from .properties import with_settings

_SLICE = 0.1  # seconds of work between looks at the keyboard
_BAKE_SETTINGS = ("tolerance", "max_keys")


class _Cancellable(Forwarding):
    def start(self, context: Any) -> Work[Any]:
        raise NotImplementedError

    def announce(self, context: Any, result: Any) -> None:
        raise NotImplementedError

    def act(self, context: Any) -> None:
        self.announce(context, finish(self.start(context)))

    def execute(self, context: Any) -> Any:
        if not self.from_panel or bpy.app.background:
            return super().execute(context)
        self._work, manager = self.start(context), context.window_manager
        self._timer = manager.event_timer_add(0.01, window=context.window)
        manager.progress_begin(0, 1)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> Any:
        """Other events are swallowed, since the scene must not change under the work."""
        if event.type == "ESC":
            self.cancel(context)
            self.report({"INFO"}, f"{self.bl_label} cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"RUNNING_MODAL"}
        try:
            until, done = time.monotonic() + _SLICE, next(self._work)
            while time.monotonic() < until:
                done = next(self._work)
        except StopIteration as stop:
            self.cancel(context)
            self.announce(context, stop.value)
            return {"FINISHED"}
        except Exception as error:
            self.cancel(context)
            if not isinstance(error, api.GrowthError):
                raise
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        context.window_manager.progress_update(done)
        context.workspace.status_text_set(f"{self.bl_label}: {done:.0%}. Esc cancels.")
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        self._work.close()
        context.window_manager.event_timer_remove(self._timer)
        context.window_manager.progress_end()
        if context.workspace:
            context.workspace.status_text_set(None)
        watching.forget()


@with_settings(option, _BAKE_SETTINGS)
class GROWTH_OT_bake_shape_keys(_Cancellable):
    """Turn the growth into keyframed shape keys that play without its modifier"""

    bl_idname = "growth.bake_shape_keys"
    bl_label = "Bake Shape Keys"

    def start(self, context: Any) -> Work[api.Baked]:
        return api.baking(chosen_objects(context), **self.given())

    def announce(self, context: Any, result: api.Baked) -> None:
        self.report(
            {"WARNING" if result.warnings else "INFO"},
            " ".join([f"Baked {result}.", *result.warnings]),
        )


_KINDS = [
    ("GLB", "glTF (.glb)", "One clip of morph targets that plays in any viewer"),
    ("FBX", "FBX (.fbx)", "One clip of blend shapes"),
    *((name.upper(), f"{label} Shader", f"A static mesh with growth data, and a shader for {label}")
      for name, label in zip(api.ENGINES, ("Godot", "three.js", "Unity", "Unreal"), strict=True)),
]  # fmt: skip


@with_settings(option, _BAKE_SETTINGS)
class GROWTH_OT_export(_Cancellable):
    """Write the growing plant to a file for other programs"""

    bl_idname = "growth.export"
    bl_label = "Export Growth"
    bl_options = set()
    filepath: StringProperty(subtype="FILE_PATH")  # pyright: ignore[reportInvalidTypeForm]
    check_existing: BoolProperty(default=True, options={"HIDDEN"})  # pyright: ignore[reportInvalidTypeForm]
    kind: EnumProperty(
        name="Kind", description="What to write", items=_KINDS, options={"SKIP_SAVE"}
    )  # pyright: ignore[reportInvalidTypeForm]
    overwrite: BoolProperty(  # pyright: ignore[reportInvalidTypeForm]
        name="Overwrite", description="Replace files that exist already", options={"SKIP_SAVE"}
    )

    def invoke(self, context: Any, event: Any) -> Any:
        self.from_panel = True
        self.filepath = self.filepath or Path(bpy.data.filepath or "plant").stem
        self.check(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Any) -> bool:
        """The file browser calls this to keep the name's ending in step with the kind."""
        before, stem = self.filepath, self.filepath.removesuffix(".glb").removesuffix(".fbx")
        self.filepath = bpy.path.ensure_ext(stem, ".fbx" if self.kind == "FBX" else ".glb")
        return self.filepath != before

    def start(self, context: Any) -> Work[api.Exported]:
        engine = self.kind.lower() if self.kind.lower() in api.ENGINES else None
        path = bpy.path.abspath(self.filepath)
        return api.exporting(
            path, chosen_objects(context), engine=engine, overwrite=self.overwrite, **self.given()
        )

    def announce(self, context: Any, result: api.Exported) -> None:
        detail = result.baked or f"{len(result.files)} files"
        message = " ".join([f'Exported "{result.files[0].name}": {detail}.', *result.warnings])
        self.report({"WARNING" if result.warnings else "INFO"}, message)


CLASSES = (GROWTH_OT_bake_shape_keys, GROWTH_OT_export)
