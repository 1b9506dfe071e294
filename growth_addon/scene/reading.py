"""Read a plant's players as one surface, with what the settings mark on it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Object

from ..core.anatomy import Hints
from ..core.geometry.arrays import Floats, Mask, group_best, renumbered, stacked
from ..core.geometry.surface import Surface
from ..errors import GrowthError, check_vertex_count
from ..settings import Values
from . import evaluation
from .blender import attributes, current
from .blender.changes import temporarily
from .blender.joining import materials_of
from .playback import modifiers as playback
from .stand_ins.choosing import MOST_IN_PLACE
from .stand_ins.copies import Cast
from .supports import support_distance

GROUP_SETTINGS = ("root_group", "static_group", "leaf_group", "delay_group")


@dataclass(frozen=True)
class Body:
    """One player's share of the surface."""

    obj: Object
    vertices: slice
    matrix: Floats  # from its own space to the surface's
    surface: Surface  # in its own space


@dataclass(frozen=True)
class Reading:
    """The surface has the world's axes, about the first player's origin for precision's sake."""

    surface: Surface
    into: Floats  # from world space to the surface's
    bodies: list[Body]
    hints: Hints


def read_plant(cast: Cast, values: Values, roots: Floats | None) -> Reading:
    """`roots` are places picked earlier, in world space; None picks them anew."""
    players = list(cast)
    with temporarily() as changes:
        # A plain mesh is read as it is, which spares evaluating it.
        changed = [obj for obj in players if is_deformed(obj) or _uses_groups(obj, values)]
        graph = evaluation.without_growth(changes, changed, finishing=False)
        into = np.eye(4)
        into[:3, 3] = -np.array(players[0].matrix_world.translation)
        bodies: list[Body] = []
        for obj in players:
            mesh: Any = obj.evaluated_get(graph).data if obj in changed else obj.data
            start = bodies[-1].vertices.stop if bodies else 0
            check_vertex_count(obj.name, start + len(mesh.vertices))
            vertices = slice(start, start + len(mesh.vertices))
            bodies.append(
                Body(
                    obj, vertices, into @ np.array(obj.matrix_world), attributes.read_surface(mesh)
                )
            )
        surface = _joined(bodies, cast)
        marks = _Marks(bodies)
        static = marks.either("static", values)
        leaves = marks.either("leaf", values)
        if roots is None:
            roots = _picked_roots(cast, marks, surface, into, values)
        else:
            roots = attributes.transformed(roots, into)
    if leaves is None and not values["find_leaves"]:
        leaves = np.zeros(len(surface.points), bool)
    objects = [obj for player in players for obj in cast[player] or [player]]
    # In a plant of many objects each leaf has an origin, which says nothing about the root.
    origins = np.array(
        [
            obj.matrix_world.translation
            for obj in (objects if len(objects) <= MOST_IN_PLACE else players)
        ]
    )
    support = support_distance(surface, static, {*players, *objects}, into)
    hints = Hints(values["detail"], static, leaves, roots, origins + into[:3, 3], support)
    return Reading(surface, into, bodies, hints)


def is_deformed(obj: Any) -> bool:
    return bool(obj.data.shape_keys or playback.split_stack(obj)[0])


def _uses_groups(obj: Object, values: Values) -> bool:
    return any(values[name] and evaluation.has_group(obj, values[name]) for name in GROUP_SETTINGS)


def _joined(bodies: list[Body], cast: Cast) -> Surface:
    for body in bodies:
        if not np.isfinite(body.surface.points).all():
            raise GrowthError(
                f'"{_with_bad_vertices(cast[body.obj] or [body.obj]).name}" has vertices whose '
                "coordinates are NaN or infinite. Delete those vertices, or export the model again."
            )
    points = [attributes.transformed(body.surface.points, body.matrix) for body in bodies]
    if len(bodies) == 1:
        return replace(bodies[0].surface, points=points[0])
    firsts = np.cumsum([0, *(len(body.surface.corners) for body in bodies)])
    starts = [body.surface.starts[:-1] + first for body, first in zip(bodies, firsts, strict=False)]
    return Surface(
        stacked(*points),
        np.concatenate([body.surface.edges + body.vertices.start for body in bodies], axis=1),
        np.concatenate([body.surface.corners + body.vertices.start for body in bodies]),
        np.concatenate([*starts, firsts[-1:]]),
    )


def _with_bad_vertices(objects: list[Any]) -> Object:
    meshes = (obj for obj in objects if obj.type == "MESH")
    return next(
        (obj for obj in meshes if not np.isfinite(attributes.positions(obj.data)).all()), objects[0]
    )


def weights_of(players: list[Object], name: str) -> Floats:
    """A vertex group over all players, which must show without Growth and what follows it."""
    found = evaluation.group_weights(players, name)
    if name and not found:
        raise GrowthError(
            f'"{players[0].name}" has no vertex group "{name}". Pick another, or clear the setting.'
        )
    meshes: list[Any] = [obj.data for obj in players]
    return np.concatenate(
        [
            found.get(obj, np.zeros(len(mesh.vertices)))
            for obj, mesh in zip(players, meshes, strict=True)
        ]
    )


class _Marks:
    """Vertex masks over the whole surface."""

    def __init__(self, bodies: list[Body]) -> None:
        self._players: list[Any] = [body.obj for body in bodies]

    def group(self, name: str) -> Mask:
        weights = weights_of(self._players, name)
        return weights > 0.5 * weights.max()

    def selected(self) -> Mask:
        meshes = [obj.data for obj in self._players]
        return np.concatenate(
            [attributes.read_or_zeros(m, ".select_vert", len(m.vertices)) > 0 for m in meshes]
        )

    def material(self, name: str) -> Mask:
        masks: list[Mask] = []
        for obj in self._players:
            mesh, slots = (
                obj.data,
                np.array([bool(m and m.name == name) for m in materials_of(obj)]),
            )
            faces = slots.take(
                attributes.read_or_zeros(mesh, "material_index", len(mesh.polygons)), mode="clip"
            )
            corners = attributes.read(mesh, ".corner_vert")[
                faces.repeat(np.diff(attributes.face_starts(mesh)))
            ]
            masks.append(np.bincount(corners, minlength=len(mesh.vertices)) > 0)
        if not any(mask.any() for mask in masks):
            raise GrowthError(
                f'No face of "{self._players[0].name}" has the material "{name}". '
                "Pick another, or clear the setting."
            )
        return np.concatenate(masks)

    def either(self, kind: str, values: Values) -> Mask | None:
        """What a kind's group and materials mark, or None if neither is set."""
        masks = [self.material(name) for name in values[f"{kind}_materials"]]
        masks += [self.group(name) for name in [values[f"{kind}_group"]] if name]
        return np.any(masks, axis=0) if masks else None


def _line_starts(player: Any, text: Any, into: Floats) -> Floats:
    """The leftmost point of each line, from which text is written."""
    across, up, _ = attributes.positions(player.data).T
    spacing = max(text.data.size * text.data.space_line, 1e-6)
    # Measured from a little above the tallest letter, so that no line's top strays into the last.
    lines = renumbered(((up.max() - up) / spacing + 0.04).clip(max=1e4).astype(int))[0]
    return attributes.placed(player, into)[group_best(lines, -across, int(lines.max()) + 1)]


def _picked_roots(
    cast: Cast, marks: _Marks, surface: Surface, into: Floats, values: Values
) -> Floats:
    first: Any = next(iter(cast))
    if values["roots"] == "CURSOR":
        return attributes.transformed(np.array([current.scene().cursor.location]), into)
    if values["roots"] == "AUTO":
        texts = {
            player: team[0] for player, team in cast.items() if team and team[0].type == "FONT"
        }
        if len(texts) < len(cast):
            return np.empty((0, 3))
        return np.concatenate([_line_starts(player, text, into) for player, text in texts.items()])
    picked = (
        marks.selected() if values["roots"] == "SELECTED" else marks.group(values["root_group"])
    )
    if not picked.any() or picked.all():
        what = "is selected" if values["roots"] == "SELECTED" else "is in the root group"
        raise GrowthError(
            f'{"Every" if picked.any() else "No"} vertex of "{first.name}" {what}. '
            "Mark just the places to grow from, or set Roots to Auto."
        )
    return surface.points[picked]
