"""Show Gradient: drawn over the viewport, so that no material and no render changes."""

from __future__ import annotations

from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..core.geometry.arrays import Floats, unit
from ..scene.blender import attributes
from ..scene.store import schema
from ..scene.store.plants import Plant
from . import properties

_RAMP = np.array([(0.27, 0.0, 0.33), (0.17, 0.4, 0.56), (0.13, 0.7, 0.5), (0.99, 0.9, 0.14)])
_LIGHT = np.array((0.36, -0.72, 0.59))
_ROOT_SIZE = 0.015  # of the skeleton's size

_handles: list[Any] = []
_drawings: list[tuple[Any, bool]] = []  # a batch, and whether it shows through the plant


_is_stale = True


def forget() -> None:
    """Safe from a render's thread, which must not free what the GPU holds."""
    global _is_stale
    _is_stale = True


def _shader() -> Any:
    return gpu.shader.from_builtin("SMOOTH_COLOR")


def _batch(kind: str, points: Floats, colours: Floats, indices: Any = None) -> Any:
    opaque = np.ones((len(points), 4), np.float32)
    opaque[:, :3] = colours
    content: Any = {"pos": np.ascontiguousarray(points, np.float32), "color": opaque}
    return batch_for_shader(_shader(), kind, content, indices=indices)


def _surface(shown: Any) -> Any:
    mesh, matrix = shown.data, np.array(shown.matrix_world)
    gradients, stops = attributes.read(mesh, schema.GRADIENT), np.linspace(0, 1, len(_RAMP))
    colours = np.array([np.interp(gradients, stops, channel) for channel in _RAMP.T]).T
    normals = unit(
        attributes.read_property(mesh.vertex_normals, "vector", 3) @ np.linalg.pinv(matrix[:3, :3])
    )
    colours *= 0.6 + 0.4 * np.abs(normals @ _LIGHT)[:, None]
    surface = attributes.read_surface(mesh)
    triangles = np.ascontiguousarray(surface.triangles.T, np.int32)
    return _batch("TRIS", attributes.transformed(surface.points, matrix), colours, triangles)


def _skeleton(lead: Any) -> list[Any]:
    """The skeleton as it was bound, with an octahedron on each root."""
    table = Plant(lead).table
    points = attributes.transformed(attributes.positions(table), np.array(lead.matrix_world))
    ends = np.column_stack([attributes.read(table, "tail"), np.arange(len(points))]).astype(
        np.int32
    )
    signs = np.array(np.meshgrid(*[(-1, 1)] * 3)).reshape(3, -1).T
    marker = (
        (signs[:, None, :] * np.eye(3)).reshape(-1, 3)
        * _ROOT_SIZE
        * np.linalg.norm(np.ptp(points, axis=0))
    )
    roots = (points[attributes.read(table, "parent") < 0][:, None] + marker).reshape(-1, 3)
    return [
        _batch("LINES", points, np.ones(3), ends),
        _batch("TRIS", roots, np.array((1, 0.15, 0.1))),
    ]


def _prepare(plant: Plant) -> None:
    graph = bpy.context.evaluated_depsgraph_get()
    for shown in (obj.evaluated_get(graph) for obj in plant.players):
        if schema.GRADIENT in shown.data.attributes and len(shown.data.polygons):
            _drawings.append((_surface(shown), False))
    _drawings.extend((batch, True) for batch in _skeleton(plant.lead))


def _draw() -> None:
    global _is_stale
    plant = properties.active_plant()
    if (
        not plant
        or bpy.context.mode != "OBJECT"
        or not properties.shown_settings()["show_gradient"]
    ):
        return
    if _is_stale and plant.table:
        _drawings.clear()
        _prepare(plant)
        _is_stale = False
    # Pulled a hair toward the eye, to win against the surface that it covers.
    projection = gpu.matrix.get_projection_matrix()
    projection[2][3] -= 2e-3 * abs(projection[2][3]) if projection[3][3] == 0 else 1e-5
    restored_after: Any = gpu.matrix.push_pop_projection()
    with restored_after:
        gpu.matrix.load_projection_matrix(projection)
        gpu.state.depth_mask_set(True)
        for batch, shows_through in _drawings:
            gpu.state.depth_test_set("NONE" if shows_through else "LESS_EQUAL")
            batch.draw(_shader())
        gpu.state.depth_mask_set(False)
        gpu.state.depth_test_set("NONE")


def register() -> None:
    _handles.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handles.pop(), "WINDOW")
    _drawings.clear()
