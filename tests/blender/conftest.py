import bpy
import pytest

import awkward
import growth_addon
import objects
import shapes
from growth_addon.scene.playback import groups
from looking import select
from ready_made import ReadyMade


@pytest.fixture(scope="session")
def ready_made(tmp_path_factory):
    return ReadyMade(tmp_path_factory.mktemp("groups"))


@pytest.fixture(autouse=True)
def scene(request, monkeypatch, ready_made):
    """An empty scene, with the add-on enabled."""
    if not request.node.get_closest_marker("builds_groups"):
        monkeypatch.setattr(groups, "ensure", ready_made.ensure)
    objects.empty_scene()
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
