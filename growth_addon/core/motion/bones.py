"""Stand in for thousands of rows with a few bones, and weights by which the others follow those.

Bones are rows, added where the error is largest. Weights and then transforms are fitted by least
squares, as by Le and Deng ("Smooth Skinning Decomposition with Rigid Bones", 2012). All of it works
on each row's second moments, and not on its vertices.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..geometry.arrays import (
    TINY,
    Floats,
    Ints,
    Mask,
    filled,
    indices,
    through,
    whole,
)
from ..geometry.chunks import side_by_side
from ..geometry.graph import marked_ancestors
from ..geometry.nearest import nearest
from .similarities import best_fit

INFLUENCES = 4
LEAST_SCALE = 1e-4  # engines cannot turn a normal by a bone of no size
_GROWTH = 1.35  # by which the number of bones grows in each round
_MOST_TRIED = 3000  # rows by which bones are chosen
_BATCH = 512  # rows at a time, which bounds the memory
_BALANCINGS = 10
_SWEEPS = 4
_STIFFNESS = 0.02  # of its pull: how firmly a bone keeps to its own row's motion
_THICKNESS = 2e-3  # of the plant's size: the least that a row's points are spread
_EXACT = 4e-4  # of the plant's size: an error that needs no further bone
_EMPTY_ROW = 1e-4  # of the mean weight
_REFITS = 3
_YOUNG_FIRST = 0.9  # as a power of how much smaller the plant is
_SEEDLING = 0.05  # of the plant's size: an error counts for more on a young plant, down to this


@dataclass(frozen=True)
class Rows:
    """The table in a frame of unit size. Each is (rows, ...), except as marked."""

    rests: Floats
    parents: Ints
    rigid: Mask
    moments: Floats  # (rows, 4, 4): its vertices times themselves, by their weights
    matrices: Floats  # (samples, rows, 3, 4)


@dataclass(frozen=True)
class Skinning:
    rows: Ints  # (bones,) the row that each is
    parents: Ints  # (bones,) the nearest bone on the way to the root, or -1
    bones: Ints  # (rows, INFLUENCES)
    weights: Floats  # (rows, INFLUENCES)


def second_moments(points: Floats, weights: Floats, rows: Ints, rests: Floats) -> Floats:
    """(rows, 4, 4), from points with a weight and a row each. No row's is quite zero."""
    count, lifted = len(rests), np.column_stack([points, np.ones(len(points))])
    sums = np.empty((count, 4, 4))
    for first, second in zip(*np.triu_indices(4), strict=True):
        products = np.bincount(rows, weights * lifted[:, first] * lifted[:, second], count)
        sums[:, first, second] = sums[:, second, first] = products
    own = np.column_stack([rests, np.ones(count)])
    sums += _EMPTY_ROW * weights.sum() / count * own[:, :, None] * own[:, None]
    sums[:, :3, :3] += sums[:, 3:, 3:] * np.eye(3) * _THICKNESS**2
    return sums


def choose_bones(rows: Rows, most: int, posable: bool) -> Skinning:
    """In a `posable` rig a leaf keeps to the bones of its own twig, at some cost in error."""
    count, draws, masses = len(rows.parents), np.random.default_rng(0), rows.moments[:, 3, 3]
    places = np.einsum("srij,rj->sri", rows.matrices[..., :3], rows.rests) + rows.matrices[..., 3]
    sizes = np.linalg.norm(np.ptp(places, axis=1), axis=1).clip(min=_SEEDLING) ** _YOUNG_FIRST
    rows = replace(rows, matrices=rows.matrices / sizes[:, None, None, None].astype(np.float32))
    roots = marked_ancestors(rows.parents, rows.parents < 0)
    loads = np.bincount(roots, masses, count)
    chosen = np.argsort(-loads)[: min(int((loads > 0).sum()), max(1, most // 3))]
    tried = np.sort(draws.choice(count, min(count, _MOST_TRIED), replace=False))
    while len(chosen) < min(most, count):
        errors = _Weigher(rows, chosen, rows.matrices[:, chosen], posable).weigh(tried)[
            2
        ] * ~np.isin(tried, chosen)
        if (errors / masses[tried]).max() < _EXACT**2 * len(sizes):
            break
        # Drawn by chance, since the worst rows are all neighbours.
        wanted = min(
            most - len(chosen), int(len(chosen) * (_GROWTH - 1)) + 1, int((errors > 0).sum())
        )
        order = np.argsort(errors * draws.random(len(tried)) ** 3)[::-1]
        chosen = np.append(chosen, tried[order[:wanted]])

    def weighed(matrices: Floats) -> Skinning:
        weigher = _Weigher(rows, chosen, matrices, posable)
        return Skinning(chosen, weigher.parents, *weigher.weigh(indices(count))[:2])

    skinning = weighed(rows.matrices[:, chosen])
    for _ in range(_REFITS if count <= _MOST_TRIED * 4 else 0):
        fitter = Fitter(skinning, rows.moments)
        for sample in rows.matrices:
            fitter.add(sample)
        skinning = weighed(fitter.fitted())
    return skinning


class _Weigher:
    """`matrices` are the bones', as (samples, bones, 3, 4)."""

    def __init__(self, rows: Rows, chosen: Ints, matrices: Floats, posable: bool) -> None:
        self.rows, self.chosen, self.posable, count = rows, chosen, posable, len(rows.parents)
        self.bone_of_row = filled(count, -1)
        self.bone_of_row[chosen] = indices(len(chosen))
        # The bone of wood that each row comes after, and that which each bone does.
        joints = (self.bone_of_row >= 0) & (~rows.rigid | (rows.parents < 0))
        self.limbs = self.bone_of_row[marked_ancestors(rows.parents, joints)]
        self.parents = through(rows.parents[chosen], self.limbs)
        roots = marked_ancestors(rows.parents, rows.parents < 0)
        self.rooted = chosen[rows.parents[chosen] < 0]
        # Bones of two roots would leave a face between them before anything has grown.
        self.plants = self.rooted[nearest(rows.rests[self.rooted], rows.rests[roots])[0]]
        self.plants = np.where(np.isin(roots, self.rooted), roots, self.plants)
        own = matrices.astype(np.float64).transpose(1, 3, 0, 2)
        self.flat = own.transpose(0, 2, 3, 1).reshape(len(chosen), -1)
        columns = own.reshape(4 * len(chosen), -1)
        products = (columns @ columns.T).reshape(len(chosen), 4, len(chosen), 4)
        self.products = products.transpose(0, 2, 1, 3).reshape(len(chosen), len(chosen), 16)

    def _allowed(self, some: Ints) -> Mask:
        """(some, bones)."""
        rows, chosen, limbs = self.rows, self.chosen, self.limbs[some, None]
        allowed = self.plants[some, None] == self.plants[chosen]
        near = (self.limbs[chosen] == limbs) | (self.parents == limbs)
        near |= (limbs < 0) | (~rows.rigid[some, None] & ~rows.rigid[chosen] & self._next_to(limbs))
        if not self.posable:
            near |= rows.rigid[some, None]
        return allowed & near & (rows.rigid[some, None] | ~rows.rigid[chosen] | (self.parents < 0))

    def _next_to(self, limbs: Ints) -> Mask:
        return indices(len(self.chosen)) == through(limbs, self.parents)

    def weigh(self, some: Ints) -> tuple[Ints, Floats, Floats]:
        """For some rows: their bones and weights, and the squared error that is left."""
        batches = side_by_side(self._weigh, np.array_split(some, len(some) // _BATCH + 1))
        bones, weights, errors = map(np.concatenate, zip(*batches, strict=True))
        return bones, weights, errors

    def _weigh(self, some: Ints) -> tuple[Ints, Floats, Floats]:
        """Add the bone that helps most, and balance the weights, a few times over."""
        moments, each = self.rows.moments[some], indices(len(some))
        own = self.rows.matrices[:, some].astype(np.float64).transpose(1, 0, 2, 3)
        weighted = (own @ moments[:, None]).reshape(len(some), -1)
        pulls, total = weighted @ self.flat.T, (weighted * own.reshape(len(some), -1)).sum(axis=1)
        moments, allowed = moments.reshape(-1, 16), self._allowed(some)
        selves = moments @ np.einsum("bbk->bk", self.products).T
        bones, weights = (
            np.zeros((len(some), INFLUENCES), np.int64),
            np.zeros((len(some), INFLUENCES)),
        )
        shared = np.zeros((len(some), INFLUENCES, len(self.chosen)))
        gains, size = 2 * pulls - selves, 0 * total
        for place in range(INFLUENCES):
            bones[:, place] = np.where(allowed, gains, -np.inf).argmax(axis=1)
            shared[:, place] = np.einsum("nbk,nk->nb", self.products[bones[:, place]], moments)
            weights[:, 0] += place == 0
            used = slice(0, place + 1)
            gram = np.take_along_axis(shared[:, used], bones[:, None, used], axis=2)
            weights[:, used] = _balanced(
                gram, pulls[each[:, None], bones[:, used]], weights[:, used]
            )
            blend = np.einsum("nk,nkb->nb", weights, shared)
            size, pull = (
                (weights * values[each[:, None], bones]).sum(axis=1) for values in (blend, pulls)
            )
            slopes = (pulls - blend - (pull - size)[:, None]).clip(min=0)
            gains = slopes**2 / (selves - 2 * blend + size[:, None]).clip(min=TINY)
        errors = total + size - 2 * (weights * pulls[each[:, None], bones]).sum(axis=1)
        return bones, weights, errors.clip(min=0)


def _balanced(gram: Floats, pulls: Floats, weights: Floats) -> Floats:
    """Weights of 0 or more that add up to 1 and leave the least error, by trading between pairs."""
    each, weights = indices(len(weights)), weights.copy()
    for _ in range(_BALANCINGS * (weights.shape[1] - 1)):
        slopes = np.einsum("nij,nj->ni", gram, weights) - pulls
        taker, giver = slopes.argmin(axis=1), np.where(weights > 0, slopes, -np.inf).argmax(axis=1)
        curve = gram[each, taker, taker] + gram[each, giver, giver] - 2 * gram[each, taker, giver]
        step = (slopes[each, giver] - slopes[each, taker]) / curve.clip(min=TINY)
        step = np.minimum(step, weights[each, giver]) * (taker != giver)
        weights[each, giver] -= step
        weights[each, taker] += step
    return weights


class Fitter:
    """Takes the rows' matrices a frame at a time, and then gives the bones' for all frames."""

    def __init__(self, skinning: Skinning, moments: Floats) -> None:
        self._skinning, self._moments, self._count = skinning, moments, len(skinning.rows)
        self._owns: list[Floats] = []
        self._crosses: list[Floats] = []

    def add(self, matrices: Floats) -> None:
        """(rows, 3, 4)."""
        weighted, skinning = (matrices @ self._moments).reshape(-1, 12), self._skinning
        sums = np.zeros((self._count, 12))
        for bones, weights in zip(skinning.bones.T, skinning.weights.T, strict=True):
            sums += np.array(
                [np.bincount(bones, weights * each, self._count) for each in weighted.T]
            ).T
        self._owns.append(matrices[skinning.rows])
        self._crosses.append(sums.reshape(-1, 3, 4))

    def fitted(self) -> Floats:
        """(frames, bones, 3, 4)."""
        skinning, count = self._skinning, self._count
        pairs = (skinning.bones[:, :, None] * count + skinning.bones[:, None]).ravel()
        shares = skinning.weights[:, :, None] * skinning.weights[:, None]
        shared, owns = np.empty((count, count, 4, 4)), np.array(self._owns, np.float64)
        for first, second in zip(*np.triu_indices(4), strict=True):
            products = (shares * self._moments[:, first, second, None, None]).ravel()
            sums = np.bincount(pairs, products, count * count).reshape(count, count)
            shared[..., first, second] = shared[..., second, first] = sums
        crosses, matrices = np.array(self._crosses), owns.copy()
        for bone in np.tile(indices(count), _SWEEPS):
            own, partners = (
                self._moments[skinning.rows[bone]],
                np.flatnonzero(shared[bone, :, 3, 3]),
            )
            partners = partners[partners != bone]
            anchor = own * _STIFFNESS * (1 + shared[bone, bone, 3, 3] / own[3, 3])
            others = np.tensordot(matrices[:, partners], shared[bone, partners], ((1, 3), (0, 1)))
            cross = crosses[:, bone] - others + owns[:, bone] @ anchor
            matrices[:, bone] = best_fit(cross, shared[bone, bone] + anchor, LEAST_SCALE)
        # Before anything has grown, bones that stood apart would spread faces between them.
        unborn = ~owns[..., :3].any(axis=(1, 2, 3))
        matrices[unborn] = owns[unborn] + LEAST_SCALE * np.eye(3, 4)
        return matrices


def vertex_weights(skinning: Skinning, rows: Ints, shares: Floats, steps: int) -> tuple[Ints, Ints]:
    """(vertices, INFLUENCES) bones, and weights as whole numbers that add up to `steps`.

    Each vertex follows (vertices, k) `rows` by `shares`.
    """
    bones = skinning.bones[rows].reshape(len(rows), -1)
    weights = (skinning.weights[rows].astype(np.float32) * shares[..., None]).reshape(len(rows), -1)
    order = np.argsort(bones, axis=1)
    bones, weights = (np.take_along_axis(each, order, axis=1) for each in (bones, weights))
    for place in range(1, bones.shape[1]):
        moved = weights[:, place - 1] * (bones[:, place] == bones[:, place - 1])
        weights[:, place] += moved
        weights[:, place - 1] -= moved
    order = np.argsort(-weights, axis=1)[:, :INFLUENCES]
    bones, weights = (np.take_along_axis(each, order, axis=1) for each in (bones, weights))
    counts = whole(weights / weights.sum(axis=1, keepdims=True) * steps + 0.5)
    counts[:, 0] += steps - counts.sum(axis=1)
    return bones, counts
