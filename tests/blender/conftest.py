import bpy
import pytest

import awkward
import growth_addon
import objects
import shapes
from growth_addon.scene.blender.changes import temporarily
from growth_addon.scene.playback import groups
from growth_addon.scene.store import schema
from looking import READY_MADE, select


@pytest.fixture(scope="session")
def groups_file(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("groups") / "groups.blend")
    objects.empty_scene()
    with temporarily() as changes:
        growth = groups.ensure(changes, schema.Group.GROWTH)
        for group in bpy.data.node_groups:
            group[READY_MADE] = True
        bpy.data.libraries.write(path, {growth})
    return path


@pytest.fixture(autouse=True)
def scene(groups_file):
    """Building the Growth group takes a third of a usual test, so the scene starts with it."""
    objects.empty_scene()
    with bpy.data.libraries.load(groups_file) as (_, wanted):
        wanted.node_groups = [schema.Group.GROWTH.value]
    bpy.data.batch_remove(bpy.data.libraries)
    growth_addon.register()
    yield bpy.context.scene
    growth_addon.unregister()


@pytest.fixture
def tree():
    """A bare tree, selected."""
    select(obj := objects.add(awkward.TREE, "tree"))
    return obj


@pytest.fixture
def pole():
    """A straight stem 4 high and 0.2 thick, selected. Vertex 10 * i is on ring i of 41."""
    select(obj := objects.add(shapes.tube(shapes.rod((0, 0, 0), (0, 0, 4), 0.2, 41)), "pole"))
    return obj


@pytest.fixture
def leafy():
    """Wood and leaves, selected."""
    select(*(both := objects.leafy_tree(leaves=120, levels=2)))
    return both


@pytest.fixture
def crowd():
    """A stem with each of 40 leaves in an object of its own, selected."""
    limb = shapes.rod((0, 0, 0), (0, 0, 4), 0.1)
    made = [objects.add(shapes.tube(limb), "stem")]
    made += [objects.add(shapes.leaves([limb], 1, 0.6, seed), f"leaf {seed}") for seed in range(40)]
    select(*made)
    return made


@pytest.fixture
def throng():
    """So many leaf objects that most play through a view, selected."""
    limb = shapes.rod((0, 0, 0), (0, 0, 4), 0.1)
    made = [objects.add(shapes.tube(limb), "stem")]
    made += [
        objects.add(shapes.leaves([limb], 1, 0.6, seed), f"leaf {seed}") for seed in range(220)
    ]
    select(*made)
    return made
