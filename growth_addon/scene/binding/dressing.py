"""Have each object that shows a plant wear the right copies of its materials."""

from __future__ import annotations

from functools import partial
from typing import Any

import bpy

from ..blender import randoms
from ..blender.access import is_linked
from ..blender.changes import Changes
from ..playback import groups, material_copies, materials, modifiers
from ..playback.material_copies import Wardrobe
from ..playback.nodes import swap
from ..playback.nodes.swap import Swaps
from ..reading import copied_instances, inner_objects
from ..stand_ins import choosing, slots, views
from ..store import controls, records, stack, stored_settings
from ..store.plants import is_lead, lead_of
from ..store.schema import AGE, RECORD, REST, Field, Group, Input, Role
from . import shortfalls

# These hold a copy of the plant's mesh, whose own coordinates are no longer the plant's.
_DETACHED = (Role.BAKED, Role.POSES)


def worn_by(obj: Any) -> list[Any]:
    """The materials that an object shows, on its instances too; just None if there are none."""
    shown = [obj, *views.shown_by(obj)]
    sources = records.get(obj, Field.HELPERS, {}).get(Input.SOURCES)
    inside = {each.instance_collection for each in shown} | {sources}
    inside.update(*(materials.named_by_modifiers(each, "Collection") for each in shown))
    shown += filter(None, choosing.objects_read_by(obj))
    shown += (each for collection in inside for each in inner_objects.within(collection))
    worn = [slot.material for each in shown for slot in each.material_slots]
    worn += (
        material for each in shown for material in materials.named_by_modifiers(each, "Material")
    )
    return list(dict.fromkeys(worn)) or [None]


def is_tinted(obj: Any) -> bool:
    if records.role(obj) in _DETACHED:
        return bool(records.get(obj, Field.TINTED))
    lead = lead_of(obj)
    return is_lead(lead) and stored_settings.parsed(records.get(lead, Field.SETTINGS))["tint"]


def needs_ages(obj: Any) -> bool:
    return is_tinted(obj) or any(materials.reads_attribute(each, AGE) for each in worn_by(obj))


def held_for_materials(hosts: list[Any]) -> list[str]:
    """What a joined copy of some objects holds only because their materials read it."""
    worn = list({material for obj in hosts for material in worn_by(obj)})
    return sorted(materials.properties_read(worn) | materials.rarely_read(worn))


def _reads(worn: list[Any], space: str) -> bool:
    return any(materials.reads_any(material, (space,)) for material in worn)


def random_shown(host: Any) -> float:
    """That of the object which a host plays for."""
    shown, original = next(iter(views.shown_by(host)), host), records.get(host, Field.ORIGINAL)
    instanced = original and original != shown and original.instance_collection
    return randoms.in_collection(shown, original) if instanced else randoms.of_object(shown)


def reading_random(hosts: list[Any]) -> list[Any]:
    worn = {obj: worn_by(obj) for obj in hosts}
    reading = {m for m in set[Any]().union(*worn.values()) if materials.reads_any(m, ("Random",))}
    return [obj for obj in hosts if reading.intersection(worn[obj])]


def randoms_read(hosts: list[Any]) -> list[float]:
    """Those that their materials read. They change with the objects' names."""
    return sorted(map(random_shown, reading_random(hosts)))


def reading_undeformed(hosts: list[Any]) -> list[Any]:
    """Those whose materials read Generated coordinates that their finished shape does not give."""
    meshes = (obj for obj in hosts if obj.type == "MESH")
    shaped = (obj for obj in meshes if stack.deforms(obj) or stack.split(obj)[1])
    return [o for o in shaped if _reads(worn_by(o), "Generated")]


def texture_space(host: Any) -> tuple[Any, Any]:
    """The middle and half the size of the box that its Generated coordinates span."""
    data = next(iter(views.shown_by(host)), host).data
    half = getattr(data, "texspace_size", (1, 1, 1))
    return tuple(getattr(data, "texspace_location", (0, 0, 0))), tuple(each or 1 for each in half)


def _grows(obj: Any) -> bool:
    """By the record too, since a modifier that is on its way out is still there.

    One whose growth has been applied goes on wearing the copies, which must go on following.
    """
    bound = records.get(obj, Field.TABLE) or records.get(obj, Field.RIDES)
    return bool(bound and stack.modifier_of(obj, Group.GROWTH, Group.RIDER, Group.MATERIALS))


def _inherited_spaces(host: Any) -> tuple[str, ...]:
    if Input.SOURCES not in records.get(host, Field.HELPERS, {}):
        return ()
    shown = views.shown_by(host)
    redrawn = not all(map(copied_instances.keeps_randoms, shown))
    own = any(map(copied_instances.values_read, shown))
    return (materials.INSTANCER, *["Random"] * redrawn, *["Property", "Object Index"] * own)


def reads_stored_randoms(host: Any) -> bool:
    """Whether its copied instances go by the numbers that Bind has stored."""
    spaces = (*materials.COORDINATES, *_inherited_spaces(host))
    reading = (each for each in worn_by(host) if materials.reads_any(each, ("Random",)))
    return any(material_copies.needs_copy(each, is_tinted(host), spaces) for each in reading)


def _swaps_for(obj: Any, worn: list[Any], wardrobe: Wardrobe, tinted: bool) -> Swaps:
    detached = records.role(obj) in _DETACHED
    chosen = tuple(slots.chosen_on(obj).items()) if records.role(obj) == Role.VIEW else ()
    bare = not any(len(each.material_slots) for each in views.shown_by(obj))
    if not (detached or _grows(obj)):
        return Swaps(chosen, bare=bare)
    spaces = materials.OWN_SPACES if detached else materials.COORDINATES
    random = None
    if records.get(obj, Field.ORIGINAL) and _reads(worn, "Random"):
        spaces, random = (*spaces, "Random"), random_shown(obj)
    # Nodes show instances of their own in place of those on particles, vertices and faces.
    inherited = _inherited_spaces(obj) if not detached else ()
    spaces = (*spaces, *inherited)
    always = detached or (not tinted and any(_reads(worn, each) for each in inherited))
    box = middle = None
    # Blender's own are right under shape keys, which is all that moves a plant baked in place.
    plays = getattr(stack.modifier_of(obj), "show_render", False)
    by_nodes = not detached and (plays or not stack.baked_keys(obj))
    if by_nodes and _reads(worn, "Generated"):
        middle, box = (tuple(round(n, 6) for n in each) for each in texture_space(obj))
        middle = middle if any(map(stack.is_deformed, views.shown_by(obj))) else None
    own = {i: slot.material for i, slot in enumerate(obj.material_slots) if slot.link == "OBJECT"}
    own |= {0: None} if bare and worn == [None] else {}
    sought = wardrobe.looked_for.get(obj, ())
    left = tuple(m for m in worn if m in sought and material_copies.needs_copy(m, tinted, spaces))
    by_material, by_slot = (
        tuple(
            (key, copy)
            for key, material in pairs
            if material not in left and (copy := wardrobe.copy_for(material, tinted, spaces))
        )
        for pairs in (zip(worn, worn, strict=True), own.items())
    )
    spared = bool(by_material and not detached and inner_objects.with_own_looks(obj))
    return Swaps(
        chosen, by_material, by_slot, bare, tinted, always, random, box, middle, spared, left
    )


def _is_dressed(obj: Any, swaps: Swaps, worn: list[Any]) -> bool:
    modifier = stack.modifier_of(obj, Group.MATERIALS)
    if not modifier:
        return not swaps
    return not _comes_before_growth(obj, modifier) and swaps.are_made_by(modifier.node_group, worn)


def _comes_before_growth(obj: Any, modifier: Any) -> bool:
    """As when Bind has moved that past a new modifier. It then finds nothing that has grown."""
    order, growth = list(obj.modifiers), stack.modifier_of(obj)
    return bool(growth) and order.index(modifier) < order.index(growth)


def _stale_slots(objects: list[Any]) -> list[Any]:
    """Converting a plant to a mesh leaves copies in its slots, as did an earlier release's rigs."""
    if not any(map(material_copies.is_copy, bpy.data.materials)):
        return []
    every = [
        s for obj in objects for s in obj.material_slots if material_copies.is_copy(s.material)
    ]
    copies = {slot.material for slot in every if not slot.material.library}
    stale = {copy for copy in copies if not material_copies.is_current(copy)}
    return [slot for slot in every if slot.material in stale or material_copies.lacks_ages(slot)]


def _wearers(objects: list[Any]) -> list[Any]:
    def wears(obj: Any) -> bool:
        # A recording of format 2 has its copies in its slots, and lacks the stored coordinates.
        detached = records.role(obj) in _DETACHED and records.get(obj, Field.TINTED) is not None
        return detached or records.role(obj) == Role.VIEW or _grows(obj)

    # The nodes of format 1 store nothing for a copy to read.
    return [obj for obj in objects if RECORD in obj and records.format_of(obj) > 1 and wears(obj)]


def _tints(objects: list[Any]) -> dict[Any, bool]:
    """A plant may have thousands of objects, and its settings are read once for them all."""
    known: dict[Any, bool] = {}
    keys = {obj: obj if records.role(obj) in _DETACHED else lead_of(obj) for obj in objects}
    for obj, key in keys.items():
        if key not in known:
            known[key] = is_tinted(obj)
    return {obj: known[key] for obj, key in keys.items()}


def _editable(objects: list[Any]) -> list[Any]:
    return [obj for obj in objects if not is_linked(obj)]


def is_behind(objects: list[Any]) -> bool:
    objects, wardrobe = _editable(objects), Wardrobe(None)
    for obj, tinted in _tints(_wearers(objects)).items():
        worn = worn_by(obj)
        if not _is_dressed(obj, _swaps_for(obj, worn, wardrobe, tinted), worn):
            return True
        if records.role(obj) == Role.VIEW and slots.are_behind(obj):
            return True
    return bool(_stale_slots(objects))


def wear_outdated_links(objects: list[Any]) -> bool:
    """Only the file that a linked object comes from can make new copies for it."""
    worn = (stack.modifier_of(obj, Group.MATERIALS) for obj in objects if is_linked(obj))
    nodes = (node for group in {m.node_group for m in worn if m} for node in group.nodes)
    named = {s.default_value for node in nodes for s in node.inputs if s.type == "MATERIAL"}
    return any(map(material_copies.is_outdated_link, named))


def dress(changes: Changes, objects: list[Any]) -> None:
    """Nothing changes on those that are as they should be."""
    objects = [obj for obj in _editable(objects) if not changes.is_doomed(obj)]
    material_copies.hand_over_taken(changes)
    wardrobe, built, stale = Wardrobe(changes), dict[Swaps, Any](), _stale_slots(objects)
    for slot in stale:
        if material_copies.is_copy(copy := slot.material):
            # In doubt, an old rig or field follows the original, and the copy is kept beside it.
            known = records.get(copy, Field.AS_MADE) or not records.role(slot.id_data)
            if not (known and material_copies.hand_over_if_theirs(changes, copy)):
                changes.set(slot, "material", wardrobe.replacement_for(slot))
    changed = bool(stale)
    for obj, tinted in _tints(_wearers(objects)).items():
        if records.role(obj) == Role.VIEW:
            slots.mirror(changes, obj)
        swaps = _swaps_for(obj, worn := worn_by(obj), wardrobe, tinted)
        for warning in shortfalls.of_swaps(obj, swaps, worn, wardrobe):
            changes.tell_once(warning)
        if not _is_dressed(obj, swaps, worn):
            _put_on(changes, obj, swaps, built)
            changed = True
    if changed:
        material_copies.delete_unused(changes)


def _put_on(changes: Changes, obj: Any, swaps: Swaps, built: dict[Swaps, Any]) -> None:
    modifier = stack.modifier_of(obj, Group.MATERIALS)
    if modifier and not swaps and not has_ages(obj):
        modifiers.remove(changes, obj, modifier)
        return
    if swaps not in built:
        built[swaps] = groups.new(changes, Group.MATERIALS, partial(swap.build, swaps))
    if modifier:
        changes.set(modifier, "node_group", built[swaps])
        if _comes_before_growth(obj, modifier):
            modifiers.place_after(changes, obj, modifier, stack.modifier_of(obj))
    else:
        _add_modifier(changes, obj, built[swaps])


def _add_modifier(changes: Changes, obj: Any, group: Any) -> Any:
    modifier = changes.new_modifier(obj, Group.MATERIALS, "NODES")
    modifier.node_group = group
    before = stack.modifier_of(obj) or next(reversed(stack.split(obj)[0]), None)
    modifiers.place_after(changes, obj, modifier, before)
    return modifier


def has_ages(obj: Any) -> bool:
    """Whether a recording plays the ages of its vertices."""
    modifier = stack.modifier_of(obj, Group.MATERIALS)
    return bool(modifier) and controls.is_keyed(modifier, Input.LAG)


def modifier_for_ages(changes: Changes, obj: Any) -> Any:
    """Today's modifier, which an object that needs no copies does not have yet."""
    swaps = _swaps_for(obj, worn_by(obj), Wardrobe(changes), is_tinted(obj))
    group = groups.new(changes, Group.MATERIALS, partial(swap.build, swaps))
    if modifier := stack.modifier_of(obj, Group.MATERIALS):
        changes.set(modifier, "node_group", group)
    return modifier or _add_modifier(changes, obj, group)


def dress_all(changes: Changes) -> None:
    dress(changes, objects := [obj for obj in bpy.data.objects if obj.users])
    _tell_of_overrides(changes, objects)


def _tell_of_overrides(changes: Changes, objects: list[Any]) -> None:
    layers = (layer for scene in bpy.data.scenes for layer in scene.view_layers)
    for material in filter(None, {layer.material_override for layer in layers}):
        if materials.reads_any(material, materials.COORDINATES) and _wearers(objects):
            changes.tell_once(
                f'No copy can take the place of "{material.name}", a material override, so its '
                f'textures slide on plants. Have it read the attribute "{REST}".'
            )
