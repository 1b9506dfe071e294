"""Render a plant's growth as a strip of pictures or a video."""

from __future__ import annotations

import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Vector

from .. import api
from ..export.files import write_picture
from ..export.sampling import growth_frames
from ..scene.blender import attributes, current
from ..scene.blender.changes import Changes, temporarily

_MOMENTS = 7
_STRIP_HEIGHT = 360
_VIDEO_HEIGHT = 720
_VIEW = Euler((np.radians(78), 0, np.radians(20)))


def render_preview(plant: api.Plant | api.Scattered, first: int, last: int, path: Path) -> None:
    with temporarily() as changes:
        video = path.suffix == ".mp4"
        scene = stage_scene(changes, plant, _VIDEO_HEIGHT if video else _STRIP_HEIGHT)
        if video:
            _render_video(scene, first, last, path)
        else:
            moments = np.linspace(first, last, _MOMENTS + 1)[1:].round().astype(int).tolist()
            write_picture(
                np.concatenate([render_frame(scene, frame) for frame in moments], axis=1), path
            )


def _bounds(plant: api.Plant | api.Scattered) -> Any:
    """(n, 3) corners of the boxes about all that shows on the last frame."""
    scene, players = current.scene(), set(plant.players)
    before = scene.frame_current
    scene.frame_set(growth_frames(api.get_settings(plant))[1])
    boxes = [
        attributes.transformed(np.array(item.object.bound_box), np.array(item.matrix_world))
        for item in current.graph().object_instances
        if (item.parent or item.object).original in players and item.object.type == "MESH"
    ]
    scene.frame_set(before)
    return np.concatenate(boxes)


def stage_scene(changes: Changes, plant: api.Plant | api.Scattered, height: int) -> Any:
    """A scene of its own, with the user's objects and a camera that frames the grown plant."""
    points = _bounds(plant)
    seen = points @ np.array(_VIEW.to_matrix())
    size, centre = np.ptp(seen, axis=0), (seen.min(axis=0) + seen.max(axis=0)) / 2
    aspect, reach = (
        float(np.clip(size[0] / (size[1] + 1e-20), 0.5, 1.6)),
        float(np.linalg.norm(size)),
    )

    scene: Any = changes.created(bpy.data.scenes.new("Growth Preview"))
    for obj in plant.players:
        scene.collection.objects.link(obj)
    lens: Any = changes.created(bpy.data.cameras.new("preview"))
    lens.type, lens.sensor_fit = "ORTHO", "VERTICAL"
    lens.ortho_scale, lens.clip_start, lens.clip_end = (
        1.08 * max(size[1], size[0] / aspect),
        reach / 100,
        4 * reach,
    )
    scene.camera = camera = changes.new_object("preview", lens, [scene.collection])
    camera.rotation_euler = _VIEW
    camera.location = _VIEW.to_matrix() @ Vector(centre + np.array([0, 0, 2 * reach]))
    scene.world = changes.created(bpy.data.worlds.new("preview"))
    scene.world.color = (0.82, 0.84, 0.86)
    scene.view_settings.view_transform = "Standard"
    scene.display.shading.color_type, scene.display.render_aa = "TEXTURE", "5"
    render = scene.render
    render.engine, render.fps, render.dither_intensity = (
        "BLENDER_WORKBENCH",
        current.scene().render.fps,
        0,
    )
    render.resolution_x, render.resolution_y = 2 * round(height * aspect / 2), height
    return scene


def render_frame(scene: Any, frame: int) -> Any:
    """(height, width, 3) pixels, bottom line first."""
    with tempfile.TemporaryDirectory() as folder:
        scene.frame_current, scene.render.filepath = frame, str(Path(folder) / "frame.png")
        _render(scene, write_still=True)
        with temporarily() as changes:
            image: Any = changes.created(bpy.data.images.load(scene.render.filepath))
            pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
            image.pixels.foreach_get(pixels.ravel())
    return pixels[:, :, :3]


def _render(scene: Any, **options: Any) -> None:
    with bpy.context.temp_override(scene=scene):
        bpy.ops.render.render(**options)


def _render_video(scene: Any, first: int, last: int, path: Path) -> None:
    render = scene.render
    scene.frame_start, scene.frame_end = first, last
    if hasattr(render.image_settings, "media_type"):  # from Blender 5.0
        render.image_settings.media_type = "VIDEO"
    render.image_settings.file_format = "FFMPEG"
    render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
    # Blender would read a # or braces in the user's path as a pattern.
    with tempfile.TemporaryDirectory() as folder:
        render.filepath = str(Path(folder) / "video.mp4")
        _render(scene, animation=True)
        path.write_bytes(Path(render.filepath).read_bytes())
