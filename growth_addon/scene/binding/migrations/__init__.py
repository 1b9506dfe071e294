"""Bring plants that an earlier release stored up to today's format.

An old plant plays by the node groups that it was saved with, and is read as it is. It is migrated
only as part of the first change that is made to it, so opening or linking a file changes nothing.
"""

from __future__ import annotations

from ....settings import Values
from ...blender.changes import Changes, leave_edit_mode
from ...playback import groups, modifiers
from ...store import records, stack
from ...store.plants import Hosts, Plant
from ...store.schema import FORMAT
from .. import tracking
from . import format_1

# For each old format, the module that reads it and takes it to the next.
_STEPS = {1: format_1}


def changes_since_bind(plant: Plant, hosts: Hosts, values: Values) -> tracking.Changed:
    reader = _STEPS.get(records.format_of(plant.lead), tracking)
    return reader.changes_since_bind(plant, hosts, values)


def migrate(changes: Changes, plant: Plant) -> bool:
    """Says whether there was anything to do."""
    modifier = stack.modifier_of(plant.lead)
    if records.format_of(plant.lead) == FORMAT and (
        not modifier or groups.is_current(modifier.node_group)
    ):
        return False
    leave_edit_mode(changes)
    for number in range(records.format_of(plant.lead), FORMAT):
        _STEPS[number].migrate(changes, plant)
    for obj in plant.hosts:
        modifiers.renew(changes, obj, plant.lead)
    return True
