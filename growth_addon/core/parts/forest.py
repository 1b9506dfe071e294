"""Choose every part's root or parent at once, as the cheapest forest over their contacts.

Parts are numbered with the traced pieces first and the organs after them. A good joint costs about
0.1, and a doubtful one 0.6. Costs are cubed, so that a path's worst joint counts for far more than
its number of joints.
"""

from __future__ import annotations

from dataclasses import dataclass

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
    indices,
    length,
    pair_keys,
    renumbered,
    through,
    vectors,
)
from ..geometry.contacts import contacts
from ..geometry.graph import Network, components
from ..geometry.nearest import nearest, nearest_roughly
from ..skeletonize.survey import Survey
from .ground import NEAR, Footing
from .probes import Probes

# The costs of a joint.
JOINT = 0.02
GAP = 1.0  # for a gap of NEAR, and by its square
THIN_END = 1.5  # joining by an end that is not the piece's thick one
MIDWAY = 1.5  # joining by the middle of the piece and not by an end
THICKER = 0.5  # for each factor of e by which a stem is thicker than what carries it
ON_BLADE = 0.35  # being carried by a blade
ON_ORGAN = 0.5  # being carried by a leaf, a fruit or a crown
# The costs of a root.
STANDING_BLADE = 0.15  # more than a good joint, since a frond may droop to the ground
STANDING_TWIG = 0.55  # the same for a twig that hangs to the ground, which its joint has to beat
LYING = 0.6  # on the ground or a support, but not standing on it
FALLEN_ORGAN = 0.7  # an organ on the ground
DROOPING = 0.7  # beside that, for a leaf among stalks
AERIAL = 2.0  # the least for a root that touches nothing
LIFT = 8  # how fast that rises with its height, in the plant's heights

_SPECK = 0.03  # of the plant's size: a smaller organ on the ground is no plant of its own
_CLIMBER = 0.1  # of the plant's size
_TWIG = 0.25  # of the main stem's girth
_OUTLYING = 3  # the cost of a leaf's root, for each of the plant's sizes from its middle
_SUNK = 2.8  # of both radii: how far from its end a stem may come out of its parent
_TOUCHING = 3  # spacings
_STEEPEST = 0.4  # rise over run: ground that is not in the scene may slope this much
_EDGE_FIRST = 0.1  # a leaf is held by its edge, unless its middle is nearer by this much of the way
_MOST_CARRIERS = 20_000  # organs that may carry others; among more, a sample does
_OVERRULED = 30.0  # the cost of whatever the artist has said otherwise about


@dataclass(frozen=True)
class Joints:
    """Ways in which one part could be carried by another. Each is (n,) or (n, 3)."""

    parents: Ints
    children: Ints
    costs: Floats
    cells: Ints  # on a traced parent; else -1
    places: Floats  # on the parent
    entries: Ints  # the node by which a traced child joins; else -1

    def take(self, chosen: Ints) -> Joints:
        return Joints(*(values[chosen] for values in vars(self).values()))


@dataclass(frozen=True)
class RigidParts:
    """What the forest needs to know of the rigid parts."""

    probes: Probes
    centres: Floats  # (organs, 3)
    sizes: Floats  # (organs,)
    lumps: Mask  # (organs,)
    stalks: Mask  # (organs,) ribbons and sticks
    floors: Floats  # (organs,) each one's lowest height, along the survey's `up`
    support_gaps: Floats  # (organs,)
    may_stand: bool  # on the ground, which those of a potted plant do not
    seams: Joints  # by which they are one surface with other parts


@dataclass(frozen=True)
class Constraints:
    """What the artist has said."""

    roots: Ints  # parts that are roots
    only: bool  # whether there are no others
    parents: Ints  # (n,) with the next: parts that grow from others
    children: Ints


def _joined(joints: list[Joints]) -> Joints:
    return Joints(*map(np.concatenate, zip(*(vars(each).values() for each in joints), strict=True)))


def _none() -> Joints:
    return Joints(indices(0), indices(0), np.empty(0), indices(0), np.empty((0, 3)), indices(0))


def choose_forest(
    survey: Survey | None,
    footing: Footing | None,
    blades: Mask,
    organs: RigidParts | None,
    constraints: Constraints,
) -> Joints:
    """The joint that carries each part. A root's has the parent -1."""
    joints, roots = [_none()], [np.empty(0)]
    if survey and footing:
        joints.append(_between_traced(survey, footing, blades))
        roots.append(_traced_roots(survey, footing, blades))
    if organs:
        joints += [organs.seams, *_with_organs(survey, footing, blades, organs)]
        roots.append(_organ_roots(organs, footing.level if footing else float(organs.floors.min())))
    every, root_costs = _joined(joints), np.concatenate(roots)
    every, root_costs = _constrained(every, root_costs, constraints, survey, organs)
    network = Network(len(root_costs), every.parents, every.children, every.costs**3)
    arrivals = network.shortest_paths(root_costs**3)[1]
    rootless = Joints(
        filled(1, -1), filled(1, -1), np.zeros(1), filled(1, -1), np.zeros((1, 3)), filled(1, -1)
    )
    return _joined([every, rootless]).take(arrivals)


def _gap_costs(gaps: Floats, scale: Floats | float = NEAR) -> Floats:
    return JOINT + GAP * (gaps / scale) ** 2


def _entry_costs(
    survey: Survey, footing: Footing, blades: Mask, nodes: Ints, depths: Floats, gaps: Floats
) -> tuple[Floats, Ints]:
    """What it costs pieces to join at some of their nodes, by a parent that is `depths` thick; and
    the node from which each would then grow."""
    skeleton, pieces, spacing = (
        survey.skeleton,
        survey.piece_of_node[nodes],
        survey.cell_graph.spacing,
    )
    firsts, lasts, arcs = survey.firsts[nodes], survey.lasts[nodes], skeleton.arcs
    from_start = np.where(skeleton.parents[firsts] < 0, arcs[nodes] - arcs[firsts], np.inf)
    from_end = np.minimum(from_start, arcs[lasts] - arcs[nodes])
    thinness = (0.9 - survey.girths[nodes] / survey.thickest[pieces]).clip(min=0) * ~blades[pieces]
    costs = THIN_END * thinness + MIDWAY * (
        (from_end - depths) / (survey.sizes[pieces] + spacing)
    ).clip(0, 0.5)
    # The contact is on the parent's skin; the end that it belongs to is deeper in.
    sunk = _SUNK * (depths + survey.girths[nodes] + spacing)
    buried = from_end < np.where(
        gaps < _TOUCHING * spacing, sunk, survey.girths[nodes] + _SUNK * spacing
    )
    entries = np.where(
        buried | blades[pieces], np.where(from_start <= from_end, firsts, lasts), nodes
    )
    drawn = footing.drawn[pieces]
    costs = np.where(drawn, THIN_END * (entries != footing.bases[pieces]), costs)
    return costs, np.where(drawn, footing.bases[pieces], entries)


def _between_traced(survey: Survey, footing: Footing, blades: Mask) -> Joints:
    cell_graph = survey.cell_graph
    if cell_graph.piece_count == 1:
        return _none()
    # Stems, and of those the thick ones, get the most contacts in a crowd.
    ranks = np.argsort(np.lexsort((-survey.thickest, blades)))
    (cells, others), gaps = contacts(
        cell_graph.points, ranks[cell_graph.pieces], cell_graph.spacing, 2 * NEAR
    )
    parents, children = cell_graph.pieces[cells], cell_graph.pieces[others]
    nodes, parent_girths = (
        survey.contours.cell_segments[others],
        survey.girths[survey.contours.cell_segments[cells]],
    )
    costs, entries = _entry_costs(survey, footing, blades, nodes, parent_girths, gaps)
    costs += _gap_costs(gaps) + ON_BLADE * blades[parents] + 0.05 * cell_graph.points[others, 2]
    costs += THICKER * np.log(survey.girths[nodes] / parent_girths).clip(0, 2) * ~blades[children]
    return Joints(parents, children, costs, cells, gather(cell_graph.points, cells), entries)


def _traced_roots(survey: Survey, footing: Footing, blades: Mask) -> Floats:
    """What it costs each piece to be a plant of its own, standing on its base."""
    bases, main = footing.bases, footing.main
    lifts = np.abs(survey.floors[bases] - footing.level)
    costs = _aerial_costs(lifts / survey.height, survey.sizes)
    grounded = bases[np.lexsort((footing.scores[bases], footing.on_ground[bases]))[-1]]
    apart = np.hypot(*(survey.points[bases, :2] - survey.points[grounded, :2]).T)
    on_slope = (lifts < _STEEPEST * apart) & (survey.stout[bases] | blades)
    # Slighter and higher costs more, so that such a plant's low branches still hang on its trunk.
    bulks = survey.thickest * (survey.sizes + survey.cell_graph.spacing)
    sloping = LYING * np.cbrt(bulks.max() / bulks) + 0.5 * lifts / survey.height
    costs = np.where(on_slope, np.minimum(costs, sloping), costs)
    supported = np.bincount(survey.piece_of_node, footing.supported) > 0
    costs[footing.on_ground[bases] | supported] = LYING
    stands = (footing.on_ground | footing.supported)[bases] & survey.rising[bases]
    planted = stands & survey.stout[bases] & footing.on_ground[bases]
    # A vine starts beside the stem that it climbs, and a weeping twig comes down far from it.
    slight = (survey.girths[bases] < _TWIG * survey.girths[main]) & (
        apart > _CLIMBER + survey.girths[main]
    )
    costs[planted] = STANDING_TWIG * slight[planted]
    costs[slight & (survey.sizes < 2 * _SPECK)] += AERIAL
    costs[stands & blades] = STANDING_BLADE
    if footing.on_ground[main] or footing.supported[main] or footing.drawn.any():
        costs[survey.piece_of_node[main]] = 0
    return costs


def _aerial_costs(lifts: Floats, sizes: Floats) -> Floats:
    """A part that touches nothing is a plant of its own only if it is large and starts low."""
    return AERIAL + ((1 + LIFT * lifts) / sizes.clip(min=0.05)) ** 2


def _organ_roots(organs: RigidParts, level: float) -> Floats:
    lifts = np.abs(organs.floors - level).clip(0 if organs.may_stand else 1, 1)
    height = max(float(np.ptp(organs.probes.points[:, 2])), NEAR)
    grounded = np.minimum(lifts, organs.support_gaps) < np.minimum(NEAR, 0.2 * organs.sizes)
    grounded &= organs.sizes > min(_SPECK, organs.sizes.max() / 2)
    # Of several on the ground, the larger carries the smaller.
    fallen = FALLEN_ORGAN * (1 - organs.sizes.clip(max=1) / 2)
    # A bush of cards with no stems spreads from its middle.
    fallen += (
        _OUTLYING
        * length((organs.centres - organs.centres.mean(axis=0)) * (1, 1, 0))
        * ~organs.lumps
    )
    # Where stalks stand on the ground, a blade that reaches it only droops.
    fallen += DROOPING * ~(organs.stalks | organs.lumps) * (grounded & organs.stalks).any()
    return np.where(grounded, fallen, _aerial_costs(lifts / height, organs.sizes))


def _with_organs(
    survey: Survey | None, footing: Footing | None, blades: Mask, organs: RigidParts
) -> list[Joints]:
    probes, first = organs.probes, len(blades)
    joints, gaps = list[Joints](), np.full(probes.count, np.inf)
    if survey and footing:
        for kind in (kind for kind in (~blades, blades) if kind.any()):
            joint, own_gaps = _organs_on_traced(survey, kind, organs)
            joints.append(
                Joints(**vars(joint) | {"costs": joint.costs + ON_BLADE * blades[joint.parents]})
            )
            gaps = np.minimum(gaps, own_gaps)
        found, distances = nearest(
            probes.few[: 2 * _MOST_CARRIERS], gather(survey.points, survey.ends)
        )
        costs, entries = _entry_costs(survey, footing, blades, survey.ends, distances, distances)
        costs += ON_ORGAN + _gap_costs(
            (distances - survey.flares[survey.ends]).clip(min=0),
            _reach(organs)[probes.few_owners[found]],
        )
        parents, children = first + probes.few_owners[found], survey.piece_of_node[survey.ends]
        joints.append(
            Joints(parents, children, costs, filled(len(found), -1), probes.few[found], entries)
        )
    if probes.count > 1 and (gaps > _reach(organs) * ON_ORGAN**0.5).any():
        joints += _between_organs(organs, gaps, first)
    return joints


def _reach(organs: RigidParts) -> Floats:
    """How wide a gap is to an organ what NEAR is to a stem. Large ones are placed more loosely."""
    return np.maximum(NEAR, 0.05 * organs.sizes)


def _organs_on_traced(survey: Survey, parents: Mask, organs: RigidParts) -> tuple[Joints, Floats]:
    """Each organ on the nearest of some pieces, and its gap to that."""
    cell_graph, probes = survey.cell_graph, organs.probes
    allowed = np.flatnonzero(parents[cell_graph.pieces])
    found, gaps = nearest_roughly(
        gather(cell_graph.points, allowed), probes.few, cell_graph.spacing
    )
    cells, centres = allowed[found], gather(organs.centres, probes.few_owners)
    axes = gather(survey.points, survey.contours.cell_segments[cells])
    gaps *= length(probes.few - axes) > length(gather(cell_graph.points, cells) - axes)
    # A lump may link two pieces, so it is offered to each that it is nearest to anywhere.
    pieces = cell_graph.pieces[cells] * organs.lumps[probes.few_owners]
    pairs, pair = np.unique(pair_keys(probes.few_owners, pieces, len(parents)), return_inverse=True)
    best = group_best(pair, _EDGE_FIRST * length(probes.few - centres) - gaps, len(pairs))
    cells, owners, gaps = cells[best], probes.few_owners[best], gaps[best]
    places, least = gather(cell_graph.points, cells), group_best(owners, -gaps, probes.count)
    gaps[least] = np.minimum(gaps[least], length(probes.closest_to(places[least]) - places[least]))
    costs = _gap_costs(gaps, _reach(organs)[owners])
    joints = Joints(
        cell_graph.pieces[cells], len(parents) + owners, costs, cells, places, filled(len(best), -1)
    )
    return joints, gaps[least]


def _between_organs(organs: RigidParts, gaps: Floats, first: int) -> list[Joints]:
    probes = organs.probes
    carries = indices(probes.count) % (probes.count // _MOST_CARRIERS + 1) == 0
    points, owners = (
        vectors(probes.few[carries[probes.few_owners]]),
        probes.few_owners[carries[probes.few_owners]],
    )
    # Those nearest to the wood get the most contacts in a crowd.
    ranks = np.argsort(np.lexsort((organs.floors, gaps)))
    (parents, children), spans = contacts(points, renumbered(ranks[owners])[0], NEAR / 2, 2 * NEAR)
    children = owners[children]
    if len(others := np.flatnonzero(~carries)):
        found, distances = nearest_roughly(points, gather(organs.centres, others), NEAR / 2)
        parents, children, spans = (
            np.append(parents, found),
            np.append(children, others),
            np.append(spans, distances),
        )
    # The larger of two carries the smaller, as a crown does its fruit.
    smaller = np.log(organs.sizes[children] / (organs.sizes[owners[parents]] + TINY) + TINY).clip(
        0, 2
    )
    costs = ON_ORGAN + THICKER * smaller + _gap_costs(spans, _reach(organs)[children])
    nothing = filled(len(parents), -1)
    return [
        Joints(first + owners[parents], first + children, costs, nothing, points[parents], nothing)
    ]


def _constrained(
    joints: Joints,
    root_costs: Floats,
    constraints: Constraints,
    survey: Survey | None,
    organs: RigidParts | None,
) -> tuple[Joints, Floats]:
    count, roots = len(root_costs), constraints.roots
    if len(roots):
        # A root that the artist gives replaces those of all that it touches.
        touching = (joints.costs < LYING) | constraints.only
        clusters = components(count, joints.parents[touching], joints.children[touching])[0]
        replaced = np.isin(clusters, clusters[roots]) | constraints.only
        root_costs = np.where(
            replaced, root_costs + _OVERRULED * (1 + 1e3 * constraints.only), root_costs
        )
        root_costs[roots] = 0
    if not len(constraints.children):
        return joints, root_costs
    told = among(constraints.children, count)
    asked = [
        _asked(parent, child, survey, organs)
        for parent, child in zip(constraints.parents, constraints.children, strict=True)
    ]
    joints = Joints(**vars(joints) | {"costs": joints.costs + _OVERRULED * told[joints.children]})
    return _joined([joints, *asked]), root_costs + _OVERRULED * told


def _asked(parent: int, child: int, survey: Survey | None, organs: RigidParts | None) -> Joints:
    """The joint at which two parts come nearest."""
    traced = survey.cell_graph.piece_count if survey else 0

    def points_of(part: int) -> tuple[Floats, Ints]:
        if survey and part < traced:
            cells = np.flatnonzero(survey.cell_graph.pieces == part)
            return survey.cell_graph.points[cells], cells
        assert organs
        own = organs.probes.points[organs.probes.owners == part - traced]
        return own, filled(len(own), -1)

    (places, cells), (own, own_cells) = points_of(parent), points_of(child)
    found, gaps = nearest(places, own)
    best = gaps.argmin(keepdims=True)
    entries = through(own_cells[best], survey.contours.cell_segments) if survey else filled(1, -1)
    return Joints(
        filled(1, parent),
        filled(1, child),
        np.full(1, JOINT),
        cells[found[best]],
        places[found[best]],
        entries,
    )
