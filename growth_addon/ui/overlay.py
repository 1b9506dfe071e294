"""Show Gradient and Show Parts: drawn over the viewport, so no material or render changes."""

from __future__ import annotations

from typing import Any

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ..core.geometry.arrays import Floats, unit
from ..core.parts.kinds import Kind
from ..scene.binding import live
from ..scene.blender import attributes
from ..scene.store import schema
from ..scene.store.plants import Plant
from . import properties

_RAMP = np.array([(0.27, 0.0, 0.33), (0.17, 0.4, 0.56), (0.13, 0.7, 0.5), (0.99, 0.9, 0.14)])
_KINDS = {
    Kind.STEM: (0.62, 0.42, 0.25),
    Kind.LEAF: (0.25, 0.8, 0.2),
    Kind.PETAL: (1, 0.45, 0.8),
    Kind.FRUIT: (1, 0.35, 0.1),
    Kind.CROWN: (0.1, 0.55, 0.6),
    Kind.SUPPORT: (0.6, 0.6, 0.66),
}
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


def _colours(mesh: Any, by_kind: bool) -> Floats:
    if by_kind:
        kinds = attributes.read_or_zeros(mesh, schema.KIND, len(mesh.vertices))
        return np.array([_KINDS[kind] for kind in Kind]).take(kinds, axis=0, mode="clip")
    gradients, stops = attributes.read(mesh, schema.GRADIENT), np.linspace(0, 1, len(_RAMP))
    return np.array([np.interp(gradients, stops, channel) for channel in _RAMP.T]).T


def _surface(mesh: Any, matrix: Floats, by_kind: bool) -> Any:
    colours = _colours(mesh, by_kind)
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
    ends = np.column_stack([attributes.read(table, schema.TAIL), np.arange(len(points))]).astype(
        np.int32
    )
    signs = np.array(np.meshgrid(*[(-1, 1)] * 3)).reshape(3, -1).T
    marker = (
        (signs[:, None, :] * np.eye(3)).reshape(-1, 3)
        * _ROOT_SIZE
        * np.linalg.norm(np.ptp(points, axis=0))
    )
    roots = (points[attributes.read(table, schema.PARENT) < 0][:, None] + marker).reshape(-1, 3)
    return [
        _batch("LINES", points, np.ones(3), ends),
        _batch("TRIS", roots, np.array((1, 0.15, 0.1))),
    ]


def prepare(plant: Plant, by_kind: bool) -> None:
    for shown in live.evaluated(plant.players):
        mesh = live.mesh_of(shown)
        if mesh and schema.GRADIENT in mesh.attributes and len(mesh.polygons):
            _drawings.append((_surface(mesh, np.array(shown.matrix_world), by_kind), False))
    _drawings.extend((batch, True) for batch in _skeleton(plant.lead))


def _draw() -> None:
    global _is_stale
    if not (plant := properties.active_plant()) or bpy.context.mode != "OBJECT":
        return
    values = properties.shown_settings()
    if not (values["show_gradient"] or values["show_parts"]):
        return
    if _is_stale and plant.table:
        _drawings.clear()
        prepare(plant, values["show_parts"])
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
