"""One surface that stands on several feet."""

import bpy
import numpy as np
import pytest

import objects
from growth_addon import api
from looking import FIRST, LAST, select, triangles
from truth import area, on_polyline


def skinned(joints, bones, radii):
    mesh = bpy.data.meshes.new("frame")
    mesh.from_pydata(joints, bones, [])
    obj = objects.link("frame", mesh)
    obj.modifiers.new("skin", "SKIN")
    obj.modifiers.new("round", "SUBSURF").levels = 3
    for vertex, radius in zip(mesh.skin_vertices[0].data, radii, strict=True):
        vertex.radius = (radius, radius)
    graph = bpy.context.evaluated_depsgraph_get()
    obj.data = bpy.data.meshes.new_from_object(obj.evaluated_get(graph))
    obj.modifiers.clear()
    select(obj)
    return obj


def area_in_the_air(joints, bones, reach):
    """The most area, on any frame, of faces whose centres are out of reach of every bone."""
    worst = 0
    for frame in range(FIRST, LAST, 4):
        corners = triangles(frame)
        gaps = [on_polyline(np.array(joints)[[*bone]], corners.mean(axis=1))[0] for bone in bones]
        worst = max(worst, area(corners[np.min(gaps, axis=0) > reach]))
    return worst


@pytest.mark.parametrize("top", [3.3, 4])
def test_three_stems_that_join_each_have_a_root_and_no_web_between(top):
    feet = [(1.5, 0, 0), (-0.9, 1.56, 0), (-1.05, -1.82, 0)]
    joints, bones = [(0, 0, 3), (0, 0, top), *feet], [(0, end) for end in range(1, 5)]
    skinned(joints, bones, [0.12] * len(joints))
    starts = [spline.points[0].co.z for spline in api.grow().skeleton.data.splines]
    assert sum(height < 0.4 for height in starts) == 3
    assert area_in_the_air(joints, bones, 0.25) < 0.005


@pytest.mark.parametrize("height", [0.8, 1.5])
def test_stubby_feet_are_not_joined_through_the_air(height):
    feet = [(x, y, 0) for x in (-0.9, 0.9) for y in (-0.55, 0.55)]
    hips = [(x, y, height) for x, y, _ in feet]
    joints = [
        (-0.9, 0, height + 0.7),
        (0.9, 0, height + 0.7),
        (2, 0, 5.5),
        (-4, 0, 2),
        *hips,
        *feet,
    ]
    bones = [(0, 1), (1, 2), (0, 3), (0, 4), (0, 5), (1, 6), (1, 7)]
    bones += [(hip, hip + 4) for hip in range(4, 8)]
    skinned(joints, bones, [0.9, 0.9, 0.2, 0.1] + [0.3] * 8)
    splines = api.grow().skeleton.data.splines
    low = [point.co.xy for spline in splines for point in spline.points if point.co.z < 0.5]
    gaps = np.linalg.norm(np.array(low)[:, None] - np.array(feet)[:, :2], axis=2).min(axis=1)
    assert gaps.max() < 0.3
    assert sum(spline.points[0].co.z < 0.3 for spline in splines) == 4
