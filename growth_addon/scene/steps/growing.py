"""The three steps of growing, applied to a scene."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.bind.levels import with_level
from ...core.bind.plantings import bind_planting
from ...core.parts.pieces import NothingToGrow
from ...core.planting import Planting, read_planting
from ...core.skeletonize import splines
from ...errors import GrowthError
from ...settings import Stage, Values
from ...work import Work
from ..binding import status, storing, tracking
from ..blender import attributes, current, parenting
from ..blender.changes import Changes, temporarily
from ..playback import material_copies, modifiers
from ..reading.hints import UserMarks
from ..reading.surfaces import Reading, read_plant
from ..stand_ins import choosing, hiding
from ..store import marks, records, skeletons, stack, stored_settings
from ..store.plants import Hosts, Plant, is_lead, lead_of, plants_of
from ..store.schema import Field, Group
from . import animating, housekeeping, recordings, succession
from .membership import Findings, PreviousPlants, swap_roles

_MOST_STORED_ROOTS = 3000


@dataclass(frozen=True)
class _Study:
    hosts: Hosts  # those with faces, the lead first
    reading: Reading
    planting: Planting


class Job:
    """One press of a button: some sources, the plants that they were part of, and new settings."""

    def __init__(
        self, changes: Changes, sources: list[Object], given: Values, keeps_roots: bool = False
    ) -> None:
        self.changes, self.given, self.keeps_roots = changes, given, keeps_roots
        for plant in plants_of(sources):
            recordings.check_unrigged(plant.lead)
        self.previous = previous = PreviousPlants(changes, sources)
        self.values = stored_settings.settings_of(previous.plant) | given
        self.sources = [obj for obj in sources if obj.name != self.values["curve"]] or sources
        self.found = Findings.of(previous.plant)
        self.was_animated = bool(previous.lead and stack.modifier_of(previous.lead))

    def has_edited_skeleton(self) -> bool:
        if not self.found.skeleton:
            return False
        bound = self.found.bound_mesh
        changed = bool(bound) and tracking.has_other_mesh(self.previous.lead, self.previous.hosts)
        return skeletons.is_edited(self.found.skeleton, changed)

    def build_skeleton(self) -> Work[Plant]:
        """The skeleton alone. New stand-ins are needed only to read the plant, and go again."""
        chosen = set(self.sources)
        hosts = {o: [e for e in team if e in chosen] for o, team in self.previous.hosts.items()}
        hosts = {obj: team for obj, team in hosts.items() if team or obj in chosen}
        taken = {obj for team in hosts.values() for obj in team}
        hosts |= {obj: [] for obj in self.sources if obj not in taken}
        lead = self.previous.choose_lead(list(hosts))
        with temporarily() as looking:
            study = yield from self._study(looking)
            found = self._splines(study, lead)
            self._remember_roots(study, lead)
        self.found.skeleton = skeletons.write_skeleton(self.changes, found, lead)
        self.values["curve"] = ""
        if {*hosts, *self.sources} != set(self.previous.members):
            self.found.bound_with = self.found.bound_mesh = None
        return self._enrol({lead: hosts[lead]} | hosts)

    def bind(self, rebuild: bool, animate: bool) -> Work[Plant]:
        """The skeleton is built first if asked, missing or out of date, but never over edits."""
        edited = self.has_edited_skeleton()
        rebuild = rebuild or not self.found.skeleton or self._is_outdated()
        recordings.unbake(self.changes, list(self.previous.hosts))
        material_copies.restore(self.changes, list(self.previous.hosts))
        study = yield from self._study(self.changes)
        hosts, lead = study.hosts, next(iter(study.hosts))
        rebuild |= self._remember_roots(study, lead)
        if edited:
            skeletons.keep_as_edited(self.changes, self.found.skeleton)
        elif rebuild and not self.values["curve"]:
            self.found.skeleton = skeletons.write_skeleton(
                self.changes, self._splines(study, lead), lead
            )
        kept = {obj for obj in hosts if is_lead(lead) and lead_of(obj) == lead}
        stored_settings.store(self.changes, lead, self.values, self.given)
        curve = records.get(lead, Field.CURVE) or self.found.skeleton
        drawn = self._read_splines(study, curve, lead)
        yield 0.55
        bound = bind_planting(study.planting, drawn, np.radians(self.values["cone_angle"]))
        self.found.auto_style = "DEVELOP" if bound.develops else "EXTEND"
        self.found.supports = study.planting.supports or None
        for level in study.reading.coarser:
            bound = with_level(bound, study.planting.positions, study.planting.frame, level)
        yield 0.85

        shares = sorted(study.reading.shares, key=lambda share: share.obj != lead)
        storing.store_binding(self.changes, shares, bound, study.planting.frame)
        self.changes.pass_selection({obj: host for host, team in hosts.items() for obj in team})
        former = None
        if (before := self.previous.lead) and is_lead(before) and before not in hosts:
            succession.pass_on_fields(self.changes, before, lead)
            former = stack.modifier_of(before, Group.GROWTH)
        swap_roles(self.changes, hosts)
        plant = self._enrol(hosts)
        for obj in filter(kept.__contains__, hosts):
            modifiers.renew(self.changes, obj, lead, self.values)
        if animate or self.was_animated:
            animating.animate(self.changes, plant, hosts, kept, self.values, self.given, former)
        tracking.remember_binding(self.changes, plant, hosts, self.values)
        housekeeping.tidy(self.changes, plant)
        return plant

    def animate(self) -> Plant:
        plant, hosts = self.previous.plant, self.previous.hosts
        if not plant or not status.is_bound(plant, hosts):
            raise GrowthError(
                f'"{self.sources[0].name}" is not bound to a skeleton. Press Bind first, or Grow.'
            )
        recordings.unbake(self.changes, list(hosts))
        kept = set(hosts) if is_lead(plant.lead) else set()
        self._enrol(hosts)
        animating.animate(self.changes, plant, hosts, kept, self.values, self.given)
        housekeeping.tidy(self.changes, plant)
        return plant

    def _is_outdated(self) -> bool:
        plant, built = self.previous.plant, self.found.built_with
        if stored_settings.have_changed(built, self.values, Stage.SKELETON):
            return True
        if not plant or not self.found.bound_mesh:
            return False
        others = set(self.sources) - set(self.previous.members)
        return (
            bool(others)
            or tracking.changes_since_bind(plant, self.previous.hosts, self.values).mesh
        )

    def _study(self, changes: Changes) -> Work[_Study]:
        hosts = choosing.choose_hosts(changes, self.sources, self.previous.hosts)
        # Blender does not work out where a hidden object stands.
        hidden = [obj for obj in hosts if not obj.visible_get()]
        if hidden or any(hosts.values()):
            with temporarily() as looking:
                hiding.reveal(looking, hidden)
                current.layer().update()
        yield 0.05
        user = UserMarks(
            marks.of_lead(self.previous.lead),
            np.array(self.found.picked_roots or []).reshape(-1, 3),
            np.array(self.previous.lead.matrix_world) if self.previous.lead else np.eye(4),
            self.keeps_roots,
        )
        if not (reading := read_plant(changes, hosts, self.values, user)):
            raise GrowthError(
                f'"{self.sources[0].name}" has no faces. Give it a surface, or select '
                "another object."
            )
        yield 0.15
        try:
            planting = read_planting(reading.surface, reading.hints)
        except NothingToGrow:
            raise GrowthError(
                f'"{self.sources[0].name}" has nothing to grow: its faces have no size, '
                "or all stay put. Give it a surface, or mark less of it as static."
            ) from None
        built = stored_settings.of_stages(self.values, Stage.SKELETON)
        self.found.built_with = json.dumps(built)
        yield 0.5
        with_faces = {share.obj: hosts[share.obj] for share in reading.shares}
        housekeeping.delete(changes, [o for o in hosts.keys() - with_faces.keys() if hosts[o]])
        finest = [share for share in reading.shares if share.vertices.stop <= len(planting.static)]
        growing = [share.obj for share in finest if not planting.static[share.vertices].all()]
        lead = self.previous.choose_lead(
            [self.previous.lead] if self.previous.lead in with_faces else growing
        )
        return _Study({lead: with_faces[lead]} | with_faces, reading, planting)

    def _splines(self, study: _Study, parent: Object) -> splines.Splines:
        found = study.planting.splines(self.values["prune"])
        local = np.linalg.inv(study.reading.into @ np.array(parent.matrix_world))
        return found.mapped(lambda points: attributes.transformed(points, local))

    def _remember_roots(self, study: _Study, lead: Object) -> bool:
        """Keep the places that were picked, and say whether they are new."""
        roots, before = study.reading.hints.roots, self.found.picked_roots or []
        local = np.linalg.inv(study.reading.into @ np.array(lead.matrix_world))
        roots = attributes.transformed(
            roots[:: len(roots) // _MOST_STORED_ROOTS + 1], local
        ).ravel()
        self.found.picked_roots = roots.tolist() or None
        return len(roots) != len(before) or not np.allclose(roots, before, atol=1e-5)

    def _read_splines(self, study: _Study, curve: Any, lead: Any) -> splines.Splines:
        matrix = curve.matrix_world
        if records.role(curve) and (owner := parenting.leader_of(curve)):
            # A copy of a plant shares its skeleton, which then counts as standing in the copy.
            previous = self.previous
            if (
                previous.lead
                and curve == self.found.skeleton
                and owner not in (lead, *previous.members)
            ):
                owner = previous.lead
            matrix = owner.matrix_world @ curve.matrix_parent_inverse @ curve.matrix_basis
        return skeletons.read_splines(curve, study.reading.into @ np.array(matrix))

    def _enrol(self, hosts: Hosts) -> Plant:
        lead = next(iter(hosts))
        self.previous.regroup(self.changes, hosts, self.found, self.values, self.given)
        return Plant(lead)
