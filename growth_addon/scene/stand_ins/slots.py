"""A view's material slots mirror its originals', until the artist picks other materials in them."""

from __future__ import annotations

from typing import Any

from ..blender.changes import Changes
from ..store import records
from ..store.schema import Field
from . import views

_COUNT = "count"


def _of_originals(view: Any) -> list[Any]:
    shown = views.shown_by(view)
    materials = [slot.material for obj in shown for slot in obj.material_slots]
    return materials if len(shown) == 1 else list(dict.fromkeys(materials))


def _as_mirrored(view: Any) -> list[Any]:
    """A view of format 2 has no such record, and nothing is taken to be picked on it."""
    if not (stored := records.get(view, Field.MIRRORED_SLOTS)):
        return [slot.material for slot in view.material_slots]
    return [stored.get(str(place)) for place in range(stored[_COUNT])]


def chosen_on(view: Any) -> dict[Any, Any]:
    """For each material of the originals, the one that the artist has put in its place."""
    mirrored, now = _as_mirrored(view) or [None], [slot.material for slot in view.material_slots]
    # Once a slot has been removed, the others no longer line up.
    pairs = zip(mirrored, now, strict=False) if len(now) >= len(mirrored) else ()
    return {old: new for old, new in pairs if new and new != old}


def are_behind(view: Any) -> bool:
    known = records.get(view, Field.MIRRORED_SLOTS)
    return bool(known) and _of_originals(view) != _as_mirrored(view)


def mirror(changes: Changes, view: Any) -> None:
    wanted, chosen = _of_originals(view), chosen_on(view)
    shown, stored = views.shown_by(view), records.get(view, Field.MIRRORED_SLOTS)
    links = [slot.link for slot in shown[0].material_slots] if len(shown) == 1 else []
    if stored and wanted == _as_mirrored(view) and len(view.material_slots) >= len(wanted):
        return
    # A pick stays in its slot when the original there gets another material.
    for old, new in zip(_as_mirrored(view), wanted, strict=False) if len(shown) == 1 else ():
        if old in chosen and old not in wanted:
            chosen.setdefault(new, chosen[old])
    while len(view.material_slots) < len(wanted):
        view.data.materials.append(None)
        changes.on_failure(view.data.materials.pop)
    for place, (slot, material) in enumerate(zip(view.material_slots, wanted, strict=False)):
        changes.set(slot, "link", links[place] if links else "DATA")
        changes.set(slot, "material", chosen.get(material, material))
    # A slot that the originals have lost would pass for one that the artist has added.
    surplus = zip(
        view.material_slots[len(wanted) :], _as_mirrored(view)[len(wanted) :], strict=False
    )
    for slot, material in surplus:
        if slot.material == material:
            changes.set(slot, "material", None)
    for pick in set(chosen.values()) - {slot.material for slot in view.material_slots}:
        changes.set(pick, "use_fake_user", True)
        changes.tell(f'What "{pick.name}" replaced on "{view.name}" is gone. It stays in the file.')
    now = {str(place): material for place, material in enumerate(wanted) if material}
    fields = {Field.MIRRORED_SLOTS: now | {_COUNT: len(wanted)}}
    records.replace(changes, view, records.fields_of(view) | fields)
