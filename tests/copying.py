"""The ways in which another object comes to show a plant."""

import numpy as np

import objects
import shapes
from growth_addon import api
from looking import LAST
from shading import picture


def as_it_is(plant):
    pass


def in_a_field(plant):
    ground = objects.add(shapes.sheet(1).moved(scale=1e-4))
    api.scatter(plant, ground, count=1, turn=0, size_min=1, size_max=1)
    for obj in (ground, *plant.players):
        obj.hide_render = True


def as_baked_copy(plant):
    for obj in plant.players:
        obj.data.use_fake_user, other = False, objects.link("sharer", obj.data)
        other.hide_render = True
    api.bake_shape_keys(api.bind(plant), max_keys=3)


COPYING = [in_a_field, as_baked_copy, lambda plant: api.make_rig(plant, max_bones=4)]


def grown(*objects_):
    return api.grow(list(objects_), frame_end=9)


def is_like(wanted):
    return np.abs(picture(LAST) - wanted).max(axis=2).mean() < 0.002
