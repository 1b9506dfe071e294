"""A mesh sorted into what grows along a skeleton, what unfolds and what stays, and its skeleton."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from .arrays import Floats, Ints, Mask, group_best, length, rows, stacked
from .fitting import fitted
from .leaves import find_leaves
from .outline import Outline
from .proxy import Proxy, build_proxy
from .rings import trace_rings
from .roots import Clues, find_starts
from .seeding import lowest_seeds
from .skeleton import Skeleton
from .surface import Frame, Surface, welded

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


@dataclass(frozen=True)
class Plant:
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
    homes: Ints  # the segment of `axes` that each cell belongs to

    def skeleton(self, shortest_twig: float) -> Skeleton:
        """The axes less their short twigs, with few enough points to edit."""
        firsts = self.axes.firsts
        spans = self.axes.reaches[firsts] - self.axes.arcs[self.axes.tails[firsts]]
        pruned = self.axes.without_branches(spans < shortest_twig)[0]
        return pruned.simplified(_CURVE_TOLERANCE * pruned.radii)


def analyse(mesh: Surface, hints: Hints) -> Plant:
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
    wood, wood_index, foliage, foliage_index = surface, index, None, np.full(len(index), -1)
    if leafy.any() and (woody := surface.faces_within(~leafy)).any():
        (wood, to_wood), (foliage, to_foliage) = surface.part(woody), surface.part(~woody)
        wood_index = _through(index, to_wood)
        foliage_index = np.where(wood_index < 0, _through(index, to_foliage), -1)
        proxy = build_proxy(wood, hints.detail)

    axes, homes = _trace(proxy, _clues(hints, frame))
    return Plant(
        frame, mesh.points, static, wood, wood_index, foliage, foliage_index, proxy, axes, homes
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
    rings = trace_rings(proxy, lowest_seeds(proxy))
    starts = find_starts(proxy, rings, clues)
    outline = Outline(proxy) if len(starts.choices) > 1 else None
    tried: list[tuple[float, Skeleton, Ints]] = []
    # A hollow lump has no inside to keep to, so a doubtful start is chosen by how it would look.
    for seeds in starts.choices:
        same = (rings.skeleton.parents[rings.homes[seeds.cells]] < 0).all()
        skeleton, homes = fitted(proxy, rings if same else trace_rings(proxy, seeds))
        tried.append((outline.exposure(skeleton, homes) if outline else 0.0, skeleton, homes))
        if tried[-1][0] < _UNNOTICED:
            break
    _, skeleton, homes = min(tried, key=lambda attempt: attempt[0])
    return _with_length(_grafted(skeleton, proxy, homes, starts.hosts), proxy, homes)


def _grafted(skeleton: Skeleton, proxy: Proxy, homes: Ints, hosts: Ints) -> Skeleton:
    """Hang each piece that grows out of another on the nearest node of its host's branch."""
    piece_of_branch = np.zeros(len(skeleton.firsts), int)
    piece_of_branch[skeleton.branches[homes]] = proxy.pieces
    roots = np.flatnonzero(skeleton.parents < 0)
    host_cells = hosts[piece_of_branch[skeleton.branches[roots]]]
    roots, host_cells = roots[host_cells >= 0], host_cells[host_cells >= 0]
    bases = rows(skeleton.points, roots)
    segments = skeleton.slide(homes[host_cells], bases)
    parents = skeleton.parents.copy()
    nearer_head = skeleton.project(segments, bases)[0] > 0.5
    parents[roots] = np.where(nearer_head, segments, skeleton.tails[segments])
    return replace(skeleton, parents=parents)


def _with_length(skeleton: Skeleton, proxy: Proxy, homes: Ints) -> tuple[Skeleton, Ints]:
    """A flat piece is one ring and so one point; a spline needs two, so give it a short stub."""
    points = skeleton.points
    alone = (skeleton.parents < 0) & (skeleton.firsts == skeleton.lasts)[skeleton.branches]
    if not alone.any():
        return skeleton, homes
    offsets = proxy.points - rows(points, homes)
    farthest = group_best(homes, length(offsets), len(points))[alone]
    old = np.repeat(np.arange(len(points)), 1 + alone)
    index = np.cumsum(1 + alone) - 1 - alone
    points, parents = stacked(rows(points, old)), np.append(index, -1)[skeleton.parents[old]]
    points[index[alone] + 1] += 0.05 * offsets[farthest]
    parents[index[alone] + 1] = index[alone]
    return Skeleton(points, parents, skeleton.radii[old], skeleton.branches[old]), index[homes]
