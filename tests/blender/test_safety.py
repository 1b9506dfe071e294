"""Bad input and failures leave the scene as it was, with a message that helps."""

import inspect
import os
import sys
from functools import cache
from itertools import groupby
from pathlib import Path

import bpy
import numpy as np
import pytest

import objects
import shapes
from growth_addon import api, errors
from growth_addon.core.motion import bones
from growth_addon.scene.blender.changes import transaction, under_way
from growth_addon.scene.blender.node_builder import Tree
from growth_addon.scene.playback import groups
from growth_addon.scene.steps import growing
from growth_addon.scene.store import schema
from growth_addon.scene.store.schema import Group
from looking import LAST, MIDDLE, same_shape, select, snapshot, triangles

SOURCE = str(Path(errors.__file__).parent)
HANDLERS = "_before_update", "_on_update"  # Blender prints what they raise, and goes on


def no_faces(pole):
    pole.data.clear_geometry()


def nan(pole):
    pole.data.vertices[3].co.x = float("nan")


def zero_scale(pole):
    pole.scale.y = 0


def a_point(pole):
    pole.data.transform(np.diag((0, 0, 0, 1)))


def camera(pole):
    select(objects.link("lens", bpy.data.cameras.new("lens")))


def one_frame(pole):
    bpy.context.scene.frame_end = 1


@pytest.mark.parametrize(
    ("spoil", "settings", "message"),
    [
        (lambda pole: select(), {}, "Nothing is selected. Select"),
        (no_faces, {}, '"pole" has no faces. Give'),
        (nan, {}, '"pole" has vertices .* NaN .* Delete'),
        (zero_scale, {}, '"pole" has zero scale .* Give'),
        (a_point, {}, '"pole" has nothing to grow'),
        (camera, {}, '"lens" has no surface'),
        (one_frame, {}, '"pole" would grow from frame 1 to frame 1. Set'),
        (id, {"static_group": "pot"}, '"pole" has no vertex group "pot"'),
        (id, {"delay_group": "slow"}, '"pole" has no vertex group "slow"'),
        (id, {"roots": "GROUP"}, 'No vertex of "pole" is in the root group'),
        (id, {"curve": "pole"}, '"pole" is not a curve'),
    ],
)
def test_bad_input_is_named(pole, spoil, settings, message):
    spoil(pole)
    before = snapshot()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.growth.grow(**settings)
    assert snapshot() == before


@pytest.mark.parametrize(
    "settings",
    [{"girth": 2}, {"girth": float("nan")}, {"style": "pop"}, {"seed": 0.5}, {"colour": 1}],
)
def test_bad_settings_are_named(pole, settings):
    with pytest.raises(api.GrowthError, match=next(iter(settings))):
        api.grow(**settings)


def test_bad_vertices_in_a_crowd_name_their_object(crowd):
    nan(crowd[7])
    before = snapshot()
    with pytest.raises(api.GrowthError, match='"leaf 6" has vertices'):
        api.grow()
    assert snapshot() == before


def test_instances_past_the_vertex_limit_grow_but_are_never_made_real():
    carrier = objects.add(shapes.sheet(150), "carrier")
    carrier.instance_type = "VERTS"
    objects.add(shapes.ball(24).moved(scale=0.01)).parent = carrier
    api.grow(carrier)
    bpy.context.scene.frame_set(MIDDLE)
    items = bpy.context.evaluated_depsgraph_get().object_instances
    shown = np.array(
        [
            (len(i.object.data.vertices), i.matrix_world.determinant())
            for i in items
            if i.is_instance
        ]
    )
    assert shown[:, 0].sum() > 25_000_000
    assert 0 < shown[:, 1].mean() < 0.9
    before = snapshot()
    with pytest.raises(api.GrowthError, match=f'"carrier" .* limit is {errors.MOST_VERTICES:,}'):
        api.bake_shape_keys(carrier)
    assert snapshot() == before


def test_newer_data_is_left_alone(pole, tmp_path):
    api.grow()
    pole[schema.RECORD]["format"] = schema.FORMAT + 1
    before = snapshot()
    assert api.status() is api.Status.NEWER
    for call in (api.grow, api.bind, api.animate, api.remove, api.configure, api.bake_shape_keys):
        with pytest.raises(api.GrowthError, match=r"newer version.*Update"):
            call()
    assert snapshot() == before


class Injected(Exception):
    pass


@cache
def can_fail(code):
    """Whether a failure is tried there. Node code, fingerprints and the core change nothing that
    was there before, so one failure in each stands for all."""
    if not code.co_filename.startswith(SOURCE) or code.co_name.startswith("<"):
        return False
    if code.co_flags & inspect.CO_GENERATOR:  # it would be entered again while unwinding
        return False
    path = Path(code.co_filename).relative_to(SOURCE)
    if path.parts[0] in ("core", "ui"):
        return code.co_name in ("read_planting", "bind_planting")
    if path.stem == "fingerprints" or code.co_name in ("enters", "skips", "ignores"):
        return code.co_qualname == "Fingerprint.__init__"
    if "node" in str(path):
        return code.co_qualname == "Tree.output"
    return not code.co_qualname.startswith("Changes.")


def state():
    layer, frame = bpy.context.view_layer, bpy.context.scene.frame_current
    return snapshot(), set(layer.objects.selected), layer.objects.active, frame


def at_stake(folder):
    """All that a failure at this moment would have to put back."""
    journals = [(id(each), len(each._undo._exit_callbacks)) for each in under_way]
    return state(), journals, sorted(folder.rglob("*"))


def run_until(call, doomed, note=lambda: None):
    """Run, and fail on first entering the function whose code is `doomed`.

    Gives the functions entered, each with its `note`. The last step of each operation is a list of
    plain deletions that cannot be undone, and `test_nothing_is_worked_out_while_deleting` holds it
    to that.
    """
    entered = {}

    def tracer(frame, event, _):
        code = frame.f_code
        if (code is not doomed) if doomed else (code in entered or not can_fail(code)):
            return
        while frame:
            if frame.f_code.co_qualname in ("Changes.undo", "Changes.finish", *HANDLERS):
                return
            frame = frame.f_back
        entered[code] = note()
        if doomed:
            raise Injected

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        call()
    finally:
        sys.settrace(before)
    return entered


QUICK = {"detail": 0.25, "frame_end": 4}
STEPS = {
    "grow": (None, lambda folder: api.grow(**QUICK)),
    "build skeleton": (None, lambda folder: api.build_skeleton(**QUICK)),
    "bind": (api.build_skeleton, lambda folder: api.bind()),
    "animate": (api.bind, lambda folder: api.animate()),
    "grow again": (api.grow, lambda folder: api.grow(girth=0.5, frame_end=3)),
    "configure": (api.grow, lambda folder: api.configure(girth=0.5, frame_end=3, delay_group="")),
    "remove": (api.grow, lambda folder: api.remove()),
    "remove shape keys": (
        lambda **quick: (api.grow(**quick), api.bake_shape_keys()),
        lambda folder: api.remove_shape_keys(),
    ),
    "bake": (api.grow, lambda folder: api.bake_shape_keys()),
    "export": (api.grow, lambda folder: api.export(folder / "out.glb")),
    "rig": (api.grow, lambda folder: api.make_rig(max_bones=4)),
    "export shader": (api.grow, lambda folder: api.export(folder / "out.glb", engine="godot")),
}


def three_stems():
    """One with a plain modifier, one that reads another's surface, and that one."""
    objects.empty_scene(4)
    stems = [
        objects.add(shapes.tube(shapes.rod((x, 0, 0), (x, 0, 2), 0.1, 3), 4), f"stem {x}")
        for x in (1, 2, 3)
    ]
    stems[1].modifiers.new("mirror", "MIRROR")
    stems[1].modifiers.new("wrap", "SHRINKWRAP").target = stems[2]
    select(*stems)


def assert_failures_change_nothing(call, functions, folder):
    shown, before, files = triangles(2), state(), os.listdir(folder)
    for function in functions:
        with pytest.raises(Injected):
            run_until(call, function)
        assert (state(), os.listdir(folder)) == (before, files), function
    assert same_shape(triangles(2), shown)


@pytest.fixture(scope="module")
def with_node_groups(tmp_path_factory):
    """The stems in a file that has the node groups, which take longer to build than all else."""
    three_stems()
    with transaction() as changes:
        for name in (Group.GROWTH, Group.RIDER, Group.VIEW, Group.ORIGINALS):
            groups.ensure(changes, name).use_fake_user = True
    path = str(tmp_path_factory.mktemp("stems") / "stems.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    return path


@pytest.mark.afresh
@pytest.mark.parametrize("step", STEPS)
@pytest.mark.usefixtures("few_poses")
def test_a_failure_anywhere_changes_nothing(
    step, with_node_groups, shortcuts, monkeypatch, tmp_path
):
    prepare, act = STEPS[step]

    def fresh():
        bpy.ops.wm.open_mainfile(filepath=with_node_groups)
        if prepare:
            prepare(**QUICK)

    fresh()
    (rehearsal := tmp_path / "rehearsal").mkdir()
    stakes = run_until(lambda: act(rehearsal), None, lambda: at_stake(rehearsal))
    assert len(stakes) > 40
    functions = list(stakes)
    if not os.environ.get("GROWTH_THOROUGH"):
        functions = [next(alike) for _, alike in groupby(functions, stakes.get)]
    fresh()
    in_core = [code for code in functions if Path(SOURCE, "core") in Path(code.co_filename).parents]
    # The core gives the same result each time, and asks the scene only for the plant's supports.
    in_core += [code for code in functions if Path(code.co_filename).stem == "supports"]
    assert_failures_change_nothing(lambda: act(tmp_path), in_core, tmp_path)
    for shortcut in (
        each for each in shortcuts if each[0] in (growing, bones) or each[1] == "_is_edited"
    ):
        monkeypatch.setattr(*shortcut)
    others = [code for code in functions if code not in in_core]
    assert_failures_change_nothing(lambda: act(tmp_path), others, tmp_path)


@pytest.mark.afresh
def test_a_failure_takes_new_node_groups_away(tmp_path):
    three_stems()
    functions = list(run_until(lambda: api.grow(**QUICK), None))
    three_stems()
    doomed = [Tree.output.__code__, functions[-1]]
    assert_failures_change_nothing(lambda: api.grow(**QUICK), doomed, tmp_path)


@pytest.mark.afresh
@pytest.mark.parametrize("step", ["remove", "grow again", "remove shape keys"])
def test_nothing_is_worked_out_while_deleting(leafy, scene, step, tmp_path):
    scene.frame_end = 5
    leafy[0].modifiers.new("mirror", "MIRROR")
    api.grow(**QUICK), api.bake_shape_keys()
    entered = set()

    def tracer(frame, *_):
        caller, code = frame.f_back, frame.f_code
        while caller and caller.f_code.co_qualname != "Changes.finish":
            caller = caller.f_back
        if caller and code.co_filename.startswith(SOURCE) and not code.co_name.startswith("<"):
            entered.add(code.co_name)

    sys.settrace(tracer)
    STEPS[step][1](tmp_path)
    sys.settrace(None)
    assert {"_remove"} <= entered <= {"_remove", "_refresh_layer", "layer", "remove"}


@pytest.mark.parametrize("steps", [1, 40, 63])
@pytest.mark.parametrize("kind", ["bake", "export"])
def test_cancelling_changes_nothing(leafy, scene, tmp_path, kind, steps):
    api.grow()
    scene.frame_set(7)
    before = snapshot()
    work = api.baking() if kind == "bake" else api.exporting(tmp_path / "out.fbx")
    shares = [next(work) for _ in range(steps)]
    work.close()
    assert shares == sorted(shares)
    assert (snapshot(), scene.frame_current, os.listdir(tmp_path)) == (before, 7, [])
    assert not same_shape(triangles(MIDDLE), triangles(LAST))


@pytest.mark.parametrize(
    "call",
    [
        lambda pole: api.grow("pole"),
        lambda pole: api.grow(bpy.context.scene.collection),
        lambda pole: api.scatter(pole, "ground"),
        lambda pole: api.export(None, pole),
        lambda pole: api.mark_kind(pole, "LEAF", material=bpy.data.materials.new("leaf")),
        lambda pole: api.add_instances_node(bpy.data.node_groups.new("mine", "ShaderNodeTree")),
    ],
)
def test_an_argument_of_the_wrong_type_is_named(pole, call):
    with pytest.raises(api.GrowthError, match="is not a"):
        call(pole)
