"""Use the panel by mouse and keyboard. Leaves screenshots in the current folder."""

import importlib
import os
import shutil
import sys
import traceback
from pathlib import Path

import bpy

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "tools"))
import objects

api = importlib.import_module("bl_ext.user_default.growth.api")
# Pixels below the top of the sidebar.
GROW, GIRTH, SHOW_GRADIENT = 56, 272, 298


def view():
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    return window, area, next(region for region in area.regions if region.type == "UI")


def press(key, down=0, **modifiers):
    window, _, sidebar = view()
    place = {"x": sidebar.x + int(sidebar.width * 0.55), "y": sidebar.y + sidebar.height - down}
    place = place if down else {"x": 400, "y": 500}
    for kind, value in (("MOUSEMOVE", "NOTHING"), (key, "PRESS"), (key, "RELEASE")):
        window.event_simulate(kind, value, **place, **modifiers)
        yield


def shoot(name):
    yield
    yield
    shutil.copy("Xvfb_screen0", f"{name}.xwd")


def shown_area():
    wood = bpy.data.objects["Wood"].evaluated_get(bpy.context.evaluated_depsgraph_get())
    return sum(face.area for face in wood.data.polygons)


def session():
    bpy.data.batch_remove(list(bpy.data.objects))
    for obj in objects.leafy_tree(leaves=900):
        obj.select_set(True)
    bpy.context.view_layer.objects.active = bpy.data.objects["Wood"]
    bpy.context.scene.frame_current = 150
    space = view()[1].spaces.active
    space.show_region_ui, space.region_3d.view_location, space.region_3d.view_distance = (
        True,
        (0, 0, 3),
        14,
    )
    yield
    yield
    view()[2].active_panel_category = "Growth"
    view()[2].tag_redraw()
    with bpy.context.temp_override(window=view()[0]):
        bpy.ops.ed.undo_push(message="tree")
    yield
    yield
    whole = shown_area()

    yield from press("LEFTMOUSE", GROW)
    yield from shoot("panel")
    assert api.status() is api.Status.GROWING
    grown = shown_area()
    assert 0.2 * whole < grown < 0.95 * whole

    yield from press("LEFTMOUSE", GIRTH, ctrl=True)
    for key, letter in (("PERIOD", "."), ("NINE", "9"), ("RET", "")):
        view()[0].event_simulate(key, "PRESS", **({"unicode": letter} if letter else {}))
        yield
    assert abs(api.get_settings()["girth"] - 0.9) < 1e-6
    assert shown_area() < 0.8 * grown

    for wanted, keys in ((grown, {}), (whole, {}), (grown, {"shift": True})):
        yield from press("Z", ctrl=True, **keys)
        assert abs(shown_area() - wanted) < 1e-3
        assert (api.status() is None) == (wanted == whole)
    assert len(bpy.data.objects) == 5

    yield from press("LEFTMOUSE", SHOW_GRADIENT)
    yield from shoot("gradient")
    assert api.get_settings()["show_gradient"]
    yield from press("LEFTMOUSE", SHOW_GRADIENT)

    for cancel in (True, False):
        with bpy.context.temp_override(window=view()[0], area=view()[1]):
            assert bpy.ops.growth.bake_shape_keys("INVOKE_DEFAULT") == {"RUNNING_MODAL"}
        if cancel:
            yield from press("ESC")
        while view()[0].modal_operators:
            yield
        assert (bpy.data.objects["Wood"].data.shape_keys is None) == cancel
        assert bpy.context.scene.frame_current == 150
    assert api.status() is api.Status.BAKED

    api.remove_shape_keys()
    api.configure(detail=2)
    for name in ("roots", "skeleton", "timing", "leaves", "export"):
        section = getattr(bpy.types, f"GROWTH_PT_{name}")
        bpy.utils.unregister_class(section)
        section.bl_options, section.bl_idname = set(), f"GROWTH_PT_open_{name}"
        bpy.utils.register_class(section)
    bpy.context.preferences.view.ui_scale = 0.6
    yield
    yield from shoot("sections")


def step(steps=session()):  # noqa: B008
    try:
        next(steps)
        return 0.1
    except StopIteration:
        print("session passed", flush=True)
    except Exception:
        traceback.print_exc()
    os._exit(0)


bpy.app.timers.register(step, first_interval=1, persistent=True)
