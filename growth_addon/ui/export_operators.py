"""Baking and exporting."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from .. import api
from ..settings import SETTINGS, Stage
from ..work import Work
from .forwarding import Cancellable, chosen_objects, option
from .properties import with_settings

_BAKE_SETTINGS = [name for name, setting in SETTINGS.items() if setting.stage is Stage.BAKE]


@with_settings(option, _BAKE_SETTINGS)
class GROWTH_OT_bake_shape_keys(Cancellable):
    """Turn the growth into keyframed shape keys that play without its modifier"""

    bl_idname = "growth.bake_shape_keys"
    bl_label = "Bake Shape Keys"

    def start(self, context: Any) -> Work[api.Baked]:
        return api.baking(chosen_objects(context), **self.given())

    def announce(self, context: Any, result: api.Baked) -> None:
        self.tell(f"Baked {result}.", result.warnings)


_KINDS = [
    ("GLB", "glTF (.glb)", "One clip of morph targets that plays in any viewer"),
    ("FBX", "FBX (.fbx)", "One clip of blend shapes"),
    *((name.upper(), f"{label} Shader", f"A static mesh with growth data, and a shader for {label}")
      for name, label in zip(api.ENGINES, ("Godot", "three.js", "Unity", "Unreal"), strict=True)),
]  # fmt: skip


@with_settings(option, _BAKE_SETTINGS)
class GROWTH_OT_export(Cancellable):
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
        name="Overwrite",
        description="Replace files that exist already",
        options={"SKIP_SAVE", "HIDDEN"},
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
        # The file browser has had the artist confirm a file that exists.
        overwrite = self.overwrite or (self.from_panel and Path(path).exists())
        return api.exporting(
            path, chosen_objects(context), engine=engine, overwrite=overwrite, **self.given()
        )

    def announce(self, context: Any, result: api.Exported) -> None:
        detail = result.baked or f"{len(result.files)} files"
        self.tell(f'Exported "{result.files[0].name}": {detail}.', result.warnings)


CLASSES = (GROWTH_OT_bake_shape_keys, GROWTH_OT_export)
