"""Remember what a plant was bound from, and tell what has changed since."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...settings import Stage, Values
from ..blender import current, visibility
from ..blender.changes import Changes
from ..reading import copied_instances, inner_objects, named, rendering
from ..stand_ins import choosing, snapshots, views
from ..store import digests, marks, records, schema, stack, stored_settings
from ..store.plants import Hosts, Plant
from ..store.schema import Field, Input, Role
from . import dressing


@dataclass(frozen=True)
class Changed:
    """What is no longer as it was at the last Bind."""

    skeleton_settings: bool = False
    bind_settings: bool = False
    mesh: bool = False
    skeleton: bool = False
    paint: bool = False  # of the delay group


def _shown(hosts: Hosts) -> list[Any]:
    return list(dict.fromkeys([*hosts, *(obj for host in hosts for obj in views.shown_by(host))]))


def _mesh_digest(hosts: Hosts) -> str:
    return digests.combined(map(digests.of_shape, _shown(hosts)))


def _paint_digest(hosts: Hosts, groups: list[str], materials: list[str]) -> str:
    objects = _shown(hosts) if groups or materials else []
    return digests.combined(digests.of_paint(obj, groups, materials) for obj in objects)


def _marking_digest(lead: Any, hosts: Hosts, values: Values) -> str:
    own = marks.of_lead(lead)
    return _paint_digest(hosts, named.named_groups(values, own), named.named_materials(values, own))


def delay_digest(hosts: Hosts, values: Values) -> str:
    return _paint_digest(hosts, [name for name in [values["delay_group"]] if name], [])


def _unseen_settings(host: Any) -> list[dict[str, Any]]:
    """The settings whose effect the Growth modifier cannot notice by itself."""
    structs: list[Any] = []
    for obj in views.shown_by(host):
        structs += [system.settings for system in copied_instances.still_systems(obj)]
        if len(obj.modifiers) and (records.get(host, Field.RIDES) or rendering.differences(obj)):
            structs += [m for m in stack.split(obj)[0] if m.type != "NODES"]
    return [digests.settings_of(struct) for struct in structs]


def _simplified(host: Any) -> str | None:
    """The limits of Simplify on what a render gives the Growth modifier, if any could apply."""
    shown = [obj for obj in views.shown_by(host) if stack.split(obj)[0]]
    limits = sorted(n for obj in shown for n in rendering.capped(obj, stack.split(obj)[0]))
    return json.dumps(limits) if shown else None


def _contents(collection: Any) -> list[Any]:
    """The shape and the place of each object that an instance of a collection shows."""
    members = visibility.rendered_within(collection)
    places = (digests.placements(members, None).round(4) + 0.0).tolist()
    shapes = [digests.of_shape(obj) for obj in members]
    return [list(collection.instance_offset), sorted(zip(shapes, places, strict=True))]


def _prototypes(host: Any, originals: list[Any]) -> str | None:
    instancers = filter(copied_instances.has_any, views.shown_by(host))
    stances = [each for obj in instancers for each in copied_instances.stances(obj)]
    showing = (obj for obj in originals if obj.instance_type == "COLLECTION")
    collections = {obj.instance_collection for obj in showing} - {None}
    stances = [*stances, *sorted(map(_contents, collections))]
    stances += ["switched twice"] * any(map(choosing.is_switched_twice, originals))
    return json.dumps(stances) if stances else None


def _instance_names(host: Any) -> str | None:
    """Blender takes the random numbers that Bind has stored from these."""
    instancers = list(filter(copied_instances.has_any, views.shown_by(host)))
    shown = (each for obj in instancers for each in copied_instances.prototypes_of(obj))
    return json.dumps(sorted(obj.name for obj in (*instancers, *shown))) if instancers else None


def all_shown(hosts: Hosts) -> list[Any]:
    """The hosts, what they are views of, and what Bind has copied instances of."""
    shown = _shown(hosts)
    instancers = filter(copied_instances.has_any, shown)
    return [*shown, *(each for obj in instancers for each in copied_instances.prototypes_of(obj))]


def _placements(host: Any, lead: Any) -> Any:
    """Where it stands against the lead, and where the objects that it shows stand in it."""
    own = digests.placements([host], lead)
    team = views.members_of(host)
    return (
        np.concatenate([own, digests.placements(team, records.get(host, Field.FRAME))])
        if team
        else own
    )


def _reach(obj: Any) -> float:
    return (
        obj.matrix_world.translation.length / min(map(abs, obj.matrix_world.to_scale()), default=1)
        if obj.matrix_world.determinant()
        else 0
    )


def skeleton_digest(curve: Any) -> str:
    placement = [round(value, 5) for row in curve.matrix_basis for value in row]
    return f"{digests.of_points(curve.data):x}" + (repr(placement) if records.role(curve) else "")


def _curve_placements(plant: Plant) -> Any:
    """The user's own curve has moved only if it has both in the world and against the plant."""
    return [digests.placements([plant.skeleton], frame) for frame in (None, plant.lead)]


def _is_unpacked(host: Any) -> bool:
    """Whether some of its instances are made real."""
    binding = records.get(host, Field.HELPERS, {}).get(Input.INSTANCES)
    return bool(binding) and schema.UNPACK[0] in binding.data.attributes


def remember_binding(changes: Changes, plant: Plant, hosts: Hosts, values: Values) -> None:
    curve, lead = plant.skeleton, plant.lead
    for obj in hosts:
        settings = _unseen_settings(obj)
        fields = {
            Field.PLACED: _placements(obj, lead).ravel().tolist(),
            Field.PROTOTYPES: _prototypes(obj, hosts[obj]),
            Field.PARTICULAR: inner_objects.count_particular(obj) if _is_unpacked(obj) else None,
            Field.SIMPLIFIED: _simplified(obj),
            Field.INSTANCE_NAMES: _instance_names(obj),
            Field.BOUND_SETTINGS: json.dumps(settings) if settings else None,
        }
        records.update(changes, obj, fields)
    own_curve = curve and not records.role(curve)
    fields = {
        Field.BOUND_WITH: json.dumps(stored_settings.of_stages(values, Stage.SKELETON, Stage.BIND)),
        Field.BOUND_MESH: _mesh_digest(hosts),
        Field.BOUND_PAINT: _marking_digest(lead, hosts, values),
        Field.BOUND_SKELETON: curve and skeleton_digest(curve),
        Field.CURVE_PLACED: np.ravel(_curve_placements(plant)).tolist() if own_curve else None,
    }
    records.update(changes, lead, fields)


def remember_delay(changes: Changes, lead: Any, hosts: Hosts, values: Values) -> None:
    records.update(changes, lead, {Field.BOUND_DELAY: delay_digest(hosts, values)})


def has_other_mesh(lead: Any, hosts: Hosts) -> bool:
    """Whether the objects' own shapes have been edited."""
    return records.get(lead, Field.BOUND_MESH) != _mesh_digest(hosts)


def has_other_delay(lead: Any, hosts: Hosts, values: Values) -> bool:
    return records.get(lead, Field.BOUND_DELAY, "0") != delay_digest(hosts, values)


def _host_has_changed(obj: Any, originals: list[Any], lead: Any, graph: Any) -> bool:
    if records.role(obj) == Role.SNAPSHOT and originals and snapshots.is_outdated(obj, originals):
        return True
    if (team := views.members_of(obj)) and originals and set(team) != set(originals):
        return True
    if digests.have_moved(records.get(obj, Field.PLACED, []), _placements(obj, lead), _reach(lead)):
        return True
    if (before := records.get(obj, Field.PROTOTYPES)) and before != _prototypes(obj, originals):
        return True
    if (before := records.get(obj, Field.SIMPLIFIED)) and before != _simplified(obj):
        return True
    named = records.get(obj, Field.INSTANCE_NAMES)
    if named and named != _instance_names(obj) and dressing.reads_stored_randoms(obj):
        return True
    known = records.get(obj, Field.PARTICULAR)
    if known is not None and inner_objects.count_particular(obj) > known:
        return True
    settings = json.loads(records.get(obj, Field.BOUND_SETTINGS, "[]"))
    return digests.differ(settings, _unseen_settings(obj)) or _is_stale(obj, graph)


def _is_stale(obj: Any, graph: Any) -> bool:
    """Whether the Growth modifier has been given other geometry than was bound."""
    if records.get(obj, Field.RIDES) or not (obj.data and stack.deforms(obj) and obj.visible_get()):
        return False
    shown = obj.evaluated_get(graph)
    mesh = shown.data if obj.type == "MESH" else shown.to_mesh()
    return bool(mesh) and schema.STALE in mesh.attributes


def changes_since_bind(plant: Plant, hosts: Hosts, values: Values) -> Changed:
    lead, curve, graph = plant.lead, plant.skeleton, current.graph()
    built, bound = (records.get(lead, field) for field in (Field.BUILT_WITH, Field.BOUND_WITH))
    placed = np.reshape(records.get(lead, Field.CURVE_PLACED, []), (-1, 12))
    curve_moved = (
        curve
        and len(placed)
        and all(
            digests.have_moved(before, now, _reach(lead))
            for before, now in zip(placed, _curve_placements(plant), strict=True)
        )
    )
    return Changed(
        stored_settings.have_changed(built, values, Stage.SKELETON),
        stored_settings.have_changed(bound, values, Stage.SKELETON, Stage.BIND),
        has_other_mesh(lead, hosts)
        or records.get(lead, Field.BOUND_PAINT) != _marking_digest(lead, hosts, values)
        or any(_host_has_changed(obj, team, lead, graph) for obj, team in hosts.items()),
        bool(
            curve
            and (curve_moved or records.get(lead, Field.BOUND_SKELETON) != skeleton_digest(curve))
        ),
        has_other_delay(lead, hosts, values),
    )
