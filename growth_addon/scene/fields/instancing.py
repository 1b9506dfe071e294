"""Give each Growth Instances node in the artist's own trees the poses of its plant.

Where one tree is used with several plants, the poses become an input of it too.
"""

from __future__ import annotations

from typing import Any

from ..blender import versions, wiring
from ..blender.access import is_linked
from ..blender.changes import Changes
from ..playback import groups
from ..store import controls
from ..store.plants import Plant, is_lead, lead_of
from ..store.schema import Input
from .poses import ensure, plant_of


def editable_nodes() -> list[Any]:
    return [node for node in groups.instancing_nodes() if not node.id_data.library]


def connect(changes: Changes, node: Any) -> bool:
    """Says whether there was anything to do."""
    return _connect(changes, node.inputs[Input.PLANT], node.inputs[Input.POSES])


def _connect(changes: Changes, plant: Any, poses: Any) -> bool:
    """Both are sockets of one node."""
    named, own = set(map(lead_of, wiring.objects_reaching(plant))), wiring.exposed_as(poses)
    if len(named) <= 1 and not own:
        wanted = _poses_for(changes, next(iter(named), None), before := poses.default_value)
        changes.set(poses, "default_value", wanted)
        return wanted != before
    item = wiring.exposed_as(plant)
    own, changed = own or wiring.expose(changes, poses, plant), not own
    for modifier in wiring.modifiers_with(poses.id_data):
        lead = lead_of(versions.get_input(modifier, item)) if item else next(iter(named), None)
        before = versions.get_input(modifier, own)
        if not is_linked(modifier.id_data) and (now := _poses_for(changes, lead, before)) != before:
            controls.set_input(changes, modifier, own, now)
            versions.relink(modifier)
            changed = True
    outer = wiring.outer_sockets(own)
    for pair in zip(
        wiring.outer_sockets(item) if item else [plant] * len(outer), outer, strict=True
    ):
        changed |= not pair[1].id_data.library and _connect(changes, *pair)
    return changed


def _poses_for(changes: Changes, lead: Any, present: Any) -> Any:
    """Poses whose plant is gone may stay."""
    plant = Plant(lead) if is_lead(lead) else None
    if plant == plant_of(present) or (plant and any(obj.mode == "EDIT" for obj in plant.members)):
        return present
    return plant and ensure(changes, plant)
