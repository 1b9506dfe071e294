"""What materials read of a plant's objects, as attributes for a copy of their meshes."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ...core.geometry.arrays import Floats, Ints, Mask, group_max, ragged, renumbered
from ..blender import attributes
from ..blender.randoms import island_roots, of_islands, share_of
from ..playback import materials
from ..playback.nodes.source import INSTANCE
from ..store import schema
from . import placements, shortfalls
from .dressing import random_shown, texture_space, worn_by


class Instance(NamedTuple):
    random_id: int
    vertices: int
    is_unseen: bool  # by the camera


class Unrealized(NamedTuple):
    """Of a host, before its instances are made real and its deformers applied."""

    undeformed: Floats | None  # positions
    instances: list[Instance]


def object_values(shown: list[Any], worn: list[Any]) -> dict[str, Floats]:
    """(objects, 3) by attribute. The objects are evaluated, since keys reach only those."""
    outputs = {
        "Color": [obj.color[:3] for obj in shown],
        "Alpha": [[obj.color[3]] * 3 for obj in shown],
        "Object Index": [[obj.pass_index] * 3 for obj in shown],
    }
    read = outputs.keys() & {"Color", *materials.rarely_read(worn)}
    values: dict[str, Any] = {materials.attribute_for_output(name): outputs[name] for name in read}
    for name in materials.properties_read(worn):
        own = [materials.property_of(obj, name) for obj in shown]
        if any(own):  # else it is something of the instances, which the material still reads
            colours = np.array([each or (0, 0, 0, 0) for each in own])
            values[materials.attribute_for(name)] = colours[:, :3]
            values[materials.attribute_for(name, alpha=True)] = colours[:, [3, 3, 3]]
    return {name: np.array(each, float) + materials.NOT_ZERO for name, each in values.items()}


def vertex_values(
    host: Any, mesh: Any, worn: list[Any], placed: Floats, known: Unrealized
) -> dict[str, Floats]:
    """(vertices, 3) by attribute, for a host's evaluated mesh with its instances made real.

    `placed` takes the host's space to the copy's.
    """
    instances = attributes.read_or_zeros(mesh, INSTANCE, len(mesh.vertices)).astype(np.int64)
    randoms, inside = np.tile((random_shown(host), 1, 0), (len(instances), 1)), instances > 0
    meshes, randoms[inside, 0] = _meshes(instances, known)
    if schema.RANDOM in mesh.attributes:  # Bind has stored those of the instances that it copied
        stored = attributes.read(mesh, schema.RANDOM)
        randoms = np.where((inside & (stored[:, 1] > 0.5))[:, None], stored, randoms)
    values: dict[str, Floats] = {
        schema.GENERATED: _generated(host, mesh, known.undeformed, meshes, inside),
        schema.RANDOM: randoms,
    }
    read = materials.rarely_read(worn)
    if materials.PLACE in read:
        places = attributes.transformed(attributes.positions(mesh), placed)
        values[materials.attribute_for_output(materials.PLACE)] = places + materials.NOT_ZERO
    if read & {"Location", materials.AXES, materials.ISLAND}:
        edges = attributes.read(mesh, ".edge_verts").astype(np.int64)
        roots = island_roots(len(instances), edges)
        own = placed @ placements.of_vertices(mesh, roots, inside)
        values[materials.attribute_for_output("Location")] = own[:, :3, 3]
        for index, unit in enumerate(np.eye(3)) if materials.AXES in read else ():
            values[materials.attribute_for_axis(index)] = own[:, :3, index] - unit
        if materials.ISLAND in read:
            firsts = np.unique(meshes, return_index=True)[1]
            numbers = of_islands(roots - firsts[meshes]) + materials.NOT_ZERO
            values[materials.attribute_for_output(materials.ISLAND)] = np.tile(numbers, (3, 1)).T
    return values


def _meshes(instances: Ints, known: Unrealized) -> tuple[Ints, Floats]:
    """For each vertex a number for the mesh that it came from, and that one's random number."""
    meshes, inside = instances.copy(), instances > 0
    words, sizes, _ = np.array(known.instances, np.int64).reshape(-1, 3).T
    # Instances are made real in order. A later modifier may have changed their vertex counts.
    whole = sizes.sum() == inside.sum()
    order = ragged(sizes)[0] if whole else renumbered(instances[inside])[0]
    meshes[inside] = order + 1
    return renumbered(meshes)[0], np.resize(share_of(words), order.max(initial=0) + 1)[order]


def unseen(mesh: Any, known: Unrealized) -> Mask:
    """The vertices of instances that the camera does not see."""
    inside = attributes.read_or_zeros(mesh, INSTANCE, len(mesh.vertices)) > 0
    _, sizes, hidden = np.array(known.instances, np.int64).reshape(-1, 3).T
    inside[inside] = hidden.repeat(sizes) if sizes.sum() == inside.sum() else False
    return inside


def _generated(
    host: Any, mesh: Any, undeformed: Floats | None, meshes: Ints, inside: Mask
) -> Floats:
    """The Generated coordinates of a host's evaluated mesh, each instance's within its own box."""
    rest = attributes.read(mesh, schema.REST)
    middle, half = (np.tile(np.array(each, float), (len(rest), 1)) for each in texture_space(host))
    if undeformed is not None and len(undeformed) == len(rest):
        rest = np.where(inside[:, None], rest, undeformed)
    if inside.any():
        groups, count = renumbered(meshes[inside])
        low, high = (sign * group_max(groups, sign * rest[inside], count) for sign in (-1, 1))
        middle[inside], half[inside] = (low + high)[groups] / 2, (high - low)[groups] / 2
    return (rest - middle) / np.where(half != 0, 2 * half, 2) + 0.5


def warnings(hosts: list[Any]) -> list[str]:
    """Of what a copy cannot hold."""
    return shortfalls.of_particles(
        list(dict.fromkeys(each for obj in hosts for each in worn_by(obj)))
    )
