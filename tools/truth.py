"""Plain statements of what is right, for the tests and the benchmark. numpy only."""

from __future__ import annotations

import numpy as np

from shapes import Array, Limb, tree_limbs

KNOWN = {
    "tree": lambda seed: tree_limbs(seed),
    "willow": lambda seed: tree_limbs(seed, sag=1.3),
    "long faces": lambda seed: tree_limbs(seed, levels=2, rings=6),
}


def on_polyline(axis: Array, points: Array) -> tuple[Array, Array]:
    """Each point's distance to the polyline, and the fractional index of the nearest place."""
    spans = np.diff(axis, axis=0)
    offsets = points[:, None] - axis[:-1]
    shares = np.clip((offsets * spans).sum(-1) / ((spans**2).sum(-1) + 1e-30), 0, 1)
    distances = np.linalg.norm(offsets - shares[..., None] * spans, axis=-1)
    segments, each = distances.argmin(axis=1), np.arange(len(points))
    return distances[each, segments], segments + shares[each, segments]


def accuracy(
    limbs: list[Limb], points: Array, references: Array, gradients: Array
) -> tuple[float, float, float]:
    """Mean distance off the true axis in radii, share outside their limb, and mean gradient error.

    The vertices are those of `shapes.tubes(limbs)`, so each limb has its own run of them.
    """
    rings = np.array([len(limb.axis) for limb in limbs])
    sides = (len(points) - 2 * len(limbs)) // rings.sum()
    owners = np.repeat(np.arange(len(limbs)), rings * sides + 2)
    off, arcs = np.empty(len(points)), np.empty(len(points))
    for index, limb in enumerate(limbs):
        mine, knots = owners == index, np.arange(len(limb.axis))
        places = on_polyline(limb.axis, points[mine])[1]
        off[mine] = on_polyline(limb.axis, references[mine])[0] / np.interp(
            places, knots, limb.radii
        )
        arcs[mine] = np.interp(places, knots, limb.arcs)
    return off.mean(), (off > 1).mean(), np.abs(gradients - arcs / arcs.max()).mean()


def area(corners: Array) -> float:
    """Of (n, 3, 3) triangles."""
    sides = corners[:, 1:] - corners[:, :1]
    return np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1).sum() / 2
