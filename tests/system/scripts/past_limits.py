"""Make input past a limit, cap the memory at little more than it takes, and ask for growth."""

import resource
import time
from pathlib import Path

import bpy

import awkward
import objects
import shapes
from growth_addon import api, errors


def refuse(limit):
    objects.empty_scene(250)
    if limit == "vertices":
        plant = objects.add(awkward.POLE)
        plant.data.vertices.add(errors.MOST_VERTICES)
        call = lambda: api.grow(plant)  # noqa: E731
    elif limit == "objects":
        mesh = objects.add(awkward.POLE).data
        plant = [objects.link(f"{index:05}", mesh) for index in range(errors.MOST_OBJECTS + 1)]
        call = lambda: api.grow(plant)  # noqa: E731
    else:
        plant = api.grow(
            objects.add(shapes.tube(shapes.rod((0, 0, 0), (0, 0, 9), 0.5, 3000), 450, capped=False))
        ).lead
        call = lambda: api.bake_shape_keys(plant, max_keys=256)  # noqa: E731
    bpy.context.view_layer.update()
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (used + 100_000_000, resource.RLIM_INFINITY))
    started = time.perf_counter()
    try:
        call()
    except api.GrowthError as error:
        print(error, f"({time.perf_counter() - started:.3f} s)")
