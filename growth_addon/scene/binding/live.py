"""Have the Growth modifiers show, for a while, what a bake or an export needs to read."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np

from ...core.bind.levels import slid
from ...core.geometry.arrays import Floats
from ...core.geometry.nearest import nearest
from ...errors import check_vertex_count
from ..blender import attributes, current, joining, versions
from ..blender.changes import Changes, temporarily
from ..playback import material_copies, materials, modifiers, probes
from ..playback.nodes.source import INSTANCE
from ..reading import inner_objects, rendering
from ..stand_ins import hiding, views
from ..store import controls, records, schema, stack
from ..store.plants import Plant
from ..store.schema import RENDER_VARIANTS, Field, Group, Input, Output
from . import dressing, normals, rendered_look, shading


def play(changes: Changes, hosts: list[Any]) -> None:
    """Show the nodes' growth as a render would, even on a baked plant, with instances made real.

    The scene comes back to its frame afterwards.
    """
    changes.keep_frame()
    hiding.reveal(changes, hosts)
    for obj in hosts:
        modifiers.switch_back_on(changes, obj)
        for key in stack.baked_keys(obj):
            changes.set(key, "mute", True)
        swap = stack.modifier_of(obj, Group.MATERIALS)
        if swap and controls.is_keyed(swap, Input.LAG):  # the nodes work out the ages again
            changes.set(swap, "show_viewport", False)
        modifier = stack.modifier_of(obj)
        for shown, rendered in (
            RENDER_VARIANTS.items() if versions.has_input(modifier, Input.TABLE) else ()
        ):
            controls.set_input(changes, modifier, shown, versions.get_input(modifier, rendered))
    rendering.show_as_rendered(changes, [obj for host in hosts for obj in views.shown_by(host)])
    for obj in hosts:
        for difference in rendering.scene_differences(obj, stack.split(obj)[1]):
            changes.set(*difference)
    _check_instances(hosts)
    set_output(changes, hosts, Output.REALIZED)


def _has_instances(host: Any) -> bool:
    return Input.INSTANCES in records.get(host, Field.HELPERS, {})


def _check_instances(hosts: list[Any]) -> None:
    """Before they are made real, which could take all the memory."""
    owners, total = set(filter(_has_instances, hosts)), 0
    for item in current.graph().object_instances if owners else ():
        if item.is_instance and item.parent.original in owners and item.object.type == "MESH":
            check_vertex_count(item.parent.name, total := total + len(item.object.data.vertices))


def set_output(changes: Changes, hosts: list[Any], output: Output) -> None:
    for obj in hosts:
        controls.set_input(changes, stack.modifier_of(obj), Input.OUTPUT, int(output))


def mesh_of(shown: Any) -> Any:
    """An evaluated object's mesh, whatever its type."""
    return shown.data if shown.type == "MESH" else shown.to_mesh()


def evaluated(hosts: list[Any], frame: int | None = None) -> list[Any]:
    if frame is not None:
        current.scene().frame_set(frame)
    graph = current.graph()
    return [obj.evaluated_get(graph) for obj in hosts]


def points(hosts: list[Any], into: Floats, frame: int | None = None) -> Floats:
    """(n, 3) of all the hosts, in the space that `into` takes world space to."""
    return np.concatenate(
        [
            attributes.transformed(
                attributes.positions(mesh_of(obj)), into @ np.array(obj.matrix_world)
            )
            for obj in evaluated(hosts, frame)
        ]
    )


def unrealized(hosts: list[Any]) -> dict[Any, shading.Unrealized]:
    """What materials read of each host that its finished mesh no longer tells."""
    places, instances = _undeformed(hosts), _instances(hosts)
    return {obj: shading.Unrealized(places.get(obj), instances.get(obj, [])) for obj in hosts}


def _instances(hosts: list[Any]) -> dict[Any, list[shading.Instance]]:
    """The meshes that each instances, in order."""
    found = {obj: list[shading.Instance]() for obj in hosts if _has_instances(obj)}
    unseen = {obj: inner_objects.unseen(obj) for obj in found}
    with temporarily() as looking:
        # Nodes make these real, whether or not the viewport lists them.
        for block in {each for obj in found for each in inner_objects.off_in_viewports(obj)}:
            looking.set(block, "hide_viewport", False)
        set_output(looking, list(found), Output.GROWING)
        for item in current.graph().object_instances if found else ():
            if item.is_instance and item.parent.original in found and item.object.type == "MESH":
                host, size = item.parent.original, len(item.object.data.vertices)
                hidden = item.instance_object.original in unseen[host]
                found[host].append(shading.Instance(item.random_id, size, hidden))
    return found


def _undeformed(hosts: list[Any]) -> dict[Any, Floats]:
    """The positions from which Blender takes Generated coordinates, for hosts that need them.

    It leaves out shape keys and deformers. Needs the output `AT_REST`.
    """
    if not (reading := dressing.reading_undeformed(hosts)):
        return {}
    with temporarily() as looking:
        probes.mute_deformation(looking, reading)
        return {obj.original: attributes.positions(obj.data) for obj in evaluated(reading)}


def merged_copy(changes: Changes, hosts: list[Any], into: Floats) -> Any:
    """One fully grown mesh, with the hosts' vertices in order and their binding. Needs `play`."""
    mesh = changes.created(bpy.data.meshes.new(hosts[0].name))
    with temporarily() as looking:
        set_output(looking, hosts, Output.AT_REST)
        known = unrealized(hosts)
        shown = evaluated(hosts)
        places = [obj.matrix_world.copy() for obj in shown]
        pieces = [
            joining.Piece(mesh_of(obj), original_materials(obj), [place])
            for obj, place in zip(shown, places, strict=True)
        ]
        for piece in pieces:
            piece.unpainted = not any(map(materials.reads_paint, piece.materials))
        joining.join(pieces, mesh, into)
        worn = list(mesh.materials)
        own = [
            shading.vertex_values(obj, piece.mesh, worn, into @ np.array(place), known[obj])
            for obj, piece, place in zip(hosts, pieces, places, strict=True)
        ]
        unseen = [shading.unseen(p.mesh, known[obj]) for obj, p in zip(hosts, pieces, strict=True)]
    rendered_look.drop_faces(mesh, np.concatenate(unseen))
    for name in own[0]:
        attributes.write(mesh, name, np.concatenate([each[name] for each in own]), "FLOAT_VECTOR")
    counts = [len(each[schema.RANDOM]) for each in own]
    for name, values in shading.object_values(evaluated(hosts), worn).items():
        values = values.repeat(counts, axis=0)
        if name in mesh.attributes:  # Bind has stored those of the instances that it copied
            stored = attributes.read(mesh, name)
            values = np.where(stored.any(axis=1, keepdims=True), stored, values)
        attributes.write(mesh, name, values, "FLOAT_VECTOR")
    # A plant that is all instances has only rows and kinds.
    for name in (name for name in schema.VERTEX if name not in mesh.attributes):
        zeros = np.zeros((len(mesh.vertices), 3 if name == schema.DISPLACEMENT else 1))
        attributes.write(mesh, name, zeros.squeeze(), name.data_type)
    for name in (INSTANCE, schema.UNDEFORMED):
        attributes.remove(mesh, name)
    return mesh


def original_materials(shown: Any) -> list[Any]:
    """An evaluated object's, with the artist's own in place of Growth's copies."""
    return list(map(material_copies.original_of, joining.materials_of(shown)))


def bound_copy(changes: Changes, hosts: list[Any], plant: Plant, into: Floats) -> Any:
    """Like `merged_copy`, as it renders, and bound where later modifiers have made vertices."""
    with temporarily() as looking:
        rendered_look.show(looking, hosts)
        mesh = merged_copy(changes, hosts, into)
    rendered_look.name_weights(mesh, hosts)
    normals.restore(mesh, hosts, into)
    if not any(m.type == "SUBSURF" for obj in hosts for m in stack.split(obj)[1]):
        return mesh
    with temporarily() as looking:
        probes.mute_after(looking, hosts, with_growth=True)
        cage = merged_copy(looking, hosts, into)
        partners = nearest(attributes.positions(cage), attributes.positions(mesh))[0]
        columns = {name: attributes.read(cage, name)[partners] for name in schema.VERTEX[2:]}
    branches, levels, tails, rigid = (
        attributes.read(plant.table, name)
        for name in (schema.BRANCH, schema.ROW_GRADIENT, schema.TAIL, schema.RIGID)
    )
    own = columns[schema.ROW], columns[schema.ALONG], attributes.read(mesh, schema.GRADIENT)
    columns[schema.ROW], columns[schema.ALONG] = slid(branches, levels, tails, rigid, *own)
    for name, values in columns.items():
        attributes.write(mesh, name, values, name.data_type)
    return mesh
