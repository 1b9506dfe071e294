"""Use the panel by mouse and keyboard. Leaves screenshots in the current folder."""

import importlib
import os
import shutil
import sys
import time
import traceback
from pathlib import Path

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d, region_2d_to_vector_3d
from mathutils import Euler

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "tools"))
import garden
import studio

api = importlib.import_module("bl_ext.user_default.growth.api")
watching = importlib.import_module("bl_ext.user_default.growth.ui.watching")
# Pixels right of and below the sidebar's top left corner. The sections open one at a time.
GROW, YOUNG_PLANT, PARTS, SKELETON = (160, 56), (100, 370), (100, 474), (100, 499)
GIRTH, SHOW_GRADIENT = (160, 447), (160, 553)
SHOW_PARTS, PETAL, START_HERE, CLEAR_FIRST = (160, 504), (212, 557), (130, 644), (243, 712)


def view():
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    return window, area, next(region for region in area.regions if region.type == "UI")


def press(key, x=400, y=500, **modifiers):
    for kind, value in (("MOUSEMOVE", "NOTHING"), (key, "PRESS"), (key, "RELEASE")):
        view()[0].event_simulate(kind, value, x=x, y=y, **modifiers)
        yield


def click(button, **modifiers):
    sidebar = view()[2]
    yield from press(
        "LEFTMOUSE", sidebar.x + button[0], sidebar.y + sidebar.height - button[1], **modifiers
    )
    yield


def finished():
    deadline = time.monotonic() + 60
    while waiting := view()[0].modal_operators.keys():
        assert time.monotonic() < deadline, waiting
        yield


def click_highest_on(name):
    """Click the highest face of an object that is in plain sight, and give the place."""
    area, obj = view()[1], bpy.data.objects[name]
    region = next(region for region in area.regions if region.type == "WINDOW")
    eye = region.data.view_matrix.inverted().translation
    graph = bpy.context.evaluated_depsgraph_get()
    for face in sorted(obj.data.polygons, key=lambda face: -face.center.z):
        x, y = map(round, location_3d_to_region_2d(region, region.data, face.center))
        ray = region_2d_to_vector_3d(region, region.data, (x, y))
        _, place, _, _, hit, _ = bpy.context.scene.ray_cast(graph, eye, ray)
        if hit == obj:
            yield from press("LEFTMOUSE", region.x + x, region.y + y)
            yield from finished()
            return place
    raise AssertionError(f"{name} is out of sight")


def shoot(name):
    yield
    yield
    shutil.copy("Xvfb_screen0", f"{name}.xwd")


def shown_area():
    wood = bpy.data.objects["Ivy bark"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return sum(face.area for face in wood.data.polygons)


def set_up():
    bpy.data.batch_remove(list(bpy.data.objects))
    for obj in studio.plant(garden.ivy(), "Ivy"):
        obj.select_set(True)
    bpy.context.view_layer.objects.active = bpy.data.objects["Ivy bark"]
    bpy.context.scene.frame_current = 150
    space = view()[1].spaces.active
    space.show_region_ui, camera = True, space.region_3d
    # Drawing is in software, and these take most of its time.
    space.overlay.show_overlays, bpy.context.preferences.system.viewport_aa = False, "OFF"
    camera.view_location, camera.view_distance = (0.3, 0, 1.3), 4
    camera.view_rotation = Euler((1.57, 0, 0)).to_quaternion()
    yield
    yield
    view()[2].active_panel_category = "Growth"
    view()[2].tag_redraw()
    with bpy.context.temp_override(window=view()[0]):
        bpy.ops.ed.undo_push(message="ivy")
    yield
    yield


def grow_change_and_undo():
    whole = shown_area()
    yield from click(GROW)
    yield from finished()
    yield from shoot("panel")
    assert api.status() is api.Status.GROWING
    grown, count = shown_area(), len(bpy.data.objects)
    assert 0.2 * whole < grown < 0.95 * whole

    yield from click(YOUNG_PLANT)
    yield from click(GIRTH, ctrl=True)
    for key, letter in (("PERIOD", "."), ("NINE", "9"), ("RET", "")):
        view()[0].event_simulate(key, "PRESS", **({"unicode": letter} if letter else {}))
        yield
    assert abs(api.get_settings()["girth"] - 0.9) < 1e-6
    assert shown_area() < 0.8 * grown
    yield from click(YOUNG_PLANT)

    for wanted, keys in ((grown, {}), (whole, {}), (grown, {"shift": True})):
        yield from press("Z", ctrl=True, **keys)
        assert abs(shown_area() - wanted) < 1e-3
        assert (api.status() is None) == (wanted == whole)
    assert len(bpy.data.objects) == count


def show_overlays():
    for section, switch, name in (
        (SKELETON, SHOW_GRADIENT, "gradient"),
        (PARTS, SHOW_PARTS, "parts"),
    ):
        yield from click(section)
        yield from click(switch)
        yield from shoot(name)
        assert api.get_settings()[f"show_{name}"]
        yield from click(switch)
        yield from click(section)


def correct_a_part_and_a_root():
    plant = api.Plant(bpy.data.objects["Ivy leaf"])
    found = plant.parts
    bpy.context.scene.frame_set(250)
    yield from click(PARTS)
    yield from click(PETAL)
    yield from click_highest_on("Ivy leaf")
    assert plant.parts == found | {"leaf": found["leaf"] - 1, "petal": 1}

    yield from click(START_HERE)
    place = yield from click_highest_on("Ivy bark")
    bpy.context.scene.frame_set(8)
    wood = bpy.data.objects["Ivy bark"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    assert min((face.center - place).length for face in wood.polygons if face.area > 1e-7) < 0.1
    assert len(api.get_marks()) == 2

    yield from click(CLEAR_FIRST)
    yield from finished()
    assert [mark.what for mark in api.get_marks()] == ["ROOT"]
    assert plant.parts["petal"] == 0


def cancel_and_bake():
    bpy.context.scene.frame_set(150)
    for cancel in (True, False):
        with bpy.context.temp_override(window=view()[0], area=view()[1]):
            assert bpy.ops.growth.bake_shape_keys("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
        if cancel:
            yield from press("ESC")
        yield from finished()
        assert (bpy.data.objects["Ivy bark"].data.shape_keys is None) == cancel
        assert bpy.context.scene.frame_current == 150
    assert api.status() is api.Status.BAKED


def draw_every_section_and_a_field():
    api.remove_shape_keys()
    api.configure(detail=2, style="DEVELOP")
    for name in ("look", "timing", "clocks", "wind", "by_name", "skeleton", "field", "export"):
        section = getattr(bpy.types, f"GROWTH_PT_{name}")
        bpy.utils.unregister_class(section)
        section.bl_options, section.bl_idname = set(), f"GROWTH_PT_open_{name}"
        bpy.utils.register_class(section)
    bpy.context.preferences.view.ui_scale = 0.5
    yield from shoot("sections")
    field = api.scatter(studio.plant(garden.grass(), "Grass"), studio.ground(2), count=20)
    bpy.context.view_layer.objects.active = field.object
    view()[1].tag_redraw()
    yield from shoot("field")


def until(condition):
    for _ in range(200):
        if condition():
            return
        yield
    raise AssertionError("the window never caught up")


def follow_edits_with_no_panel_open():
    field, ivy = api.Scattered(bpy.context.object), bpy.data.objects["Ivy bark"]
    ground = field.ground
    api.configure(ivy, detail=1)
    view()[1].spaces.active.show_region_ui = False
    ramp = bpy.data.materials["Bark"].node_tree.nodes["Color Ramp"].color_ramp
    ramp.elements[0].color = (0, 0, 1, 1)
    ground.location.z = 0.5
    assert api.status(ivy) is api.Status.MATERIAL_CHANGED
    yield from until(lambda: api.status(ivy) is api.Status.GROWING)
    assert api.status(field) is api.Status.GROWING
    yield from until(lambda: not bpy.app.timers.is_registered(watching._settle))
    view()[1].spaces.active.show_region_ui = True
    bpy.data.objects.remove(ground)
    yield from until(lambda: not bpy.app.timers.is_registered(watching._settle))
    yield from shoot("no_ground")


def follow_edits_between_renders():
    """A render in the window has a thread, and a window that the mouse never enters."""
    scene, ivy = bpy.context.scene, bpy.data.objects["Ivy bark"]
    bpy.ops.object.camera_add()
    scene.camera, scene.render.engine, scene.cycles.samples = bpy.context.object, "CYCLES", 1
    scene.render.resolution_percentage, scene.cycles.use_denoising = 2, False
    first = bpy.data.materials["Bark"].node_tree.nodes["Color Ramp"].color_ramp.elements[0]
    rendered = []

    def note(*_):
        copy = bpy.data.materials["Bark Growing"].node_tree.nodes["Color Ramp"]
        rendered.append(tuple(copy.color_ramp.elements[0].color))
        time.sleep(0.5)

    bpy.app.handlers.render_pre.append(note)
    first.color = (0, 1, 0, 1)
    with bpy.context.temp_override(window=view()[0]):
        bpy.ops.render.render("INVOKE_DEFAULT")
    yield from until(lambda: rendered and not bpy.app.is_job_running("RENDER"))
    assert rendered == [(0, 1, 0, 1)]
    first.color = (1, 0, 0, 1)
    assert api.status(ivy) is api.Status.MATERIAL_CHANGED
    yield from until(lambda: api.status(ivy) is api.Status.GROWING)


def session():
    yield from set_up()
    yield from grow_change_and_undo()
    yield from show_overlays()
    yield from correct_a_part_and_a_root()
    yield from cancel_and_bake()
    yield from draw_every_section_and_a_field()
    yield from follow_edits_with_no_panel_open()
    yield from follow_edits_between_renders()


def step(steps=session()):  # noqa: B008
    try:
        next(steps)
        return 0.05
    except StopIteration:
        print("session passed", flush=True)
    except Exception:
        traceback.print_exc()
        shutil.copy("Xvfb_screen0", "failure.xwd")
    os._exit(0)


bpy.app.timers.register(step, first_interval=1, persistent=True)
