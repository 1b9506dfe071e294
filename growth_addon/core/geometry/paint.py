"""The base colour and alpha of a surface, and samples of them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats, Ints, distinct, gather, indices, length, thinned, vectors
from .surface import Surface

_SWATCHES = 40_000  # over a mesh of few faces
_MOST_EACH = 48  # on one triangle
_MOST_FACES = 100_000  # of more, a sample is taken
_PLASTIC = 1.3247179572  # its inverse powers spread points evenly over a square


@dataclass(frozen=True, eq=False)
class Finish:
    """A material, as the product of these. Colours have the gamma of sRGB, and an alpha."""

    colour: tuple[float, ...] = (1, 1, 1, 1)
    image: Floats | None = None  # (height, width, 4)
    painted: bool = False  # whether the corners' colours count


@dataclass(frozen=True)
class Paint:
    finishes: list[Finish]
    finish_of_face: Ints
    uvs: Floats | None = None  # (corners, 2)
    colours: Floats | None = None  # (corners, 4)


@dataclass(frozen=True)
class Swatches:
    """Places on a surface. Each is (n,) or (n, 3)."""

    vertices: Ints  # one of its face
    points: Floats
    areas: Floats  # that each stands for
    colours: Floats
    alphas: Floats

    def take(self, chosen: Ints) -> Swatches:
        return Swatches(*(values[chosen] for values in vars(self).values()))

    def renumbered(self, index: Ints) -> Swatches:
        """For a part of the surface, in which each vertex has a new index or -1."""
        kept = self.take(np.flatnonzero(index[self.vertices] >= 0))
        return replace(kept, vertices=index[kept.vertices])


def sample(surface: Surface, paint: Paint) -> Swatches:
    count = len(surface.starts) - 1
    faces = thinned(np.zeros(count, np.int64), np.array([_MOST_FACES / count]))
    by_corner = Surface(
        surface.points, surface.edges, indices(len(surface.corners)), surface.starts
    )
    triangles = by_corner.fans(faces)
    each = int(np.clip(_SWATCHES / triangles.shape[1], 1, _MOST_EACH))
    areas = length(surface.area_normals(surface.corners[triangles])) * count / len(faces) / each
    faces = faces.repeat((np.diff(surface.starts)[faces] - 2) * each)
    across = (0.3 + np.outer(indices(each), (1 / _PLASTIC, 1 / _PLASTIC**2))) % 1
    across = np.where(across.sum(axis=1, keepdims=True) > 1, 1 - across, across)
    weights = np.column_stack([1 - across.sum(axis=1), across]).astype(np.float32)

    def blended(of_corners: Floats) -> Floats:
        return (weights @ of_corners.transpose(1, 0, 2)).reshape(len(faces), -1)

    uvs = None if paint.uvs is None else np.nan_to_num(blended(paint.uvs[triangles])) % 1
    painted = None if paint.colours is None else blended(paint.colours[triangles])
    numbers = paint.finish_of_face[faces]
    colours = np.array([finish.colour for finish in paint.finishes], np.float32)[numbers]
    for number in distinct(numbers):
        finish = paint.finishes[number]
        if finish.image is not None and uvs is not None:
            own, size = numbers == number, np.array(finish.image.shape[1::-1])
            column, row = (uvs[own] * size).astype(np.int64).clip(0, size - 1).T
            colours[own] *= finish.image[row, column]
        if finish.painted and painted is not None:
            colours[numbers == number] *= painted[numbers == number]
    vertices = surface.corners[triangles]
    points = blended(np.array([gather(surface.points, corner) for corner in vertices]))
    closest = vertices[weights.argmax(axis=1)].T.ravel()
    return Swatches(closest, vectors(points), areas.repeat(each), colours[:, :3], colours[:, 3])
