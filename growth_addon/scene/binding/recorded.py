"""Whether a bake or a rig still shows what the live growth would."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

from bpy.types import FCurve, Mesh, Object

from ..blender import current
from ..blender.changes import Changes
from ..playback.modifiers import is_stretched
from ..stand_ins import hiding, looks
from ..store import baked_keys, controls, derived, keyframes, records, stack
from ..store.plants import Plant, is_lead, lead_of
from ..store.schema import CONTROLS, RECORD, Field, Group
from ..store.stored_settings import settings_of
from . import dressing, tracking
from .shaping import Shaping

# Kinds of modifier and of node.
_TIMED = ("WAVE", "OCEAN", "CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "MESH_CACHE",
          "MESH_SEQUENCE_CACHE", "INPUT_SCENE_TIME", "SIMULATION_OUTPUT")  # fmt: skip


def is_baked(plant: Plant) -> bool:
    lead = plant.lead
    return bool(stack.baked_keys(lead) or records.in_scene(records.get(lead, Field.BAKED_COPY)))


def outlasts_growth(lead: Any) -> bool:
    """Whether the plant may move outside the frames of the keys on Progress and the clocks."""
    if not (modifier := stack.modifier_of(lead)):
        return False
    timed = controls.timed_paths(modifier)
    others = (setting.label for name, setting in CONTROLS.items() if name not in timed)
    return (
        bool(controls.value_of(modifier, CONTROLS["wind_strength"]))
        or any(keyframes.runs_on(lead, path) for path in timed.values())
        or any(controls.is_keyed(modifier, label) for label in others)
    )


def _goes_by_time(block: Any) -> bool:
    """Whether it changes from frame to frame with no keys."""
    parts = (*getattr(block, "modifiers", ()), *getattr(block, "nodes", ()))
    return any(each.type in _TIMED for each in parts)


class _Motion(Shaping):
    """All that a recording of a plant holds a copy of."""

    counted_modifiers = (Group.GROWTH,)

    def __init__(self, plant: Plant, named: Iterable[Any]) -> None:
        hosts, scene = list(plant.hosts), next(iter(plant.lead.users_scene), current.scene())
        # Keys in the plant's own objects leave their paint, materials and looks as live as ever.
        self._in_place = {obj for obj in hosts if not records.get(obj, Field.BAKED_COPY)}
        self._own_meshes = {obj.data for obj in self._in_place}
        self._is_timed = False  # whether any of the artist's own data goes by the frame
        super().__init__(plant, named)
        self.note("delay", "", tracking.delay_digest(plant.hosts, settings_of(plant)))
        copied = list(self.hosts - self._in_place)
        self.note_blocks("rendered", hiding.rendered(copied) or copied)
        self.note_blocks(
            "instanced off", [o for o in copied if records.get(o, Field.INSTANCED_OFF)]
        )
        joined = hosts if records.get(plant.lead, Field.RIG) else []
        reshaped = list(filter(is_stretched, copied))
        self.note("held", "", dressing.held_for_materials(joined or reshaped))
        self.note_shading(copied)
        self.note("skins", "", [len(each) for each in looks.grouped(joined)])
        # What goes on after the growth was recorded as far as the scene went.
        span = ((self._is_timed and not joined) or outlasts_growth(plant.lead)) and (
            scene.frame_start,
            scene.frame_end,
            scene.render.fps,
        )
        self.note("rate", "", span and round(scene.render.fps_base, 5))
        self.note("frames", "", span)
        self.note("stretch", "", span and scene.render.frame_map_old / scene.render.frame_map_new)

    def note_animation(self, block: Any, curves: list[Any]) -> None:
        own = stack.own_paths(block)
        theirs = (curve for curve in curves if not curve.data_path.startswith(own))
        self._is_timed |= not all(map(self.ignores, theirs)) or _goes_by_time(block)
        super().note_animation(block, curves)

    def skips(self, struct: Any, name: str) -> bool:
        if isinstance(struct, Mesh) and struct in self._own_meshes:
            return name in ("attributes", "materials")
        if isinstance(struct, Object) and derived.is_transform(name):
            return self.places_the_plant(struct)  # a recording is carried by its plant
        if isinstance(struct, Object) and struct in self._in_place:
            weighted = name == "vertex_groups" and stack.split(struct)[0]
            return not (weighted or name.startswith(("modifiers", "data")))
        return super().skips(struct, name)

    def ignores(self, item: Any) -> bool:
        if isinstance(item, FCurve) and not item.data_path.startswith("modifiers"):
            moves = derived.is_transform(item.data_path)
            carries = self.block in self.carriers and moves
            if (carries or self.block in self._in_place) and not (moves and self.travels):
                return True
        # On the plant's own objects, what comes after the growth goes on running.
        if self.block in self._in_place and item in stack.split(self.block)[1]:
            return True
        return super().ignores(item)


def remember(changes: Changes, plant: Plant) -> None:
    derived.remember(changes, plant.lead, Field.RECORDED_FROM, partial(_Motion, plant))
    for obj in plant.hosts:
        if stack.baked_keys(obj) and not records.get(obj.data.shape_keys, Field.OFFSETS):
            baked_keys.mark_untouched(changes, obj, stack.baked_keys(obj))


def is_outdated(plant: Plant) -> bool:
    ageless = any(dressing.needs_ages(o) and not dressing.has_ages(o) for o in plant.players)
    return ageless or derived.has_changed(plant.lead, Field.RECORDED_FROM, partial(_Motion, plant))


def unused_work(plant: Plant) -> list[str]:
    """A warning for a field or an export, which start again from the live plant."""
    made = filter(None, (plant.rig, *(obj for obj in plant.players if obj not in plant.hosts)))
    touched = [obj for obj in made if derived.is_touched(obj)]
    touched += [obj for obj in plant.hosts if stack.baked_keys(obj) and baked_keys.are_touched(obj)]
    return [
        f'Your changes to the rig or the bake on "{obj.name}" are left out, since this is made '
        "from the live plant. Blender's own exporters write them."
        for obj in touched[:1]
    ]


def leads_of_lost(objects: Iterable[Any]) -> set[Any]:
    """The leads of those that are still hidden or switched off for a recording that is deleted."""
    objects = [obj for obj in objects if RECORD in obj]
    # Keys that were applied have changed the mesh, and that is a shape which the artist wants.
    bare = filter(is_lead, map(lead_of, filter(stack.has_lost_keys, objects)))
    keyless = {lead for lead in set(bare) if not tracking.has_other_mesh(lead, Plant(lead).hosts)}
    hidden = [obj for obj in objects if records.get(obj, Field.HIDDEN_BEFORE)]
    present = current.objects_in_scenes() if hidden else {}

    def is_lost(obj: Any) -> bool:
        plays = records.get(obj, Field.TABLE) or records.get(obj, Field.RIDES)
        needed = [Field.BAKED_COPY, *[Field.RIG] * records.has(obj, Field.RIG)]
        return bool(plays) and any(records.get(obj, field) not in present for field in needed)

    return keyless.union(map(lead_of, filter(is_lost, hidden)))
