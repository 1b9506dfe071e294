"""One click, and its three steps."""

import bpy
import numpy as np
import pytest
from mathutils import Euler

import awkward
import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes
from looking import (
    EXTEND,
    FIRST,
    LAST,
    MIDDLE,
    assert_grows,
    corner_looks,
    evaluated,
    grown,
    in_world,
    points_of,
    same_shape,
    select,
    snapshot,
    triangles,
)
from truth import accuracy, area, on_polyline


def references(obj):
    return in_world(
        attributes.positions(obj.data) + attributes.read(obj.data, "growth_displacement"),
        obj.matrix_world,
    )


def spline_points(curve):
    return [
        in_world(np.array([p.co[:3] for p in s.points]), curve.matrix_world)
        for s in curve.data.splines
    ]


@pytest.mark.parametrize("name", awkward.MESHES)
def test_awkward_meshes_grow_and_are_given_back(name):
    select(objects.add(awkward.MESHES[name]))
    finished, before = triangles(LAST), snapshot()
    assert bpy.ops.growth.grow() == {"FINISHED"}
    assert_grows(finished)
    assert bpy.ops.growth.remove() == {"FINISHED"}
    assert snapshot() == before


def test_n_gons_and_loose_parts_grow_with_the_rest():
    bpy.ops.mesh.primitive_cylinder_add(radius=0.2, depth=4, location=(0, 0, 2))
    mesh = bpy.context.object.data
    mesh.vertices.add(3)
    mesh.vertices[-1].co, mesh.vertices[-2].co, mesh.vertices[-3].co = (
        (1e6, 0, 0),
        (1, 0, 0),
        (1, 0, 1),
    )
    mesh.edges.add(1)
    mesh.edges[-1].vertices = len(mesh.vertices) - 2, len(mesh.vertices) - 3
    mesh.update()
    finished = triangles(LAST)
    (axis,) = spline_points(api.grow().skeleton)
    assert_grows(finished)
    assert np.abs(axis[:, :2]).max() < 0.02


def test_the_skeleton_is_a_plain_curve_that_the_references_lie_on(tree):
    skeleton = api.grow().skeleton
    bpy.context.view_layer.update()
    assert (skeleton.type, skeleton.hide_render, len(skeleton.data.splines)) == (
        "CURVE",
        True,
        len(awkward.LIMBS),
    )
    distances = [on_polyline(axis, references(tree))[0] for axis in spline_points(skeleton)]
    assert np.min(distances, axis=0).max() < 1e-3


def test_three_steps_give_what_one_click_does(tree):
    api.grow()
    wanted = points_of(tree, MIDDLE)
    api.remove()
    states = []
    for step in (bpy.ops.growth.build_skeleton, bpy.ops.growth.bind, bpy.ops.growth.animate):
        assert step() == {"FINISHED"}
        states.append(api.status())
    assert states == [api.Status.UNBOUND, api.Status.BOUND, api.Status.GROWING]
    assert np.allclose(points_of(tree, MIDDLE), wanted, atol=1e-4)


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 0.5, 3), (-1, 1, 1), (0.01, 0.01, 0.01)])
def test_binding_is_right_under_any_transform(scale):
    parent = objects.link("parent", None)
    parent.location, parent.rotation_euler, parent.scale = (5, -2, 1), Euler((0.4, 1, 2)), (1, 2, 1)
    obj = objects.add(awkward.TREE)
    obj.parent, obj.rotation_euler, obj.scale = parent, Euler((1, 0.3, 0)), scale
    select(obj)
    attributes.write(
        obj.data,
        "position",
        in_world(awkward.TREE.points, obj.matrix_world.inverted()),
        "FLOAT_VECTOR",
    )
    obj.data.update()
    api.grow()
    off_axis, _, gradient = accuracy(
        awkward.LIMBS,
        awkward.TREE.points,
        references(obj),
        attributes.read(obj.data, "growth_gradient"),
    )
    assert off_axis <= 0.1
    assert gradient <= 0.02


def test_a_tip_is_pointed_and_thickens_behind_the_front(pole):
    api.grow(**EXTEND)
    points = points_of(pole, MIDDLE)[:410:10]
    radii = np.linalg.norm(points[:, :2], axis=1)
    assert np.diff(radii).max() < 2e-3
    assert radii[0] == pytest.approx(0.2, abs=1e-4)
    assert radii[-1] < 0.01
    assert ((radii > 0.02) & (radii < 0.18)).sum() >= 4
    assert 1.8 < points[:, 2].max() < 3


def test_inflate_starts_on_the_skeleton_and_fills_the_root_first(tree):
    finished = triangles(LAST)
    api.grow(style="INFLATE")
    assert np.allclose(points_of(tree, FIRST), references(tree), atol=1e-6)
    filled = np.linalg.norm(points_of(tree, 16) - references(tree), axis=1)
    filled /= np.linalg.norm(attributes.read(tree.data, "growth_displacement"), axis=1)
    assert np.corrcoef(filled, attributes.read(tree.data, "growth_gradient"))[0, 1] < -0.99
    assert same_shape(triangles(LAST), finished)


def test_one_progress_runs_every_object(leafy):
    finished = triangles(LAST)
    api.grow()
    assert_grows(finished)
    assert len(bpy.data.actions) == 1
    api.configure(frame_start=101, frame_end=161)
    assert area(triangles(LAST)) < 1e-6


@pytest.mark.parametrize("plant", ["crowd", "throng"])
def test_many_objects_look_the_same(request, plant):
    many = request.getfixturevalue(plant)
    paints = [objects.paint(many[0], name, (0, 1, 0)) for name in "ab"]
    for index, obj in enumerate(many[1:]):
        obj.data.materials.append(paints[index % 2])
        obj.data.uv_layers.new().uv[0].vector = (index, 0)
        obj.scale.x = -1 if index % 2 else 1
    select(*many)
    finished, looks, before = triangles(LAST), corner_looks(), snapshot()
    players = api.grow(many).players
    assert len(players) == (41 if plant == "crowd" else 3)
    assert_grows(finished)
    assert np.allclose(corner_looks(), looks, atol=1e-3)
    bpy.ops.growth.remove()
    assert snapshot() == before
    assert set(bpy.context.view_layer.objects.selected) == set(many)


def test_custom_normals_survive(pole):
    pole.data.shade_smooth()
    pole.data.normals_split_custom_set_from_vertices([(0, 0, 1)] * len(pole.data.vertices))
    wanted = attributes.read_property(pole.data.corner_normals, "vector", 3)
    api.grow()
    assert np.allclose(
        attributes.read_property(evaluated(pole, LAST).data.corner_normals, "vector", 3),
        wanted,
        atol=1e-4,
    )
    assert np.abs(references(pole)[:, :2]).max() < 0.02


def test_a_moved_plant_keeps_growing_and_frames_stand_alone(tree):
    api.grow()
    wanted = points_of(tree, MIDDLE)
    tree.location, tree.rotation_euler, tree.scale = (3, 2, 1), Euler((1, 0, 1)), (2, 2, 2)
    points_of(tree, LAST)
    assert np.allclose(points_of(tree, MIDDLE), in_world(wanted, tree.matrix_world), atol=1e-4)
    assert api.status() is api.Status.GROWING


@pytest.mark.parametrize("plant", ["tree", "leafy", "crowd", "throng"])
def test_growing_twice_replaces(request, plant):
    request.getfixturevalue(plant)
    kinds = ("objects", "meshes", "curves", "node_groups", "actions")
    bpy.ops.growth.grow(tip_length=0.4)
    counts, middle = [len(getattr(bpy.data, kind)) for kind in kinds], triangles(MIDDLE)
    bpy.ops.growth.grow()
    assert [len(getattr(bpy.data, kind)) for kind in kinds] == counts
    assert max(len(obj.modifiers) for obj in bpy.data.objects) == 1 + (plant == "throng")
    assert same_shape(triangles(MIDDLE), middle, 1e-3)


def test_frames_follow_the_scene_until_there_are_keys(tree, scene):
    api.build_skeleton()
    scene.frame_end = 100
    api.grow()
    assert api.get_settings()["frame_end"] == 100
    scene.frame_end = 200
    api.grow()
    assert api.get_settings()["frame_end"] == 100


@pytest.mark.parametrize("kept", [0, 1])
def test_growing_a_part_lets_the_rest_go(leafy, kept):
    before = snapshot()
    api.grow(girth=0.5)
    api.grow(leafy[kept])
    assert grown(leafy[1 - kept], FIRST).all()
    assert not grown(leafy[kept], FIRST).any()
    assert api.get_settings(leafy[kept])["girth"] == 0.5
    api.remove(leafy[kept])
    assert snapshot() == before


def test_two_plants_grown_together_become_one(tree, pole):
    pole.location.x = 6
    finished, before = triangles(LAST), snapshot()
    api.grow(tree), api.grow(pole)
    assert len(api.grow([tree, pole]).players) == 2
    assert_grows(finished)
    api.remove(pole)
    assert snapshot() == before


@pytest.mark.parametrize("seed", range(6))
def test_any_settings_grow_any_tree(seed):
    random = np.random.default_rng(seed)
    limbs = shapes.tree_limbs(seed, random.integers(1, 3), random.uniform(0, 1.2))
    select(obj := objects.add(shapes.tubes(limbs) + shapes.leaves(limbs[1:], 30, 0.3, seed)))
    shares = (
        "tip_shape",
        "ease_in",
        "ease_out",
        "delay_variation",
        "speed_variation",
        "leaf_delay",
    )
    settings = {name: random.random() for name in shares}
    settings |= {
        name: random.uniform(0.05, 0.9) for name in ("tip_length", "girth", "leaf_duration")
    }
    finished, before = triangles(LAST), snapshot()
    api.grow(
        **settings, seed=seed, finish_together=bool(seed % 2), cone_angle=random.uniform(1, 90)
    )
    assert np.isfinite([points_of(obj, frame) for frame in range(FIRST, LAST, 7)]).all()
    assert area(triangles(FIRST)) < 1e-6
    assert same_shape(triangles(LAST), finished)
    api.remove()
    assert snapshot() == before


def test_growing_a_plant_again_keeps_all_of_its_objects(leafy):
    plant = api.grow(detail=0.3)
    before = plant.parts
    assert api.grow(plant).parts == before
    assert set(plant.players) == set(leafy)


def test_the_order_of_the_selection_does_not_change_the_growth(crowd):
    api.grow(crowd)
    half = triangles(MIDDLE)
    api.remove(crowd)
    api.grow([crowd[0], *crowd[:0:-1]])
    assert same_shape(triangles(MIDDLE), half)
