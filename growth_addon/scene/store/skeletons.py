"""The skeleton as a curve object."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...core.geometry.arrays import Floats
from ...core.skeletonize.splines import Splines
from ...errors import GrowthError
from ..blender import attributes, parenting
from ..blender.changes import Changes, temporarily
from . import derived, digests, records
from .schema import Field, Role


def write_skeleton(changes: Changes, splines: Splines, parent: Any) -> Object:
    """A new curve that moves with `parent`, in whose space the splines are."""
    name = f"{parent.name} Skeleton"
    curve: Any = changes.created(bpy.data.curves.new(name, "CURVE"))
    curve.dimensions = "3D"
    points = np.ones((len(splines.points), 4), np.float32)
    points[:, :3] = splines.points
    for run in np.split(points, np.cumsum(splines.counts, dtype=np.int64)[:-1]):
        spline = curve.splines.new("POLY")
        spline.points.add(len(run) - 1)
        spline.points.foreach_set("co", run.ravel())
    obj = changes.new_object(name, curve, records.collections_by_object().get(parent, ()))
    parenting.attach(obj, parent)
    obj.hide_render = True
    built = f"{digests.of_points(curve):x}"
    records.stamp(
        obj, Role.SKELETON, {Field.BUILT: built, Field.ROOTS: splines.roots.ravel().tolist()}
    )
    derived.mark_untouched(changes, obj)
    return obj


def has_other_points(skeleton: Any) -> bool:
    return records.get(skeleton, Field.BUILT) != f"{digests.of_points(skeleton.data):x}"


def is_edited(skeleton: Any, mesh_changed: bool = False) -> bool:
    """Applying its parent's transform gives it one too, but that also changes the mesh."""
    moved = skeleton.matrix_basis != Matrix.Identity(4) and not mesh_changed
    return moved or has_other_points(skeleton)


def keep_as_edited(changes: Changes, skeleton: Any) -> None:
    """So that one which was only moved still counts as edited once the mesh changes."""
    if not skeleton.library:
        records.update(changes, skeleton, {Field.BUILT: "edited"})


def read_splines(obj: Any, matrix: Floats) -> Splines:
    """The centre lines of any kind of spline, under `matrix`."""
    with temporarily() as changes:
        bare = changes.created(obj.data.copy())
        bare.dimensions, bare.bevel_mode = "3D", "ROUND"
        bare.bevel_depth = bare.extrude = bare.offset = 0
        mesh = changes.new_object("centre lines", bare).to_mesh()
        if not mesh or not len(mesh.edges):
            raise GrowthError(
                f'The curve "{obj.name}" has no spline. Draw one, or pick another curve.'
            )
        points, edges = attributes.positions(mesh), attributes.read(mesh, ".edge_verts")
    if not np.isfinite(points).all():
        raise GrowthError(
            f'The curve "{obj.name}" has points that are NaN or infinite. Delete them.'
        )
    continues = np.zeros(len(points), bool)
    continues[edges.max(axis=1)[np.ptp(edges, axis=1) == 1]] = True
    counts = np.diff(np.flatnonzero(~continues), append=len(points))
    roots = np.array(records.get(obj, Field.ROOTS, []), np.float32).reshape(-1, 3)
    return Splines(
        attributes.transformed(points, matrix), counts, attributes.transformed(roots, matrix)
    )
