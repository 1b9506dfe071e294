"""What cannot be done gets a message, and never silence or an error of Python's own."""

import bpy
import pytest

import awkward
import objects
import shapes
from growth_addon import api
from growth_addon.batch import main
from growth_addon.ui import export_operators, operators, watching
from looking import select, snapshot

pytestmark = pytest.mark.usefixtures("coarse", "few_poses")

PLACE = (0, 0, 2)


def calls_on(gone, folder):
    return [
        *(
            lambda call=call: call(gone)
            for call in (
                api.grow, api.build_skeleton, api.bind, api.animate, api.configure, api.status,
                api.get_settings, api.remove, api.bake_size, api.bake_shape_keys, api.make_rig,
                api.remove_shape_keys, api.remove_rig, api.get_marks,
            )
        ),
        lambda: api.grow([gone]),
        lambda: api.export(folder / "a.glb", gone),
        lambda: api.mark_kind(gone, "leaf", PLACE),
        lambda: api.time_branch(gone, PLACE),
        lambda: api.clear_mark(gone, 1),
    ]  # fmt: skip


def assert_refused(calls, message):
    before = snapshot()
    for call in calls:
        with pytest.raises(api.GrowthError, match=message):
            call()
    assert snapshot() == before


def remove(obj):
    bpy.data.objects.remove(obj)


def unlink(obj):
    """As Blender's Delete leaves an object that something points at."""
    obj.users_collection[0].objects.unlink(obj)


@pytest.mark.parametrize("delete", [remove, unlink])
def test_a_deleted_object_is_refused_wherever_it_is_passed(pole, tmp_path, delete):
    ground, loose = objects.add(shapes.sheet(2)), objects.add(shapes.sheet(2))
    plant = api.grow(objects.add(awkward.POLE), detail=0.3)
    field = api.scatter(plant, ground, count=3)
    for obj in (loose, field.object, plant.lead):
        delete(obj)
    tree = bpy.data.node_groups.new("mine", "GeometryNodeTree")
    calls = [call for gone in (loose, plant, field) for call in calls_on(gone, tmp_path)]
    calls += [
        lambda: api.scatter(plant, ground),
        lambda: api.scatter(pole, loose),
        lambda: api.add_instances_node(tree, plant),
    ]
    assert_refused(calls, "has been deleted")


def test_a_deleted_curve_source_or_node_tree_is_refused(pole):
    curve, ground = objects.add_curve([[(0, 0, 0), (0, 0, 4)]]), objects.add(shapes.sheet(2))
    field = api.scatter(pole, ground, count=3)
    tree = bpy.data.node_groups.new("mine", "GeometryNodeTree")
    unlink(curve)
    assert_refused([lambda: api.bind(pole, curve=curve)], "has been deleted")
    bpy.data.objects.remove(curve), bpy.data.node_groups.remove(tree)
    calls = [
        lambda: api.grow(pole, curve=curve),
        lambda: api.configure(pole, curve=curve),
        lambda: api.scatter(pole, ground, source=curve),
        lambda: api.configure(field, source=[ground, curve]),
        lambda: api.add_instances_node(tree),
    ]
    assert_refused(calls, "has been deleted")
    assert_refused([lambda: api.mark_root(pole, curve)], "three numbers")


@pytest.mark.parametrize("wrong", ["print", 0, lambda: None])
def test_an_on_progress_that_cannot_be_called_is_refused(pole, wrong):
    ground = objects.add(shapes.sheet(2))
    calls = [
        lambda: api.grow(pole, on_progress=wrong),
        lambda: api.build_skeleton(pole, on_progress=wrong),
        lambda: api.bind(pole, on_progress=wrong),
        lambda: api.scatter(pole, ground, on_progress=wrong),
    ]
    assert_refused(calls, "on_progress is .* Give a function")


def test_a_mark_far_from_the_plant_is_refused(leafy):
    api.grow()
    for far in ((0, 0, 40), (1e30, 0, 0)):
        calls = [
            lambda far=far: api.mark_kind(leafy, "fruit", far),
            lambda far=far: api.mark_root(leafy, far),
            lambda far=far: api.mark_parent(leafy, PLACE, far),
            lambda far=far: api.time_branch(leafy, far),
        ]
        assert_refused(calls, r'far from every part of "\w+"\. Give one on the finished plant')
    assert_refused([lambda: api.mark_root(leafy, "top")], "three numbers")


@pytest.mark.parametrize("ground_in_file", [True, False])
def test_batch_does_not_scatter_its_own_output_again(tmp_path, capsys, ground_in_file):
    select(ground := objects.add(shapes.sheet(2), "bed"))
    if not ground_in_file:
        bpy.ops.wm.obj_export(filepath=str(tmp_path / "bed.obj"))
        bpy.data.objects.remove(ground)
    objects.add(awkward.POLE, "pole"), objects.add(awkward.POLE, "reed")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "0.blend"), copy=True)

    def run(source, output, *more):
        paths = [str(tmp_path / f"{source}.blend"), "-o", str(tmp_path / f"{output}.blend")]
        bed = "bed" if ground_in_file else str(tmp_path / "bed.obj")
        return main([*paths, "--scatter", bed, "--count", "3", "--detail", "0.3", *more])

    assert run(0, 1, "--objects", "pole") == 0
    for more in ((), ("--objects", "pole")):
        assert run(1, 2, *more) == 1
        assert 'already has the field "bed Field"' in capsys.readouterr().err
    assert run(1, 2, "--objects", "reed") == 0


@pytest.mark.parametrize(
    "operator", [export_operators.GROWTH_OT_export, operators.GROWTH_OT_build_skeleton]
)
def test_dismissing_a_dialog_does_nothing(pole, monkeypatch, operator):
    """Blender then calls `cancel` on an operator that has not begun its work."""
    monkeypatch.setattr(operator, "act", lambda self, context: self.cancel(context))
    monkeypatch.setattr(watching, "busy", ["another operator"])
    before = snapshot()
    getattr(bpy.ops.growth, operator.bl_idname.partition(".")[2])()
    assert watching.busy == ["another operator"]
    assert snapshot() == before
