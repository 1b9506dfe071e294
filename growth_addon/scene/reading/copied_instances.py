"""Read the instances that nodes cannot see: particles, and those on vertices and faces."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.geometry.arrays import Floats, Ints
from ..blender import attributes, current, randoms, versions, visibility
from ..blender.attributes import Attribute
from ..blender.changes import Changes
from ..playback import materials
from ..store import records, schema, stack

_NO_LEVEL = 2**31 - 1  # ends an instance's `persistent_id`


@dataclass(frozen=True)
class Copied:
    sources: list[Any]  # (n,) the object that each shows
    matrices: Floats  # (n, 4, 4) in the instancer's space
    identities: Ints  # (n,)
    as_geometry: bool
    shading: dict[Attribute, Floats]  # each (n, 3): what materials read of them


def still_systems(obj: Any) -> list[Any]:
    """The particle systems that place objects on it. Those that fall or fly are no part of it."""
    return [
        system
        for system in obj.particle_systems
        if system.settings.render_type in ("OBJECT", "COLLECTION")
        and (system.settings.type == "HAIR" or system.settings.physics_type == "NO")
    ]


def on_geometry(obj: Any) -> bool:
    return obj.instance_type in ("VERTS", "FACES")


def has_any(obj: Any) -> bool:
    return on_geometry(obj) or bool(len(obj.particle_systems) and still_systems(obj))


def read(instancers: list[Any]) -> dict[Any, Copied]:
    """The instancers must show, without their growth."""
    names = {obj: {system.name for system in still_systems(obj)} for obj in instancers}
    found: dict[Any, list[tuple[Any, Any, int, tuple[float, ...]]]] = {
        obj: [] for obj in instancers
    }
    depths: dict[Any, int] = {}
    for item in current.graph().object_instances if instancers else ():
        if item.is_instance and (owner := item.parent.original) in found:
            source, system = item.instance_object.original, item.particle_system
            ours = system.name in names[owner] if system else source.parent == owner
            ours &= not records.role(source)  # the skeleton may have become such a child
            # What an instanced object instances in turn comes after it, and comes along with it.
            depth = sum(level != _NO_LEVEL for level in item.persistent_id)
            if ours and depth == depths.setdefault((owner, system and system.name), depth):
                own = item.random_id, *item.uv, *item.orco
                found[owner].append(
                    (source, item.matrix_world.copy(), item.persistent_id[0], own + _particle(item))
                )
    return {obj: _copied(obj, *zip(*items, strict=True)) for obj, items in found.items() if items}


def _switchable(obj: Any) -> dict[Any, bool]:
    """Whether each prototype renders. Particles that show one object ignore its switches."""
    children = [each for each in obj.children if not records.role(each)] if on_geometry(obj) else []
    off = visibility.in_unrendered_collections(lambda c: not records.role(c)) if children else ()
    found = {c: c not in off and (visibility.is_switched(c) or not c.hide_render) for c in children}
    for collection in _collections(obj):
        on = () if collection.hide_render else set(visibility.rendered_within(collection))
        found |= {each: each in on for each in collection.all_objects}
    return found


def _collections(obj: Any) -> list[Any]:
    settings = (system.settings for system in still_systems(obj))
    return [
        s.instance_collection
        for s in settings
        if s.render_type == "COLLECTION" and s.instance_collection
    ]


def show_as_rendered(changes: Changes, instancers: list[Any]) -> None:
    """Have the viewport instance the prototypes that a render does."""
    for obj in instancers:
        switches = _switchable(obj)
        for outer in _collections(obj):
            for collection in (outer, *outer.children_recursive):
                changes.set(collection, "hide_viewport", False)
        for each, renders in switches.items():
            changes.set(each, "hide_viewport", not renders)
        # One that is in no view layer is not instanced in a render either.
        shown = (each for each, renders in switches.items() if renders and each.parent == obj)
        visibility.reveal(changes, [each for each in shown if each.name in current.layer().objects])


def _particle(item: Any) -> tuple[float, float]:
    """Its number and its size. Cycles gives a child particle zeros."""
    system, index = item.particle_system, item.persistent_id[0]
    own = system and index < len(system.particles)
    return (index, system.particles[index].size) if own else (0, 0)


def _copied(obj: Any, sources: Any, matrices: Any, identities: Any, read: Any) -> Copied:
    words, uvs, generated, numbers, sizes = np.split(np.array(read, float), [1, 3, 6, 7], axis=1)
    # An object that instances others in turn has a random number for each of those.
    plain = {each: not each.is_instancer and each.type != "EMPTY" for each in set(sources)}
    alone, zeros = np.array([[plain[each]] for each in sources]), np.zeros_like(words)
    particles = [numbers, sizes, randoms.of_particles(numbers.astype(np.int64))]
    shading = {
        schema.RANDOM: np.hstack([randoms.share_of(words) * alone, alone, zeros]),
        materials.of_instancer("UV"): np.hstack([uvs, zeros]),
        materials.of_instancer("Generated"): 0.5 * generated - 0.5,
        materials.of_instancer("Particle"): np.hstack(particles) * (not on_geometry(obj)),
    }
    own = values_read(obj)
    for name in {name for each in own.values() for name in each}:
        values = [own.get(each, {}).get(name, [0] * 3) for each in sources]
        shading[Attribute(name, "FLOAT_VECTOR")] = np.array(values)
    return Copied(
        list(sources),
        np.linalg.inv(np.array(obj.matrix_world)) @ np.array(matrices),
        np.array(identities, np.int64),
        on_geometry(obj),
        {name: values for name, values in shading.items() if values.any()},
    )


def prototypes_of(obj: Any) -> list[Any]:
    """The objects that it instances in these ways."""
    found = [child for child in obj.children if not records.role(child)] if on_geometry(obj) else []
    for settings in (system.settings for system in still_systems(obj)):
        if settings.render_type == "OBJECT":
            found += filter(None, [settings.instance_object])
        elif settings.instance_collection:
            found += settings.instance_collection.all_objects
    return found


def values_read(obj: Any) -> dict[Any, dict[str, list[float]]]:
    """For each prototype, by attribute: what its materials read and its instancer lacks."""
    settings, found = [system.settings for system in still_systems(obj)], dict[Any, Any]()
    for each in prototypes_of(obj):
        worn, own = materials.materials_of([each]), dict[str, list[float]]()
        for node in materials.property_nodes(worn):
            # In the order in which Blender asks them.
            owners = (*settings, obj, each) if node.attribute_type == "INSTANCER" else (each,)
            name = node.attribute_name
            owner = next((o for o in owners if materials.property_of(o, name)), None)
            if owner != obj and (owner or materials.property_of(obj, name)):
                *colour, alpha = materials.property_of(owner, name) if owner else [0.0] * 4
                own[materials.attribute_for(name)] = colour
                own[materials.attribute_for(name, alpha=True)] = [alpha] * 3
        if each.pass_index != obj.pass_index and "Object Index" in materials.rarely_read(worn):
            own[materials.attribute_for_output("Object Index")] = [each.pass_index] * 3
        found |= (
            {each: {n: [x + materials.NOT_ZERO for x in v] for n, v in own.items()}} if own else {}
        )
    return found


def animated(obj: Any) -> list[Any]:
    """The particle settings and the prototypes whose keys or drivers the copies do not play."""
    settings, read = [system.settings for system in still_systems(obj)], values_read(obj)
    found = list(filter(versions.played_curves, settings))
    for each in prototypes_of(obj):
        valued = any(
            c.data_path.startswith(("[", "pass_index")) for c in versions.played_curves(each)
        )
        found += [each] * ((valued and each in read) or stack.mover(each) == each)
    return found


def keeps_randoms(obj: Any) -> bool:
    """Whether Blender draws the same numbers for the copies as for its own instances."""
    systems = [system.settings for system in still_systems(obj)]
    return len(systems) == 1 and not (on_geometry(obj) or systems[0].use_whole_collection)


def stances(obj: Any) -> list[list[float]]:
    """How its prototypes stand, which are off and what they read, as Bind copies all that."""
    found = []
    for each in prototypes_of(obj):
        matrix = each.matrix_parent_inverse @ each.matrix_basis
        own = matrix if each.parent == obj else matrix.to_3x3()
        found.append(
            [] if stack.mover(each) == each else np.ravel(own).astype(float).round(4).tolist()
        )
    keyed, read = animated(obj), values_read(obj)
    places, switches = {each: at for at, each in enumerate(prototypes_of(obj))}, _switchable(obj)
    values = [[places[o], *v] for o, own in read.items() if o not in keyed for v in own.values()]
    off = [[places[each]] for each, renders in switches.items() if not renders]
    return sorted(found) + values + off + _uvs_read(obj)


def _uvs_read(obj: Any) -> list[list[float]]:
    """A checksum of each of its UV sets, if its instances read those."""
    worn = materials.materials_of(prototypes_of(obj))
    nodes = (node for each in worn for node in materials.nodes_of(each.node_tree))
    if obj.type != "MESH" or not any(getattr(node, "from_instancer", False) for node in nodes):
        return []
    layers = (attributes.read_property(each.uv, "vector", 2) for each in obj.data.uv_layers)
    return [[zlib.crc32(each.tobytes())] for each in layers]
