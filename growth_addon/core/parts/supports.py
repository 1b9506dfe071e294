"""Find the pots, floors and walls among a plant's pieces.

Freezing part of a plant is worse than growing a pot, so each rule asks for something that plants
do not have: straight edges, a level rim, or a flat foot with a slender stem set into it.
"""

from __future__ import annotations

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    distinct,
    gather,
    group_best,
    group_size,
    indices,
    mix,
    ragged,
    renumbered,
    stacked,
    thinned,
    whole,
)
from ..geometry.surface import Surface
from .pedestals import find_pedestal
from .pieces import Pieces
from .shapes import Shapes

_MOST_CANDIDATES = 64
_SMALLEST = 0.12  # of the whole's size
_SAMPLES = 2000  # points on a candidate
_NEAR = 0.03  # of the size of the rest: as good as touching

_SLAB_SIZE = 0.4  # of the whole's size
_SLAB_THICKNESS = 0.3  # of its width
_LEVEL = 0.95  # the upward part of a floor's normal
_SQUARE = (
    0.88  # of the best box about it that its outline fills: 1 for a rectangle, 0.79 for a disc
)
_ONE_SIDE = 0.85  # share of the plant's area that is on one side of a slab
_COVERED = 0.65  # of the box about it that a floor fills, which a star of leaves does not
_BURIED = 0.3  # of the whole's height: roots reach no further below a floor
_ALIKE = 0.5  # of its size: another piece of as many faces is a repeat of it
_RIVAL = 0.3  # of its area
_MOST_SLABS = 4  # other ones, as in a corner of a room
_CROWD = 12  # so many parts stand only on ground, and never on a lily pad

_POT_LIFT = 0.08  # of the whole's height: a pot stands at the bottom, or on a saucer
_FLAT_POT = 0.6  # flatness: a squat pot may pass for a sheet, slice by slice, but has less
_RIM = 0.08  # of a pot's height: the band that counts as its rim, or as its foot
_WIDE_RIM = 0.82  # of its greatest radius: a pumpkin rounds in further than this at its very top
_PLAIN_RIM = 0.6  # the same where only green things come out of what is not green
_WIDE_FOOT = 0.3
_SQUAT = 1.7  # height over width; a taller vessel must hold its stems deep
_DEEP = 0.4  # of its height
_SLENDER_STEM = 0.62  # of the rim's radius: how wide a plant is where it leaves its pot
_INSIDE_LIP = 0.9  # of the way from its middle to its outline
_FILLING = 0.5  # of the pot's width: anything as wide within it is soil or a saucer


def find_supports(pieces: Pieces) -> tuple[Mask, int]:
    """Which of the surface's vertices hold the plant up, and how many things they make."""
    static, things = _separate(pieces)
    if not things and (stack := _stacked(pieces)):
        static, things = _separate(*stack)
    fused = _fused(pieces)
    # A pot that is one surface with its lower leaves has the outline of a taller pot.
    heights = pieces.surface.points[:, 2]
    leafy = fused[0].any() and heights[fused[0]].max() < 0.75 * heights[static].max(initial=0)
    return (static, things) if things and not static.all() and not leafy else fused


def _stacked(pieces: Pieces) -> tuple[Pieces, int] | None:
    """With one piece for all that is turned about one upright below the foliage, as the plinth,
    the foot and the bowl of an urn are. Also that piece."""
    shapes, green = pieces.shapes, pieces.colours[0] > 0.5
    spans, middles = shapes.high - shapes.low, (shapes.high + shapes.low)[:, :2] / 2
    widths, foliage = spans[:, :2].max(axis=1), shapes.areas * green
    if not foliage.any():
        return None
    turned = ~green & pieces.unlabelled & (spans[:, :2].min(axis=1) > 0.9 * widths)
    turned &= (spans[:, 2] < widths) & (
        shapes.high[:, 2] < np.average(shapes.centres[:, 2], 0, foliage)
    )
    base = (widths * turned * shapes.grounded).argmax()
    turned &= turned[base] & (np.abs(middles - middles[base]).max(axis=1) < widths / 20)
    if turned.sum() < 3:
        return None
    labels, count = renumbered(np.where(turned, base, indices(pieces.count)))
    return pieces.regrouped(labels[pieces.of_vertex], count), int(labels[base])


def _separate(pieces: Pieces, stack: int = -1) -> tuple[Mask, int]:
    shapes, count = pieces.shapes, pieces.count
    sizes, found, things = shapes.sizes, np.zeros(count, bool), 0
    bulky = shapes.flat | shapes.plump | (indices(count) == stack)
    bulky &= (sizes > _SMALLEST) & pieces.unlabelled
    candidates = np.flatnonzero(bulky)[np.argsort(-sizes[bulky])][:_MOST_CANDIDATES]
    if count == 1 or not len(candidates):
        return found[pieces.of_vertex], 0
    points, owners = _scattered(pieces.surface, pieces.of_vertex, shapes, candidates)
    planted, green = found.copy(), pieces.colours[0] > 0.5
    for piece in candidates:
        others = ~found & (indices(count) != piece)
        if found[piece] or (planted[piece] and not shapes.flat[piece]):
            continue
        # Foliage comes in repeats. So do tiles and pots, but those stand side by side.
        rests = shapes.low[:, 2] < shapes.low[piece, 2] + _NEAR * shapes.sizes[piece]
        alike = others & (shapes.faces == shapes.faces[piece]) & (sizes > _ALIKE * sizes[piece])
        lowest = shapes.low[~found, 2].min()
        buried = (shapes.low[piece, 2] - lowest) / (shapes.high[:, 2].max() - lowest + TINY)
        if (alike & ~rests & (shapes.flatness > 0.9 * shapes.flatness[piece])).any():
            continue
        own, rest = gather(points, np.flatnonzero(owners == piece)), np.flatnonzero(others[owners])
        if not (len(own) and len(rest)):
            continue
        around = gather(points, rest), owners[rest]
        if _is_slab(piece, own, *around, shapes, others, buried):
            found[piece], things = True, things + 1
        elif (
            not _is_dished_leaf(piece, shapes)
            and _is_pot(piece, own, *around, shapes, green)
            and (buried < _POT_LIFT or _is_raised_pot(piece, *around, shapes))
        ):
            found |= _with_contents(piece, own, shapes, green) & pieces.unlabelled
            things += 1
            # What stands in a pot is its plant, even if that has the shape of a cup.
            over = np.abs(shapes.centres - shapes.centres[piece])[:, :2] < sizes[piece] / 4
            planted |= (
                over.all(axis=1)
                & (sizes < sizes[piece])
                & (green | ~shapes.solid | (sizes < _FILLING * sizes[piece]))
                & (shapes.low[:, 2] < shapes.high[piece, 2] - _NEAR * sizes[piece] / 3)
            )
    return found[pieces.of_vertex], things


def _fused(pieces: Pieces) -> tuple[Mask, int]:
    found = find_pedestal(pieces)
    if not found.any():
        return found, 0
    # Loose pebbles and soil lie on it.
    low = pieces.shapes.high[:, 2] < pieces.surface.points[found, 2].max()
    return found | (low & pieces.unlabelled & ~pieces.shapes.sheets)[pieces.of_vertex], 1


def _scattered(
    surface: Surface, piece_of_vertex: Ints, shapes: Shapes, candidates: Ints
) -> tuple[Floats, Ints]:
    """The lowest vertex of every piece, and points along some edges, with the piece of each."""
    count = len(shapes.areas)
    budget = np.where(among(candidates, count), _SAMPLES, max(50 * _SAMPLES / count, 1))
    owners = piece_of_vertex.take(surface.edges[0])
    edges = np.bincount(owners, minlength=count).clip(min=1)
    some = thinned(owners, budget / edges)
    cuts = whole(budget / edges).clip(1, 8)[owners[some]]
    edge, cut = ragged(cuts + 1)
    ends = [gather(surface.points, side[some][edge]) for side in surface.edges]
    # A trunk has few of its tree's edges, and a sample may miss the foot that stands in a pot.
    feet = gather(surface.points, group_best(piece_of_vertex, -surface.points[:, 2], count))
    along = mix(ends[0], ends[1], cut / cuts[edge])
    return stacked(along, feet), np.append(owners[some][edge], indices(count))


def _is_slab(
    piece: int,
    own: Floats,
    points: Floats,
    pieces: Ints,
    shapes: Shapes,
    others: Mask,
    buried: float,
) -> bool:
    """A floor, wall or ceiling: wide and flat, with the plant against one side.

    `buried` is the share of the whole's height that lies below it.
    """
    normal, (_, width, thickness) = shapes.normals[piece], shapes.extents[piece]
    if (
        not shapes.flat[piece]
        or shapes.sizes[piece] < _SLAB_SIZE
        or thickness > _SLAB_THICKNESS * width
    ):
        return False
    sides = (shapes.centres[others] - shapes.centres[piece]) @ normal
    side = np.sign(sides @ shapes.areas[others])
    normal, size = normal * side, np.linalg.norm(np.ptp(points, axis=0))
    if shapes.areas[others][sides * side > 0].sum() < _ONE_SIDE * shapes.areas[others].sum():
        return False
    over = (
        (points > shapes.low[piece] - _NEAR * size) & (points < shapes.high[piece] + _NEAR * size)
    ).all(axis=1)
    touching = distinct(pieces[over & (points @ normal < (own @ normal).max() + _NEAR * size)])
    stems = touching[~shapes.sheets[touching]]
    # A large card of foliage has a stem against it too, but there are others of its size.
    rivals = others & shapes.sheets & (shapes.areas > _RIVAL * shapes.areas[piece])
    if (rivals & ~_are_square(shapes, rivals, points, pieces)).any():
        return False
    if normal[2] < _LEVEL:
        # A ceiling has nothing above it, and a wall reaches down beside most of the plant.
        misplaced = buried < 1 - _POT_LIFT if normal[2] < -_LEVEL else buried > _BURIED
        if misplaced:
            return False
        return (len(stems) > 0 or len(touching) >= _CROWD) and _is_square(own, normal)
    whole_ = shapes.areas[piece] > _COVERED * shapes.extents[piece, 0] * width
    tall = (shapes.high[stems, 2] - shapes.low[stems, 2] > _NEAR * size).any()
    carries = tall or len(touching) >= _CROWD or (len(touching) and _is_square(own, normal))
    return bool(carries and whole_ and buried < _BURIED)


def _are_square(shapes: Shapes, chosen: Mask, points: Floats, pieces: Ints) -> Mask:
    square = np.zeros_like(chosen)
    for piece in np.flatnonzero(chosen)[:_MOST_SLABS]:
        square[piece] = shapes.flat[piece] and _is_square(
            points[pieces == piece], shapes.normals[piece]
        )
    return square


def _is_square(points: Floats, normal: Floats) -> bool:
    """Whether its outline reaches into the corners of a box about it, at some turn."""
    flat = (points @ np.linalg.svd(normal[None])[2][1:].T) @ (1, 1j)
    turned = flat * np.exp(1j * np.radians(np.linspace(0, 87.5, 36)))[:, None]
    across, along = (
        (part - part.min(axis=1, keepdims=True)) / (np.ptp(part, axis=1, keepdims=True) + TINY)
        - 0.5
        for part in (turned.real, turned.imag)
    )
    corners = [(x * across + y * along).max(axis=1) for x in (-1, 1) for y in (-1, 1)]
    return bool(np.min(corners, axis=0).max() > _SQUARE)


def _is_pot(
    piece: int, own: Floats, points: Floats, pieces: Ints, shapes: Shapes, green: Mask
) -> bool:
    low, high = shapes.low[piece], shapes.high[piece]
    height, centre = high[2] - low[2], (low[:2] + high[:2]) / 2
    radii, levels = np.hypot(*(own[:, :2] - centre).T), (own[:, 2] - low[2]) / (height + TINY)
    rim, sole = radii[levels > 1 - _RIM].max(initial=0), own[levels < _RIM / 4, :2]
    foot = np.ptp(sole, axis=0).min() / 2 if len(sole) else 0
    slimness = height / (2 * radii.max() + TINY)
    if foot < _WIDE_FOOT * radii.max() * min(1, 2 * slimness):
        return False
    away, heights = np.hypot(*(points[:, :2] - centre).T), (points[:, 2] - low[2]) / (height + TINY)
    rising = shapes.high[:, 2] > high[2] + _RIM * height
    planted = distinct(pieces[(away < rim) & (heights < 1 + 2 * _RIM) & rising[pieces]])
    # The joints of a cane or a palm stand in one another, and are all of one shape.
    planted = planted[(shapes.faces[planted] != shapes.faces[piece]) | ~shapes.plump[planted]]
    if not len(planted):
        return False
    within = np.isin(pieces, planted) & (heights < 1 + 2 * _RIM)
    # Stems spread above and below the neck of a vase.
    neck = np.abs(heights - 1 + _RIM) < _RIM
    passing = among(pieces[neck], len(rising)) & ~among(pieces[neck & (away > rim)], len(rising))
    within &= neck | ~(passing & (shapes.low[:, 2] < high[2] - _DEEP * height))[pieces]
    widths = group_size(pieces[within], points[within] * (1, 1, 0), len(rising))[planted] / 2**1.5
    if widths.min() > _SLENDER_STEM * rim:
        return False
    deep = (1 - (shapes.low[planted, 2].min() - low[2]) / height) > _DEEP
    lip = radii[levels > 1 - _RIM / 4]
    # Soil that lies level in its mouth says as much as a green plant in a pot that is not.
    spans = shapes.high - shapes.low
    soil = shapes.flat & ~green & (spans[:, :2].min(axis=1) > rim) & (spans[:, 2] < rim / 2)
    soil &= (np.hypot(*(shapes.centres[:, :2] - centre).T) < rim / 4) & (
        spans.max(axis=1) < 2.2 * rim
    )
    soil &= np.abs(shapes.centres[:, 2] - high[2] + height / 4) < height / 4
    plain = green[planted].all() or soil.any()
    plain = plain and not green[piece] and rim > _PLAIN_RIM * radii.max()
    bowl = (plain or lip.max() > _WIDE_RIM * radii.max()) and slimness < _SQUAT
    # A vase has a mouth, where a bulb or a cactus is closed.
    mouth = lip.min() > _SLENDER_STEM * rim > 0
    bellied = rim < _WIDE_RIM * radii.max() and foot < 0.9 * radii.max() and slimness > 1
    towering = slimness < _SQUAT and shapes.high[planted, 2].max() > high[2] + 2 * height
    # Or it is modelled shut, with a bunch of stems that go down into it.
    mouth |= bool(deep and bellied and slimness > _SQUAT and len(planted) > 2)
    return bool(bowl or (mouth and (deep or bellied or towering)))


def _is_dished_leaf(piece: int, shapes: Shapes) -> bool:
    """A shallow bowl is as flat, but it is a large part of the whole and holds many things."""
    bowl = shapes.areas[piece] > shapes.areas.sum() / 5 and len(shapes.areas) > _CROWD
    return bool(shapes.sheets[piece] and shapes.flatness[piece] > _FLAT_POT and not bowl)


def _is_raised_pot(pot: int, points: Floats, pieces: Ints, shapes: Shapes) -> bool:
    """On a stand, or hanging: most of the rest rises above it, and no stalk goes up into it."""
    low, high = shapes.low[pot], shapes.high[pot]
    span, rising = high - low, shapes.high[:, 2] > high[2]
    # The legs of a stand may be under its edge, but they do not go on above it.
    asides = (np.abs(points - (low + high) / 2)[:, :2] / (span[:2] + TINY)).max(axis=1)
    under = asides < np.where(rising[pieces], 0.5, 0.25)
    stalks = distinct(pieces[under & (points[:, 2] < low[2] - span[2] / 2)])
    impaled = (shapes.high[stalks, 2] > low[2] - _RIM * span[2]) & ~shapes.flat[stalks]
    return not impaled.any() and shapes.areas[rising].sum() > shapes.areas[pot] / 5


def _with_contents(pot: int, points: Floats, shapes: Shapes, green: Mask) -> Mask:
    """The pot, its soil and gravel, and the stand or saucer under it."""
    # A pot may be built of several turned parts, such as a body and a lip.
    spans, own = shapes.high - shapes.low, shapes.high[pot] - shapes.low[pot]
    offsets = np.abs(shapes.low + shapes.high - shapes.low[pot] - shapes.high[pot]) / 2
    parts = (offsets[:, :2] < own[:2] / 20).all(axis=1) & (
        np.abs(spans / (own + TINY) - 1.1)[:, :2] < 0.25
    ).all(axis=1)
    parts &= (
        (offsets[:, 2] < (spans[:, 2] + own[2]) / 2)
        & (spans[:, 2] <= own[2])
        & ~green
        & ~shapes.sheets
    )
    # What was taken for the pot may be its soil or its lining, with the pot itself about that.
    shells = (offsets[:, :2] < own[:2] / 20).all(axis=1) & ~green & ~shapes.flat
    shells &= (np.abs(spans / (own + TINY) - 1.35)[:, :2] < 0.4).all(axis=1)
    shells &= (shapes.low[:, 2] < shapes.high[pot, 2]) & (
        shapes.high[:, 2] > shapes.centres[pot, 2]
    )
    parts |= shells & (shapes.high[:, 2] < shapes.high[pot, 2] + own[2] / 2)
    parts[pot] = True
    low, high = shapes.low[parts].min(axis=0), shapes.high[parts].max(axis=0)
    span, middle = high - low, (low + high) / 2
    reaches = (np.maximum(shapes.high - middle, middle - shapes.low) / (span / 2 + TINY))[:, :2]
    tops = (shapes.high[:, 2] - high[2]) / (span[2] + TINY)
    wide = (shapes.high - shapes.low)[:, :2].min(axis=1) > _FILLING * span[:2].min()
    # A leaf that stays below the rim is part of the plant all the same.
    leaves = shapes.sheets & ~wide & (green | (tops > 0) & (shapes.sizes > span[0] / 8))
    leaves |= (shapes.elongations > 4) & (tops > 0)  # and so is a shoot that leaves it
    inside = (reaches.max(axis=1) < 1.02) & (tops < _RIM * (1 + wide * ~green)) & ~leaves
    # The corners of the box about a round pot are outside it, and no gravel lies on its lip.
    outline = np.hypot(
        *((points - (shapes.low + shapes.high)[pot] / 2) / (own / 2 + TINY))[:, :2].T
    ).max()
    outward = np.hypot(*((shapes.centres - middle) / (span / 2 + TINY))[:, :2].T) / outline
    inside &= outward < np.where(shapes.low[:, 2] > high[2], _INSIDE_LIP, 1.02)
    stand = (
        (reaches.max(axis=1) < 1.6) & (tops < _RIM) & (shapes.low[:, 2] < low[2] + _RIM * span[2])
    )
    # The legs of a tall stand spread further.
    floor = shapes.low[:, 2].min()
    legs = (shapes.low[:, 2] < floor + _RIM * (low[2] - floor)) & (low[2] - floor > span[2])
    stand |= legs & (tops < _RIM) & ((reaches * span[:2]).max(axis=1) < 2 * (low[2] - floor))
    # A stand is under the pot or beside it. A sheet that hangs there is a leaf of a trailing stem.
    stand &= ~green & ((shapes.flat & wide) | ~shapes.sheets)
    inside &= ~shapes.sheets | wide | (shapes.high[:, 2] > low[2])
    return inside | stand | parts
