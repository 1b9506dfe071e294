"""Read back what a Blender scene shows and holds."""

import bpy
import numpy as np

from growth_addon.scene.blender import attributes
from truth import area

FIRST, MIDDLE, LAST = 1, 31, 61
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
    return in_world(attributes.positions(shown.data), shown.matrix_world)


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
    found = [np.empty((0, 3, 3))]
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        if item.object.type == "MESH" and len(item.object.data.polygons):
            mesh = item.object.data
            found.append(
                in_world(attributes.positions(mesh), item.matrix_world)[attributes.triangles(mesh)]
            )
    return np.concatenate(found)


def same_shape(first, second, tolerance=1e-5):
    first, second = (np.sort(corners.reshape(-1, 3), axis=0) for corners in (first, second))
    return (
        first.shape == second.shape
        and np.abs(first - second).max() <= tolerance * np.ptp(second, axis=0).max()
    )


def assert_grows(finished):
    """Nothing at first, something in between, and the finished shape at last."""
    shares = [area(triangles(frame)) / area(finished) for frame in (FIRST, 16, MIDDLE, 46)]
    assert shares[0] < 1e-6
    assert shares[1] < 0.9
    assert shares[1] < shares[3] < 1.1
    assert same_shape(triangles(LAST), finished)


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
    state = {kind: sorted(block.name for block in getattr(bpy.data, kind)) for kind in _KINDS}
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
    return group and "Table" in group.interface.items_tree and get_input(modifier, "Table").name
