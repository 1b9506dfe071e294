"""A field keeps to its ground, follows its plants, and is nobody else's."""

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix

import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.blender.node_builder import Tree, Value
from looking import FIRST, LAST, MIDDLE, points_of, rendered, same_shape, select, triangles
from shading import worn

pytestmark = pytest.mark.usefixtures("coarse", "few_poses")


@pytest.fixture
def ground():
    return objects.add(shapes.sheet(6).moved(scale=10), "ground")


def instances(field, frame=LAST, read=lambda item: np.array(item.matrix_world)):
    """The matrices of the plants that show, or something else about each."""
    bpy.context.scene.frame_set(frame)
    owner = getattr(field, "object", field)
    return np.array(
        [
            read(item)
            for item in bpy.context.evaluated_depsgraph_get().object_instances
            if item.is_instance and item.parent.original == owner and item.object.type == "MESH"
        ]
    )


def feet(field, frame=LAST):
    return instances(field, frame)[:, :3, 3]


def gaps(first, second):
    return np.linalg.norm(first[:, None] - second, axis=2).min(axis=1)


@pytest.mark.parametrize("seed", [{}, {"seed": 3}])
def test_two_fields_on_one_ground_have_places_of_their_own(pole, ground, seed):
    first, second = (feet(api.scatter(pole, ground, count=40, **seed)) for _ in range(2))
    assert gaps(first, second).min() > 1e-3


def test_plants_stand_on_the_ground_and_not_on_its_instances(pole, ground):
    tree = bpy.data.node_groups.new("pebbles", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = ("InstanceOnPoints", "MeshCube", "JoinGeometry")
    on_points, cube, both = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    given, result = tree.nodes.new("NodeGroupInput"), tree.nodes.new("NodeGroupOutput")
    tree.links.new(cube.outputs[0], on_points.inputs["Instance"])
    for source, target in ((given, on_points), (given, both), (on_points, both), (both, result)):
        tree.links.new(source.outputs[0], target.inputs[0])
    ground.modifiers.new("pebbles", "NODES").node_group = tree
    assert np.abs(feet(api.scatter(pole, ground, count=200))[:, 2]).max() < 1e-4


def hilly(ground):
    points = attributes.positions(ground.data)
    points[:, 2] = np.sin(points[:, 0] / 3) + np.cos(points[:, 1] / 4)
    attributes.write(ground.data, "position", points, "FLOAT_VECTOR")
    ground.data.update()


def rendered_feet(field, ground, pole):
    """The middles of the plants' lowest faces, which are the only ones that a render has."""
    ground.hide_render = pole.hide_render = True
    plants = rendered(LAST).reshape(len(feet(field)), -1, 3)
    return plants[np.arange(len(plants)), plants[:, :, 2].argmin(axis=1)]


@pytest.mark.parametrize("density", ["", "east"])
def test_a_finer_ground_has_the_same_places_in_a_render_and_in_the_viewport(pole, ground, density):
    hilly(ground)
    ground.vertex_groups.new(name="east").add(list(range(20)), 1, "REPLACE")
    finer = ground.modifiers.new("finer", "SUBSURF")
    finer.levels, finer.render_levels = 1, 3
    field = api.scatter(pole, ground, count=100, density_group=density)
    shown = feet(field)
    # A pole is 0.2 thick, so its lowest vertex is as far from its foot.
    assert np.linalg.norm(rendered_feet(field, ground, pole) - shown, axis=1).max() < 0.35
    for finer.levels in (3, 2):
        assert np.linalg.norm(feet(field) - shown, axis=1).max() < 0.6
        api.refresh()
        assert np.linalg.norm(feet(field) - shown, axis=1).max() < 0.6


@pytest.mark.parametrize(("align", "axis"), [(0, 2), (1, 0)])
@pytest.mark.parametrize("keyed", [False, True])
def test_plants_turn_with_their_ground(pole, ground, align, axis, keyed):
    hilly(ground)
    field = api.scatter(pole, ground, count=50, align=align, frame_end=9)
    before = instances(field, 20)
    if keyed:
        ground.keyframe_insert("rotation_euler", frame=20)
    ground.rotation_euler[axis], ground.location.x = 2, 0 if keyed else 3
    if keyed:
        ground.keyframe_insert("rotation_euler", frame=LAST)
    for _ in ("live", "taken in"):
        assert instances(field) == pytest.approx(np.array(ground.matrix_world) @ before, abs=2e-3)
        api.refresh()


def by_shape_key(ground):
    ground.shape_key_add()
    key = ground.shape_key_add()
    for point in key.data:
        point.co.z = 0.08 * point.co.x**2
    for frame, key.value in ((FIRST, 0), (LAST, 1)):
        key.keyframe_insert("value", frame=frame)


def by_armature(ground):
    select(rig := objects.link("rig", bpy.data.armatures.new("rig")))
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("bone").tail = (1, 0, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    east = [vertex.index for vertex in ground.data.vertices if vertex.co.x > 0]
    ground.vertex_groups.new(name="bone").add(east, 1, "REPLACE")
    ground.modifiers.new("rig", "ARMATURE").object = rig
    for frame, rig.pose.bones[0].location.z in ((FIRST, 0), (LAST, 8)):
        rig.pose.bones[0].keyframe_insert("location", frame=frame)


@pytest.mark.parametrize("bend", [by_shape_key, by_armature])
@pytest.mark.parametrize("first", [True, False])
def test_plants_keep_their_places_and_times_on_a_ground_that_bends(pole, ground, bend, first):
    if first:
        bend(ground)
    field = api.scatter(pole, ground, count=300, spacing=0.3, frame_end=9)
    if not first:
        bend(ground)
        api.refresh()
    before, after = feet(field, 9), feet(field, LAST)
    assert after[:, :2] == pytest.approx(before[:, :2], abs=1e-3)
    across, _, up = points_of(ground, LAST)[np.argsort(points_of(ground)[:, 0])].T
    assert after[:, 2] == pytest.approx(np.interp(after[:, 0], across, up), abs=1e-3)
    assert after[:, 2].max() > 5


def test_a_source_that_rides_on_a_turning_ground_starts_one_steady_wave(pole, ground):
    source = objects.link("source", None)
    source.parent, source.location = ground, (8, 0, 0)
    field = api.scatter(pole, ground, source=source, count=100, width=0, raggedness=0)
    still = feet(field, 15)
    for frame, ground.rotation_euler.z in ((FIRST, 0), (15, np.pi)):
        ground.keyframe_insert("rotation_euler", frame=frame)
    api.refresh()
    assert feet(field, 15) == pytest.approx(still * (-1, -1, 1), abs=1e-3)


def test_a_ground_that_is_extended_is_covered_and_one_that_is_applied_keeps_its_places(
    pole, ground
):
    ground.scale, ground.rotation_euler.z = (2, 1, 1), 0.4
    field = api.scatter(pole, ground, count=60)
    before = instances(field)
    select(ground)
    bpy.ops.object.transform_apply()
    api.refresh()
    assert instances(field) == pytest.approx(before, abs=1e-3)
    ground.modifiers.new("more", "ARRAY").relative_offset_displace = (0, 0, 0)
    ground.modifiers["more"].use_constant_offset = True
    ground.modifiers["more"].constant_offset_displace = (0, 100, 0)
    assert api.status(field) is api.Status.FIELD_CHANGED
    api.refresh()
    assert 15 < (feet(field)[:, 1] > 50).sum() < 45


@pytest.mark.parametrize("inside_out", [False, True])
def test_upright_plants_stand_on_top_of_a_box(pole, inside_out):
    bpy.ops.mesh.primitive_cube_add(size=6)
    box = bpy.context.object
    if inside_out:
        box.data.flip_normals()
    matrices = instances(api.scatter(pole, box, count=200))
    assert matrices[:, 2, 3] == pytest.approx(np.full(200, 3), abs=1e-4)
    assert matrices[:, 2, 2].min() > 0.5


def test_a_wall_and_a_filled_curve_are_grounds_too(pole, ground):
    ground.rotation_euler.x = np.pi / 2
    bpy.ops.curve.primitive_bezier_circle_add(radius=5)
    disc = bpy.context.object
    disc.data.dimensions, disc.data.fill_mode = "2D", "BOTH"
    assert [len(feet(api.scatter(pole, each, count=9))) for each in (ground, disc)] == [9, 9]


def layers(item):
    mesh = item.object.data
    colours = attributes.read(mesh, "paint").mean() if "paint" in mesh.attributes else 0
    uvs = attributes.read(mesh, mesh.uv_layers[0].name).mean()
    slots = attributes.read_or_zeros(mesh, "material_index", len(mesh.polygons))
    return colours, uvs, mesh.polygons[0].use_smooth, slots.mean()


@pytest.mark.parametrize("which", range(4))
def test_a_field_follows_its_plants_paint_uvs_shading_and_face_materials(pole, ground, which):
    mesh = pole.data
    mesh.uv_layers.get("UVMap") or mesh.uv_layers.new()
    for name in "ab":
        objects.paint(pole, name, (1, 0, 0))
    field = api.scatter(pole, ground, count=1)
    (before,) = instances(field, read=layers)
    [
        lambda: attributes.write(mesh, "paint", np.ones((len(mesh.vertices), 4)), "FLOAT_COLOR"),
        lambda: mesh.uv_layers[0].uv.foreach_set("vector", np.full(2 * len(mesh.loops), 3.0)),
        mesh.shade_flat,
        lambda: mesh.polygons.foreach_set("material_index", [1] * len(mesh.polygons)),
    ][which]()
    mesh.update()
    assert api.status(field) is api.Status.FIELD_CHANGED
    api.refresh()
    (after,) = instances(field, read=layers)
    assert list(after != before) == [index == which for index in range(4)]
    assert api.status(field) is api.Status.GROWING
    assert {each.name for each in worn(field.object, LAST)} == {"b" if which == 3 else "a"}


def test_a_trail_follows_its_path_and_an_unkeyed_pose_is_not_lost(pole, ground, scene):
    path, walker = objects.add_curve([np.array([(-9, 0, 0), (9, 0, 0)])]), objects.link("w", None)
    along = walker.constraints.new("FOLLOW_PATH")
    along.target, along.use_fixed_location, path.data.use_path = path, True, True
    for frame, along.offset_factor in ((FIRST, 0), (LAST, 1)):
        along.keyframe_insert("offset_factor", frame=frame)
    field = api.scatter(pole, ground, source=walker, reach=2, count=300)
    assert np.abs(feet(field)[:, 1]).max() < 2
    (posed := objects.link("posed", None)).keyframe_insert("location")
    bpy.context.view_layer.update()
    path.location.y = posed.location.y = 6
    pole.data.shade_flat()
    assert api.status(field) is api.Status.FIELD_CHANGED
    api.refresh()
    bpy.context.view_layer.update()
    assert posed.location.y == 6
    assert np.abs(feet(field)[:, 1] - 6).max() < 2


def test_paint_on_the_ground_shows_at_once_and_a_renamed_group_is_said(pole, ground):
    group, xs = ground.vertex_groups.new(name="bed"), attributes.positions(ground.data)[:, 0]
    group.add(np.flatnonzero(xs > 1).tolist(), 1, "REPLACE")
    field = api.scatter(pole, ground, count=50, density_group="bed")
    group.remove(np.flatnonzero(xs < 5).tolist())
    ground.data.update()
    bed = feet(field)
    assert bed[:, 0].min() > 3
    api.refresh()
    group.name = "other"
    api.refresh()
    assert feet(field) == pytest.approx(bed)
    assert api.status(field) is api.Status.GROUP_MISSING
    api.configure(field, density_group="other")
    assert api.status(field) is api.Status.GROWING


@pytest.mark.parametrize("for_good", [False, True])
def test_a_deleted_ground_is_said_and_not_exported(pole, ground, tmp_path, for_good):
    ground.location.z = 2
    field = api.scatter(pole, ground, count=9)
    before = instances(field)
    select(ground)
    bpy.data.objects.remove(ground) if for_good else bpy.ops.object.delete()
    with pytest.raises(api.GrowthError, match="ground has been deleted"):
        api.export(tmp_path / "field.glb", field, engine="three")
    assert api.status(field) is api.Status.GROUND_MISSING
    assert instances(field) == pytest.approx(before, abs=1e-4)


@pytest.mark.parametrize("changed", [0, 1])
def test_a_duplicate_is_a_field_of_its_own(pole, ground, changed):
    first = api.scatter(pole, ground, count=20).object
    before = feet(first)
    bpy.ops.object.duplicate()
    both = first, bpy.context.object
    api.configure(both[changed], count=7)
    assert [len(feet(each)) for each in both] == [[7, 20], [20, 7]][changed]
    assert gaps(feet(first), before).max() == 0
    assert gaps(feet(both[1]), before).min() > 0
    api.remove(both[changed])
    assert len(feet(both[1 - changed])) == 20


def test_a_full_copy_of_the_scene_has_a_field_on_its_own_ground(pole, ground, scene):
    first = api.scatter(pole, ground, count=20)
    before = feet(first)
    bpy.ops.scene.new(type="FULL_COPY")
    own = {obj.name.split(".")[0]: obj for obj in bpy.context.scene.objects}
    own["ground"].location.z, own["pole"].scale = 5, (2, 2, 2)
    api.refresh()
    assert feet(own["ground Field"]) == pytest.approx(before + np.array((0, 0, 5)), abs=1e-4)
    assert triangles(LAST)[:, :, 2].max() > 5 + 8
    bpy.context.window.scene = scene
    assert feet(first) == pytest.approx(before)
    assert triangles(LAST)[:, :, 2].max() < 5


def shape(item):
    return attributes.positions(item.object.data)[:, 2].mean()


def test_no_plant_of_a_slow_field_ever_holds_its_shape_or_jumps(pole, ground, scene):
    scene.frame_end = 600
    field = api.scatter(pole, ground, count=30, duration=0.6)
    heights = np.array([instances(field, frame, shape) for frame in range(250, 300)])
    steps = np.diff(heights, axis=0)
    assert steps.min() > 0
    assert np.abs(np.diff(np.log(steps), axis=0)).max() < 0.3


def test_a_wave_by_group_needs_a_group(pole, ground, scene):
    with pytest.raises(api.GrowthError, match="wave_group"):
        api.scatter(pole, ground, wave="GROUP")
    field = api.scatter(pole, ground, count=3)
    with pytest.raises(api.GrowthError, match="wave_group"):
        api.configure(field, wave="GROUP")
    ground.vertex_groups.new(name="first")
    scene.growth_field.wave = "GROUP"
    assert api.get_settings(field)["wave_group"] == "first"


@pytest.mark.parametrize("step", ["grow", "remove", "scatter_again"])
def test_a_field_whose_layout_was_deleted_holds_nothing_up(pole, tree, ground, step):
    field = api.scatter(pole, ground, count=3)
    bpy.data.objects.remove(bpy.data.objects["ground Layout"])
    getattr(api, step)(tree if step == "grow" else field)
    if step == "remove":
        assert not [obj for obj in bpy.data.objects if "Field" in obj.name or "Poses" in obj.name]
    else:
        said = api.Status.LAYOUT_MISSING if step == "grow" else api.Status.GROWING
        assert (api.status(field), len(instances(field)) > 0) == (said, step != "grow")


def test_a_plant_that_is_out_of_date_holds_nothing_up_and_its_field_says_so(pole, tree, ground):
    field = api.scatter(api.grow(pole), ground, count=3)
    other = api.grow(objects.add(shapes.tube(shapes.rod((0, 0, 0), (0, 0, 2), 0.2))))
    node = api.add_instances_node(bpy.data.node_groups.new("mine", "GeometryNodeTree"))
    node.inputs["Plant"].default_value = other.lead
    for obj in (pole, other.lead):
        obj.data.transform(Matrix.Scale(2, 4))
    assert api.status(api.grow(tree)) is api.Status.GROWING
    assert api.status(field) is api.Status.PLANT_CHANGED
    api.bind(other)
    assert node.inputs["Poses"].default_value


def test_scatter_again_keeps_the_settings_and_keys_and_suits_the_ground_as_it_is(pole):
    bpy.ops.mesh.primitive_cube_add(size=6)
    box = bpy.context.object
    field = api.scatter(pole, box, count=20, seed=4, frame_end=40, wind_strength=0.5)
    settings, keys = api.get_settings(field), len(versions.all_curves(field.object))
    box.rotation_euler.x = np.pi / 2
    bpy.ops.growth.scatter_again()
    assert feet(field)[:, 2] == pytest.approx(np.full(20, 3), abs=1e-3)
    assert (api.get_settings(field), len(versions.all_curves(field.object))) == (settings, keys)


def test_scatter_again_keeps_a_driver_on_the_count(pole, ground):
    field = api.scatter(pole, ground, count=20)
    modifier = field.layout.modifiers[0]
    field.layout.driver_add(versions.input_path(modifier, "Count")).driver.expression = "3 + 4"
    api.scatter_again(field)
    assert len(instances(field)) == 7


def test_a_field_follows_a_slot_that_is_linked_to_the_object_and_back(pole, ground):
    red, blue = objects.paint(pole, "red", (1, 0, 0)), bpy.data.materials.new("blue")
    field, slot = api.scatter(pole, ground, count=3), pole.material_slots[0]
    slot.link, slot.material = "OBJECT", blue
    api.refresh()
    assert worn(field.object, LAST) == {blue}
    slot.link = "DATA"
    api.refresh()
    assert worn(field.object, LAST) == {red}


def test_a_field_follows_a_plant_whose_parent_inverse_is_cleared(pole, ground):
    pole.parent = objects.link("holder", None)
    pole.parent.scale = (2, 2, 2)
    pole.matrix_parent_inverse = Matrix.Scale(0.5, 4)
    field = api.scatter(api.grow(pole), ground, count=3)

    def heights():
        return instances(
            field,
            read=lambda item: (
                np.ptp(attributes.positions(item.object.data)[:, 2])
                * item.matrix_world.to_scale().z
            ),
        )

    before = heights()
    pole.matrix_parent_inverse = Matrix()
    api.refresh()
    assert heights() == pytest.approx(2 * before, rel=1e-3)


def test_undo_after_the_field_has_followed_is_one_step_and_sound(pole, ground):
    """Following is in no undo step, and Blender crashes if it keeps what has changed since one."""
    name = api.scatter(pole, ground, count=3).object.name

    def top():
        api.refresh()
        return instances(bpy.data.objects[name], read=lambda item: item.matrix_world[2][3]).max()

    for _ in range(2):
        bpy.ops.ed.undo_push(message="scattered")
    for _ in range(3):
        bpy.data.objects["ground"].location.z += 1
        bpy.data.objects["pole"].scale *= 1.1
        bpy.ops.ed.undo_push(message="moved")
        top()
    for step, height in ((bpy.ops.ed.undo, 2), (bpy.ops.ed.undo, 1), (bpy.ops.ed.redo, 2)):
        step()
        assert top() == pytest.approx(height, abs=0.01)
        assert api.status(bpy.data.objects[name]) is api.Status.GROWING
    assert bpy.context.preferences.edit.use_global_undo


def test_a_field_that_is_parented_to_its_ground_stays_on_it(pole, ground):
    field = api.scatter(pole, ground, count=5)
    before, field.object.parent = instances(field), ground
    ground.location.z, ground.rotation_euler.z = 3, 1
    assert instances(field) == pytest.approx(np.array(ground.matrix_world) @ before, abs=1e-3)


def test_a_field_has_its_plant_as_that_renders_when_it_has_grown(pole, ground, scene):
    pole.modifiers.new("finer", "SUBSURF").levels = 0
    scene.render.use_simplify, scene.render.simplify_subdivision = True, 0
    for frame, pole.scale in ((FIRST, (1, 1, 1)), (LAST, (2, 2, 2))):
        pole.keyframe_insert("scale", frame=frame)
    ground.hide_render = True
    scene.frame_set(FIRST)
    api.scatter(pole, ground, count=1, size_min=1, size_max=1)
    for frame in (FIRST, MIDDLE):
        scene.frame_set(frame)
        pole.pass_index += 1
        api.refresh()
        own, scattered = np.split(rendered(LAST), 2)
        assert np.ptp(own[..., 2]) == pytest.approx(np.ptp(scattered[..., 2]), rel=1e-3)


@pytest.mark.parametrize("way", ["grown", "built", "scaled"])
def test_a_ground_that_has_yet_to_appear_is_covered_whole(pole, ground, scene, way):
    if way == "grown":
        api.grow(ground, grow_supports=True)
    elif way == "built":
        ground.modifiers.new("build", "BUILD").frame_duration = 30
    for frame, ground.scale in ((FIRST, (0, 0, 0)), (9, (1, 1, 1))) if way == "scaled" else ():
        ground.keyframe_insert("scale", frame=frame)
    scene.frame_set(2 * (way == "built") + FIRST)
    found = feet(api.scatter(pole, ground, count=60))
    assert len(found) == 60
    assert np.ptp(found[:, :2], axis=0).min() > 16


def test_a_hidden_plant_is_up_to_date_after_reopening(leafy, ground, tmp_path):
    leafy[1].location.x = 0.01
    leafy[0].location.y = leafy[1].location.y = 30
    name = api.scatter(api.grow(leafy, detail=0.3), ground, count=1).object.name
    for obj in leafy:
        obj.hide_viewport = True
    api.refresh()
    before = triangles(MIDDLE)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "work.blend"))
    bpy.ops.wm.revert_mainfile()
    assert api.status(bpy.data.objects[name]) is api.Status.GROWING
    api.bind(bpy.data.objects["Wood"])
    assert api.status(bpy.data.objects[name]) is api.Status.GROWING
    assert same_shape(triangles(MIDDLE), before, 1e-3)


def test_the_node_takes_its_plant_from_the_modifier_and_shows_none_when_that_is_cleared(
    pole, ground
):
    tree = bpy.data.node_groups.new("mine", "GeometryNodeTree")
    tree.interface.new_socket("Which", socket_type="NodeSocketObject")
    node, plant = api.add_instances_node(tree), api.grow(pole)
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], node.inputs["Plant"])
    (modifier := ground.modifiers.new("mine", "NODES")).node_group = tree
    for lead in (plant.lead, None):
        versions.set_input(modifier, "Which", lead)
        api.refresh()
        assert bool(node.inputs["Poses"].default_value) == bool(lead)


def test_a_trail_follows_the_gravity_of_a_rigid_body(pole, ground, scene):
    bpy.ops.mesh.primitive_cube_add(size=0.1)
    bpy.ops.rigidbody.object_add()
    body, scene.gravity = bpy.context.object, (3, 0, 0)
    field = api.scatter(pole, ground, source=body, reach=2, count=200)
    assert feet(field)[:, 0].max() > 6
    scene.gravity = (-3, 0, 0)
    api.refresh()
    assert feet(field)[:, 0].max() < 3


@pytest.mark.parametrize("edge", [7, 1])
def test_deleting_faces_of_the_ground_moves_few_plants_but_those_on_them(pole, ground, edge):
    field = api.scatter(pole, ground, count=200)
    before, mesh = feet(field), bmesh.new()
    mesh.from_mesh(ground.data)
    corner = [vertex for vertex in mesh.verts if min(vertex.co.xy) > edge]
    bmesh.ops.delete(mesh, geom=corner)
    mesh.to_mesh(ground.data)
    api.refresh()
    after = feet(field)
    assert len(after) == 200
    assert after[:, :2].min(axis=1).max() < 20 / 3 * (edge > 6) + 1e-3
    assert (gaps(before[before[:, :2].min(axis=1) < 0], after) < 1e-3).all()


def test_leaves_on_vertices_are_followed_in_their_looks_and_ask_for_bind_if_they_change_size(
    ground,
):
    stem = objects.add(shapes.tube(shapes.rod((0, 0, 0), (0, 0, 4), 0.2, 3), 4), "stem")
    leaf = objects.add(shapes.sheet(1).moved(scale=0.2), "leaf")
    leaf.parent, stem.instance_type = stem, "VERTS"
    field = api.scatter(api.grow(stem), ground, count=1)
    material = objects.paint(leaf, "new", (1, 0, 0))
    api.refresh()
    assert material in worn(field.object, LAST)
    leaf.scale *= 2
    assert (api.status(stem), api.status(field)) == (
        api.Status.MESH_CHANGED,
        api.Status.PLANT_CHANGED,
    )


def test_a_field_follows_which_of_its_plants_objects_render(leafy, ground):
    field = api.scatter(api.grow(leafy, detail=0.3), ground, count=1)
    for off, name in ((0, "Leaf"), (1, "Bark")):
        leafy[off].hide_render, leafy[1 - off].hide_render = True, False
        api.refresh()
        assert [each.name for each in worn(field.object, LAST)] == [name]


@pytest.mark.parametrize("retopologise", ["delete", "subdivide"])
def test_plants_stay_when_the_ground_gets_other_faces_and_a_hill_at_once(
    pole, ground, retopologise
):
    field = api.scatter(pole, ground, count=40)
    before, mesh = feet(field), bmesh.new()
    mesh.from_mesh(ground.data)
    if retopologise == "delete":
        bmesh.ops.delete(mesh, geom=list(mesh.faces)[:1], context="FACES")
    else:
        bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=1, use_grid_fill=True)
    for vertex in mesh.verts:
        vertex.co.z += 2 * np.exp(-((vertex.co.xy.length / 4) ** 2))
    mesh.to_mesh(ground.data)
    ground.data.update()
    api.refresh()
    assert (gaps(before[:, :2], feet(field)[:, :2]) < 1e-3).mean() > 0.9


def test_a_field_has_the_keyed_colour_of_the_grown_plant(pole, ground):
    for frame, pole.color in ((FIRST, (1, 0, 0, 1)), (10, (0, 1, 0, 1))):
        pole.keyframe_insert("color", frame=frame)
    bpy.context.scene.frame_set(FIRST)
    field = api.scatter(pole, ground, count=1)
    (colour,) = instances(field, read=lambda i: attributes.read(i.object.data, "growth_colour")[0])
    assert colour == pytest.approx((0, 1, 0), abs=1e-7)


@pytest.mark.parametrize("offset", [-1, 1])
def test_plants_stay_on_top_of_a_ground_that_is_given_a_thickness(pole, ground, offset):
    field = api.scatter(pole, ground, count=40)
    before, modifier = feet(field), ground.modifiers.new("thick", "SOLIDIFY")
    modifier.thickness, modifier.offset = 0.5, offset
    api.refresh()
    assert feet(field) == pytest.approx(before + np.array([0, 0, 0.5 * (offset > 0)]), abs=1e-3)


def test_applying_a_mirrored_scale_moves_no_plant(pole, ground):
    field, ground.scale.x = api.scatter(pole, ground, count=40), -1
    api.refresh()
    before = feet(field)
    select(ground)
    bpy.ops.object.transform_apply()
    api.refresh()
    assert gaps(before, feet(field)).max() < 1e-3


def hook(pole):
    modifier = pole.modifiers.new("mine", "HOOK")
    modifier.object = objects.link("hook", None)
    modifier.vertex_indices_set(list(range(300, 410)))
    return modifier.object


def bone(pole):
    rig = objects.link("rig", bpy.data.armatures.new("rig"))
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    rig.data.edit_bones.new("top").tail.z = 1
    bpy.ops.object.mode_set(mode="OBJECT")
    pole.vertex_groups.new(name="top").add(list(range(300, 410)), 1, "REPLACE")
    pole.modifiers.new("mine", "ARMATURE").object = rig
    return rig.pose.bones["top"]


@pytest.mark.parametrize("deformer", [hook, bone])
def test_a_field_follows_what_bends_its_plant(pole, ground, deformer):
    handle = deformer(pole)
    field = api.scatter(pole, ground, count=1)
    handle.location.x = 2
    bpy.context.view_layer.update()
    api.refresh()
    widths = instances(
        field, read=lambda item: np.ptp(attributes.positions(item.object.data)[:, 0])
    )
    assert widths == pytest.approx([np.ptp(points_of(pole)[:, 0])], abs=1e-3)


def forest(inner=None):
    """A tree with a Plant input, which goes to a Growth Instances node or to another such tree."""
    tree = Tree(bpy.data.node_groups.new("forest", "GeometryNodeTree"))
    points, plant = tree.input("Geometry", "Geometry"), tree.input("Plant", "Object")
    plant = tree.node("NodeReroute", {0: plant})[0]
    if inner:
        tree.output(tree.node("GeometryNodeGroup", {0: points, 1: plant}, node_tree=inner)[0])
        return tree.group
    node = api.add_instances_node(tree.group)
    tree.group.links.new(points.socket, node.inputs["Points"])
    tree.group.links.new(plant.socket, node.inputs["Plant"])
    tree.output(Value(tree, node.outputs[0]))
    return tree.group


@pytest.mark.parametrize("nested", [False, True])
def test_one_tree_of_the_artists_grows_another_plant_on_each_ground(pole, tree, nested):
    group = forest(forest()) if nested else forest()
    grounds = [objects.add(shapes.sheet(1), name) for name in "ab"]
    for ground in grounds:
        ground.modifiers.new("mine", "NODES").node_group = group
    api.grow(pole), api.grow(tree)
    for plants in ([pole, pole], [pole, tree], [tree, None], [tree, tree]):
        for ground, plant in zip(grounds, plants, strict=True):
            versions.set_input(ground.modifiers[0], "Plant", plant)
        api.refresh()
        for ground, plant in zip(grounds, plants, strict=True):
            sizes = instances(ground, read=lambda item: len(item.object.data.vertices))
            assert set(sizes) == ({len(plant.data.vertices)} if plant else set())
            warnings = getattr(ground.modifiers[0], "node_warnings", [None] * (not plant))
            assert len(warnings) == (not plant)
