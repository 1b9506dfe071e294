"""Develop, wind and even pace, seen on evaluated geometry."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import garden
import objects
import shapes
import studio
from core.specimens import turned
from growth_addon import api
from growth_addon.batch.preview import render_frame
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.store import stack
from looking import (
    EXTEND,
    FIRST,
    LAST,
    MIDDLE,
    assert_grows,
    evaluated,
    points_of,
    same_shape,
    select,
    snapshot,
    triangles,
)  # fmt: skip
from truth import area


def planted(name, **options):
    """A garden plant's objects by their materials, selected."""
    model = garden.SPECIES[name](**options)
    made = dict(zip(model, studio.plant(model, name), strict=True))
    select(*made.values())
    return made


def height(frame):
    return triangles(frame)[..., 2].max()


def frame_at_half_height():
    top = height(LAST)
    return next(frame for frame in range(FIRST, LAST) if height(frame) > top / 2)


def span(obj, frame):
    return np.ptp(points_of(obj, frame), axis=0)


def leaves_of(obj, frame, vertices=15):
    return points_of(obj, frame).reshape(-1, vertices, 3)


def lengths(leaves):
    """Along the midrib, which is a garden leaf's vertices 5 to 9."""
    return np.linalg.norm(np.diff(leaves[:, 5:10], axis=1), axis=2).sum(axis=1)


@pytest.mark.parametrize("name", garden.SPECIES)
def test_each_plant_grows_from_nothing_with_no_idle_time_or_pop(name):
    made = planted(name, **({"levels": 2} if name == "tree" else {}))
    wall = np.prod(span(made["wall"], LAST)[::2]) if name == "ivy" else 0
    finished = triangles(LAST)
    assert api.grow().style == ("EXTEND" if name == "ivy" else "DEVELOP")
    shares = np.array([area(triangles(f)) - wall for f in range(FIRST, LAST + 1)])
    shares /= shares[-1]
    assert abs(shares[0]) < 1e-5
    assert np.abs(np.diff(shares)).max() < 0.1
    assert (np.diff(shares[::5]) > 0.02 * shares[5::5]).mean() > 0.9
    assert same_shape(triangles(LAST), finished)


def test_a_sapling_is_slender_upright_and_in_leaf(leafy):
    wood, leaves = leafy
    whole = area(triangles(LAST))
    api.grow()
    half = frame_at_half_height()
    assert (
        0.25 < np.ptp(points_of(wood, half)[:10, 0]) / np.ptp(points_of(wood, LAST)[:10, 0]) < 0.62
    )
    assert sum(face.area for face in evaluated(leaves, half).data.polygons) > 0.01 * whole
    narrow = np.ptp(points_of(wood, 40)[:, :2], axis=0).sum() / height(40)
    api.configure(youth=0, even_pace=True)
    assert np.ptp(points_of(wood, 40)[:, :2], axis=0).sum() / height(40) > 1.08 * narrow


def test_a_leaf_starts_folded_along_its_shoot_and_is_never_stretched():
    made = planted("tree", levels=1, blossom=False)
    rest = leaves_of(made["leaf"], LAST)
    api.grow(youth=0, sway=0)

    def when_a_third_grown():
        poses = np.array([leaves_of(made["leaf"], frame) for frame in range(FIRST, LAST + 1)])
        scales = np.array([lengths(pose) for pose in poses]) / lengths(rest)
        assert scales.max() < 1.02
        frames = (scales > 0.3).argmax(axis=0)
        each = np.arange(len(rest))
        return poses[frames, each] / scales[frames, each, None, None]

    def turns_and_widths(leaves):
        tips = [shapes.normalised(each[:, 9] - each[:, 5]) for each in (leaves, rest)]
        widths = [np.linalg.norm(each[:, 2] - each[:, 12], axis=1) for each in (leaves, rest)]
        angles = np.degrees(np.arccos((tips[0] * tips[1]).sum(axis=1).clip(-1, 1)))
        return np.median(angles), np.median(widths[0] / widths[1])

    turn, width = turns_and_widths(when_a_third_grown())
    assert turn > 20
    assert width < 0.8
    api.configure(unfold=0)
    assert turns_and_widths(when_a_third_grown()) == pytest.approx((0, 1), abs=0.5)


def test_a_bud_rises_closed_and_opens_outer_petals_first():
    petals = planted("flower")["petal"]
    api.grow()

    def openness(frame):
        """For the outer and the inner ring: how far its tips are apart, in petal lengths."""
        own = leaves_of(petals, frame, 21).reshape(2, 8, 21, 3)
        reach = np.linalg.norm(own[:, :, 13] - own[:, :, 7], axis=2).mean(axis=1)
        return np.linalg.norm(own[:, :4, 13] - own[:, 4:, 13], axis=2).mean(axis=1) / reach

    opened = np.array([openness(frame) / openness(LAST) for frame in range(MIDDLE, LAST + 1)])
    assert opened[0, 0] < 0.35
    # The inner petals are shorter, and end inside the others.
    bud = leaves_of(petals, MIDDLE, 21).reshape(2, 2, 4, 21, 3)
    widths = np.linalg.norm(bud[:, 0] - bud[:, 1], axis=3)[..., 7:14].max(axis=(1, 2))
    assert widths[1] < widths[0]
    outer, inner = MIDDLE + (opened > 0.6).argmax(axis=0)
    assert outer < inner
    assert height(outer) > 0.85 * height(LAST)
    api.configure(bloom=0)
    assert (openness(MIDDLE) / openness(LAST)).min() > 0.95


def test_a_cap_opens_and_keeps_its_spots():
    made = planted("mushrooms")
    api.grow()
    young, old = (np.ptp(points_of(made["cap"], frame)[:242], axis=0) for frame in (MIDDLE, LAST))
    assert young[2] / young[0] > 1.5 * old[2] / old[0]
    cap, spots = (points_of(made[name], MIDDLE) for name in ("cap", "spot"))
    assert np.linalg.norm(spots[:, None] - cap, axis=2).min(axis=1).max() < 0.25 * young[0]


def test_fruit_sets_last(leafy):
    tip = shapes.tree_limbs(3, 2)[-1].axis[-1]
    fruit = objects.add(shapes.ball(6).moved(tip - (0, 0, 0.38), 0.2), "fruit")
    assert api.grow([*leafy, fruit]).parts["fruit"] == 1
    assert span(fruit, 25).max() < 1e-5 < span(leafy[1], 15).max()
    assert span(fruit, 50).max() < 0.95 * span(fruit, LAST).max()


def test_a_frond_unrolls_from_base_to_tip():
    stalks = planted("fern")["stalk"]
    api.grow(sway=0)

    def winding(frame):
        """The most that any stalk turns, over its inner and its outer half."""
        axes = points_of(stalks, frame).reshape(9, -1, 3)[:, :200].reshape(9, 40, 5, 3).mean(axis=2)
        steps = np.diff(axes[np.ptp(axes, axis=1).max(axis=1) > 0.05], axis=1)[:, 1:-1]
        steps = shapes.normalised(steps)
        turns = np.arccos((steps[:, 1:] * steps[:, :-1]).sum(axis=2).clip(-1, 1))
        return np.degrees(turns.reshape(len(turns), 2, -1).sum(axis=2).max(axis=0))

    inner, outer = winding(MIDDLE)
    assert outer > 200 > 1.5 * inner
    api.configure(curl=0)
    assert winding(MIDDLE)[1] < 60


def test_tips_circle_and_old_wood_is_still(tree):
    api.grow(sway=0)
    calm = points_of(tree, 45)
    api.configure(sway=1)
    moves = np.linalg.norm(points_of(tree, 45) - calm, axis=1)
    assert moves[:20].max() < 1e-4
    assert 0.03 < moves.max() < 0.8


def test_roots_stay_on_the_ground_and_a_climber_on_its_wall():
    limbs = [
        *shapes.tree_limbs(0, 1),
        *(shapes.rod((0, 0, 0.1), (x, 0.4, 0.05), [0.1, 0.04]) for x in (-1.2, 1.2)),
    ]
    obj = objects.add(shapes.tubes(limbs))
    api.grow(obj, style="DEVELOP", wind_strength=1)
    assert max(points_of(obj, frame)[-244:, 2].max() for frame in range(FIRST, LAST, 4)) < 0.25
    objects.empty_scene()
    bark = planted("ivy")["bark"]
    api.grow(style="DEVELOP", wind_strength=1, wind_direction=-90)
    assert min(points_of(bark, frame)[:, 1].min() for frame in range(FIRST, LAST, 4)) > -0.09


@pytest.mark.parametrize("settings", [{}, {"wind_strength": 1}])
def test_the_motion_is_the_same_whatever_transforms_the_objects_have(settings):
    poses = []
    for matrices in (
        [Matrix()] * 2,
        [
            Matrix.LocRotScale((1, 2, 3), Matrix.Rotation(1.6, 3, "X"), (1, 2, 0.5)),
            Matrix.Diagonal((-90, 90, 90, 1)),
        ],
    ):
        objects.empty_scene()
        both = objects.leafy_tree(leaves=60, levels=1)
        for obj, matrix in zip(both, matrices, strict=True):
            obj.data.transform(matrix.inverted())
            obj.matrix_world = matrix
        api.grow(both, **settings)
        poses.append(np.concatenate([points_of(obj, 35) for obj in both]))
    assert np.percentile(np.linalg.norm(poses[0] - poses[1], axis=1), 90) < 0.04


@pytest.mark.parametrize("style", ["DEVELOP", "EXTEND"])
def test_wind_moves_thin_wood_more_during_growth_and_after(leafy, style):
    wood = leafy[0]
    api.grow(style=style)
    calm = {frame: points_of(wood, frame) for frame in (40, 100)}
    assert np.array_equal(calm[100], points_of(wood, 113))
    api.configure(wind_strength=1, wind_direction=90)
    for frame, before in calm.items():
        moves = points_of(wood, frame) - before
        assert np.abs(moves[:10]).max() < 0.01
        assert moves[-130:, 1].mean() > 3 * moves[30:40, 1].mean() > 0
        assert abs(moves[:, 0].mean()) < 0.4 * moves[:, 1].mean()
    assert area(triangles(FIRST)) < 1e-6


def test_wind_loops_gusts_flutters_and_can_be_keyed(leafy):
    wood, leaves = leafy
    lead = api.grow(wind_strength=1, wind_loop=48, wind_gustiness=0, wind_flutter=0).lead
    assert np.allclose(points_of(leaves, 70), points_of(leaves, 118), atol=1e-4)
    assert not np.allclose(points_of(leaves, 70), points_of(leaves, 94), atol=1e-2)

    def spreads():
        frames = range(LAST, LAST + 48, 2)
        tops = [points_of(wood, frame)[131, 0] for frame in frames]
        cards = np.array([leaves_of(leaves, frame, 4) for frame in frames])
        return np.std(tops), (cards[:, :, 2] - cards[:, :, 0]).std(axis=0).mean()

    steady, rigid = spreads()
    assert rigid < 1e-5
    api.configure(wind_gustiness=1, wind_flutter=1)
    gusty, fluttering = spreads()
    assert gusty > 1.5 * steady
    assert fluttering > 0.01
    for frame, strength in ((70, 1), (80, 0)):
        api.configure(wind_strength=strength)
        lead.keyframe_insert(
            versions.input_path(stack.modifier_of(lead), "Wind Strength"), frame=frame
        )
    assert np.array_equal(points_of(wood, 80), attributes.positions(wood.data))
    assert not np.allclose(points_of(wood, 72), points_of(wood, 80), atol=1e-2)


@pytest.mark.parametrize("style", ["DEVELOP", "EXTEND", "INFLATE"])
def test_even_pace_spreads_the_change(leafy, style):
    def unevenness():
        sizes = np.sqrt([area(triangles(frame)) for frame in range(FIRST, LAST + 1, 5)])
        return np.diff(sizes).std() / np.diff(sizes).mean()

    api.grow(style=style)
    even = unevenness()
    api.configure(even_pace=False)
    assert even < 0.7 * unevenness()


def test_auto_extends_what_is_no_plant_and_says_so(pole):
    assert api.grow().style == "EXTEND"
    assert api.get_settings()["style"] == "AUTO"
    api.configure(style="DEVELOP")
    assert api.Plant(pole).style == "DEVELOP"
    assert_grows(triangles(LAST))


@pytest.mark.parametrize("stored_as", ["angles", "vectors"])
def test_custom_normals_turn_with_their_leaf(leafy, stored_as):
    leaves = leafy[1]
    leaves.data.shade_smooth()
    cards = leaves_of(leaves, LAST, 4)
    along = shapes.normalised(cards[:, 2] - cards[:, 0])
    faces = attributes.read_property(leaves.data.polygon_normals, "vector", 3)
    custom = shapes.normalised(faces + along).repeat(4, axis=0)
    if stored_as == "angles":
        leaves.data.normals_split_custom_set(custom)
    elif bpy.app.version < (4, 5):
        pytest.skip("This Blender stores normals only as angles")
    else:
        layer = leaves.data.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER")
        layer.data.foreach_set("vector", custom.astype(np.float32).ravel())
    api.grow()
    cards = leaves_of(leaves, 35, 4)
    normals = attributes.read_property(evaluated(leaves).data.corner_normals, "vector", 3)[::4]
    spans = cards[:, 2] - cards[:, 0]
    out = np.linalg.norm(spans, axis=1) > 0.03
    assert np.median((shapes.normalised(spans[out]) * along[out]).sum(axis=1)) < 0.97
    leans = (normals[out] * shapes.normalised(spans[out])).sum(axis=1)
    assert np.median(np.abs(leans - 0.707)) < 0.05


def test_motion_blur_smears_what_moves_and_no_more(tree, scene):
    objects.front_camera(96)
    api.grow(frame_end=13)
    scene.cycles.samples, scene.render.motion_blur_shutter = 16, 1
    objects.paint(tree, "glow", (0, 0, 0)).node_tree.nodes["Principled BSDF"].inputs[
        "Emission Strength"
    ].default_value = 1
    sharp, later = (render_frame(scene, frame)[..., 0] > 0.02 for frame in (7, 8))
    scene.render.use_motion_blur = True
    blurred = render_frame(scene, 7)[..., 0] > 0.02
    assert 1.15 * sharp.sum() < blurred.sum() < 2.5 * later.sum()
    assert np.flatnonzero(blurred.any(axis=1)).max() <= np.flatnonzero(later.any(axis=1)).max()


def test_the_tint_greens_young_growth_on_copies_and_goes_again(pole, scene):
    objects.paint(pole, "bark", (0.5, 0.1, 0.1))
    studio.light_and_frame((0, 0, 2), 4.5, (64, 64))
    scene.cycles.samples = 4
    api.grow(**EXTEND)
    before, nodes = snapshot(), len(pole.active_material.node_tree.nodes)

    def green(frame):
        pixels = render_frame(scene, frame)
        return (pixels[..., 1] > 1.15 * pixels[..., ::2].max(axis=2)).sum()

    assert green(MIDDLE) == 0
    api.configure(tint=True)
    assert green(MIDDLE) > 3
    assert green(LAST) == 0
    assert len(pole.active_material.node_tree.nodes) == nodes
    api.configure(tint=False)
    assert snapshot()["materials"] == before["materials"]
    assert len(pole.modifiers) == 1


def test_materials_can_read_each_parts_kind():
    made = planted("flower")
    api.grow()
    kinds = {
        name: set(attributes.read(evaluated(obj, MIDDLE).data, "growth_kind"))
        for name, obj in made.items()
    }
    assert kinds == {"stalk": {0}, "leaf": {1}, "petal": {2}, "heart": {2}}


def test_a_young_blade_is_never_bent_downward():
    runs = np.linspace(0, 1, 16)
    heights = (runs - 0.5).clip(min=0) ** 2 * 2
    midribs = [
        np.column_stack([(0.2 + runs) * np.cos(turn), (0.2 + runs) * np.sin(turn), heights])
        for turn in np.arange(5) * 1.25
    ]
    rosette = objects.add(shapes.merged([garden.blade(m, 0.12, (0.6, 1, 0.2)) for m in midribs]))
    api.grow(rosette, style="DEVELOP", curl=0, sway=0)

    def curves(frame):
        points = points_of(rosette, frame).reshape(5, 3, 16, 3)[:, 1]
        middle, tip = (shapes.normalised(points[:, at + 2] - points[:, at]) for at in (5, 12))
        return np.degrees(np.arccos((middle * tip).sum(axis=1)))

    assert np.median(curves(MIDDLE)) > 0.85 * np.median(curves(LAST)) > 30


@pytest.mark.parametrize("seed", [1, 2])
def test_a_seedling_is_an_even_hooked_shoot_with_a_few_large_leaves(scene, seed):
    scene.frame_end = 200
    trunk, *limbs = shapes.tree_limbs(seed, levels=3)
    flared = shapes.tube(shapes.Limb(trunk.axis, trunk.radii * np.linspace(3, 1, len(trunk.radii))))
    roots = [shapes.rod((0, 0, 0.2), (*out, 0), 0.15) for out in ((1, 0), (-1, 1), (-1, -1))]
    wood = objects.add(flared + shapes.tubes([*limbs, *roots]), "wood")
    leaves = objects.add(shapes.leaves(limbs[-20:], 1500, 0.12, seed), "leaves")
    api.grow([wood, leaves], sway=0)
    top = height(200)

    def bark(frame, faces=None):
        shown = evaluated(wood, frame).data.polygons
        centres = attributes.read_property(shown, "center", 3)[:faces]
        return centres[attributes.read_property(shown, "area")[:faces] > 1e-9]

    def when(share):
        return next(f for f in range(FIRST, 200) if bark(f)[:, 2].max(initial=0) > share * top)

    def lean(frame):
        across, deep, tall = np.ptp(bark(frame, len(flared.faces)), axis=0)
        return np.hypot(across, deep) / tall

    shoot = bark(frame := when(0.1))
    tall, each = shoot[:, 2].max(), leaves_of(leaves, frame, len(leaves.data.vertices) // 1500)
    assert np.ptp(shoot[shoot[:, 2] < 0.15 * tall, :2], axis=0).max() < 0.12 * tall
    sizes = np.linalg.norm(np.ptp(each, axis=1), axis=1) / tall
    assert 2 <= (sizes > 0.15).sum() <= (sizes > 0.02).sum() < 20
    assert lean(when(0.02)) > 1.5 * lean(when(0.2))


def test_a_stem_with_many_large_leaves_is_no_needle_under_the_first():
    limb = shapes.rod((0, 0, 0), (0, 0, 4), 0.03, 41)
    stem = objects.add(shapes.tube(limb), "stem")
    leaves = objects.add(shapes.leaves([limb], 40, 0.9), "leaves")
    api.grow([stem, leaves], youth=0, sway=0, unfold=0)
    for frame in (4, 8, 12):
        cards, rings = points_of(leaves, frame).reshape(-1, 4, 3), points_of(stem, frame)
        rings, sizes = (
            rings[:410].reshape(-1, 10, 3),
            np.linalg.norm(cards[:, 2] - cards[:, 0], axis=1),
        )
        under = np.abs(rings[:, 0, 2] - cards[:, :1, 2]).argmin(axis=1)
        widths = np.ptp(rings[under, :, 0], axis=1)
        assert sizes.max() > 0.05
        assert (widths / sizes.clip(min=0.05))[sizes > 0.05].min() > 0.02, frame


def test_a_fused_flower_head_with_no_plant_opens_from_a_bud():
    head = turned([(0.03, 0), (0.2, 0.25), (0.45, 0.45), (0.7, 0.55), (1, 0.6)], 24, capped=False)
    objects.paint(obj := objects.add(head), "pink", (0.8, 0.1, 0.3))
    assert api.grow(obj).parts["petal"] == 1
    bud, flower = span(obj, 20), span(obj, LAST)
    assert bud[2] / bud[0] > 2 * flower[2] / flower[0]
