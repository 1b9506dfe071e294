"""Save the project's own tree, not yet grown: -- FILE.blend."""

import sys
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).parent))
import garden
import objects
import studio

objects.empty_scene()
studio.plant(garden.tree(), "Tree")
bpy.ops.wm.save_as_mainfile(filepath=sys.argv[-1])
