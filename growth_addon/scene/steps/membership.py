"""Which objects make up a plant, and what happens to those that it had before."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...settings import Values
from ..binding import migrations
from ..blender import attributes, current, parenting
from ..blender.changes import Changes
from ..reading import copied_instances
from ..stand_ins import choosing, hiding
from ..store import records, skeletons, stored_settings
from ..store.plants import Hosts, Plant, plants_of
from ..store.schema import FORMAT, LEAD_FIELDS, Field, Role
from . import housekeeping, removal, selection


@dataclass
class Findings:
    """What a job works out for the lead's record. Until it does, each is as the last job left it.

    Each has the name of the record's field that holds it.
    """

    skeleton: Any  # the curve object that Growth built
    built_with: str | None
    bound_with: str | None
    bound_mesh: str | None
    picked_roots: list[float] | None
    auto_style: str | None
    supports: int | None

    @staticmethod
    def of(plant: Plant | None) -> Findings:
        stored = records.fields_of(plant and plant.lead)
        stored[Field.SKELETON] = records.in_scene(plant and plant.built_skeleton)
        return Findings(*map(stored.get, Findings.__annotations__))

    def fields(self) -> dict[Field, Any]:
        return {Field(name): value for name, value in vars(self).items()}


class PreviousPlants:
    """The plants that objects were part of when a job began; the first passes on its settings."""

    def __init__(self, changes: Changes, sources: list[Object]) -> None:
        plants = plants_of(sources)
        self.plant = plants[0] if plants else None
        self.lead = plants[0].lead if plants else None
        lone = _lone_leads(plants)
        self.members = [obj for p in plants for obj in ([p.lead] if p.lead in lone else p.members)]
        selection.check_local(self.members)
        self._lingering = [obj for p in plants if p.lead not in lone for obj in p.lingering]
        for plant in plants:
            migrations.migrate(changes, plant)
        self.hosts: Hosts = {}
        for plant in plants:
            self.hosts |= {plant.lead: []} if plant.lead in lone else plant.hosts
        self._skeletons = [plant.built_skeleton for plant in plants]

    def choose_lead(self, candidates: list[Any]) -> Object:
        """The lead so far; else a large one with no action, so that its keys show plainly."""
        if self.lead and self.lead in candidates:
            return self.lead
        active = current.layer().objects.active

        def drawbacks(obj: Any) -> tuple[bool, ...]:
            instances = copied_instances.has_any(obj) or len(obj.particle_systems) > 0
            return instances, bool(obj.animation_data), obj != active

        return min(choosing.by_size(candidates)[: choosing.MOST_POSING], key=drawbacks)

    def regroup(
        self,
        changes: Changes,
        hosts: Hosts,
        findings: Findings,
        values: Values,
        given: Values,
    ) -> None:
        """Make the hosts and their originals one plant, led by the first; let go of all else."""
        lead, skeleton = next(iter(hosts)), findings.skeleton
        stand_in_of = {obj: host for host, team in reversed(hosts.items()) for obj in team}
        members = [*hosts, *stand_in_of]
        owner = skeleton and parenting.leader_of(skeleton)
        if skeleton and owner != lead and owner in (None, *members, *self.members):
            changes.set_parent(skeleton, lead)
        posing = [obj for obj in hosts if obj != lead and records.get(obj, Field.TABLE)]
        listed = {str(index): obj for index, obj in enumerate(posing)}
        inherited = records.fields_of(self.lead)
        fields = {name: inherited.get(name) for name in LEAD_FIELDS} | findings.fields()
        records.update(
            changes, lead, fields | {Field.PLAYERS: listed or None, Field.STAND_IN: None}
        )
        stored_settings.store(changes, lead, values, given)
        for obj in members[1:]:
            own = {Field.LEAD: lead, Field.STAND_IN: stand_in_of.get(obj)}
            records.update(changes, obj, dict.fromkeys(LEAD_FIELDS) | own)
        staying = set(members)
        leaving = [obj for obj in (*self.members, *self._lingering) if obj not in staying]
        removal.release(changes, leaving, self.hosts)
        # Another plant's edited skeleton is the user's work, and stays as an ordinary curve.
        others = set(filter(records.in_scene, self._skeletons)) - set(self._skeletons[:1])
        edited = {curve for curve in others if skeletons.is_edited(curve)}
        for curve in edited:
            records.replace(changes, curve, None)
        housekeeping.sweep(changes, {*self._skeletons, *_left_by_joining(changes, lead)} - edited)


def _lone_leads(plants: list[Plant]) -> set[Object]:
    """Those that are all of their plants, as each of the thousands of parts of a separated tree is.

    Knowing them saves searching the file for the members of each.
    """
    if len(plants) < 2:
        return set()
    followed = {records.get(obj, Field.LEAD) for obj in bpy.data.objects}
    leads = {plant.lead for plant in plants} & current.objects_in_scenes().keys()
    current_format = (lead for lead in leads - followed if records.format_of(lead) == FORMAT)
    return {lead for lead in current_format if not records.get(lead, Field.STAND_IN)}


def swap_roles(changes: Changes, hosts: Hosts) -> None:
    """Show the hosts, and hide the originals that they stand in for."""
    originals = list(dict.fromkeys(obj for team in hosts.values() for obj in team))
    removal.stop_playing(changes, originals)
    hiding.show_again(changes, list(hosts))
    hiding.hide(changes, originals)


def _left_by_joining(changes: Changes, lead: Any) -> list[Object]:
    """The skeletons of plants that were joined into this one: with no owner, and inside it."""
    if lead.type != "MESH":
        return []
    present = current.objects_in_scenes()
    orphans = [
        obj
        for obj in bpy.data.objects
        if records.role(obj) == Role.SKELETON
        and parenting.leader_of(obj) not in present
        and not skeletons.has_other_points(obj)
    ]
    if not orphans:
        return []
    points = attributes.positions(lead.data)
    margin, into = 0.01 * np.ptp(points, axis=0).max(), np.linalg.inv(np.array(lead.matrix_world))

    def is_inside(curve: Any) -> bool:
        own = skeletons.read_splines(curve, into @ np.array(curve.matrix_world)).points
        return bool(
            (own > points.min(axis=0) - margin).all() and (own < points.max(axis=0) + margin).all()
        )

    inside = list(filter(is_inside, orphans))
    changes.delete(
        curve.parent for curve in inside if curve.parent and not curve.parent.users_collection
    )
    return inside
