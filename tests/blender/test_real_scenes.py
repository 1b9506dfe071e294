"""Scenes as artists have them: each grows by default, and Remove gives it back."""

import bpy
import numpy as np
import pytest

import awkward
import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes
from looking import (
    FIRST,
    LAST,
    MIDDLE,
    ages,
    assert_grows,
    grown,
    points_of,
    rendered,
    rendered_on,
    same_shape,
    select,
    snapshot,
    triangles,
    view_of,
)
from scenes import (
    SCENES,
    armature,
    collection_leaves,
    instanced_whole,
    modifier,
    node_leaves,
    own_animation,
    particle_leaves,
    rigged_and_thickened,
    shape_keys,
    shared_mesh,
    text,
    wind,
)
from truth import area


@pytest.mark.parametrize("name", SCENES)
def test_it_grows_bakes_and_is_given_back(pole, scene, name):
    SCENES[name](pole)
    finished, in_render = triangles(LAST), rendered(LAST)
    scene.frame_set(FIRST)
    before = snapshot()
    select(*bpy.context.view_layer.objects)
    for _ in range(2):
        assert bpy.ops.growth.grow() == {"FINISHED"}
        assert api.status() is api.Status.GROWING
    assert same_shape(triangles(LAST), finished)
    assert_grows(in_render, rendering=scene)
    scene.frame_start = LAST - 4  # a bake takes its time by the frame
    api.configure(frame_start=LAST - 4)
    assert bpy.ops.growth.bake_shape_keys() == {"FINISHED"}
    assert api.status() is api.Status.BAKED
    scene.frame_start = FIRST
    first, last = rendered_on([FIRST, LAST])
    assert area(first) < 1e-6
    assert same_shape(last, in_render)
    scene.frame_set(FIRST)
    bpy.ops.growth.remove()
    assert snapshot() == before


@pytest.mark.parametrize("move", [armature, wind, shape_keys, rigged_and_thickened])
def test_a_moving_plant_grows_inside_its_moving_shape(pole, move):
    move(pole)
    full = triangles(MIDDLE).reshape(-1, 3)
    bpy.context.scene.frame_set(FIRST)
    (player,) = api.grow(pole).players
    half = points_of(player, MIDDLE)[::7]
    assert np.linalg.norm(half[:, None] - full[::5], axis=2).min(axis=1).max() < 0.25
    assert np.abs(half[:, :2]).max() > 0.3
    assert 0.2 < area(triangles(MIDDLE)) / area(full.reshape(-1, 3, 3)) < 0.7


@pytest.mark.parametrize("add", [node_leaves, particle_leaves, collection_leaves])
def test_instanced_leaves_appear_after_their_twig(pole, scene, add):
    add(pole)
    select(*scene.objects)
    api.grow()
    corners = triangles(25)
    visible = corners[[area(triangle[None]) > 1e-6 for triangle in corners]].reshape(-1, 3)
    off_stem = np.linalg.norm(visible[:, :2], axis=1) > 0.25
    assert visible[off_stem, 2].max() < visible[~off_stem, 2].max() < 3


def test_particles_keep_their_random_values_as_they_grow(pole):
    def randoms(frame):
        bpy.context.scene.frame_set(frame)
        items = bpy.context.evaluated_depsgraph_get().object_instances
        return [item.random_id for item in items if item.is_instance]

    particle_leaves(pole)
    before = randoms(LAST)
    api.grow(pole)
    assert randoms(MIDDLE) == randoms(LAST) == before
    assert len(set(before)) == 20


def test_an_unselected_object_that_shares_the_mesh_is_untouched(pole):
    shared_mesh(pole)
    api.grow(pole)
    assert grown(bpy.data.objects["twin"], FIRST).all()
    assert "growth_gradient" not in pole.data.attributes


def test_the_users_action_gains_no_key(pole):
    own_animation(pole)
    action = snapshot()["action", pole.animation_data.action.name]
    api.grow()
    api.configure(frame_start=11, frame_end=21)
    assert snapshot()["action", pole.animation_data.action.name] == action
    assert area(triangles(11)) < 1e-6 < area(triangles(16)) < area(triangles(21))
    assert grown(pole, 21).all()


def test_text_is_written_from_left_to_right():
    text()
    bpy.data.curves["text"].body = "Growing\nwords"
    (player,) = api.grow(bpy.data.objects["text"]).players
    finished = points_of(player, LAST)
    across, done = finished[:, 0], (points_of(player, MIDDLE) == finished).all(axis=1)
    assert done.any()
    assert across[done].max() < 0.7 * across.max()
    assert done[across < 0.3].all()


def test_linked_data(tree, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "library.blend"), copy=True)
    objects.empty_scene()
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        wanted.objects = ["tree"]
    bpy.context.scene.collection.objects.link(linked := wanted.objects[0])
    with pytest.raises(api.GrowthError, match=r'"tree" is linked.*Make Local'):
        api.grow(linked)
    bpy.context.scene.collection.objects.unlink(linked)
    local = objects.link("local", linked.data)
    finished = triangles(LAST)
    api.grow(local)
    assert_grows(finished)


def test_edit_mode_changes_are_taken_in(pole):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.growth.grow()
    assert len(pole.data.vertices) > 1000
    assert area(triangles(FIRST)) < 1e-6


def test_an_edited_mesh_is_noticed_and_bound_again(pole):
    api.grow()
    for vertex in pole.data.vertices:
        vertex.co.x += vertex.co.z
    assert api.status() is api.Status.MESH_CHANGED
    api.bind()
    assert api.status() is api.Status.GROWING
    assert np.linalg.norm(attributes.read(pole.data, "growth_displacement"), axis=1).max() < 0.4


def test_an_edited_mesh_under_a_bake_is_bound_again(pole):
    modifier("MIRROR")(pole)
    select(pole)
    api.grow(frame_end=31).lead.location.x = 5
    api.bake_shape_keys()
    pole.data.transform(np.diag((1, 1, 2, 1)))
    assert api.status() is api.Status.MESH_CHANGED
    (player,) = api.bind().players
    assert points_of(player, 31).max(axis=0) == pytest.approx((5.7, 0.2, 8), abs=0.02)
    assert area(triangles(FIRST)) < 1e-6
    assert sum(obj.type == "MESH" for obj in bpy.context.scene.objects) == 1


def test_renaming_and_a_deleted_skeleton(leafy):
    finished = triangles(LAST)
    select(api.grow().skeleton)
    bpy.ops.object.delete()
    for obj in leafy:
        obj.name = f"\"]{obj.name}\\ 树 ['"
    select(leafy[1])
    assert_grows(finished)
    assert api.bind().skeleton.users_collection
    assert_grows(finished)
    api.remove()
    assert len(bpy.data.objects) == 2


def test_a_deleted_stand_in_can_be_grown_again_or_removed(throng):
    finished, before = triangles(LAST), snapshot()
    api.grow()
    select(view_of(throng))
    bpy.ops.object.delete()
    assert api.status(throng[0]) is api.Status.MESH_CHANGED
    api.grow(throng)
    assert_grows(finished)
    api.remove(throng[3])
    assert snapshot() == before


def test_a_moved_copy_binds_to_the_skeleton_in_its_own_place(tree):
    finished = triangles(LAST)
    api.grow()
    bpy.ops.object.duplicate()
    copy = bpy.context.view_layer.objects.active
    copy.location.x = 20
    api.bind(copy)
    assert np.linalg.norm(attributes.read(copy.data, "growth_displacement"), axis=1).max() < 0.4
    api.remove(tree)
    bpy.data.objects.remove(tree)
    api.bind(copy)
    assert_grows(finished + np.array((20, 0, 0)))
    assert len(awkward.LIMBS) == len(api.Plant(copy).skeleton.data.splines)


@pytest.mark.parametrize("style", ["EXTEND", "DEVELOP"])
def test_a_delay_painted_on_side_tubes_leaves_the_trunk_alone(style):
    """They are nearly level and start on its axis, so their first rings lie inside and about it."""
    trunk = shapes.tube(shapes.rod((0, 0, 0), (0, 0, 4), 0.03, 41))
    sides = [
        shapes.rod((0, 0, z), (np.cos(2 * z), np.sin(2 * z), z + 0.1), 0.04) for z in (1, 2, 3)
    ]
    plant, own = objects.add(trunk + shapes.tubes(sides)), len(trunk.points)
    painted = list(range(own, len(plant.data.vertices)))
    plant.vertex_groups.new(name="slow").add(painted, 1, "REPLACE")
    api.grow(plant, style=style, even_pace=False, delay_group="slow", painted_delay=1)
    births = 1 - ages(plant, LAST)
    steps = np.diff(births[:410].reshape(41, 10).mean(axis=1))
    assert steps.max() < 0.1 * steps.sum()
    tips = births[own:].reshape(3, -1).max(axis=1)
    assert tips.min() > births[:own].max()


def test_grease_pencil_is_refused_alone_and_left_as_it_is_among_meshes(pole):
    bpy.ops.object.grease_pencil_add(type="MONKEY")
    drawing, before = bpy.context.object, snapshot()
    with pytest.raises(api.GrowthError, match=f'"{drawing.name}" .* Convert it to a mesh'):
        api.grow(drawing)
    assert snapshot() == before
    assert api.grow([drawing, pole]).players == [pole]
    assert snapshot()["object", drawing.name] == before["object", drawing.name]


def test_growing_again_with_baked_copies_selected_keeps_every_part(leafy, scene):
    for obj in leafy:
        obj.modifiers.new("thick", "SOLIDIFY")
    finished = triangles(LAST)
    scene.frame_end = 3
    api.grow()
    api.bake_shape_keys()
    api.grow(frame_end=LAST)
    assert_grows(finished)


def test_a_lamp_and_a_drawing_in_an_instanced_collection_stay(pole, scene):
    def others():
        items = bpy.context.evaluated_depsgraph_get().object_instances
        return {
            item.object.type: tuple(np.round(item.matrix_world.translation, 4))
            for item in items
            if item.is_instance and item.object.type != "MESH"
        }

    instanced_whole(pole)
    bpy.ops.object.grease_pencil_add(type="STROKE")
    for obj in (bpy.context.object, objects.link("lamp", bpy.data.lights.new("lamp", "POINT"))):
        bpy.data.collections["asset"].objects.link(obj)
        scene.collection.objects.unlink(obj)
    finished, before = triangles(LAST), others()
    api.grow(bpy.data.objects["holder"])
    assert_grows(finished)
    assert others() == before
    assert len(before) == 2
