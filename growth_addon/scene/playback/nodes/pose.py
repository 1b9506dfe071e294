"""Pose the table by forward kinematics, from each row's reach, girth and turn."""

from __future__ import annotations

from operator import matmul

from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from .paths import along_paths


def pin_frame(tree: Tree, mesh: Value) -> tuple[Value, Value, Value, Value]:
    """The first corner, two sides and normal of the triangle to which each row is pinned."""
    first, second, third = (
        tree.sample(mesh, tree.position(), tree.attribute(corner))
        for corner in (schema.PIN_A, schema.PIN_B, schema.PIN_C)
    )
    along, across = second - first, third - first
    normal = tree.vector_math("NORMALIZE", tree.vector_math("CROSS_PRODUCT", along, across))
    return first, along, across, normal


@subgroup
def carried(tree: Tree, table: Value, mesh: Value) -> Value:
    """Move rows that are pinned to triangles along with the mesh."""
    first, along, across, normal = pin_frame(tree, mesh)
    shares = tree.components(tree.attribute(schema.PIN))
    place = first + along * shares[0] + across * shares[1] + normal * shares[2]
    moved = tree.moved(table, place, tree.attribute(schema.PIN_A) + 1)
    return tree.choose(tree.has(table, schema.PIN), moved, table)


def upright(tree: Tree, table: Value, frame: Value) -> Value:
    """With the world's axes and scale as at Bind, in which turns are stored and are rigid."""
    return tree.moved(table, frame @ tree.position())


@subgroup
def in_object(tree: Tree, table: Value, frame: Value) -> Value:
    """An upright, posed table back in its object's space."""
    back = tree.inverse(frame)
    table = tree.store(table, schema.HEAD, back @ tree.attribute(schema.HEAD))
    return tree.store(table, schema.MATRIX, back @ tree.attribute(schema.MATRIX) @ frame)


@subgroup
def posed(tree: Tree, table: Value) -> Value:
    """Add each row's `head` and `matrix`."""
    column, rest = tree.attribute, tree.position()
    parent, clings = column(schema.PARENT), column(schema.CLINGS)
    pivot = column(schema.TAIL).equals(tree.index())
    span = (rest - tree.at(rest, parent)) * (reach_from_parent(tree) | (parent < 0))
    local = tree.transform(translation=span, rotation=tree.rotation(column(schema.TURN)))
    table = along_paths(tree, tree.store(table, schema.MATRIX, local), schema.MATRIX, matmul)

    place, rotation, _ = tree.node("FunctionNodeSeparateTransform", {0: column(schema.MATRIX)})
    table = tree.store(table, schema.HEAD, tree.choose(pivot > clings, rest, place))
    about_head = tree.transform(
        translation=column(schema.HEAD), rotation=rotation, scale=column(schema.GIRTH)
    )
    return tree.store(table, schema.MATRIX, about_head @ tree.transform(translation=rest * -1))


def reach_from_parent(tree: Tree) -> Value:
    """A pivot lies on its parent's surface, and so is as far from the parent as that is thick."""
    column = tree.attribute
    thickness = tree.at(column(schema.GIRTH), column(schema.PARENT))
    return tree.choose(
        column(schema.RIGID), thickness * ~column(schema.NESTLED), column(schema.REACH)
    )
