"""The plants that records make up."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.parts.kinds import Kind
from ..blender import attributes, current, parenting
from . import controls, records, stack
from .schema import AREA, BRANCH, PARENT, PLANT, ROW_KIND, Field, Group, Input, Role

# Each object that holds the growth, with the originals that it stands in for, if any.
Hosts = dict[Any, list[Any]]


def is_lead(obj: Object | None) -> bool:
    return records.get(obj, Field.SETTINGS) is not None


def lead_of(obj: Any) -> Any:
    """The object that holds the settings and controls of the plant that `obj` is part of.

    What has lost its lead, or was copied without it, is a plant by itself.
    """
    if records.role(obj) in (Role.SKELETON, Role.BAKED, Role.RIG):
        lead = lead_of(parenting.leader_of(obj))
        return lead if lead and _is_named_by(Plant(lead), obj) else None
    if obj is None or is_lead(obj):
        return obj
    lead, table = records.get(obj, Field.LEAD), records.get(obj, Field.TABLE)
    if is_lead(lead) and (not table or obj in records.get(lead, Field.PLAYERS, {}).values()):
        return lead
    alone = table or records.get(obj, Field.RIDES) or records.get(obj, Field.HIDDEN_BEFORE)
    return obj if alone else None


def _is_named_by(plant: Plant, obj: Object) -> bool:
    """A duplicate of a skeleton, a baked copy or a rig has the same parent, but is the artist's."""
    if records.role(obj) == Role.SKELETON:
        return obj in (plant.built_skeleton, plant.skeleton)
    named = (records.get(plant.lead, field) for field in (Field.RIG, Field.BAKED_COPY))
    return obj in named or obj in plant.players


def is_stand_in(obj: Object) -> bool:
    return records.role(obj) in (Role.VIEW, Role.SNAPSHOT)


@dataclass(frozen=True)
class Plant:
    """A handle on a plant in the scene. It holds no state beyond its lead object."""

    lead: Any

    @property
    def members(self) -> list[Any]:
        """The user's objects and their stand-ins, the lead first."""
        present = current.objects_in_scenes()
        others = [obj for obj in present if records.get(obj, Field.LEAD) == self.lead]
        return [self.lead, *(obj for obj in others if lead_of(obj) == self.lead)]

    @property
    def lingering(self) -> list[Any]:
        """Members that were deleted or joined to others, and are in the file until it is saved."""
        absent = set(bpy.data.objects) - set(current.objects_in_scenes())
        own = (obj for obj in absent if records.get(obj, Field.LEAD) == self.lead)
        return [
            obj for obj in own if all(map(records.role, obj.users_collection)) and not obj.library
        ]

    @property
    def hosts(self) -> Hosts:
        members, present = self.members, current.objects_in_scenes()
        stand_ins = {obj: records.get(obj, Field.STAND_IN) for obj in members if obj in present}
        hosts: Hosts = {obj: [] for obj, other in stand_ins.items() if other not in present}
        for obj, stand_in in stand_ins.items():
            if stand_in in hosts:
                hosts[stand_in].append(obj)
        # An instanced collection has a stand-in for each of its objects, and names only one.
        for obj, originals in hosts.items():
            if not originals and (original := records.get(obj, Field.ORIGINAL)) in stand_ins:
                originals.append(original)
        return hosts

    @property
    def players(self) -> list[Any]:
        """The objects that show the growth."""
        own = (records.in_scene(records.get(obj, Field.BAKED_COPY)) or obj for obj in self.hosts)
        return list(dict.fromkeys(own))

    @property
    def skeleton(self) -> Any:
        """The curve that the plant is bound to: the user's own, or else the one built for it."""
        curves = records.get(self.lead, Field.CURVE), self.built_skeleton
        return next(filter(records.in_scene, curves), None)

    @property
    def built_skeleton(self) -> Any:
        """The one that the record names; or, if undo has lost that pointer, the lead's child."""
        if named := records.get(self.lead, Field.SKELETON):
            return named
        children = (obj for obj in self.lead.children if records.role(obj) == Role.SKELETON)
        return next(children, None)

    @property
    def table(self) -> Any:
        """The mesh that holds the lead's table, or None before the first Bind."""
        table = records.get(self.lead, Field.TABLE)
        return table and table.data

    @property
    def rendered_table(self) -> Any:
        """The object that holds the table by which the lead is rendered."""
        rendered = records.get(self.lead, Field.HELPERS, {}).get(Input.RENDER_TABLE)
        return rendered or records.get(self.lead, Field.TABLE)

    @property
    def rig(self) -> Any:
        """The armature that Make Rig has made, if any."""
        return records.in_scene(records.get(self.lead, Field.RIG))

    @property
    def style(self) -> str:
        """The style that plays, which is never AUTO."""
        modifier = stack.modifier_of(self.lead, Group.GROWTH)
        return controls.style_of(modifier) if modifier else controls.auto_style(self.lead)

    @property
    def parts(self) -> dict[str, int]:
        """How many roots it has, and parts of each kind."""
        if not (table := self.table) or ROW_KIND not in table.attributes:
            return {}
        parents, branches = (attributes.read(table, name) for name in (PARENT, BRANCH))
        firsts = np.unique(branches, return_index=True)[1]
        kinds = attributes.read(table, ROW_KIND)
        stems = kinds == Kind.STEM
        carrying = stems[parents[~stems & (parents >= 0)]].any()
        if not (
            carrying
            or stems.all()
            or (attributes.read_or_zeros(table, AREA, len(stems))[stems] > 1e-6).any()
        ):
            firsts = firsts[~stems[firsts]]  # with no stems, the skeleton is only a stand-in
        counts = np.bincount(kinds[firsts], minlength=len(Kind))
        counts[Kind.SUPPORT] = records.get(self.lead, Field.SUPPORTS, 0)
        roots = firsts[parents[firsts] < 0]
        petals = kinds[roots] == Kind.PETAL  # those of one bloom share their foot
        feet = np.unique(attributes.positions(table)[roots[petals]], axis=0)
        return {"root": int((~petals).sum()) + len(feet)} | {
            kind.name.lower(): int(counts[kind]) for kind in Kind
        }

    @property
    def count(self) -> int:
        """How many plants were found in it. Each is read and timed by itself."""
        return int(attributes.read_or_zeros(self.table, PLANT, 1).max()) + 1 if self.table else 0

    @property
    def vertex_count(self) -> int:
        return sum(map(_vertex_count, self.hosts))


def _vertex_count(host: Any) -> int:
    own = len(host.data.vertices) if host.type == "MESH" else 0
    return records.get(host, Field.VERTEX_COUNT, own)


def plants_of(objects: Iterable[Object]) -> list[Plant]:
    leads: dict[Object, None] = {}
    for obj in objects:
        records.check_format(obj)
        if lead := lead_of(obj):
            leads[lead] = None
    for lead in leads:
        records.check_format(lead)
    return [Plant(lead) for lead in leads]
