"""Render the frames of the README's animation: -- FOLDER."""

import sys
from pathlib import Path

sys.path[:0] = [str(folder) for folder in Path(__file__).resolve().parents[:2]]
import objects
from growth_addon import api
from growth_addon.batch.preview import render_frame, stage_scene
from growth_addon.export.files import write_picture
from growth_addon.scene.blender.changes import temporarily

objects.empty_scene(48)
plant = api.grow(objects.leafy_tree())
with temporarily() as changes:
    scene = stage_scene(changes, plant, 300)
    for frame in range(1, 49):
        write_picture(render_frame(scene, frame), Path(sys.argv[-1]) / f"{frame:02}.png")
