"""Sort a surface into pieces that are traced for a skeleton, and organs that swell as a whole."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    among,
    filled,
    gather,
    group_max,
    group_mean,
    indices,
    ragged,
    renumbered,
    through,
)
from ..geometry.graph import components, path_maxima, subtree_maxima
from ..geometry.nearest import nearest
from ..geometry.proxy import Proxy, build_proxy
from ..geometry.surface import Surface
from ..skeletonize.contours import trace_contours
from ..skeletonize.seeding import lowest_seeds
from ..skeletonize.survey import Survey
from .forest import Joints
from .fused import fused_organs
from .kinds import Kind
from .shapes import Shapes, crossed_cards, measure

UNKNOWN = -1  # a kind that is still to be found
_LARGE = 0.2  # of the plant's size: anything larger is traced once, to see whether it is slender
_SLENDER = 7.5  # size over mean radius
_BULKY = 0.5  # so much more again for a piece with the area of a lump
_MAIN = 0.9  # of the area
_CARD = 16  # faces
_ROUND = 0.4  # the mean roundness of a stem's sections is more
_ROUND_FOR_A_SHEET = 0.58  # a folded blade comes near that
_STRAP = 2.0  # length over width: a longer sheet is a blade, and has a midrib
_BLADE_SIZE = 0.22  # of the plant's height: a smaller one unfolds as a whole
_MOST_BLADES = 3000
_LOW = 0.05  # of the plant's height: what reaches this low may stand on the ground
_PLANAR = 0.25  # the thickness of lettering, as a share of its height
_LINK = 0.6  # of an organ's size: if it carries a stem this large, it is a stem too
_LIMB = 1.5  # length over width: such a lump is a limb, unless it is thicker than its stem
_PILLAR = 2.5  # height over width: such a lump on the ground is a trunk, whatever clings to it
_STUMP = 0.5  # of the area
_THICKER = 1.15
_SPINE = 1.2  # of its stem's radius: a shorter side piece swells as a whole
_STALK = 2  # of its width: a flat piece that carries anything wider is a stalk
_INSET = 0.5  # of the way from a face's corner to its middle


@dataclass(frozen=True)
class Pieces:
    """A surface's parts. All but the first two are (pieces,)."""

    surface: Surface
    of_vertex: Ints
    shapes: Shapes
    kinds: Ints  # as marked or found so far
    traced: Mask
    blades: Mask  # those of the traced that are sheets
    whole: Mask  # instances and crossed cards, which cannot bend
    fused_faces: Mask | None = None  # (faces,) those of organs that were cut from their stems

    @property
    def open(self) -> Mask:
        """Those that could be anything."""
        return (self.kinds == UNKNOWN) & ~self.whole


@dataclass(frozen=True)
class Tracing:
    """The traced pieces as one surface, with a first skeleton from their lowest points."""

    surface: Surface
    of_vertex: Ints  # each vertex's index in that surface, or -1
    survey: Survey
    pieces: Ints  # the piece that each of the proxy's own is


def split(
    surface: Surface, patches: Ints, count: int, kinds: Ints | None, instances: Ints | None
) -> Pieces:
    """`patches` are each vertex's connected part, which marked `kinds` cut and `instances` join."""
    if kinds is not None:
        alike = kinds[surface.edges[0]] == kinds[surface.edges[1]]
        patches, count = components(len(kinds), *surface.edges[:, alike])
    whole_ = np.zeros(count, bool)
    if instances is not None:
        inside = np.flatnonzero(instances >= 0)
        leaders = filled(int(instances.max()) + 1, 0)
        leaders[instances[inside]] = patches[inside]
        merged, count = components(count, patches[inside], leaders[instances[inside]])
        patches = merged[patches]
        whole_ = among(patches[inside], count)
    marked = filled(count, UNKNOWN)
    if kinds is not None:
        marked[patches[kinds >= 0]] = kinds[kinds >= 0]
    nothing = np.zeros(count, bool)
    return Pieces(
        surface, patches, measure(surface, patches, count), marked, nothing, nothing, whole_
    )


def _relabelled(pieces: Pieces, of_vertex: Ints, count: int) -> Pieces:
    """With other pieces, each like the one that its vertices were in."""
    old = filled(count, 0)
    old[of_vertex] = pieces.of_vertex
    flags = {name: getattr(pieces, name)[old] for name in ("kinds", "traced", "blades", "whole")}
    return replace(
        pieces, of_vertex=of_vertex, shapes=measure(pieces.surface, of_vertex, count), **flags
    )


def trace(pieces: Pieces, detail: float, proxy: Proxy | None = None) -> Tracing | None:
    """`proxy` is that of the whole surface, if there is one already."""
    surface, index = pieces.surface, indices(len(pieces.of_vertex))
    if not pieces.traced.all():
        faces = surface.faces_touching(pieces.traced[pieces.of_vertex])
        if pieces.fused_faces is not None:
            faces &= ~pieces.fused_faces
        if not faces.any():
            return None
        (surface, index), proxy = surface.part(faces), None
    proxy = proxy or build_proxy(surface, detail)
    inside = (
        np.flatnonzero((index >= 0) & pieces.traced[pieces.of_vertex])
        if len(pieces.traced) > 1
        else indices(1)
    )
    own = filled(proxy.piece_count, 0)
    own[proxy.pieces[proxy.cell_of_vertex[index[inside]]]] = pieces.of_vertex[inside]
    return Tracing(surface, index, Survey(proxy, trace_contours(proxy, lowest_seeds(proxy))), own)


def sort_out(
    pieces: Pieces, detail: float, find: bool, proxy: Proxy | None
) -> tuple[Pieces, Tracing | None]:
    """Decide by shape alone. Unless `find`, all that is not marked is a stem."""
    if not find or _is_lettering(pieces):
        pieces = replace(pieces, kinds=np.where(pieces.open, Kind.STEM, pieces.kinds))
    pieces = _with_cards_crossed(pieces)
    shapes, low = pieces.shapes, _is_low(pieces.shapes)
    doubtful = ~(shapes.sheets | shapes.plump) | ((shapes.sizes > _LARGE) & (~shapes.flat | low))
    told = (pieces.kinds == Kind.STEM) & ~pieces.whole
    first = replace(pieces, traced=told | (pieces.open & doubtful) | _straps(pieces))
    if not (tracing := trace(first, detail, proxy)):
        return first, None
    pieces = _by_sections(first, tracing)
    organs = fused_organs(
        tracing.survey,
        (pieces.open & (pieces.traced | low & ~pieces.shapes.sheets) & ~pieces.blades)[
            tracing.pieces
        ],
    )
    if organs.max() >= 0:
        pieces = _cut(pieces, tracing, organs)
    elif np.array_equal(pieces.traced, first.traced):
        return pieces, tracing
    return pieces, trace(pieces, detail)


def _with_cards_crossed(pieces: Pieces) -> Pieces:
    labels, count = crossed_cards(pieces.shapes, pieces.kinds != Kind.STEM)
    if count == len(labels):
        return pieces
    crossed, pieces = np.bincount(labels) > 1, _relabelled(pieces, labels[pieces.of_vertex], count)
    shapes = replace(pieces.shapes, sheets=pieces.shapes.sheets | crossed)
    return replace(pieces, whole=pieces.whole | crossed, shapes=shapes)


def _by_sections(pieces: Pieces, tracing: Tracing) -> Pieces:
    """Keep those of the traced pieces whose cross-sections show them to be stems or blades."""
    shapes, survey, count = pieces.shapes, tracing.survey, len(pieces.kinds)
    slenderness, roundness = np.zeros((2, count))
    slenderness[tracing.pieces] = survey.sizes / survey.piece_means(survey.local_radii)
    roundness[tracing.pieces] = survey.piece_means(survey.roundness)
    slender = slenderness > _SLENDER * (1 + _BULKY * shapes.plump)
    round_ = roundness > np.where(shapes.sheets, _ROUND_FOR_A_SHEET, _ROUND)
    twigs = (shapes.sizes <= _LARGE) & ~shapes.sheets & ~shapes.plump
    # What is nearly all of the plant is its stem, unless it is a mere card or ball.
    main = (shapes.areas > _MAIN * shapes.areas.sum()) & (shapes.faces > _CARD) & ~shapes.solid
    tufts = _is_low(shapes) & (slenderness > 2 * _SLENDER) & ~round_ & ~(main & shapes.flat)
    stems = (pieces.kinds == Kind.STEM) | (
        pieces.open & (twigs | (slender & round_) | (main & ~tufts))
    )
    stems &= pieces.traced
    sheets = (shapes.sheets | (slender & ~round_)) & ~stems
    sorted_ = replace(pieces, shapes=replace(shapes, sheets=sheets))
    blades = pieces.traced & ~stems & (_straps(sorted_) | (pieces.open & tufts))
    return replace(sorted_, traced=stems | blades, blades=blades)


def _is_low(shapes: Shapes) -> Mask:
    floor, top = shapes.low[:, 2].min(), shapes.high[:, 2].max()
    return shapes.low[:, 2] <= floor + _LOW * (top - floor)


def _is_lettering(pieces: Pieces) -> bool:
    """Several flat pieces side by side in one plane, which are drawn and do not unfold."""
    shapes = pieces.shapes
    normal, spread = shapes.normals[shapes.areas.argmax()], shapes.centres - shapes.centres[0]
    in_plane = (
        np.ptp(spread @ normal) < 1e-3 and (np.abs(shapes.axes[2] @ normal) > 0.99).mean() > 0.5
    )
    thin = np.median(shapes.extents[:, 2] / (shapes.extents[:, 0] + TINY)) < _PLANAR
    return bool(in_plane and thin and np.median(shapes.flatness) > 0.55 and shapes.faces.max() > 2)


def _straps(pieces: Pieces) -> Mask:
    shapes = pieces.shapes
    height = max(shapes.high[:, 2].max() - shapes.low[:, 2].min(), _LOW)
    straps = shapes.sheets & (shapes.elongations > _STRAP)
    large = shapes.sizes > _BLADE_SIZE * height
    straps &= shapes.among_repeats(large * 1.0, shapes.areas * straps, 4) > 0.5
    straps &= shapes.sizes > _BLADE_SIZE * height / 3
    straps &= ~pieces.whole & np.isin(pieces.kinds, (UNKNOWN, Kind.LEAF))
    # A flat card that is only a little longer than wide carries a picture, and must not bend.
    straps &= (shapes.flatness < 0.9) | (shapes.elongations > 2 * _STRAP)
    return straps & (straps.sum() <= _MOST_BLADES)


def _cut(pieces: Pieces, tracing: Tracing, organ_of_cell: Ints) -> Pieces:
    """Make fused organs pieces of their own. What is left of their pieces is stem."""
    surface, proxy = pieces.surface, tracing.survey.proxy
    organ_of_vertex = through(through(tracing.of_vertex, proxy.cell_of_vertex), organ_of_cell)
    count, cut = len(pieces.kinds), organ_of_vertex >= 0
    # A long face from the stem to the organ is the stem's only if nearly all of it is.
    across = np.flatnonzero(surface.faces_touching(cut) & ~surface.faces_within(cut))
    face, step = ragged(np.diff(surface.starts)[across])
    corners = gather(surface.points, surface.corners[surface.starts[across][face] + step])
    inner = corners + (group_mean(face, corners, len(across))[face] - corners) * _INSET
    fused = face[organ_of_cell[nearest(proxy.points, inner)[0]] >= 0]
    pieces = replace(pieces, fused_faces=among(across[fused], len(surface.starts) - 1))
    stalks = among(pieces.of_vertex[cut], count)
    pieces = replace(pieces, traced=pieces.traced | stalks, blades=pieces.blades & ~stalks)
    labels, total = renumbered(np.where(cut, count + organ_of_vertex, pieces.of_vertex))
    pieces = _relabelled(pieces, labels, total)
    return replace(pieces, traced=pieces.traced & ~among(labels[cut], total))


def reconsidered(pieces: Pieces, parts: Ints, forest: Joints, host_radii: Floats) -> Pieces:
    """Decide again by what carries what. `parts` are the pieces in the forest's order, and
    `host_radii` is how thick the stem is that carries each."""
    shapes, hosts = pieces.shapes, forest.hosts
    sizes, extents, traced = shapes.sizes[parts], shapes.extents[parts], pieces.traced[parts]
    open_ = pieces.open[parts]
    lumps = open_ & ~traced & ~shapes.sheets[parts]
    carried = hosts >= 0
    largest_traced = subtree_maxima(hosts, sizes * traced)
    widest = group_max(hosts[carried], extents[carried, 1] * ~traced[carried], len(parts))
    spans = (shapes.high - shapes.low)[parts]
    limbs = (shapes.elongations[parts] > _LIMB) & (extents[:, 1] / 2 < _THICKER * host_radii)
    limbs &= sizes >= _SPINE * host_radii
    trunks = ~carried & (
        (spans[:, 2] > _LIMB * spans[:, :2].mean(axis=1)) | (widest > extents[:, 1])
    )
    floor, height = shapes.low[:, 2].min(), np.ptp([shapes.low[:, 2], shapes.high[:, 2]])
    trunks |= (spans[:, 2] > _PILLAR * spans[:, :2].max(axis=1)) & (
        shapes.low[parts, 2] < floor + _LOW * height / 2
    )
    stems = lumps & (limbs | trunks | (largest_traced > _LINK * sizes))
    # What is most of the plant, and stands where no stem reaches, is a stump.
    low, most = _is_low(shapes)[parts], shapes.areas[parts] > _STUMP * shapes.areas.sum()
    stems |= open_ & low & most & ~shapes.flat[parts] & carried & ~low[traced].any()
    # A stem cannot start from an organ, so what rides on one, like a vein on a leaf, is of it.
    riding = traced & path_maxima(hosts, ~(traced | stems)) & ~path_maxima(hosts, stems)
    spines = traced & open_ & ~among(hosts[carried], len(parts)) & (sizes < _SPINE * host_radii)
    changed, blades = pieces.traced.copy(), pieces.blades.copy()
    changed[parts[stems]], changed[parts[riding | spines]] = True, False
    # A flat stalk that holds up something wider than itself is no blade.
    blades[parts[open_ & (widest > _STALK * extents[:, 1])]] = False
    return replace(pieces, traced=changed, blades=blades & changed)
