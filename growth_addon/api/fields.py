"""Scatter plants on a ground, or in a node tree of your own."""

from __future__ import annotations

from typing import Any

from bpy.types import GeometryNodeTree, Object

from ..errors import GrowthError
from ..scene.binding import status as statuses
from ..scene.binding.status import Status
from ..scene.fields import poses, scattering
from ..scene.fields.handle import Scattered
from ..scene.playback import groups
from ..scene.steps import selection
from ..scene.steps.growing import Job
from ..scene.store.plants import Plant, plants_of
from ..scene.store.schema import Group, Input
from ..work import OnProgress, Work, finish, part
from .arguments import existing, in_a_scene, of_type, progress_function
from .calling import Objects, editing, field_among, listed

_UNREADY = (*statuses.NEEDS_BIND, Status.BOUND)


def scattering_plants(plants: Objects, ground: Object, **settings: Any) -> Work[Scattered]:
    """`scatter` as a generator of the share done. Closing it cancels."""
    in_a_scene([of_type(ground, Object, "an object")])
    chosen = [obj for obj in listed(plants) if obj != ground]
    species = selection.by_species(chosen)
    scattering.check_ground(ground, len(species))
    given = scattering.checked_settings(existing(settings), len(species), ground)
    with editing() as changes:
        grown: list[Plant] = []
        for index, group in enumerate(species):
            known = plants_of(group)
            if len(known) != 1 or statuses.status_of(known[0]) in _UNREADY:
                work = Job(changes, selection.sources_among(group), {}).bind(
                    not known, animate=True
                )
                known = [(yield from part(work, index / len(species), (index + 1) / len(species)))]
            grown.append(known[0])
        return scattering.scatter(changes, grown, ground, given)


def scatter(
    plants: Objects, ground: Object, *, on_progress: OnProgress | None = None, **settings: Any
) -> Scattered:
    """Cover a ground with instances of some plants, which grow in a wave. Any that is not grown
    is grown first. `configure`, `get_settings`, `export` and `remove` take the result."""
    return finish(scattering_plants(plants, ground, **settings), progress_function(on_progress))


def scatter_again(objects: Objects = None) -> Scattered:
    """Draw a field's places anew on its ground as that is now, and give it today's motion."""
    if not (field := field_among(objects)):
        raise GrowthError("No field is selected. Select the object that Scatter has made.")
    with editing() as changes:
        scattering.scatter_again(changes, field)
    return field


def add_instances_node(tree: Any, plant: Objects = ()) -> Any:
    """Add a Growth Instances node to a geometry node tree, for a grown plant if one is given."""
    of_type(tree, GeometryNodeTree, "a geometry node tree")
    chosen = listed(plant)
    with editing() as changes:
        node = tree.nodes.new("GeometryNodeGroup")
        changes.on_failure(lambda: tree.nodes.remove(node))
        node.node_tree = groups.ensure(changes, Group.INSTANCES)
        if chosen:
            grown = selection.the_plant(chosen)
            node.inputs[Input.PLANT].default_value = grown.lead
            node.inputs[Input.POSES].default_value = poses.ensure(changes, grown)
    return node
