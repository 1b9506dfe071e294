"""Meshes of the kinds that break skeletonisers and exporters. numpy only."""

import numpy as np

import shapes
from shapes import Limb, Shape, rod, tube

LIMBS = shapes.tree_limbs(2, levels=2)
TREE = shapes.tubes(LIMBS)
POLE = tube(rod((0, 0, 0), (0, 0, 4), 0.2))


def flipped(shape, share, seed=0):
    turn = np.random.default_rng(seed).random(len(shape.faces)) < share
    return Shape(shape.points, np.where(turn[:, None], shape.faces[:, ::-1], shape.faces))


def shuffled(shape, seed):
    """The same shape with its vertices in another order, and where each one went."""
    order = np.random.default_rng(seed).permutation(len(shape.points))
    places = np.argsort(order)
    return Shape(shape.points[order], places[shape.faces]), places


def _doubled(shape):
    return shape + flipped(shape, 1)


def _torus():
    ring = shapes.coil(1, 0, 1, 0.25, 41)
    return tube(Limb(ring.axis[:, [0, 2, 1]] + (0, 0, 1.25), ring.radii), 12, capped=False)


def _fragments():
    crumbs = [shapes.ball(3).moved(limb.axis[-1] + 0.06, 0.015) for limb in LIMBS]
    return shapes.merged([TREE, *crumbs, shapes.ball(3).moved((3, 3, 3), 0.03)])


def _finned():
    """Three faces on one edge, all the way up."""
    edge = np.arange(0, 120, 10)
    fins = np.column_stack([edge[:-1], edge[1:], len(POLE.points) + np.arange(11)])
    return Shape(
        np.concatenate([POLE.points, POLE.points[edge[1:]] * (2, 2, 1)]),
        np.concatenate([POLE.faces, fins]),
    )


def _fine_leaves():
    blade = shapes.sheet(6)
    blade = Shape(
        (blade.moved((1, 0, 0)).points) * (0.25, 0.1, 1)
        + np.outer(blade.points[:, 0] ** 2, (0, 0, 0.04)),
        blade.faces,
    )
    return shapes.merged([POLE, *(blade.moved((0.15, 0, height)) for height in (1, 2, 3))])


def _with_slivers():
    return Shape(POLE.points, np.concatenate([POLE.faces, [[0, 0, 1], [5, 5, 5], [0, 10, 20]]]))


MESHES = {
    "soup": TREE.soup(),
    "two rings": tube(rod((0, 0, 0), (0, 0, 10), 0.2, rings=2)),
    "bulge": tube(rod((0, 0, 0), (0, 0, 6), [0.05] * 4 + [1] + [0.05] * 4, rings=33)),
    "fragments": _fragments(),
    "open tubes": shapes.tubes(LIMBS, capped=False),
    "non-manifold": _finned(),
    "leaves of many faces": _fine_leaves(),
    "doubled leaves": TREE + _doubled(shapes.leaves(LIMBS[4:], 60, 0.3)),
    "doubled wood": _doubled(POLE),
    "inside out": flipped(TREE, 1),
    "mixed winding": flipped(TREE, 0.5),
    "zero-area faces": _with_slivers(),
    "one triangle": Shape(np.array([(0, 0, 0), (1, 0, 0), (0, 0, 1.0)]), np.array([[0, 1, 2]])),
    "flat triangle": Shape(np.eye(3) * (1, 1, 0), np.array([[0, 1, 2]])),
    "sheet": shapes.sheet(8),
    "sphere": shapes.ball(12),
    "torus": _torus(),
    "lying": tube(rod((0, 0, 0), (5, 1, 0), [0.2, 0.1])),
    "only cards": shapes.leaves(LIMBS, 40, 0.5),
    "side by side": TREE + TREE.moved((9, 0, 0), 0.6),
    "millimetres": TREE.moved(scale=1000),
    "tiny": TREE.moved(scale=1e-4),
    "10 km away": TREE.moved((10_000, 0, 0)),
}
