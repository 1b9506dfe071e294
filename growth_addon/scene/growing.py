"""The three steps of growing, applied to a scene."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ..core import anatomy as analysis
from ..core.bind import binding
from ..core.geometry.arrays import Floats
from ..core.skeletonize import splines
from ..errors import GrowthError
from ..settings import LIVE, Stage, Values
from . import curves
from .blender import attributes, current
from .blender.changes import Changes, select_only, temporarily
from .membership import Former, settle
from .playback import modifiers as playback
from .reading import GROUP_SETTINGS, Reading, read_plant
from .stand_ins import choosing as casting
from .stand_ins import copies as stand_ins
from .store import fingerprints, records, state, storing
from .store.records import Plant

OnProgress = Callable[[float], object]
_FRAMES = ("frame_start", "frame_end")
_MOST_STORED_ROOTS = 3000


@dataclass(frozen=True)
class _Study:
    cast: stand_ins.Cast
    reading: Reading
    plant: analysis.Anatomy


class Job:
    """One press of a button: some sources, the plants that they were part of, and new settings."""

    def __init__(
        self, changes: Changes, sources: list[Object], given: Values, on_progress: OnProgress
    ) -> None:
        self.changes, self.given, self.on_progress = changes, given, on_progress
        self.former = former = Former(sources)
        self.values = state.settings_of(former.plant) | given
        self.sources = [obj for obj in sources if obj.name != self.values["curve"]] or sources
        self.fields = former.lead_fields()
        self.skeleton: Any = records.in_scene(self.fields["skeleton"])
        self.was_animated = bool(former.lead and playback.modifier_of(former.lead))
        # Frames that the user never set go on following the scene's.
        untouched = [self.values[name] for name in _FRAMES] == self.fields["default_frames"]
        if (untouched or not former.plant) and given.keys().isdisjoint(_FRAMES):
            self.fields["default_frames"] = [current.scene().frame_start, current.scene().frame_end]
            self.values |= zip(_FRAMES, self.fields["default_frames"], strict=True)

    def has_edited_skeleton(self) -> bool:
        return bool(self.skeleton) and curves.is_edited(self.skeleton)

    def build_skeleton(self) -> Plant:
        """The skeleton alone. Stand-ins are needed only to read the plant, and go again."""
        with temporarily() as looking:
            study = self._study(looking, pick_roots=True)
            shown = {records.get(obj, "stand_in") or obj: None for obj in self.sources}
            present = set(current.scene().objects)
            members = [obj for obj in shown if obj in present] or self.sources
            lead = self.former.choose_lead(members)
            found = self._splines(study, lead)
            self._remember_roots(study, lead)
        self.skeleton = curves.write_skeleton(self.changes, found, lead)
        self.values["curve"] = ""
        if {*members, *self.sources} != set(self.former.members):
            self.fields["bound_with"] = self.fields["bound_mesh"] = None
        return self._enrol(lead, [*members, *self.sources])

    def bind(self, rebuild: bool, animate: bool) -> Plant:
        """The skeleton is built first if asked, missing or out of date, but never over edits."""
        changed = self.fields["built_with"] != state.stage_digest(self.values, Stage.SKELETON)
        study = self._study(self.changes, pick_roots=rebuild or changed)
        changed |= self.fields["bound_mesh"] not in (None, fingerprints.of_objects(study.cast))
        rebuild = (rebuild or changed or not self.skeleton) and not (
            self.values["curve"] or self.has_edited_skeleton()
        )
        lead = self.former.choose_lead(list(study.cast))
        players = [lead, *(obj for obj in study.cast if obj != lead)]
        self._remember_roots(study, lead)
        if rebuild:
            self.skeleton = curves.write_skeleton(self.changes, self._splines(study, lead), lead)
        kept = {obj for obj in players if records.lead_of(obj) == lead and records.is_lead(lead)}
        state.store_settings(self.changes, lead, self.values)
        curve = records.get(lead, "curve") or self.skeleton
        skeleton = self._read_skeleton(study, curve, lead)
        bound = binding.bind(study.plant, skeleton, np.radians(self.values["cone_angle"]))
        self.on_progress(0.85)

        storing.store_binding(self.changes, study.reading.bodies, bound, study.plant.frame)
        storing.store_delays(self.changes, players, self.values["delay_group"])
        self.fields["bound_with"] = state.stage_digest(self.values, Stage.SKELETON, Stage.BIND)
        self.fields["bound_mesh"] = fingerprints.of_objects(players)
        self.fields["bound_skeleton"] = state.skeleton_digest(curve)
        if animate or self.was_animated:
            self._animate(players, kept)
        originals = [obj for team in study.cast.values() for obj in team]
        plant = self._enrol(lead, players + originals)
        if originals:
            self.changes.keep_selection()
            stand_ins.hide_originals(self.changes, study.cast)
            select_only(players)
        self.changes.on_success(lambda: settle(players, originals))
        return plant

    def animate(self) -> Plant:
        if not self.former.plant or not state.is_bound(self.former.plant):
            raise GrowthError(
                f'"{self.sources[0].name}" is not bound to a skeleton. Press Bind first, or Grow.'
            )
        players = self.former.plant.players
        self._animate(players, set(players) if records.is_lead(players[0]) else set())
        storing.store_delays(self.changes, players, self.values["delay_group"])
        self.changes.on_success(lambda: settle(players, []))
        return self._enrol(players[0], self.former.members)

    def _animate(self, players: list[Object], kept: set[Object]) -> None:
        values = self.values
        if players[0] in kept and self.was_animated:
            # Controls that were not asked for stay as they are, and so do Progress keys taken away.
            names = {*self.given, *_FRAMES}
            if "frame_start" not in playback.controls(playback.modifier_of(players[0])):
                names = set(self.given) & {setting.name for setting in LIVE}
            values = {name: values[name] for name in names}
        playback.animate(self.changes, players, values, kept)

    def _study(self, changes: Changes, pick_roots: bool) -> _Study:
        groups = [self.values[name] for name in GROUP_SETTINGS if self.values[name]]
        if not (cast := casting.cast(changes, self.sources, groups)):
            raise GrowthError(
                f'"{self.sources[0].name}" has no faces. Give it a surface, or select '
                "another object."
            )
        self.on_progress(0.15)
        roots = None
        if self.former.lead and not pick_roots:
            picked = np.array(self.fields["picked_roots"] or []).reshape(-1, 3)
            roots = attributes.transformed(picked, np.array(self.former.lead.matrix_world))
        reading = read_plant(cast, self.values, roots)
        try:
            plant = analysis.analyse(reading.surface, reading.hints)
        except analysis.NothingToGrow:
            raise GrowthError(
                f'"{self.sources[0].name}" has nothing to grow: its faces have no size, '
                "or all stay put. Give it a surface, or mark less of it as static."
            ) from None
        self.fields["built_with"] = state.stage_digest(self.values, Stage.SKELETON)
        self.on_progress(0.5)
        return _Study(cast, reading, plant)

    def _splines(self, study: _Study, parent: Object) -> splines.Splines:
        found = splines.to_splines(study.plant.skeleton(self.values["prune"]))
        local = np.linalg.inv(study.reading.into @ np.array(parent.matrix_world))
        return _mapped(
            found, lambda points: attributes.transformed(study.plant.frame.outward(points), local)
        )

    def _remember_roots(self, study: _Study, lead: Object) -> None:
        """A later Bind must not depend on where the cursor or the selection is by then."""
        roots = study.reading.hints.roots
        local = np.linalg.inv(study.reading.into @ np.array(lead.matrix_world))
        roots = attributes.transformed(roots[:: len(roots) // _MOST_STORED_ROOTS + 1], local)
        self.fields["picked_roots"] = roots.ravel().tolist() or None

    def _read_skeleton(self, study: _Study, curve: Any, lead: Any) -> Any:
        matrix = curve.matrix_world
        if records.role(curve) and curve.parent:
            # A copy of a plant shares its skeleton, which then counts as standing in the copy.
            owner = curve.parent
            if (
                self.former.lead
                and curve == self.skeleton
                and owner not in (lead, *self.former.members)
            ):
                owner = self.former.lead
            matrix = owner.matrix_world @ curve.matrix_parent_inverse @ curve.matrix_basis
        found = curves.read_splines(curve, study.reading.into @ np.array(matrix))
        return splines.from_splines(_mapped(found, study.plant.frame.inward))

    def _enrol(self, lead: Object, members: list[Object]) -> Plant:
        members = list(dict.fromkeys([lead, *members]))
        self.former.regroup(
            self.changes, members, self.fields | {"skeleton": self.skeleton}, self.values
        )
        return Plant(lead)


def _mapped(found: splines.Splines, move: Callable[[Floats], Floats]) -> splines.Splines:
    return replace(found, points=move(found.points), roots=move(found.roots))
