"""Evaluated copies that play for objects which cannot hold the growth themselves."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...errors import check_vertex_count
from .. import evaluation
from ..blender import keyframes
from ..blender.changes import Changes, temporarily
from ..blender.joining import Piece, join
from ..blender.node_builder import ensure_group
from ..playback import modifiers as playback
from ..playback.growth_nodes import FOLLOW, build_follow
from ..store import fingerprints, records
from . import painting

_MOVING = {
    "ARMATURE", "CAST", "CLOTH", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM", "LATTICE",
    "MESH_CACHE", "MESH_DEFORM", "MESH_SEQUENCE_CACHE", "NODES", "SIMPLE_DEFORM", "SOFT_BODY",
    "SURFACE_DEFORM", "WARP", "WAVE",
}  # fmt: skip
_LOOKS = ("color", "pass_index", "is_holdout", "is_shadow_catcher", "visible_camera",
          "visible_diffuse", "visible_glossy", "visible_shadow", "visible_transmission",
          "visible_volume_scatter")  # fmt: skip
HIDING = ("hide_viewport", "hide_render")

Cast = dict[Object, list[Any]]  # each player, with the originals that it stands in for


def is_outdated(stand_in: Object, originals: list[Object]) -> bool:
    return records.get(stand_in, "copied_from") != fingerprints.of_originals(originals)


def bends(obj: Any) -> bool:
    """Whether the object's shape may change over time."""
    keys = getattr(obj.data, "shape_keys", None)
    moving = (m.type in _MOVING and m.show_viewport for m in playback.split_stack(obj)[0])
    return any(moving) or bool(keys and keys.animation_data)


def copies_of(changes: Changes, teams: list[list[Object]], groups: list[str]) -> Cast:
    """A stand-in for each team. One that is there already keeps its place, controls and keys."""
    if not (sources := [obj for team in teams for obj in team]):
        return {}
    former = records.sources_by_stand_in()
    existing = {frozenset(team): obj for obj, team in former.items() if records.in_scene(obj)}
    copies: list[tuple[list[Object], Any, Any]] = []
    with temporarily() as looking:
        evaluation.without_growth(looking, sources, finishing=True)
        pieces = _weighted_pieces(sources, groups)
        for team in filter(None, ([obj for obj in team if pieces[obj]] for team in teams)):
            largest = max(team, key=lambda obj: len(pieces[obj][0].mesh.vertices))
            matrix = np.array((_common_ancestor(team) or largest).matrix_world)
            matrix = np.reshape(
                records.get(existing.get(frozenset(team)), "copied_at", matrix), (4, 4)
            )
            mesh = changes.created(bpy.data.meshes.new(f"{team[0].name} Growth"))
            join([piece for obj in team for piece in pieces[obj]], mesh, np.linalg.inv(matrix))
            copies.append((team, mesh, matrix))
    players = Cast()
    for team, mesh, matrix in copies:
        obj = existing.get(frozenset(team)) or _new_stand_in(changes, team, mesh, matrix)
        _refresh(changes, obj, team, mesh)
        players[obj] = team
    return players


def _weighted_pieces(sources: list[Object], groups: list[str]) -> dict[Object, list[Piece]]:
    weights = {name: evaluation.group_weights(sources, name) for name in groups}
    pieces, total = evaluation.pieces_of(bpy.context.evaluated_depsgraph_get(), sources), 0
    for obj, own in pieces.items():
        total += sum(len(piece.mesh.vertices) * len(piece.matrices) for piece in own)
        check_vertex_count(obj.name, total)
    for name, of_object in weights.items():
        for obj, values in of_object.items():
            if pieces[obj] and len(values) == len(pieces[obj][0].mesh.vertices):
                pieces[obj][0].weights[name] = values
    return pieces


def _common_ancestor(objects: list[Object]) -> Object | None:
    def lineage(obj: Object | None) -> list[Object]:
        return [obj, *lineage(obj.parent)] if obj else []

    shared = set(lineage(objects[0])).intersection(*map(lineage, objects))
    return next((obj for obj in lineage(objects[0]) if obj in shared), None)


def _new_stand_in(changes: Changes, team: list[Any], mesh: Any, matrix: Any) -> Object:
    first = team[0]
    collection = next((c for c in first.users_collection if not c.library), None)
    obj = changes.new_object(mesh.name, mesh, collection)
    records.stamp(obj, "STAND_IN")
    obj.parent = _common_ancestor(team)
    if not obj.parent:
        obj.matrix_world = Matrix(matrix.tolist())
        records.update(changes, obj, copied_at=matrix.ravel().tolist())
    for name in _LOOKS:
        setattr(obj, name, getattr(first, name))
    # Materials can read an object's custom properties.
    for name, value in first.items():
        if isinstance(value, int | float) or hasattr(value, "to_list"):
            obj[name] = value
    if len(team) == 1:
        _keep_render_detail(obj, first)
    return obj


def _refresh(changes: Changes, obj: Any, team: list[Any], mesh: Any) -> None:
    """Swap in the fresh copy if it differs from the last one."""
    old, content = obj.data, fingerprints.of_content(mesh)
    if len(team) == 1 and hasattr(data := team[0].data, "texspace_size"):
        mesh.use_auto_texspace = False
        mesh.texspace_location, mesh.texspace_size = data.texspace_location, data.texspace_size
    if content != records.get(obj, "copied_content"):
        painting.swap_mesh(changes, obj, mesh)
    changes.on_success(lambda: bpy.data.batch_remove([m for m in {old, mesh} if not m.users]))
    records.update(
        changes, obj, copied_from=fingerprints.of_originals(team), copied_content=content
    )
    if len(team) == 1 and (bends(team[0]) or records.get(obj, "twin")):
        _follow(changes, obj, team[0])
    playback.switch_on(changes, obj)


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
    twin.hide_viewport = twin.hide_render = True  # appending links it to the scene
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
            before = records.get(obj, "hidden_before", [getattr(obj, name) for name in HIDING])
            held = records.get(obj, "held_hidden", "").split()
            for name in HIDING:
                changes.set(obj, name, True)
                # Keys would show it again on the next frame; a driver overrules them.
                if keyframes.frame_range(obj, name) and not obj.animation_data.drivers.find(name):
                    obj.driver_add(name).driver.expression = "1"
                    changes.on_failure(lambda obj=obj, name=name: obj.driver_remove(name))
                    held.append(name)
            records.update(
                changes,
                obj,
                stand_in=stand_in,
                hidden_before=list(before),
                held_hidden=" ".join(held) or None,
            )
