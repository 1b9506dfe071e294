"""Shape keys and files. The engines themselves are run in tests/system."""

import re

import bpy
import numpy as np
import pytest

import objects
import scenes
import shapes
from glb import read_glb
from growth_addon import api
from growth_addon.export import sampling
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.store import stack
from looking import (
    FIRST,
    LAST,
    MIDDLE,
    points_of,
    points_of_all,
    rendered,
    same_shape,
    select,
    snapshot,
    triangles,
)
from truth import area


def poses(players):
    return np.array([points_of_all(players, frame) for frame in range(FIRST, LAST + 1)])


def within_tolerance(young, finished):
    """The default tolerance of a bake, as a share of a young plant's size."""
    spans = [np.ptp(each.reshape(-1, 3), axis=0) for each in (young, finished)]
    return 0.005 * np.linalg.norm(spans[1]) / spans[0].max()


def error_between(first, second):
    return np.linalg.norm(first - second, axis=2).max() / np.linalg.norm(np.ptp(first[-1], axis=0))


@pytest.mark.parametrize("tolerance", [0.005, 0.03])
def test_baked_keys_play_without_nodes_within_the_tolerance(leafy, tolerance):
    api.grow(girth=0.4, delay_variation=0.5, ease_in=0.5)
    live, before = poses(leafy), snapshot()
    baked = api.bake_shape_keys(tolerance=tolerance)
    assert not any(
        modifier.show_viewport or modifier.show_render
        for obj in leafy
        for modifier in obj.modifiers
    )
    assert error_between(live, poses(leafy)) == pytest.approx(baked.error, abs=1e-5)
    assert tolerance / 2 < baked.error <= tolerance
    assert baked.size <= api.bake_size()
    assert baked.keys < (50 if tolerance < 0.01 else 15)
    assert api.status() is api.Status.BAKED
    assert api.bake_shape_keys(tolerance=tolerance) == baked
    assert len(leafy[0].data.shape_keys.key_blocks) <= baked.keys + 1
    bpy.ops.growth.remove_shape_keys()
    assert snapshot() == before


def test_the_key_cap_holds_and_the_error_is_reported(tree):
    api.grow()
    live = poses([tree])
    baked = api.bake_shape_keys(max_keys=3)
    assert baked.keys == len(tree.data.shape_keys.key_blocks) - 1 == 3
    assert error_between(live, poses([tree])) == pytest.approx(baked.error, abs=1e-5)
    assert "above the tolerance" in baked.warnings[0]


def test_the_error_of_a_large_mesh_covers_every_vertex():
    select(*(both := objects.leafy_tree(leaves=5000, levels=2)))
    assert sum(len(obj.data.vertices) for obj in both) > sampling._MOST_WATCHED
    api.grow()
    live = poses(both)
    baked = api.bake_shape_keys(tolerance=0.01)
    assert error_between(live, poses(both)) == pytest.approx(baked.error, abs=1e-5)
    assert baked.error <= 0.01


@pytest.mark.parametrize("name", ['a "b" [c] 树.glb', "plant.FBX"])
def test_a_morph_export_grows_again_after_import(leafy, scene, tmp_path, name):
    leafy[1].modifiers.new("fixed diagonals", "TRIANGULATE")
    api.grow(frame_start=-9, frame_end=51)
    scene.frame_end = 51
    wanted = [triangles(frame) for frame in (-9, 21, 51)]
    before = snapshot()
    path = tmp_path / name
    assert bpy.ops.growth.export(filepath=str(path)) == {"FINISHED"}
    assert snapshot() == before
    assert list(tmp_path.iterdir()) == [path]
    objects.empty_scene()
    if path.suffix == ".glb":
        assert len(read_glb(path)[0]["animations"]) == 1
        bpy.ops.import_scene.gltf(filepath=str(path))
    else:
        bpy.ops.import_scene.fbx(filepath=str(path), anim_offset=0)
    (mesh,) = bpy.data.meshes
    assert sorted(material.name for material in mesh.materials) == ["Bark", "Leaf"]
    assert area(triangles(0)) < 1e-6
    assert same_shape(triangles(30), wanted[1], within_tolerance(wanted[1], wanted[2]))
    assert same_shape(triangles(60), wanted[2], 1e-4)


def test_an_export_replaces_a_file_only_when_asked(pole, tmp_path):
    api.grow()
    (theirs := tmp_path / "out.growth.png").write_text("theirs")
    with pytest.raises(api.GrowthError, match=r"out\.growth\.png.* exists already"):
        api.export(tmp_path / "out.glb", engine="unity")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]
    files = api.export(tmp_path / "out.glb", engine="unity", overwrite=True).files
    assert sorted(files) == sorted(tmp_path.iterdir())
    assert theirs.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("used", "first_set"), [(0, 2), (2, 4), (5, 6)])
def test_only_unused_uv_sets_give_way(pole, tmp_path, used, first_set):
    for index in range(6):
        name = pole.data.uv_layers.new(name=f"set {index}").name
        attributes.write(pole.data, name, np.full((len(pole.data.loops), 2), index / 8), "FLOAT2")
    objects.paint(pole, "bark", (1, 1, 1)).node_tree.nodes.new(
        "ShaderNodeUVMap"
    ).uv_map = f"set {used}"
    api.grow()
    before = snapshot()
    exported = api.export(tmp_path / "out.glb", engine="godot")
    assert snapshot() == before
    assert [warning.split('"')[1] for warning in exported.warnings] == [
        f"set {i}" for i in range(first_set, 6)
    ]
    model, accessor = read_glb(tmp_path / "out.glb")
    (primitive,) = model["meshes"][0]["primitives"]
    assert sum(name.startswith("TEXCOORD") for name in primitive["attributes"]) == first_set + 2
    assert "targets" not in primitive
    for index in range(first_set):
        assert np.allclose(
            accessor(primitive["attributes"][f"TEXCOORD_{index}"]), (index / 8, 1 - index / 8)
        )
    assert f"CUSTOM{first_set // 2 - 1}," in (tmp_path / "out.growth.gdshader").read_text()


def test_a_baked_plant_exports_its_growth(tree, tmp_path):
    api.grow()
    baked = api.bake_shape_keys()
    middle = triangles(MIDDLE)
    assert api.export(tmp_path / "out.glb").baked.keys == baked.keys
    assert same_shape(triangles(MIDDLE), middle)


def long_scene(pole, scene):
    scene.frame_end = 10_000
    return {"frame_start": 5000, "frame_end": 5048}, range(4990, 5060)


def stretched_time(pole, scene):
    scene.render.frame_map_old, scene.render.frame_map_new = 24, 60
    return {"frame_end": 25}, range(FIRST, 70)


def rigged(pole, scene):
    scenes.armature(pole)
    return {}, range(FIRST, LAST + 1)


def rigged_with_keys(pole, scene):
    scenes.shape_keys(pole)
    return rigged(pole, scene)


@pytest.mark.parametrize("setting", [long_scene, stretched_time, rigged, rigged_with_keys])
def test_a_bakes_error_is_that_of_the_evaluated_result(pole, scene, setting):
    settings, frames = setting(pole, scene)
    plant = api.grow(pole, **settings)
    live = np.array([points_of(pole, frame) for frame in frames])
    baked = api.bake_shape_keys(pole)
    keyed = np.array([points_of(plant.players[0], frame) for frame in frames])
    assert error_between(live, keyed) == pytest.approx(baked.error, abs=1e-4)
    assert 0 < baked.error <= 0.005
    api.remove_shape_keys(pole)
    assert np.allclose(points_of(pole, frames[20]), live[20], atol=1e-5)


def test_a_morph_export_keeps_stretched_time(pole, scene, tmp_path):
    api.grow(pole, **stretched_time(pole, scene)[0])
    wanted, finished = triangles(MIDDLE), triangles(400)
    api.export(tmp_path / "out.glb", pole)
    objects.empty_scene()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out.glb"))
    assert same_shape(triangles(MIDDLE - 2), wanted, within_tolerance(wanted, finished))


@pytest.mark.parametrize(
    "leaves", [scenes.node_leaves, scenes.particle_leaves, scenes.on_its("VERTS")]
)
def test_instanced_leaves_are_baked_and_exported_as_they_play(pole, scene, tmp_path, leaves):
    leaves(pole)
    scene.frame_end = 8
    api.grow(pole, frame_start=0, frame_end=8)
    live = {frame: rendered(frame) for frame in (2, 4, 6, 8)}
    assert len(live[8]) > len(attributes.triangles(pole.data)) + 30

    def assert_plays():
        for frame, wanted in live.items():
            assert same_shape(rendered(frame), wanted, within_tolerance(wanted, live[8])), frame

    api.export(tmp_path / "out.glb", pole)
    api.bake_shape_keys(pole)
    assert_plays()
    objects.empty_scene()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "out.glb"))
    assert_plays()


def wave(pole):
    pole.modifiers.new("ripple", "WAVE")


def keyed_girth(pole):
    api.grow(pole, frame_end=9)
    pole.keyframe_insert(versions.input_path(stack.modifier_of(pole), "Girth"), frame=1)


@pytest.mark.parametrize(
    ("move", "kind", "warning"),
    [
        (wave, {"engine": "godot"}, 'motion that Wave gives to "pole" is not exported'),
        (wave, {"rig": True, "max_bones": 4}, 'motion that Wave gives to "pole" is not exported'),
        (scenes.shape_keys, {"engine": "unity"}, "that keys give"),
        (scenes.own_animation, {"engine": "unity"}, "that keys give"),
        (keyed_girth, {"engine": "unity"}, "keys on Girth are not exported"),
        (scenes.modifier("SIMPLE_DEFORM"), {"engine": "unity"}, None),
        (wave, {}, None),
    ],
)
@pytest.mark.usefixtures("few_poses")
def test_motion_that_an_export_drops_is_named(pole, scene, tmp_path, move, kind, warning):
    move(pole)
    scene.frame_end = 9
    api.grow(pole)
    warnings = api.export(tmp_path / "out.glb", pole, **kind).warnings
    assert [warning in each for each in warnings] == [True] * bool(warning)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("engine", api.ENGINES)
@pytest.mark.usefixtures("few_poses")
def test_an_export_shares_no_file_with_others_in_its_folder(pole, tmp_path, engine):
    """So none can break another, whichever version wrote it, and even when asked to overwrite."""
    api.grow(pole, frame_end=9)
    api.export(tmp_path / "oak_1.glb", pole, engine=engine)
    older = contents(tmp_path)
    assert all(name.startswith("oak_1.") for name in older)
    # Godot has one namespace for all of a project's classes and global uniforms.
    assert not any(re.search(rb"(?m)^(class_name|global uniform) ", f) for f in older.values())
    field = api.scatter(pole, objects.add(shapes.sheet(2)), count=3)
    api.export(tmp_path / "oak.glb", field, engine=engine, overwrite=True)
    assert contents(tmp_path).items() > older.items()
    assert all(name.startswith("oak.") for name in contents(tmp_path).keys() - older.keys())


def test_an_fbx_never_takes_the_table_of_a_glb_of_its_name(pole, tmp_path):
    api.grow(pole, frame_end=9)
    api.export(tmp_path / "oak.glb", engine="unreal")
    older = contents(tmp_path)
    with pytest.raises(api.GrowthError, match=r'"oak.growth.png", which "oak.glb" needs'):
        api.export(tmp_path / "oak.fbx", engine="unreal", overwrite=True)
    assert contents(tmp_path) == older


@pytest.mark.parametrize(("suffix", "reach"), [(".fbx", 4), (".glb", 400)])
def test_unreals_texture_has_the_units_of_its_model(pole, scene, tmp_path, suffix, reach):
    scene.unit_settings.scale_length = 0.01
    api.export(tmp_path / f"pole{suffix}", api.grow(), engine="unreal")
    image = bpy.data.images.load(str(tmp_path / "pole.growth.png"))
    top = np.reshape(image.pixels[:], (image.size[1], -1, 4))[-1, 4:6, :3]
    mantissa, exponent = np.rint(top * 255) @ (65536, 256, 1)
    assert mantissa * 2 ** (exponent - 152) == pytest.approx(reach, rel=0.1)


def test_the_export_button_refuses_a_name_of_another_kind(pole, tmp_path):
    api.grow()
    with pytest.raises(RuntimeError, match="no name for the kind FBX"):
        bpy.ops.growth.export(filepath=str(tmp_path / "pole.glb"), kind="FBX")


@pytest.fixture
def twig(pole, brief):
    select(pole, obj := objects.add(shapes.tube(shapes.rod((0, 0, 2), (1, 0, 3.8), 0.2)), "twig"))
    return obj


def test_paint_in_layers_of_different_names_is_exported(pole, twig, tmp_path):
    for obj, colour in ((pole, (1, 0, 0, 1)), (twig, (0, 0, 1, 1))):
        paint = np.tile(np.float32(colour), (len(obj.data.vertices), 1))
        attributes.write(obj.data, obj.name, paint, "FLOAT_COLOR")
        tree = objects.paint(obj, obj.name, (1, 1, 1)).node_tree
        node = tree.nodes.new("ShaderNodeVertexColor")
        node.layer_name = obj.name
        tree.links.new(node.outputs[0], tree.nodes["Principled BSDF"].inputs["Base Color"])
    attributes.write(twig.data, "mask", 0 * paint, "FLOAT_COLOR")
    mask = tree.nodes.new("ShaderNodeVertexColor")
    mask.layer_name = "mask"
    tree.links.new(mask.outputs[0], tree.nodes["Principled BSDF"].inputs["Roughness"])
    api.export(tmp_path / "a.glb", api.grow(frame_end=3))
    assert node.layer_name == "twig"
    objects.empty_scene()
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
    (mesh,) = bpy.data.meshes
    colours = attributes.read(mesh, mesh.color_attributes[0].name)[:, :3]
    assert np.unique(colours.round(), axis=0).tolist() == [[0, 0, 1], [1, 0, 0]]


def test_faces_with_no_material_do_not_take_anothers_in_an_fbx(pole, twig, tmp_path):
    objects.paint(pole, "bark", (1, 0, 0))
    faces = len(pole.data.polygons)
    api.export(tmp_path / "a.fbx", api.grow(frame_end=3))
    objects.empty_scene()
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    (mesh,) = bpy.data.meshes
    assert [mesh.materials[f.material_index].name for f in mesh.polygons].count("bark") == faces
