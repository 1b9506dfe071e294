"""Read the bytes of a .glb, which a round trip through Blender would hide."""

import json
import struct

import numpy as np


def read_glb(path):
    """The file's JSON, and a reader of its float accessors."""
    data = path.read_bytes()
    size = struct.unpack_from("<I", data, 12)[0]
    model = json.loads(data[20 : 20 + size])

    def accessor(index):
        entry = model["accessors"][index]
        start = 28 + size + model["bufferViews"][entry["bufferView"]].get("byteOffset", 0)
        floats = np.frombuffer(data, np.float32, entry["count"] * int(entry["type"][-1]), start)
        return floats.reshape(entry["count"], -1)

    return model, accessor
