"""What settings and marks say of the vertices of a plant's joined surface."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from ...core.geometry.arrays import Floats, Ints, Mask, filled
from ...core.geometry.nearest import nearest
from ...core.geometry.surface import Surface
from ...core.parts.kinds import Kind
from ...core.parts.picking import Picker
from ...errors import GrowthError
from ...settings import Values
from ..blender import attributes
from ..store import marks as stored
from ..store.marks import Mark
from .bodies import Body


class Marked:
    """Masks are (vertices,). `matrix` takes a mark's places to the surface's space."""

    def __init__(self, bodies: list[Body], surface: Surface, matrix: Floats, name: str) -> None:
        self._bodies, self.surface, self._matrix, self._name = bodies, surface, matrix, name

    def group(self, name: str) -> Mask:
        weights = np.concatenate([body.groups[name] for body in self._bodies])
        return weights > 0.5 * weights.max()

    def layer(self, name: str) -> Mask:
        return np.concatenate([body.layers[name] for body in self._bodies])

    def material(self, name: str) -> Mask:
        if not (mask := np.concatenate([body.materials[name] for body in self._bodies])).any():
            raise GrowthError(
                f'No face of "{self._name}" has the material "{name}". Pick another, or clear the '
                "setting."
            )
        return mask

    @cached_property
    def _picker(self) -> Picker:
        return Picker(self.surface)

    def _places(self, mark: Mark) -> Floats:
        return attributes.transformed(np.array(mark.places).reshape(-1, 3), self._matrix)

    def _vertices(self, mark: Mark, side: int = 0) -> Mask:
        if mark.material or mark.group:
            return self.material(mark.material) if mark.material else self.group(mark.group)
        return (
            self.layer(mark.layer(side))
            if mark.on_vertices
            else np.zeros(len(self.surface.points), bool)
        )

    def kinds(self, values: Values, marks: list[Mark]) -> Ints | None:
        """Each vertex's kind or -1. Later marks overrule earlier ones, and those the settings."""
        named = [
            Mark(0, kind.name, **{way: name})
            for kind, prefix in ((Kind.LEAF, "leaf"), (Kind.SUPPORT, "static"))
            for way, names in (
                ("group", [values[f"{prefix}_group"]]),
                ("material", values[f"{prefix}_materials"]),
            )
            for name in filter(None, names)
        ]
        if not (marks := [mark for mark in (*named, *marks) if mark.what in Kind.__members__]):
            return None
        kinds = filled(len(self.surface.points), -1)
        for mark in marks:
            kinds[self._vertices(mark)] = Kind[mark.what]
            if mark.places:
                vertices = nearest(self.surface.points, self._places(mark))[0]
                kinds[self._picker.whole_pieces(vertices)] = Kind[mark.what]
        return kinds

    def roots(self, marks: list[Mark]) -> Floats:
        """(n, 3)."""
        found = [np.empty((0, 3))]
        for mark in (mark for mark in marks if mark.what == stored.ROOT):
            own = self.surface.points[self._vertices(mark)]
            found.append(own if len(own) else self._places(mark))
        return np.concatenate(found)

    def links(self, marks: list[Mark]) -> Floats:
        """(n, 2, 3): a place on a part, and one on what it grows from."""
        parents = [mark for mark in marks if mark.what == stored.PARENT]
        ends = [
            [*self.surface.points[self._vertices(mark, side)][:1], place][0]
            for mark in parents
            for side, place in enumerate(self._places(mark))
        ]
        return np.array(ends).reshape(-1, 2, 3)

    def facings(self, marks: list[Mark]) -> Floats:
        """(n, 2, 3): a place on a bloom, and one ahead of that in the way that the bloom faces."""
        found = [np.empty((0, 2, 3))]
        for mark in (mark for mark in marks if mark.what == stored.FACING):
            places = self._places(mark)
            start = [*self.surface.points[self._vertices(mark)][:1], places[0]][0]
            found.append((places + (start - places[0]))[None])
        return np.concatenate(found)
