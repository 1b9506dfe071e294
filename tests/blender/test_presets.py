"""Presets are the same files for the panel's menu, the API and batch."""

import bpy
import pytest

from growth_addon import api, presets
from looking import LAST, assert_grows, triangles

SHIPPED = ("fern", "flower", "logo", "mushroom", "tree", "vine")


@pytest.mark.parametrize("name", SHIPPED)
def test_the_menu_and_the_api_set_the_same(leafy, name):
    finished = triangles(LAST)
    api.grow(youth=0.1, tip_shape=0.1)
    path = str(presets.files()[name])
    bpy.ops.script.execute_preset(filepath=path, menu_idname="GROWTH_MT_presets")
    from_menu = api.get_settings()
    assert_grows(finished)
    api.remove()
    api.grow(preset=name)
    triangles(LAST)
    assert api.get_settings() == from_menu | {"progress": 1}
    assert from_menu["youth"] > 0.2


def test_a_saved_preset_is_found_by_name_and_other_settings_overrule_it(
    tree, monkeypatch, tmp_path
):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(tmp_path))
    api.grow(youth=0.25, wind_strength=0.5)
    bpy.ops.growth.preset_add(name="My Oak")
    (saved,) = tmp_path.rglob("*.py")
    api.remove()
    bpy.ops.growth.grow(preset="my oak", youth=1)
    assert [api.get_settings()[name] for name in ("youth", "wind_strength")] == [1, 0.5]
    saved.write_text("growth.youth = print('run')")
    with pytest.raises(api.GrowthError, match="more than plain values"):
        api.configure(preset="My Oak")
    with pytest.raises(api.GrowthError, match="Use one of: fern, flower"):
        api.configure(preset="elm")


def test_deleting_takes_the_artists_preset_and_never_one_that_ships(monkeypatch, tmp_path):
    monkeypatch.setenv("BLENDER_USER_SCRIPTS", str(tmp_path))
    shipped = presets.files()["tree"]
    bpy.ops.growth.preset_add(name="Tree")
    assert presets.files()["tree"].is_relative_to(tmp_path)
    for result in ("FINISHED", "CANCELLED"):
        path = str(presets.files()["tree"])
        bpy.ops.script.execute_preset(filepath=path, menu_idname="GROWTH_MT_presets")
        assert bpy.ops.growth.preset_add(remove_active=True) == {result}
        assert presets.files()["tree"] == shipped
