"""Several plants in one selection, their colours, and skins that must not tear."""

from functools import partial

import bpy
import numpy as np
import pytest

import objects
import shapes
from core.specimens import UP, around, ball, bloom, foliage, leaf, pole, turned
from fused_plants import HEIGHTS, herb
from growth_addon import api
from growth_addon.scene.blender import attributes
from growth_addon.ui import watching
from looking import FIRST, LAST, MIDDLE, ages, evaluated, points_of, select, triangles
from truth import area

FLOWER = pole(0, 0.04) + foliage([1, 1.5, 2, 2.5]) + bloom(4 * UP)
TREE = pole(20, 0.6, 14) + ball((20, 0, 14), 3)
RED, GREEN = (0.5, 0.01, 0.02), (0.03, 0.2, 0.01)


@pytest.mark.parametrize("style", ["DEVELOP", "EXTEND", "INFLATE"])
def test_a_plant_moves_the_same_whatever_stands_beside_it(style):
    flower, tree = objects.add(FLOWER, "flower"), objects.add(TREE.moved((-40, 0, 0)), "tree")
    settings = {"style": style, "detail": 0.4, "speed_variation": 0.5, "wind_strength": 0.5}
    api.grow(flower, **settings)
    alone = [(points_of(flower, frame), ages(flower)) for frame in (8, MIDDLE, 50)]
    api.remove(flower)
    plant = api.grow([flower, tree], **settings)
    for frame, (points, age) in zip((8, MIDDLE, 50), alone, strict=True):
        assert points_of(flower, frame) == pytest.approx(points, abs=0.01)
        assert ages(flower) == pytest.approx(age, abs=0.01)
    assert (plant.count, plant.parts["root"], plant.parts["petal"]) == (2, 2, 6)
    assert watching.summary(plant).counts.startswith("2 plants: 2 roots")


def test_stagger_starts_the_plants_in_turn_and_all_end_on_time():
    row = [objects.add(FLOWER.moved((x, 0, 0))) for x in (0, 3, 6)]
    plant = api.grow(row, detail=0.3, sway=0)

    def heights(frame):
        return [points_of(obj, frame)[:, 2].max() for obj in row]

    together, finished = heights(MIDDLE), heights(LAST)
    assert together == pytest.approx([together[1]] * 3, rel=0.02)
    api.configure(plant, stagger=0.5)
    assert heights(MIDDLE) == pytest.approx([finished[0], together[1], 0], abs=0.05)
    assert heights(LAST) == pytest.approx(finished)


def test_stagger_does_nothing_to_one_plant(pole):
    plant = api.grow(pole)
    before = points_of(pole, MIDDLE)
    api.configure(plant, stagger=0.9)
    assert points_of(pole, MIDDLE) == pytest.approx(before)


def test_each_plant_follows_the_splines_that_are_drawn_in_it():
    both = [objects.add(pole(x, 0.1)) for x in (0, 5)]
    plant = api.grow(both, detail=0.3, style="EXTEND")
    [second] = [each for each in plant.skeleton.data.splines if each.points[0].co.x > 2.5]
    places = attributes.read_property(second.points, "co", 4)
    second.points.foreach_set("co", places[::-1].ravel())
    api.bind(plant)
    assert [round(points_of(obj, FIRST)[:, 2].mean()) for obj in both] == [0, 4]


def flat(obj, head):
    for name, colour in (("green", GREEN), ("red", RED)):
        objects.paint(obj, name, colour)
    attributes.write(obj.data, "material_index", head, "INT", "FACE")


def on_vertices(obj, head):
    colours = np.where(head.repeat(3)[:, None], (*RED, 1), (*GREEN, 1))
    attributes.write(obj.data, "scan", colours, "FLOAT_COLOR", "CORNER")
    obj.data.color_attributes.default_color_name = "scan"


def freshly_painted(obj, head):
    image = bpy.data.images.new("atlas", 2, 1)
    image.pixels = (0.2, 0.45, 0.1, 1, 0.7, 0.1, 0.15, 1)
    tree = objects.paint(obj, "atlas", (1, 1, 1)).node_tree
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    tree.links.new(node.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    uvs = np.where(head.repeat(3)[:, None], (0.95, 0.5), (0.05, 0.5))
    layers = obj.data.uv_layers
    attributes.write(obj.data, (layers.active or layers.new()).name, uvs, "FLOAT2", "CORNER")


def textured(obj, head):
    freshly_painted(obj, head)
    bpy.data.images["atlas"].pack()


def with_a_missing_texture(obj, head):
    textured(obj, head)
    image = bpy.data.images.new("lost", 1, 1)
    image.source, image.filepath = "FILE", "//nowhere.png"
    obj.active_material.node_tree.nodes["Image Texture"].image = image


@pytest.mark.parametrize(
    ("colour", "petals"),
    [(flat, 3), (on_vertices, 3), (textured, 3), (freshly_painted, 3), (with_a_missing_texture, 0)],
)
def test_colour_is_read_from_materials_vertices_and_textures(colour, petals):
    body, head = pole(0, 0.04) + foliage([1, 1.5, 2, 2.5]), bloom(4 * UP, 3)
    select(obj := objects.add(shape := (body + head).triangulated()))
    colour(obj, shape.faces[:, 0] >= len(body.points))
    images = set(bpy.data.images)
    assert api.grow(detail=0.3).parts["petal"] == petals
    assert set(bpy.data.images) == images


def sides(obj, frame):
    corners = points_of(obj, frame)[attributes.triangles(evaluated(obj).data)]
    return np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)


@pytest.mark.parametrize("style", ["DEVELOP", "EXTEND"])
@pytest.mark.parametrize("tied", [False, True])
def test_a_skin_never_stretches_into_sheets_or_bars(tied, style):
    api.grow(obj := objects.add(herb(tied)), detail=0.6, style=style)
    finished = sides(obj, LAST)
    longest = max((sides(obj, frame) - 1.5 * finished).max() for frame in range(1, LAST, 5))
    assert longest < 0.3  # which is how far apart the leaves are


def test_the_leaves_of_a_skin_unfold_from_the_bottom_up():
    shape = herb()
    api.grow(obj := objects.add(shape), detail=0.6, sway=0)
    blades = np.hypot(*shape.points[:, :2].T) > 0.3
    leaves = [blades & (np.abs(shape.points[:, 2] - height) < 0.1) for height in HEIGHTS]
    frames = [points_of(obj, frame) for frame in range(FIRST, LAST + 1, 3)]
    sizes = np.array([[points[leaf].std(axis=0).sum() for leaf in leaves] for points in frames])
    half_grown = (sizes > sizes[-1] / 2).argmax(axis=0)
    assert np.corrcoef(HEIGHTS, half_grown)[0, 1] > 0.8
    assert np.ptp(half_grown) > len(frames) / 4


def test_a_stalk_shows_as_soon_as_the_leaf_on_its_end_does():
    stalk, blade = pole(0, 0.03, 3), foliage([2.99], 1.2)
    api.grow(obj := objects.add(stalk + blade), detail=0.4, sway=0)
    tip = np.flatnonzero(np.abs(stalk.points[:, 2] - 2.7) < 0.1)
    for frame in (15, 25, 35):
        points = points_of(obj, frame)
        leaf = np.ptp(points[len(stalk.points) :], axis=0).max() / 1.2
        assert np.ptp(points[tip, 0]) / 0.06 > 0.35 * leaf > 0


def test_a_leaf_that_is_modelled_off_its_stalk_sits_on_it_while_it_grows():
    stalk = pole(0, 0.04)
    obj = objects.add(stalk + foliage([3.9], 0.2).moved((0.4, 0, 0.2)))
    api.grow(obj, detail=0.4)
    gaps = []
    for frame in (MIDDLE, LAST):
        points = points_of(obj, frame)
        own, others = points[len(stalk.points) :], points[: len(stalk.points)]
        gaps.append(np.linalg.norm(own[:, None] - others, axis=2).min())
    assert gaps[0] < 0.2 * gaps[1]


def test_leaves_that_start_deep_in_a_pot_soon_show_above_it():
    pot = turned([(0.6, -0.1), (0.7, 0.9), (0.65, 0.9), (0.55, 0)])
    leaves = [leaf(0.1 * out, 0.5 * out + 2.4 * UP, 0.5, out) for out in around(3)]
    api.grow([objects.add(pot), obj := objects.add(shapes.merged(leaves))], detail=0.4)
    assert area(points_of(obj, FIRST)[attributes.triangles(obj.data)]) < 1e-6
    assert points_of(obj, 16)[:, 2].max() > 0.9


@pytest.mark.parametrize("record", [api.bake_shape_keys, partial(api.make_rig, max_bones=8)])
def test_a_recording_keeps_each_plant_to_its_own_age(record, scene):
    scene.frame_end, frames = 25, range(3, 25, 3)
    obj = objects.add(FLOWER + FLOWER.moved((3, 0, 0), 0.5) + FLOWER.moved((6, 0, 0)))
    objects.paint(obj, "red", RED)
    plant = api.grow(obj, detail=0.3, stagger=0.6, tint=True)
    before = np.array([ages(obj, frame) for frame in frames])
    record(plant)
    [shown] = [each for each in scene.objects if each.type == "MESH" and each.visible_get()]
    errors = np.abs([ages(shown, frame) for frame in frames] - before)
    assert errors.mean() < 0.02
    assert errors[before < 0.1].max() < 0.06


def test_a_potted_plant_is_scattered_onto_the_ground_and_not_above_it():
    pot = turned([(0.35, 0), (0.5, 0.6), (0.45, 0.6), (0.4, 0.55)])
    plant = api.grow(obj := objects.add(pot + FLOWER.moved((0, 0, 0.5))), detail=0.3)
    assert plant.parts["support"] == 1
    api.scatter(plant, ground := objects.add(shapes.sheet(2).moved(scale=9)), count=3)
    obj.hide_viewport = ground.hide_viewport = True
    assert triangles(LAST)[..., 2].min() == pytest.approx(0, abs=0.03)
