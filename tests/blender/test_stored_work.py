"""Files saved by each release must play and take edits in every later one."""

import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.blender.changes import transaction
from growth_addon.scene.playback import groups
from growth_addon.scene.playback.nodes import develop
from growth_addon.scene.store import records, schema, stack
from instances import instance_tops
from looking import FIRST, LAST, MIDDLE, assert_grows, evaluated, points_of, snapshot, triangles
from shading import hues, ramped, turn_blue
from truth import area

FIXTURES = Path(__file__).parents[1] / "fixtures"
# tools/stored_sample.py makes these.
SAMPLES = sorted(set(FIXTURES.glob("format_*.blend")) - {FIXTURES / "format_1.blend"})
FRAMES = (14, 31, 47)


@pytest.fixture(params=SAMPLES, ids=lambda path: path.stem)
def sample(request):
    bpy.ops.wm.open_mainfile(filepath=str(request.param))
    return request.param


def leads():
    return [obj for obj in bpy.context.scene.objects if "status" in obj]


def fields():
    return [obj for obj in bpy.context.scene.objects if f"instances {FRAMES[0]}" in obj]


def assert_as_saved():
    players = [obj for obj in bpy.context.scene.objects if f"frame {FRAMES[0]}" in obj]
    assert len(players) >= 15
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame)
        for obj in players:
            shown = attributes.positions(evaluated(obj).data).ravel()
            assert np.allclose(shown, obj[f"frame {frame}"], atol=1e-4), (obj.name, frame)
        for field in fields():
            tops = instance_tops(field, frame).ravel()
            assert np.allclose(tops, field[f"instances {frame}"], atol=1e-3), frame
    for field in fields():
        now = json.loads(json.dumps(api.get_settings(field)))
        assert now | json.loads(field["settings"]) == now
    for lead in leads():
        assert api.status(lead).name == lead["status"], lead.name
        now = json.loads(json.dumps(api.get_settings(lead)))
        for name, saved in json.loads(lead["settings"]).items():
            assert now[name] == pytest.approx(saved), (lead.name, name)


def test_it_plays_as_it_did_and_opening_changes_nothing(sample):
    before = snapshot()
    assert_as_saved()
    assert snapshot() == before


def test_it_plays_the_same_once_it_is_migrated(sample):
    for lead in leads():
        api.configure(lead)
        for obj in api.Plant(lead).hosts:
            assert records.format_of(obj) == schema.FORMAT
    assert_as_saved()


def test_frames_for_a_clock_that_a_saved_plant_lacks_are_keyed_by_its_next_bind():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format_2.blend"))
    growing = (o for o in leads() if o["status"] == "GROWING" and api.Plant(o).parts.get("leaf"))
    lead = next(growing)
    api.configure(lead, leaf_frames=(LAST, LAST + 20))
    assert api.status(lead) is api.Status.SETTINGS_CHANGED
    api.bind(lead)
    assert api.status(lead) is api.Status.GROWING
    assert area(triangles(LAST)) < area(triangles(LAST + 20)) - 0.01


@pytest.fixture
def mended_motion(monkeypatch):
    """From now on this is a later release, in which a young stem is less slender."""

    def release():
        monkeypatch.setattr(develop, "_SLENDEREST", 0.3)
        monkeypatch.setattr(groups, "_signature", lambda: "a later release")

    return release


def plant_in(field):
    """The vertices of a field's only plant, halfway."""
    bpy.context.scene.frame_set(MIDDLE)
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        if item.is_instance and item.parent.original == field.object:
            return attributes.positions(item.object.data)


def test_node_groups_are_told_apart_by_the_source_that_builds_them(tmp_path, monkeypatch):
    copy = shutil.copytree(Path(api.__file__).parents[1], tmp_path / "growth_addon")
    monkeypatch.setattr(groups, "_PACKAGE", copy)
    assert groups._signature.__wrapped__() == groups._signature()
    path = copy / "scene/playback/nodes/develop.py"
    path.write_text(path.read_text().replace("_SLENDEREST = 0.9", "_SLENDEREST = 0.3"))
    assert groups._signature.__wrapped__() != groups._signature()


@pytest.mark.afresh
def test_mended_motion_reaches_a_saved_plant_at_its_next_bind_and_no_sooner(
    leafy, tree, mended_motion
):
    wood, leaves = leafy
    plant = api.grow(leafy, detail=0.3, style="DEVELOP")
    saved, new = points_of(wood, MIDDLE), points_of(api.grow(tree).lead, MIDDLE)
    api.remove(tree)
    mended_motion()
    api.configure(plant, tint=True)
    leaves.modifiers.remove(stack.modifier_of(leaves))
    api.animate(plant)
    field = api.scatter(
        plant, objects.add(shapes.sheet(1)), count=1, duration=1, size_min=1, size_max=1
    )
    assert api.status(plant) is api.Status.GROWING
    assert np.array_equal(points_of(wood, MIDDLE), saved)
    assert stack.modifier_of(leaves).node_group == stack.modifier_of(wood).node_group
    assert not np.allclose(points_of(api.grow(tree).lead, MIDDLE), new, atol=1e-3)
    api.remove(tree)
    before = plant_in(field)
    api.bind(plant)
    assert not np.allclose(points_of(wood, MIDDLE), saved, atol=1e-3)
    assert not np.allclose(plant_in(field), before, atol=1e-3)
    assert api.status(field) is api.Status.GROWING
    assert sum(records.role(group) == "Growth" for group in bpy.data.node_groups) == 1


@pytest.mark.afresh
def test_a_saved_plant_is_exported_and_scattered_as_it_plays(pole, tmp_path, mended_motion):
    plant, ground = api.grow(), objects.add(shapes.sheet(1))

    def shown(name):
        api.export(tmp_path / f"{name}.glb", plant, engine="three")
        field = api.scatter(plant, ground, count=1, duration=1)
        scattered = area(triangles(MIDDLE))
        api.remove(field)
        return (tmp_path / f"{name}.growth.png").read_bytes(), scattered

    before = shown("before")
    mended_motion()
    assert shown("after") == before


@pytest.mark.afresh
def test_a_setting_that_a_saved_plant_lacks_asks_for_bind_only_once_it_is_used(
    leafy, monkeypatch, mended_motion
):
    plant = api.grow(leafy, detail=0.3)
    sockets = stack.modifier_of(plant.lead).node_group.interface
    sockets.items_tree["Sway"].name = "Unknown"
    for obj in leafy:
        for curve in list(obj.animation_data.drivers):
            if curve.data_path == versions.input_path(stack.modifier_of(obj), "Unknown"):
                obj.animation_data.drivers.remove(curve)
    mended_motion()
    assert api.status(plant) is api.Status.GROWING
    api.configure(plant, sway=0.9)
    assert api.status(plant) is api.Status.SETTINGS_CHANGED
    api.bind(plant)
    assert api.status(plant) is api.Status.GROWING
    for obj in leafy:
        shown = stack.modifier_of(evaluated(obj, MIDDLE))
        assert versions.get_input(shown, "Sway") == pytest.approx(0.9)


def test_a_field_of_format_2_keeps_its_places_and_poses_until_it_is_scattered_again():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format_2.blend"))
    (field,), plant = fields(), bpy.data.objects["Scattered"]
    other = api.scatter(plant, bpy.data.objects["Ground"], count=12, seed=3)
    plant.data.shade_flat()
    assert api.status(field) is api.Status.FIELD_CHANGED
    api.refresh()
    assert_as_saved()
    assert not np.allclose(instance_tops(other.object, LAST), instance_tops(field, LAST), atol=0.01)
    settings, before = api.get_settings(field), instance_tops(field, LAST)
    api.scatter_again(field)
    assert (api.get_settings(field), api.status(field)) == (settings, api.Status.GROWING)
    assert groups.is_current(api.Scattered(field).modifier.node_group)
    assert instance_tops(field, LAST).shape == before.shape


def test_a_rig_of_format_2_may_have_been_worked_on_and_is_kept():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format_2.blend"))
    plant = api.Plant(bpy.data.objects["Rigged"])
    rig = plant.rig.name
    api.remove_rig(plant)
    assert bpy.context.scene.objects[rig].hide_render


def test_migrating_one_plant_leaves_the_others(sample):
    formats = {obj.name: records.format_of(obj) for obj in leads()}
    api.configure(bpy.data.objects["Plain"], show_gradient=True)
    assert {obj.name: records.format_of(obj) for obj in leads()} == formats | {
        "Plain": schema.FORMAT
    }


@pytest.mark.usefixtures("few_poses")
def test_it_takes_edits_binds_and_is_removed(sample):
    for field in fields():
        api.configure(field, count=5)
        assert len(instance_tops(field, LAST)) == 5
        api.remove([field])
        bpy.data.objects.remove(bpy.data.objects["Ground"])
    for lead in leads():
        if api.status(lead) is api.Status.RIGGED:
            made = {obj.name for obj in (api.Plant(lead).rig, *api.Plant(lead).players)}
            api.remove_rig(lead)
            kept = [obj for obj in bpy.data.objects if obj.name in made]
            assert bool(kept) == (sample.stem == "format_2")
            bpy.data.batch_remove(kept)
        elif api.get_settings(lead)["wind_strength"]:
            api.configure(lead, wind_strength=0)
    finished, leaves = triangles(LAST), bpy.data.objects["Plain Leaves"]
    before = points_of(leaves, MIDDLE)
    api.configure(leaves, leaf_delay=1)
    assert not np.allclose(points_of(leaves, MIDDLE), before, atol=1e-4)
    api.configure(bpy.data.objects["Inflated"], style="EXTEND")
    for lead in leads():
        api.bind(lead)
        assert api.status(lead) is api.Status.GROWING
    assert_grows(finished)
    api.remove(leads())
    assert len(triangles(FIRST)) == len(finished)
    assert not [obj for obj in bpy.data.objects if schema.RECORD in obj]
    assert (snapshot()["node_groups"], len(bpy.data.actions)) == ([], 0)


def test_linked_from_a_library_it_plays_and_is_left_alone(sample):
    names = [obj.name for obj in bpy.context.scene.objects]
    objects.empty_scene()
    with bpy.data.libraries.load(str(sample), link=True) as (_, wanted):
        wanted.objects = names
    for obj in wanted.objects:
        bpy.context.scene.collection.objects.link(obj)
    assert_as_saved()
    before = snapshot()
    for call in (api.bind, api.remove, api.configure):
        with pytest.raises(api.GrowthError, match="Make Local"):
            call(bpy.data.objects["Plain"])
    assert snapshot() == before
    finished = triangles(LAST)
    for obj in wanted.objects:
        obj.make_local()
    plain = bpy.data.objects["Plain", None]
    api.configure(plain, frame_end=MIDDLE)
    api.bind(plain)
    assert np.allclose(points_of(plain, MIDDLE), points_of(plain, LAST))
    api.remove(plain)
    assert len(triangles(LAST)) == len(finished)


def test_a_snapshot_of_format_1_keeps_its_paint_when_an_original_changes():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format_1_kinds.blend"))
    original = bpy.data.objects["Joined"]
    (snapshot_,) = api.Plant(records.get(original, "lead")).players
    attributes.write(
        snapshot_.data, "tint", np.ones((len(snapshot_.data.vertices), 4)), "FLOAT_COLOR"
    )
    top = points_of(snapshot_, LAST)[:, 2].max()
    original.data.transform(np.diag((1, 1, 2, 1)))
    assert api.status(original) is api.Status.MESH_CHANGED
    assert api.bind(original).players == [snapshot_]
    assert points_of(snapshot_, LAST)[:, 2].max() > 1.5 * top
    assert attributes.read(snapshot_.data, "tint").min() == 1


def test_the_first_sample_plays_takes_edits_and_is_removed():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format_1.blend"))
    players = [obj for obj in bpy.context.scene.objects if "halfway" in obj]
    finished = triangles(LAST)
    for _ in ("as saved", "migrated"):
        assert sorted(api.status(obj).name for obj in players) == ["BAKED", *["GROWING"] * 3]
        for obj in players:
            assert np.allclose(points_of(obj, MIDDLE).ravel(), obj["halfway"], atol=1e-4)
        for obj in players:
            api.configure(obj)
    for obj in players:
        api.bind(obj)
    assert_grows(finished)
    api.remove(players)
    assert sorted(bpy.data.objects.keys()) == ["Baked", "Leaves", "Mirrored", "Wood"]
    assert (snapshot()["node_groups"], len(bpy.data.actions)) == ([], 1)


def test_nothing_is_written_to_a_record_that_was_not_migrated():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format_1.blend"))
    with pytest.raises(AssertionError, match="migrated"), transaction() as changes:
        records.update(changes, bpy.data.objects["Wood"], {schema.Field.CURVE: None})


def test_the_first_edit_of_a_plant_keeps_its_marked_leaves_the_only_ones():
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / "format_1_kinds.blend"))
    record = bpy.data.objects["Plain"][schema.RECORD]
    record["settings"] = json.dumps(json.loads(record["settings"]) | {"leaf_materials": ["Leaf"]})
    api.configure(bpy.data.objects["Plain"], girth=0.3)
    assert not api.get_settings(bpy.data.objects["Plain"])["find_leaves"]


@pytest.mark.parametrize("edited", ["glow", "glow Growing"])
def test_a_material_copy_with_no_fingerprints_follows_and_keeps_its_own_edits(
    pole, tmp_path, edited
):
    """That is how format 2 left them."""
    ramped(pole)
    api.grow()
    for field in ("made_from", "as_made", "tinted"):
        del bpy.data.materials["glow Growing"][schema.RECORD][field]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
    bpy.ops.wm.revert_mainfile()
    assert api.status(bpy.data.objects["pole"]) is api.Status.GROWING
    turn_blue(bpy.data.materials[edited].node_tree.nodes)
    assert hues(MIDDLE) == {"B" if edited == "glow" else "R"}
    assert any(each.use_fake_user for each in bpy.data.materials) == (edited != "glow")
