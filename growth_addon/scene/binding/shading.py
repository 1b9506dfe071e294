"""What materials read of a plant's objects, as attributes for a copy of their meshes."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ...core.geometry.arrays import Floats, Ints, group_max, group_mean, renumbered
from ..blender import attributes
from ..blender.randoms import share_of
from ..playback import materials
from ..playback.nodes.source import INSTANCE
from ..store import records, schema
from ..store.schema import Field, Input
from .dressing import random_shown, texture_space, worn_by

_NOT_ZERO = 1e-9  # a material takes zero to mean that the attribute is missing


class Unrealized(NamedTuple):
    """Of a host, before its instances are made real and its deformers applied."""

    undeformed: Floats | None  # positions
    instances: list[tuple[int, int]]  # the random number and the vertex count of each mesh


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
        own = [_as_colour(obj, name) for obj in shown]
        if any(own):  # else it is something of the instances, which the material still reads
            colours = np.array([each or (0, 0, 0, 0) for each in own])
            values[materials.attribute_for(name)] = colours[:, :3]
            values[materials.attribute_for(name, alpha=True)] = colours[:, [3, 3, 3]]
    return {name: np.array(each, float) + _NOT_ZERO for name, each in values.items()}


def _as_colour(obj: Any, name: str) -> list[float]:
    """As an Attribute node finds it: a property or a data path, of the object or its data."""
    for owner in (obj, obj.original.data):
        with suppress(ValueError, TypeError):
            numbers = np.array(owner[name] if name in owner else owner.path_resolve(name), float)
            own = [float(numbers)] * 3 if numbers.ndim == 0 else numbers.ravel().tolist()
            return [*own, *[0, 0, 0, 1][len(own) :]][:4]
    return []


def vertex_values(
    host: Any, mesh: Any, worn: list[Any], placed: Floats, known: Unrealized
) -> dict[str, Floats]:
    """(vertices, 3) by attribute, for a host's evaluated mesh with its instances made real.

    `placed` takes the host's space to the copy's.
    """
    instances = attributes.read_or_zeros(mesh, INSTANCE, len(mesh.vertices)).astype(np.int64)
    randoms = _randoms(host, instances, known)[:, None] * (1, 0, 0) + (0, 1, 0)
    values: dict[str, Floats] = {
        schema.GENERATED: _generated(host, mesh, known.undeformed),
        schema.RANDOM: randoms,
    }
    read = materials.rarely_read(worn)
    if materials.PLACE in read:
        places = attributes.transformed(attributes.positions(mesh), placed)
        values[materials.attribute_for_output(materials.PLACE)] = places + _NOT_ZERO
    if "Location" in read:
        # The middle of an instance stands for its origin.
        groups, count = renumbered(instances)
        middles = group_mean(groups, attributes.positions(mesh), count)[groups]
        values[materials.attribute_for_output("Location")] = attributes.transformed(
            middles * (instances > 0)[:, None], placed
        )
    return values


def _randoms(host: Any, instances: Ints, known: Unrealized) -> Floats:
    """What Object Info gives as Random at each vertex."""
    randoms, inside = np.full(len(instances), random_shown(host)), instances > 0
    if known.instances and inside.any():
        words, sizes = np.array(known.instances, np.int64).T
        own = share_of(words)
        groups, count = renumbered(instances[inside])
        # Instances are made real in order. A later modifier may have changed their vertex counts.
        whole = sizes.sum() == len(groups)
        randoms[inside] = own.repeat(sizes) if whole else np.resize(own, count)[groups]
    return randoms


def _generated(host: Any, mesh: Any, undeformed: Floats | None) -> Floats:
    """The Generated coordinates of a host's evaluated mesh, each instance's within its own box."""
    rest = attributes.read(mesh, schema.REST)
    middle, half = (np.tile(np.array(each, float), (len(rest), 1)) for each in texture_space(host))
    instances = attributes.read_or_zeros(mesh, INSTANCE, len(rest)).astype(np.int64)
    if undeformed is not None and len(undeformed) == len(rest):
        rest = np.where((instances > 0)[:, None], rest, undeformed)
    if (inside := instances > 0).any():
        groups, count = renumbered(instances[inside])
        low, high = (sign * group_max(groups, sign * rest[inside], count) for sign in (-1, 1))
        middle[inside], half[inside] = (low + high)[groups] / 2, (high - low)[groups] / 2
    return (rest - middle) / np.where(half != 0, 2 * half, 2) + 0.5


def warnings(hosts: list[Any], into: Floats) -> list[str]:
    """Of what a copy cannot hold."""
    found: dict[str, set[str]] = {}
    for obj in hosts:
        instancing = Input.INSTANCES in records.get(obj, Field.HELPERS, {})
        joined = len(hosts) > 1 or instancing
        own = materials.materials_of([obj]) if instancing else worn_by(obj)
        turned = not np.allclose((into @ np.array(obj.matrix_world))[:3, :3], np.eye(3), atol=1e-3)
        for material in filter(None, worn_by(obj)):
            lost = materials.uncarried(material, turned or material not in own, joined)
            found.setdefault(material.name, set()).update(lost)
    return [
        f'In "{name}", {" and ".join(sorted(nodes))} will read the copy and not the plant, so it '
        "may look different. Bake that to a texture, or apply the plant's rotation and scale."
        for name, nodes in found.items()
        if nodes
    ]
