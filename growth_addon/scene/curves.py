"""The skeleton as a curve object."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..core.geometry.arrays import Floats
from ..core.skeletonize.splines import Splines
from ..errors import GrowthError
from .blender import attributes
from .blender.changes import Changes, temporarily
from .store import fingerprints, records


def write_skeleton(changes: Changes, splines: Splines, parent: Any) -> Object:
    """A new curve that moves with `parent`, in whose space the splines are."""
    name = f"{parent.name} Skeleton"
    curve: Any = changes.created(bpy.data.curves.new(name, "CURVE"))
    curve.dimensions = "3D"
    points = np.ones((len(splines.points), 4), np.float32)
    points[:, :3] = splines.points
    for run in np.split(points, np.cumsum(splines.counts)[:-1]):
        spline = curve.splines.new("POLY")
        spline.points.add(len(run) - 1)
        spline.points.foreach_set("co", run.ravel())
    obj = changes.new_object(name, curve, parent.users_collection[0])
    obj.parent, obj.hide_render = parent, True
    records.stamp(obj, "SKELETON")
    built = fingerprints.of_objects([obj])
    records.update(changes, obj, built=built, roots=splines.roots.ravel().tolist())
    return obj


def is_edited(skeleton: Any) -> bool:
    moved = skeleton.matrix_basis != Matrix.Identity(4)
    return moved or records.get(skeleton, "built") != fingerprints.of_objects([skeleton])


def hand_over(changes: Changes, skeleton: Any, parent: Any) -> None:
    """Have a skeleton move with another object, and stay where it is."""
    if skeleton.parent != parent:
        frame = skeleton.matrix_world @ skeleton.matrix_basis.inverted_safe()
        # Setting the parent resets this matrix, so it is put back last.
        before = skeleton.matrix_parent_inverse.copy()
        changes.on_failure(lambda: setattr(skeleton, "matrix_parent_inverse", before))
        changes.set(skeleton, "parent", parent)
        skeleton.matrix_parent_inverse = parent.matrix_world.inverted() @ frame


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
    roots = np.array(records.get(obj, "roots", []), np.float32).reshape(-1, 3)
    return Splines(
        attributes.transformed(points, matrix), counts, attributes.transformed(roots, matrix)
    )
