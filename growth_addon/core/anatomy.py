"""A mesh sorted into what grows along a skeleton, what unfolds and what stays, and its skeleton."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from .geometry.arrays import Floats, Ints, Mask, gather, group_best, length, stacked
from .geometry.proxy import Proxy, build_proxy
from .geometry.surface import Frame, Surface, welded
from .parts.leaves import find_leaves
from .parts.roots import Clues, find_starts
from .skeletonize.contours import trace_contours
from .skeletonize.fitting import fitted
from .skeletonize.outline import Outline
from .skeletonize.seeding import lowest_seeds
from .skeletonize.skeleton import Skeleton

_UNNOTICED = 0.012  # share of the surface that may show outside the outline
_CURVE_TOLERANCE = 0.04  # radii: how far the editable curve may stray from the traced axis


class NothingToGrow(ValueError):
    """No face with any extent is left to grow."""


@dataclass(frozen=True)
class Hints:
    """What the user and the scene say, in the mesh's own coordinates. Masks are per vertex."""

    detail: float = 1.0
    static: Mask | None = None
    leaves: Mask | None = None  # None finds them
    roots: Floats = field(default_factory=lambda: np.empty((0, 3)))
    origins: Floats = field(default_factory=lambda: np.zeros((1, 3)))
    support_distance: Callable[[Floats], Floats] | None = None
    instances: Ints | None = None  # the instance that each vertex is of, or -1


@dataclass(frozen=True)
class Anatomy:
    """All lengths are in `frame`. Index maps give -1 for a vertex that is not in the part."""

    frame: Frame
    positions: Floats  # of the mesh's own vertices, in its own coordinates
    static: Mask
    wood: Surface
    wood_of_vertex: Ints
    foliage: Surface | None
    foliage_of_vertex: Ints
    proxy: Proxy  # of the wood
    axes: Skeleton
    cell_segments: Ints  # the segment of `axes` that each cell belongs to

    def skeleton(self, shortest_twig: float) -> Skeleton:
        """The axes less their short twigs, with few enough points to edit."""
        firsts = self.axes.firsts
        spans = self.axes.reaches[firsts] - self.axes.arcs[self.axes.tails[firsts]]
        pruned = self.axes.without_branches(spans < shortest_twig)[0]
        return pruned.simplified(_CURVE_TOLERANCE * pruned.radii)


def analyse(mesh: Surface, hints: Hints) -> Anatomy:
    static = np.zeros(len(mesh.points), bool)
    growing = None
    if hints.static is not None and hints.static.any():
        static = _with_coincident(mesh, hints.static)
        growing = mesh.faces_within(~static)
    surface, index = mesh.part(growing)
    if not len(surface.points) or not np.ptp(surface.points, axis=0).any():
        raise NothingToGrow
    frame = Frame.around(surface.points)
    surface, merged = welded(replace(surface, points=frame.inward(surface.points)))
    index = _through(index, merged)

    proxy = build_proxy(surface, hints.detail)
    if hints.leaves is not None:
        leafy = np.ones(len(surface.points) + 1, bool)
        leafy[index[~hints.leaves]] = False
        leafy = leafy[:-1]
    else:
        leafy = find_leaves(surface, proxy)
    if hints.instances is not None:
        leafy[index[(hints.instances >= 0) & (index >= 0)]] = True
    wood, wood_index, foliage, foliage_index = surface, index, None, np.full(len(index), -1)
    if leafy.any() and (woody := surface.faces_within(~leafy)).any():
        (wood, to_wood), (foliage, to_foliage) = surface.part(woody), surface.part(~woody)
        wood_index = _through(index, to_wood)
        foliage_index = np.where(wood_index < 0, _through(index, to_foliage), -1)
        proxy = build_proxy(wood, hints.detail)

    axes, cell_segments = _trace(proxy, _clues(hints, frame))
    return Anatomy(
        frame,
        mesh.points,
        static,
        wood,
        wood_index,
        foliage,
        foliage_index,
        proxy,
        axes,
        cell_segments,
    )


def _through(index: Ints, mapping: Ints) -> Ints:
    return np.append(mapping, -1).take(index)


def _with_coincident(mesh: Surface, marked: Mask) -> Mask:
    index = welded(replace(mesh, points=Frame.around(mesh.points).inward(mesh.points)))[1]
    return np.bincount(index, marked)[index] > 0


def _clues(hints: Hints, frame: Frame) -> Clues:
    clues = Clues(frame.inward(hints.roots), frame.inward(hints.origins))
    if not (measure := hints.support_distance):
        return clues
    return replace(
        clues,
        support_distance=lambda at: measure(frame.outward(at)) / frame.size,
        surely_held=hints.static is not None,
    )


def _trace(proxy: Proxy, clues: Clues) -> tuple[Skeleton, Ints]:
    contours = trace_contours(proxy, lowest_seeds(proxy))
    starts = find_starts(proxy, contours, clues)
    outline = Outline(proxy) if len(starts.choices) > 1 else None
    tried: list[tuple[float, Skeleton, Ints]] = []
    # A hollow lump has no inside to keep to, so a doubtful start is chosen by how it would look.
    for seeds in starts.choices:
        same = (contours.skeleton.parents[contours.cell_segments[seeds.cells]] < 0).all()
        skeleton, cell_segments = fitted(proxy, contours if same else trace_contours(proxy, seeds))
        tried.append(
            (outline.exposure(skeleton, cell_segments) if outline else 0.0, skeleton, cell_segments)
        )
        if tried[-1][0] < _UNNOTICED:
            break
    _, skeleton, cell_segments = min(tried, key=lambda attempt: attempt[0])
    return _with_length(
        _grafted(skeleton, proxy, cell_segments, starts.hosts), proxy, cell_segments
    )


def _grafted(skeleton: Skeleton, proxy: Proxy, cell_segments: Ints, hosts: Ints) -> Skeleton:
    """Hang each piece that grows out of another on the nearest node of its host's branch."""
    piece_of_branch = np.zeros(len(skeleton.firsts), int)
    piece_of_branch[skeleton.branches[cell_segments]] = proxy.pieces
    roots = np.flatnonzero(skeleton.parents < 0)
    host_cells = hosts[piece_of_branch[skeleton.branches[roots]]]
    roots, host_cells = roots[host_cells >= 0], host_cells[host_cells >= 0]
    bases = gather(skeleton.points, roots)
    segments = skeleton.slide(cell_segments[host_cells], bases)
    parents = skeleton.parents.copy()
    nearer_head = skeleton.project(segments, bases)[0] > 0.5
    parents[roots] = np.where(nearer_head, segments, skeleton.tails[segments])
    return replace(skeleton, parents=parents)


def _with_length(skeleton: Skeleton, proxy: Proxy, cell_segments: Ints) -> tuple[Skeleton, Ints]:
    """A flat piece is one contour and so one point; a spline needs two, so give it a short stub."""
    points = skeleton.points
    alone = (skeleton.parents < 0) & (skeleton.firsts == skeleton.lasts)[skeleton.branches]
    if not alone.any():
        return skeleton, cell_segments
    offsets = proxy.points - gather(points, cell_segments)
    farthest = group_best(cell_segments, length(offsets), len(points))[alone]
    old = np.repeat(np.arange(len(points)), 1 + alone)
    index = np.cumsum(1 + alone) - 1 - alone
    points, parents = stacked(gather(points, old)), np.append(index, -1)[skeleton.parents[old]]
    points[index[alone] + 1] += 0.05 * offsets[farthest]
    parents[index[alone] + 1] = index[alone]
    return Skeleton(points, parents, skeleton.radii[old], skeleton.branches[old]), index[
        cell_segments
    ]
