"""Copies of a field's ground, by which its plants keep their places. See `nodes.ground`."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.geometry.arrays import Floats, Ints, length
from ...errors import GrowthError
from ..blender import attributes, versions
from ..blender.apart import Apart
from ..blender.changes import Changes, temporarily
from ..playback import groups
from ..playback.nodes import ground as nodes
from ..reading import rendering
from ..store import records, schema, stack
from ..store.schema import Field, Input, Role

_LEAST_LEFT = 0.25  # of the bed's area: with less, most of the places drawn would be wasted
_DOUBLED = 1.5
_EXACT = 1e-5  # of its size
_SQUASHED = 0.1  # of its share of the area
_UNFINISHED = 2  # times its present area
_RESIZED = 1.25  # times the bed's area, or less by as much: then Spacing would be noticeably off


@dataclass(frozen=True)
class _Shape:
    """One evaluation of the ground."""

    points: Floats  # (n, 3) in the world
    triangles: Ints  # (t, 3), facing outward in the world
    weights: dict[Any, Floats]
    matrix: Any
    topology: str  # a digest


def surveyed(
    changes: Changes, ground: Any, scene: Any, frame: int, names: list[str], before: dict[str, Any]
) -> dict[str, Any]:
    """The layout's bed and surveys, for the ground as it is on a frame.

    `names` are the density and wave groups, and `before` what this gave the last time, if anything.
    """
    shown = _read(ground, scene, frame, names, as_rendered=False)
    if not _area(shown.points, shown.triangles):
        raise GrowthError(
            f'"{ground.name}" has no area to scatter on at frame {frame}. Give it a surface, '
            "or scatter on a frame where it has its full size."
        )
    bed, earlier = before.get(Input.BED), before.get(Input.SURVEY)
    if earlier and records.get(earlier, Field.TOPOLOGY) == shown.topology:
        in_bed = attributes.positions(earlier.data)
    elif earlier and (in_bed := _laid(shown, earlier, scene, nodes.ALIKE)) is not None:
        bed = bed or earlier
    else:
        bed, in_bed = None, shown.points
    if bed and _area(in_bed, shown.triangles) < _LEAST_LEFT * _area(
        attributes.positions(bed.data), attributes.triangles(bed.data)
    ):
        bed, in_bed = None, shown.points
    growth = _area(shown.points, shown.triangles) / (_area(in_bed, shown.triangles) or 1)
    if not 1 / _RESIZED < growth < _RESIZED:
        # An even scale leaves every place where it is on its triangle.
        in_bed, bed = in_bed * growth**0.5, bed and _scaled(changes, bed, growth**0.5)
    survey, for_renders = _new(changes, _one_sided(shown, in_bed, bed), in_bed), None
    levels = [value for *_, value in rendering.differences(ground, ground.modifiers)]
    if levels or scene.render.use_simplify:
        simplified = scene.render.use_simplify and scene.render.simplify_subdivision_render
        recipe = f"{zlib.crc32(np.ascontiguousarray(in_bed).data):x} {levels} {simplified}"
        # Only its triangles and their places on the bed are used, and a move changes neither.
        for_renders = before.get(Input.RENDER_SURVEY)
        if records.get(for_renders, Field.TOPOLOGY) != recipe:
            rendered = replace(
                _read(ground, scene, frame, names, as_rendered=True), topology=recipe
            )
            laid = _laid(rendered, survey, scene, np.inf)
            for_renders = _new(changes, _one_sided(rendered, laid, survey), laid)
    return {Input.BED: bed, Input.SURVEY: survey, Input.RENDER_SURVEY: for_renders}


def _one_sided(shape: _Shape, in_bed: Floats, bed: Any) -> _Shape:
    """A sheet that has been given a thickness covers its bed twice. Its plants stay on top."""
    covered = bed and _area(attributes.positions(bed.data), attributes.triangles(bed.data))
    if not covered or _area(in_bed, shape.triangles) < _DOUBLED * covered:
        return shape
    first, second, third = shape.points[shape.triangles.T]
    return replace(
        shape, triangles=shape.triangles[np.cross(second - first, third - first)[:, 2] > 0]
    )


def best_frame(ground: Any, scene: Any) -> int:
    """The scene's frame; or its last, if the ground has yet to appear, as by a Build modifier."""
    frames = scene.frame_current, scene.frame_end
    if not (len(ground.modifiers) or stack.mover(ground)):
        return frames[0]
    shapes = [_read(ground, scene, frame, ["", ""], as_rendered=False) for frame in frames]
    now, later = (_area(shape.points, shape.triangles) for shape in shapes)
    return frames[later > _UNFINISHED * now]


def _read(ground: Any, scene: Any, frame: int, names: list[str], as_rendered: bool) -> _Shape:
    with temporarily() as looking:
        apart = Apart(looking, scene, as_rendered)
        copy = apart.copy_of(ground)
        for difference in rendering.differences(copy, copy.modifiers) if as_rendered else ():
            looking.set(*difference)
        # A ground that grows itself is surveyed as it will be.
        if growth := stack.modifier_of(copy):
            growth.show_viewport = False
        probe = apart.link(
            looking.new_object("probe", looking.created(bpy.data.meshes.new("probe")))
        )
        reader = probe.modifiers.new("probe", "NODES")
        reader.node_group = groups.new(looking, "Growth Ground", nodes.build_reading)
        for name, value in ((Input.GROUND, copy), *zip(schema.SURVEYED, names, strict=True)):
            versions.set_input(reader, name, value)
        graph = apart.graph_at(frame)
        mesh, matrix = (
            probe.evaluated_get(graph).data,
            copy.evaluated_get(graph).matrix_world.copy(),
        )
        if not len(mesh.polygons):
            return _Shape(np.empty((0, 3)), np.empty((0, 3), np.int64), {}, matrix, "")
        triangles, corners = attributes.triangles(mesh), attributes.read(mesh, ".corner_vert")
        return _Shape(
            attributes.transformed(attributes.positions(mesh), np.array(matrix)),
            triangles[:, ::-1] if matrix.is_negative else triangles,
            {name: attributes.read(mesh, name) for name in schema.SURVEYED},
            matrix,
            f"{zlib.crc32(corners.data):x} {len(mesh.vertices)} {matrix.is_negative}",
        )


def _areas(points: Floats, triangles: Ints) -> Floats:
    first, second, third = points[triangles.T]
    return length(np.cross(second - first, third - first))


def _area(points: Floats, triangles: Ints) -> float:
    return float(_areas(points, triangles).sum())


def _laid(shape: _Shape, earlier: Any, scene: Any, tolerance: float) -> Any:
    """Where a shape's vertices lie on the bed; None if it reaches beyond the earlier survey."""
    size, tried = np.linalg.norm(np.ptp(shape.points, axis=0)), list[tuple[Floats, Floats]]()
    # The ground may have had its transform applied since, or have been moved.
    for move in (Matrix(), shape.matrix @ earlier.matrix_basis.inverted_safe()):
        with temporarily() as looking:
            apart = Apart(looking, scene)
            probe = apart.link(_new(looking, shape, shape.points))
            probe.matrix_basis = move
            modifier = probe.modifiers.new("probe", "NODES")
            modifier.node_group = groups.new(looking, "Growth Laying", nodes.build_laying)
            versions.set_input(modifier, Input.SURVEY, earlier)
            mesh = probe.evaluated_get(apart.graph_at(0)).data
            tried.append((attributes.read(mesh, nodes.GAP) / size, attributes.positions(mesh)))
        if shape.matrix == earlier.matrix_basis:
            break
    gaps, in_bed = min(tried, key=lambda each: max(each[0].mean(), _EXACT))
    if gaps.max() <= tolerance:
        return in_bed
    # Faces that were only raised or lowered lie on the bed whole. Those beyond it are squashed.
    real, laid = (_areas(points, shape.triangles) for points in (shape.points, in_bed))
    squashed = laid / (laid.sum() or 1) < _SQUASHED * real / real.sum()
    return in_bed if laid.any() and real[squashed].sum() < tolerance * real.sum() else None


def _new(changes: Changes, shape: _Shape, in_bed: Floats) -> Any:
    columns = {schema.POSITION: in_bed, schema.REST: shape.points, **shape.weights}
    mesh: Any = attributes.point_mesh(changes, "Growth Survey", columns)
    mesh.loops.add(shape.triangles.size)
    mesh.polygons.add(len(shape.triangles))
    attributes.write(mesh, ".corner_vert", shape.triangles, "INT", "CORNER")
    mesh.polygons.foreach_set("loop_start", np.arange(0, shape.triangles.size, 3, dtype=np.int32))
    mesh.update(calc_edges=True)
    # A point on a face takes these over from it, and so is pinned to it.
    for name, corner in zip(schema.PINS, shape.triangles.T, strict=False):
        attributes.write(mesh, name, corner, name.data_type, "FACE")
    shares = np.tile(np.eye(3, dtype=np.float32), (len(shape.triangles), 1))
    attributes.write(mesh, schema.PIN, shares, schema.PIN.data_type, "CORNER")
    survey = changes.new_object(mesh.name, mesh)
    records.stamp(survey, Role.SURVEY, {Field.TOPOLOGY: shape.topology})
    survey.matrix_basis = shape.matrix
    return survey


def _scaled(changes: Changes, bed: Any, factor: float) -> Any:
    """A copy, since a duplicate of the field may share the bed."""
    copy = changes.created(bed.copy())
    copy.data = changes.created(bed.data.copy())
    copy.data.transform(Matrix.Scale(factor, 4))
    return copy
