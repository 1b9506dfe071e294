"""The parts into which a plant is separated are still one plant, and its copies are not."""

import bpy
import pytest

import objects
import shapes
from growth_addon import api
from growth_addon.scene.store.plants import plants_of
from looking import LAST, same_shape, select, triangles

TREE = shapes.merged(
    [
        shapes.tube(shapes.rod((0, 0, 0), (0, 0, 4), 0.2)),
        shapes.tube(shapes.rod((0, 0, 2), (1.5, 0, 3.5), 0.08)),
        shapes.tube(shapes.rod((0, 0, 2.5), (-1.5, 0, 4), 0.08)),
    ]
)


def meshes():
    return [obj for obj in bpy.context.scene.objects if obj.type == "MESH"]


def separate(obj):
    select(obj)
    bpy.ops.mesh.separate(type="LOOSE")


def duplicate(obj):
    select(obj)
    bpy.ops.object.duplicate()
    bpy.context.object.location.x += 9
    return bpy.context.object


@pytest.mark.parametrize(
    ("again", "mirrored"), [(api.grow, False), (api.bind, False), (api.grow, True)]
)
def test_a_plant_separated_by_loose_parts_grows_as_one(again, mirrored):
    tree = objects.add(TREE)
    if mirrored:
        tree.modifiers.new("mirror", "MIRROR").use_axis = False, True, False
    api.grow(tree, youth=0.25, detail=0.4)
    finished = triangles(LAST)
    separate(tree)
    bpy.ops.object.select_all(action="SELECT")
    again()
    (plant,) = plants_of(meshes())
    assert len(plant.members) == 3
    assert plant.parts["root"] == 1
    assert api.status(plant) is api.Status.GROWING
    assert api.get_settings(plant)["youth"] == 0.25
    assert same_shape(triangles(LAST), finished)


def test_the_parts_of_another_member_than_the_lead_keep_the_plants_settings():
    both = [objects.add(TREE), objects.add(TREE.moved((5, 0, 0)))]
    lead = api.grow(both, youth=0.25, detail=0.4).lead
    separate(next(obj for obj in both if obj != lead))
    plant = api.grow(meshes()[::-1])
    assert plants_of(meshes()) == [plant]
    assert api.get_settings(plant)["youth"] == 0.25


def test_separated_copies_stay_apart():
    tree = api.grow(objects.add(TREE), detail=0.4).lead
    copies = [duplicate(tree)]
    copies.append(duplicate(copies[0]))
    separate(tree), separate(copies[0])
    api.grow(meshes())
    assert sorted(len(plant.members) for plant in plants_of(meshes())) == [1, 3, 3]


def test_copies_stay_apart_once_they_are_reshaped():
    tree = api.grow(objects.add(TREE), detail=0.4).lead
    for obj in (duplicate(tree), tree):
        select(obj)
        bpy.ops.object.transform_apply()
        obj.data.vertices.add(1)
    api.grow(meshes())
    assert len(plants_of(meshes())) == 2


def test_a_separated_plant_is_one_species_of_a_field():
    separate(api.grow(objects.add(TREE), detail=0.4).lead)
    parts = meshes()
    assert len(api.scatter(parts, objects.add(shapes.sheet(2)), count=3).poses) == 1
