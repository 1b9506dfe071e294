"""Leaves, blooms and fruit keep times of their own, and parts may overshoot."""

import bpy
import numpy as np
import pytest

import objects
import shapes
from core.specimens import UP, ball, bloom, foliage, pole, stick
from growth_addon import api
from growth_addon.scene.blender import versions
from growth_addon.scene.store import keyframes, stack
from looking import FIRST, LAST, MIDDLE, ages, points_of, select, snapshot, triangles
from truth import area

STYLES = ["DEVELOP", "EXTEND", "INFLATE"]
HELD = {"leaf_progress": "LEAF", "bloom_progress": "PETAL", "fruit_progress": "FRUIT"}
MODEL = {
    "STEM": pole(0, 0.05) + stick(2.8 * UP, (1, 0, 3.2), 0.02),
    "LEAF": foliage(np.linspace(0.5, 2.5, 8), 0.7),
    "PETAL": bloom(4 * UP, 8, rise=0.1),
    "FRUIT": ball((1, 0, 3.02), 0.2),
}
COLOURS = {"STEM": (0.3, 0.2, 0.1), "LEAF": (0.2, 0.45, 0.1), "PETAL": (0.6, 0.05, 0.1)}
TIMED = {"frame_end": 20, "leaf_frames": (15, 35), "bloom_open_frames": (30, 50)}


@pytest.fixture
def herb():
    made = {kind: objects.add(shape, kind) for kind, shape in MODEL.items()}
    for kind, obj in made.items():
        objects.paint(obj, kind, COLOURS.get(kind, (0.8, 0.4, 0)))
    select(*made.values())
    return made


def grow(**settings):
    plant = api.grow(detail=0.3, **settings)
    assert all(plant.parts[kind.lower()] for kind in MODEL)
    return plant


def poses(herb, frame):
    bpy.context.scene.frame_set(frame)
    return {kind: points_of(obj) for kind, obj in herb.items()}


def share(kind, points):
    """Of the area that it is modelled with."""
    faces = MODEL[kind].triangulated().faces
    return area(points[faces]) / area(MODEL[kind].points[faces])


def width(points):
    return np.ptp(points[:, :2], axis=0).max()


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("name", HELD)
def test_a_clock_runs_its_own_kind_from_nothing_and_moves_no_other(herb, name, style):
    plant, kind = grow(style=style), HELD[name]
    before, shares = {frame: poses(herb, frame) for frame in (MIDDLE, LAST)}, []
    for value in np.linspace(0, 1, 11):
        api.configure(plant, **{name: value})
        now = {frame: poses(herb, frame) for frame in before}
        for other in MODEL.keys() - {kind}:
            assert all(np.allclose(now[f][other], before[f][other], atol=1e-5) for f in before)
        assert share(kind, now[MIDDLE][kind]) < share(kind, before[MIDDLE][kind]) + 0.02
        shares.append(share(kind, now[LAST][kind]))
    assert shares[0] < 1e-6 < shares[2] < shares[5] < 0.98
    assert np.diff(shares).max() < 0.4
    assert np.allclose(now[LAST][kind], MODEL[kind].points, atol=1e-5)


@pytest.mark.parametrize("settings", [{"style": style} for style in STYLES] + [{"bloom": 0}])
def test_bloom_open_opens_a_bud_of_full_size_and_moves_nothing_else(herb, settings):
    plant, widths = grow(**settings), []
    for value in np.linspace(0, 1, 11):
        api.configure(plant, bloom_open=value)
        now = poses(herb, LAST)
        petals = now.pop("PETAL")
        assert all(np.allclose(now[kind], MODEL[kind].points, atol=1e-5) for kind in now)
        midribs = np.linalg.norm(np.diff(petals.reshape(8, 3, 5, 3)[:, 1], axis=1), axis=2)
        assert midribs.sum(axis=1) == pytest.approx(0.46, rel=0.15)
        widths.append(width(petals) / width(MODEL["PETAL"].points))
    assert widths[0] < 0.6
    assert widths[-1] == pytest.approx(1)
    assert -0.02 < np.diff(widths).min() <= np.diff(widths).max() < 0.2


def test_a_plants_clock_does_not_depend_on_its_neighbour(herb):
    grow(leaf_progress=0.4, fruit_progress=0.5)
    alone = poses(herb, LAST)
    api.remove()
    select(*herb.values(), *objects.leafy_tree(leaves=60, levels=2))
    for obj in set(bpy.context.selected_objects) - set(herb.values()):
        obj.location.x = -20
    grow(leaf_progress=0.4, fruit_progress=0.5)
    assert all(np.allclose(now, alone[k], atol=0.02) for k, now in poses(herb, LAST).items())


def test_leaves_in_objects_of_their_own_follow_their_clock(crowd):
    api.grow(leaf_progress=0)
    assert max(np.ptp(points_of(leaf, LAST), axis=0).max() for leaf in crowd[1:]) < 1e-4


def test_stem_done_by_40_and_bloom_open_on_90(herb, scene):
    scene.frame_end, growth = 100, scene.growth
    plant = grow()
    growth.frame_end = 40
    growth.use_bloom_open_frames = True
    assert tuple(growth.bloom_open_frames) == (40, 100)
    growth.bloom_open_frames[1] = 90
    assert np.allclose(points_of(herb["STEM"], 40), MODEL["STEM"].points, atol=1e-5)
    widths = [width(points_of(herb["PETAL"], frame)) for frame in (40, 70, 85, 90)]
    assert widths == sorted(set(widths))
    assert np.allclose(points_of(herb["PETAL"], 90), MODEL["PETAL"].points, atol=1e-5)
    # The keys are where the timeline shows them.
    assert len(versions.curves_of(plant.lead.animation_data)) == 2
    growth.bloom_open_frames[0] = 95
    assert api.get_settings(plant)["bloom_open_frames"] == (95, 96)
    growth.use_bloom_open_frames = False
    assert np.allclose(points_of(herb["PETAL"], 40), MODEL["PETAL"].points, atol=1e-5)


def plain(lead):
    pass


def keyed_by_the_artist(lead):
    lead.keyframe_insert("color", frame=3)


def pushed_down(lead):
    data = lead.animation_data
    action, data.action = data.action, None
    versions.assign_action(data.nla_tracks.new().strips.new("own", FIRST, action), action)


@pytest.mark.parametrize(
    ("before", "after"), [(plain, plain), (keyed_by_the_artist, plain), (plain, pushed_down)]
)
def test_each_clock_is_retimed_and_cleared_by_itself_and_outlasts_bind(herb, before, after):
    for obj in herb.values():
        before(obj)
    plant = grow(**TIMED)
    after(plant.lead)
    wanted = TIMED | {"frame_start": FIRST}
    for change in ({"leaf_frames": (25, 58)}, {"frame_end": 12}, {"bloom_open_frames": ()}, {}):
        (api.configure if change else api.grow)(plant, **change)
        wanted |= change
        assert wanted.items() <= api.get_settings(plant).items()
        first, last = wanted["leaf_frames"]
        shares = [share("LEAF", points_of(herb["LEAF"], f)) for f in (first, last - 8, last)]
        assert shares[0] < 1e-6 < shares[1] < shares[2] == pytest.approx(1), change
    assert np.allclose(points_of(herb["PETAL"], 12), MODEL["PETAL"].points, atol=1e-5)


def test_a_key_of_the_artists_on_a_clock_joins_those_on_growths_track(herb):
    for obj in herb.values():
        keyed_by_the_artist(obj)
    plant = grow(**TIMED)
    path = versions.input_path(stack.modifier_of(plant.lead), "Leaf Progress")
    plant.lead.keyframe_insert(path, frame=20)
    assert api.status(plant) is api.Status.KEYS_OVERRULED
    api.animate(plant)
    assert keyframes.key_frames(plant.lead, path) == [15, 20, 35]


@pytest.mark.parametrize(
    "change", [{"leaf_frames": None}, {"leaf_frames": (2, 9)}, {"fruit_frames": (2, 9)}]
)
def test_a_duplicate_has_clocks_of_its_own(herb, change):
    bpy.ops.object.join()
    plant = grow(**TIMED)
    bpy.context.scene.collection.objects.link(copy := plant.lead.copy())
    before = api.get_settings(plant)
    api.configure(copy, **change)
    assert api.get_settings(plant) == before != api.get_settings(copy)


@pytest.mark.parametrize("frames", [(9, 3), (4, 4), 5, (1, 2, 3), (1.5, 3), "ab", (0, 10**7)])
def test_bad_frames_are_refused_and_change_nothing(herb, frames):
    plant, before = grow(), snapshot()
    with pytest.raises(api.GrowthError, match="frame"):
        api.configure(plant, leaf_frames=(2, 5), fruit_frames=frames)
    assert snapshot() == before


def baked(plant):
    api.bake_shape_keys(plant)


def rigged(plant):
    api.make_rig(plant)


def scattered(plant):
    ground = objects.add(shapes.sheet(1).moved(scale=1e-3))
    alike = {"count": 1, "duration": 1, "size_min": 1, "size_max": 1, "turn": 0}
    api.configure(plant, leaf_frames=None, bloom_open_frames=(20, 30))
    api.scatter(plant, ground, frame_end=50, **alike)
    api.configure(plant, **TIMED)
    api.refresh()
    for obj in (ground, *plant.members):
        obj.hide_viewport = True


@pytest.mark.parametrize("record", [baked, rigged, scattered])
def test_what_is_made_from_a_plant_plays_its_clocks_and_overshoot(herb, record):
    def figures():
        shown = [triangles(frame) for frame in (10, 14, 20, 26, 32, 40, 50)]
        tops = [each[each[..., 2].min(axis=1) > 0.95 * each[..., 2].max() - 0.5] for each in shown]
        return np.array([[*map(area, shown)], [width(top.reshape(-1, 3)) for top in tops]])

    plant = grow(**TIMED, overshoot=1)
    wanted = figures()
    record(plant)
    assert figures() == pytest.approx(wanted, rel=0.1)


def test_leaves_that_come_late_are_young_in_a_bake(herb):
    plant = grow(**TIMED, tint=True)
    frames = range(18, 36, 3)
    before = np.array([ages(herb["LEAF"], frame) for frame in frames])
    api.bake_shape_keys(plant)
    assert np.abs([ages(herb["LEAF"], frame) for frame in frames] - before).mean() < 0.03


def test_a_shader_export_warns_only_of_keys_that_it_leaves_out(herb, tmp_path, few_poses):
    plant = grow(**TIMED)
    assert not api.export(tmp_path / "a.glb", plant, engine="three").warnings
    path = versions.input_path(stack.modifier_of(plant.lead), "Leaf Progress")
    plant.lead.keyframe_insert(path, frame=20)
    [warning] = api.export(tmp_path / "b.glb", plant, engine="three").warnings
    assert "Leaf Progress" in warning


@pytest.mark.parametrize("style", STYLES)
def test_overshoot_springs_each_part_past_its_size_and_ends_on_the_model(herb, style):
    plant, peaks = grow(style=style), []
    for overshoot in (0, 0.2, 1):
        api.configure(plant, overshoot=overshoot)
        played = [poses(herb, frame) for frame in range(FIRST, LAST + 1, 2)]
        shares = np.array([[share(kind, now[kind]) for kind in MODEL] for now in played])
        assert shares[0].max() < 1e-4
        assert all(np.allclose(played[-1][k], MODEL[k].points, atol=1e-5) for k in MODEL)
        peaks.append(shares.max(axis=0)[2:])
    assert peaks[0].max() < 1.02 < peaks[1].min()
    assert 1.4 < peaks[2].min() <= peaks[2].max() < 2
