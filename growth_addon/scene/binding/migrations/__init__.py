"""Bring plants that an earlier release stored up to today's format.

An old plant is read as it is, and is migrated only as part of the first change that is made to it.
It plays by the node groups that it was saved with until its next Bind.
"""

from __future__ import annotations

from ....settings import Values
from ...blender.changes import Changes, leave_edit_mode
from ...store import records
from ...store.plants import Hosts, Plant
from ...store.schema import FORMAT
from .. import recorded, tracking
from . import format_1, format_2

# For each old format, the module that takes it to the next.
_STEPS = {1: format_1, 2: format_2}


def changes_since_bind(plant: Plant, hosts: Hosts, values: Values) -> tracking.Changed:
    reader = format_1 if records.format_of(plant.lead) == 1 else tracking
    return reader.changes_since_bind(plant, hosts, values)


def migrate(changes: Changes, plant: Plant) -> bool:
    """Says whether there was anything to do."""
    if (saved := records.format_of(plant.lead)) == FORMAT:
        return False
    leave_edit_mode(changes)
    # A step may give the plant another node group, which is no edit of what was recorded.
    up_to_date = recorded.is_baked(plant) and not recorded.is_outdated(plant)
    for number in range(saved, FORMAT):
        _STEPS[number].migrate(changes, plant)
    if up_to_date:
        recorded.remember(changes, plant)
    return True
