"""The modifier by which a stand-in shows its hidden originals live."""

from __future__ import annotations

from ...blender.node_builder import Tree, Value
from ...store.schema import Input
from .source import members_of, others_than_mesh, realized


def build(tree: Tree) -> None:
    # The stand-in's own mesh is an origin and three axes. Applying a transform or setting the
    # origin moves those as it would any mesh, and so the view stays in place.
    axes = tree.input(Input.GEOMETRY, "Geometry")
    origin, *tips = (tree.sample(axes, tree.position(), index) for index in range(4))
    x, y, z = (tip - origin for tip in tips)
    source = tree.input(Input.SOURCE, "Object", hide_in_modifier=True)
    members = tree.input(Input.MEMBERS, "Collection", hide_in_modifier=True)
    frame = tree.input(Input.FRAME, "Object", hide_in_modifier=True)

    team = members_of(tree, members)
    into_frame = tree.inverse(tree.matrix_of(frame))
    matrix = into_frame @ tree.node("GeometryNodeInstanceTransform")[0]
    team = tree.node("GeometryNodeSetInstanceTransform", {0: team, "Transform": matrix})[0]
    one = _transformed(tree, tree.geometry_of(source), into_frame @ tree.matrix_of(source))
    shown = tree.choose(tree.count(team, "INSTANCES"), realized(tree, team, 1), one)
    tree.output(_transformed(tree, shown, tree.matrix(x, y, z, origin)))


def _transformed(tree: Tree, geometry: Value, matrix: Value) -> Value:
    """Transform Geometry picks its matrix mode in another way in each version."""
    mesh = tree.moved(tree.part(geometry, "Mesh"), matrix @ tree.position())
    own = tree.node("GeometryNodeInstanceTransform")[0]
    inputs = {0: others_than_mesh(tree, geometry), "Transform": matrix @ own}
    return tree.joined(mesh, tree.node("GeometryNodeSetInstanceTransform", inputs)[0])
