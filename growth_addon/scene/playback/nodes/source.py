"""From what an object shows to bound geometry: a mesh, and instances that stay instances."""

from __future__ import annotations

from ...blender.attributes import Attribute
from ...blender.node_builder import Tree, Value, subgroup
from ...store import schema
from .pose import pin_frame

INSTANCE = Attribute("growth_instance", "INT")  # the instance that a vertex is of, counted from one
_MIRRORED = Attribute("growth_mirrored", "BOOLEAN")


def realize(tree: Tree, geometry: Value, levels: int, selection: Value | None = None) -> Value:
    inputs = {0: geometry, "Realize All": not levels, "Depth": levels}
    inputs |= {"Selection": selection} if selection else {}
    return tree.node("GeometryNodeRealizeInstances", inputs)[0]


def realized(tree: Tree, geometry: Value, levels: int = 0, selection: Value | None = None) -> Value:
    """Make some levels of instances real, or all, with mirrored ones still facing outward."""
    scale = tree.components(tree.node("GeometryNodeInputInstanceScale")[0])
    geometry = tree.store(geometry, _MIRRORED, scale[0] * scale[1] * scale[2] < 0, "INSTANCE")
    geometry = realize(tree, geometry, levels, selection)
    mesh = tree.node(
        "GeometryNodeFlipFaces", {0: tree.part(geometry, "Mesh"), 1: tree.attribute(_MIRRORED)}
    )[0]
    mesh = tree.node("GeometryNodeRemoveAttribute", {0: mesh, "Name": _MIRRORED})[0]
    return tree.joined(mesh, others_than_mesh(tree, geometry))


def numbered(tree: Tree, instances: Value) -> Value:
    return tree.store(instances, INSTANCE, tree.index() + 1, "INSTANCE")


def others_than_mesh(tree: Tree, geometry: Value) -> Value:
    parts = tree.node("GeometryNodeSeparateComponents", {0: geometry})
    return tree.joined(*(part for part in parts if part.socket.name != "Mesh"))


def _members_of(tree: Tree, collection: Value) -> Value:
    """An instance of each object, hidden or not, in an order that renaming does not change."""
    return realize(tree, tree.node("GeometryNodeCollectionInfo", {0: collection})[0], 1)


@subgroup
def copied_instances(tree: Tree, mesh: Value, binding: Value, sources: Value) -> Value:
    """Nodes cannot see particles, or instances on vertices and faces, so Bind copies those.

    Blender shows a modifier's instances in their place, so nothing has to be switched off.
    """
    column, prototypes = tree.attribute, _members_of(tree, sources)
    # Blender hides the children of a vertex instancer wherever else they are instanced. Storing
    # anything on their points makes them plain geometry.
    plain = tree.store(prototypes, schema.STALE, False)
    as_geometry = tree.sample(binding, column(schema.AS_GEOMETRY), 0)
    inputs = {
        "Points": binding,
        "Instance": tree.choose(as_geometry, plain, prototypes),
        "Pick Instance": True,
        "Instance Index": column(schema.SOURCE),
    }
    instances = tree.node("GeometryNodeInstanceOnPoints", inputs)[0]
    first, along, across, normal = pin_frame(tree, mesh)
    pinned = tree.matrix(along, across, normal, first) @ column(schema.PLACEMENT)
    matrix = tree.choose(tree.has(binding, schema.PIN_A), pinned, column(schema.PLACEMENT))
    instances = tree.node("GeometryNodeSetInstanceTransform", {0: instances, "Transform": matrix})[
        0
    ]
    return tree.store(instances, Attribute("id", "INT"), column(schema.IDENTITY), "INSTANCE")


@subgroup
def gathered(tree: Tree, geometry: Value, binding: Value, sources: Value) -> Value:
    """The geometry that was bound: with copied instances added, and large ones made real."""
    copies = tree.joined(geometry, copied_instances(tree, geometry, binding, sources))
    geometry = tree.choose(tree.has(binding, schema.SOURCE), copies, geometry)
    for level in schema.UNPACK:
        unpacked = realized(
            tree, geometry, 1, tree.sample(binding, tree.attribute(level), tree.index())
        )
        geometry = tree.choose(tree.has(binding, level), unpacked, geometry)
    return geometry


def _bound(
    tree: Tree,
    geometry: Value,
    binding: Value,
    fits: Value,
    names: tuple[Attribute, ...],
    domain: str,
) -> Value:
    """By index; or, while the geometry is not that which was bound, from the nearest that was."""
    index = tree.choose(fits, tree.index(), tree.nearest(binding))
    for name in names:
        value = tree.sample(binding, tree.attribute(name), index)
        geometry = tree.store(geometry, name, value, domain)
    return geometry


@subgroup
def bound_mesh(tree: Tree, mesh: Value, binding: Value, vertex_count: Value) -> Value:
    """Bring in the vertex binding, unless the mesh holds that itself."""
    own, apart = tree.count(mesh), tree.count(binding)
    fits = own.equals(tree.choose(apart, apart, tree.choose(vertex_count, vertex_count, own)))
    mesh = tree.choose(apart, _bound(tree, mesh, binding, fits, schema.VERTEX, "POINT"), mesh)
    undeformed = _bound(tree, mesh, binding, fits, (schema.UNDEFORMED,), "POINT")
    mesh = tree.choose(tree.has(binding, schema.UNDEFORMED), undeformed, mesh)
    return tree.choose(fits, mesh, tree.store(mesh, schema.STALE, True))


@subgroup
def bound_instances(tree: Tree, instances: Value, binding: Value) -> tuple[Value, Value]:
    """Also whether they are those which were bound."""
    bound = tree.sample(binding, tree.attribute(schema.COUNT), 0)
    fits = tree.count(instances, "INSTANCES").equals(bound)
    binding = tree.only(binding, tree.index() < bound)
    return _bound(tree, instances, binding, fits, (schema.ROW, schema.KIND), "INSTANCE"), fits
