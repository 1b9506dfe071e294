"""Rigs, bakes and stand-ins keep the artist's work, and say when they are out of date."""

import bpy
import numpy as np
import pytest

import objects
import shapes
from copying import COPYING
from glb import read_glb
from growth_addon import api
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.blender.node_builder import Tree
from looking import (
    FIRST,
    LAST,
    MIDDLE,
    corner_looks,
    evaluated,
    points_of,
    rendered,
    same_shape,
    select,
    snapshot,
    triangles,
)
from shading import worn
from truth import area

pytestmark = pytest.mark.usefixtures("coarse")

WELL = (api.Status.GROWING, api.Status.BAKED, api.Status.RIGGED)


def reopen(folder):
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "work.blend"))
    bpy.ops.wm.revert_mainfile()


def key_a_handle(skin):
    bone = next(bone for bone in skin.parent.pose.bones if "Handle" in bone.name)
    bone.location.x += 0.5
    bone.keyframe_insert("location", frame=5)


def hang_on_a_bone(skin):
    bird = objects.link("bird", None)
    bird.parent, bird.parent_type, bird.parent_bone = skin.parent, "BONE", "Root"


def move_a_key(obj):
    versions.all_curves(obj.data.shape_keys)[0].keyframe_points[0].co.y = 0.5


def focus_on(obj):
    objects.link("lens", bpy.data.cameras.new("lens")).data.dof.focus_object = obj


def map_by(obj):
    material = objects.paint(objects.add(shapes.sheet(1), "wall"), "wall", (1, 0, 0))
    material.node_tree.nodes.new("ShaderNodeTexCoord").object = obj
    bpy.data.objects["wall"].hide_render = True


def instance_it(obj):
    empty = objects.link("empty", None)
    empty.instance_type, empty.instance_collection = "COLLECTION", bpy.data.collections.new("mine")
    empty.instance_collection.objects.link(obj)


def drive_hiding(obj):
    obj.driver_add("hide_render").driver.expression = "frame < 3"


WORK = {
    "paint": lambda obj: obj.data.color_attributes.new("paint", "BYTE_COLOR", "CORNER"),
    "paint under a name like Growth's": lambda obj: obj.data.attributes.new(
        "growth_mask", "FLOAT", "POINT"
    ),
    "reshape": lambda obj: setattr(obj.data.vertices[3], "co", (1, 1, 1)),
    "material": lambda obj: objects.paint(obj, "mine", (1, 0, 0)),
    "shape key": lambda obj: obj.shape_key_add(name="mine"),
    "modifier": lambda obj: obj.modifiers.new("mine", "SOLIDIFY"),
    "shading": lambda obj: setattr(face := obj.data.polygons[0], "use_smooth", not face.use_smooth),
    "seam": lambda obj: setattr(obj.data.edges[0], "use_seam", True),
    "target": lambda obj: setattr(
        objects.link("e", None).constraints.new("TRACK_TO"), "target", obj
    ),
    "key": lambda obj: obj.keyframe_insert("color"),
    "caustics": lambda obj: setattr(obj.cycles, "is_caustics_caster", True),
}
ON_RIGS = WORK | {
    "weight": lambda skin: skin.vertex_groups[0].add([7], 0.3, "REPLACE"),
    "handle": key_a_handle,
    "constraint": lambda skin: skin.parent.pose.bones[1].constraints.new("LIMIT_SCALE"),
    "bird": hang_on_a_bone,
    "focus": focus_on,
    "coordinates": map_by,
    "driver": drive_hiding,
    "keyed hiding": lambda skin: skin.keyframe_insert("hide_render"),
    "face sets": lambda skin: skin.data.attributes.new(".sculpt_face_set", "INT", "FACE"),
    "mask": lambda skin: attributes.write(
        skin.data, ".sculpt_mask", np.ones(len(skin.data.vertices)), "FLOAT"
    ),
    "marker": lambda skin: skin.parent.animation_data.action.pose_markers.new("mine"),
    "note": lambda skin: skin.parent.animation_data.action.__setitem__("mine", 1),
    "key type": lambda skin: setattr(
        versions.all_curves(skin.parent)[0].keyframe_points[0], "type", "BREAKDOWN"
    ),
    "cyclic": lambda skin: setattr(skin.parent.animation_data.action, "use_frame_range", True),
    "group": lambda skin: skin.__setitem__("mine", {"a": 1}),
    "instanced": instance_it,
    "second scene": lambda skin: bpy.data.scenes.new("second").collection.objects.link(skin),
    "selection set": lambda skin: skin.parent.selection_sets.add(),
    "asset": lambda skin: skin.asset_mark(),
    "influence": lambda skin: setattr(skin.parent.animation_data, "action_influence", 0.5),
    "property": lambda skin: skin.parent.pose.bones[0].__setitem__("mine", 1),
}


@pytest.fixture(scope="module")
def rigged_file(tmp_path_factory):
    """A file with a rigged pole, and that pole's triangles."""
    objects.empty_scene()
    pole = objects.add(shapes.tube(shapes.rod((0, 0, 0), (0, 0, 4), 0.2, 9)), "pole")
    plant, finished = api.grow(pole, frame_end=3), triangles(LAST)
    api.make_rig(plant, max_bones=3)
    plant.rig.name, plant.players[0].name = "rig", "skin"
    path = str(tmp_path_factory.mktemp("rigged") / "rigged.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    return path, finished


@pytest.mark.parametrize("work", [None, *ON_RIGS])
def test_remove_rig_keeps_a_rig_only_if_it_was_worked_on(rigged_file, tmp_path, work):
    path, finished = rigged_file
    bpy.ops.wm.open_mainfile(filepath=path)
    ON_RIGS.get(work, id)(bpy.data.objects["skin"])
    triangles(5)
    reopen(tmp_path)
    api.remove_rig(bpy.data.objects["pole"])
    api.bind(bpy.data.objects["pole"])
    reopen(tmp_path)
    assert [name in bpy.context.scene.objects for name in ("rig", "skin")] == [bool(work)] * 2
    assert same_shape(rendered(LAST), finished)


@pytest.mark.parametrize("work", [*WORK, "curve"])
@pytest.mark.usefixtures("brief")
def test_bind_keeps_a_baked_copy_that_was_worked_on(pole, work):
    pole.modifiers.new("mine", "MIRROR")
    plant = api.grow(frame_end=9)
    api.bake_shape_keys(plant, max_keys=3)
    (copy,) = plant.players
    copy.name = "copy"
    WORK.get(work, move_a_key)(copy)
    api.bind(pole)
    assert "copy" in bpy.context.scene.objects
    assert area(triangles(FIRST)) < 1e-6


@pytest.fixture
def viewed(leafy):
    """A plant whose wood plays through a stand-in. Gives that."""
    wrap = leafy[1].modifiers.new("mine", "SHRINKWRAP")
    wrap.target, wrap.show_viewport, wrap.show_render = leafy[0], False, False
    (view,) = set(api.grow(leafy, detail=0.3).players) - set(leafy)
    return view


def test_a_stand_in_shows_the_material_that_was_picked_on_it_or_else_its_originals(leafy, viewed):
    first, second = (bpy.data.materials.new(name) for name in "ab")
    viewed.material_slots[0].material = first
    assert api.status(viewed) is api.Status.MATERIAL_CHANGED
    api.refresh()
    assert worn(viewed, MIDDLE) == worn(viewed, LAST) == {first}
    api.bind(viewed)
    assert worn(viewed, MIDDLE) == {first}
    leafy[0].active_material = second
    api.refresh()
    assert worn(viewed, MIDDLE) == {first}
    viewed.active_material = second
    api.refresh()
    assert worn(viewed, MIDDLE) == {second} == {viewed.active_material}


def test_a_stand_in_for_many_objects_takes_another_material(throng):
    for obj in throng:
        obj.data.materials.append(bpy.data.materials.get("leaf") or bpy.data.materials.new("leaf"))
    (view,) = set(api.grow(throng).players) - set(throng)
    view.active_material = mine = bpy.data.materials.new("mine")
    api.refresh()
    assert worn(view, LAST) == {mine}


@pytest.mark.parametrize("work", ["modifier", "key", "material"])
def test_remove_keeps_a_stand_in_that_was_worked_on(leafy, viewed, work):
    finished, viewed.name = triangles(LAST), "view"
    if work == "material":
        viewed.active_material = bpy.data.materials.new("mine")
    else:
        WORK[work](viewed)
    select(viewed)
    bpy.ops.growth.remove()
    assert same_shape(triangles(FIRST), finished)
    bpy.data.objects["view"].hide_viewport = False
    assert len(triangles(FIRST)) > len(finished)


@pytest.mark.parametrize("painted", [False, True])
def test_remove_keeps_a_metaballs_stand_in_only_if_it_was_painted(painted):
    ball = objects.link("ball", bpy.data.metaballs.new("ball"))
    for height in range(3):
        ball.data.elements.new().co.z = 1.5 * height
    (copy,) = api.grow(ball).players
    copy.name = "copy"
    if painted:
        WORK["paint"](copy)
    ball.data.elements[2].co.x = 0.5
    api.bind(ball)
    api.remove(ball)
    assert ("copy" in bpy.context.scene.objects) == painted


def with_x(doomed):
    select(*doomed)
    bpy.ops.object.delete()


@pytest.mark.parametrize("delete", [with_x, bpy.data.batch_remove])
@pytest.mark.parametrize("which", [slice(2), slice(1, 2), slice(1)])
def test_the_plant_is_back_once_its_rig_is_deleted(leafy, which, delete):
    plant = api.grow(frame_end=4, detail=0.3)
    half = triangles(3)
    api.make_rig(plant, max_bones=3)
    gone = [plant.rig, *plant.players][which]
    delete(gone)
    assert api.status(plant) not in WELL
    assert same_shape(rendered(3), half)
    assert api.status(plant) is api.Status.GROWING


def progress_keys(obj):
    (curve,) = (each for each in versions.all_curves(obj) if "modifiers" in each.data_path)
    return curve.keyframe_points


def slower(obj):
    progress_keys(obj)[1].co.x = 15


EDITS = {
    "keys": slower,
    "easing": lambda obj: setattr(progress_keys(obj)[0], "easing", "EASE_OUT"),
    "overshoot": lambda obj: setattr(progress_keys(obj)[0], "back", 4),
    "link": lambda obj: setattr(obj.material_slots[0], "link", "OBJECT"),
    "setting": lambda obj: versions.set_input(obj.modifiers["Growth"], "Girth", 0.5),
    "modifier": lambda obj: setattr(obj.modifiers["mine"], "factor", 0.9),
    "uv": lambda obj: obj.data.uv_layers.new(),
    "slot": lambda obj: objects.paint(obj, "mine", (1, 0, 0)),
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("record", [api.make_rig, api.bake_shape_keys])
@pytest.mark.usefixtures("brief")
def test_a_recording_says_when_its_plant_has_changed(pole, scene, record, edit):
    pole.modifiers.new("mine", "SMOOTH")
    objects.paint(pole, "bark", (0, 0, 1))
    plant = api.grow(frame_end=9)
    record(plant, max_bones=3, max_keys=3)
    pole.name, pole.location.x = "moved", 3
    pole.keyframe_insert("rotation_euler")
    scene.frame_set(4)
    assert api.status(plant) in WELL
    EDITS[edit](pole)
    # Shape keys are on the plant's own mesh, where such edits simply show.
    shows = record is api.bake_shape_keys and edit in ("uv", "slot", "link")
    assert api.status(plant) is (api.Status.BAKED if shows else api.Status.RECORDING_CHANGED)
    api.remove_rig(plant)
    record(plant, max_bones=3, max_keys=3)
    assert api.status(plant) in WELL


def test_a_rig_sways_on_after_the_growth_and_counts_that_in_its_error(pole, scene):
    plant = api.grow(frame_end=15, wind_strength=1)
    frames = range(FIRST, LAST + 1)
    live = np.array([points_of(pole, frame) for frame in frames])
    rigged = api.make_rig(plant, max_bones=12)
    shown = np.array([points_of(plant.players[0], frame) for frame in frames])
    assert np.ptp(shown[20:], axis=0).max() > 0.8 * np.ptp(live[20:], axis=0).max() > 0.02
    assert rigged.error == pytest.approx(
        np.linalg.norm(shown - live, axis=2).max() / 4.04, rel=0.05
    )
    scene.frame_end = 200
    assert api.status(plant) is api.Status.RECORDING_CHANGED


def scatter_one(plant):
    ground = objects.add(shapes.sheet(1))
    api.scatter(plant, ground, count=1)
    for obj in (ground, *plant.members):
        obj.hide_render = True


def bake_copies(plant):
    for obj in list(plant.players):
        obj.modifiers.new("mine", "EDGE_SPLIT").split_angle = 0
    api.bake_shape_keys(api.bind(plant), max_keys=3)


@pytest.mark.parametrize("off", [0, 1])
@pytest.mark.parametrize("copy", [scatter_one, bake_copies, lambda p: api.make_rig(p, max_bones=3)])
@pytest.mark.usefixtures("brief")
@pytest.mark.usefixtures("few_poses")
def test_a_member_that_is_off_in_renders_stays_out(leafy, tmp_path, copy, off):
    plant = api.grow(frame_end=9, detail=0.3)
    leafy[off].hide_render = True
    wanted = len(rendered(LAST))
    copy(plant)
    assert len(rendered(LAST)) == wanted


def test_a_member_that_is_off_in_renders_is_not_exported(leafy, tmp_path):
    plant = api.grow(frame_end=9, detail=0.3)
    leafy[1].hide_render = True
    api.export(tmp_path / "plant.glb", plant, engine="three")
    assert [each["name"] for each in read_glb(tmp_path / "plant.glb")[0]["materials"]] == ["Bark"]


def test_new_delay_paint_on_a_plant_that_is_not_selected_reaches_a_render(pole):
    group = pole.vertex_groups.new(name="slow")
    api.grow(delay_group="slow")
    before = area(rendered(MIDDLE))
    select()
    group.add(np.flatnonzero(attributes.positions(pole.data)[:, 2] > 0.5).tolist(), 1, "REPLACE")
    assert area(rendered(MIDDLE)) != pytest.approx(before, rel=0.02)


def rebase_a_key(obj):
    keys = obj.data.shape_keys.key_blocks
    keys[-1].relative_key = keys[1]


def pinch_a_key(obj):
    points = obj.data.shape_keys.key_blocks[1].data
    points[0].co.x += 0.5
    points[7].co.x -= 0.5


def sculpt_a_key(obj):
    obj.data.shape_keys.key_blocks[2].data[5].co.x += 0.01


def edit_the_mesh(obj):
    select(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.transform.translate(value=(0.3, 0, 0))
    bpy.ops.object.mode_set(mode="OBJECT")


@pytest.mark.parametrize("step", [api.bind, api.bake_shape_keys])
@pytest.mark.parametrize("work", [sculpt_a_key, move_a_key, rebase_a_key, pinch_a_key])
@pytest.mark.usefixtures("brief")
def test_baked_keys_that_were_worked_on_are_kept_on_a_copy(pole, work, step):
    api.bake_shape_keys(api.grow(frame_end=9), max_keys=3)
    work(pole)
    worked = points_of(pole, 4)
    step(pole)
    assert api.status(pole) in WELL
    copy = bpy.context.scene.objects["pole Baked"]
    copy.hide_viewport = False
    assert points_of(copy, 4) == pytest.approx(worked, abs=1e-6)
    api.remove(pole)
    assert set(bpy.context.scene.objects) == {pole, copy}


@pytest.mark.usefixtures("brief")
def test_editing_a_baked_mesh_or_only_looking_at_a_skin_is_no_work_on_them(pole):
    plant = api.grow(frame_end=9)
    for _ in range(2):
        api.bake_shape_keys(plant, max_keys=3)
    edit_the_mesh(pole)
    api.make_rig(api.bind(plant), max_bones=3)
    select(*plant.players)
    for mode in ("EDIT", "WEIGHT_PAINT", "OBJECT"):
        bpy.ops.object.mode_set(mode=mode)
    api.remove(pole)
    assert list(bpy.data.objects) == [pole]


def test_a_rig_of_several_objects_is_up_to_date_after_reopening_and_appending(leafy, tmp_path):
    leafy[1].location.x = 0.01
    api.make_rig(plant := api.grow(leafy, frame_end=9, detail=0.3), max_bones=3)
    plant.lead.modifiers["Growth"].name = "renamed"
    names = [obj.name for obj in (plant.rig, *plant.players)]
    reopen(tmp_path)
    assert api.status(bpy.data.objects["Wood"]) is api.Status.RIGGED
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    files = [{"name": name} for name in names]
    bpy.ops.wm.append(directory=f"{tmp_path}/work.blend/Object/", files=files)
    assert api.status(bpy.data.objects[names[0]]) is api.Status.RIGGED


@pytest.mark.usefixtures("brief")
@pytest.mark.parametrize("record", [api.bake_shape_keys, api.make_rig])
def test_instanced_leaves_keep_their_custom_normals(pole, record):
    leaf = objects.add(shapes.sheet(1).moved(scale=0.2), "leaf")
    leaf.data.normals_split_custom_set([(0.6, 0, 0.8)] * len(leaf.data.loops))
    tree = Tree(group := bpy.data.node_groups.new("mine", "GeometryNodeTree"))
    stem = tree.input("Geometry", "Geometry")
    inputs = {
        0: stem,
        1: tree.index().equals(205),
        2: tree.geometry_of(tree.input("Leaf", "Object")),
    }
    tree.output(tree.joined(stem, tree.node("GeometryNodeInstanceOnPoints", inputs)[0]))
    pole.modifiers.new("mine", "NODES").node_group = group
    versions.set_input(pole.modifiers["mine"], "Leaf", leaf)
    leaf.hide_set(True)
    wanted = corner_looks()[:, :3]
    record(api.grow(pole), max_keys=3, max_bones=3)
    triangles(LAST)
    assert corner_looks()[:, :3] == pytest.approx(wanted, abs=0.02)


def another_collection(empty, inside):
    empty.instance_collection = bpy.data.collections.new("other")
    empty.instance_collection.objects.link(inside[0])


IN_A_COLLECTION = {
    "move": lambda empty, inside: setattr(inside[0], "location", (2, 0, 0)),
    "scale": lambda empty, inside: setattr(inside[1], "scale", (2, 2, 2)),
    "offset": lambda empty, inside: setattr(
        empty.instance_collection, "instance_offset", (2, 0, 0)
    ),
    "unlink": lambda empty, inside: empty.instance_collection.objects.unlink(inside[1]),
    "hide": lambda empty, inside: setattr(inside[1], "hide_render", True),
    "swap": another_collection,
}


@pytest.mark.parametrize("edit", IN_A_COLLECTION)
def test_an_edit_within_an_instanced_collection_asks_for_bind_which_takes_it_in(edit):
    empty, collection = objects.link("empty", None), bpy.data.collections.new("plant")
    inside = [objects.add(shapes.tube(shapes.rod((x, 0, 0), (0, 0, 3), 0.1))) for x in (0, 1)]
    for obj in inside:
        collection.objects.link(obj)
        bpy.context.scene.collection.objects.unlink(obj)
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    api.grow(empty, detail=0.3)
    IN_A_COLLECTION[edit](empty, inside)
    assert api.status(empty) is api.Status.MESH_CHANGED
    api.bind(empty)
    shown = rendered(LAST)
    assert api.status(empty) is api.Status.GROWING
    api.remove(empty)
    assert same_shape(shown, rendered(LAST))


@pytest.mark.parametrize("sculpted", [False, True])
def test_renewing_a_metaballs_stand_in_keeps_what_was_sculpted_on_it(sculpted):
    bpy.ops.object.metaball_add()
    ball = bpy.context.object
    stand_in = api.grow(ball, detail=0.3).players[0]
    WORK["reshape" if sculpted else "paint"](stand_in)
    ball.data.elements[0].radius = 2.5
    api.bind(ball)
    kept = [obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.hide_render]
    assert [obj.data.vertices[3].co[:] for obj in kept] == [(1, 1, 1)] * sculpted


@pytest.mark.parametrize("edit", ["join", "convert"])
def test_a_stand_in_with_geometry_of_its_own_shows_that_and_is_kept(edit):
    bpy.ops.surface.primitive_nurbs_surface_cylinder_add()
    original = bpy.context.object
    view, before = api.grow(original, detail=0.3).players[0], len(triangles(LAST))
    if edit == "join":
        select(view, objects.add(shapes.sheet(1)))
        bpy.ops.object.join()
        api.bind(original)
    else:
        select(view)
        bpy.ops.object.convert(target="MESH")
    assert len(triangles(LAST)) == before + 2 * (edit == "join")
    api.remove(original)
    assert view.hide_render
    assert len(triangles(LAST)) == before


@pytest.mark.parametrize("end", ["slider_min", "slider_max"])
@pytest.mark.usefixtures("brief")
def test_a_baked_key_with_another_range_goes_with_the_others(pole, end):
    api.bake_shape_keys(api.grow(), max_keys=4)
    setattr(pole.data.shape_keys.key_blocks[2], end, 0.5)
    api.remove_shape_keys(pole)
    assert not pole.data.shape_keys
    assert bpy.data.objects["pole Baked"].hide_render


def test_a_stand_in_follows_its_originals_looks_and_keeps_its_own():
    bpy.ops.surface.primitive_nurbs_surface_cylinder_add()
    original = bpy.context.object
    view = api.grow(original, detail=0.3).players[0]
    original.color, original.visible_shadow, original["mine"] = (0, 0, 1, 1), False, 2.0
    api.refresh()
    assert (view.color[:], view.visible_shadow, view["mine"]) == ((0, 0, 1, 1), False, 2.0)
    for frame, original.color in ((FIRST, (1, 0, 0, 1)), (LAST, (0, 1, 0, 1))):
        original.keyframe_insert("color", frame=frame)
    view.pass_index = 3
    api.refresh()
    assert [evaluated(view, frame).color[1] for frame in (FIRST, LAST)] == [0, 1]
    assert view.pass_index == 3


@pytest.mark.parametrize("edit", [("stiffness", 9), ("type", "CAPSULE"), ("threshold", 0.1)])
def test_any_setting_of_a_metaball_asks_for_bind(edit):
    bpy.ops.object.metaball_add()
    ball = bpy.context.object
    api.grow(ball, detail=0.3)
    before = area(triangles(LAST))
    setattr(ball.data if edit[0] == "threshold" else ball.data.elements[0], *edit)
    assert api.status(ball) is api.Status.MESH_CHANGED
    assert api.status(api.bind(ball)) is api.Status.GROWING
    assert area(triangles(LAST)) > 1.2 * before


@pytest.mark.parametrize("edit", ["move", "paint"])
@pytest.mark.usefixtures("brief")
def test_a_bake_is_out_of_date_once_a_deformer_would_act_otherwise(pole, edit):
    group, modifier = pole.vertex_groups.new(), pole.modifiers.new("mine", "SIMPLE_DEFORM")
    group.add(range(100), 1, "REPLACE")
    modifier.origin, modifier.vertex_group = objects.link("origin", None), group.name
    api.bake_shape_keys(api.grow(pole), max_keys=4)
    assert api.status(pole) is api.Status.BAKED
    if edit == "move":
        pole.location.x = 3
    else:
        group.add(range(300), 1, "REPLACE")
    assert api.status(pole) is api.Status.RECORDING_CHANGED


@pytest.mark.usefixtures("brief")
def test_a_recording_is_out_of_date_when_a_property_of_the_scene_drives_it_elsewhere(pole, scene):
    modifier, scene["wind"] = api.grow().lead.modifiers["Growth"], 0.0
    driver = pole.driver_add(versions.input_path(modifier, "Wind Strength")).driver
    driver.type, target = "AVERAGE", driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", scene, '["wind"]'
    api.bake_shape_keys(pole, max_keys=4)
    assert api.status(pole) is api.Status.BAKED
    scene["wind"] = 1.0
    assert api.status(pole) is api.Status.RECORDING_CHANGED


@pytest.mark.usefixtures("brief")
def test_a_key_that_corrects_a_baked_one_does_the_same_without_it(pole):
    api.bake_shape_keys(api.grow(), max_keys=4)
    baked, own = pole.data.shape_keys.key_blocks[2], pole.shape_key_add(name="fix", from_mix=False)
    shape = attributes.read_property(baked.points, "co", 3) + np.float32([0.1, 0, 0])
    own.points.foreach_set("co", shape.ravel())
    own.relative_key, own.value = baked, 1
    before = points_of(pole, LAST)
    api.remove_shape_keys(pole)
    assert points_of(pole, LAST) == pytest.approx(before, abs=1e-4)
    assert bpy.data.objects["pole Baked"].hide_render


def key_out_of_renders(obj):
    for frame, off in ((1, False), (8, True)):
        obj.hide_render = off
        obj.keyframe_insert("hide_render", frame=frame)


@pytest.mark.parametrize("when", ["before Grow", "after Grow", "rigged"])
def test_keys_on_render_visibility_hold_for_what_plays(pole, when):
    # An object that another one reads plays through a stand-in.
    reader = objects.add(shapes.ball(3).moved((0, 0, 1), 0.3), "reader")
    if when != "rigged":
        reader.modifiers.new("wrap", "SHRINKWRAP").target = pole
    reader.hide_render = True
    whole = area(rendered(FIRST))
    if when != "after Grow":
        key_out_of_renders(pole)
    bpy.context.scene.frame_set(FIRST)
    plant = api.grow(pole if when == "rigged" else [pole, reader], frame_end=9)
    if when == "after Grow":
        key_out_of_renders(pole)
    if when == "rigged":
        api.make_rig(plant, max_bones=3)
    assert pole not in plant.players
    assert 0 < area(rendered(5)) < 0.8 * whole
    assert area(rendered(9)) == 0
    api.remove(plant)
    assert set(bpy.context.scene.objects) == {pole, reader}
    assert (area(rendered(5)), area(rendered(9))) == pytest.approx((whole, 0))


def exchange_materials(wood, leaves):
    wood.active_material, leaves.active_material = leaves.active_material, wood.active_material


def key_one_object(wood, leaves):
    for frame, x in ((9, 2), (1, 0)):
        wood.location.x = x
        wood.keyframe_insert("location", frame=frame)


@pytest.mark.parametrize("edit", [exchange_materials, key_one_object])
def test_a_rig_notices_what_changes_between_its_objects(leafy, edit):
    for obj in leafy:
        objects.paint(obj, obj.name, (1, 0, 0))
    api.make_rig(plant := api.grow(frame_end=5, detail=0.3), max_bones=3)
    bpy.context.scene.frame_set(FIRST)
    edit(plant.lead, *(set(leafy) - {plant.lead}))
    assert api.status(plant) is api.Status.RECORDING_CHANGED


@pytest.mark.parametrize("start", ["", "data", "data.shape_keys"])
@pytest.mark.usefixtures("brief")
def test_a_driver_that_reads_a_baked_key_plays_on_after_bind(pole, start):
    api.bake_shape_keys(api.grow(pole), max_keys=3)
    follower, read = objects.link("follower", None), pole.path_resolve(start) if start else pole
    driver = follower.driver_add("location", 0).driver
    driver.type, target = "AVERAGE", driver.variables.new().targets[0]
    target.id_type, target.id = read.id_type, read
    path = "data.shape_keys." + pole.data.shape_keys.key_blocks[2].path_from_id("value")
    target.data_path = path.removeprefix(start).lstrip(".")

    def played():
        return [evaluated(follower, frame).location.x for frame in range(1, 10)]

    before = played()
    api.bind(pole)
    assert np.ptp(before) == 1
    assert played() == before


@pytest.mark.parametrize("made", ["rig", "skin", "baked copy", "stand-in", "skeleton"])
@pytest.mark.usefixtures("brief")
def test_what_is_put_away_in_a_collection_outside_the_scene_is_kept(pole, tmp_path, made):
    if made == "stand-in":
        objects.add(shapes.sheet(1)).modifiers.new("mine", "SHRINKWRAP").target = pole
    plant = api.grow(list(bpy.context.scene.objects), grow_supports=True)
    {"rig": COPYING[2], "skin": COPYING[2], "baked copy": COPYING[1]}.get(made, id)(plant)
    own = {"rig": [plant.rig, *plant.players], "skeleton": [plant.skeleton]}
    own = own.get(made, [obj for obj in plant.players if obj.name not in ("pole", "plant")])
    (library := bpy.data.collections.new("library")).use_fake_user = True
    for obj in own:
        bpy.context.scene.collection.objects.unlink(obj)
        library.objects.link(obj)
    names = [obj.name for obj in (*own, *filter(None, [plant.rig]))]
    reopen(tmp_path)
    api.remove(bpy.data.objects["pole"])
    assert 0 < len(own) == len(bpy.data.collections["library"].objects)
    assert all(name in bpy.data.objects for name in names)


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.usefixtures("brief")
def test_delay_paint_on_a_baked_plant_is_said_and_reaches_the_next_bake(pole, in_place):
    pole.modifiers.new("mine", "TRIANGULATE" if in_place else "MIRROR")
    group = pole.vertex_groups.new(name="late")
    group.add([0], 0.01, "REPLACE")
    api.bake_shape_keys(plant := api.grow(pole, delay_group="late"))
    before = triangles(5)
    group.add(list(range(100, 200)), 1, "REPLACE")
    for _ in range(2):
        assert api.status(plant) is api.Status.RECORDING_CHANGED
        api.refresh()
    api.bake_shape_keys(plant, tolerance=0.0001)
    baked = triangles(5)
    assert api.status(plant) is api.Status.BAKED
    api.bind(plant)
    assert same_shape(baked, triangles(5), 1e-3)
    assert not same_shape(baked, before, 1e-2)


@pytest.mark.parametrize("holder", ["plant", "scene", "place"])
@pytest.mark.usefixtures("brief")
def test_a_bake_notices_new_keys_on_what_drives_its_growth(pole, scene, holder):
    plant, owner = api.grow(pole), scene if holder == "scene" else pole
    path, owner["mine"] = "location" if holder == "place" else '["mine"]', 0.5
    driver = pole.driver_add(versions.input_path(pole.modifiers[0], "Girth")).driver
    driver.type, variable = "AVERAGE", driver.variables.new()
    variable.targets[0].id_type, variable.targets[0].id = owner.id_type, owner
    variable.targets[0].data_path = path
    variable.type = "TRANSFORMS" if holder == "place" else "SINGLE_PROP"
    owner.keyframe_insert(path, frame=1)
    api.bake_shape_keys(plant, max_keys=3)
    scene.frame_set(4)
    assert api.status(plant) is api.Status.BAKED
    owner.keyframe_insert(path, frame=5)
    assert api.status(plant) is api.Status.RECORDING_CHANGED


@pytest.mark.usefixtures("brief")
def test_each_of_two_inputs_with_one_name_is_watched(pole):
    tree = Tree(bpy.data.node_groups.new("mine", "GeometryNodeTree"))
    tree.output(tree.input("Geometry", "Geometry"))
    items = [tree.group.interface.new_socket("Size", socket_type="NodeSocketFloat") for _ in "ab"]
    (modifier := pole.modifiers.new("mine", "NODES")).node_group = tree.group
    api.make_rig(plant := api.grow(pole), max_bones=3)
    versions.set_input(modifier, items[1], 2.0)
    assert api.status(plant) is api.Status.RECORDING_CHANGED


def bevel(skeleton):
    skeleton.data.bevel_depth = 0.1


def thicken(skeleton):
    skeleton.data.splines[0].points[0].radius = 3


def follow_it(skeleton):
    objects.link("bee", None).constraints.new("FOLLOW_PATH").target = skeleton


@pytest.mark.parametrize("work", [None, bevel, follow_it, thicken])
def test_a_skeleton_that_is_styled_or_followed_outlives_a_new_one_and_remove(pole, work):
    plant = api.grow()
    for step in (api.grow, api.remove):
        (work or id)(plant.skeleton)
        step(pole)
        curves = [obj for obj in bpy.data.objects if obj.type == "CURVE"]
        assert len(curves) == (2 if work else step is api.grow)


@pytest.mark.parametrize(
    "edit",
    [
        lambda group: group.nodes.new("GeometryNodeTransform"),
        lambda group: setattr(group.nodes["Math"].inputs[1], "default_value", 7),
        lambda group: setattr(group.nodes["Math"], "operation", "MINIMUM"),
        lambda group: setattr(group.nodes["Math"], "mute", True),
    ],
)
def test_a_node_group_that_the_artist_has_edited_is_kept(pole, edit):
    api.grow(tint=True)
    edit(group := pole.modifiers[-1].node_group)
    api.remove(pole)
    assert snapshot()["node_groups"] == [group.name]


@pytest.mark.usefixtures("brief")
def test_an_export_warns_of_work_on_a_rig_that_it_leaves_out(pole, tmp_path):
    api.make_rig(plant := api.grow(frame_end=3), max_bones=3)
    assert not api.export(tmp_path / "a.glb", plant).warnings
    objects.paint(plant.players[0], "red", (1, 0, 0))
    assert "pole Rigged" in api.export(tmp_path / "b.glb", plant).warnings[0]


@pytest.mark.usefixtures("brief", "few_poses")
@pytest.mark.parametrize("route", [{}, {"rig": True}, {"engine": "godot"}])
def test_an_export_has_a_final_subdivision_as_it_renders(pole, tmp_path, route):
    smooth = pole.modifiers.new("smooth", "SUBSURF")
    smooth.levels, smooth.render_levels, corners = 0, 1, len(pole.data.loops)
    api.export(tmp_path / "plant.glb", api.grow(frame_end=3), **route)
    file = read_glb(tmp_path / "plant.glb")[0]
    (surface,) = file["meshes"][0]["primitives"]
    assert file["accessors"][surface["indices"]]["count"] == 6 * corners
    assert smooth.levels == 0


def test_an_unused_duplicate_of_a_rigs_action_is_kept(pole):
    api.make_rig(plant := api.grow(frame_end=3), max_bones=3)
    plant.rig.animation_data.action.copy().name = "another take"
    api.remove(plant)
    assert bpy.data.actions.keys() == ["another take"]


@pytest.mark.parametrize("copy", COPYING[1:])
@pytest.mark.usefixtures("brief")
def test_a_duplicate_of_a_recording_moves_with_the_duplicate_of_its_parent(pole, copy):
    pole.parent = root = objects.link("root", None)
    copy(plant := api.grow(pole, frame_end=3))
    select(root, *plant.players, *filter(None, [plant.rig]))
    bpy.ops.object.duplicate()
    (mine,) = (obj for obj in bpy.context.selected_objects if obj.type == "MESH")
    api.refresh()
    before = points_of(mine, LAST)
    root.location.x, bpy.data.objects["root.001"].location.y = 3, 5
    assert np.allclose(points_of(mine, LAST), before + np.array([0, 5, 0]), atol=1e-4)
    assert api.status(plant) in WELL


@pytest.mark.parametrize("moved", [False, True])
def test_remove_rig_hides_the_parts_of_a_skin_and_lets_a_duplicate_play_on(pole, moved):
    api.make_rig(plant := api.grow(frame_end=5), max_bones=3)
    select(*plant.players)
    bpy.ops.object.duplicate()
    mine = bpy.context.object
    mine.location.x += moved
    api.remove_rig(plant)
    assert mine.hide_render != moved
    assert area(rendered(FIRST)) < 1e-6


@pytest.mark.parametrize("record", [api.make_rig, api.bake_shape_keys])
@pytest.mark.usefixtures("brief")
def test_ages_keep_time_with_a_recording_whose_keys_are_moved(pole, record):
    def ages(frame):
        bpy.context.scene.frame_set(frame)
        shown = player.evaluated_get(bpy.context.evaluated_depsgraph_get())
        return attributes.read(shown.data, "growth_age")

    record(plant := api.grow(pole, frame_end=9, tint=True))
    (player,) = plant.players
    young, old = ages(5), ages(9)
    for curve in versions.all_curves(plant.rig or pole.data.shape_keys):
        for key in curve.keyframe_points:
            key.co_ui.x -= 3
    assert np.allclose(ages(2), young, atol=1e-5)
    assert np.allclose(ages(6), old, atol=1e-5)
    assert (old - young).mean() > 0.1


@pytest.mark.parametrize("bent", [False, True])
@pytest.mark.parametrize("then", [lambda plant: api.refresh(), api.bind])
@pytest.mark.usefixtures("brief")
def test_the_live_plant_is_back_once_its_baked_keys_are_deleted(pole, bent, then):
    bent and pole.modifiers.new("mine", "SIMPLE_DEFORM")
    before, plant = snapshot(), api.grow(pole, frame_end=9, tint=True)
    young = triangles(5)
    api.bake_shape_keys(plant, max_keys=3)
    pole.shape_key_clear()
    assert api.status(plant) is api.Status.RECORDING_DELETED
    then(plant)
    assert same_shape(triangles(5), young)
    api.remove(plant)
    assert snapshot() == before


def test_remove_keeps_a_progress_action_that_has_markers(pole, tmp_path):
    api.grow(pole)
    pole.animation_data.action.pose_markers.new("in bloom")
    api.remove(pole)
    reopen(tmp_path)
    assert [each.pose_markers.keys() for each in bpy.data.actions] == [["in bloom"]]
