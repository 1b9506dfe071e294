"""Save tests/fixtures/format_N.blend, the sample of this format that later releases must open.

Run it once for each new format, in the oldest Blender at hand, and never replace an old sample.
"""

import sys
from pathlib import Path

import bpy
import numpy as np

sys.path[:0] = [str(folder) for folder in Path(__file__).resolve().parents[:2]]
import objects
import shapes
from growth_addon import api
from growth_addon.scene import attributes, records

objects.empty_scene()
limbs = shapes.tree_limbs(1, levels=1, rings=5)
wood = objects.add(shapes.tubes(limbs, 5), "Wood")
leaves = objects.add(shapes.leaves(limbs[1:], 8, 0.5), "Leaves")
api.grow([wood, leaves], girth=0.5, speed_variation=0.5, seed=3)

stem = shapes.tube(shapes.rod((1, 0, 0), (1, 0, 2), 0.1, 4), 5)
mirrored, baked = objects.add(stem, "Mirrored"), objects.add(stem.moved((4, 0, 0)), "Baked")
mirrored.modifiers.new("Mirror", "MIRROR")
mirrored.location.y = 5
mirrored.keyframe_insert("location", frame=1)
api.grow(mirrored)
api.bake_shape_keys(api.grow(baked).lead)

# Each object remembers where it was halfway, so that a test can tell if playback has changed.
bpy.context.scene.frame_set(31)
for obj in bpy.context.scene.objects:
    if obj.type == "MESH" and obj.visible_get():
        shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        obj["halfway"] = np.ravel(attributes.placed(shown)).tolist()
target = Path(__file__).resolve().parents[1] / f"tests/fixtures/format_{records.FORMAT}.blend"
# Saved from a neutral place, since a .blend records the path that it was saved at.
bpy.ops.wm.save_as_mainfile(filepath=f"/tmp/{target.name}", compress=True)
target.write_bytes(Path(bpy.data.filepath).read_bytes())
