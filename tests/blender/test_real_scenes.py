"""Scenes as artists have them: each grows by default, and Remove gives it back."""

import bpy
import numpy as np
import pytest

import awkward
import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes
from growth_addon.scene.blender.node_builder import Tree
from looking import (
    FIRST,
    LAST,
    MIDDLE,
    assert_grows,
    grown,
    points_of,
    same_shape,
    select,
    snapshot,
    triangles,
)
from truth import area


def with_nodes(obj, build):
    group = bpy.data.node_groups.new("the user's", "GeometryNodeTree")
    tree = Tree(group)
    tree.output(build(tree, tree.input("Geometry", "Geometry")))
    obj.modifiers.new("nodes", "NODES").node_group = group


def leaf():
    card = objects.add(
        shapes.Shape(
            np.array([(0, 0, 0), (0.3, 0, 0.1), (0.5, 0.1, 0), (0.3, 0.2, 0.0)]),
            np.array([[0, 1, 2, 3]]),
        ),
        "leaf",
    )
    bpy.data.collections.new("leaves").objects.link(card)
    bpy.context.scene.collection.objects.unlink(card)
    return card


def shape_keys(pole):
    pole.shape_key_add(name="Basis")
    key = pole.shape_key_add(name="lean")
    key.points.foreach_set(
        "co", (attributes.positions(pole.data) @ [[1, 0, 0], [0, 1, 0], [0.3, 0, 1]]).ravel()
    )
    for frame, value in ((FIRST, 0), (LAST, 1)):
        key.value = value
        key.keyframe_insert("value", frame=frame)


def armature(pole):
    rig = objects.link("rig", bpy.data.armatures.new("rig"))
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    bone = rig.data.edit_bones.new("top")
    bone.head, bone.tail = (0, 0, 1), (0, 0, 4)
    bpy.ops.object.mode_set(mode="OBJECT")
    pole.vertex_groups.new(name="top").add(
        np.flatnonzero(attributes.positions(pole.data)[:, 2] > 1).tolist(), 1, "REPLACE"
    )
    pole.modifiers.new("rig", "ARMATURE").object = rig
    pose = rig.pose.bones["top"]
    pose.rotation_mode = "XYZ"
    for frame, angle in ((FIRST, 0), (20, 1.2)):
        pose.rotation_euler.x = angle
        pose.keyframe_insert("rotation_euler", frame=frame)


def wind(pole):
    def sway(tree, mesh):
        height = tree.node("ShaderNodeSeparateXYZ", {0: tree.position()})[2]
        push = tree.math("SINE", tree.node("GeometryNodeInputSceneTime")[0]) * height * 0.3
        return tree.moved(mesh, tree.position() + tree.node("ShaderNodeCombineXYZ", {0: push})[0])

    with_nodes(pole, sway)


def node_leaves(pole):
    card = leaf()

    def scatter(tree, mesh):
        instance = tree.node("GeometryNodeObjectInfo", {"Object": card})[-1]
        some = tree.math("MODULO", tree.index(), 23) < 1
        cards = tree.node(
            "GeometryNodeInstanceOnPoints",
            {"Points": mesh, "Selection": some, "Instance": instance},
        )[0]
        joined = tree.node("GeometryNodeJoinGeometry", {0: cards})[0]
        tree.group.links.new(mesh.socket, joined.socket.node.inputs[0])
        return joined

    with_nodes(pole, scatter)


def particle_leaves(pole):
    settings = pole.modifiers.new("leaves", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.hair_length = "HAIR", 20, 1
    settings.render_type, settings.instance_object, settings.particle_size = "OBJECT", leaf(), 1


def collection_leaves(pole):
    collection = leaf().users_collection[0]
    for height in (1, 2, 3):
        holder = objects.link("holder", None)
        holder.instance_type, holder.instance_collection, holder.location = (
            "COLLECTION",
            collection,
            (0.15, 0, height),
        )


def modifier(kind, **properties):
    def add(pole):
        pole.data.transform(np.eye(4) + np.eye(4, k=-3) * 0.5)
        made = pole.modifiers.new(kind, kind)
        for name, value in properties.items():
            setattr(made, name, value)

    return add


def instead(make):
    def swap(pole):
        bpy.data.batch_remove([pole, pole.data])
        make()

    return swap


def skin():
    mesh = bpy.data.meshes.new("stick")
    mesh.from_pydata([(0, 0, 0), (0, 0, 2), (1, 0, 4), (-1, 0, 4)], [(0, 1), (1, 2), (1, 3)], [])
    stick = objects.link("stick", mesh)
    stick.modifiers.new("skin", "SKIN"), stick.modifiers.new("smooth", "SUBSURF")


def bevelled_curve():
    objects.add_curve([shapes.coil(0.5, 3, 2, 0, 12).axis], "BEZIER").data.bevel_depth = 0.05


def text():
    objects.link("text", bpy.data.curves.new("text", "FONT")).data.body = "Grow"


def shared_mesh(pole):
    objects.link("twin", pole.data).location.x = 2


def own_animation(pole):
    for frame in (FIRST, LAST):
        pole.location.x = frame / 30
        pole.keyframe_insert("location", frame=frame)


def rigged_and_thickened(pole):
    armature(pole)
    pole.modifiers.new("thick", "SOLIDIFY"), pole.modifiers.new("smooth", "SUBSURF")


SCENES = {
    "shape keys": shape_keys,
    "armature": armature,
    "wind": wind,
    "own animation": own_animation,
    "subdivision": modifier("SUBSURF"),
    "mirror": modifier("MIRROR"),
    "array": modifier("ARRAY", count=3),
    "solidify": modifier("SOLIDIFY"),
    "bend": modifier("SIMPLE_DEFORM", deform_method="BEND"),
    "rigged and thickened": rigged_and_thickened,
    "skin": instead(skin),
    "curve": instead(bevelled_curve),
    "text": instead(text),
    "node leaves": node_leaves,
    "particle leaves": particle_leaves,
    "collection leaves": collection_leaves,
    "shared mesh": shared_mesh,
}


@pytest.mark.parametrize("name", SCENES)
def test_it_grows_bakes_and_is_given_back(pole, scene, name):
    SCENES[name](pole)
    finished = triangles(LAST)
    scene.frame_set(FIRST)
    before = snapshot()
    select(*scene.objects)
    for _ in range(2):
        assert bpy.ops.growth.grow() == {"FINISHED"}
        assert api.status() is api.Status.GROWING
    assert_grows(finished)
    assert bpy.ops.growth.bake_shape_keys() == {"FINISHED"}
    assert area(triangles(FIRST)) < 1e-6
    assert same_shape(triangles(LAST), finished)
    scene.frame_set(FIRST)
    bpy.ops.growth.remove()
    assert snapshot() == before


@pytest.mark.parametrize("move", [armature, wind, shape_keys, rigged_and_thickened])
def test_a_moving_plant_grows_inside_its_moving_shape(pole, move):
    move(pole)
    full = triangles(MIDDLE).reshape(-1, 3)
    bpy.context.scene.frame_set(FIRST)
    (player,) = api.grow(pole).players
    half = points_of(player, MIDDLE)[::7]
    assert np.linalg.norm(half[:, None] - full[::5], axis=2).min(axis=1).max() < 0.25
    assert np.abs(half[:, :2]).max() > 0.3
    assert 0.2 < area(triangles(MIDDLE)) / area(full.reshape(-1, 3, 3)) < 0.7


@pytest.mark.parametrize("add", [node_leaves, particle_leaves, collection_leaves])
def test_instanced_leaves_appear_after_their_twig(pole, scene, add):
    add(pole)
    select(*scene.objects)
    api.grow()
    corners = triangles(25)
    visible = corners[[area(triangle[None]) > 1e-6 for triangle in corners]].reshape(-1, 3)
    off_stem = np.linalg.norm(visible[:, :2], axis=1) > 0.25
    assert visible[off_stem, 2].max() < visible[~off_stem, 2].max() < 3


def test_an_unselected_object_that_shares_the_mesh_is_untouched(pole):
    shared_mesh(pole)
    api.grow(pole)
    assert grown(bpy.data.objects["twin"], FIRST).all()
    assert "growth_gradient" not in pole.data.attributes


def test_the_users_action_gains_no_key(pole):
    own_animation(pole)
    action = snapshot()["action", pole.animation_data.action.name]
    api.grow()
    api.configure(frame_start=11, frame_end=21)
    assert snapshot()["action", pole.animation_data.action.name] == action
    assert area(triangles(11)) < 1e-6 < area(triangles(16)) < area(triangles(21))
    assert grown(pole, 21).all()


def test_text_is_written_from_left_to_right():
    text()
    bpy.data.curves["text"].body = "Growing\nwords"
    (player,) = api.grow(bpy.data.objects["text"]).players
    across, done = attributes.positions(player.data)[:, 0], grown(player, MIDDLE)
    assert done.any()
    assert across[done].max() < 0.7 * across.max()
    assert done[across < 0.3].all()


def test_linked_data(tree, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path := tmp_path / "library.blend"), copy=True)
    objects.empty_scene()
    with bpy.data.libraries.load(str(path), link=True) as (_, wanted):
        wanted.objects = ["tree"]
    bpy.context.scene.collection.objects.link(linked := wanted.objects[0])
    with pytest.raises(api.GrowthError, match=r'"tree" is linked.*Make Local'):
        api.grow(linked)
    bpy.context.scene.collection.objects.unlink(linked)
    local = objects.link("local", linked.data)
    finished = triangles(LAST)
    api.grow(local)
    assert_grows(finished)


def test_edit_mode_changes_are_taken_in(pole):
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    bpy.ops.growth.grow()
    assert len(pole.data.vertices) > 1000
    assert area(triangles(FIRST)) < 1e-6


def test_an_edited_mesh_is_noticed_and_bound_again(pole):
    api.grow()
    for vertex in pole.data.vertices:
        vertex.co.x += vertex.co.z
    assert api.status() is api.Status.MESH_CHANGED
    api.bind()
    assert api.status() is api.Status.GROWING
    assert np.linalg.norm(attributes.read(pole.data, "growth_displacement"), axis=1).max() < 0.4


def test_an_edited_original_renews_its_stand_in(pole):
    modifier("MIRROR")(pole)
    select(pole)
    api.grow(frame_end=31).lead.location.x = 5
    api.bake_shape_keys()
    pole.data.transform(np.diag((1, 1, 2, 1)))
    assert api.status() is api.Status.MESH_CHANGED
    (player,) = api.bind().players
    assert points_of(player, 31).max(axis=0) == pytest.approx((5.7, 0.2, 8), abs=0.02)
    assert area(triangles(FIRST)) < 1e-6
    assert sum(obj.type == "MESH" for obj in bpy.context.scene.objects) == 2


def test_renaming_and_a_deleted_skeleton(leafy):
    finished = triangles(LAST)
    select(api.grow().skeleton)
    bpy.ops.object.delete()
    for obj in leafy:
        obj.name = f"\"]{obj.name}\\ 树 ['"
    select(leafy[1])
    assert_grows(finished)
    assert api.bind().skeleton.users_collection
    assert_grows(finished)
    api.remove()
    assert len(bpy.data.objects) == 2


def test_a_deleted_stand_in_can_be_grown_again_or_removed(crowd):
    finished, before = triangles(LAST), snapshot()
    api.grow()
    bpy.ops.object.delete()
    api.grow(crowd)
    assert_grows(finished)
    bpy.ops.object.delete()
    api.remove(crowd[3])
    assert snapshot() == before


def test_a_moved_copy_binds_to_the_skeleton_in_its_own_place(tree):
    finished = triangles(LAST)
    api.grow()
    bpy.ops.object.duplicate()
    copy = bpy.context.view_layer.objects.active
    copy.location.x = 20
    api.bind(copy)
    assert np.linalg.norm(attributes.read(copy.data, "growth_displacement"), axis=1).max() < 0.4
    api.remove(tree)
    bpy.data.objects.remove(tree)
    api.bind(copy)
    assert_grows(finished + np.array((20, 0, 0)))
    assert len(awkward.LIMBS) == len(api.Plant(copy).skeleton.data.splines)
