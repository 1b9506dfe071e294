"""What a render shows of a host that its evaluated mesh does not tell, for a copy of that mesh."""

from __future__ import annotations

from itertools import compress
from typing import Any

import bmesh

from ...core.geometry.arrays import Mask
from ..blender import attributes, current, versions, visibility
from ..blender.changes import Changes
from ..blender.node_builder import Tree
from ..playback import groups, materials
from ..playback.nodes.source import INSTANCE
from ..playback.probes import WEIGHTS, with_weights
from ..reading import inner_objects
from ..stand_ins import likeness, views
from ..store import records, stack
from ..store.schema import Field, Group, Input
from .dressing import worn_by

_HIDES_ITSELF = "Hides Itself"
_MOST_NAMED = 3
_FACELESS = {"CURVES": "hair", "POINTCLOUD": "points", "VOLUME": "volumes"}  # by object type
_DRAWN_AS = {"PATH": "hair", "LINE": "hair", "HALO": "points"}  # by a particle's render type


def _build(tree: Tree) -> None:
    mesh = tree.input(Input.GEOMETRY, "Geometry")
    hidden = tree.input(_HIDES_ITSELF, "Bool") & (tree.attribute(INSTANCE) < 1)
    # The vertices stay, since keys and weights go by their numbers.
    inputs = {0: mesh, 1: hidden}
    mesh = tree.node("GeometryNodeDeleteGeometry", inputs, domain="FACE", mode="ONLY_FACE")[0]
    tree.output(with_weights(tree, mesh))


def _hides_itself(host: Any) -> bool:
    """Whether only its instances render, as on an emitter with Show Emitter off."""
    instancing = Input.INSTANCES in records.get(host, Field.HELPERS, {})
    return instancing and not host.show_instancer_for_render


def groups_read(hosts: list[Any]) -> list[str]:
    """The vertex groups that their materials read as attributes."""
    shown = (obj for host in hosts for obj in views.shown_by(host))
    names = {name for obj in shown for name in obj.vertex_groups.keys()}  # noqa: SIM118
    worn = {material for obj in hosts for material in worn_by(obj)} if names else ()
    nodes = (node for each in worn for node in materials.nodes_of(each and each.node_tree))
    return sorted(names & {getattr(node, "attribute_name", "") for node in nodes})[: len(WEIGHTS)]


def show(changes: Changes, hosts: list[Any]) -> None:
    """Have the hosts evaluate without faces that never render, with their weights, and with the
    materials of the objects that they instance."""
    names = groups_read(hosts)
    for obj in {obj for host in hosts for obj in inner_objects.with_own_looks(host)}:
        _move_materials_to_data(changes, obj)
    for obj in hosts if names else filter(_hides_itself, hosts):
        modifier = changes.new_modifier(obj, Group.COPYING, "NODES")
        modifier.node_group = groups.ensure(changes, Group.COPYING, _build)
        for name, value in (
            (_HIDES_ITSELF, _hides_itself(obj)),
            *zip(WEIGHTS, names, strict=False),
        ):
            versions.set_input(modifier, name, value)


def _move_materials_to_data(changes: Changes, obj: Any) -> None:
    """An instance that is made real keeps only those of its data, which others may share."""
    if inner_objects.has_own_materials(obj):
        data = changes.created(obj.data.copy())
        for place, slot in enumerate(obj.material_slots):
            data.materials[place] = slot.material
        changes.set(obj, "data", data)


def name_weights(mesh: Any, hosts: list[Any]) -> None:
    """On a copy of what `show` has prepared. A copy has no vertex groups of the plant's."""
    for weights, name in zip(WEIGHTS, groups_read(hosts), strict=False):
        if name not in mesh.attributes:
            attributes.write(mesh, name, attributes.read(mesh, weights), "FLOAT")
        attributes.remove(mesh, weights)


def may_lack_faces(hosts: list[Any]) -> bool:
    shown = (obj for host in hosts for obj in views.shown_by(host))
    makers = ("NODES", "PARTICLE_SYSTEM")
    return any(m.type in makers for obj in shown for side in stack.split(obj) for m in side)


def left_out(hosts: list[Any]) -> list[str]:
    """Warnings of what they show that is in no copy. Needs `live.play`."""
    lost = (_lost_of(obj, host) for host in hosts for obj in inner_objects.with_own_looks(host))
    return _faceless(hosts) + list(filter(None, lost))[:_MOST_NAMED]


def _lost_of(instanced: Any, host: Any) -> str:
    if instanced.type in inner_objects.LIGHTS:
        return f'"{instanced.name}" is a light, which a copy cannot hold. Take it out of the plant.'
    said = (
        f'"{instanced.name}" is instanced, so the copy lacks the settings or keys that hide it. '
        "Make its instances real, and press Grow."
    )
    # After a modifier that adds vertices, nothing tells which were its own.
    mingled = bool(stack.split(host)[1]) and instanced in inner_objects.unrendered(host)
    partly = visibility.is_switched(instanced) or likeness.is_hidden_from_any_ray(instanced)
    return said * (mingled or partly)


def drop_faces(mesh: Any, unseen: Mask) -> None:
    """Those on some vertices. The vertices stay, since keys and weights go by their numbers."""
    if unseen.any():
        firsts = attributes.read(mesh, ".corner_vert")[attributes.face_starts(mesh)[:-1]]
        (edited := bmesh.new()).from_mesh(mesh)
        faces = list(compress(edited.faces, unseen[firsts]))
        bmesh.ops.delete(edited, geom=faces, context="FACES_ONLY")
        edited.to_mesh(mesh)
        edited.free()


def _faceless(hosts: list[Any]) -> list[str]:
    found: dict[Any, set[str]] = {obj: set() for obj in hosts}
    for item in current.graph().object_instances if may_lack_faces(hosts) else ():
        if item.is_instance and item.parent.original in found and item.object.type in _FACELESS:
            found[item.parent.original].add(_FACELESS[item.object.type])
    for host, kinds in found.items():
        systems = (each for obj in views.shown_by(host) for each in obj.particle_systems)
        kinds.update(filter(None, (_DRAWN_AS.get(each.settings.render_type) for each in systems)))
    return [
        f'The {" and ".join(sorted(kinds))} of "{obj.name}" cannot be copied, having no faces. '
        "Make them a mesh, or instances of one, and press Bind."
        for obj, kinds in found.items()
        if kinds
    ]
