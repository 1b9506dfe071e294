"""Measure the features by which `labelling` decides. Each is (pieces,), from 0 to 1."""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    dot,
    group_max,
    group_mean,
    ramp,
)
from ..geometry.graph import marked_ancestors, path_maxima, subtree_maxima
from .attachments import Attachments
from .blooms import Heads
from .colours import contrast
from .fused import Fused
from .labelling import Features
from .pieces import Pieces
from .seating import Seats
from .shapes import Shapes
from .tracing import Tracing

_LARGE = 0.2  # of the plant's size
_MOST_BLADES = 3000  # of more, each is too small for its bending to show


def worth_tracing(pieces: Pieces) -> Mask:
    """Those whose cross-sections are needed. A small sheet or lump is plainly an organ."""
    shapes = pieces.shapes
    large = (shapes.sizes > _LARGE) & (~shapes.flat | shapes.grounded)
    return pieces.unlabelled & (~(shapes.sheets | shapes.plump) | large)


def of_shape(pieces: Pieces, tracing: Tracing | None, fused: Fused | None) -> Features:
    shapes = pieces.shapes
    slenderness, rings, measured = _sections(pieces, tracing, fused)
    # A lump has to be longer to pass for a stem.
    slender = ramp(slenderness / np.where(shapes.plump, 1.5, 1), 7, 10)
    tubes = slender * ramp(rings, 0.15, 0.45) * np.where(shapes.sheets, ramp(rings, 0.4, 0.7), 1)
    twigs = (shapes.sizes <= _LARGE) & ~shapes.sheets & ~shapes.plump
    leaflike = ~shapes.plump | (slender > 0.5) | (fused.organs if fused else False)
    sheets = shapes.sheets | (measured & ~twigs & ~shapes.solid & (rings < 0.25) & leaflike)
    sheets &= tubes < 0.8
    main = (shapes.areas > 0.9 * shapes.areas.sum()) & (shapes.faces > 16) & ~shapes.solid
    features = {
        "any": np.ones(pieces.count),
        "sheet": sheets,
        "lump": _lumps(shapes) & ~sheets & (shapes.elongations < 3.5),
        "tube": tubes,
        "twig": twigs,
        "strap": _straps(shapes, sheets),
        "tuft": shapes.grounded * ramp(slenderness, 12, 18) * sheets * ~(main & shapes.flat),
        "most of the plant": main,
    }
    if fused:
        features |= {name: features[name] * ~fused.organs for name in ("tube", "twig")}
        features |= {"fused stalk": fused.stalks, "thicket": fused.thickets}
        features["head on a leafy stalk"] = fused.heads
    return features


def _lumps(shapes: Shapes) -> Mask:
    return shapes.solid | (shapes.plump & ~shapes.sheets)


def _sections(
    pieces: Pieces, tracing: Tracing | None, fused: Fused | None
) -> tuple[Floats, Floats, Mask]:
    """Each piece's size over its mean radius, its share of rings, and whether it is traced."""
    if not (tracing and fused):
        return np.zeros(pieces.count), np.zeros(pieces.count), np.zeros(pieces.count, bool)
    survey, cells = tracing.survey, np.flatnonzero(fused.piece_of_cell >= 0)
    owners, nodes = fused.piece_of_cell[cells], survey.contours.cell_segments[cells]
    # For what is too thin for the cells, the normals tell.
    rings = np.maximum(
        survey.ringness[nodes], (1 - survey.resolved[nodes]) * ~pieces.shapes.sheets[owners]
    )
    radii, rings = (group_mean(owners, v, pieces.count) for v in (survey.local_radii[nodes], rings))
    measured = among(owners, pieces.count)
    return pieces.shapes.sizes / (radii + TINY) * measured, rings, measured


def _straps(shapes: Shapes, sheets: Mask) -> Mask:
    """Long sheets that are large for the plant. Repeats of one shape go together."""
    least = 0.22 * max(shapes.height, 0.05)
    straps = sheets & (shapes.elongations > 2)
    straps &= shapes.among_repeats((shapes.sizes > least) * 1.0, shapes.areas * straps, 4) > 0.5
    # A flat card that is only a little longer than wide carries a picture, and must not bend.
    straps &= (shapes.sizes > least / 3) & ((shapes.flatness < 0.9) | (shapes.elongations > 4))
    return straps & (straps.sum() <= _MOST_BLADES)


def of_attachment(pieces: Pieces, attachments: Attachments) -> Features:
    """Worked out for the parts of the forest, among which a traced piece may be several."""
    parts, parents = attachments.pieces_of_parts, attachments.forest.parents
    shapes, traced = pieces.shapes.take(parts), attachments.traced[parts]
    sizes, widths, radii = shapes.sizes, shapes.extents[:, 1], attachments.parent_radii
    lumps, carried, spans = ~traced & ~shapes.sheets, parents >= 0, shapes.high - shapes.low
    widest_child = group_max(parents[carried], (widths * ~traced)[carried], len(parts))
    grounded, tall = pieces.shapes.grounded[parts], spans[:, 2] / (spans[:, :2].max(axis=1) + TINY)
    most = shapes.areas > pieces.shapes.areas.sum() / 2

    limbs = (shapes.elongations > 1.5) & (widths < 2.3 * radii) & (sizes > 1.2 * radii)
    trunks = (~carried & ((tall > 1.4) | (widest_child > widths))) | (grounded & (tall > 2.5))
    trunks |= grounded & most & carried & ~grounded[traced].any()
    links = subtree_maxima(parents, sizes * traced) > 0.6 * sizes
    stems = lumps & (limbs | trunks | links)
    green, showy = (each[parts] for each in pieces.colours)
    plain_root = 1 - showy[marked_ancestors(parents, ~carried)]
    features = {
        "limb": lumps & limbs,
        "trunk": lumps & trunks,
        "link": lumps & links,
        "flat stalk": traced & shapes.sheets & (widest_child > 2 * widths),
        "spine": traced & ~among(parents[carried], len(parts)) & (sizes < 1.2 * radii),
        "stamen": traced
        * ramp(showy * plain_root, 0.4, 0.7)
        * (1 - subtree_maxima(parents, green))
        * contrast(green, shapes.areas),
        "rides on an organ": traced
        & path_maxima(parents, ~(traced | stems))
        & ~path_maxima(parents, stems)
        & (sizes < 1.5 * path_maxima(parents, sizes * ~traced)),
    }
    return {
        name: group_max(parts, values * np.float32(1), pieces.count).clip(min=0)
        for name, values in features.items()
    }


def showiness(pieces: Pieces, own: Ints, seats: Seats) -> Floats:
    """For the pieces that are organs."""
    (green, showy), sizes = pieces.colours, pieces.shapes.sizes[own]
    showy = ramp(showy[own], 0.2, 0.6) * contrast(green, pieces.shapes.areas)
    # Snow or a spot lies on what is larger and plain, and a petal does not.
    lying = (seats.carriers >= 0) & (sizes[seats.carriers] > 2 * sizes)
    # Foliage that is mostly yellow or red is foliage all the same, unless there are green blades.
    share = np.array(np.average(showy, weights=pieces.shapes.areas[own] + TINY))
    blades = (pieces.shapes.areas * pieces.shapes.sheets * green)[~among(own, pieces.count)]
    share *= ramp(np.array(blades.sum() / pieces.shapes.areas.sum()), 0.1, 0.03)
    showy *= np.maximum(ramp(share, 0.5, 0.3), seats.to_tips < 1)
    return showy * np.where(lying, showy[seats.carriers], 1)


def of_seat(pieces: Pieces, own: Ints, seats: Seats, heads: Heads, known: Features) -> Features:
    """`own` are the pieces that are organs, which are all that `seats` and `heads` describe."""
    shapes, outward = pieces.shapes.take(own), pieces.shapes.centres[own] - seats.pivots
    # A spike is a thick leaf, unless it lies about its stem as a cypress's crown does.
    lumps = (known["lump"][own] > 0) | (_lumps(shapes) & ~known["sheet"][own] & seats.axial)
    upward = seats.radial & (dot(outward, seats.shoots) > 0) & (outward[:, 2] > 0)
    crowning = lumps & (seats.enclosing | seats.rooted | upward)
    leaves = known["sheet"] & (among(own, pieces.count) | known["strap"] | (known["tuft"] > 0.5))
    leaf_area = pieces.shapes.areas[leaves].sum()
    green, showy = pieces.colours[0][own], showiness(pieces, own, seats)
    tiers = np.bincount(seats.branches + 1, seats.radial)[seats.branches + 1] > 1
    features = {
        "lump": lumps,
        "about its stem": seats.radial & ~lumps,
        "crowning": crowning,
        "green plate": green * shapes.sheets * (seats.to_tips < 0.1) * ~tiers,
        "among leaves": (lumps & (leaf_area > 0.15 * shapes.areas[lumps].sum()))
        * ramp(shapes.convexity, 0.5, 0.7),
        "green mass": lumps * green * ramp(shapes.convexity, 0.9, 0.8),
        "hanging": lumps & (outward[:, 2] < 0) & ~crowning.any(),
        "berry": lumps & (shapes.sizes < 0.25 * shapes.sizes[lumps].max(initial=0)),
        "cup": seats.cupped & seats.at_tips & ~shapes.solid,
        "in a ring": heads.in_ring,
        "heart of a bloom": heads.hearts,
        "showy": showy,
        "showy ball": showy
        * lumps
        * ramp(shapes.convexity, 0.75, 0.85)
        * ~(upward & seats.at_tips),
        "green": green * ramp(np.array(pieces.colours[1].max()), 0.2, 0.6),
    }
    spread = {name: np.zeros(pieces.count, np.float32) for name in features}
    for name, values in features.items():
        spread[name][own] = values
    return spread
