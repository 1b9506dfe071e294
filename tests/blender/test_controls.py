"""Each control, seen on evaluated geometry."""

import bpy
import numpy as np
import pytest

import awkward
import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.store import stack
from growth_addon.settings import SETTINGS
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
    triangles,
)
from truth import area, on_polyline


def group(obj, name, mask, weight=1.0):
    obj.vertex_groups.new(name=name).add(np.flatnonzero(mask).tolist(), weight, "REPLACE")


def heights(obj):
    return attributes.positions(obj.data)[:, 2]


def start_of(obj):
    return points_of(obj, FIRST).mean(axis=0)


def radii(pole, frame):
    return np.linalg.norm(points_of(pole, frame)[:410:10, :2], axis=1)


def births(obj):
    """The share of the time at which the front reaches each vertex."""
    return 1 - ages(obj, LAST)


def by_limb(values):
    """(limbs, rings) means over a tree's vertices."""
    return (
        values[: len(awkward.TREE.points)]
        .reshape(len(awkward.LIMBS), -1)[:, :-2]
        .reshape(len(awkward.LIMBS), 13, -1)
        .mean(axis=2)
    )


def test_every_setting_has_a_tooltip_in_the_panel(scene):
    properties = scene.growth.bl_rna.properties
    assert all(
        properties[name].description
        for name, s in SETTINGS.items()
        if not isinstance(s.default, tuple)
    )


def test_roots_at_the_cursor_follow_it_on_the_next_bind(pole, scene):
    scene.cursor.location = (0, 0, 4)
    api.grow(roots="CURSOR")
    assert start_of(pole) == pytest.approx((0, 0, 4), abs=0.15)
    scene.cursor.location = (0, 0, 0)
    assert start_of(pole) == pytest.approx((0, 0, 4), abs=0.15)
    api.bind()
    assert start_of(pole) == pytest.approx((0, 0, 0), abs=0.15)


def test_roots_at_selected_vertices_grow_outward(pole):
    pole.data.vertices.foreach_set("select", np.abs(heights(pole) - 2) < 0.01)
    api.grow(roots="SELECTED")
    reach = points_of(pole, 20)[:, 2] - 2
    assert reach.max() == pytest.approx(-reach.min(), abs=0.1)
    assert 0.4 < reach.max() < 1.6


def test_a_root_group_can_hold_several_roots(pole):
    group(pole, "ends", np.abs(heights(pole) - 2) > 1.99)
    api.grow(roots="GROUP", root_group="ends")
    assert births(pole)[[0, 400]].max() < 0.05
    assert births(pole)[200] > 0.5


def test_pruning_drops_twigs_from_the_skeleton_but_they_still_grow():
    select(objects.add(shapes.tubes(shapes.tree_limbs(1))))
    finished = triangles(LAST)
    counts = [len(api.grow(prune=prune).skeleton.data.splines) for prune in (0, 0.14, 0.25)]
    assert counts[0] > counts[1] > counts[2]
    assert_grows(finished)


def test_more_detail_follows_a_fine_coil_better():
    limb = shapes.coil(0.03, 1, 12, 0.008, 300)
    obj = objects.add(shapes.ball(10).moved((0, 0, -2)) + shapes.tube(limb, 6))
    errors = []
    for detail in (0.25, 4):
        api.grow(obj, detail=detail, find_leaves=False)
        errors.append(
            np.abs(
                np.linalg.norm(attributes.read(obj.data, "growth_displacement")[-1500:-300], axis=1)
                - 0.008
            ).mean()
        )
    assert errors[1] < 0.002 < errors[0]


def test_skeleton_edits_are_used_and_never_overwritten_unasked(pole):
    skeleton = api.grow().skeleton
    points = skeleton.data.splines[0].points
    for point, place in zip(points, [point.co.copy() for point in points][::-1], strict=True):
        point.co = place
    assert api.status() is api.Status.SKELETON_CHANGED
    for step in (api.bind, api.grow):
        assert step().skeleton == skeleton
        assert start_of(pole)[2] > 3.9
    with pytest.raises(api.GrowthError, match="edited"):
        api.build_skeleton()
    api.build_skeleton(overwrite_edits=True)
    api.bind()
    assert start_of(pole)[2] < 0.1


def test_a_limb_whose_spline_is_deleted_grows_out_of_its_parent(tree):
    finished, splines = triangles(LAST), api.grow().skeleton.data.splines
    tips = np.array([spline.points[-1].co[:3] for spline in splines])
    splines.remove(splines[int(np.linalg.norm(tips - awkward.LIMBS[-1].axis[-1], axis=1).argmin())])
    api.bind()
    references = awkward.TREE.points + attributes.read(tree.data, "growth_displacement")
    assert on_polyline(awkward.LIMBS[3].axis, references[-132:])[0].max() < 0.02
    assert_grows(finished)


def test_an_added_spline_takes_the_surface_near_it():
    select(plate := objects.add(shapes.sheet(20)))
    axes = [np.array([(0, -1, -0.05), (0, 1, -0.05)]), np.array([(0, 0, -0.05), (0.95, 0, -0.05)])]
    api.grow(curve=objects.add_curve(axes))
    index = np.linalg.norm(attributes.positions(plate.data) - (0.8, 0.1, 0), axis=1).argmin()
    assert attributes.read(plate.data, "growth_gradient")[index] == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("kind", ["POLY", "BEZIER", "NURBS"])
def test_a_curve_of_any_kind_whose_splines_nearly_touch(tree, kind):
    axes = [limb.axis[::2] + 0.03 * (index > 0) for index, limb in enumerate(awkward.LIMBS)]
    curve, finished = objects.add_curve(axes, kind), triangles(LAST)
    api.grow(curve=curve)
    assert_grows(finished)
    arcs = np.array([limb.arcs for limb in awkward.LIMBS])
    assert (
        np.abs(by_limb(attributes.read(tree.data, "growth_gradient")) - arcs / arcs.max()).mean()
        < 0.02
    )
    curve.name = "renamed"
    assert api.get_settings()["curve"] == "renamed"
    api.remove()
    assert curve.name in bpy.context.scene.objects


@pytest.mark.parametrize("way", ["group", "material", "unselected"])
def test_a_vine_grows_down_from_a_ceiling_that_stays(way):
    vine, ceiling = (
        shapes.tube(shapes.rod((0, 0, 1), (0, 0, 4), 0.05)),
        shapes.sheet(4).moved((0, 0, 3.99)),
    )
    if way == "unselected":
        objects.add(ceiling, "ceiling")
    obj = objects.add(vine if way == "unselected" else vine + ceiling)
    still, settings = np.arange(len(obj.data.vertices)) >= len(vine.points), {}
    if way == "group":
        group(obj, "still", still)
        settings = {"static_group": "still"}
    if way == "material":
        objects.paint(obj, "vine", (0, 1, 0)), objects.paint(obj, "plaster", (1, 1, 1))
        attributes.write(
            obj.data,
            "material_index",
            np.arange(len(obj.data.polygons)) >= len(vine.faces),
            "INT",
            "FACE",
        )
        settings = {"static_materials": ["plaster"]}
    api.grow(obj, **settings)
    assert np.array_equal(grown(obj, FIRST), still)
    assert points_of(obj, FIRST)[~still, 2].min() > 3.9


def test_a_buried_stem_starts_where_it_leaves_the_soil(pole):
    objects.add(shapes.sheet(2).moved((0, 0, 1)), "soil")
    api.grow()
    assert start_of(pole) == pytest.approx((0, 0, 1), abs=0.08)


def test_something_unselected_that_touches_the_trunk_is_no_root(tree):
    objects.add(shapes.ball(6).moved((0.5, 0, 2), 0.5), "nest")
    api.grow()
    assert start_of(tree) == pytest.approx((0, 0, 0), abs=0.08)


def test_frames_and_reversed_progress(pole):
    api.grow(frame_start=11, frame_end=21)
    assert area(triangles(11)) < 1e-6
    assert not grown(pole, 19).all()
    assert grown(pole, 21).all()
    api.configure(progress=0)
    pole.keyframe_insert(versions.input_path(stack.modifier_of(pole), "Progress"), frame=41)
    assert area(triangles(41)) < 1e-6 < area(triangles(31)) < area(triangles(21))


def test_easing(pole):
    api.grow(**EXTEND)
    reach = {}
    for name, easing in {"none": (0, 0), "in": (1, 0), "out": (0, 1)}.items():
        api.configure(ease_in=easing[0], ease_out=easing[1])
        reach[name] = points_of(pole, MIDDLE)[:, 2].max()
    assert reach["in"] / reach["none"] == pytest.approx(0.75, abs=0.02)
    assert reach["out"] / reach["none"] == pytest.approx(1.25, abs=0.02)


def test_tip_length_and_shape(pole):
    api.grow(tip_length=0.1, **EXTEND)
    short = (~grown(pole, 25) & (ages(pole) > 0)).sum()
    api.configure(tip_length=0.3)
    assert (~grown(pole, 25) & (ages(pole) > 0)).sum() > 2.4 * short
    bulk = []
    for shape in (0, 0.5, 1):
        api.configure(tip_shape=shape)
        bulk.append(radii(pole, 25).sum())
    assert 1.1 * bulk[0] < bulk[1] < bulk[2] / 1.1


def test_girth_keeps_thickening_to_the_end(pole):
    api.grow(girth=0.8)
    assert [radii(pole, frame)[0] for frame in (MIDDLE, 46, LAST)] == pytest.approx(
        [0.12, 0.16, 0.2], abs=0.01
    )


def test_a_control_can_be_keyed(leafy):
    lead = api.grow(**EXTEND).lead
    for frame, delay in ((FIRST, 0), (LAST, 1)):
        api.configure(leaf_delay=delay)
        lead.keyframe_insert(
            versions.input_path(stack.modifier_of(lead), "Leaf Delay"), frame=frame
        )
    assert ages(leafy[1], MIDDLE).max() == 0
    assert api.get_settings()["leaf_delay"] == pytest.approx(0.5, abs=0.01)


def leaf_scales(leaves, frame):
    """(leaves, 4, 4): each distance within a leaf, over its finished length."""

    def spans(points):
        cards = points.reshape(-1, 4, 3)
        return np.linalg.norm(cards[:, :, None] - cards[:, None], axis=-1)[
            :, ~np.eye(4, dtype=bool)
        ]

    return spans(points_of(leaves, frame)) / spans(attributes.positions(leaves.data))


def test_leaves_unfold_after_their_twig_and_keep_their_shape(leafy):
    wood, leaves = leafy
    api.grow(girth=0.5, **EXTEND)
    scales = leaf_scales(leaves, 40)
    assert ((scales[:, 0] > 0.1) & (scales[:, 0] < 0.9)).sum() > 10
    assert np.ptp(scales, axis=1).max() < 1e-3
    stalks = attributes.positions(leaves.data)[::4]
    assert np.median(np.linalg.norm(points_of(leaves, 40)[::4] - stalks, axis=1)) < 0.02
    twigs = np.linalg.norm(stalks[:, None] - attributes.positions(wood.data), axis=2).argmin(axis=1)
    assert np.median(births(leaves)[::4] - births(wood)[twigs]) > 0.02


def test_leaf_delay_and_duration(leafy):
    def unfolding():
        scales = np.array([leaf_scales(leafy[1], frame)[0, 0] for frame in range(FIRST, LAST)])
        return (scales < 1e-4).sum(), ((scales > 1e-4) & (scales < 0.9999)).sum()

    api.grow(leaf_delay=0, leaf_duration=0.1, **EXTEND)
    wait, duration = unfolding()
    api.configure(leaf_delay=0.8)
    assert unfolding()[0] > wait + 3
    api.configure(leaf_duration=0.8)
    assert unfolding()[1] > 3 * duration


@pytest.mark.parametrize("way", ["material", "group"])
def test_anything_can_be_marked_as_a_leaf(pole, way):
    twig = objects.add(shapes.tube(shapes.rod((0, 0, 2), (2, 0, 3), 0.05)), "twig")
    objects.paint(twig, "needle", (0, 1, 0))
    group(twig, "needle", np.ones(len(twig.data.vertices)))
    api.grow([pole, twig])
    assert np.ptp(births(twig)) > 0.2
    api.grow(
        [pole, twig],
        **({"leaf_materials": ["needle"]} if way == "material" else {"leaf_group": "needle"}),
    )
    assert np.ptp(births(twig)) == 0


def test_leaves_can_be_left_to_grow_like_wood(leafy):
    api.grow(find_leaves=False)
    assert np.median(np.ptp(births(leafy[1]).reshape(-1, 4), axis=1)) > 0.01


@pytest.mark.parametrize("name", ["delay_variation", "speed_variation"])
def test_variation_has_a_seed_and_no_child_precedes_its_parent(tree, name):
    api.grow()
    times = [by_limb(births(tree))]
    for seed in (1, 2, 1):
        api.configure(**{name: 1.0}, seed=seed)
        times.append(by_limb(births(tree)))
        assert np.diff(times[-1]).min() > 0
        for limb, start in zip(awkward.LIMBS[1:4], times[-1][1:4, 1], strict=True):
            assert start > np.interp(limb.start, awkward.LIMBS[0].arcs, times[-1][0])
    assert np.abs(times[1] - times[0]).max() > 0.05
    assert np.abs(times[1] - times[2]).max() > 0.05
    assert np.array_equal(times[1], times[3])


def test_tips_can_finish_together(tree):
    api.grow(**EXTEND)
    assert np.ptp(by_limb(births(tree))[:, -1]) > 0.15
    api.configure(finish_together=True)
    assert np.ptp(by_limb(births(tree))[:, -1]) < 0.03


def test_a_painted_delay_holds_back_all_that_grows_from_it(leafy):
    wood, leaves = leafy
    api.grow(**EXTEND)
    before = births(leaves).min()
    group(wood, "slow", np.abs(heights(wood) - 0.67) < 0.1)
    api.configure(delay_group="slow", painted_delay=2)
    assert births(leaves).min() > 0.7 > before
    assert births(wood)[10] < 0.05
    api.configure(painted_delay=0)
    assert births(leaves).min() == pytest.approx(before)


def test_materials_get_an_age_and_a_rest_position(pole):
    api.grow(**EXTEND)
    age = ages(pole, MIDDLE)[:410:10]
    assert age[0] == pytest.approx(0.5, abs=0.02)
    assert age[-1] == 0
    assert np.diff(age).max() <= 0
    assert np.array_equal(
        attributes.read(evaluated(pole).data, "growth_rest"), attributes.positions(pole.data)
    )


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("plant", ["leafy", "crowd"])
def test_a_copy_has_its_own_timing(request, scene, plant, linked):
    request.getfixturevalue(plant)
    original = api.grow().players
    bpy.ops.object.duplicate(linked=linked)
    copies = list(bpy.context.view_layer.objects.selected)
    api.configure(copies, frame_start=LAST, frame_end=121)
    scene.frame_set(LAST)
    assert all(grown(obj).all() for obj in original)
    assert not any(ages(obj).any() for obj in copies)
    scene.frame_set(121)
    assert all(grown(obj).all() for obj in copies)
    api.remove(copies)
    scene.frame_set(LAST)
    assert all(grown(obj).all() for obj in original)
    scene.frame_set(FIRST)
    assert not any(ages(obj).any() for obj in original)


def test_panel_properties_reach_the_plant(pole, scene):
    scene.growth.girth = 0.8
    bpy.ops.growth.grow()
    assert radii(pole, MIDDLE)[0] == pytest.approx(0.12, abs=0.01)
    assert "growth_pending" not in scene
    scene.growth.frame_end = 31
    scene.growth.detail = 2
    assert grown(pole, 31).all()
    assert api.status() is api.Status.SETTINGS_CHANGED
    bpy.ops.growth.bind()
    assert api.status() is api.Status.GROWING
