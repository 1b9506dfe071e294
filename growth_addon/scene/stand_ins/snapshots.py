"""Stand-ins that are evaluated copies: for metaballs, which vanish when hidden, and of format 1."""

from __future__ import annotations

import json
import zlib
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...errors import check_vertex_count
from ..blender import attributes, current, joining
from ..blender.changes import Changes, temporarily
from ..store import controls, derived, digests, records, stack
from ..store.plants import Hosts
from ..store.schema import Field, Group, Input, Role
from . import hiding, likeness, transfer

_INCIDENTAL = ("select", "tag", "use_fake_user", "use_extra_user", "texspace")


def facts(originals: list[Any]) -> list[dict[str, Any]]:
    """All that shapes a copy, in an order that does not depend on names."""
    found: list[dict[str, Any]] = []
    for obj in originals:
        mesh = obj.data if obj.type == "MESH" else None
        slots = [slot.material is not None for slot in obj.material_slots]
        place = np.round(np.array(obj.matrix_basis, float), 4).tolist()
        fact = {"shape": digests.of_shape(obj), "slots": slots, "uv": mesh and len(mesh.uv_layers)}
        fact["place"] = len(originals) > 1 and stack.mover(obj) != obj and place
        balls = [obj.data, *obj.data.elements] if obj.type == "META" else []
        for index, struct in enumerate([*obj.modifiers, *balls]):
            settings = digests.settings_of(struct).items()
            fact |= {f"{index} {key}": v for key, v in settings if not key.startswith(_INCIDENTAL)}
        found.append(fact)
    return sorted(found, key=lambda fact: (fact["shape"], str(fact["place"])))


def is_outdated(snapshot: Any, originals: list[Any]) -> bool:
    return digests.differ(
        json.loads(records.get(snapshot, Field.COPIED_FROM, "[]")), facts(originals)
    )


def refreshed(changes: Changes, sources: list[Any], former: Hosts) -> Hosts:
    """The snapshots that play for some of the sources, brought up to date."""
    chosen = set(sources)
    hosts = {
        obj: team
        for obj, originals in former.items()
        if records.role(obj) == Role.SNAPSHOT and (team := [o for o in originals if o in chosen])
    }
    taken = {obj for team in hosts.values() for obj in team}
    if balls := [obj for obj in sources if obj.type == "META" and obj not in taken]:
        hosts[_new(changes, balls[0])] = balls
    for obj, team in hosts.items():
        if is_outdated(obj, team):
            untouched = not derived.is_touched(obj)
            if not untouched and records.get(obj, Field.COPIED_SHAPE) != _shape(obj):
                _keep_sculpted(changes, obj)
            transfer.swap_mesh(changes, obj, _copy(changes, obj, team))
            if untouched:
                derived.mark_untouched(changes, obj)
            fields = {Field.COPIED_FROM: json.dumps(facts(team)), Field.COPIED_SHAPE: _shape(obj)}
            records.update(changes, obj, fields)
            _renew_twin(changes, obj, team[0])
    return hosts


def _shape(snapshot: Any) -> str:
    return f"{zlib.crc32(attributes.positions(snapshot.data).tobytes()):x}"


def _keep_sculpted(changes: Changes, snapshot: Any) -> None:
    """Paint passes on to a renewed copy, but a changed shape cannot."""
    if not len(snapshot.data.vertices) or not records.get(snapshot, Field.AS_MADE):
        return
    mesh = changes.created(snapshot.data.copy())
    kept = changes.new_object(f"{snapshot.name} Kept", mesh, snapshot.users_collection[:1])
    kept.matrix_world, kept.hide_viewport, kept.hide_render = snapshot.matrix_world, True, True
    changes.tell(f'"{kept.name}" may hold work of yours, so it is kept, hidden.')


def _new(changes: Changes, like: Any) -> Any:
    mesh = changes.created(bpy.data.meshes.new(f"{like.name} Growth"))
    obj = changes.new_object(mesh.name, mesh, records.collections_by_object()[like])
    obj.matrix_world = like.matrix_world
    records.stamp(obj, Role.SNAPSHOT, {Field.COPIED_AT: np.ravel(like.matrix_world).tolist()})
    likeness.copy_looks(like, obj)
    return obj


def _copy(changes: Changes, obj: Any, team: list[Any]) -> Any:
    mesh = changes.created(bpy.data.meshes.new(obj.name))
    with temporarily() as looking:
        hiding.reveal(looking, team)
        for balls in (obj.data for obj in team if obj.type == "META"):
            looking.set(balls, "resolution", balls.render_resolution)
        pieces = joining.pieces_of(current.graph(), team)
        check_vertex_count(
            team[0].name, sum(len(p.mesh.vertices) * len(p.matrices) for p in pieces)
        )
        if pieces:
            joining.join(pieces, mesh, np.linalg.inv(_home(obj, pieces)))
    return mesh


def _home(obj: Any, pieces: list[joining.Piece]) -> Any:
    """The matrix at which the snapshot would cover its originals.

    If it covers them where it stands, it was never moved, whatever has been applied since.
    """
    shown = [
        attributes.transformed(attributes.positions(piece.mesh), np.array(matrix))
        for piece in pieces
        for matrix in piece.matrices
    ]
    own = attributes.transformed(attributes.positions(obj.data), np.array(obj.matrix_world))
    theirs = np.concatenate(shown)
    if len(own) and all(
        np.allclose(end(own, axis=0), end(theirs, axis=0), atol=1e-3 * np.ptp(theirs, axis=0).max())
        for end in (np.min, np.max)
    ):
        return np.array(obj.matrix_world)
    home = obj.parent.matrix_world if obj.parent else Matrix()
    return np.reshape(records.get(obj, Field.COPIED_AT, home), (4, 4))


def _renew_twin(changes: Changes, obj: Any, source: Any) -> None:
    """A moving snapshot follows a twin of its original that renders as the viewport shows it."""
    if not (following := stack.modifier_of(obj, Group.FOLLOW)):
        return
    twin = changes.created(source.copy())
    records.stamp(twin, Role.TWIN)
    for modifier in twin.modifiers:
        modifier.show_render = modifier.show_viewport
        if modifier.type in ("SUBSURF", "MULTIRES"):
            modifier.render_levels = modifier.levels
    records.update(changes, obj, {Field.TWIN: twin})
    controls.set_input(changes, following, Input.SOURCE, twin)
