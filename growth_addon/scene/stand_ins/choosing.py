"""Decide which objects hold the growth themselves, and which need a stand-in.

An object that grows in place renders as it did by construction, so that is the rule. A stand-in
plays only where a modifier cannot be added, would disturb another object, or would be too slow.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from statistics import median
from typing import Any

from ...errors import GrowthError
from ..blender import current, levels, visibility
from ..blender.changes import Changes
from ..playback import materials, selections
from ..store import derived, records, stack
from ..store.plants import Hosts
from ..store.schema import Field, Role
from . import hiding, homes, likeness, looks, moves, schedules, slots, snapshots, views

SMALLEST_TEAM = 200  # below this, a modifier on each object plays fast enough
MOST_POSING = 8  # the largest objects in place work out the pose themselves
_OUTSTANDING = 3  # times the median size: so large an object stays in place, even in a crowd
_MOST_OPENED = 8  # instanced collections, and objects in each, that get a view apiece
_WITH_SURFACE = ("MESH", "CURVE", "FONT", "SURFACE", "META")
_UNSEEN = ("EMPTY", "ARMATURE", "LATTICE", "CAMERA", "SPEAKER")
_ONLY_PLACES = ("mirror_object", "offset_object", "origin", "object_from", "object_to")


def can_grow(obj: Any) -> bool:
    own = records.role(obj) in ("", Role.VIEW, Role.SNAPSHOT)
    return own and (obj.type in _WITH_SURFACE or _instanced(obj) is not None)


def _instanced(obj: Any) -> Any:
    return obj.instance_collection if obj.instance_type == "COLLECTION" else None


def without_prototypes(sources: list[Any]) -> list[Any]:
    """Less colliders, and those that others instance: growing one would change each instance."""
    chosen, prototypes = set(sources), set(filter(levels.is_collider, sources))
    for obj in sources:
        collections = [_instanced(obj)]
        for settings in (system.settings for system in obj.particle_systems):
            prototypes.add(settings.instance_object if settings.render_type == "OBJECT" else None)
            collections += [settings.instance_collection] * (settings.render_type == "COLLECTION")
        prototypes.update(*(each.all_objects for each in collections if each))
        if obj.parent in chosen and obj.parent.instance_type in ("VERTS", "FACES"):
            prototypes.add(obj)
    return [obj for obj in sources if obj not in prototypes] or sources


def by_size(objects: list[Any]) -> list[Any]:
    return sorted(objects, key=lambda obj: -obj.dimensions.length)


def choose_hosts(changes: Changes, sources: list[Any], former: Hosts) -> Hosts:
    """Stand-ins among the `former` hosts are kept, with their places, keys and modifiers."""
    _check_duplicates(sources)
    # Only nodes that read a collection make the difference, and thousands take long to compare.
    teams = map(views.members_of, former) if former and selections.readers() else ()
    looks.follow(changes, former, released=not all(map(renders_alike, teams)))
    hosts = snapshots.refreshed(changes, sources, former)
    taken = {obj for originals in hosts.values() for obj in originals}
    sources = [obj for obj in sources if obj not in taken]
    collections, here = cache(records.collections_by_object), (current.scene().collection,)
    alone, teams = _sorted_out(sources, former)

    existing = {
        (originals[0], views.shown_by(view)[0]): view
        for view, originals in former.items()
        if originals and records.get(view, Field.ORIGINAL)
    }
    for original, source in alone:
        view = existing.get((original, source))
        hosts[
            view or views.of_one(changes, original, source, collections().get(original, here))
        ] = [original]
    team_views = {o: v for v, team in former.items() if views.members_of(v) for o in team}
    # Where a team has split, most of it keeps the stand-in and the work that is on that.
    for team in sorted(teams, key=len, reverse=True):
        view = next((team_views[o] for o in team if team_views.get(o) not in (None, *hosts)), None)
        hosts[views.of_team(changes, team, collections().get(team[0], here), view)] = team
    for obj in hosts:
        if records.role(obj) == Role.VIEW:
            _tell_of_leavers(changes, obj, set(former.get(obj, ())) - set(hosts[obj]), sources)
            slots.mirror(changes, obj)
            views.follow_collection(changes, obj)
        if obj not in former:
            derived.mark_untouched(changes, obj)
    looks.follow(changes, hosts)
    taken = {obj for originals in hosts.values() for obj in originals}
    return {obj: [] for obj in sources if obj not in taken} | hosts


def _check_duplicates(sources: list[Any]) -> None:
    """A duplicate of a view has no originals of its own, and so cannot be split."""
    for view in filter(records.role, sources):
        if not renders_alike(views.members_of(view)):
            raise GrowthError(
                f'"{view.name}" shows the objects of another plant, which can no longer share it. '
                "Press Bind on that plant and duplicate it again, or undo the change."
            )


def _tell_of_leavers(changes: Changes, view: Any, leavers: set[Any], sources: list[Any]) -> None:
    if not (names := sorted(obj.name for obj in leavers.intersection(sources))):
        return
    if derived.is_touched(view) or slots.chosen_on(view) or moves.is_moved(view):
        changes.tell(
            f'"{view.name}" no longer shows "{names[0]}"{" and others" * (len(names) > 1)}. '
            "What you changed on it does not reach those."
        )


class _Sharing:
    """Which objects one stand-in can show."""

    def __init__(self) -> None:
        self._homes, self._reads_its_object = homes.Collections(), cache(materials.reads_its_object)

    def can_join(self, obj: Any) -> bool:
        return obj.type == "EMPTY" or likeness.can_join(obj, self._reads_its_object)

    def key_of(self, obj: Any) -> tuple[Any, ...]:
        inside = list(filter(can_grow, getattr(_instanced(obj), "all_objects", ())))
        # An instance takes its colour and its properties from the object that shows it.
        read_off = any(map(self._reads_its_object, materials.materials_of(inside)))
        own = str(likeness.looks_of(obj)) if read_off else ""
        shown = frozenset(self._homes.of(obj).items()), hiding.own_switch(obj)
        return *shown, getattr(_instanced(obj), "hide_render", False), own, *likeness.team_key(obj)


def renders_alike(team: list[Any]) -> bool:
    """Whether objects that share a stand-in could still be given one."""
    sharing = _Sharing()
    return all(map(sharing.can_join, team)) and len(set(map(sharing.key_of, team))) <= 1


def _sorted_out(sources: list[Any], former: Hosts) -> tuple[list[tuple[Any, Any]], list[list[Any]]]:
    """Originals that need a view each, with the object to show; and teams that share one."""
    read = {other for obj in sources for other in objects_read_by(obj) if other != obj}
    empties = [obj for obj in sources if _instanced(obj)]
    viewed = {obj for originals in former.values() for obj in originals}
    crowded = len(sources) >= SMALLEST_TEAM or bool(viewed)
    largest = _outstanding(sources, viewed)
    sharing = _Sharing()
    alone, teams = list[tuple[Any, Any]](), dict[Any, list[Any]]()
    for obj in sources:
        every = getattr(_instanced(obj), "all_objects", ())
        inside = list(filter(can_grow, every))
        # A view for each would leave out lamps, hair and drawings. A team's view keeps them.
        opens = all(can_grow(each) or each.hide_render or each.type in _UNSEEN for each in every)
        # It would also leave out how the objects move within the collection.
        opens = opens and not any(map(stack.mover, inside))
        # A view goes by one set of keys on render visibility.
        opens = opens and not is_switched_twice(obj)
        if inside and opens and max(len(empties), len(inside)) <= _MOST_OPENED:
            on = set(visibility.rendered_within(_instanced(obj)))
            alone += [(obj, each) for each in inside if each in on]
        elif obj.type == "SURFACE" or (obj in read and not inside):
            alone.append((obj, obj))
        elif obj.type == "EMPTY" or (
            crowded
            and obj not in former
            and obj not in largest
            and (obj in viewed or not obj.hide_render)
            and sharing.can_join(obj)
        ):
            teams.setdefault((levels.level_of(obj), sharing.key_of(obj)), []).append(obj)
    worthwhile = [
        team
        for team in teams.values()
        if len(team) >= SMALLEST_TEAM / 2 or team[0].type == "EMPTY" or viewed.intersection(team)
    ]
    return alone, worthwhile


def is_switched_twice(obj: Any) -> bool:
    """Whether an instance, and an object that it shows, both have keys on render visibility."""
    inside = getattr(_instanced(obj), "all_objects", ())
    return any(map(visibility.is_switched, inside)) and bool(schedules.of(obj))


def _outstanding(sources: list[Any], viewed: set[Any]) -> set[Any]:
    """Each of these works out the whole pose on every frame, so a mere leaf must not be one."""
    largest = by_size([obj for obj in sources if obj not in viewed])[:MOST_POSING]
    least = _OUTSTANDING * median([obj.dimensions.length for obj in sources] or [0])
    return {*largest[:1], *(obj for obj in largest if obj.dimensions.length > least)}


def objects_read_by(obj: Any) -> Iterator[Any]:
    """Those whose shape its modifiers depend on, such as a surface that it scatters leaves on."""
    yield from materials.named_by_modifiers(obj, "Object")
    for modifier in stack.split(obj)[0] if len(obj.modifiers) else ():
        for each in modifier.bl_rna.properties:
            if each.type == "POINTER" and each.identifier not in _ONLY_PLACES:
                yield from [getattr(modifier, each.identifier)] * (each.fixed_type.name == "Object")
