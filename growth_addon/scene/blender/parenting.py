"""Have one object move with another."""

from __future__ import annotations

from typing import Any

from mathutils import Matrix

from ...core.geometry.arrays import Floats


def attach(obj: Any, leader: Any, offset: Floats | None = None) -> None:
    """For a new object. A child would be instanced by a leader that instances its children."""
    matrix = Matrix() if offset is None else Matrix(offset.tolist())
    if leader and leader.instance_type in ("VERTS", "FACES"):
        constraint = obj.constraints.new("CHILD_OF")
        constraint.target, constraint.set_inverse_pending = leader, False
        constraint.inverse_matrix = matrix
    else:
        obj.parent, obj.matrix_parent_inverse = leader, matrix


def leader_of(obj: Any) -> Any:
    return obj.parent or next((c.target for c in obj.constraints if c.type == "CHILD_OF"), None)


def with_ancestors(obj: Any) -> list[Any]:
    return [obj, *with_ancestors(obj.parent)] if obj else []


def world_matrix(obj: Any) -> Any:
    """Blender works this out only for objects that it evaluates, and a hidden one may have none."""
    if obj.visible_get() or len(obj.constraints) or obj.parent_type != "OBJECT":
        return obj.matrix_world
    above = world_matrix(obj.parent) @ obj.matrix_parent_inverse if obj.parent else Matrix()
    return above @ obj.matrix_basis
