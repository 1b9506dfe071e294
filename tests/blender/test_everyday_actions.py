"""Random runs of what artists do to a grown plant."""

import os
from contextlib import suppress

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

import objects
import shapes
from growth_addon import api
from growth_addon.scene.blender import attributes, versions
from growth_addon.scene.store import records, schema, stack
from growth_addon.scene.store.plants import plants_of
from looking import FIRST, LAST, same_shape, select, snapshot, triangles
from shading import ramped
from truth import area

pytestmark = pytest.mark.usefixtures("coarse", "few_poses")

STEPS = 9


def users_objects():
    """A recording takes over their custom properties, and is none of them."""
    own = (obj for obj in bpy.context.scene.objects if "mine" in obj and not records.role(obj))
    return sorted(own, key=lambda obj: obj["mine"])


def made_by_the_user():
    """All that the actions below can make, by each object's own number."""
    found = {}
    for obj in users_objects():
        modifier, mesh = stack.modifier_of(obj), obj.data
        growth = modifier.path_from_id() if modifier else "nothing"
        curves = [c for c in versions.all_curves(obj) if len(c.keyframe_points) and not c.driver]
        keys = {c.data_path: [tuple(key.co) for key in c.keyframe_points] for c in curves}
        found[obj["mine"]] = {
            "progress": [value for path, value in keys.items() if path.startswith(growth)],
            "keys": {path: value for path, value in keys.items() if not path.startswith(growth)},
            "points": attributes.positions(mesh).tobytes(),
            "paint": [attributes.read(mesh, c.name).tobytes() for c in mesh.color_attributes],
            "groups": obj.vertex_groups.keys(),
            "modifiers": [m.type for m in obj.modifiers if not stack.role_of(m)],
            "place": np.round(obj.matrix_basis, 4).tolist(),
        }
    return found


def ungrown():
    own = [m for obj in bpy.data.objects for m in obj.modifiers if stack.role_of(m)]
    for modifier in own:
        modifier.show_viewport = False
    finished = triangles(LAST)
    for modifier in own:
        modifier.show_viewport = True
    return finished


class Artist:
    def __init__(self, seed, folder):
        self.random, self.folder, self.count = np.random.default_rng(seed), folder, 0

    def own(self, obj):
        self.count += 1
        obj["mine"] = self.count
        return obj

    def pick(self):
        select(obj := users_objects()[self.random.integers(len(users_objects()))])
        return obj

    def plant(self):
        select(*plants_of([self.pick()])[0].players)

    def paint(self):
        obj = self.pick()
        colours = self.random.random((len(obj.data.vertices), 4))
        attributes.write(obj.data, f"paint {self.count}", colours, "FLOAT_COLOR")
        obj.vertex_groups.new().add([0, 1], 0.5, "REPLACE")

    def key(self):
        self.pick().keyframe_insert("location", frame=int(self.random.integers(60)))

    def key_progress(self):
        self.plant()
        lead = bpy.context.object
        if api.status() is api.Status.GROWING:
            api.configure(progress=0.8)
            path = versions.input_path(stack.modifier_of(lead), "Progress")
            lead.keyframe_insert(path, frame=int(self.random.integers(20, 50)))
            api.animate()

    def duplicate(self):
        self.plant()
        bpy.ops.object.duplicate()
        for obj in bpy.context.view_layer.objects.selected:
            self.own(obj).delta_location.x += 7

    def apply_transform(self):
        self.pick().scale *= 1.2
        bpy.ops.object.transform_apply(location=False)

    def add_modifier(self):
        self.pick().modifiers.new("mine", self.random.choice(["SOLIDIFY", "MIRROR", "SMOOTH"]))

    def join(self):
        self.plant()
        if len(bpy.context.view_layer.objects.selected) > 1:
            bpy.ops.object.join()

    def rename(self):
        self.pick().name = f'"{self.random.integers(1000)}" ]'

    def save_and_reload(self):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "work.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(self.folder / "work.blend"))

    def bind(self):
        select(*users_objects())
        bpy.ops.growth.bind()

    def grow(self):
        self.plant()
        bpy.ops.growth.grow()

    def undo(self):
        bpy.ops.ed.undo_push(message="before")
        self.grow()
        bpy.ops.ed.undo_push(message="grown")
        bpy.ops.ed.undo()


EDITS = ["paint", "key", "key_progress", "duplicate", "apply_transform", "add_modifier", "join"]
HARMLESS = ["rename", "save_and_reload", "bind", "grow", "undo"]


@pytest.mark.parametrize("seed", range(8))
def test_no_run_of_actions_loses_work_or_hides_a_wrong_picture(tmp_path, seed):
    artist, limbs = Artist(seed, tmp_path), shapes.tree_limbs(seed, levels=1, rings=5)
    parts = [shapes.tubes(limbs, 5), *(shapes.leaves(limbs[1:], 2, 0.4, n) for n in range(3))]
    api.grow([artist.own(objects.add(part)) for part in parts], detail=0.3)
    for name in artist.random.choice(EDITS + HARMLESS, STEPS):
        before = made_by_the_user()
        getattr(artist, name)()
        assert name in EDITS or made_by_the_user() == before, name
        if all(api.status(obj) is api.Status.GROWING for obj in users_objects()):
            finished = ungrown()
            assert same_shape(triangles(LAST), finished), name
            assert area(triangles(FIRST)) < 1e-6 * area(finished), name
        else:
            assert name != "bind"
    finished, before = ungrown(), made_by_the_user()
    api.remove(users_objects())
    assert made_by_the_user() == {key: made | {"progress": []} for key, made in before.items()}
    assert same_shape(triangles(FIRST), finished)
    assert set(bpy.context.scene.objects) == set(users_objects())
    assert not [obj for obj in users_objects() if schema.RECORD in obj]
    assert not snapshot()["node_groups"]


class Director(Artist):
    """Also makes and edits fields, rigs, bakes and materials. A step may be refused."""

    def lead(self):
        return plants_of([self.pick()])[0].lead

    def fields(self):
        return [obj for obj in bpy.context.scene.objects if "Growth Field" in obj.modifiers]

    def scatter(self):
        if not self.fields():
            api.scatter(self.lead(), bpy.data.objects["ground"], count=4, duration=0.9)

    def edit_field(self):
        for field in self.fields():
            api.configure(field, count=int(self.random.integers(2, 7)))

    def move_ground(self):
        bpy.data.objects["ground"].location += Vector(self.random.normal(size=3))

    def rig(self):
        api.make_rig(self.lead(), **RECORDING)

    def bake(self):
        api.bake_shape_keys(self.lead(), **RECORDING)

    def unrig(self):
        api.remove_rig(self.lead())

    def paint_recording(self):
        for obj in set(api.Plant(self.lead()).players) - set(users_objects()):
            self.count += 1
            obj.data.color_attributes.new(f"work {self.count}", "BYTE_COLOR", "POINT")

    def delete_recording(self):
        unpainted = (o for o in api.Plant(self.lead()).players if not work_on(o))
        select(*set(unpainted) - set(users_objects()))
        bpy.ops.object.delete()

    def edit_material(self):
        material = self.pick().active_material
        colour = (*self.random.random(3), 1)
        material.node_tree.nodes["Color Ramp"].color_ramp.elements[0].color = colour

    def new_material(self):
        obj = self.pick()
        obj.data.materials.clear()
        ramped(obj)["Color Ramp"].color_ramp.elements[0].color = (*self.random.random(3), 1)

    def tint(self):
        api.configure(lead := self.lead(), tint=not api.get_settings(lead)["tint"])

    def set_control(self):
        versions.set_input(stack.modifier_of(self.lead()), "Girth", self.random.random() * 0.9)

    def unwrap(self):
        layers = self.pick().data.uv_layers
        uvs = (layers.get("UVMap") or layers.new()).uv
        uvs.foreach_set("vector", np.full(2 * len(uvs), self.random.random()))
        layers.id_data.update()

    def reshape(self):
        self.pick().data.transform(Matrix.Scale(1.05, 4), shape_keys=True)

    def delete_keys(self):
        self.pick().shape_key_clear()

    def add_modifier_and_bind(self):
        kind = self.random.choice(["TRIANGULATE", "SIMPLE_DEFORM"])
        self.pick().modifiers.new("mine", kind)
        self.bind()

    def bind(self):
        api.bind(self.lead())

    def settle(self):
        api.refresh()


RECORDING = {"max_bones": 3, "max_keys": 3}
MAKING = ["scatter", "rig", "bake"]
DIRECTING = [
    "edit_field", "move_ground", "unrig", "paint_recording", "delete_recording", "edit_material",
    "new_material", "tint", "set_control", "unwrap", "reshape", "bind", "settle", "rename",
    "save_and_reload", "delete_keys", "add_modifier_and_bind",
]  # fmt: skip
# After these, a fresh set-up would show what the last one did.
UNSEEN = ("paint_recording", "settle", "rename", "save_and_reload")
WELL = (api.Status.GROWING, api.Status.BAKED, api.Status.RIGGED)


def work_on(obj):
    return {each.name for each in getattr(obj.data, "color_attributes", ()) if "work" in each.name}


def picture():
    """Halfway: every face's place, and its UV, its colour and whether it is tinted, sorted."""
    shape, looks = triangles(5), []
    for item in bpy.context.evaluated_depsgraph_get().object_instances:
        shown = item.object
        if shown.type == "MESH" and shown.material_slots:
            for face in shown.data.polygons:
                nodes = shown.material_slots[face.material_index].material.original.node_tree.nodes
                layer = shown.data.uv_layers.get("UVMap")
                read = {getattr(node, "attribute_name", "") for node in nodes}
                colour = nodes["Color Ramp"].color_ramp.elements[0].color
                uv = layer.uv[face.loop_start].vector.x if layer else 0
                looks.append((*colour, uv, "growth_age" in read))
    return shape, sorted(looks)


def set_up_afresh(director):
    """Take away all that Growth made, and make it again with the same settings."""
    (plant,) = plants_of(users_objects())
    state, settings = api.status(plant), api.get_settings(plant)
    fields = [api.get_settings(field) for field in director.fields()]
    api.remove([plant.lead, *director.fields()])
    select(plant.lead)
    plant = api.grow(users_objects(), **settings)
    record = {api.Status.RIGGED: api.make_rig, api.Status.BAKED: api.bake_shape_keys}
    for field in fields:
        api.scatter(plant, bpy.data.objects["ground"], **field)
    if state in record:
        record[state](plant, **RECORDING)


@pytest.mark.parametrize("seed", range(9 if os.environ.get("GROWTH_THOROUGH") else 3))
def test_what_shows_is_what_a_fresh_set_up_would_show_or_the_status_says_why_not(tmp_path, seed):
    director, limbs = Director(seed, tmp_path), shapes.tree_limbs(seed, levels=1, rings=4)
    bpy.context.scene.frame_end = 9
    objects.add(shapes.sheet(1).moved(scale=9), "ground").hide_set(True)  # or it would be a support
    for part in (shapes.tubes(limbs, 4), shapes.leaves(limbs[1:], 3, 0.4)):
        ramped(director.own(objects.add(part)))
    api.grow(users_objects(), detail=0.3)
    steps = [*director.random.choice(DIRECTING, 7), "settle"]
    for place, name in ((0, MAKING[seed % 3]), (4, director.random.choice(MAKING))):
        steps.insert(place, name)
    work, fresh, due = set(), None, True
    for name in steps:
        with suppress(api.GrowthError):
            getattr(director, name)()
        kept = {each for obj in bpy.context.scene.objects for each in work_on(obj)}
        assert work <= kept, name
        work, due = kept, due or name not in UNSEEN
        if all(api.status(obj) in WELL for obj in (*users_objects(), *director.fields())):
            shape, looks = picture()
            if due:
                bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "before.blend"))
                set_up_afresh(director)
                fresh, due = picture(), False
                bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "before.blend"))
            assert same_shape(shape, fresh[0], 2e-3), (name, steps)
            assert looks == fresh[1], (name, steps)
    assert fresh


@pytest.mark.parametrize("lost", ["skeleton", "table", "Vertices"])
@pytest.mark.parametrize("bind", [False, True])
def test_a_pointer_that_undo_has_turned_on_its_owner_costs_nothing(pole, lost, bind):
    """Blender does this by the chance of memory addresses, so here it is done by hand."""
    pole.modifiers.new("mine", "MIRROR")
    finished = triangles(LAST)
    skeleton, record = api.grow().skeleton, pole[schema.RECORD]
    holder = record["helpers"] if lost == "Vertices" else record
    assert holder[lost]
    holder[lost] = pole
    assert (api.status(pole) is api.Status.GROWING) == (lost == "skeleton")
    assert api.Plant(pole).skeleton == skeleton
    if bind:
        api.bind(pole)
        assert api.status(pole) is api.Status.GROWING
        assert area(triangles(FIRST)) < 1e-6
    api.remove(pole)
    assert list(bpy.data.objects) == [pole]
    assert same_shape(triangles(FIRST), finished)


def test_remove_leaves_only_the_users_keys_on_a_duplicate(pole):
    api.grow()
    bpy.ops.object.duplicate()
    copy = bpy.context.object
    copy.keyframe_insert("location", index=0)
    api.remove(copy)
    assert [curve.data_path for curve in versions.all_curves(copy)] == ["location"]
    assert api.status(pole) is api.Status.GROWING
