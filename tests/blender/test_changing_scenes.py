"""What artists do to a plant after growing it."""

import bpy
import numpy as np
import pytest

import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.store import stack
from looking import (
    EXTEND,
    FIRST,
    LAST,
    MIDDLE,
    assert_grows,
    grown,
    points_of,
    rendered,
    same_shape,
    select,
    snapshot,
    triangles,
    view_of,
)
from scenes import particle_leaves, wind
from truth import area

pytestmark = pytest.mark.usefixtures("coarse")


@pytest.fixture
def arrayed(pole):
    pole.modifiers.new("array", "ARRAY").relative_offset_displace = (2, 0, 0)
    return pole


def finished_without_growth():
    api.remove()
    return triangles(LAST)


def key_progress(obj, frame, value):
    modifier = stack.modifier_of(obj)
    versions.set_input(modifier, "Progress", float(value))
    obj.keyframe_insert(versions.input_path(modifier, "Progress"), frame=frame)


def shows(*frames):
    return [area(triangles(frame)) > 1e-3 for frame in frames]


def paint_all_over(obj):
    mesh = obj.data
    attributes.write(mesh, "tint", np.full((len(mesh.vertices), 4), 0.25), "FLOAT_COLOR")
    mesh.uv_layers.new(name="mine").uv[0].vector = (0.3, 0.7)
    obj.shape_key_add(name="Basis"), obj.shape_key_add(name="mine")
    obj.vertex_groups.new(name="mine").add([1, 2], 0.6, "REPLACE")
    objects.paint(obj, "mine", (1, 0, 0))


def assert_painted(obj):
    mesh = obj.data
    assert np.allclose(attributes.read(mesh, "tint"), 0.25)
    assert tuple(mesh.uv_layers["mine"].uv[0].vector) == pytest.approx((0.3, 0.7))
    assert "mine" in mesh.shape_keys.key_blocks
    assert obj.vertex_groups["mine"].weight(1) == pytest.approx(0.6)
    assert "mine" in mesh.materials


@pytest.mark.parametrize("again", [api.bind, api.grow])
def test_paint_outlives_any_edit_of_the_original(arrayed, scene, again):
    wind(arrayed)
    objects.paint(arrayed, "bark", (0, 0, 0))
    paint_all_over(player := api.grow().lead)
    arrayed.data.vertices[3].select = False
    arrayed.material_slots[0].material.name = "renamed"
    arrayed.modifiers["array"].count = 4
    scene.frame_set(20)
    assert api.status(arrayed) is api.Status.MESH_CHANGED
    assert again(arrayed).lead == player
    assert_painted(player)


def test_paint_on_a_snapshot_outlives_an_edit_of_its_metaballs():
    select(balls := objects.link("balls", bpy.data.metaballs.new("balls")))
    for height in range(4):
        balls.data.elements.new().co.z = height
    paint_all_over(player := api.grow().lead)
    balls.data.elements.new().co.z = 4
    assert api.status() is api.Status.MESH_CHANGED
    api.bind()
    assert points_of(player, LAST)[:, 2].max() > 4.5
    assert np.allclose(attributes.read(player.data, "tint"), 0.25)
    assert all("mine" in own for own in (player.data.uv_layers, player.vertex_groups))
    assert all("mine" in own for own in (player.data.materials, player.data.shape_keys.key_blocks))


@pytest.mark.parametrize("again", [api.bind, api.grow])
@pytest.mark.parametrize("added", ["SOLIDIFY", "MIRROR"])
@pytest.mark.parametrize("plant", ["pole", "arrayed"])
def test_keys_outlive_a_new_modifier(request, plant, added, again):
    request.getfixturevalue(plant)
    lead = api.grow(frame_end=31).lead
    key_progress(lead, LAST, 0)
    lead.modifiers.new("added", added)
    assert api.status() is api.Status.MESH_CHANGED
    again()
    assert shows(FIRST, 31, LAST) == [False, True, False]
    assert same_shape(triangles(31), finished_without_growth())


@pytest.mark.parametrize("again", [api.bind, api.grow])
def test_a_slid_nla_strip_stays(arrayed, again):
    lead = api.grow(frame_end=21).lead
    data = lead.animation_data
    strip = data.nla_tracks.new().strips.new("pushed", 1, data.action)
    versions.assign_action(strip, data.action)
    data.action, strip.frame_start_ui = None, 31
    arrayed.modifiers["array"].count = 3
    again()
    assert shows(21, 41) == [False, True]
    assert (api.get_settings()["frame_start"], api.get_settings()["frame_end"]) == (31, 51)
    api.configure(frame_start=11, frame_end=16)
    assert shows(11, 13) == [False, True]
    assert same_shape(triangles(16), finished_without_growth())


@pytest.mark.parametrize("plant", ["crowd", "throng"])
def test_one_more_object_changes_nothing_else(request, plant):
    many = request.getfixturevalue(plant)
    grown_plant = api.grow(frame_end=31)
    players, lead = grown_plant.players, grown_plant.lead
    paint_all_over(lead)
    key_progress(lead, LAST, 0)
    for obj in players:
        obj.location.x += 5
    more = objects.add(shapes.leaves([shapes.rod((5, 0, 0), (5, 0, 4), 0.1)], 1, 0.6), "more")
    assert set(api.grow([*players, more]).players) >= set(players)
    assert_painted(lead)
    assert shows(FIRST, 31, LAST) == [False, True, False]
    assert triangles(31)[..., 0].min() > 4
    assert len(triangles(31)) == len(many[0].data.polygons) + 2 * len(many)


@pytest.mark.parametrize(
    ("plant", "again"),
    [("leafy", api.bind), ("crowd", api.grow), ("throng", api.bind), ("throng", api.grow)],
)
def test_copies_stay_apart_and_as_timed(request, plant, again):
    request.getfixturevalue(plant)
    originals, one = api.grow(frame_end=21).players, area(triangles(LAST))
    bpy.ops.object.duplicate()
    copies = list(bpy.context.view_layer.objects.selected)
    for obj in copies:
        obj.location.x += 20
    api.configure(copies, frame_start=41, frame_end=61)
    again(originals + copies)
    assert area(triangles(41)) == pytest.approx(one)
    assert area(triangles(LAST)) == pytest.approx(2 * one, rel=1e-4)
    assert triangles(LAST)[..., 0].max() > 19
    assert {api.status(obj) for obj in (originals[0], copies[0])} == {api.Status.GROWING}


def test_an_override_takes_live_settings_and_refuses_the_rest(tree, tmp_path):
    api.grow(**EXTEND)
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "library.blend"), copy=True)
    objects.empty_scene()
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        wanted.objects = ["tree"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    override = wanted.objects[0].override_create(remap_local_usages=True)
    middle, before = triangles(MIDDLE), snapshot()
    for call in (api.remove, api.bind, api.grow, api.bake_shape_keys):
        with pytest.raises(api.GrowthError, match="Make Local"):
            call(override)
    assert snapshot() == before
    api.configure(override, girth=0.9)
    assert area(triangles(MIDDLE)) < 0.8 * area(middle)


def test_joining_two_plants_leaves_no_debris(tree, pole):
    pole.location.x = 6
    finished = triangles(LAST)
    api.grow(tree), api.grow(pole)
    select(tree, pole)
    bpy.ops.object.join()
    assert api.status() is api.Status.MESH_CHANGED
    api.bind()
    assert_grows(finished)
    assert [len(each) for each in (bpy.data.curves, bpy.data.actions, bpy.data.objects)] == [
        1,
        1,
        3,
    ]


def apply_transform():
    bpy.ops.object.transform_apply()


def set_origin():
    bpy.context.scene.cursor.location = (1, 2, 3)
    bpy.ops.object.origin_set(type="ORIGIN_CURSOR")


@pytest.mark.parametrize("edit", [apply_transform, set_origin])
@pytest.mark.parametrize("target", ["original", "player"])
@pytest.mark.parametrize("plant", ["arrayed", "wrapped"])
def test_a_transform_applied_to_an_original_or_its_stand_in_moves_nothing(
    request, pole, plant, target, edit
):
    request.getfixturevalue(plant)
    pole.scale, pole.location = (2, 2, 2), (0, 0.1, 1)
    finished = triangles(LAST)
    players = api.grow().players
    obj = pole if target == "original" else max(players, key=lambda each: each.dimensions.z)
    hidden, obj.hide_viewport = obj.hide_viewport, False
    select(obj)
    edit()
    obj.hide_viewport, pole.data.vertices[3].select = hidden, False
    api.bind(obj)
    assert_grows(finished)


@pytest.mark.parametrize("edit", [apply_transform, set_origin])
@pytest.mark.parametrize("target", ["lead", "view"])
def test_applying_a_transform_keeps_the_plant_in_place(throng, edit, target):
    for obj in throng[1:]:
        obj.parent = throng[0]
    throng[0].scale, throng[0].location = (2, 2, 2), (0, 1, 1)
    finished = triangles(LAST)
    api.grow(throng)
    select(throng[0] if target == "lead" else view_of(throng))
    edit()
    assert same_shape(triangles(LAST), finished) or api.status() is api.Status.MESH_CHANGED
    api.bind()
    assert_grows(finished)
    assert api.status() is api.Status.GROWING


def test_an_applied_transform_is_no_edit_of_the_skeleton(pole, scene):
    pole.scale, pole.location = (2, 2, 2), (1, 0, 0)
    api.grow()
    apply_transform()
    api.bind()
    scene.cursor.location = (1, 0, 8)
    api.bind(roots="CURSOR")
    assert points_of(pole, FIRST)[:, 2].min() > 7.5


def test_a_stale_binding_is_never_baked_or_exported(pole, tmp_path):
    pole.scale = (2, 2, 2)
    api.grow()
    apply_transform()
    for call in (lambda: api.export(tmp_path / "out.glb", engine="godot"), api.bake_shape_keys):
        with pytest.raises(api.GrowthError, match="Press Bind first"):
            call()


def tick_an_axis(pole):
    pole.data.transform(np.eye(4) + np.eye(4, k=-3) * 0.5 + np.eye(4, k=-2) * [0, 0.5, 0, 0])
    mirror = pole.modifiers.new("mirror", "MIRROR")
    yield
    mirror.use_axis[1] = True


def move_a_cutter(pole):
    cutter = objects.add(shapes.ball(6).moved((0, 0, 3.3), 0.5), "cutter")
    pole.modifiers.new("cut", "BOOLEAN").object = cutter
    cutter.hide_viewport = cutter.hide_render = True
    yield
    cutter.location.z = -1.5


def add_particles(pole):
    particle_leaves(pole)
    yield
    pole.particle_systems[0].settings.count = 40


def change_the_render_alone(pole):
    array = pole.modifiers.new("array", "ARRAY")
    array.show_viewport = False
    yield
    array.count = 3


def move_a_part(pole):
    select(pole, twig := objects.add(shapes.tube(shapes.rod((0, 0, 2), (2, 0, 3), 0.05)), "twig"))
    yield
    twig.location.z = -1


@pytest.mark.parametrize(
    "edit", [tick_an_axis, move_a_cutter, add_particles, change_the_render_alone, move_a_part]
)
def test_an_edit_is_noticed_and_taken_in(pole, edit):
    next(steps := edit(pole))
    api.grow()
    assert api.status() is api.Status.GROWING
    next(steps, None)
    assert api.status() is api.Status.MESH_CHANGED
    api.bind()
    assert api.status() is api.Status.GROWING
    grows = [rendered(frame) for frame in (FIRST, LAST)]
    api.remove()
    assert area(grows[0]) < 1e-6
    assert same_shape(grows[1], rendered(LAST))


def test_a_view_follows_its_originals(throng):
    api.grow()
    hidden = [obj for obj in throng if obj.hide_viewport]
    hidden[0].location.z = 0.3
    hidden[1].name = "another name"
    assert api.status() is api.Status.MESH_CHANGED
    bpy.data.objects.remove(hidden[2])
    api.bind()
    assert same_shape(triangles(LAST), finished_without_growth())


def test_moving_the_whole_plant_is_no_edit(throng):
    for obj in api.grow().players:
        obj.location, obj.rotation_euler = (30, 20, 1), (0.3, 0, 1)
    assert api.status() is api.Status.GROWING


def test_keyed_leaves_move_as_they_grow(throng):
    for obj in throng[1:]:
        for frame, height in ((FIRST, 0), (LAST, 0.5)):
            obj.location.z = height
            obj.keyframe_insert("location", frame=frame)
    finished = triangles(LAST)
    bpy.context.scene.frame_set(FIRST)
    assert len(api.grow().players) == 2  # each one costs time on every frame
    assert_grows(finished)
    assert api.status() is api.Status.GROWING


def test_a_moved_curve_of_ones_own_is_noticed(pole):
    curve = objects.add_curve([np.array([(0, 0, 0), (0, 0, 4)])])
    api.grow(pole, curve=curve)
    pole.location.x = 3
    assert api.status() is api.Status.GROWING
    curve.location.x = 2.9
    assert api.status() is api.Status.SKELETON_CHANGED


def test_new_paint_in_a_group_is_noticed(pole):
    slow, still = (pole.vertex_groups.new(name=name) for name in ("slow", "still"))
    still.add(list(range(20)), 1, "REPLACE")
    api.grow(delay_group="slow", static_group="still")
    middle = area(triangles(MIDDLE))
    slow.add(list(range(50, 100)), 1, "REPLACE")
    assert api.status() is api.Status.PAINT_CHANGED
    api.animate()
    assert area(triangles(MIDDLE)) < 0.8 * middle
    still.add([25], 1, "REPLACE")
    assert api.status() is api.Status.MESH_CHANGED


@pytest.mark.parametrize("plant", ["arrayed", "throng"])
def test_it_grows_in_a_second_scene_too(request, scene, plant):
    request.getfixturevalue(plant)
    other = bpy.data.scenes.new("Second")
    for obj in scene.objects:
        other.collection.objects.link(obj)
    finished = rendered(LAST, other)
    api.grow()
    assert_grows(finished, rendering=other)


@pytest.mark.parametrize("mode", ["EDIT", "SCULPT", "WEIGHT_PAINT", "VERTEX_PAINT"])
@pytest.mark.parametrize("plant", ["pole", "arrayed"])
def test_the_status_works_in_every_mode(request, plant, mode):
    request.getfixturevalue(plant)
    api.grow()
    bpy.ops.object.mode_set(mode=mode)
    assert api.status() is api.Status.GROWING
    if mode == "EDIT":
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.mesh.subdivide()
        assert api.status() is api.Status.MESH_CHANGED


def test_an_original_with_keyed_visibility_stays_hidden_under_its_baked_copy(arrayed):
    arrayed.visible_shadow, arrayed["tint"] = False, 0.5
    for name in ("hide_viewport", "hide_render"):
        arrayed.keyframe_insert(name, frame=1)
    finished, before = triangles(LAST), snapshot()
    plant = api.grow()
    api.bake_shape_keys()
    (copy,) = plant.players
    assert (copy.visible_shadow, copy["tint"]) == (False, 0.5)
    assert_grows(finished)
    assert arrayed.hide_render
    api.remove(copy)
    assert snapshot() == before


@pytest.mark.parametrize("call", [api.grow, api.bind, api.remove])
def test_a_copy_of_one_part_is_a_plant_by_itself(leafy, call):
    api.grow()
    select(leafy[1])
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    call(copy)
    assert api.status(leafy[0]) is api.Status.GROWING
    assert not any(grown(obj, FIRST).all() for obj in leafy)
    assert grown(copy, FIRST).all() == (call is api.remove)
    assert grown(copy, LAST).all()


@pytest.mark.parametrize("call", [api.grow, api.remove])
def test_a_part_whose_lead_is_gone_can_be_mended(leafy, call):
    bpy.data.objects.remove(api.grow().lead)
    call(leafy[1])
    assert grown(leafy[1], LAST).all()
    assert len(leafy[1].modifiers) == (call is api.grow)


def test_keying_progress_on_an_animated_object_adds_to_the_growth(pole):
    pole.keyframe_insert("location", frame=1)
    before = snapshot()
    api.grow()
    api.configure(progress=0)
    pole.keyframe_insert(versions.input_path(stack.modifier_of(pole), "Progress"), frame=100)
    assert api.status() is api.Status.KEYS_OVERRULED
    api.animate()
    assert [area(triangles(frame)) > 1 for frame in (FIRST, LAST, 100)] == [False, True, False]
    api.remove()
    assert snapshot() == before


@pytest.mark.parametrize("way", ["hide_viewport", "exclude"])
@pytest.mark.usefixtures("brief")
def test_a_part_in_a_hidden_collection_is_baked_too(leafy, scene, way):
    api.grow()
    wanted = points_of(leafy[1], 6)
    scene.collection.children.link(collection := bpy.data.collections.new("away"))
    collection.objects.link(leafy[1])
    scene.collection.objects.unlink(leafy[1])
    owner = (
        bpy.context.view_layer.layer_collection.children["away"] if way == "exclude" else collection
    )
    setattr(owner, way, True)
    api.bake_shape_keys(leafy[0])
    assert leafy[1].users_collection == (collection,)
    setattr(owner, way, False)
    assert np.allclose(points_of(leafy[1], 6), wanted, atol=0.05)


def test_growing_switches_the_modifier_back_on(pole):
    finished = triangles(LAST)
    api.grow()
    pole.modifiers[0].show_viewport = False
    api.grow()
    assert_grows(finished)


def test_a_baked_plant_refuses_retiming_and_survives_renamed_keys(pole):
    before = snapshot()
    api.grow()
    api.bake_shape_keys()
    with pytest.raises(api.GrowthError, match="Remove Shape Keys"):
        api.configure(frame_end=30)
    pole.data.shape_keys.key_blocks[1].name = "seed"
    api.remove()
    assert snapshot() == before


@pytest.fixture
def wrapped(pole):
    """A twig that reads the pole's surface, which therefore plays through a view."""
    # Off the axis, where all sides would be equally near.
    twig = objects.add(shapes.tube(shapes.rod((0.1, 0.03, 2.02), (2, 0.3, 3), 0.05)), "twig")
    wrap = twig.modifiers.new("wrap", "SHRINKWRAP")
    wrap.target, wrap.wrap_mode = pole, "OUTSIDE"
    select(pole, twig)


@pytest.mark.parametrize("plant", ["tree", "arrayed", "throng", "wrapped"])
def test_an_appended_plant_plays_and_is_removed_cleanly(request, plant, tmp_path):
    request.getfixturevalue(plant)
    finished, count = triangles(LAST), len(bpy.data.objects)
    names = [{"name": obj.name} for obj in api.grow().players]
    middle = triangles(MIDDLE)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "plant.blend"), copy=True)
    objects.empty_scene()
    bpy.ops.wm.append(directory=str(tmp_path / "plant.blend/Object"), files=names)
    assert same_shape(triangles(MIDDLE), middle)
    assert same_shape(rendered(MIDDLE), middle)
    assert {obj.type for obj in bpy.context.visible_objects if {"name": obj.name} not in names} == {
        "CURVE"
    }
    api.bind(lead := bpy.data.objects[names[0]["name"]])
    assert_grows(finished)
    api.remove(lead)
    assert same_shape(triangles(FIRST), finished)
    assert len(bpy.data.objects) == count
