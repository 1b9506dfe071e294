"""The preset menu names a preset only while the panel's settings agree with it."""

import bpy
import pytest

import awkward
import objects
from growth_addon import api, presets
from growth_addon.ui import properties
from growth_addon.ui.panels.main import GROWTH_PT_main
from looking import select

pytestmark = pytest.mark.usefixtures("coarse")


class Sketch:
    """Stands for the panel and its layout, which Blender makes only in a window."""

    def __init__(self):
        self.layout, self.text = self, None

    def row(self, **_):
        return self

    def operator(self, *_, **__):
        return self

    def menu(self, _, text):
        self.text = text


def label():
    GROWTH_PT_main._presets(sketch := Sketch())
    return sketch.text


def pick(name):
    path = str(presets.files()[name.lower().replace("_", " ")])
    bpy.ops.script.execute_preset(filepath=path, menu_idname="GROWTH_MT_presets")


@pytest.fixture
def own_presets(monkeypatch, tmp_path):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(tmp_path))
    (folder := tmp_path / "presets" / presets.FOLDER).mkdir(parents=True)
    return folder


def test_the_menu_does_not_name_the_preset_of_a_deleted_plant(pole):
    pick("Flower")
    assert label() == "Flower"
    bpy.ops.growth.grow()
    assert label() == "Flower"
    bpy.ops.object.delete()
    select(objects.add(awkward.POLE))
    bpy.ops.growth.grow()
    assert api.get_settings()["style"] == "AUTO"
    assert label() == "Preset"


def test_the_menu_follows_the_active_plant_its_settings_undo_and_the_file(pole, tmp_path):
    api.grow(pole, preset="fern")
    other = api.grow(objects.add(awkward.POLE, "other"), preset="vine").lead
    assert label() == "Fern"
    select(other)
    assert label() == "Vine"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "vine.blend"), copy=True)
    bpy.ops.ed.undo_push()
    bpy.context.scene.growth.tip_shape = 0.123
    bpy.ops.ed.undo_push()
    assert label() == "Preset"
    bpy.ops.ed.undo()
    assert label() == "Vine"
    pick("Logo")
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "vine.blend"))
    assert label() == "Vine"


def test_only_the_preset_that_is_shown_is_deleted(pole, own_presets):
    for name, youth in (("first", 0.1), ("second", 0.2)):
        bpy.context.scene.growth.youth = youth
        bpy.ops.growth.preset_add(name=name)
    bpy.context.scene.growth.youth = 0.3
    bpy.ops.growth.preset_add(remove_active=True)
    bpy.context.scene.growth.youth = 0.1
    bpy.ops.growth.preset_add(remove_active=True)
    assert [path.stem for path in own_presets.iterdir()] == ["second"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "holds no settings"), ("import bpy", "holds no settings"), ("a.youth = 7", "youth is 7")],
)
def test_a_preset_that_is_empty_or_wrong_is_named(pole, own_presets, text, cause):
    (own_presets / "odd.py").write_text(text)
    with pytest.raises(api.GrowthError, match=rf'odd\.py" .*{cause}'):
        api.grow(preset="odd")
    assert label() == "Preset"


def test_picking_an_empty_preset_says_so_until_another_is_picked(pole, own_presets):
    (own_presets / "odd.py").touch()
    pick("odd")
    assert "holds no settings" in " ".join(properties.complaint)
    pick("Fern")
    assert not properties.complaint
