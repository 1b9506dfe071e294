"""Save a sample of each kind of plant, which later releases must open: -- FILE.blend.

Run it once for each new format, in the oldest Blender at hand, and never replace an old sample.
"""

import json
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path[:0] = [str(folder) for folder in Path(__file__).resolve().parents[:2]]
import garden
import objects
import shapes
from growth_addon import api
from instances import instance_tops

FRAMES = (14, 31, 47)
LIMBS = shapes.tree_limbs(1, levels=1, rings=5)
CONTROLS = {"tip_length": 0.35, "tip_shape": 0.8, "girth": 0.4, "ease_in": 0.3, "ease_out": 0.6,
            "finish_together": True, "delay_variation": 0.5, "speed_variation": 0.4, "seed": 5,
            "painted_delay": 0.3, "leaf_delay": 0.1, "leaf_duration": 0.4, "frame_start": 5,
            "frame_end": 55, "cone_angle": 60, "prune": 0.01, "detail": 0.5}  # fmt: skip


def tree(name: str) -> list[Any]:
    wood = objects.add(shapes.tubes(LIMBS, 5), name)
    return [wood, objects.add(shapes.leaves(LIMBS[1:], 8, 0.5), f"{name} Leaves")]


def plain() -> api.Plant:
    return api.grow(tree("Plain"))


def steered() -> api.Plant:
    wood, leaves = tree("Steered")
    wood.vertex_groups.new(name="slow").add(list(range(27, 54)), 1, "REPLACE")
    return api.grow([wood, leaves], delay_group="slow", style="EXTEND", **CONTROLS)


def inflated() -> api.Plant:
    return api.grow(tree("Inflated"), style="INFLATE")


def joined() -> api.Plant:
    leaves = [
        objects.add(shapes.leaves(LIMBS[1:], 1, 0.5, seed), f"Joined Leaf {seed}")
        for seed in range(17)
    ]
    return api.grow([objects.add(shapes.tubes(LIMBS, 5), "Joined"), *leaves])


def baked() -> api.Plant:
    plant = api.grow(tree("Baked"))
    api.bake_shape_keys(plant.lead, max_keys=6)
    return plant


def waving() -> api.Plant:
    """The wood keeps its topology, and the leaves do not."""
    wood, leaves = tree("Waving")
    for obj in (wood, leaves):
        obj.modifiers.new("Wave", "WAVE").height = 0.1
    leaves.modifiers.new("Solidify", "SOLIDIFY")
    return api.grow([wood, leaves])


def guided() -> api.Plant:
    return api.grow(tree("Guided"), curve=objects.add_curve([limb.axis for limb in LIMBS]))


def edited() -> api.Plant:
    """Changed since it was bound."""
    plant = api.grow(tree("Edited"))
    plant.lead.data.vertices[7].co.x += 0.05
    return plant


def blooming() -> api.Plant:
    """In the wind, with marks."""
    model = garden.flower(petals=5, rings=1)
    parts = [objects.add(shape, f"Blooming {name}") for name, shape in model.items()]
    plant = api.grow(parts, wind_strength=0.7, wind_loop=40, youth=0.5, bloom=0.7, detail=0.5)
    api.mark_kind(plant, "FRUIT", model["leaf"].points[12])
    api.time_branch(plant, model["leaf"].points[-12], delay=0.2, speed=2)
    return plant


def rigged() -> api.Plant:
    plant = api.grow(tree("Rigged"))
    api.make_rig(plant, max_bones=6)
    return plant


def scattered() -> api.Plant:
    plant = api.grow(objects.add(shapes.tube(LIMBS[0], 3), "Scattered"), detail=0.25)
    ground, source = objects.add(shapes.sheet(1), "Ground"), objects.link("Source", None)
    field = api.scatter(plant, ground, count=12, source=source, seed=3, wind_strength=0.5).object
    for frame in FRAMES:
        field[f"instances {frame}"] = instance_tops(field, frame).ravel().tolist()
    field["settings"] = json.dumps(api.get_settings(field))
    return plant


def remember(plant: api.Plant) -> None:
    """Leave on the objects what a test needs to tell whether anything has changed."""
    plant.lead["status"] = api.status(plant.lead).name
    for frame in FRAMES:
        bpy.context.scene.frame_set(frame)
        for obj in plant.players:
            shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
            obj[f"frame {frame}"] = np.ravel([vertex.co for vertex in shown.vertices]).tolist()
    plant.lead["settings"] = json.dumps(api.get_settings(plant.lead))


objects.empty_scene()
for make in (plain, steered, inflated, joined, baked, waving, guided, edited, blooming, rigged):
    remember(make())
remember(scattered())
target = Path(sys.argv[-1])
# Saved from a neutral place, since a .blend records the path that it was saved at.
bpy.ops.wm.save_as_mainfile(filepath=f"/tmp/{target.name}", compress=True)
target.write_bytes(Path(bpy.data.filepath).read_bytes())
