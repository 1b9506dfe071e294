"""Take a shape through the core as the add-on does, and ask about the result by part."""

from functools import cached_property

import numpy as np

import shapes
from growth_addon.core.bind.plantings import bind_planting
from growth_addon.core.geometry.arrays import vectors
from growth_addon.core.geometry.cells import build_cell_graph
from growth_addon.core.geometry.graph import marked_ancestors
from growth_addon.core.geometry.paint import Finish, Paint
from growth_addon.core.geometry.surface import Surface
from growth_addon.core.hints import Hints, Surroundings
from growth_addon.core.parts.kinds import Kind
from growth_addon.core.planting import read_planting
from growth_addon.core.skeletonize import contours, seeding, splines
from growth_addon.core.skeletonize.skeleton import Skeleton
from growth_addon.core.skeletonize.survey import Survey

MIDDLE = np.array([0.3, 0.3, 0.1])  # the core works on positive coordinates, at about unit size


def surface_of(shape, integers=np.int32):
    """Blender gives indices of 32 bits."""
    count, faces = len(shape.points), shape.faces.astype(np.int64)
    sides = np.sort([faces.ravel(), np.roll(faces, 1, axis=1).ravel()], axis=0)
    edges = np.array(np.divmod(np.unique(sides[0] * count + sides[1]), count), integers)
    starts = np.arange(len(faces) + 1, dtype=integers) * faces.shape[1]
    return Surface(vectors(shape.points), edges, faces.ravel().astype(integers), starts)


def surveyed(shape, detail=0.4):
    cell_graph = build_cell_graph(surface_of(shape.moved(MIDDLE)), detail)
    return Survey(cell_graph, contours.trace_contours(cell_graph, seeding.lowest_seeds(cell_graph)))


def skeleton_of(*branches, radius=0.01):
    """Each branch is the node that it leaves, and its points."""
    points = np.concatenate([each for _, each in branches])
    labels = np.repeat(range(len(branches)), [len(each) for _, each in branches])
    parents = np.arange(len(points)) - 1
    parents[np.unique(labels, return_index=True)[1]] = [parent for parent, _ in branches]
    return Skeleton(vectors(points), parents, np.full(len(points), radius, np.float32), labels)


def distances_to(triangles, points):
    """From each point to the nearest of (t, 3, 3) triangles."""
    sides, offsets = np.roll(triangles, -1, axis=1) - triangles, points[:, None, None] - triangles
    normals = shapes.normalised(np.cross(sides[:, 0], sides[:, 1]))
    shares = ((offsets * sides).sum(-1) / (sides**2).sum(-1)).clip(0, 1)
    to_sides = np.linalg.norm(offsets - shares[..., None] * sides, axis=-1).min(-1)
    over = ((offsets * np.cross(normals[:, None], sides)).sum(-1) >= 0).all(-1)
    return np.where(over, np.abs((offsets[:, :, 0] * normals).sum(-1)), to_sides).min(-1)


class Grown:
    """A shape, or a dictionary of named shapes of which the core is told no name.

    It grows along its own skeleton or the given `axes`. `marks` and `colours` are for named
    shapes, and `beside` is another object in the scene. Places are in the shape's own coordinates.
    """

    def __init__(
        self,
        model,
        axes=None,
        angle=45,
        marks=None,
        beside=None,
        colours=None,
        integers=np.int32,
        **hints,
    ):
        self.model = model if isinstance(model, dict) else {"all": model}
        self.shape = shapes.merged(list(self.model.values()))
        self.points, self._axes, self._angle, self._beside = self.shape.points, axes, angle, beside
        self.names = np.repeat(list(self.model), [len(s.points) for s in self.model.values()])
        if marks:
            hints["kinds"] = np.array([marks.get(name, -1) for name in self.names], np.int64)
        if colours:
            finishes = [Finish((*colours.get(name, (0.3, 0.2, 0.1)), 1)) for name in self.model]
            counts = [len(shape.points) for shape in self.model.values()]
            of_vertex = np.repeat(range(len(counts)), counts)
            hints["paint"] = Paint(finishes, of_vertex[self.shape.faces[:, 0]])
        hints = Hints(
            find_plants=hints.pop("find_plants", not axes),
            surroundings=self._surroundings,
            **hints,
        )
        self.planting = read_planting(surface_of(self.shape, integers), hints)

    @property
    def anatomy(self):
        [only] = self.planting.plants
        return only

    def _surroundings(self, static):
        faces = self.shape.triangulated().faces
        triangles = self.points[faces[static[faces].any(axis=1)]]
        if self._beside:
            triangles = np.vstack(
                [triangles, self._beside.points[self._beside.triangulated().faces]]
            )
        if not len(triangles):
            return None
        return Surroundings(triangles.transpose(1, 0, 2), lambda at: distances_to(triangles, at))

    @cached_property
    def _splines(self):
        if not self._axes:
            return self.planting.splines(0)
        counts = np.array([*map(len, self._axes)])
        return splines.Splines(np.concatenate(self._axes), counts, np.empty((0, 3)))

    @cached_property
    def skeleton(self):
        return splines.from_splines(self._splines.mapped(self.planting.frame.inward))

    @cached_property
    def bound(self):
        return bind_planting(self.planting, self._splines, np.radians(self._angle))

    @property
    def table(self):
        return self.bound.table

    @property
    def references(self):
        return self.planting.positions + self.bound.displacements

    @property
    def gradients(self):
        return self.bound.gradients

    @property
    def places(self):
        """Of the table's rows."""
        return self.planting.frame.outward(self.table.position)

    @property
    def root_rows(self):
        """For each vertex."""
        return marked_ancestors(self.table.parent, self.table.parent < 0)[self.bound.rows]

    @property
    def roots(self):
        """Those from which any vertex grows, from left to right."""
        roots = self.places[np.unique(self.root_rows[self.bound.rows >= 0])]
        return roots[np.argsort(roots[:, 0])]

    def of(self, name):
        """Which vertices are a named shape's."""
        assert name in self.model
        return self.names == name

    def rows(self, name):
        """Those that a shape's vertices follow, with each flap counted as its organ."""
        rows = self.bound.rows[self.of(name)]
        tails = self.table.tail
        organs = marked_ancestors(tails, tails == np.arange(len(tails)))
        return np.unique(np.where(self.table.rigid[rows], organs[rows], rows))

    def kinds(self, name):
        return set(map(Kind, np.unique(self.bound.kinds[self.of(name)])))

    def carriers(self, name):
        """The names of the shapes from which one grows, with "ground" for a root of its own."""
        table, moving = self.table, self.bound.rows >= 0
        owners = dict(zip(table.branch[self.bound.rows[moving]], self.names[moving], strict=True))
        found = set()
        for row in self.rows(name):
            while row >= 0 and owners.get(table.branch[row], name) == name:
                row = table.parent[row]
            found.add(str(owners[table.branch[row]]) if row >= 0 else "ground")
        return found
