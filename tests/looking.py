"""Read back what a Blender scene shows and holds."""

import bpy
import numpy as np

from growth_addon import api
from growth_addon.scene.blender import attributes
from growth_addon.scene.store.plants import lead_of
from shared_groups import is_unclaimed
from truth import area

FIRST, MIDDLE, LAST = 1, 31, 61
# The style in which each control acts on its own, along the finished shape.
EXTEND = {"style": "EXTEND", "even_pace": False}
_KINDS = (
    "objects",
    "meshes",
    "curves",
    "node_groups",
    "actions",
    "materials",
    "images",
    "scenes",
    "shape_keys",
    "cameras",
    "worlds",
    "collections",
    "armatures",
)


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


def evaluated(obj, frame=None):
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    return obj.evaluated_get(bpy.context.evaluated_depsgraph_get())


def in_world(points, matrix):
    matrix = np.array(matrix)
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def points_of(obj, frame=None):
    shown = evaluated(obj, frame)
    mesh = shown.data if obj.type == "MESH" else shown.to_mesh()
    return in_world(attributes.positions(mesh), shown.matrix_world)


def points_of_all(objects, frame):
    bpy.context.scene.frame_set(frame)
    return np.concatenate([points_of(obj) for obj in objects])


def grown(obj, frame=None):
    """Which vertices are where they were modelled."""
    return (
        np.linalg.norm(
            attributes.positions(evaluated(obj, frame).data) - attributes.positions(obj.data),
            axis=1,
        )
        < 1e-5
    )


def ages(obj, frame=None):
    return attributes.read(evaluated(obj, frame).data, "growth_age")


def triangles(frame):
    """Every triangle that the scene shows, instances included, as (n, 3, 3)."""
    bpy.context.scene.frame_set(frame)
    return _triangles_in(bpy.context.evaluated_depsgraph_get())


def _triangles_in(graph):
    found = [np.empty((0, 3, 3))]
    for item in graph.object_instances:
        if item.object.type == "MESH" and len(item.object.data.polygons) and item.show_self:
            mesh = item.object.data
            found.append(
                in_world(attributes.positions(mesh), item.matrix_world)[attributes.triangles(mesh)]
            )
    return np.concatenate(found)


class _Recorder(bpy.types.RenderEngine):
    bl_idname = bl_label = "RECORDER"
    later, seen = (), None

    def render(self, graph):
        _Recorder.seen = [_triangles_in(graph)]
        for frame in self.later:
            self.frame_set(frame, 0)
            self.seen.append(_triangles_in(graph))


def rendered(frame, scene=None):
    """Like `triangles`, as a render engine is given them."""
    return rendered_on([frame], scene)[0]


def rendered_on(frames, scene=None):
    """Several frames of one render, since most of its time goes into starting."""
    frame, *_Recorder.later = frames
    scene = scene or bpy.context.scene
    bpy.utils.register_class(_Recorder)
    before = scene.render.engine, scene.camera
    scene.collection.objects.link(
        camera := bpy.data.objects.new("eye", bpy.data.cameras.new("eye"))
    )
    scene.render.engine, scene.camera, scene.render.resolution_percentage = "RECORDER", camera, 1
    for each in dict.fromkeys((scene, bpy.context.scene)):
        each.frame_set(frame)
    bpy.ops.render.render(scene=scene.name)
    scene.render.engine, scene.camera = before
    scene.render.resolution_percentage = 100
    bpy.data.batch_remove(
        [
            camera,
            camera.data,
            *(i for i in bpy.data.images if i.type != "IMAGE" and i.source == "VIEWER"),
        ]
    )
    bpy.utils.unregister_class(_Recorder)
    return _Recorder.seen


def corner_looks():
    """The normal, first UV and material of every corner that shows, each column sorted."""
    rows = []
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        if item.object.type == "MESH" and len((mesh := item.object.data).polygons):
            normals = attributes.read_property(mesh.corner_normals, "vector", 3)
            normals = normals @ np.linalg.pinv(np.array(item.matrix_world)[:3, :3])
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
            uvs = (
                attributes.read(mesh, mesh.uv_layers[0].name)
                if mesh.uv_layers
                else 0 * normals[:, :2]
            )
            names = [sum(slot.name.encode()) for slot in item.object.material_slots] or [0]
            paints = [names[face.material_index] for face in mesh.polygons for _ in face.vertices]
            rows.append(np.column_stack([normals, uvs, paints]))
    return np.sort(np.concatenate(rows), axis=0)


def same_shape(first, second, tolerance=1e-5):
    """Whether (n, 3, 3) triangles are the same, in any order and from any corner.

    Each is described by its centre and its box. If they can be paired off within the tolerance,
    then so can any weighted means of those numbers, simply by sorting them.
    """
    if first.shape != second.shape:
        return False
    weights = np.random.default_rng(0).normal(size=(9, 24))
    weights = np.hstack([np.eye(9), weights / np.abs(weights).sum(axis=0)])
    ours, theirs = (
        np.sort(
            np.hstack([each.mean(axis=1), each.min(axis=1), each.max(axis=1)]) @ weights, axis=0
        )
        for each in (first, second)
    )
    return np.abs(ours - theirs).max() <= tolerance * np.ptp(second.reshape(-1, 3), axis=0).max()


def assert_grows(finished, rendering=None):
    """Nothing at first, something in between, and the finished shape at last.

    That is in the viewport, or else in a render of the scene that is `rendering`.
    """
    frames = FIRST, 16, 46, LAST
    shown = rendered_on(frames, rendering) if rendering else list(map(triangles, frames))
    shares = [area(each) / area(finished) for each in shown]
    assert shares[0] < 1e-6
    assert shares[1] < 0.9
    assert shares[1] < shares[2] < 1.1
    assert same_shape(shown[-1], finished)


def _animation(block):
    data = block and block.animation_data
    return data and (
        data.action and data.action.name,
        len(data.drivers),
        [track.name for track in data.nla_tracks],
    )


def _curves(action):
    bags = [
        bag
        for layer in getattr(action, "layers", ())
        for strip in layer.strips
        for bag in strip.channelbags
    ]
    curves = (
        [curve for bag in bags for curve in bag.fcurves]
        if hasattr(action, "layers")
        else action.fcurves
    )
    return [(curve.data_path, [tuple(key.co) for key in curve.keyframe_points]) for curve in curves]


def _custom(block):
    return {
        key: repr(value.to_dict() if hasattr(value, "to_dict") else value)
        for key, value in block.items()
    }


def snapshot():
    """All that Growth could touch, for comparing before and after. Selection is apart."""
    scene = bpy.context.scene
    state = {
        kind: sorted(b.name for b in getattr(bpy.data, kind) if not is_unclaimed(b))
        for kind in _KINDS
    }
    state["scene"] = scene.frame_start, scene.frame_end, _custom(scene).get("growth_pending")
    for obj in bpy.data.objects:
        modifiers = [(m.name, m.show_viewport, m.show_render, _inputs(m)) for m in obj.modifiers]
        placed = obj.parent and obj.parent.name, np.round(obj.matrix_parent_inverse, 5).tolist()
        state["object", obj.name] = (
            modifiers,
            placed,
            obj.hide_viewport,
            obj.hide_render,
            _animation(obj),
            _custom(obj),
        )
    for mesh in bpy.data.meshes:
        readable = [
            a.name
            for a in mesh.attributes
            if a.data_type in attributes.LAYOUTS and not a.name.startswith(".select")
        ]
        keys = mesh.shape_keys and (
            [(key.name, key.mute) for key in mesh.shape_keys.key_blocks],
            _custom(mesh.shape_keys),
        )
        layers = {name: hash(attributes.read(mesh, name).tobytes()) for name in readable}
        state["mesh", mesh.name] = (
            layers,
            keys,
            _animation(mesh.shape_keys),
            [m and m.name for m in mesh.materials],
        )
    for action in bpy.data.actions:
        state["action", action.name] = _curves(action)
    return state


def _inputs(modifier):
    from growth_addon.scene.blender.versions import get_input

    group = getattr(modifier, "node_group", None)
    return group and "Table" in group.interface.items_tree and get_input(modifier, "Table")


def view_of(originals):
    """The stand-in that plays for some of a plant's objects."""
    (view,) = set(api.Plant(lead_of(originals[0])).players) - set(originals)
    return view
