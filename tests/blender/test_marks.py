"""Correcting how a plant was read."""

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Vector

import awkward
import garden
import objects
import shapes
from core.specimens import HEADS, HERB
from growth_addon import api
from growth_addon.scene.blender import attributes
from growth_addon.scene.steps import marking
from growth_addon.ui import watching
from looking import (
    EXTEND,
    FIRST,
    LAST,
    MIDDLE,
    ages,
    assert_grows,
    evaluated,
    grown,
    points_of,
    select,
    snapshot,
    triangles,
)

STEM, LEAF, PETAL, FRUIT, CROWN, SUPPORT = range(6)


def kinds(obj):
    return attributes.read(evaluated(obj, LAST).data, "growth_kind")


@pytest.fixture
def spiky():
    """A stem with 20 leaves and three thin twigs of 62 vertices each, which come last."""
    stem = shapes.rod((0, 0, 0), (0, 0, 4), 0.1)
    twigs = [shapes.tube(shapes.rod((0, 0, z), (1.5, 0, z + 0.5), 0.04), 5) for z in (1, 2, 3)]
    select(
        obj := objects.add(
            shapes.merged([shapes.tube(stem), shapes.leaves([stem], 20, 0.5), *twigs])
        )
    )
    return obj


TWIG = (0.75, 0, 2.25)


def test_a_mark_adds_to_what_was_found_and_can_be_cleared(spiky):
    plant = api.grow()
    found, before = plant.parts, snapshot()["mesh", "plant"][0].keys()
    assert (found["stem"], found["leaf"]) == (4, 20)
    first = api.mark_kind(spiky, "leaf", TWIG)
    assert list(kinds(spiky)[-186::62]) == [STEM, LEAF, STEM]
    second = api.mark_kind(spiky, "fruit", (0.75, 0, 1.25))
    assert (plant.parts["leaf"], plant.parts["fruit"], api.get_marks()) == (21, 1, [first, second])
    assert api.status() is api.Status.GROWING
    api.clear_mark(spiky, first)
    assert list(kinds(spiky)[-186::62]) == [FRUIT, STEM, STEM]
    api.clear_mark(spiky, second.number)
    assert plant.parts == found
    assert snapshot()["mesh", "plant"][0].keys() == before


def test_like_parts_are_marked_together(spiky):
    api.grow()
    api.mark_kind(spiky, "petal", TWIG, like=True)
    assert set(kinds(spiky)[-186:]) == {PETAL}
    assert kinds(spiky)[0] == STEM


def test_marks_survive_bind_edits_and_reload(spiky, tmp_path):
    api.grow()
    api.mark_kind(spiky, "fruit", TWIG)
    mesh = bmesh.new()
    mesh.from_mesh(spiky.data)
    bmesh.ops.delete(mesh, geom=mesh.verts[122:130])
    bmesh.ops.translate(mesh, verts=mesh.verts[-124:-62], vec=(0, 0, 1.5))
    mesh.to_mesh(spiky.data)
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "marked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    api.grow(spiky := bpy.data.objects["plant"])
    assert list(kinds(spiky)[-186::62]) == [STEM, FRUIT, STEM]
    api.remove()
    assert not [layer for layer in spiky.data.attributes if layer.name.startswith("growth")]


def test_a_mark_holds_on_what_a_modifier_makes(spiky):
    spiky.modifiers.new("mirror", "ARRAY").relative_offset_displace = (2, 0, 0)
    api.grow()
    place = points_of(spiky, LAST)[-30]
    api.mark_kind(spiky, "fruit", place)
    api.bind()
    assert list(np.flatnonzero(kinds(spiky) == FRUIT)) == list(range(2 * 388 - 62, 2 * 388))


def test_selected_faces_are_marked_from_edit_mode(pole):
    api.grow()
    pole.data.vertices.foreach_set("select", attributes.positions(pole.data)[:, 2] < 1.05)
    pole.data.edges.foreach_set("select", np.zeros(len(pole.data.edges), bool))
    pole.data.polygons.foreach_set("select", np.zeros(len(pole.data.polygons), bool))
    bpy.ops.object.mode_set(mode="EDIT")
    assert bpy.ops.growth.mark(what="SUPPORT") == {"FINISHED"}
    assert np.array_equal(grown(pole, FIRST), attributes.positions(pole.data)[:, 2] < 1.05)


def test_start_here_moves_the_root_of_its_own_plant_only(pole):
    other = objects.add(shapes.tube(shapes.rod((3, 0, 0), (3, 0, 3), 0.2)), "other")
    api.grow([pole, other])
    api.mark_root(pole, (0, 0, 4))
    assert points_of(pole, FIRST)[:, 2].min() > 3.8
    assert points_of(other, FIRST)[:, 2].max() < 0.1


def test_this_grows_from_that(pole):
    other = objects.add(shapes.tube(shapes.rod((0.6, 0, 0), (0.3, 0, 3), 0.08)), "other")
    assert api.grow([pole, other], **EXTEND).parts["root"] == 2
    finished = triangles(LAST)
    api.mark_parent(pole, (0.45, 0, 1.5), (0, 0, 2))
    assert api.Plant(pole).parts["root"] == 1
    assert ages(other, 15).max() == 0
    assert_grows(finished)
    with pytest.raises(api.GrowthError, match="one piece"):
        api.mark_parent(pole, (0, 0, 1), (0, 0, 3))


@pytest.mark.parametrize("style", ["DEVELOP", "EXTEND"])
def test_a_branch_has_its_own_delay_and_speed_and_carries_its_twigs(tree, style, scene):
    def births():
        return 1 - ages(tree, LAST).reshape(len(awkward.LIMBS), -1).max(axis=1)

    api.grow(style=style)
    bound, before = attributes.read(tree.data, "growth_row"), births()
    mark = api.time_branch(tree, awkward.LIMBS[1].axis[8], delay=1)
    later = births() > before + 0.1
    assert list(np.flatnonzero(later)) in ([1, 4, 5, 6], [4, 5, 6])
    api.time_branch(tree, mark, delay=0, speed=0.2)
    assert births()[6] > births()[[7, 8, 9]].max()
    bpy.context.window_manager.growth_marking.speed = 1
    assert births() == pytest.approx(before, abs=1e-5)
    assert np.array_equal(attributes.read(tree.data, "growth_row"), bound)
    assert len(api.get_marks()) == 1


def test_a_click_on_the_young_plant_finds_its_place_on_the_finished_one(leafy):
    plant = api.grow()
    corners = points_of(leafy[1], MIDDLE).reshape(-1, 4, 3)
    sizes = np.linalg.norm(corners[:, 0] - corners[:, 2], axis=1)
    nearest = np.where(sizes > 0.15, corners[:, :, 1].min(axis=1), 9).argmin()
    middle = corners[nearest, :3].mean(axis=0)
    place = marking.place_under(plant, middle - (0, 0.02, 0), (0, 1, 0))
    assert place == pytest.approx(
        points_of(leafy[1], LAST).reshape(-1, 4, 3)[nearest, :3].mean(axis=0), abs=0.03
    )
    assert marking.place_under(plant, (50, 0, 0), (0, 1, 0)) is None


def test_a_group_adds_leaves_unless_finding_is_off(spiky):
    spiky.vertex_groups.new(name="twig").add(range(388 - 62, 388), 1, "REPLACE")
    assert api.grow(leaf_group="twig").parts["leaf"] == 21
    assert api.grow(find_leaves=False).parts["leaf"] == 1


def test_a_pot_and_a_floor_stay_and_one_switch_grows_them(scene):
    pot = objects.add(shapes.tube(shapes.rod((0, 0, 0), (0, 0, 0.3), [0.15, 0.2], 3), 16), "pot")
    floor = objects.add(shapes.sheet(2), "floor")
    flower = objects.add(shapes.merged(list(garden.flower().values())).moved((0, 0, 0.1)), "flower")
    select(flower, pot, floor)
    plant = api.grow()
    assert grown(pot, FIRST).all()
    assert grown(floor, FIRST).all()
    assert points_of(flower, FIRST)[:, 2] == pytest.approx(0.3, abs=0.03)
    assert watching.summary(plant).counts == "1 root, 2 stems, 5 leaves, 17 petals, 2 supports"
    scene.growth.grow_supports = True
    assert_grows(triangles(LAST))


def test_each_further_stem_on_a_wall_has_a_root():
    wall = objects.add(garden.ivy()["wall"], "wall")
    stems = [
        shapes.rod((x, -0.03, z), (x + 0.2, -0.03, z + 1), [0.025, 0.01])
        for x, z in ((-1, 0), (0.8, 0.9))
    ]
    ivy = objects.add(shapes.tubes(stems))
    assert api.grow([wall, ivy]).parts["root"] == 2
    assert points_of(ivy, FIRST)[[0, -1], 2] == pytest.approx((0, 0.9), abs=0.05)


def test_a_curve_grows_from_its_first_point():
    curve = objects.add_curve([np.array([(0, 0, 2), (1, 0, 2.5), (3, 0, 0)])], "BEZIER")
    curve.data.bevel_depth, curve.data.splines[0].bezier_points[0].radius = 0.1, 2
    api.grow(curve)
    assert points_of(curve, FIRST).mean(axis=0) == pytest.approx((0, 0, 2), abs=0.25)


@pytest.mark.parametrize("depth", [0, 0.05])
def test_the_bowls_of_letters_stay_open(depth):
    text = objects.link("text", bpy.data.curves.new("text", "FONT"))
    text.data.body, text.data.extrude = "o", depth
    finished = points_of(text)
    middle = (finished.min(axis=0) + finished.max(axis=0))[:2] / 2
    assert api.grow(text).style == "EXTEND"
    for frame in range(FIRST, LAST, 3):
        flat = (triangles(frame)[..., :2] - middle) @ (1, 1j)
        sides = (flat.conj() * np.roll(flat, 1, axis=1)).imag
        assert not ((sides > 1e-9).all(axis=1) | (sides < -1e-9).all(axis=1)).any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda obj: api.mark_kind(obj, "twig", TWIG), "Give one of STEM"),
        (lambda obj: api.mark_kind(obj, "leaf", material="none"), 'the material "none"'),
        (lambda obj: api.mark_kind(obj, "leaf"), "Select just the faces"),
        (lambda obj: api.mark_root(obj, (1, 2)), "three numbers"),
        (lambda obj: api.time_branch(obj, TWIG, speed=0), "speed is 0"),
        (lambda obj: api.clear_mark(obj, 7), "no mark 7"),
    ],
)
def test_a_bad_mark_changes_nothing(spiky, call, message):
    api.grow()
    before = snapshot()
    with pytest.raises(api.GrowthError, match=message):
        call(spiky)
    assert snapshot() == before


@pytest.mark.parametrize(("shape", "counts"), [("cube", "1 crown"), ("plane", "1 leaf")])
def test_a_lone_primitive_is_one_part_and_no_plant(shape, counts):
    getattr(bpy.ops.mesh, f"primitive_{shape}_add")()
    plant = api.grow()
    assert (watching.summary(plant).counts, plant.style) == (f"1 root, {counts}", "EXTEND")


def test_a_mark_does_not_move_a_root_that_was_set_by_the_cursor(pole, scene):
    scene.cursor.location = (0, 0, 4)
    api.grow(roots="CURSOR")
    scene.cursor.location = (0, 0, 0)
    api.mark_kind(pole, "STEM", (0, 0.2, 2))
    assert points_of(pole, FIRST)[:, 2].min() > 3.5


@pytest.mark.parametrize("head", ["ring", "whorls", "corolla", "disc and rays"])
@pytest.mark.parametrize("taken_for", ["LEAF", "FRUIT", "CROWN"])
def test_one_click_marks_a_whole_bloom_that_was_missed(head, taken_for):
    bloom = objects.add(HEADS[head], "bloom")
    rest = objects.add(shapes.merged(list(HERB.values())), "rest")
    objects.paint(bloom, "bloom", (0.2, 0.45, 0.1))
    plant = api.grow([rest, bloom], detail=0.3, bloom_open=0)
    api.mark_kind(plant, taken_for, material="bloom")
    points = HEADS[head].points
    api.mark_kind(plant, "BLOOM", points[points[:, 0].argmax()])
    assert set(kinds(bloom)) == {PETAL}
    assert PETAL not in kinds(rest)
    assert np.ptp(points_of(bloom, LAST)[:, 0]) < 0.65 * np.ptp(points[:, 0])


def test_a_bud_points_the_way_that_its_bloom_is_said_to_face():
    head = HEADS["ring"]
    obj = objects.add(head + shapes.merged(list(HERB.values())))
    obj.rotation_euler.x, obj.scale = 0.2, (2, 2, 2)
    plant = api.grow(obj, detail=0.3, bloom_open=0)
    place, foot = (obj.matrix_world @ Vector(each) for each in (head.points[7], (0.03, 0, 0.2)))

    def pointing():
        bud = points_of(obj, LAST)[: len(head.points)].mean(axis=0)
        return shapes.normalised(bud - obj.matrix_world @ Vector((0, 0, 4)))

    assert pointing()[2] > 0.9
    mark = api.mark_facing(plant, place, (0, 0, -3))
    assert pointing()[2] < -0.9
    api.clear_mark(plant, mark)
    assert pointing()[2] > 0.9
    with pytest.raises(api.GrowthError, match="not in a bloom"):
        api.mark_facing(plant, foot, (0, 0, 1))
    with pytest.raises(api.GrowthError, match="direction is"):
        api.mark_facing(plant, place, (0, 0, 0))
