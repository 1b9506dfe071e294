"""Make Rig, and skinned exports."""

import bpy
import numpy as np
import pytest

import objects
import shapes
from glb import read_glb
from growth_addon import api
from looking import FIRST, LAST, MIDDLE, points_of, same_shape, snapshot, triangles
from truth import area


@pytest.fixture
def sapling(scene):
    both = objects.leafy_tree(leaves=40, levels=1)
    both[0].location.x = both[1].location.x = 2
    return api.grow(both, frame_end=21)


def test_a_rig_plays_the_growth_with_the_error_that_it_reports(sapling):
    hosts, before = sapling.players, snapshot()
    live = np.array([np.concatenate([points_of(obj, f) for obj in hosts]) for f in range(1, 22)])
    rigged = api.make_rig(sapling, max_bones=40)
    (skinned,) = sapling.players
    errors = np.linalg.norm([points_of(skinned, f) for f in range(1, 22)] - live, axis=2)
    errors /= np.linalg.norm(np.ptp(live[-1], axis=0))
    assert (rigged.error, rigged.mean_error) == pytest.approx(
        (errors.max(), errors.mean(axis=1).max()), abs=1e-5
    )
    assert rigged.mean_error < 0.01
    assert sum(bone.use_deform for bone in sapling.rig.data.bones) == rigged.bones == 40
    assert area(triangles(FIRST)) < 1e-5
    assert api.status(sapling.rig) is api.Status.RIGGED
    api.remove_rig(skinned)
    assert snapshot() == before


def test_a_handle_carries_its_limb_and_nothing_replaces_the_rig_unasked(sapling):
    api.make_rig(sapling)
    rig, (skinned,) = sapling.rig, sapling.players
    bpy.context.scene.frame_set(LAST)
    rig.animation_data_clear()
    rest = points_of(skinned, LAST)
    tip = skinned.data.vertices[132 + 131]
    name = skinned.vertex_groups[max(tip.groups, key=lambda each: each.weight).group].name
    limb = rig.pose.bones[f"{name} Handle"]
    while limb.parent.head.xy.length > 0.3:
        limb = limb.parent
    assert limb.children_recursive[1:]
    limb.location.y += 1
    bpy.context.view_layer.update()
    moves = np.linalg.norm(points_of(skinned) - rest, axis=1)
    assert moves[132 + 131] == pytest.approx(1, abs=0.02)
    assert moves[:20].max() < 1e-4
    for call in (api.bind, api.grow, api.bake_shape_keys, api.make_rig):
        with pytest.raises(api.GrowthError, match="Remove Rig"):
            call(skinned)
    api.remove(rig)
    assert sorted(obj.name for obj in bpy.context.visible_objects) == ["Leaves", "Wood"]
    assert limb.location.y > 0.5
    assert skinned.users_scene


def test_remove_takes_all_of_a_rig_that_was_not_touched(sapling):
    api.make_rig(sapling, max_bones=4)
    api.remove(sapling.rig)
    assert sorted(obj.name for obj in bpy.data.objects) == ["Leaves", "Wood"]
    assert not bpy.data.armatures
    assert not bpy.data.actions


@pytest.mark.parametrize("name", ["plant.glb", "plant.fbx"])
def test_a_skinned_export_grows_again_after_import(sapling, tmp_path, name):
    wanted, before = [triangles(frame) for frame in (11, 21)], snapshot()
    exported = api.export(path := tmp_path / name, sapling, rig=True)
    assert snapshot() == before
    objects.empty_scene()
    if path.suffix == ".glb":
        model = read_glb(path)[0]
        assert (len(model["animations"]), len(model["skins"][0]["joints"])) == (
            1,
            exported.rigged.bones,
        )
        assert "targets" not in model["meshes"][0]["primitives"][0]
        bpy.ops.import_scene.gltf(filepath=str(path), disable_bone_shape=True)
    else:
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    assert area(triangles(0)) < 1e-6 * area(wanted[1])
    assert area(triangles(10)) == pytest.approx(area(wanted[0]), rel=0.05)
    assert same_shape(triangles(20), wanted[1], 1e-4)
    sides = [
        np.linalg.norm((t := triangles(f)) - np.roll(t, 1, axis=1), axis=2).max(axis=1)
        for f in range(21)
    ]
    assert (np.max(sides, axis=0) < 1.5 * sides[-1] + 0.02 * 8).all()


def test_more_roots_than_bones_start_from_nothing_and_a_floor_stays():
    stems = [shapes.rod((x, y, 0), (x, y, 2), 0.05, 4) for x in range(4) for y in range(3)]
    floor = objects.add(shapes.sheet(1).moved(scale=5), "floor")
    plant = api.grow([objects.add(shapes.tubes(stems, 4)), floor], frame_end=11)
    api.make_rig(plant, max_bones=8)
    assert area(triangles(FIRST)) == pytest.approx(100, abs=1e-4)
    assert area(triangles(MIDDLE)) > 105
