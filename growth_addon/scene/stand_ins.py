"""Decide which objects can grow in place, and make evaluated copies to play for the others."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ..errors import check_vertex_count
from . import evaluation, fingerprints, playback, records
from .changes import Changes, temporarily
from .growth_nodes import FOLLOW, build_follow
from .joining import Piece, join
from .node_builder import ensure_group

MOST_IN_PLACE = 16  # more objects than this play faster joined than with a modifier each
_MOVING = {
    "ARMATURE", "CAST", "CLOTH", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM", "LATTICE",
    "MESH_CACHE", "MESH_DEFORM", "MESH_SEQUENCE_CACHE", "NODES", "SIMPLE_DEFORM", "SOFT_BODY",
    "SURFACE_DEFORM", "WARP", "WAVE",
}  # fmt: skip

Cast = dict[Object, list[Object]]  # each player, with the originals that it stands in for


def cast(changes: Changes, sources: list[Object], groups: list[str]) -> Cast:
    """Players for all sources that have faces. `groups` are the vertex groups to carry over."""
    kept = _stand_ins_still_right(sources, groups)
    replaced = {source for originals in kept.values() for source in originals}
    sources = [obj for obj in sources if obj not in replaced]
    crowded = len(sources) > MOST_IN_PLACE
    in_place = _fit_to_play([obj for obj in sources if not crowded or _bends(obj)])
    teams: dict[Any, list[Object]] = {}
    for obj in sources:
        if obj not in in_place:
            teams.setdefault(_mover(obj) if crowded and not _bends(obj) else obj, []).append(obj)
    return {obj: [] for obj in in_place} | kept | _copies(changes, list(teams.values()), groups)


def _stand_ins_still_right(sources: list[Object], groups: list[str]) -> Cast:
    """Kept where possible, since the user may have moved, keyed or painted them."""
    chosen, kept = set(sources), Cast()
    for stand_in, originals in records.sources_by_stand_in().items():
        if not (records.in_scene(stand_in) and chosen.issuperset(originals)):
            continue
        lacking = [name for name in groups if not evaluation.has_group(stand_in, name)]
        complete = not any(evaluation.has_group(obj, name) for name in lacking for obj in originals)
        if complete and not is_outdated(stand_in, originals):
            kept[stand_in] = originals
    return kept


def is_outdated(stand_in: Object, originals: list[Object]) -> bool:
    return records.get(stand_in, "copied_from") != fingerprints.of_objects(originals)


def _bends(obj: Any) -> bool:
    """Whether the object's shape may change over time."""
    keys = getattr(obj.data, "shape_keys", None)
    moving = (m.type in _MOVING and m.show_viewport for m in playback.split_stack(obj)[0])
    return any(moving) or bool(keys and keys.animation_data)


def _mover(obj: Any) -> Object | None:
    """The object, or the nearest of its parents, that moves by itself."""
    while obj and not (obj.animation_data or obj.constraints or obj.parent_type != "OBJECT"):
        obj = obj.parent
    return obj


def _fit_to_play(objects: list[Any]) -> list[Object]:
    """Those whose own mesh can hold the binding: unshared, and with the topology that shows."""
    objects = [
        obj
        for obj in objects
        if obj.type == "MESH"
        and len(obj.data.polygons)
        and not (obj.data.library or obj.data.override_library or obj.is_instancer)
        and obj.data.users - obj.data.use_fake_user == 1
        and not any(m.type in ("SUBSURF", "MULTIRES") for m in playback.split_stack(obj)[0])
    ]
    if not (modified := [obj for obj in objects if playback.split_stack(obj)[0]]):
        return objects
    with temporarily() as changes:
        graph = evaluation.without_growth(changes, modified, finishing=False)
        unfit = evaluation.instancers(graph)
        unfit |= {
            obj for obj in modified if _counts(obj.evaluated_get(graph).data) != _counts(obj.data)
        }
    return [obj for obj in objects if obj not in unfit]


def _counts(mesh: Any) -> tuple[int, ...]:
    return len(mesh.vertices), len(mesh.edges), len(mesh.loops)


def _copies(changes: Changes, teams: list[list[Object]], groups: list[str]) -> Cast:
    if not (sources := [obj for team in teams for obj in team]):
        return {}
    meshes: list[tuple[list[Object], Any, Any]] = []
    with temporarily() as looking:
        evaluation.without_growth(looking, sources, finishing=True)
        weights = {name: evaluation.group_weights(sources, name) for name in groups}
        pieces = evaluation.pieces_of(bpy.context.evaluated_depsgraph_get(), sources)
        _check_size(pieces)
        for name, of_object in weights.items():
            for obj, values in of_object.items():
                if pieces[obj] and len(values) == len(pieces[obj][0].mesh.vertices):
                    pieces[obj][0].weights[name] = values
        for team in filter(None, ([obj for obj in team if pieces[obj]] for team in teams)):
            anchor = _common_ancestor(team)
            matrix = (
                anchor or max(team, key=lambda obj: len(pieces[obj][0].mesh.vertices))
            ).matrix_world.copy()
            mesh = changes.created(bpy.data.meshes.new(f"{team[0].name} Growth"))
            join(
                [piece for obj in team for piece in pieces[obj]],
                mesh,
                np.linalg.inv(np.array(matrix)),
            )
            meshes.append((team, mesh, matrix))
    existing = {
        frozenset(team): obj
        for obj, team in records.sources_by_stand_in().items()
        if records.in_scene(obj)
    }
    players = Cast()
    for team, mesh, matrix in meshes:
        obj = existing.get(frozenset(team))
        players[
            _renewed(changes, obj, team, mesh) if obj else _stand_in(changes, team, mesh, matrix)
        ] = team
    return players


def _check_size(pieces: dict[Object, list[Piece]]) -> None:
    total = 0
    for obj, own in pieces.items():
        total += sum(len(piece.mesh.vertices) * len(piece.matrices) for piece in own)
        check_vertex_count(obj.name, total)


def _common_ancestor(objects: list[Object]) -> Object | None:
    def lineage(obj: Object | None) -> list[Object]:
        return [obj, *lineage(obj.parent)] if obj else []

    shared = set(lineage(objects[0])).intersection(*map(lineage, objects))
    return next((obj for obj in lineage(objects[0]) if obj in shared), None)


def _stand_in(changes: Changes, team: list[Any], mesh: Any, matrix: Any) -> Object:
    first, collections = team[0], team[0].users_collection
    obj = changes.new_object(mesh.name, mesh, next((c for c in collections if not c.library), None))
    records.stamp(obj, "STAND_IN")
    obj.parent = _common_ancestor(team)
    if not obj.parent:
        obj.matrix_world = matrix
    obj.color, obj.pass_index = first.color, first.pass_index
    if len(team) == 1:
        _keep_render_detail(obj, first)
    return _renewed(changes, obj, team, mesh)


def _renewed(changes: Changes, obj: Any, team: list[Any], mesh: Any) -> Object:
    """Give a stand-in a fresh copy of its originals. It keeps its place, its controls and its
    keys."""
    if (old := obj.data) != mesh:
        changes.set(obj, "data", mesh)
        changes.on_success(lambda: old.users or bpy.data.meshes.remove(old))
    records.update(changes, obj, copied_from=fingerprints.of_objects(team))
    for modifier in playback.own_modifiers(obj):
        changes.set(modifier, "show_viewport", True)
        changes.set(modifier, "show_render", True)
    if len(team) == 1 and (_bends(team[0]) or records.get(obj, "twin")):
        _follow(changes, obj, team[0])
    if len(team) == 1 and hasattr(data := team[0].data, "texspace_size"):
        mesh.use_auto_texspace = False
        mesh.texspace_location, mesh.texspace_size = data.texspace_location, data.texspace_size
    return obj


def _keep_render_detail(stand_in: Any, source: Any) -> None:
    """The copy has the viewport's subdivisions; a render gets the rest back."""
    for modifier in source.modifiers:
        if modifier.type == "SUBSURF" and modifier.show_render:
            missing = modifier.render_levels - modifier.levels * modifier.show_viewport
            if missing > 0:
                extra = stand_in.modifiers.new(modifier.name, "SUBSURF")
                extra.subdivision_type, extra.show_viewport = modifier.subdivision_type, False
                extra.render_levels = missing


def _follow(changes: Changes, stand_in: Any, source: Any) -> None:
    """Follow a twin of the source that renders as the viewport shows it, vertex for vertex."""
    twin = changes.created(source.copy())
    records.stamp(twin, "TWIN")
    records.update(changes, stand_in, twin=twin)
    for modifier in twin.modifiers:
        modifier.show_render = modifier.show_viewport = (
            modifier.show_viewport and modifier != playback.modifier_of(twin)
        )
        if modifier.type in ("SUBSURF", "MULTIRES"):
            modifier.render_levels = modifier.levels
    group = ensure_group(changes, FOLLOW, build_follow)
    modifier = next((m for m in playback.own_modifiers(stand_in) if m.node_group == group), None)
    if not modifier:
        modifier = changes.new_modifier(stand_in, FOLLOW, "NODES")
        modifier.node_group = group
        stand_in.modifiers.move(len(stand_in.modifiers) - 1, 0)
    playback.set_input(changes, modifier, "Source", twin)


def hide_originals(changes: Changes, players: Cast) -> None:
    for stand_in, originals in players.items():
        for obj in originals:
            shown = records.get(obj, "hidden_before", [obj.hide_viewport, obj.hide_render])
            records.update(changes, obj, stand_in=stand_in, hidden_before=list(shown))
            changes.set(obj, "hide_viewport", True)
            changes.set(obj, "hide_render", True)
