"""Levels of detail stay apart and grow alike, and colliders stay as they are."""

import bpy
import numpy as np
import pytest

import objects
import shapes
from glb import read_glb
from growth_addon import api
from growth_addon.batch import main
from looking import points_of, select, snapshot
from scenes import levels_of_detail

END = 9


def batch(folder, output, *options):
    bpy.ops.export_scene.fbx(filepath=str(source := folder / "in.fbx"))
    arguments = [source, "-o", folder / output, "--frames", 0, END, *options]
    assert main([str(each) for each in arguments]) == 0
    objects.empty_scene()
    if output.endswith(".blend"):
        bpy.ops.wm.open_mainfile(filepath=str(folder / output))
    elif output.endswith(".glb"):
        bpy.ops.import_scene.gltf(filepath=str(folder / output))
    else:
        bpy.ops.import_scene.fbx(filepath=str(folder / output), anim_offset=0)
    return bpy.data.objects


def box(obj, frame):
    points = points_of(obj, frame)
    return np.array([points.min(axis=0), points.max(axis=0)])


def height(obj, frame):
    return np.ptp(box(obj, frame)[:, 2])


def wood_height(obj, frame):
    limbs = shapes.tree_limbs(3, levels=1, rings=7)
    bark = np.concatenate([shapes.tubes(limbs, sides).points for sides in (4, 8)])
    bark += (3, 1, 0)
    gaps = np.linalg.norm(points_of(obj, END)[:, None] - bark, axis=2).min(axis=1)
    return np.ptp(points_of(obj, frame)[gaps < 1e-3, 2])


@pytest.mark.parametrize(
    "written", [["out.blend"], ["out.fbx"], ["out.glb", "--rig", "--max-bones", 32]], ids=str
)
def test_levels_grow_alike_beside_a_still_collider(tmp_path, written):
    wanted = {obj.name: box(obj, END) for obj in levels_of_detail()}
    found = batch(tmp_path, *written)
    fine, coarse, picture, collider = (found[name] for name in wanted)
    for name, finished in wanted.items():
        assert np.allclose(box(found[name], END), finished, atol=1e-3), name
    assert max(height(obj, 0) for obj in (fine, coarse, picture)) < 0.01
    for frame in (2, 4, 6):
        assert np.allclose(box(collider, frame), wanted[collider.name], atol=1e-4)
        assert wood_height(coarse, frame) == pytest.approx(wood_height(fine, frame), rel=0.05)
        assert 0 < height(picture, frame) < height(picture, frame + 1)
    # Before these the plant has so few leaves that one which the coarse level lacks may top it.
    for frame in (3, 4, 6):
        assert height(coarse, frame) == pytest.approx(height(fine, frame), rel=0.1)
    assert height(fine, 2) < 0.8 * height(fine, END)


@pytest.mark.parametrize(("engine", "origin"), [("godot", 0), ("unreal", (3, 1, 0))])
def test_a_shader_gets_each_level_and_leaves_the_collider_out(tmp_path, engine, origin):
    """Unreal adds an object's place to its vertices, so there the plant stands at the origin."""
    wanted = {obj.name: box(obj, END) - origin for obj in levels_of_detail()}
    found = batch(tmp_path, "out.glb", "--engine", engine)
    assert sorted(found.keys()) == list(wanted)
    for name, finished in wanted.items():
        assert np.allclose(box(found[name], END), finished, atol=1e-4), name
        assert len(found[name].data.uv_layers) == (0 if name.startswith("UCX") else 4)


def unnumbered_finest():
    return [obj.name for obj in levels_of_detail(["Oak", "Oak_LOD1"])]


def named_by_parents():
    for number, obj in enumerate(levels_of_detail(["fine", "coarse"])):
        obj.parent = objects.link(f"Oak_LOD{number}", None)
    return ["Oak_LOD0", "Oak_LOD1"]


def laid_side_by_side():
    fine, coarse = levels_of_detail(["Oak_LOD0", "Oak_LOD1"])
    coarse.location.x += 8
    return [fine.name, coarse.name]


@pytest.mark.parametrize("arrange", [unnumbered_finest, named_by_parents, laid_side_by_side])
def test_levels_as_artists_arrange_them(tmp_path, arrange):
    names = arrange()
    select(*(meshes := [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]))
    plant = api.grow(frame_start=0, frame_end=END)
    fine, coarse = (box(obj, 4) - obj.location for obj in meshes)
    if arrange is laid_side_by_side:  # each is a plant of its own, and is half grown
        assert (plant.count, 1 < fine[1, 2] < 3.5, 1 < coarse[1, 2] < 3.5) == (2, True, True)
    else:
        assert fine[1, 2] == pytest.approx(coarse[1, 2], rel=0.1)
    assert np.abs(coarse[:, :2]).max() < 1
    before = snapshot()
    api.export(tmp_path / "out.glb", engine="three")
    assert snapshot() == before
    assert sorted(node["name"] for node in read_glb(tmp_path / "out.glb")[0]["nodes"]) == names


@pytest.mark.usefixtures("few_poses")
def test_a_field_scatters_the_finest_level_alone(tmp_path):
    fine = len(levels_of_detail()[0].data.polygons)
    objects.add(shapes.sheet(2).moved(scale=30), "ground")
    batch(tmp_path, "out.blend", "--scatter", "ground", "--count", 12)
    bpy.context.scene.frame_set(END)
    items = bpy.context.evaluated_depsgraph_get().object_instances
    assert [len(item.object.data.polygons) for item in items if item.is_instance] == [fine] * 12
