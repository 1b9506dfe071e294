"""Generated plants that look alive, for the manual's pictures and the tests.

Each is a shape for every material, whose names say what the parts really are.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from shapes import Array, Limb, Shape, ball, merged, normalised, sheet, tree_limbs, tube

Model = dict[str, Shape]
UP = np.array([0, 0, 1.0])
_GOLDEN_ANGLE = 2.39996
_OVAL, _STRAP, _HEART = (
    (0.08, 0.8, 1, 0.7, 0.02),
    (0.7, 1, 0.9, 0.6, 0.03),
    (0.5, 1, 0.75, 0.4, 0.02),
)
_PETAL = (0.15, 0.55, 0.9, 1, 0.85, 0.3)


def _heading(turn: float, rise: float) -> Array:
    return np.array([np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise)])


def _arch(start: Any, heading: Array, reach: float, sag: Any, rings: int) -> Array:
    """A line that leaves along `heading` and is bent by `sag`."""
    steps = normalised(heading + np.linspace(0, 1, rings - 1)[:, None] ** 1.5 * sag)
    return start + np.vstack([np.zeros(3), steps.cumsum(axis=0)]) * reach / (rings - 1)


def _spread(profile: Any, count: int) -> Array:
    return np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(profile)), profile)


def blade(midrib: Array, width: float, outline: Any, face: Array = UP, cup: float = 0.25) -> Shape:
    """A leaf or petal along a line, three vertices across, with its upper side toward `face`."""
    forward = normalised(np.gradient(midrib, axis=0))
    side = normalised(np.cross(forward[0], face + 1e-3))
    across = np.array([-1, 0, 1])[:, None, None]
    halves = width / 2 * _spread(outline, len(midrib))[:, None]
    points = midrib + halves * (across * side + np.abs(across) * cup * np.cross(side, forward))
    index = np.arange(points.size // 3).reshape(3, -1)
    faces = np.stack([index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]], axis=-1)
    uvs = np.stack(np.meshgrid([0, 0.5, 1], np.linspace(0, 1, len(midrib)), indexing="ij"), axis=-1)
    return Shape(points.reshape(-1, 3), faces.reshape(-1, 4), uvs.reshape(-1, 2))


def _stem(axis: Array, radii: Any, sides: int = 6) -> Shape:
    return tube(Limb(axis, _spread(radii, len(axis))), sides)


def _whorl(
    centre: Array, axis: Array, count: int, reach: float, rise: float, turn: float = 0
) -> Any:
    sideways = np.linalg.svd(axis[None])[2][1:]
    for angle in turn + np.arange(count) * 2 * np.pi / count:
        out = np.array([np.cos(angle), np.sin(angle)]) @ sideways
        heading = out * np.cos(rise) + axis * np.sin(rise)
        midrib = _arch(centre + out * reach / 12, heading, reach, -0.6 * axis, 7)
        yield blade(midrib, reach * min(0.8, 4.5 / count), _PETAL, axis)


def _pinnate(rachis: Array, pairs: int, reach: float, slimness: float, droop: float) -> Any:
    """Leaflets in pairs along the outer part of a frond's stalk."""
    places = np.linspace(0.2, 0.99, pairs) * (len(rachis) - 1)
    side = normalised(np.cross(rachis[-1] - rachis[0], UP))
    for place, size in zip(places, _spread((0.6, 1, 0.85, 0.55, 0.2), pairs), strict=True):
        before, after = rachis[int(place)], rachis[int(place) + 1]
        forward, foot = normalised(after - before), before + (after - before) * (place % 1)
        for sign in (-1, 1):
            midrib = _arch(
                foot, normalised(sign * side + 0.4 * forward), reach * size, -droop * UP, 5
            )
            yield blade(midrib, reach * size / slimness, _STRAP, np.cross(side, forward), 0.15)


def _model(make: Callable[[Any, Any], None]) -> Callable[..., Model]:
    def build(seed: int = 0, **options: Any) -> Model:
        parts: dict[str, list[Shape]] = defaultdict(list)
        make(parts, np.random.default_rng(seed), **options)
        return {name: merged(some) for name, some in parts.items()}

    return build


@_model
def tree(parts: Any, random: Any, levels: int = 4, leaves: int = 14, blossom: bool = True) -> None:
    """A broadleaf tree, with blossom at the ends of its twigs."""
    limbs = tree_limbs(int(random.integers(1000)), levels, sag=0.1)
    for index, limb in enumerate(limbs):
        radii = limb.radii * _spread(
            (1 + 0.4 * (index == 0), 1, 1, 1, 1, 0.9, 0.25), len(limb.radii)
        )
        parts["bark"].append(tube(Limb(limb.axis, radii * 0.8), 12 if index < 4 else 6))
        forward = normalised(limb.axis[-1] - limb.axis[-2])
        for share in np.linspace(0.3 if index > 12 else 0.85, 0.97, leaves if index > 12 else 5):
            foot = limb.axis[round(share * (len(limb.axis) - 1))]
            out = normalised(np.cross(forward, random.normal(size=3)) + 0.4 * forward)
            midrib = _arch(foot, out, random.uniform(0.26, 0.38), -0.7 * UP, 5)
            parts["leaf"].append(blade(midrib, 0.18, _OVAL))
        if blossom and index > 3:
            parts["petal"] += _whorl(limb.axis[-1], forward, 5, 0.17, 0.6)


@_model
def pine(parts: Any, random: Any) -> None:
    parts["bark"].append(_stem(np.linspace((0, 0, 0), (0, 0, 6), 30), (0.17, 0.11, 0.07, 0.01), 10))
    for index, height in enumerate(np.linspace(1, 5.85, 60)):
        reach = (6.2 - height) * random.uniform(0.32, 0.42)
        heading = _heading(index * _GOLDEN_ANGLE, -0.35 + height / 8)
        axis = _arch((0, 0, height), heading, reach, 0.5 * UP, 10)
        parts["bark"].append(_stem(axis, (0.012 + reach / 90, 0.004), 5))
        parts["needle"] += _pinnate(axis, int(5 + 7 * reach), 0.18 + reach / 6, 3.5, 0.5)


@_model
def palm(parts: Any, random: Any) -> None:
    trunk = _arch((0, 0, 0), _heading(0, 1.25), 4.5, 1.2 * UP, 24)
    parts["bark"].append(_stem(trunk, (0.24, 0.16, 0.14, 0.13, 0.14, 0.1), 12))
    for index, rise in enumerate(np.linspace(0, 1.3, 14)):
        heading = _heading(index * _GOLDEN_ANGLE, rise)
        rachis = _arch(trunk[-1] - 0.05 * UP, heading, random.uniform(2, 2.4), -1.3 * UP, 16)
        parts["stalk"].append(_stem(rachis, (0.03, 0.006), 5))
        parts["leaf"] += _pinnate(rachis, 20, 0.6, 7, 0.9)


@_model
def fern(parts: Any, random: Any) -> None:
    for index, rise in enumerate(np.linspace(1.0, 1.4, 9)):
        heading = _heading(index * _GOLDEN_ANGLE, rise)
        rachis = _arch(
            heading * (0.08, 0.08, 0),
            heading,
            random.uniform(0.9, 1.1),
            heading * (2.5, 2.5, -1.2),
            40,
        )
        parts["stalk"].append(_stem(rachis, (0.008, 0.002), 5))
        parts["leaf"] += _pinnate(rachis, 20, 0.15, 4, 0.4)


@_model
def flower(parts: Any, random: Any, petals: int = 8, rings: int = 2, height: float = 1) -> None:
    axis = _arch((0, 0, 0), UP, height, _heading(random.uniform(-2, -1), 0) * 0.55, 24)
    parts["stalk"].append(_stem(axis, (0.016, 0.011), 8))
    for index, ring in enumerate(range(3, 16, 3)):
        midrib = _arch(
            axis[ring], _heading(index * _GOLDEN_ANGLE, 0.8), 0.38 - ring / 100, -1.3 * UP, 8
        )
        parts["leaf"].append(blade(midrib, 0.12, _OVAL))
    forward = normalised(axis[-1] - axis[-2])
    for ring in range(rings):
        parts["petal"] += _whorl(
            axis[-1], forward, petals, 0.24 - 0.05 * ring, 0.4 + 0.4 * ring, ring * np.pi / petals
        )
    parts["heart"].append(ball(5).moved(axis[-1] - 0.015 * UP, 0.035))


@_model
def mushrooms(parts: Any, random: Any) -> None:
    for foot, size in (((0, 0, 0), 1), ((0.62, -0.2, 0), 0.62), ((-0.5, -0.25, 0), 0.45)):
        axis = _arch(foot, UP, 0.9 * size, np.array(foot) * 0.3, 12)
        parts["flesh"].append(
            _stem(axis, np.array((0.09, 0.12, 0.08, 0.07, 0.06, 0.06)) * size, 14)
        )
        angles = np.linspace(1.45, 0.05, 9)
        heights, radii = (
            np.append([0.12], 0.24 * np.cos(angles)),
            np.append([0.05], 0.4 * np.sin(angles)),
        )
        around = np.exp(2j * np.pi * np.arange(24) / 24) * radii[:, None]
        points = np.dstack([around.real, around.imag, heights[:, None] + 0 * around.real])
        dome = tube(Limb(np.outer(np.arange(10), UP), radii), 24)
        points = np.vstack([points.reshape(-1, 3), 0.12 * UP, 0.24 * UP])
        place = axis[-1] - 0.14 * size * UP
        parts["cap"].append(Shape(points, dome.faces).moved(place, size))
        for index in range(14):
            spot = _heading(index * _GOLDEN_ANGLE, np.arcsin(random.uniform(0.3, 0.97))) * (
                0.4,
                0.4,
                0.24,
            )
            parts["spot"].append(
                ball(3).moved(
                    place + size * (spot - 0.02 * UP), size * np.array((0.03, 0.03, 0.02))
                )
            )


@_model
def ivy(parts: Any, random: Any) -> None:
    """Two stems that climb a wall, which stands in the plane y = 0."""
    wall = sheet(1)
    parts["wall"].append(Shape(wall.points[:, [0, 2, 1]] * (1.6, 1, 1.3) + 1.3 * UP, wall.faces))
    shoots = [(np.array([x, -0.025, 0]), 1.57, 2.1, 0.022) for x in (-0.55, 0.6)]
    for foot, angle, reach, radius in shoots:
        count = int(reach * 22) + 3
        angles = angle + np.cumsum(random.normal(0, 0.17, count)) * np.linspace(1, 0.5, count)
        steps = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)]) * reach / count
        axis = foot + np.vstack([np.zeros(3), steps.cumsum(axis=0)])
        parts["bark"].append(_stem(axis, (radius, radius * 0.3)))
        for index in range(4, count, 2):
            out = np.array([random.normal(0, 0.8), -0.6, random.normal(-0.2, 0.5)])
            midrib = _arch(
                axis[index], normalised(out), random.uniform(0.11, 0.17), (0, 0.4, -0.5), 5
            )
            parts["leaf"].append(blade(midrib, 0.13, _HEART, np.array([0, -1, 0.3]), 0.15))
        for turn, index in enumerate(range(7, count - 6, 8) if reach > 0.6 else ()):
            shoots.append(
                (axis[index], angles[index] + 0.75 * (-1) ** turn, reach * 0.42, radius * 0.55)
            )


@_model
def grass(parts: Any, random: Any, blades: int = 24, radius: float = 0.12) -> None:
    for _ in range(blades):
        foot = _heading(random.uniform(0, 7), 0) * radius * random.random() ** 0.5
        lean = _heading(random.uniform(0, 7), 0)
        midrib = _arch(
            foot,
            normalised(UP + 0.15 * lean),
            random.uniform(0.3, 0.6),
            lean * random.uniform(0.2, 1.2),
            6,
        )
        parts["leaf"].append(blade(midrib, 0.022, _STRAP, -lean))


SPECIES = {
    "tree": tree, "pine": pine, "palm": palm, "fern": fern, "flower": flower,
    "mushrooms": mushrooms, "ivy": ivy, "grass": grass,
}  # fmt: skip
