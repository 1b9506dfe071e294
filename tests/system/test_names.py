"""The add-on names only what every supported Blender has, and the check of that can fail."""

import pytest

from blender_stubs import STUBS, Api
from check_names import ADD_ON, faults


@pytest.fixture(scope="module")
def apis():
    return {version: Api(version) for version in STUBS}


def test_every_blender_has_the_names_that_the_add_on_uses(apis):
    assert faults(ADD_ON, apis) == []


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ("utils: Any = bpy.utils; utils.register_preset_path('')", "preset_path is not in 4.2.0"),
        ("from bpy.types import ActionSlot; ActionSlot", "ActionSlot is not in 4.2, 4.3"),
        ("bpy.types.Action.fcurves", "Action.fcurves is not in 5.0"),
        ("bpy.ops.wm.collada_import()", "collada_import is not in 5.0"),
        ("bpy.ops.wm.obj_import(path='')", "obj_import.path is not in 4.2"),
        ("tree.node('GeometryNodeSetMeshNormal')", "SetMeshNormal is not in 4.2, 4.3, 4.4"),
        ("tree.node('ShaderNodeMath', clamp=True)", "ShaderNodeMath.clamp is not in 4.2"),
        ("player.action_slot", "action_slot is not in 4.2, 4.3"),
        ("bpy.data.grease_pencils_v3", "grease_pencils_v3 is not in"),
        ("mesh.vertexes", "vertexes is not in 4.2"),
        ("layout.label(icon='GESTURE_PAN')", "GESTURE_PAN is not in 4.2"),
    ],
)
def test_a_name_that_some_blender_lacks_is_found(apis, tmp_path, source, fault):
    (tmp_path / "sample.py").write_text(f"import bpy\ndef node(): ...\n{source}")
    assert fault in "\n".join(faults(tmp_path, apis))


def test_the_module_of_versions_may_name_what_some_blender_has_but_no_more(apis, tmp_path):
    (tmp_path / "versions.py").write_text("player.action_slot\nplayer.action_slit")
    (fault,) = faults(tmp_path, apis)
    assert "action_slit" in fault
