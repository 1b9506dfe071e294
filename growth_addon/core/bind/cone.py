"""The binding rule: the nearest skeleton point within a cone about the reversed normal."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import TINY, Floats, Ints, dot, filled, gather
from ..skeletonize.skeleton import Skeleton


@dataclass(frozen=True)
class Stretches:
    """For each vertex, a run of segments that it may bind to. A count of 0 is no stretch."""

    firsts: Ints
    counts: Ints

    def of(self, index: Ints) -> Stretches:
        return Stretches(self.firsts.take(index), self.counts.take(index))


def search(
    skeleton: Skeleton, points: Floats, normals: Floats, stretches: list[Stretches], angle: float
) -> tuple[Ints, Floats]:
    """Each point's reference, as a segment and a share of it.

    `normals` are unit and point outward; `angle`, from axis to side, is at most a right angle.
    Where the cone holds none of the stretches, the reference is their nearest point.
    """
    cosine = np.float32(np.cos(angle))
    segments, along = _best(skeleton, points, stretches, None)
    # Most nearest points are in the cone already, and then no other can beat them.
    offsets = points - skeleton.point_at(segments, along)
    missed = np.flatnonzero(dot(offsets, normals) < cosine * np.sqrt(dot(offsets, offsets)))
    cones = gather(normals, missed), cosine
    found, shares = _best(
        skeleton, gather(points, missed), [s.of(missed) for s in stretches], cones
    )
    hit = found >= 0
    segments[missed[hit]], along[missed[hit]] = found[hit], shares[hit]
    return segments, along


def _best(
    skeleton: Skeleton,
    points: Floats,
    stretches: list[Stretches],
    cones: tuple[Floats, np.float32] | None,
) -> tuple[Ints, Floats]:
    count = len(points)
    best, along = filled(count, -1), np.zeros(count, np.float32)
    least = np.full(count, np.inf, np.float32)
    for stretch in stretches:
        live, step = np.flatnonzero(stretch.counts), 0
        while len(live):
            segments = stretch.firsts.take(live) + step
            shares, offsets = skeleton.project(segments, gather(points, live))
            squared = dot(offsets, offsets)
            if cones:
                spans = gather(skeleton.spans, segments)
                shares, squared = _into_cone(
                    shares, offsets, spans, gather(cones[0], live), cones[1]
                )
            better = np.flatnonzero(squared < least.take(live))
            winners = live.take(better)
            best[winners], along[winners] = segments.take(better), shares.take(better)
            least[winners] = squared.take(better)
            step += 1
            live = live[stretch.counts.take(live) > step]
    return best, along


def _into_cone(
    shares: Floats, offsets: Floats, spans: Floats, normals: Floats, cosine: np.float32
) -> tuple[Floats, Floats]:
    """Move along each segment from its nearest point to the nearest one in the cone.

    A cone is convex, so that is the point itself or a crossing of the cone's side: a root of
    (depth - move * descent)^2 = cosine^2 * |offset - move * span|^2. Gives the share and the
    squared distance, which is infinite if the segment misses the cone.
    """
    depth, descent = dot(offsets, normals), dot(spans, normals)
    start, slant, span = dot(offsets, offsets), dot(offsets, spans), dot(spans, spans)
    square = descent**2 - cosine**2 * span
    linear = depth * descent - cosine**2 * slant
    constant = depth**2 - cosine**2 * start
    least = np.where((constant >= 0) & (depth >= 0), start, np.inf)
    along = shares
    with np.errstate(all="ignore"):
        # Expanded, so that it does not cancel to noise as the cone opens to a half-space.
        spread = (
            descent**2 * start + depth**2 * span - 2 * depth * descent * slant
        ) - cosine**2 * (span * start - slant**2)
        pivot = linear + np.copysign(cosine * np.sqrt(spread), linear)
        for move in (pivot / square, constant / pivot):
            squared = start - 2 * move * slant + move**2 * span
            ahead = depth - move * descent >= -1e-4 * np.sqrt(squared + TINY)
            takes = ahead & (np.abs(shares + move - 0.5) <= 0.5) & (squared < least)
            along, least = np.where(takes, shares + move, along), np.where(takes, squared, least)
    return along, least
