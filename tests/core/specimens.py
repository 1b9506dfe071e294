"""Small shapes from which the core's tests build their plants."""

import numpy as np

import garden
import shapes
from shapes import Limb, Shape, rod, tube

UP = np.array([0, 0, 1.0])
OVAL, STRAP = (0.08, 0.8, 1, 0.7, 0.02), (0.7, 1, 0.9, 0.6, 0.03)


def stick(start, end, radius, rings=12, sides=10):
    return tube(rod(start, end, radius, rings), sides)


def pole(x=0, radius=0.1, height=4):
    return stick((x, 0, 0), (x, 0, height), radius)


def curve(*controls, count=24):
    """Points on a Bezier curve."""
    points, share = np.array(controls, float)[:, None], np.linspace(0, 1, count)[:, None]
    while len(points) > 1:
        points = points[:-1] * (1 - share) + points[1:] * share
    return points[0]


def bent(controls, radius, count=24, sides=10):
    return tube(Limb(curve(*controls, count=count), rod(0, 1, radius, count).radii), sides)


def ball(centre, radius, rings=6):
    return shapes.ball(rings).moved(-UP).moved(centre, radius)


def leaf(base, tip, width=None, face=UP):
    width = width or 0.6 * np.linalg.norm(np.subtract(tip, base))
    return garden.blade(np.linspace(base, tip, 5), width, OVAL, np.array(face, float), 0.1)


def strap(controls, width, face=UP, count=12):
    return garden.blade(curve(*controls, count=count), width, STRAP, np.array(face, float), 0.1)


def card(centre, across, along):
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ np.array([across, along], float)
    return Shape(centre + corners, np.array([[0, 1, 2, 3]]))


def turned(profile, sides=16, capped=True):
    """The surface that a line of (radius, height) sweeps about the upright axis."""
    radii, heights = np.array(profile, float).T
    shape = tube(Limb(np.outer(np.arange(len(radii)), UP), radii), sides, capped)
    shape.points[:, 2] = heights[np.rint(shape.points[:, 2]).astype(int)]
    return shape


def around(count, turn=0.0):
    """Level directions, evenly spread."""
    angles = turn + 2 * np.pi * np.arange(count) / count
    return np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])


def bloom(centre, count=6, reach=0.5, rise=0.5, turn=0.0):
    tips = centre + reach * shapes.normalised(around(count, turn) + rise * UP)
    feet = centre + 0.08 * reach * around(count, turn)
    return shapes.merged([leaf(foot, tip) for foot, tip in zip(feet, tips, strict=True)])


def foliage(heights, reach=0.5, x=0):
    """Leaves in a spiral up a pole."""
    feet = [np.array([x, 0, height]) for height in heights]
    outward = [around(1, 2.4 * index)[0] for index in range(len(feet))]
    return shapes.merged(
        [leaf(f + 0.05 * o, f + reach * (o + 0.1 * UP)) for f, o in zip(feet, outward, strict=True)]
    )


def tilted(shape, angle, about=(0, 0, 0)):
    """Turned about y, so that what pointed up leans toward x."""
    cosine, sine = np.cos(angle), np.sin(angle)
    turn = np.array([(cosine, 0, -sine), (0, 1, 0), (sine, 0, cosine)])
    return Shape((shape.points - about) @ turn + about, shape.faces)


def fused(limbs, step):
    """One closed surface about several limbs, as remeshing gives it, by naive surface nets."""
    axes, radii = (np.concatenate([vars(one)[name] for one in limbs]) for name in ("axis", "radii"))
    low = (axes - radii[:, None]).min(axis=0) - 2.3 * step
    size = np.ceil(((axes + radii[:, None]).max(axis=0) - low) / step).astype(int) + 3
    grid, depth = np.moveaxis(np.indices(size), 0, -1) * step + low, np.full(size, 2.0 * step)
    for centre, radius in zip(axes, radii, strict=True):
        first, last = ((centre - low + side * (radius + 2 * step)) / step for side in (-1, 1))
        near = tuple(map(slice, first.astype(int), last.astype(int) + 1))
        depth[near] = np.minimum(depth[near], np.linalg.norm(grid[near] - centre, axis=-1) - radius)
    quads, crossings = [], []
    for ahead, left, up in (np.roll(np.eye(3, dtype=int), -axis, axis=0) for axis in range(3)):
        beyond = np.roll(depth, -1, axis=ahead.argmax())
        cells = np.argwhere(crossed := (depth < 0) != (beyond < 0))
        shares = depth[crossed] / (depth - beyond)[crossed]
        crossings.append(grid[crossed] + np.outer(shares, ahead) * step)
        corners = cells[:, None] - np.array([0 * up, left, left + up, up])
        quads.append(np.ravel_multi_index(corners.T, size).T)
    faces = np.unique(np.concatenate(quads).ravel(), return_inverse=True)[1]
    sums = [np.bincount(faces, each.repeat(4)) for each in np.concatenate(crossings).T]
    return Shape((sums / np.bincount(faces)).T, faces.reshape(-1, 4))


def spun(shape, angle):
    """Turned about the upright."""
    cosine, sine = np.cos(angle), np.sin(angle)
    return Shape(
        shape.points @ np.array([(cosine, sine, 0), (-sine, cosine, 0), (0, 0, 1)]), shape.faces
    )


def subdivided(shape):
    """Each triangle as four, with its surface where it was."""
    faces, count = shape.triangulated().faces.astype(np.int64), len(shape.points)
    sides = np.sort([faces, np.roll(faces, -1, axis=1)], axis=0)
    keys, side = np.unique(sides[0] * count + sides[1], return_inverse=True)
    (a, b, c), (ab, bc, ca) = faces.T, count + side.reshape(-1, 3).T
    points = np.vstack([shape.points, shape.points[np.array(np.divmod(keys, count))].mean(axis=0)])
    quarters = [(a, ab, ca), (b, bc, ab), (c, ca, bc), (ab, bc, ca)]
    return Shape(points, np.concatenate([np.column_stack(each) for each in quarters]))


TOP = 4 * UP
HERB = {"stalk": pole(0, 0.03), "leaves": foliage(np.linspace(0.5, 2.5, 8), 0.7)}
RAYS = shapes.merged([leaf(TOP + 0.3 * out, TOP + 0.8 * out, 0.15) for out in around(14)])
HEADS = {
    "ring": bloom(TOP, 8, rise=0.1),
    "whorls": bloom(TOP, 6, 0.6, -0.2) + bloom(TOP, 5, 0.5, 0.6, 0.5) + bloom(TOP, 4, 0.4, 2),
    "corolla": turned([(0.04 + 0.5 * t**2, 4 + 0.3 * t) for t in np.linspace(0, 1, 9)], 24, False),
    "disc and rays": RAYS + ball(0 * UP, 0.3).moved(TOP, (1, 1, 0.15)),
}
