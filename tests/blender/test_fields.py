"""Fields, seen on evaluated instances."""

import json

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import garden
import growth_addon
import objects
import shapes
from growth_addon import api
from growth_addon.batch.preview import render_frame
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.store import stack
from looking import EXTEND, FIRST, LAST, MIDDLE, ages, points_of, select, snapshot


@pytest.fixture
def ground():
    return objects.add(shapes.sheet(20).moved(scale=50), "ground")


def shown(field, frame):
    """For each instance that shows: its matrix, its height, its vertex count and its mean age."""
    bpy.context.scene.frame_set(frame)
    owner, rows, known = getattr(field, "object", field), [], {}
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        if item.is_instance and item.parent.original == owner and item.object.type == "MESH":
            mesh = item.object.data
            if (key := mesh.as_pointer()) not in known and len(mesh.vertices):
                top = attributes.positions(mesh)[:, 2].max()
                known[key] = top, len(mesh.vertices), attributes.read(mesh, "growth_age").mean()
            if key in known:
                matrix = np.array(item.matrix_world)
                rows.append(
                    (matrix, known[key][0] * np.linalg.norm(matrix[:3, 0]), *known[key][1:])
                )
    return list(map(np.array, zip(*rows, strict=True))) or [np.empty((0, 4, 4)), *np.empty((3, 0))]


def places(field, frame=LAST):
    return shown(field, frame)[0][:, :3, 3]


def progress_by_place(field, frame):
    """Every plant's place, and its height as a share of its last."""
    (matrices, heights, *_), (last, tops, *_) = (shown(field, at) for at in (frame, LAST))
    now = {tuple(m[:2, 3].round(3)): h for m, h in zip(matrices, heights, strict=True)}
    return last[:, :3, 3], np.array([now.get(tuple(m[:2, 3].round(3)), 0) for m in last]) / tops


EVEN = {"count": 300, "width": 0, "raggedness": 0, "size_min": 1, "size_max": 1}


def test_a_wave_spreads_from_a_source_and_leaves_the_ground_alone(pole, ground):
    source, before = objects.link("source", None), snapshot()
    source.location = (30, 0, 0)
    field = api.scatter(pole, ground, source=source, **EVEN)
    assert snapshot()["mesh", "ground"] == before["mesh", "ground"]
    assert snapshot()["object", "ground"] == before["object", "ground"]
    assert not len(places(field, FIRST))
    assert shown(field, LAST)[1] == pytest.approx(np.full(300, 4), abs=1e-4)
    for source.location.x in (30, -40):
        feet, shares = progress_by_place(field, MIDDLE)
        in_order = shares[np.argsort(np.linalg.norm(feet - source.location, axis=1))]
        assert np.diff(in_order).max() < 0.02
        assert in_order[[0, -1]] == pytest.approx((1, 0), abs=1e-4)


def test_sources_may_be_several_or_a_curve(pole, ground):
    line, corner = (
        objects.add_curve([np.array([(-50, -40, 0), (50, -40, 0)])]),
        objects.link("e", None),
    )
    corner.location = (50, 50, 0)
    feet, shares = progress_by_place(
        api.scatter(pole, ground, source=[line, corner], **EVEN), MIDDLE
    )
    gaps = np.minimum(np.abs(feet[:, 1] + 40), np.linalg.norm(feet - corner.location, axis=1))
    assert np.diff(shares[np.argsort(gaps)]).max() < 0.02


def test_a_wave_follows_a_direction_or_a_group_with_width_raggedness_and_duration(pole, ground):
    group = ground.vertex_groups.new(name="first")
    for vertex in ground.data.vertices:
        group.add([vertex.index], (vertex.co.x + 50) / 100, "REPLACE")
    field = api.scatter(pole, ground, wave="DIRECTION", wave_direction=90, **EVEN)

    def disorder(axis, sign):
        feet, shares = progress_by_place(field, MIDDLE)
        return np.diff(shares[np.argsort(sign * feet[:, axis])]).max()

    def growing():
        return (np.abs(progress_by_place(field, MIDDLE)[1] - 0.5) < 0.49).sum()

    assert disorder(1, 1) < 0.02
    api.configure(field, wave="GROUP", wave_group="first")
    assert disorder(0, -1) < 0.02
    for name in ("width", "raggedness"):
        api.configure(field, **{"width": 0, "raggedness": 0, name: 0.8})
        assert disorder(0, -1) > 0.2
    many = growing()
    api.configure(field, duration=0.05)
    assert growing() < many / 4


def test_a_moving_source_leaves_a_trail_on_any_frame_by_itself(pole, ground):
    feet = objects.link("feet", None)
    for frame, x in ((FIRST, -50), (MIDDLE, 0), (LAST, 50)):
        feet.location.x = x
        feet.keyframe_insert("location", frame=frame)
    field = api.scatter(pole, ground, source=feet, reach=10, duration=0.1, **EVEN | {"count": 2000})
    trail = places(field, MIDDLE)
    assert np.abs(trail[:, 1]).max() < 10
    assert trail[:, 0].min() < -45 < -8 < trail[:, 0].max() < 2
    assert places(field, LAST)[:, 0].max() > 45
    assert np.array_equal(places(field, MIDDLE), trail)
    feet.location = (0, 30, 0)
    feet.keyframe_insert("location", frame=MIDDLE)
    api.refresh()
    assert places(field, MIDDLE)[:, 1].max() > 25


def test_count_density_spacing_and_seed(pole, ground):
    east = [vertex.index for vertex in ground.data.vertices if vertex.co.x > 0]
    ground.vertex_groups.new(name="east").add(east, 1, "REPLACE")
    field = api.scatter(pole, ground, count=200)
    first = places(field)
    assert len(first) == 200
    api.configure(field, seed=1)
    assert not np.allclose(places(field), first)
    api.configure(field, density_group="east", spacing=2, count=150)
    feet = places(field)
    assert len(feet) == 150
    assert feet[:, 0].min() > 0
    assert (np.linalg.norm(feet[:, None] - feet, axis=2) + 9 * np.eye(150)).min() >= 2
    api.configure(field, count=0)
    assert not len(places(field))


def test_size_turn_and_alignment(pole, ground):
    ground.rotation_euler.y = 0.5
    field = api.scatter(pole, ground, count=200, size_min=0.5, size_max=2, turn=60)
    matrices, heights, *_ = shown(field, LAST)
    assert (heights.min(), heights.max()) == pytest.approx((2, 8), abs=0.2)
    turns = np.degrees(np.arctan2(matrices[:, 1, 0], matrices[:, 0, 0]))
    assert (turns.min(), turns.max()) == pytest.approx((-30, 30), abs=2)
    assert matrices[:, 2, 3] == pytest.approx(-np.tan(0.5) * matrices[:, 0, 3], abs=1e-3)
    assert not matrices[:, :2, 2].any()
    api.configure(field, align=1)
    ups = shapes.normalised(shown(field, LAST)[0][:, :3, 2])
    assert np.allclose(ups, (np.sin(0.5), 0, np.cos(0.5)), atol=1e-4)


@pytest.mark.usefixtures("few_poses")
def test_species_have_their_shares_and_stand_on_their_feet(pole, leafy, ground):
    pole.data.transform(Matrix.Translation((0, 20, 0)))
    field = api.scatter([pole, *leafy], ground, count=600, shares=[1, 3])
    matrices, _, vertices, _ = shown(field, LAST)
    assert sorted(np.unique(vertices, return_counts=True)[1]) == pytest.approx([150, 450], abs=35)
    foot = points_of(pole, LAST)[-2]
    feet = matrices[vertices == vertices.min()] @ np.append(foot, [1])
    assert np.abs(feet[:, :2]).max() < 50.1


def test_wind_crosses_the_field_out_of_step_and_feet_stay(pole, ground):
    field = api.scatter(pole, ground, wind_direction=90, **EVEN)
    calm = places(field)
    api.configure(field, wind_strength=1)
    now, later = (shown(field, frame)[0] for frame in (LAST, LAST + 12))
    assert now[:, :3, 3] == pytest.approx(calm, abs=1e-3)
    assert now[:, 1, 2].mean() > 0.05 > 0.3 * np.abs(now[:, 0, 2]).max()
    assert 0.3 < (later[:, 1, 2] > now[:, 1, 2]).mean() < 0.7


def test_a_field_follows_its_plant_and_outlives_its_growth(pole, ground):
    api.grow(pole, **EXTEND)
    field = api.scatter(pole, ground, duration=1, **EVEN)
    quick = shown(field, 20)[1].mean()
    api.configure(pole, ease_in=1)
    assert shown(field, 20)[1].mean() < 0.7 * quick
    versions.set_input(stack.modifier_of(pole), "Ease In", 0.0)
    api.refresh()
    assert shown(field, 20)[1].mean() == pytest.approx(quick)
    pole.data.transform(np.diag((1, 1, 2, 1)))
    api.bind(pole)
    assert shown(field, LAST)[1] == pytest.approx(8, abs=1e-3)
    api.remove(pole)
    assert shown(field, 20)[1].mean() == pytest.approx(2 * quick, rel=0.1)


def test_slow_growth_does_not_step_and_the_nearest_plant_is_the_live_one(leafy, ground, scene):
    scene.frame_end = 2001
    lead = api.grow().lead
    field = api.scatter(lead, ground, duration=1, turn=0, **EVEN | {"count": 1})
    (foot,) = places(field, 2001)
    objects.front_camera(32)
    scene.camera.location = foot + np.array((0, -5000, 0))
    assert np.diff([shown(field, frame)[1][0] for frame in range(600, 640)]).min() > -0.02
    scene.camera.location = foot + np.array((0, -9, 0))
    heights, young = np.array(
        [[each[0] for each in shown(field, f)[1::2]] for f in range(600, 640)]
    ).T
    assert 0 < np.diff(heights).min() < np.diff(heights).max() < 2 * np.diff(heights).min()
    assert np.diff(young).min() > 0
    assert heights[-1] == pytest.approx(
        max(points_of(obj, 639)[:, 2].max() for obj in leafy), abs=0.01
    )
    assert young[-1] == pytest.approx(np.concatenate([ages(obj) for obj in leafy]).mean(), abs=1e-3)


def test_a_render_shows_each_age_and_blurs_only_what_moves(pole, scene):
    tree = objects.paint(pole, "glow", (0, 0, 0)).node_tree
    age, surface = tree.nodes.new("ShaderNodeAttribute"), tree.nodes["Principled BSDF"]
    age.attribute_name, surface.inputs["Emission Strength"].default_value = "growth_age", 1
    tree.links.new(age.outputs["Fac"], surface.inputs["Emission Color"])
    strip = objects.add(shapes.sheet(1).moved(scale=(3.8, 0.1, 1)), "strip")
    api.scatter(pole, strip, wave="DIRECTION", duration=0.6, spacing=0.6, **EVEN | {"count": 9})
    pole.hide_render = True
    objects.front_camera(96)
    scene.cycles.samples = 8
    sharp = render_frame(scene, 40)[..., 0]
    assert sharp[8, :32].max() > 1.3 * sharp[8, 64:].max() > 0
    scene.render.use_motion_blur = True
    assert np.abs(render_frame(scene, 40)[..., 0] - sharp).mean() < 0.02 * sharp.max()


def test_it_plays_after_reload_without_the_add_on(pole, ground, tmp_path):
    source = objects.link("source", None)
    field = api.scatter(pole, ground, count=50, source=source, wind_strength=0.5)
    name, before = field.object.name, shown(field, MIDDLE)
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "field.blend"))
    growth_addon.unregister()
    bpy.ops.wm.open_mainfile(filepath=str(path))
    after = shown(bpy.data.objects[name], MIDDLE)
    growth_addon.register()
    assert all(np.allclose(*pair) for pair in zip(before, after, strict=True))
    assert api.get_settings(bpy.data.objects[name])["source"] == ("source",)


@pytest.mark.usefixtures("few_poses")
def test_the_button_grows_plants_first_and_remove_takes_the_field_away_whole(leafy, ground, scene):
    source = objects.link("source", None)
    select(ground, source, *leafy)
    assert bpy.ops.growth.scatter(count=20) == {"FINISHED"}
    field = api.Scattered(bpy.context.object)
    assert (len(field.poses), field.sources, len(places(field))) == (1, [source], 20)
    scene.growth_field.frame_end = MIDDLE
    assert shown(field, MIDDLE)[1] == pytest.approx(shown(field, LAST)[1])
    bpy.ops.growth.remove()
    before = snapshot()
    assert api.status(leafy) is api.Status.GROWING
    api.remove(api.scatter(leafy, ground, source=source))
    assert snapshot() == before


@pytest.mark.usefixtures("few_poses")
def test_a_pot_is_not_scattered(ground):
    plant = objects.add(shapes.merged([*garden.flower().values(), shapes.sheet(1)]))
    assert set(shown(api.scatter(plant, ground, count=5), LAST)[2]) == {
        len(plant.data.vertices) - 4
    }


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"count": -1}, "count is -1"),
        ({"shares": [1, 2]}, "Give 1 numbers"),
        ({"density_group": "none"}, '"ground" has no vertex group'),
        ({"source": "nobody"}, 'no object "nobody"'),
        ({"youth": 1}, "no setting 'youth'"),
    ],
)
def test_bad_settings_change_nothing(pole, ground, settings, message):
    before = snapshot()
    with pytest.raises(api.GrowthError, match=message):
        api.scatter(pole, ground, **settings)
    assert snapshot() == before


def test_a_heavy_plant_gets_fewer_poses_and_a_huge_one_is_refused(pole, ground, monkeypatch):
    from growth_addon.scene.fields import poses

    monkeypatch.setattr(poses, "_POSED_VERTICES", 412 * 20)
    field = api.scatter(pole, ground, count=500, smooth_plants=0)
    assert len(set(shown(field, MIDDLE)[3])) == 20 + 1  # and the finished plant
    api.remove(field)
    monkeypatch.setattr(poses, "MOST_SCATTERED_VERTICES", 400)
    with pytest.raises(api.GrowthError, match='"pole" has 412 vertices'):
        api.scatter(pole, ground)


def test_the_node_grows_instances_in_the_artists_own_tree(pole, ground):
    api.grow(pole)
    tree = bpy.data.node_groups.new("mine", "GeometryNodeTree")
    for way in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=way, socket_type="NodeSocketGeometry")
    kinds = (
        "NodeGroupInput",
        "NodeGroupOutput",
        "GeometryNodeDistributePointsOnFaces",
        "GeometryNodeInputPosition",
        "ShaderNodeVectorMath",
    )
    first, last, points, place, east = map(tree.nodes.new, kinds)
    points.inputs["Density"].default_value, east.operation = 0.02, "DOT_PRODUCT"
    east.inputs[1].default_value = (0.025, 0, 0)
    node = api.add_instances_node(tree)
    for link in (
        (first.outputs[0], points.inputs[0]),
        (points.outputs[0], node.inputs["Points"]),
        (place.outputs[0], east.inputs[0]),
        (east.outputs["Value"], node.inputs["Progress"]),
        (node.outputs[0], last.inputs[0]),
    ):
        tree.links.new(*link)
    ground.modifiers.new("mine", "NODES").node_group = tree
    node.inputs["Plant"].default_value = pole
    api.refresh()
    api.configure(pole, tip_shape=0.7)
    matrices, heights, *_ = shown(ground, FIRST)
    assert matrices[:, 0, 3].min() > 0
    assert np.diff(heights[np.argsort(matrices[:, 0, 3])]).min() > -0.02
    assert heights.max() == pytest.approx(4, abs=1e-4)


@pytest.mark.usefixtures("few_poses")
def test_a_field_exports_each_plant_once_with_its_instances(pole, leafy, ground, tmp_path):
    field = api.scatter([pole, *leafy], ground, count=40)
    wanted, before = places(field), snapshot()
    files = api.export(tmp_path / "wood.glb", field, engine="unity").files
    assert snapshot() == before
    assert sorted(files) == sorted(tmp_path.iterdir())
    plants = json.loads((tmp_path / "wood.field.json").read_text())["plants"]
    assert [plant["model"] for plant in plants] == ["wood.plant1.glb", "wood.plant2.glb"]
    feet = np.concatenate([plant["transforms"] for plant in plants])[:, 12:15]
    assert np.sort(-feet[:, 0]) == pytest.approx(np.sort(wanted[:, 0]), abs=0.1)
    with pytest.raises(api.GrowthError, match="for an engine"):
        api.export(tmp_path / "morphs.glb", field)


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(("thickness", "align"), [(0, 1), (1, 0)])
@pytest.mark.usefixtures("few_poses")
def test_plants_stand_on_top_of_a_mirrored_or_thick_ground(pole, ground, mirror, thickness, align):
    ground.scale.x = mirror
    if thickness:
        ground.modifiers.new("slab", "SOLIDIFY").use_rim = False
        ground.modifiers["slab"].thickness = thickness
    matrices = shown(api.scatter(pole, ground, count=60, align=align), LAST)[0]
    assert len(matrices) == 60
    assert matrices[:, 2, 2].min() > 0.5
    assert np.abs(matrices[:, 2, 3]).max() < 0.01


@pytest.mark.parametrize("spacing", [0, 0.01])
@pytest.mark.usefixtures("few_poses")
def test_weights_below_zero_or_on_a_small_patch_give_just_the_count(pole, ground, spacing):
    weights = np.full(len(ground.data.vertices), -1e-3)
    weights[attributes.positions(ground.data)[:, :2].sum(axis=1).argmax()] = 1e-3
    attributes.write(ground.data, "patch", weights, "FLOAT")
    field = api.scatter(pole, ground, count=50, density_group="patch", spacing=spacing)
    assert len(places(field)) == 50
    assert places(field)[:, :2].min() > 40


def test_a_field_follows_its_plants_scale_and_is_not_exported_out_of_date(pole, ground, tmp_path):
    field = api.scatter([api.grow()], ground, **EVEN | {"count": 2})
    pole.scale *= 2
    api.refresh()
    assert shown(field, LAST)[1] == pytest.approx([8, 8], abs=0.3)
    pole.data.transform(Matrix.Scale(2, 4))
    with pytest.raises(api.GrowthError, match="out of date"):
        api.export(tmp_path / "field.glb", field, engine="three")


def test_a_plant_with_a_deep_root_does_not_carry_another_on_the_same_floor(pole, ground):
    beet = objects.add(shapes.tube(shapes.rod((0.1, 0, -1), (0.1, 0, 2), 0.3)))
    assert len(api.scatter([pole, beet], ground, count=4).poses) == 2


@pytest.mark.usefixtures("few_poses")
def test_settings_for_two_fields_at_once_are_refused(pole, ground):
    fields = [api.scatter(pole, ground, count=2) for _ in range(2)]
    with pytest.raises(api.GrowthError, match="different fields"):
        api.configure(fields, count=3)


@pytest.mark.usefixtures("few_poses")
def test_an_export_warns_of_a_modifier_on_the_field(pole, ground, tmp_path):
    field = api.scatter(pole, ground, count=2)
    field.object.modifiers.new("path", "NODES")
    (warning,) = api.export(tmp_path / "field.glb", field, engine="three").warnings
    assert '"path"' in warning
