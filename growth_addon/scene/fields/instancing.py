"""Give each Growth Instances node in the artist's own trees the poses of its plant."""

from __future__ import annotations

from typing import Any

import bpy

from ..blender import versions
from ..blender.changes import Changes
from ..playback import groups
from ..store.plants import Plant, is_lead, lead_of
from ..store.schema import Input
from .poses import ensure, plant_of


def _named_plant(node: Any) -> Plant | None:
    """The one that is picked on the node, or on the modifiers that give the node its input."""
    socket, tree = node.inputs[Input.PLANT], node.id_data
    named = {socket.default_value}
    if socket.is_linked and (link := socket.links[0]).from_node.type == "GROUP_INPUT":
        every = (modifier for obj in bpy.data.objects for modifier in obj.modifiers)
        own = (modifier for modifier in every if getattr(modifier, "node_group", None) == tree)
        named = {versions.get_input(modifier, link.from_socket.name) for modifier in own}
    leads = set(map(lead_of, named))
    return Plant(lead) if len(leads) == 1 and is_lead(lead := leads.pop()) else None


def _shown_plant(node: Any) -> Plant | None:
    return plant_of(node.inputs[Input.POSES].default_value)


def unconnected_nodes() -> list[Any]:
    """Growth Instances nodes that show another plant than they name. One that is gone may stay."""
    own = (node for node in groups.instancing_nodes() if not node.id_data.library)
    return [node for node in own if _named_plant(node) != _shown_plant(node)]


def connect(changes: Changes, node: Any) -> bool:
    plant = _named_plant(node)
    if plant and any(obj.mode == "EDIT" for obj in plant.members):
        return False
    changes.set(node.inputs[Input.POSES], "default_value", plant and ensure(changes, plant))
    return True
