"""How cost follows the number of cards, objects and scattered plants."""

from __future__ import annotations

import bpy

import studio
from growth_addon import api

from . import subjects
from .timing import Figures, frame_time, reopen, save_input, seconds, seconds_and_memory


def _grow_and_remove() -> Figures:
    save_input()
    reopen()
    time, memory = seconds_and_memory(api.grow)
    return {"Grow": time, "Grow, MB": memory / 1e6, "Remove": seconds(api.remove)}


def cards(count: str) -> Figures:
    subjects.card_tree(int(count))
    return _grow_and_remove()


def leaf_objects(count: str) -> Figures:
    subjects.leaf_objects(int(count))
    return _grow_and_remove()


def field(count: str) -> Figures:
    plant, ground = api.grow(subjects.game_tree()), studio.ground(500)
    time, memory = seconds_and_memory(lambda: api.scatter([plant.lead], ground, count=int(count)))
    return {"Scatter": time, "Scatter, MB": memory / 1e6, "frame": frame_time()}


def one_plant() -> Figures:
    api.grow(subjects.game_tree())
    return {"frame": frame_time()}


def keyed_leaves(count: str) -> Figures:
    for leaf in subjects.leaf_objects(int(count))[1:]:
        for frame in (1, 61):
            leaf.location.x = frame / 1000
            leaf.keyframe_insert("location", frame=frame)
    before = frame_time()
    api.grow(list(bpy.context.scene.objects))
    return {"before": before, "after": frame_time()}
