"""Which objects make up a plant, and what happens to those that it had before."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from ..settings import Values
from . import curves, removal
from .blender import current
from .blender.changes import Changes
from .store import records, state

LEAD_FIELDS = ("settings", "curve", "skeleton", "picked_roots", "built_with", "bound_with",
               "players", "bound_mesh", "bound_skeleton", "default_frames")  # fmt: skip


class Former:
    """The plants that objects were part of when a job began; the first passes on its settings."""

    def __init__(self, sources: list[Object]) -> None:
        plants = records.plants_of(sources)
        self.plant = plants[0] if plants else None
        self.lead = plants[0].lead if plants else None
        self.members = [obj for plant in plants for obj in plant.members]
        self._skeletons = [records.get(plant.lead, "skeleton") for plant in plants]

    def lead_fields(self) -> Values:
        """Copies, since a record's arrays would dangle once it is rewritten."""
        fields = {name: records.get(self.lead, name) for name in LEAD_FIELDS}
        return {name: v.to_list() if hasattr(v, "to_list") else v for name, v in fields.items()}

    def choose_lead(self, candidates: list[Any]) -> Object:
        """The lead so far, else one with no action, so that the keys show in the timeline."""
        if self.lead and self.lead in candidates:
            return self.lead
        active = current.layer().objects.active
        return min(candidates, key=lambda obj: (bool(obj.animation_data), obj != active))

    def regroup(
        self, changes: Changes, members: list[Object], fields: Values, values: Values
    ) -> None:
        """Make the members one plant, led by the first, and let go of all else."""
        lead, skeleton, staying = members[0], fields["skeleton"], set(members)
        if skeleton and skeleton.parent in (None, *members, *self.members):
            curves.hand_over(changes, skeleton, lead)
        players = [obj for obj in members[1:] if records.get(obj, "table")]
        listed = {str(index): obj for index, obj in enumerate(players)}
        records.update(changes, lead, **fields | {"players": listed or None})
        state.store_settings(changes, lead, values)
        for obj in members[1:]:
            records.update(changes, obj, lead=lead, **dict.fromkeys(LEAD_FIELDS))
        leaving = [obj for obj in self.members if obj not in staying]
        doomed = removal.with_originals(leaving)
        # Another plant's edited skeleton is the user's work, and stays as an ordinary curve.
        others = set(filter(records.in_scene, self._skeletons)) - set(self._skeletons[:1])
        edited = {curve for curve in others if curves.is_edited(curve)}
        changes.on_success(lambda: [curve.pop(records.KEY) for curve in edited])
        changes.on_success(lambda: removal.release(leaving, doomed))
        changes.on_success(lambda: removal.sweep(set(self._skeletons) - edited))


def settle(players: list[Object], originals: list[Object]) -> None:
    """Clear what objects had from another part that they played before."""
    for obj in players:
        removal.remove_baked(obj)
        removal.show_again(obj)
    for obj in originals:
        removal.stop_playing(obj)
    removal.sweep([])
