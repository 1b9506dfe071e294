"""Save the project's own tree, not yet grown: -- FILE.blend."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import objects

objects.empty_scene()
objects.leafy_tree()
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1])
