"""Scenes as artists have them. Each function builds one about a plain pole."""

import bpy
import numpy as np

import objects
import shapes
from growth_addon.scene.blender import attributes
from growth_addon.scene.blender.node_builder import Tree
from looking import FIRST, LAST, select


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


def sparse_particles(pole):
    particle_leaves(pole)
    settings = pole.particle_systems[0].settings
    settings.count, settings.display_percentage = 60, 10


def particles_in_the_wind(pole):
    def swing(tree, mesh):
        angle = tree.node("GeometryNodeInputSceneTime")[0] * 0.3
        return tree.moved(mesh, tree.transform(rotation=tree.vector(angle, 0, 0)) @ tree.position())

    with_nodes(pole, swing)
    particle_leaves(pole)


def render_only_mirror(pole):
    pole.modifiers.new("thick", "SOLIDIFY")
    modifier("MIRROR", show_viewport=False)(pole)


def multires(pole):
    select(pole)
    made = pole.modifiers.new("sculpt", "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier=made.name)
    made.levels = 0


def on_its(element):
    def add(pole):
        bpy.context.scene.collection.objects.link(card := leaf())
        card.parent, pole.instance_type = pole, element

    return add


def instanced_whole(pole):
    collection = bpy.data.collections.new("asset")
    collection.objects.link(pole)
    bpy.context.scene.collection.objects.unlink(pole)
    collection.instance_offset, pole.location.z = (0.3, 0, 0), 0.5
    holder = objects.link("holder", None)
    holder.instance_type, holder.instance_collection = "COLLECTION", collection
    holder.location, holder.rotation_euler.x = (1, 2, 0), 0.3


def many_instanced_leaves(pole):
    collection = leaf().users_collection[0]
    for step in range(12):
        holder = objects.link("holder", None)
        holder.instance_type, holder.instance_collection = "COLLECTION", collection
        holder.location, holder.rotation_euler.z = (0, 0, 1 + step / 4), step


def instanced_limbs(pole):
    def limbs(tree, mesh):
        inputs = {"Points": mesh, "Selection": tree.index().equals(200), "Instance": mesh}
        inputs |= {"Rotation": (0, 0.8, 0), "Scale": (0.5, 0.5, 0.7)}
        return tree.joined(mesh, tree.node("GeometryNodeInstanceOnPoints", inputs)[0])

    with_nodes(pole, limbs)


def leaves_scattered_by_another(pole):
    card = leaf()

    def scatter(tree, _):
        surface, instance = (
            tree.node("GeometryNodeObjectInfo", {"Object": obj})[-1] for obj in (pole, card)
        )
        points = tree.node("GeometryNodeDistributePointsOnFaces", {0: surface, "Density": 4})[0]
        return tree.node("GeometryNodeInstanceOnPoints", {0: points, "Instance": instance})[0]

    with_nodes(objects.link("foliage", bpy.data.meshes.new("foliage")), scatter)


def metaballs():
    balls = objects.link("balls", bpy.data.metaballs.new("balls")).data
    balls.resolution = balls.render_resolution
    for height in range(6):
        balls.elements.new().co.z = height


def surface():
    bpy.ops.surface.primitive_nurbs_surface_cylinder_add()
    bpy.context.object.scale = (0.2, 0.2, 2)


def rigid_body(pole):
    modifier("MIRROR")(pole)
    select(pole)
    bpy.ops.rigidbody.object_add(type="PASSIVE")


def also_in_an_excluded_collection(pole):
    modifier("MIRROR")(pole)
    bpy.context.scene.collection.children.link(away := bpy.data.collections.new("away"))
    away.objects.link(pole)
    bpy.context.view_layer.layer_collection.children["away"].exclude = True


def levels_of_detail(names=("Oak_LOD0", "Oak_LOD1", "Oak_LOD2_Billboard", "UCX_Oak_LOD0_00")):
    """A tree at two levels, a picture of it and a collider, away from the origin."""
    limbs = shapes.tree_limbs(3, levels=1, rings=7)
    fine, coarse = (
        shapes.tubes(limbs, sides) + shapes.leaves(limbs[1:], count, 0.4)
        for sides, count in ((8, 24), (4, 8))
    )
    corners = np.array([(-1, 0, 0), (1, 0, 0), (1, 0, 1), (-1, 0, 1.0)])
    picture = shapes.Shape(corners * fine.points.max(axis=0), np.array([[0, 1, 2, 3]]))
    hull = shapes.tube(shapes.rod((0, 0, 0), (0, 0, 2), 0.4, 2), 4)
    made = [objects.add(*each) for each in zip((fine, coarse, picture, hull), names, strict=False)]
    for obj in made:
        obj.location = (3, 1, 0)
    return made


SCENES = {
    "particles shown at a tenth": sparse_particles,
    "multires at level 0": multires,
    "render-only mirror": render_only_mirror,
    "leaves on vertices": on_its("VERTS"),
    "leaves on faces": on_its("FACES"),
    "particles in the wind": particles_in_the_wind,
    "an instanced collection": instanced_whole,
    "many instanced collections": many_instanced_leaves,
    "instanced limbs": instanced_limbs,
    "leaves scattered by another": leaves_scattered_by_another,
    "metaballs": instead(metaballs),
    "surface": instead(surface),
    "rigid body": rigid_body,
    "also in an excluded collection": also_in_an_excluded_collection,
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
