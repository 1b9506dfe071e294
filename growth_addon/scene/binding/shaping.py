"""A fingerprint of all that shapes a plant, for what holds a copy of that shape."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bpy.types import Collection, Object

from ..blender.parenting import with_ancestors
from ..playback import materials
from ..reading import inner_objects, rendering
from ..stand_ins import views
from ..store import derived, digests, stack
from ..store.plants import Plant
from . import dressing, rendered_look, tracking


class Shaping(derived.ArtistsData):
    reads_pixels = True  # materials are not entered, so any image that is met makes geometry

    def __init__(self, plant: Plant, named: Iterable[Any]) -> None:
        hosts = list(plant.hosts)
        self.hosts = set(hosts)
        # What moves only some of the objects is motion within the plant.
        self.carriers = set(with_ancestors(plant.lead)).intersection(*map(with_ancestors, hosts))
        # A lattice or the like shapes the plant by where it stands against it.
        deformers = list(dict.fromkeys(each for obj in hosts for each in _named_by(obj)))
        placed = list(filter(_reads_the_world, shown := tracking.all_shown(plant.hosts)))
        # Where that changes with time, all that places the plant counts, keys included.
        movers = {stack.mover(obj) for obj in (plant.lead, *deformers)}
        self.travels = len(movers) > 1 or any(map(stack.mover, placed))
        super().__init__(shown, named)
        for place in digests.placements(deformers, plant.lead) if deformers else ():
            self.note("deformers", "", place.round(3) + 0.0)
        for place in digests.placements(placed, None) if placed else ():
            self.note("in the world", "", place.round(3) + 0.0)

    def note_shading(self, copied: list[Any]) -> None:
        """What a copy of some hosts depends on, and no property of theirs shows."""
        self.note("randoms", "", dressing.randoms_read(copied))
        shown = (obj for host in copied for obj in {host, *views.shown_by(host)})
        limits = (limit for obj in shown for limit in rendering.capped(obj, obj.modifiers))
        self.note("simplified", "", sorted(limits))
        # A new copy is made, or asked for, so that its warning is given.
        worn = {material for obj in copied for material in dressing.worn_by(obj)}
        self.note("particles read", "", any(map(materials.reads_particles, worn)))
        placed = materials.rarely_read(list(worn)) & {"Location", materials.AXES, materials.ISLAND}
        self.note("places read", "", sorted(placed))
        self.note_blocks("unseen", {obj for host in copied for obj in inner_objects.unseen(host)})
        self.note("paint read", "", sum(map(materials.reads_paint, worn)))
        self.note("groups read", "", rendered_look.groups_read(copied))
        self.note_blocks("undeformed", dressing.reading_undeformed(copied))

    def places_the_plant(self, struct: Any) -> bool:
        """Whether moving it changes no shape. Bind watches the hosts' places against each other."""
        own = isinstance(struct, Object) and (struct in self.carriers or struct in self.hosts)
        return own and not self.travels


def _artists(obj: Any) -> tuple[list[Any], list[Any]]:
    """The artist's modifiers before the growth, and the nodes in them."""
    modifiers = [modifier for modifier in stack.split(obj)[0] if not stack.role_of(modifier)]
    trees = (getattr(modifier, "node_group", None) for modifier in modifiers)
    return modifiers, [node for tree in trees for node in materials.nodes_of(tree)]


def _named_by(obj: Any) -> list[Any]:
    """The objects whose places the artist's modifiers before the growth depend on."""
    modifiers, nodes = _artists(obj)
    values = [
        getattr(m, each.identifier)
        for m in modifiers
        for each in m.bl_rna.properties
        if each.type == "POINTER"
    ]
    if any(getattr(node, "transform_space", "") == "RELATIVE" for node in nodes):
        values += materials.named_by_modifiers(obj, "Object")
        values += materials.named_by_modifiers(obj, "Collection")
    values += (each.object for m in modifiers for each in getattr(m, "projectors", ()))
    inside = (o for value in values if isinstance(value, Collection) for o in value.all_objects)
    return [value for value in (*values, *inside) if isinstance(value, Object)]


def _reads_the_world(obj: Any) -> bool:
    """Whether the artist's modifiers before the growth depend on where the object stands."""
    (modifiers, nodes), spaces = _artists(obj), ("texture_coords", "mask_tex_mapping", "space")
    own = (node for node in nodes if node.bl_idname == "GeometryNodeSelfObject")
    links = (link for node in own for link in node.outputs[0].links)
    return any(getattr(m, name, "") == "GLOBAL" for m in modifiers for name in spaces) or any(
        getattr(link.to_node, "transform_space", "") == "ORIGINAL" for link in links
    )
