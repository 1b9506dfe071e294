"""Render the frames of the manual's pictures, a folder for each: -- FOLDER [NAME...]."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

import bpy
import numpy as np

sys.path[:0] = [str(folder) for folder in Path(__file__).resolve().parents[:2]]
import garden
import objects
import studio
from growth_addon import api
from growth_addon.batch.preview import render_frame
from growth_addon.export.files import write_picture

Frames = Iterable[int]
TILE = (200, 260)
MOMENTS = (12, 25, 38, 49, 61)


def stage(plant: list[Any], pixels: tuple[int, int]) -> None:
    """Ground, light and a camera that sees all of a plant that is not grown yet."""
    corners = np.array([corner for obj in plant for corner in obj.bound_box])
    low, high = corners.min(axis=0), corners.max(axis=0)
    width, height = (high - low)[:2].max(), high[2] - low[2]
    studio.ground(100 * width, look="lawn")
    span = 1.16 * max(height, width * pixels[1] / pixels[0])
    studio.light_and_frame((low + high) / 2, span, pixels, tilt=93)


def recipe(species: str, preset: str, pixels: tuple[int, int] = TILE) -> Frames:
    stage(plant := studio.plant(garden.SPECIES[species](), species), pixels)
    api.grow(plant, preset=preset)
    return MOMENTS


def growth() -> Frames:
    stage(plant := studio.plant(garden.tree(), "tree"), (320, 320))
    api.grow(plant)
    return np.linspace(2, 61, 36).round().astype(int).tolist()


def meadow() -> Frames:
    colours = ((0.95, 0.55, 0.66), (0.95, 0.8, 0.1), (0.35, 0.35, 0.95))
    models = [garden.flower(n, petals=5 + 3 * n, rings=1, height=0.6 + n / 8) for n in range(3)]
    flowers = [studio.plant(*each) for each in zip(models, "abc", colours, strict=True)]
    plants = [api.grow(plant) for plant in (studio.plant(garden.grass(), "grass"), *flowers)]
    source = objects.link("source", None)
    source.location = (-2, -1, 0)
    leads = [plant.lead for plant in plants]
    api.scatter(leads, studio.ground(6, 0.6), count=5000, shares=(30, 1, 1, 1), source=source)
    for plant in plants:
        for obj in plant.members:
            obj.hide_render = True
    studio.light_and_frame((0, 0, 0.7), 4, (333, 220), tilt=66)
    return 14, 25, 61


def logo() -> Frames:
    text = objects.link("logo", bpy.data.curves.new("logo", "FONT"))
    text.data.body, text.data.align_x, text.rotation_euler.x = "Growth", "CENTER", np.pi / 2
    text.data.extrude, text.data.bevel_depth = 0.03, 0.008
    studio.dress(text, "cap")
    studio.light_and_frame((0, 0, 0.3), 1.3, (333, 120))
    api.grow(text, preset="Logo")
    return 20, 38, 61


def game() -> Frames:
    """A skinned glTF, written and read again."""
    stage(plant := studio.plant(garden.palm(), "palm"), TILE)
    api.export(path := Path(bpy.app.tempdir) / "palm.glb", api.grow(plant), rig=True)
    api.remove(plant)
    looks = {obj.active_material.name: obj.active_material for obj in plant}
    bpy.data.batch_remove(plant)
    bpy.ops.import_scene.gltf(filepath=str(path))
    # glTF holds no procedural textures.
    for slot in (slot for obj in bpy.context.selected_objects for slot in obj.material_slots):
        slot.material = looks[slot.material.name.split(".")[0]]
    return MOMENTS


PICTURES = {
    "growth": growth,
    "tree": partial(recipe, "tree", "Tree"),
    "flower": partial(recipe, "flower", "Flower"),
    "fern": partial(recipe, "fern", "Fern", (200, 150)),
    "ivy": partial(recipe, "ivy", "Vine", (200, 190)),
    "meadow": meadow,
    "logo": logo,
    "game": game,
}

folder, *names = sys.argv[sys.argv.index("--") + 1 :]
for name in names or PICTURES:
    objects.empty_scene()
    for frame in PICTURES[name]():
        pixels = render_frame(bpy.context.scene, frame)
        write_picture(pixels, Path(folder) / name / f"{frame:02}.png")
