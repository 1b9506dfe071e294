"""Generated plants whose true axes are known, for the demo, the tests and the benchmark."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any


@dataclass(frozen=True)
class Limb:
    axis: Array  # (n, 3)
    radii: Array
    start: float = 0.0  # the arc length from the root at its first point

    @property
    def arcs(self) -> Array:
        return self.start + np.append(
            [0], np.linalg.norm(np.diff(self.axis, axis=0), axis=1).cumsum()
        )


@dataclass(frozen=True)
class Shape:
    points: Array
    faces: Array  # (f, 3) or (f, 4)
    uvs: Array = None  # (n, 2)

    def __add__(self, other: Shape) -> Shape:
        return merged([self, other])

    def moved(self, offset: Any = 0, scale: Any = 1) -> Shape:
        return Shape(self.points * scale + offset, self.faces, self.uvs)

    def triangulated(self) -> Shape:
        if self.faces.shape[1] == 3:
            return self
        return Shape(self.points, self.faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), self.uvs)

    def soup(self) -> Shape:
        """With faces that share no vertices."""
        return Shape(
            self.points[self.faces.ravel()], np.arange(self.faces.size).reshape(self.faces.shape)
        )


def merged(shapes: list[Shape]) -> Shape:
    if len({shape.faces.shape[1] for shape in shapes}) > 1:
        shapes = [shape.triangulated() for shape in shapes]
    firsts = np.cumsum([0, *(len(shape.points) for shape in shapes)])
    faces = [shape.faces + first for shape, first in zip(shapes, firsts, strict=False)]
    mapped = all(shape.uvs is not None for shape in shapes)
    uvs = np.concatenate([shape.uvs for shape in shapes]) if mapped else None
    return Shape(np.concatenate([shape.points for shape in shapes]), np.concatenate(faces), uvs)


def normalised(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def rod(start: Any, end: Any, radius: Any, rings: int = 12) -> Limb:
    """`radius` is one number, or several spread along the length."""
    profile = np.atleast_1d(radius)
    radii = np.interp(np.linspace(0, 1, rings), np.linspace(0, 1, len(profile)), profile)
    return Limb(np.linspace(start, end, rings), radii)


def coil(radius: float, height: float, turns: float, thickness: float, rings: int) -> Limb:
    share = np.linspace(0, 1, rings)
    around = radius * np.exp(2j * np.pi * turns * share)
    return Limb(
        np.column_stack([around.real, around.imag, height * share]), np.full(rings, thickness)
    )


def tree_limbs(seed: int, levels: int = 3, sag: float = 0.0, rings: int = 13) -> list[Limb]:
    """A trunk with three side limbs on every limb, `levels` deep. With `sag` they hang."""
    random, share = np.random.default_rng(seed), np.linspace(0, 1, rings)[:, None]
    limbs, shoots = list[Limb](), [(np.zeros(3), np.array([0, 0, 1.0]), 4.0, 0.2, 0.0, 0)]
    for base, heading, reach, radius, start, level in shoots:
        bend, wiggle = random.normal(0, 0.13, (2, 3)) * (1 if level else 0.4)
        bend[2] += 0.15 - sag if level else 0
        axis = base + reach * (
            heading * share + bend * share**2 + 0.25 * wiggle * np.sin(5 * share)
        )
        limbs.append(limb := Limb(axis, radius * (1 - 0.55 * share[:, 0]), start))
        swing = random.uniform(0, 7)
        for place in np.rint(np.array([0.36, 0.58, 0.82]) * (rings - 1)).astype(int)[
            : 3 * (level < levels)
        ]:
            forward = normalised(axis[place + 1] - axis[place])
            sideways = np.linalg.svd(forward[None])[2][1:]
            swing += 2.3
            outward = 0.62 * forward + 0.78 * np.array([np.cos(swing), np.sin(swing)]) @ sideways
            shorter = reach * random.uniform(0.52, 0.64)
            shoots.append(
                (
                    axis[place],
                    outward,
                    shorter,
                    0.6 * limb.radii[place],
                    limb.arcs[place],
                    level + 1,
                )
            )
    return limbs


def tube(limb: Limb, sides: int = 10, capped: bool = True) -> Shape:
    """Vertices go ring by ring; a capped tube has the two cap centres last."""
    forward = normalised(np.gradient(limb.axis, axis=0))
    # Any fixed direction that the axis never takes gives a frame without twist jumps.
    guesses = normalised(np.random.default_rng(0).normal(size=(24, 3)))
    guesses = np.concatenate([np.eye(3), guesses])
    across = normalised(
        np.cross(forward, guesses[np.abs(forward @ guesses.T).max(axis=0).argmin()])
    )
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)[:, None]
    rim = np.cos(angles) * across[:, None] + np.sin(angles) * np.cross(forward, across)[:, None]
    points = (limb.axis[:, None] + limb.radii[:, None, None] * rim).reshape(-1, 3)
    ring = np.arange(len(points)).reshape(-1, sides)
    beside = np.roll(ring, -1, axis=1)
    wall = Shape(
        points, np.stack([ring[:-1], beside[:-1], beside[1:], ring[1:]], axis=-1).reshape(-1, 4)
    )
    if not capped:
        return wall
    centre = np.full(sides, len(points))
    caps = [
        np.column_stack([centre, beside[0], ring[0]]),
        np.column_stack([centre + 1, ring[-1], beside[-1]]),
    ]
    return Shape(
        np.concatenate([points, limb.axis[[0, -1]]]),
        np.concatenate([wall.triangulated().faces, *caps]),
    )


def tubes(limbs: list[Limb], sides: int = 10, capped: bool = True) -> Shape:
    return merged([tube(limb, sides, capped) for limb in limbs])


def leaves(limbs: list[Limb], count: int, size: float, seed: int = 0) -> Shape:
    """Diamond cards; the first of each one's four vertices is on a limb's axis."""
    random = np.random.default_rng(seed)
    axes = np.array([limb.axis for limb in limbs])
    limb, place = (
        random.integers(len(limbs), size=count),
        random.uniform(0.3, 1, count) * (axes.shape[1] - 1.001),
    )
    before, after = axes[limb, place.astype(int)], axes[limb, place.astype(int) + 1]
    stalks = before + (after - before) * (place % 1)[:, None]
    out = normalised(
        np.cross(after - before, random.normal(size=(count, 3))) + 0.4 * (after - before)
    )
    wide = normalised(np.cross(out, random.normal(size=(count, 3)) + np.array([0, 0, 1.0])))
    corners = np.stack([0 * out, 0.45 * out + 0.3 * wide, out, 0.45 * out - 0.3 * wide], axis=1)
    return Shape(
        (stalks[:, None] + size * corners).reshape(-1, 3), np.arange(4 * count).reshape(-1, 4)
    )


def ball(rings: int, bumps: float = 0.0) -> Shape:
    angles = np.linspace(0, np.pi, rings + 2)[1:-1]
    shape = tube(Limb(np.outer(1 - np.cos(angles), (0, 0, 1)), np.sin(angles)), 2 * rings)
    outward = shape.points - (0, 0, 1)
    return Shape(
        shape.points + outward * bumps * np.sin(5 * outward).prod(axis=1, keepdims=True),
        shape.faces,
    )


def sheet(cuts: int) -> Shape:
    """A flat square of side 2 about the origin."""
    grid = np.mgrid[-1 : 1 : (cuts + 1) * 1j, -1 : 1 : (cuts + 1) * 1j, 0:1].reshape(3, -1).T
    index = np.arange(len(grid)).reshape(cuts + 1, -1)
    faces = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    return Shape(grid, faces.reshape(-1, 4))
