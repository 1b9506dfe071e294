"""The two modifiers by which a stand-in shows its hidden originals live."""

from __future__ import annotations

from ...blender.node_builder import Tree
from ...store.schema import Input
from .source import others_than_mesh, realize

AXIS_POINTS = 4


def build_originals(tree: Tree) -> None:
    """On a helper object, so that originals which stand still are not joined on every frame."""
    tree.input(Input.GEOMETRY, "Geometry")
    source, members = tree.input(Input.SOURCE, "Object"), tree.input(Input.MEMBERS, "Collection")
    mirrored = tree.input(Input.MIRRORED, "Bool")
    inputs = {0: members, "Separate Children": True}
    batches = tree.node("GeometryNodeCollectionInfo", inputs, transform_space="RELATIVE")[0]
    team = realize(tree, batches, 2)
    team = tree.choose(mirrored, tree.node("GeometryNodeFlipFaces", {0: team})[0], team)
    one = tree.geometry_of(source, "RELATIVE")
    tree.output(tree.choose(tree.count(batches, "INSTANCES"), team, one))


def build_view(tree: Tree) -> None:
    # The stand-in's own mesh is an origin and three axes. Applying a transform or setting the
    # origin moves those as it would any mesh, and so the view stays in place.
    axes = tree.input(Input.GEOMETRY, "Geometry")
    shown = tree.geometry_of(tree.input(Input.FRAME, "Object", hide_in_modifier=True))
    origin, *tips = (tree.sample(axes, tree.position(), index) for index in range(AXIS_POINTS))
    x, y, z = (tip - origin for tip in tips)
    matrix = tree.matrix(x, y, z, origin)
    # Transform Geometry is set to take a matrix in another way in each version.
    mesh = tree.moved(tree.part(shown, "Mesh"), matrix @ tree.position())
    added = tree.only(axes, tree.index() > AXIS_POINTS - 1)  # what the artist has joined to it
    mesh = tree.choose(tree.count(added), tree.joined(mesh, added), mesh)
    tree.output(tree.joined(mesh, tree.placed(others_than_mesh(tree, shown), matrix)))
