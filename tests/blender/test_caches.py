"""Blender's own Alembic and USD exporters carry the live growth, in builds that have them."""

import bpy
import pytest

import objects
from growth_addon import api
from looking import FIRST, LAST, MIDDLE, same_shape, triangles

EXPORTERS = {
    "alembic": ("abc", {"start": FIRST, "end": LAST}),
    "usd": ("usdc", {"export_animation": True}),
}


@pytest.mark.parametrize("kind", EXPORTERS)
def test_a_cache_plays_the_growth(leafy, tmp_path, kind):
    if not getattr(bpy.app.build_options, kind):
        pytest.skip(f"this Blender has no {kind}")
    api.grow()
    wanted = {frame: triangles(frame) for frame in (FIRST + 10, MIDDLE, LAST)}
    suffix, options = EXPORTERS[kind]
    path = str(tmp_path / f"plant.{suffix}")
    getattr(bpy.ops.wm, f"{kind}_export")(filepath=path, **options)
    objects.empty_scene()
    getattr(bpy.ops.wm, f"{kind}_import")(filepath=path)
    for frame, corners in wanted.items():
        assert same_shape(triangles(frame), corners, 1e-4)
