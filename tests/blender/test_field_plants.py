"""A field follows its plant, or says why not."""

import bpy
import pytest

import objects
import shapes
from copying import grown, in_a_field
from growth_addon import api
from growth_addon.scene.blender import versions
from looking import LAST, rendered
from truth import area

pytestmark = pytest.mark.usefixtures("coarse", "brief", "few_poses")


def test_a_field_says_that_its_plant_has_stopped_growing(pole):
    in_a_field(grown(pole))
    field = bpy.context.object
    pole.modifiers.clear()
    assert api.status(field) is api.Status.PLANT_MISSING


@pytest.mark.parametrize("by", ["key", "driver"])
def test_a_field_follows_an_edit_of_a_keyed_setting(pole, by):
    plant, lever = grown(pole), objects.link("lever", None)
    modifier = pole.modifiers[0]
    path = versions.input_path(modifier, "Ease In")
    if by == "key":
        pole.keyframe_insert(path)
    else:
        driver = pole.driver_add(path).driver
        driver.type, target = "AVERAGE", driver.variables.new().targets[0]
        target.id, target.data_path = lever, "location[0]"
    in_a_field(plant)
    api.configure(field := bpy.context.object, duration=1)
    before = area(rendered(4))
    lever.location.x = 1
    for curve in (curve for curve in versions.all_curves(pole) if curve.data_path == path):
        for key in curve.keyframe_points if by == "key" else ():
            key.co.y = 1
    after = area(rendered(4))
    api.scatter_again(field)
    assert after == pytest.approx(area(rendered(4)))
    assert after < 0.9 * before


def test_a_fields_export_warns_of_later_work_on_a_rig(pole, tmp_path):
    field = api.scatter(plant := grown(pole), objects.add(shapes.sheet(1)), count=1)
    api.make_rig(plant, max_bones=3)
    objects.paint(plant.players[0], "mine", (1, 0, 0))
    (warning,) = api.export(tmp_path / "field.glb", field, engine="three").warnings
    assert "left out" in warning


def test_a_field_follows_beside_a_scene_that_a_script_has_just_made(pole):
    in_a_field(grown(pole))
    bpy.data.scenes.new("another")
    api.refresh()
    assert api.status(bpy.context.object) is api.Status.GROWING


def test_a_field_takes_its_plant_on_the_new_last_frame_once_that_is_retimed(pole, few_poses):
    for frame, pole.scale.z in ((1, 0.5), (20, 1)):
        pole.keyframe_insert("scale", frame=frame)
    in_a_field(plant := api.grow(pole, frame_end=10))
    api.configure(plant, frame_end=20)
    assert rendered(LAST)[..., 2].max() == pytest.approx(4, abs=0.02)


def test_scatter_again_keeps_drivers_that_read_the_field(pole, few_poses):
    field = api.scatter(api.grow(pole, frame_end=9), objects.add(shapes.sheet(1)), count=3)
    reader, modifier = objects.link("reader", None), field.modifier_with("Count")
    driver = reader.driver_add("location", 0).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = modifier.id_data, versions.input_path(modifier, "Count")
    api.scatter_again(field)
    api.configure(field, count=7)
    bpy.context.view_layer.update()
    assert reader.location.x == 7
