"""Thickness, height and ends of a first skeleton: the facts from which roots are chosen."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import Ints, gather, group_max, group_size
from ..geometry.contacts import contacts
from ..geometry.proxy import Proxy
from .contours import Contours

NEAR = 0.02  # of the plant's size: pieces this close may well belong together
STUBBY = 7  # radii: a smaller piece is a lump, with no axis to speak of
_STOUT = 0.85  # an end thinner than this share of its branch's other end is a tip


class Survey:
    """Arrays are per node, unless marked per piece."""

    def __init__(self, proxy: Proxy, contours: Contours) -> None:
        self.proxy, self.contours, self.skeleton = proxy, contours, contours.skeleton
        skeleton, count = contours.skeleton, len(contours.skeleton.points)
        nodes, branches = np.arange(count), skeleton.branches
        self.points = skeleton.points
        self.piece_of_node = np.zeros(count, int)
        self.piece_of_node[contours.cell_segments] = proxy.pieces
        self.floors = -group_max(contours.cell_segments, -proxy.points[:, 2], count)
        self.height = max(float(np.ptp(proxy.points[:, 2])), 0.1)
        self.firsts, self.lasts = skeleton.firsts[branches], skeleton.lasts[branches]
        self.ends = np.union1d(np.flatnonzero(skeleton.parents < 0), skeleton.lasts)

        around = [skeleton.within_branch(nodes, nodes + step) for step in range(-2, 3)]
        # Three views of thickness, which differ only at ends, where a contour lies on the cap:
        # the contour's own, and the mean and the largest over the quarter of the branch next to it.
        self.local_radii = np.median(skeleton.radii[np.array(around)], axis=0)
        self.girths, self.flares = self.local_radii.copy(), self.local_radii.copy()
        self.sizes = group_size(proxy.pieces, proxy.points, proxy.piece_count)  # per piece
        self.thickest = group_max(
            self.piece_of_node, self.local_radii, proxy.piece_count
        )  # per piece
        self.lumps = self.sizes < STUBBY * self.thickest  # per piece

        quarter = (self.lasts - self.firsts + 3) // 4
        is_early = nodes - self.firsts < self.lasts - nodes
        early = np.array([self.firsts, self.firsts + quarter + 1])
        late = np.array([self.lasts - quarter, self.lasts + 1])
        own, other = np.where(is_early, early, late), np.where(is_early, late, early)
        self.quarters = own[:, self.ends]  # the nodes next to each end, as slices
        sums = np.append(0, np.cumsum(self.local_radii, dtype=np.float64))
        here, there = ((sums[stop] - sums[start]) / (quarter + 1) for start, stop in (own, other))
        self.girths[self.ends] = here[self.ends]
        widest = np.maximum.reduceat(np.append(self.local_radii, 0), self.quarters.T.ravel())
        self.flares[self.ends] = widest[::2]

        self.stout = here > _STOUT * there  # not the thin end of its branch
        self.blunt = self.girths > 0.8 * skeleton.branch_means(self.girths)[branches]
        hubs = self._hubs()
        self.stout[np.isin(self.piece_of_node, self.piece_of_node[hubs])] = False
        self.stout[hubs] = True
        self.girths[hubs] = self.local_radii[hubs] = self.thickest[self.piece_of_node[hubs]]

        spans = skeleton.arcs[self.lasts] - skeleton.arcs[self.firsts]
        inner = np.where(is_early, self.firsts + 2 * quarter, self.lasts - 2 * quarter)
        climbs = self.points[skeleton.within_branch(nodes, inner), 2] - self.points[:, 2]
        self.rising = (climbs > 0.08 * spans) & (spans > 4 * self.girths)  # the branch stands on it

    def _hubs(self) -> Ints:
        """Ends where several pieces spring from one place, as fronds do, however thin they are."""
        pieces, count = self.piece_of_node[self.ends], len(self.ends)
        if self.proxy.piece_count < 3:
            return np.empty(0, int)
        (ends, others), gaps = contacts(gather(self.points, self.ends), pieces, NEAR, 3 * NEAR)
        meetings = np.unique((ends * count + pieces[others])[gaps < NEAR])
        crowds = np.bincount(meetings // count, minlength=count)
        most = group_max(pieces, crowds.astype(float), self.proxy.piece_count)
        pointed = group_max(pieces, self.girths[self.ends], len(most)) < 0.8 * self.thickest
        return self.ends[(crowds >= 2) & (crowds == most[pieces]) & pointed[pieces]]
