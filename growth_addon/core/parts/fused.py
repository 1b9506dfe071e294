"""Find the leaves, blooms, fruit and crowns that are one surface with their stems.

Each contour is scored for how much it is like a stem. The stem is the connected part of the contour
tree with the best total, and whatever grows from it is an organ. Where many organs have run
together, as in a scan of a dense bush, they are a thicket, and those that stand free of it are
organs of their own.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    filled,
    gather,
    group_best,
    group_max,
    group_mean,
    group_outer,
    group_size,
    group_sum,
    indices,
    length,
    ragged,
    ramp,
    renumbered,
    through,
)
from ..geometry.graph import (
    best_subtrees,
    climbed,
    common_ancestors,
    marked_ancestors,
    path_maxima,
    path_sums,
    rerooted,
    subtree_maxima,
    subtree_sums,
)
from ..geometry.nearest import nearest
from ..skeletonize.survey import Survey
from . import labelling
from .colours import contrast, green_and_showy
from .pieces import Pieces
from .tracing import Tracing

_STEADY = 3  # radii, over which a tube keeps its thickness
_SMALLEST = 0.025  # of the plant's size: an organ, or the stalk that carries it
_LARGE = 0.3  # of the plant's size
_BRANCHED = 2.2  # times its longest path: the length of all paths within what is no single leaf
_SLENDER = 7.5  # size over mean radius
_FLAT = 0.35  # thickness over length
_TANGLED = 0.35  # of its area, that leads to a tie
_INSET = 0.5  # of the way from a face's corner to its middle


@dataclass(frozen=True)
class Fused:
    """Each is (pieces,), but for the first."""

    piece_of_cell: Ints  # for the cells of the tracing by which they were found
    stalks: Mask  # what is left of a piece once its organs are cut off
    organs: Mask
    thickets: Mask
    heads: Mask  # as branched as a thicket, but a bloom above the leaves of its stalk


class _Contours:
    """The contour tree, with each piece's root moved to its stoutest low tube."""

    def __init__(self, survey: Survey, green: Floats, showy: Floats) -> None:
        self.survey, self.green, self.showy, self.areas = survey, green, showy, survey.cells
        radii, self.of_cell = survey.local_radii, survey.contours.cell_segments
        self.tubes = survey.ringness * _steadiness(survey) * (1 - showy)
        fitness = (self.tubes + 0.01) * np.sqrt(radii) * np.exp(-4 * survey.floors / survey.height)
        self.roots = group_best(survey.piece_of_node, fitness, survey.cell_graph.piece_count)
        self.parents = rerooted(survey.skeleton.parents, self.roots)
        self.steps = length(survey.points - gather(survey.points, self.parents)) * (
            self.parents >= 0
        )
        self.arcs = path_sums(self.parents, self.steps)

    def stems(self, stands: bool) -> Mask:
        survey, parents = self.survey, self.parents
        radii = np.maximum(survey.skeleton.radii, survey.cell_graph.spacing)
        stalks = radii[climbed(parents, self.arcs, indices(len(radii)), self.arcs - 1.2 * radii)]
        # A head flares out from its stalk, where a beet only thickens.
        necks = -path_maxima(parents, np.where(radii > 1.5 * stalks, -stalks, -np.inf))
        off_ground = ramp(survey.floors / survey.height, 0.02, 0.06)
        features = {
            "any": np.ones(len(radii)),
            "tube": self.tubes,
            "between tubes": self._bridges() * (1 - survey.ringness),
            "flat": ramp(survey.unevenness, 0.3, 0.42) * survey.resolved,
            "green on bark": self.green * _unlike_stems(survey, self.green),
            "swollen": ramp(radii / necks, 1.2, 1.8) * (1 - self.tubes) * off_ground,
            "showy": self.showy,
        }
        # By area alone no twig would outweigh the leaves about its foot.
        gains = labelling.total(labelling.CONTOUR_WEIGHTS, features) * np.sqrt(self.areas)
        feet = self._feet(off_ground < 1, stands)
        stems = best_subtrees(parents, gains + self.areas.sum() * feet)
        # What leads from the last tube, or stout stalk, into an organ is the foot of that organ.
        stout = survey.local_radii > survey.local_radii[self.roots[survey.piece_of_node]] / 2
        rounds = np.maximum(self.tubes, survey.ringness * stout) > 0.5
        rounds = subtree_maxima(parents, feet | (stems & rounds))
        return stems & (rounds | ~subtree_maxima(parents, ~stems))

    def _bridges(self) -> Floats:
        """Where a leaf leaves a stem, one contour runs round both, and looks like neither."""
        tubes = self.tubes > 0.5
        behind = marked_ancestors(self.parents, tubes)
        ahead = -subtree_maxima(self.parents, np.where(tubes, -self.arcs, -np.inf))
        gaps = (ahead - self.arcs[behind]) / self.survey.local_radii[behind]
        return ramp(gaps, 2 * _STEADY, _STEADY) * (tubes[behind] & ~self.tied)

    def _feet(self, low: Mask, stands: bool) -> Mask:
        """Nodes that are stem whatever they look like: a root flare is no leaf, and a body is no
        fruit of one of its legs."""
        survey, roots = self.survey, self.roots[self.survey.piece_of_node]
        feet = low & (self.tubes > 0.5) & (survey.local_radii > survey.local_radii[roots] / 2)
        aside = length((survey.points - gather(survey.points, roots)) * (1, 1, 0))
        under = group_best(survey.piece_of_node, -survey.floors - aside, len(self.roots))
        feet[under] |= stands & low[under]
        return feet

    def stalk_radii(self, stems: Mask) -> Floats:
        """For each node, how thick the last round part of the stem is on the way to it."""
        rings = stems & (self.survey.ringness > 0.5)
        radii, lasts = self.survey.local_radii, marked_ancestors(self.parents, rings)
        # The last may be on the underside of a cap already.
        before = climbed(self.parents, self.arcs, lasts, self.arcs[lasts] - radii[lasts])
        return np.minimum(radii[lasts], radii[before])

    @cached_property
    def tied(self) -> Mask:
        """Whether what lies beyond each node is fused to anything else, away from the node."""
        ends = self.of_cell[self.survey.cell_graph.links]
        ends = ends[:, np.not_equal(*self.survey.skeleton.branches[ends])]
        forks = np.tile(self.arcs[common_ancestors(self.parents, *ends)], 2)
        lowest = -subtree_maxima(self.parents, group_max(ends.ravel(), -forks, len(self.arcs)))
        return lowest < self.arcs - _SMALLEST

    def free_organs(self, stems: Mask) -> Ints:
        """For each node the first one of the largest subtree about it that is one organ, or -1."""
        parents, arcs, survey = self.parents, self.arcs, self.survey
        spans = subtree_maxima(parents, arcs) - arcs
        showy = subtree_sums(parents, self.showy * self.areas) / subtree_sums(parents, self.areas)
        single = subtree_sums(parents, self.steps) - self.steps < _BRANCHED * spans
        organs = ~subtree_maxima(parents, stems) & ~self.tied
        organs &= (spans > _SMALLEST) & (single | (spans < _LARGE / 2) | (showy > 0.5))
        organs &= survey.skeleton.radii < np.minimum(spans / 3, _SMALLEST)
        inside = path_maxima(parents, organs)
        firsts = inside & ~np.append(inside, False)[parents]
        return np.where(inside, marked_ancestors(parents, firsts), -1)


def _steadiness(survey: Survey) -> Floats:
    """Whether a branch goes on as thick for some way, to one side of each node or the other."""
    skeleton, radii, found = survey.skeleton, survey.local_radii, list[Floats]()
    for side in (-1, 1):
        arcs = skeleton.arcs + side * _STEADY * np.maximum(radii, survey.cell_graph.spacing)
        others = skeleton.locate(skeleton.branches, arcs)[0]
        reached = np.abs(skeleton.arcs[others] - skeleton.arcs) > (_STEADY - 1) * radii
        found.append(reached * ramp(np.abs(np.log(radii[others] / radii)), 0.8, 0.4))
    # The underside of a bulb is as wide as somewhere near its top, but it widens at once.
    ahead = skeleton.within_branch(indices(len(radii)), indices(len(radii)) + 1)
    slopes = np.abs(radii[ahead] - radii) / (skeleton.arcs[ahead] - skeleton.arcs + TINY)
    return np.max(found, axis=0) * ramp(slopes, 3, 1.5)


def cut_organs(pieces: Pieces, tracing: Tracing, stands: bool) -> tuple[Pieces, Fused]:
    """Make each fused organ a piece of its own. A plant that `stands` has no pot to hang from."""
    survey, cell_graph = tracing.survey, tracing.survey.cell_graph
    piece_of_cell, nothing = tracing.pieces[cell_graph.pieces], np.zeros(pieces.count, bool)
    organ_of_cell, thickets, heads = _find_organs(pieces, tracing, stands)
    organ_of_vertex = through(through(tracing.of_vertex, cell_graph.cell_of_vertex), organ_of_cell)
    # On a coarse mesh an organ may lie within a face or two, which cannot move apart from the rest.
    solid = np.bincount(organ_of_vertex + 1, minlength=len(thickets) + 1)[1:] >= 3
    numbers = np.where(solid, indices(len(solid)), -1)
    organ_of_cell, organ_of_vertex = (
        through(organ_of_cell, numbers),
        through(organ_of_vertex, numbers),
    )
    if organ_of_cell.max() < 0:
        return pieces, Fused(piece_of_cell, nothing, nothing, nothing, nothing)
    surface, count = pieces.surface, pieces.count
    cut = (organ_of_vertex >= 0) & pieces.unlabelled[pieces.of_vertex]
    # A long face from the stem to the organ is the stem's only if nearly all of it is.
    across = np.flatnonzero(surface.faces_touching(cut) & ~surface.faces_within(cut))
    face, step = ragged(np.diff(surface.starts)[across])
    corners = gather(surface.points, surface.corners[surface.starts[across][face] + step])
    inner = corners + (group_mean(face, corners, len(across))[face] - corners) * _INSET
    theirs = face[organ_of_cell[nearest(survey.cell_graph.points, inner)[0]] >= 0]
    pieces = replace(pieces, organ_faces=among(across[theirs], len(surface.starts) - 1))

    keys = np.where(cut, count + organ_of_vertex, pieces.of_vertex)
    of_vertex, total = renumbered(keys)
    numbers, organs = filled(count + len(thickets), -1), among(of_vertex[cut], total)
    numbers[keys] = of_vertex
    stalks = among(of_vertex[among(pieces.of_vertex[cut], count)[pieces.of_vertex]], total)
    fused = Fused(
        numbers[np.where(organ_of_cell < 0, piece_of_cell, count + organ_of_cell)],
        stalks & ~organs,
        organs,
        *(among(numbers[count:][each], total + 1)[:-1] for each in (thickets, heads)),
    )
    return pieces.regrouped(of_vertex, total), fused


def _find_organs(pieces: Pieces, tracing: Tracing, stands: bool) -> tuple[Ints, Mask, Mask]:
    """For each cell its organ or -1, and which of those organs are thickets, and which heads."""
    survey, cell_graph, shapes = (
        tracing.survey,
        tracing.survey.cell_graph,
        pieces.shapes.take(tracing.pieces),
    )
    tree = _Contours(survey, *_colours(pieces, tracing))
    stems = tree.stems(stands)
    # A stubby stalk, as a mushroom's, is no tube, and has to be longer to count.
    rounds = np.maximum(tree.tubes, survey.ringness / 4) * tree.steps * stems
    tubes = group_sum(survey.piece_of_node, rounds, cell_graph.piece_count)
    stalked = tubes > _SMALLEST
    stems &= stalked[survey.piece_of_node]
    # A crown with tendrils, or a corolla with a throat, is one organ already.
    radii = survey.piece_means(survey.local_radii)
    allowed = (
        (shapes.sizes > _SLENDER * radii) & (stalked & ~shapes.plump)
        | (shapes.areas > pieces.shapes.areas.sum() / 2) & (shapes.sizes > 0.8)
        | pieces.shapes.grounded[tracing.pieces]
    )
    allowed &= pieces.unlabelled[tracing.pieces]
    found = filled(len(cell_graph.points), -1)
    if not len(cells := np.flatnonzero(~stems[tree.of_cell] & allowed[cell_graph.pieces])):
        return found, np.zeros(0, bool), np.zeros(0, bool)

    patches, count = renumbered(cell_graph.patches(cells)[cells])
    nodes, owners = tree.of_cell[cells], filled(count, 0)
    owners[patches] = cell_graph.pieces[cells]

    def mean(values: Floats) -> Floats:
        return group_mean(patches, values[nodes], count)

    sizes, arcs = group_size(patches, gather(cell_graph.points, cells), count), tree.arcs[nodes]
    spans = group_max(patches, arcs, count) + group_max(patches, -arcs, count)
    branched = group_sum(patches, (tree.steps / tree.areas)[nodes], count) > _BRANCHED * spans
    stalks = mean(tree.stalk_radii(stems))
    widest = group_max(patches, survey.local_radii[nodes], count)
    loose = pieces.shapes.sheets & ~tracing.traced & (pieces.colours[1] < 0.5)
    loose_leaves, loose_sizes = pieces.shapes.areas[loose].sum(), pieces.shapes.sizes[loose]
    features = {
        "any": np.ones(count),
        "wide": ramp(widest / stalks, 1.6, 2.8) * stalked[owners],
        "thin": ramp(mean(survey.unevenness), 0.38, 0.5),
        "green": mean(tree.green),
        "showy": mean(tree.showy),
        "among loose leaves": ramp(loose_leaves / shapes.areas[owners], 1, 3)
        * (1 - mean(tree.green)),
        "stubby": ramp(sizes / stalks, 5, 3) * stalked[owners],
        "unresolved": 1 - mean(survey.resolved),
    }
    organs = (labelling.total(labelling.OUTGROWTH_WEIGHTS, features) > 0) & (sizes > _SMALLEST)
    thickets = organs & (sizes > _LARGE) & branched & (features["showy"] < 0.5)
    # A lobed leaf is branched too, but flat and free.
    offsets = gather(cell_graph.points, cells)
    offsets = offsets - group_mean(patches, offsets, count)[patches]
    spreads = np.linalg.eigvalsh(group_outer(patches, offsets, offsets, count))
    tangled = mean(tree.tied) > _TANGLED
    thickets &= tangled | (sizes > 2 * _LARGE) | (spreads[:, 0] > _FLAT**2 * spreads[:, 2])
    # With no stalk, blades that do not touch one another are a tuft, and bend along their midribs.
    thickets &= stalked[owners] | tangled
    # So does a long leaf with its own stalk.
    alone = np.bincount(owners, organs, len(stalked)) == 1
    long_leaves = (alone & shapes.sheets & (shapes.elongations > 2))[owners]
    organs &= thickets | (stalked[owners] & ~(long_leaves & (features["showy"] < 0.5)))

    # No tree has leaves on its trunk that are a good part as large as its crown.
    leaves = organs & ~thickets & (spreads[:, 0] < _FLAT**2 * spreads[:, 2])
    largest = max(sizes[leaves].max(initial=0), loose_sizes.max(initial=0))
    # Foliage runs together, and so do petals; but those differ from green leaves below them.
    greener = features["green"][leaves].max(initial=0) > 0.6 or pieces.colours[0][loose].any()
    heads = thickets & np.where(greener, True, (thickets.sum() == 1) & ~tangled)
    # Petals are packed, where the leafy top of a herb is mostly air.
    heads &= (largest > sizes / 4) & (np.bincount(patches) * cell_graph.spacing**2 > sizes**2)
    heads &= (features["green"] < 0.3) & (spreads[:, 1] > spreads[:, 2] / 2)
    thickets &= ~heads

    found[cells] = np.where(organs[patches], patches, -1)
    if thickets.any():
        free = tree.free_organs(stems)[nodes]
        chosen = thickets[patches] & (free >= 0)
        found[cells[chosen]] = count + free[chosen]
    none = np.zeros(len(stems), bool)
    return found, np.append(thickets, none), np.append(heads, none)


def _colours(pieces: Pieces, tracing: Tracing) -> tuple[Floats, Floats]:
    """How green and how showy each node is."""
    survey, count = tracing.survey, len(tracing.survey.points)
    if not pieces.swatches:
        return np.zeros(count, np.float32), np.zeros(count, np.float32)
    of_vertex = through(
        tracing.of_vertex, survey.contours.cell_segments[survey.cell_graph.cell_of_vertex]
    )
    sampled = among(of_vertex[pieces.swatches.vertices], count + 1)[:-1]
    known = marked_ancestors(survey.skeleton.parents, sampled)
    green, showy = (each[known] for each in green_and_showy(pieces.swatches, of_vertex, count))
    showy *= _unlike_stems(survey, showy) * contrast(pieces.colours[0], pieces.shapes.areas)
    return green, showy


def _unlike_stems(survey: Survey, shares: Floats) -> Floats:
    """A colour that the stems have too, as a birch's white or a herb's green, tells nothing."""
    low_rings = (survey.ringness + 0.01) * (survey.floors < survey.height / 3) + TINY
    return ramp(np.array(np.average(shares, weights=low_rings)), 0.5, 0.2)
