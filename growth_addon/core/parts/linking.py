"""Decide which separate piece grows out of which."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import Floats, Ints
from ..geometry.contacts import contacts
from ..geometry.graph import Network
from ..skeletonize.survey import NEAR, Survey


def link_pieces(survey: Survey, root_costs: Floats) -> tuple[Ints, Ints]:
    """For each piece, the node by which it joins its host and the host's cell, or -1.

    A piece is a root where that costs less than any joint; a good joint costs about 0.1.
    """
    proxy, count = survey.proxy, survey.proxy.piece_count
    if count == 1:
        return np.zeros(1, int), np.full(1, -1)
    ranks = np.argsort(np.argsort(-survey.thickest))
    (hosts, guests), gaps = contacts(proxy.points, ranks[proxy.pieces], proxy.spacing, 2 * NEAR)
    nodes, piece = survey.contours.cell_segments[guests], proxy.pieces[guests]
    host_girths = survey.girths[survey.contours.cell_segments[hosts]]
    arcs = survey.skeleton.arcs
    from_start = np.where(
        survey.skeleton.parents[survey.firsts] < 0, arcs - arcs[survey.firsts], np.inf
    )
    from_end = np.minimum(from_start, arcs[survey.lasts] - arcs)[nodes]
    # A branch joins by its thick end, pushed into something thicker than itself.
    costs = (
        0.02
        + (gaps / NEAR) ** 2
        + 1.5 * (0.9 - survey.girths[nodes] / survey.thickest[piece]).clip(min=0)
        + 1.5 * ((from_end - host_girths) / (survey.sizes[piece] + proxy.spacing)).clip(0, 0.5)
        + 0.5 * np.log(survey.girths[nodes] / host_girths).clip(0, 2)
        + 0.05 * proxy.points[guests, 2]
    )
    # Cubed, a path's worst joint counts for far more than its number of joints.
    network = Network(count, proxy.pieces[hosts], piece, costs**3)
    arrivals = network.spread(root_costs**3)[1]
    nodes, hosts = nodes[arrivals], np.where(arrivals < 0, -1, hosts[arrivals])
    # The contact is on the host's skin; the end that it belongs to is deeper in.
    ends = np.where(
        from_start[nodes] < (arcs[survey.lasts] - arcs)[nodes],
        survey.firsts[nodes],
        survey.lasts[nodes],
    )
    buried = (
        from_end[arrivals]
        < 2.5 * host_girths[arrivals] + 3 * survey.girths[nodes] + 3 * proxy.spacing
    )
    return np.where(buried, ends, nodes), hosts
