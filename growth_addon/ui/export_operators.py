"""Baking and exporting."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from .. import api
from ..settings import SETTINGS, Stage
from ..work import Work
from .forwarding import Cancellable, Forwarding, chosen_objects, option
from .properties import with_settings

_BAKE_SETTINGS = {name: s for name, s in SETTINGS.items() if s.stage is Stage.BAKE}


@with_settings(option, _BAKE_SETTINGS)
class GROWTH_OT_bake_shape_keys(Cancellable):
    """Turn the growth into keyframed shape keys that play without its modifier"""

    bl_idname = "growth.bake_shape_keys"
    bl_label = "Bake Shape Keys"

    def start(self, context: Any) -> Work[api.Baked]:
        return api.baking(chosen_objects(context), **self.given())

    def announce(self, context: Any, result: api.Baked) -> None:
        self.tell(f"Baked {result}.", result.warnings)


@with_settings(option, _BAKE_SETTINGS)
class GROWTH_OT_make_rig(Cancellable):
    """Turn the growth into an armature, weights and an action, for posing by hand"""

    bl_idname = "growth.make_rig"
    bl_label = "Make Rig"

    def start(self, context: Any) -> Work[api.Rigged]:
        return api.making_rig(chosen_objects(context), **self.given())

    def announce(self, context: Any, result: api.Rigged) -> None:
        self.tell(f"Rigged with {result}.", result.warnings)


class GROWTH_OT_remove_rig(Forwarding):
    """Take the armature and its skinned copy away, and play the live growth again"""

    bl_idname = "growth.remove_rig"
    bl_label = "Remove Rig"

    def act(self, context: Any) -> None:
        api.remove_rig(chosen_objects(context))


_KINDS = [
    ("GLB", "glTF (.glb)", "One clip of morph targets that plays in any viewer"),
    ("FBX", "FBX (.fbx)", "One clip of blend shapes"),
    *((name.upper(), f"{each.label} Shader", "A static mesh, and a shader that grows it")
      for name, each in api.ENGINES.items()),
    ("GLB_RIG", "Skinned glTF (.glb)", "Bones and one clip, which play in any engine or viewer"),
    ("FBX_RIG", "Skinned FBX (.fbx)", "Bones and one clip"),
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
        engine = api.ENGINES.get(self.kind.lower())
        ending = engine.models[0] if engine else f".{self.kind[:3].lower()}"
        self.filepath = bpy.path.ensure_ext(stem, ending)
        return self.filepath != before

    def start(self, context: Any) -> Work[api.Exported]:
        engine = self.kind.lower() if self.kind.lower() in api.ENGINES else None
        path = bpy.path.abspath(self.filepath)
        other = {"GLB": ".fbx", "FBX": ".glb"}.get(self.kind[:3])
        if self.properties.is_property_set("kind") and Path(path).suffix.lower() == other:
            raise api.GrowthError(f'"{path}" is no name for the kind {self.kind}. Change either.')
        # The file browser has had the artist confirm a file that exists.
        overwrite = self.overwrite or (self.from_panel and Path(path).exists())
        return api.exporting(
            path,
            chosen_objects(context),
            engine=engine,
            rig=self.kind.endswith("_RIG"),
            overwrite=overwrite,
            **self.given(),
        )

    def announce(self, context: Any, result: api.Exported) -> None:
        detail = result.baked or result.rigged or f"{len(result.files)} files"
        self.tell(f'Exported "{result.files[0].name}": {detail}.', result.warnings)


CLASSES = (GROWTH_OT_bake_shape_keys, GROWTH_OT_make_rig, GROWTH_OT_remove_rig, GROWTH_OT_export)
