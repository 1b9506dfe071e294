import gc

import bpy
import pytest

import awkward
import growth_addon
import objects
import shapes
from growth_addon.core.geometry import cells
from growth_addon.core.motion import bones
from growth_addon.export.engines import encoding
from growth_addon.scene.blender import changes
from growth_addon.scene.fields import poses
from growth_addon.scene.playback import groups
from growth_addon.scene.steps import growing
from growth_addon.ui import watching
from looking import LAST, select
from shared_groups import SharedGroups, is_edited
from shared_plants import SharedPlants


@pytest.fixture(scope="session")
def shared_groups(tmp_path_factory):
    return SharedGroups(tmp_path_factory.mktemp("groups"))


@pytest.fixture(scope="session")
def shortcuts(shared_groups):
    """Functions that spare a test the work that an earlier one did, and where each goes."""
    plants = SharedPlants()
    return [
        (groups, "ensure", shared_groups.ensure),
        (groups, "around", shared_groups.around),
        (groups, "_is_edited", is_edited),
        (changes, "_remove", shared_groups.remove),
        (growing, "read_planting", plants.analyse),
        (growing, "bind_planting", plants.bind),
        (bones, "choose_bones", plants.choose_bones),
    ]


@pytest.fixture(scope="session")
def empty_file(tmp_path_factory, shared_groups):
    """It opens in half the time that Blender takes to empty its own startup file."""
    objects.empty_scene()
    shared_groups.empty_all_but_groups()  # so that a test has the same scene by either way
    path = str(tmp_path_factory.mktemp("empty") / "empty.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path, copy=True, compress=False)
    gc.freeze()  # what pytest has collected lasts the whole run, and need not be searched again
    return path


@pytest.fixture(scope="module")
def enabled():
    growth_addon.register()
    yield
    growth_addon.unregister()


@pytest.fixture(autouse=True)
def scene(request, monkeypatch, shortcuts, shared_groups, empty_file, enabled):
    """An empty scene, with the add-on enabled."""
    afresh = request.node.get_closest_marker("afresh")
    if not afresh:
        for module, name, shortcut in shortcuts:
            monkeypatch.setattr(module, name, shortcut)
    if afresh or not shared_groups.empty_all_but_groups():
        bpy.ops.wm.read_homefile(filepath=empty_file)
    bpy.context.scene.frame_end = LAST
    watching.forget()
    changes.notices.clear()
    changes.told.clear()
    return bpy.context.scene


@pytest.fixture
def brief(scene):
    """A scene of nine frames, since a bake plays every frame that there is."""
    scene.frame_end = 9


@pytest.fixture
def coarse(monkeypatch):
    """Even a pole is traced in thousands of cells, and many tests are not about its skeleton."""
    monkeypatch.setattr(cells, "_FEWEST_CELLS", 2000)


@pytest.fixture
def few_poses(monkeypatch):
    """Each pose of a field or a shader takes an evaluation, and many tests are not about motion."""
    monkeypatch.setattr(poses, "_FEWEST", 6)
    monkeypatch.setattr(poses, "_MOST", 6)
    monkeypatch.setattr(encoding, "_FEWEST_MOMENTS", 6)
    monkeypatch.setattr(encoding, "_MOST_MOMENTS", 6)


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


@pytest.fixture
def twig(pole):
    """A branch of the pole, in an object of its own."""
    obj = objects.add(shapes.tube(shapes.rod((0, 0, 0), (1, 0, 1.8), 0.2)), "twig")
    obj.location.z = 2
    return obj
