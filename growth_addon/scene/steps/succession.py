"""Bind may give a plant another lead. All that hung on the former one then goes over to that."""

from __future__ import annotations

from functools import partial
from typing import Any

import bpy

from ..blender import drivers, versions, wiring
from ..blender.changes import Changes
from ..playback import groups
from ..store import controls, records, stack, takes
from ..store.schema import RECORD, Field, Input


def pass_on_controls(changes: Changes, former: Any, modifier: Any) -> None:
    """The keys and drivers on one Growth modifier, and the drivers that read it."""
    source, lead = former.id_data, modifier.id_data
    shared = (
        n for n in controls.DRIVEN if all(versions.has_input(m, n) for m in (former, modifier))
    )
    paths = {versions.input_path(former, n): versions.input_path(modifier, n) for n in shared}
    takes.copy(changes, source, lead, paths)
    for target in drivers.targets_reading([source], but_for=stack.own_paths(source)):
        if target.data_path in paths:
            changes.on_failure(partial(drivers.aim, target, source, target.data_path))
            drivers.aim(target, lead, paths[target.data_path])


def pass_on_fields(changes: Changes, former: Any, lead: Any) -> None:
    for obj in (obj for obj in bpy.data.objects if RECORD in obj and not obj.library):
        plants = records.fields_of(obj).get(Field.PLANTS, {})
        if former in plants.values():
            plants = {place: lead if each == former else each for place, each in plants.items()}
            records.update(changes, obj, {Field.PLANTS: plants})
        if records.get(obj, Field.PLANT) == former:
            records.update(changes, obj, {Field.PLANT: lead})
    picked = (wiring.objects_reaching(n.inputs[Input.PLANT]) for n in groups.instancing_nodes())
    if any(former in each for each in picked):
        changes.tell(
            f'Pick "{lead.name}" in place of "{former.name}" in your Growth Instances node.'
        )
