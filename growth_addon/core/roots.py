"""Decide where each piece starts to grow: from the ground, or from another piece."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, Mask, group_best, group_max, group_size, length, rows
from .contacts import contacts
from .graph import Network, components
from .nearest import nearest
from .proxy import Proxy
from .rings import BAND, Rings, Seeds

_LEVEL = 0.03  # of the plant's height: ends this close to the main root's level are on the ground
_GAP = 0.02  # of the plant's size: a gap that costs as much as a clearly wrong end
_STOUT = 0.85  # an end thinner than this share of its branch's other end is a tip
_UNDERSIDES = (0.6, 1.2, 1.8, 0.2, 3.0)  # radii: how far up an underside may reach
_STUBBY = 7  # radii: a smaller piece is a lump, with no axis to speak of


@dataclass(frozen=True)
class Clues:
    """What the scene says about the roots, in the surface's frame."""

    chosen: Floats  # (n, 3) places that the user picked; they overrule all else
    origins: Floats  # (n, 3) object origins
    support_distance: Callable[[Floats], Floats] | None = None  # to whatever stays put
    surely_held: bool = False  # the user named the support, so any touch of it counts


@dataclass(frozen=True)
class Starts:
    choices: list[Seeds]  # the first is the likeliest; a lump has others to fall back on
    hosts: Ints  # for each piece, the cell of another that it grows out of, or -1


def lowest_seeds(proxy: Proxy) -> Seeds:
    """Each piece's foot if it stands on one, else its lowest cell at one side."""
    pieces, count, heights = proxy.pieces, proxy.piece_count, proxy.points[:, 2]
    sideways = 1e-3 * (proxy.points[:, 0] + 0.3 * proxy.points[:, 1])
    lowest = group_best(pieces, -heights - sideways, count)
    rises = (heights - heights[lowest][pieces]).clip(min=0)
    low = rises < BAND * proxy.spacing
    first, second = proxy.links[:, low[proxy.links].all(axis=0)]
    patches = components(len(pieces), first, second)[0]
    foot = np.flatnonzero(patches == patches[lowest][pieces])
    stands = group_size(pieces[foot], rows(proxy.points, foot), count) < group_max(
        pieces, rises, count
    )
    cells = np.union1d(foot[stands[pieces[foot]]], lowest)
    return Seeds(cells, pieces[cells], rises[cells])


def find_starts(proxy: Proxy, rings: Rings, clues: Clues) -> Starts:
    """`rings` is a first skeleton from any seeds: it tells thickness and ends."""
    survey = _Survey(proxy, rings)
    if len(clues.chosen):
        chosen = np.unique(nearest(proxy.points, clues.chosen)[0])
        root_costs = np.where(np.isin(survey.each_piece, proxy.pieces[chosen]), 0, np.inf)
        entries, hosts = survey.link_pieces(root_costs)
        picked = _patch_seeds(proxy, survey, chosen)
        return Starts([_joined(picked, survey.seeds_at(entries[hosts >= 0]))], hosts)

    supported = survey.supported(clues)
    scores = survey.root_scores(clues.origins)
    # Only a main stem can hang the plant from something; a side limb just touches it.
    hangs = supported & (survey.girths > 0.7 * survey.girths.max())
    scores += hangs * (6.5 + np.log(survey.girths / survey.heft))
    bases = group_best(survey.piece_of_node, scores, proxy.piece_count)
    bases = np.where(hangs[bases], bases, survey.ends_near(bases))
    main = bases[survey.piece_of_node[scores.argmax()]]
    level = np.abs(survey.floors - survey.floors[main]) < _LEVEL * survey.height + proxy.spacing
    feet = survey.ends[level[survey.ends]]
    best_feet = group_best(survey.piece_of_node[feet], scores[feet], proxy.piece_count)
    bases = np.where(level[bases] | (best_feet < 0), bases, np.append(feet, 0)[best_feet])

    # A piece that touches nothing is a plant of its own if it is large and starts low.
    lift = np.abs(survey.floors[bases] - survey.floors[main]) / survey.height
    root_costs = ((1 + 8 * lift) / survey.sizes.clip(min=0.05)) ** 2 + 2
    resting = group_max(survey.piece_of_node, supported.astype(float), proxy.piece_count) > 0
    root_costs[resting] = 0.6
    root_costs[level[bases]] = np.where(survey.stout & survey.rising, 0, 0.6)[bases][level[bases]]
    root_costs[survey.piece_of_node[main]] = 0
    entries, hosts = survey.link_pieces(root_costs)

    stems = feet[(survey.stout & survey.rising & survey.blunt)[feet]]
    stems = stems[hosts[survey.piece_of_node[stems]] < 0]
    own_bases = bases[survey.piece_of_node[stems]]
    apart = length(rows(survey.points, stems) - rows(survey.points, own_bases))
    stems = stems[apart > 2 * (survey.girths[stems] + survey.girths[own_bases])]
    standing = survey.standing_seeds(np.append(bases[hosts < 0], stems))
    hanging = survey.seeds_at(entries[hosts >= 0])
    return Starts([_joined(seeds, hanging) for seeds in standing], hosts)


def _joined(first: Seeds, second: Seeds) -> Seeds:
    return Seeds(
        np.append(first.cells, second.cells),
        np.append(first.labels, second.labels + first.labels.max(initial=0) + 1),
        np.append(first.offsets, second.offsets),
    )


def _patch_seeds(proxy: Proxy, survey: _Survey, cells: Ints) -> Seeds:
    """Picked cells make one root where they touch, or lie around one place on one branch.

    A stem starts all round at once; on a lump only the picked cells do.
    """
    homes, skeleton = survey.rings.homes, survey.skeleton
    on_lump = survey.lumps[proxy.pieces[cells]]
    around = survey.seeds_at(homes[cells[~on_lump]])
    offsets = np.append(around.offsets, np.zeros(int(on_lump.sum())))
    cells = np.append(around.cells, cells[on_lump])
    in_order = cells[np.argsort(homes[cells])]
    nodes = homes[in_order]
    near = np.diff(skeleton.arcs[nodes]) < 2 * survey.girths[nodes[1:]] + proxy.spacing
    near &= (np.diff(skeleton.branches[nodes]) == 0) & ~survey.lumps[proxy.pieces[in_order[1:]]]
    touching = proxy.links[:, np.isin(proxy.links, cells).all(axis=0)]
    first, second = np.concatenate([touching, (in_order[:-1][near], in_order[1:][near])], axis=1)
    return Seeds(cells, components(len(proxy.points), first, second)[0][cells], offsets)


class _Survey:
    """Thickness, height and ends of a first skeleton; arrays are per node unless named."""

    def __init__(self, proxy: Proxy, rings: Rings) -> None:
        self.proxy, self.rings, self.skeleton = proxy, rings, rings.skeleton
        skeleton, homes, count = rings.skeleton, rings.homes, len(rings.skeleton.points)
        self.points, self.each_piece = skeleton.points, np.arange(proxy.piece_count)
        self.piece_of_node = np.zeros(count, int)
        self.piece_of_node[homes] = proxy.pieces
        self.sizes = group_size(proxy.pieces, proxy.points, proxy.piece_count)  # per piece
        self.floors = -group_max(homes, -proxy.points[:, 2], count)
        self.height = max(float(np.ptp(proxy.points[:, 2])), 0.1)

        nodes, branches = np.arange(count), skeleton.branches
        self.firsts, self.lasts = skeleton.firsts[branches], skeleton.lasts[branches]
        around = [skeleton.within_branch(nodes, nodes + step) for step in range(-2, 3)]
        self.girths = np.median(skeleton.radii[np.array(around)], axis=0)
        self.thickest = group_max(self.piece_of_node, self.girths, proxy.piece_count)  # per piece
        self.lumps = self.sizes < _STUBBY * self.thickest  # per piece
        self.ends = np.union1d(np.flatnonzero(skeleton.parents < 0), skeleton.lasts)

        # An end's own ring lies on its cap, so ends are judged by the quarter next to them.
        quarter = (self.lasts - self.firsts + 3) // 4
        sums = np.append(0, np.cumsum(self.girths, dtype=np.float64))
        early = (sums[self.firsts + quarter + 1] - sums[self.firsts]) / (quarter + 1)
        late = (sums[self.lasts + 1] - sums[self.lasts - quarter]) / (quarter + 1)
        is_early = nodes - self.firsts < self.lasts - nodes
        self.stout = np.where(is_early, early / late, late / early) > _STOUT
        bounds = np.where(
            is_early, [self.firsts, self.firsts + quarter], [self.lasts - quarter, self.lasts]
        )
        self.quarters = bounds[:, self.ends] + [[0], [1]]  # the nodes next to each end, as slices
        self.flares = self.girths.copy()  # the widest that each end gets
        self.flares[self.ends] = np.maximum.reduceat(
            np.append(self.girths, 0), self.quarters.T.ravel()
        )[::2]
        self.heft = self.girths.copy()  # how much a node looks like the place to start
        self.girths[self.ends] = np.where(is_early, early, late)[self.ends]
        self.blunt = self.girths > 0.8 * skeleton.branch_means(self.girths)[branches]
        hubs = self._hubs()
        self.stout[np.isin(self.piece_of_node, self.piece_of_node[hubs])] = False
        self.stout[hubs], self.girths[hubs] = True, self.thickest[self.piece_of_node[hubs]]
        self.heft[hubs] = self.girths[hubs]
        spans = skeleton.arcs[self.lasts] - skeleton.arcs[self.firsts]
        inner = np.where(is_early, self.firsts + 2 * quarter, self.lasts - 2 * quarter)
        climbs = self.points[skeleton.within_branch(nodes, inner), 2] - self.points[:, 2]
        self.rising = (climbs > 0.08 * spans) & (spans > 4 * self.girths)

    def _hubs(self) -> Ints:
        """Ends where several pieces spring from one place, as fronds do, however thin they are."""
        pieces, count = self.piece_of_node[self.ends], len(self.ends)
        if self.proxy.piece_count < 3:
            return np.empty(0, int)
        (ends, others), gaps = contacts(rows(self.points, self.ends), pieces, _GAP, 3 * _GAP)
        meetings = np.unique((ends * count + pieces[others])[gaps < _GAP])
        crowds = np.bincount(meetings // count, minlength=count)
        most = group_max(pieces, crowds.astype(float), self.proxy.piece_count)
        pointed = group_max(pieces, self.girths[self.ends], len(most)) < 0.8 * self.thickest
        return self.ends[(crowds >= 2) & (crowds == most[pieces]) & pointed[pieces]]

    def supported(self, clues: Clues) -> Mask:
        """Stout ends at or near which the plant meets something that stays put."""
        touching = np.zeros(len(self.points), bool)
        if not clues.support_distance:
            return touching
        thick = np.flatnonzero(self.girths > 0.2 * self.girths.max())
        gaps = clues.support_distance(rows(self.points, thick))
        touching[thick] = gaps < 1.3 * self.girths[thick] + 2 * self.proxy.spacing
        counts, ends = np.append(0, np.cumsum(touching)), np.zeros_like(touching)
        ends[self.ends] = counts[self.quarters[1]] > counts[self.quarters[0]]
        if (ends & self.stout).any() or not clues.surely_held:
            return ends & self.stout
        return ends if ends.any() else touching

    def root_scores(self, origins: Floats) -> Floats:
        """Thick beats thin, low beats high, and an object's origin tips the balance."""
        scores = np.log(self.heft) - 6 * (self.floors - 0.5 * self.heft) / self.height
        return scores + (nearest(origins, self.points)[1] < 1.5 * self.girths + 0.01)

    def ends_near(self, nodes: Ints) -> Ints:
        """The lower end of each node's branch, if that is a foot; else the node itself."""
        skeleton, forks = self.skeleton, np.cumsum(self.skeleton.forks)
        firsts, lasts, spacing = self.firsts[nodes], self.lasts[nodes], self.proxy.spacing
        best, least = nodes, np.full(len(nodes), np.inf)
        steps = np.ceil(self.heft[nodes] / (BAND * spacing)).astype(int)
        for ends, inward, free in ((firsts, 1, skeleton.parents[firsts] < 0), (lasts, -1, True)):
            spans = np.abs(skeleton.arcs[ends] - skeleton.arcs[nodes])
            rises = self.floors[ends] - self.floors[nodes]
            direct = (spans < 4 * self.heft[nodes] + 4 * spacing) | (forks[ends] == forks[nodes])
            # A pointed end that lies level with the node is a buttress or a sheet's corner.
            steep = self.points[nodes, 2] - self.points[ends, 2] > 0.5 * spans
            blunt = (
                self.heft[skeleton.within_branch(ends, ends + inward * steps)]
                > 0.5 * self.heft[nodes]
            )
            slender = spans > 2 * _STUBBY * self.heft[nodes]
            takes = free & direct & (rises < spacing) & (steep | blunt | slender)
            takes &= spans + 4 * rises < least
            best, least = np.where(takes, ends, best), np.where(takes, spans + 4 * rises, least)
        return best

    def link_pieces(self, root_costs: Floats) -> tuple[Ints, Ints]:
        """For each piece, the node by which it joins its host and the host's cell, or -1."""
        proxy, count = self.proxy, self.proxy.piece_count
        if count == 1:
            return np.zeros(1, int), np.full(1, -1)
        ranks = np.argsort(np.argsort(-self.thickest))
        (hosts, guests), gaps = contacts(proxy.points, ranks[proxy.pieces], proxy.spacing, 2 * _GAP)
        nodes, piece = self.rings.homes[guests], proxy.pieces[guests]
        host_girths = self.girths[self.rings.homes[hosts]]
        arcs = self.skeleton.arcs
        from_start = np.where(
            self.skeleton.parents[self.firsts] < 0, arcs - arcs[self.firsts], np.inf
        )
        from_end = np.minimum(from_start, arcs[self.lasts] - arcs)[nodes]
        # A branch joins by its thick end, pushed into something thicker than itself.
        costs = (
            0.02
            + (gaps / _GAP) ** 2
            + 1.5 * (0.9 - self.girths[nodes] / self.thickest[piece]).clip(min=0)
            + 1.5 * ((from_end - host_girths) / (self.sizes[piece] + proxy.spacing)).clip(0, 0.5)
            + 0.5 * np.log(self.girths[nodes] / host_girths).clip(0, 2)
            + 0.05 * proxy.points[guests, 2]
        )
        # Cubed, a path's worst joint counts for far more than its number of joints.
        network = Network(count, proxy.pieces[hosts], piece, costs**3)
        arrivals = network.spread(root_costs**3)[1]
        nodes, hosts = nodes[arrivals], np.where(arrivals < 0, -1, hosts[arrivals])
        # The contact is on the host's skin; the end that it belongs to is deeper in.
        ends = np.where(
            from_start[nodes] < (arcs[self.lasts] - arcs)[nodes],
            self.firsts[nodes],
            self.lasts[nodes],
        )
        buried = (
            from_end[arrivals]
            < 2.5 * host_girths[arrivals] + 3 * self.girths[nodes] + 3 * proxy.spacing
        )
        return np.where(buried, ends, nodes), hosts

    def seeds_at(self, nodes: Ints) -> Seeds:
        """The ring of each node; of a root or tip, only its outermost cells."""
        homes, distances = self.rings.homes, self.rings.distances
        cells = np.flatnonzero(np.isin(homes, nodes))
        owners = homes[cells]
        farthest = group_max(owners, distances[cells], len(self.points))[owners]
        tips = (self.lasts[owners] == owners) & (self.skeleton.parents[owners] >= 0)
        offsets = np.where(tips, farthest - distances[cells], 0)
        offsets = np.where(self.skeleton.parents[owners] < 0, distances[cells], offsets)
        return Seeds(cells, owners, offsets)

    def standing_seeds(self, nodes: Ints) -> list[Seeds]:
        """Like `seeds_at`, but a lump or a wide foot starts from its whole underside at once."""
        proxy, skeleton, pieces = self.proxy, self.skeleton, self.piece_of_node[nodes]
        alone = np.bincount(pieces)[pieces] == 1
        lumps = alone & self.lumps[pieces]
        # The first skeleton may have begun at one point of the rim, with rings too small.
        at_end = np.isin(nodes, self.ends)
        askew = at_end & self.rising[nodes]
        askew &= skeleton.radii[nodes] + 2 * proxy.spacing < 0.5 * self.flares[nodes]
        floors = -group_max(self.piece_of_node, -self.floors, proxy.piece_count)[pieces]
        askew = alone & (askew | ~at_end & (self.floors[nodes] - floors < 0.6 * self.girths[nodes]))
        foot = np.full(proxy.piece_count, -1)
        foot[pieces[lumps | askew]] = np.flatnonzero(lumps | askew)
        cells = np.flatnonzero(foot[proxy.pieces] >= 0)
        foot, points = foot[proxy.pieces[cells]], rows(proxy.points, cells)
        radii = np.where(lumps, self.thickest[pieces], self.flares[nodes])[foot]
        near = lumps[foot] | (
            length(points - rows(self.points, nodes[foot])) < np.where(at_end, 5, 2.5)[foot] * radii
        )
        rises = points[:, 2] + group_max(foot[near], -points[near, 2], len(nodes))[foot]
        others, choices = self.seeds_at(nodes[~(lumps | askew)]), list[Seeds]()
        for depth in _UNDERSIDES if lumps.any() else _UNDERSIDES[:1]:
            low = near & (rises <= np.where(lumps[foot], depth, _UNDERSIDES[0]) * radii)
            choices.append(_joined(Seeds(cells[low], foot[low], np.zeros(int(low.sum()))), others))
        return choices
