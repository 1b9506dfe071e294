"""Save farm.blend: a growing tree, lit and framed, for frames 2 to 4."""

import bpy

import objects
from growth_addon import api

objects.empty_scene(5)
api.grow(objects.leafy_tree(leaves=100, levels=2), delay_variation=0.5)
scene = bpy.context.scene
objects.front_camera(96)
scene.frame_start, scene.frame_end, scene.render.use_motion_blur = 2, 4, True
bpy.ops.wm.save_as_mainfile(filepath="farm.blend")
