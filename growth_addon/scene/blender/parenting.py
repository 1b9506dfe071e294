"""Have one object move with another."""

from __future__ import annotations

from typing import Any

from mathutils import Matrix

from ...core.geometry.arrays import Floats

TIE = "Growth Parent"  # the name of a constraint that stands for a parent


def attach(obj: Any, leader: Any, offset: Floats | None = None) -> None:
    """For a new object. Some leaders would instance a child, or put it on their path."""
    matrix = Matrix() if offset is None else Matrix(offset.tolist())
    if leader and (leader.instance_type in ("VERTS", "FACES") or _is_path(leader)):
        constraint = obj.constraints.new("CHILD_OF")
        constraint.target, constraint.set_inverse_pending = leader, False
        constraint.name, constraint.inverse_matrix = TIE, matrix
    else:
        obj.parent, obj.matrix_parent_inverse = leader, matrix


def _is_path(obj: Any) -> bool:
    return obj.type == "CURVE" and obj.data.use_path


def is_plain_child(obj: Any) -> bool:
    """Whether it goes by its parent's matrix alone, and by no bone, vertex or path."""
    return obj.parent_type == "OBJECT" and not (obj.parent and _is_path(obj.parent))


def tie_of(obj: Any) -> Any:
    """The constraint that it has in place of a parent."""
    return None if obj.parent else next((c for c in obj.constraints if c.type == "CHILD_OF"), None)


def leader_of(obj: Any) -> Any:
    return tie.target if (tie := tie_of(obj)) else obj.parent


def with_ancestors(obj: Any) -> list[Any]:
    return [obj, *with_ancestors(obj.parent)] if obj else []


def world_matrix(obj: Any) -> Any:
    """Blender works this out only for objects that it evaluates, and a hidden one may have none."""
    if obj.visible_get() or len(obj.constraints) or not is_plain_child(obj):
        return obj.matrix_world
    above = world_matrix(obj.parent) @ obj.matrix_parent_inverse if obj.parent else Matrix()
    return above @ obj.matrix_basis
