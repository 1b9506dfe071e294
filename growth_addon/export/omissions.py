"""Warnings of what changes in Blender and not in a rig or an export."""

from __future__ import annotations

import zlib
from pathlib import Path
from typing import Any

import numpy as np
from mathutils import Matrix

from ..core.geometry.arrays import Floats
from ..scene.binding import dressing, live, rendered_look
from ..scene.blender import attributes, current, versions
from ..scene.blender.changes import temporarily
from ..scene.fields import handle
from ..scene.fields.handle import Scattered
from ..scene.playback.materials import live_links, nodes_of
from ..scene.reading import inner_objects
from ..scene.reading.finishes import upstream
from ..scene.stand_ins import hiding, schedules, views
from ..scene.store import controls, stack, timelines
from ..scene.store.plants import Plant
from ..scene.store.schema import CONTROLS, Output, is_own_attribute
from ..settings import CLOCKS, Values
from .sampling import growth_frames
from .surfaces import base_colours

# Shares of a span on which other motion is looked for. They are unevenly spaced, so that they do
# not all fall in step with a cycle.
_LOOKS = np.linspace(0, 1, 5) ** 1.3
_MOST_KEYS = 8  # frames with keys that are looked at too
_STILL = 1e-5  # of an object's size
_MOST_NAMED = 3
_COMPUTED = ("VALTORGB", "OBJECT_INFO", "PARTICLE_INFO", "NEW_GEOMETRY")  # types of shader node


def dropped_motion(
    plant: Plant, values: Values, keyed_controls: bool, carried: bool = False
) -> list[str]:
    """Warnings of what moves in Blender beside growth and wind. Needs `live.play`.

    A copy that is `carried` by the lead lacks only what moves against that.
    """
    hosts, modifier = list(plant.hosts), stack.modifier_of(plant.lead)
    warnings: list[str] = []
    labels = [
        setting.label
        for name, setting in CONTROLS.items()
        if name not in controls.timed_paths(modifier)
    ]
    clocks = (name for name in CLOCKS if not timelines.is_straight(modifier, name))
    bent = [n for n in (CONTROLS[name].label for name in clocks) if controls.is_keyed(modifier, n)]
    if keyed_controls and bent:
        warnings.append(f"Only the first and the last key on {', '.join(bent)} are exported.")
    if keyed_controls and (keyed := [n for n in labels if controls.is_keyed(modifier, n)]):
        warnings.append(_of_keys(keyed, "this frame"))
    with temporarily() as looking:
        if doubtful := [
            o for o in hosts if stack.deforms(o) or stack.mover(o) or stack.split(o)[1]
        ]:
            live.set_output(looking, doubtful, Output.AT_REST)
        moving = _moving(doubtful, growth_frames(values), plant.lead if carried else None)
    if moving:
        modifiers = (m for obj in moving for side in stack.split(obj) for m in side)
        kinds = {modifier.type.replace("_", " ").title() for modifier in modifiers}
        warnings.append(
            f"The motion that {' or '.join(sorted(kinds)) or 'keys'} give{'s' * (len(kinds) > 0)} "
            f"to {_names(moving)} is not exported. Export morph targets to keep it."
        )
    return warnings


def dropped_surfaces(hosts: list[Any], values: Values) -> list[str]:
    if not any(_may_change_its_surface(obj) or inner_objects.with_own_looks(obj) for obj in hosts):
        return []
    with temporarily() as looking:
        live.play(looking, hosts)
        return rendered_look.left_out(hosts) + changing_surfaces(hosts, values)


def _may_change_its_surface(host: Any) -> bool:
    before = (modifier for obj in views.shown_by(host) for modifier in stack.split(obj)[0])
    return any(modifier.type not in stack.DEFORMERS for modifier in before)


def changing_surfaces(hosts: list[Any], values: Values) -> list[str]:
    """A warning of UVs, colours and the like that modifiers animate. Needs `live.play`."""
    doubtful, seen = list(filter(_may_change_its_surface, hosts)), dict[Any, set[int]]()
    (first, last), scene = growth_frames(values), current.scene()
    frames = {first, (2 * first + last) // 3, last, scene.frame_start, scene.frame_end}
    with temporarily() as looking:
        looking.keep_frame()
        for frame in frames if doubtful else ():
            for obj in live.evaluated(doubtful, frame):
                mesh = live.mesh_of(obj)
                for name in (each.name for each in mesh.attributes if _is_surface_layer(each)):
                    checksum = zlib.crc32(attributes.read(mesh, name).tobytes())
                    seen.setdefault((obj.name, name), set()).add(checksum)
    return [
        f'"{layer}" changes over time on "{name}", and the copy has it as it is when growth ends.'
        for (name, layer), checksums in seen.items()
        if len(checksums) > 1
    ][:_MOST_NAMED]


def _is_surface_layer(layer: Any) -> bool:
    blenders = layer.name.startswith(".") or layer.name in ("position", "custom_normal")
    return not (blenders or is_own_attribute(layer.name)) and layer.data_type in attributes.LAYOUTS


def dropped_visibility(plant: Plant) -> list[str]:
    switched = list(filter(schedules.of, plant.members))
    said = f"What switches {_names(switched)} on and off in renders is not exported"
    return [f"{said}, only what shows when growth ends."] * bool(switched)


def dropped_shading(plant: Plant, path: Path) -> list[str]:
    def is_animated(material: Any) -> bool:
        groups = (getattr(node, "node_tree", None) for node in nodes_of(material.node_tree))
        return any(map(versions.all_curves, filter(None, (material, material.node_tree, *groups))))

    worn = dict.fromkeys(each for obj in plant.hosts for each in dressing.worn_by(obj) if each)
    keyed = list(filter(is_animated, worn))
    warnings = [_of_keys([_names(keyed)], "one frame")] * bool(keyed)
    images = (getattr(node, "image", None) for each in worn for node in nodes_of(each.node_tree))
    made = [each for each in worn if any(map(_is_procedural, nodes_of(each.node_tree)))]
    if made:
        warnings.append(
            f"The procedural textures and colours of {_names(made)} are not exported. Bake them."
        )
    if mixed := [each for each in worn if each not in made and _edits_colour(each, path)]:
        warnings.append(
            f"What nodes do to the base colour of {_names(mixed)} is not exported. Bake it."
        )
    # Blender's FBX writer copies an image's file, where its glTF writer takes the pixels.
    unsaved = list(dict.fromkeys(each for each in images if each and each.is_dirty))
    if unsaved and path.suffix.lower() == ".fbx":
        warnings.append(f"Paint on {_names(unsaved)} is not exported until you save or pack it.")
    return warnings


def _is_procedural(node: Any) -> bool:
    """Whether it makes a pattern that no model file can hold."""
    flat_image = node.type == "TEX_IMAGE" and node.projection == "FLAT"
    makes = node.type.startswith("TEX_") and node.type != "TEX_COORD" and not flat_image
    makes |= getattr(node, "from_instancer", False)
    return (
        (makes or node.type in _COMPUTED) and not node.mute and any(map(live_links, node.outputs))
    )


def _edits_colour(material: Any, path: Path) -> bool:
    """FBX holds an image. A glTF file may also multiply that by a colour and by vertex paint."""

    def is_held(node: Any) -> bool:
        multiplies = getattr(node, "blend_type", "") == "MULTIPLY"
        in_gltf = multiplies or node.type in ("RGB", "VERTEX_COLOR", "ATTRIBUTE")
        passes = node.mute or node.type in ("TEX_IMAGE", "REROUTE")
        return passes or (in_gltf and path.suffix.lower() == ".glb")

    return not all(is_held(node) for each in base_colours(material) for node in upstream(each))


def dropped_of_field(field: Scattered) -> list[str]:
    values, when = handle.settings_of(field), "the last frame of growth"
    labels = (setting.label for name, setting in handle.LIVE.items() if name != "progress")
    keyed = [n for n in labels if (m := field.modifier_with(n)) and controls.is_keyed(m, n)]
    warnings = [_of_keys(keyed, when)] * bool(keyed)
    added = [m.name for m in field.object.modifiers if m.show_render and not stack.role_of(m)]
    warnings += [f'What "{name}" does to the field is not exported.' for name in added]
    with temporarily() as looking:
        hiding.reveal(looking, ground := [field.ground])
        if _moving(ground, (values["frame_start"], values["frame_end"])):
            warnings.append(
                f"The motion of {_names(ground)} is not exported, only its shape on {when}."
            )
    return warnings


def _of_keys(labels: list[str], when: str) -> str:
    return f"The keys on {', '.join(labels)} are not exported, only the value on {when}."


def _names(objects: list[Any]) -> str:
    return ", ".join(f'"{obj.name}"' for obj in objects[:_MOST_NAMED])


def _moving(objects: list[Any], growing: tuple[int, int], against: Any = None) -> list[Any]:
    """During the growth, or anywhere else in the scene's frames."""
    scene, moving, firsts = current.scene(), dict[Any, None](), dict[Any, Floats]()
    with temporarily() as looking:
        looking.keep_frame()
        for frame in _telling_frames(objects, growing) if objects else ():
            scene.frame_set(frame)
            place = live.evaluated([against])[0].matrix_world if against else Matrix()
            for obj in objects if place.determinant() else ():
                points = live.points([obj], np.array(place.inverted()))
                start = firsts.setdefault(obj, points)
                if start.shape != points.shape or _differ(start, points):
                    moving[obj] = None
            if len(moving) == len(objects):
                break
    return list(moving)


def _differ(before: Floats, after: Floats) -> bool:
    return bool(before.size and np.abs(after - before).max() > _STILL * np.ptp(before))


def _telling_frames(objects: list[Any], growing: tuple[int, int]) -> list[int]:
    scene = current.scene()
    spans = (growing, (scene.frame_start, scene.frame_end))
    even = [first + (last - first) * share for first, last in spans for share in _LOOKS]
    owners = (
        o for obj in objects for o in (obj, stack.mover(obj), getattr(obj.data, "shape_keys", 0))
    )
    curves = (curve for owner in filter(None, owners) for curve in versions.all_curves(owner))
    keys = {key.co.x for curve in curves for key in curve.keyframe_points}
    keyed = sorted(frame for frame in keys if min(even) < frame < max(even))
    return sorted(set(map(round, even + keyed[:: len(keyed) // _MOST_KEYS + 1])))
