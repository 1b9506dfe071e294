"""Have one object move with another."""

from __future__ import annotations

from typing import Any

from mathutils import Matrix


def attach(obj: Any, leader: Any) -> None:
    """For a new object. A child would be instanced by a leader that instances its children."""
    if leader and leader.instance_type in ("VERTS", "FACES"):
        constraint = obj.constraints.new("CHILD_OF")
        constraint.target, constraint.set_inverse_pending = leader, False
    else:
        obj.parent = leader


def leader_of(obj: Any) -> Any:
    return obj.parent or next((c.target for c in obj.constraints if c.type == "CHILD_OF"), None)


def world_matrix(obj: Any) -> Any:
    """Blender works this out only for objects that it evaluates, and a hidden one may have none."""
    if obj.visible_get() or len(obj.constraints) or obj.parent_type != "OBJECT":
        return obj.matrix_world
    above = world_matrix(obj.parent) @ obj.matrix_parent_inverse if obj.parent else Matrix()
    return above @ obj.matrix_basis
