"""Look at the instances that an object shows."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np


def instance_tops(owner: Any, frame: int) -> Any:
    """(instances, 3): the world place of the last vertex of each instance that has any."""
    bpy.context.scene.frame_set(frame)
    tops = [
        tuple(item.matrix_world @ item.object.data.vertices[-1].co)
        for item in bpy.context.evaluated_depsgraph_get().object_instances
        if item.is_instance and item.parent.original == owner and item.object.type == "MESH"
        if len(item.object.data.vertices)
    ]
    return np.array(sorted(tops)).reshape(-1, 3)
