"""Export a static mesh with growth data, beside a shader for a game engine."""

from __future__ import annotations

import base64
import html
import json
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

import bpy
import numpy as np

from ..core.geometry.arrays import Floats
from ..errors import GrowthError
from ..scene.blender import attributes
from ..scene.blender.changes import Changes, temporarily
from ..scene.playback import live
from ..settings import Values
from ..work import Work
from . import engine_data
from .files import finished_copy, write_model, write_picture
from .staging import Draft

_SHADERS = Path(__file__).parent / "shaders"
_MOST_UV_SETS = 8
_FIRST_FREE_SET = 2  # the second set is the lightmap's


@dataclass(frozen=True)
class Engine:
    axes: tuple[tuple[float, ...], ...]  # takes a Blender vector to the engine's axes and units
    flips_v: bool  # whether the engine's importer undoes glTF's 1 - v
    files: dict[str, str]  # what follows the model's name, and the template for it


_Y_UP = ((1, 0, 0), (0, 0, 1), (0, -1, 0))
ENGINES = {
    "godot": Engine(_Y_UP, False, {
        ".growth.gdshader": "godot.gdshader",
        ".growth.gd": "godot_plant.gd",
        ".growth_import.gd": "godot_import.gd",
        ".glb.import": "godot_model.import",
        ".growth.png.import": "godot_table.import",
    }),
    "three": Engine(_Y_UP, False, {".growth.js": "three.js", ".html": "three.html"}),
    "unity": Engine(((-1, 0, 0), (0, 0, 1), (0, -1, 0)), True, {
        ".growth.hlsl": "growth.hlsl", ".growth.txt": "unity.txt",
    }),
    "unreal": Engine(((100, 0, 0), (0, -100, 0), (0, 0, 100)), False, {
        ".growth.hlsl": "growth.hlsl", ".growth.txt": "unreal.txt",
    }),
}  # fmt: skip


def export_for_engine(
    players: list[Any], path: Path, name: str, values: Values, stage: Draft
) -> Work[tuple[list[Path], list[str]]]:
    """Gives the files and the warnings."""
    engine, axes = ENGINES[name], np.array(ENGINES[name].axes, float)
    with temporarily() as changes:
        live.play(changes, players)
        copy, into = finished_copy(changes, players)
        _fill_empty_slots(changes, copy.data)
        yield 0.2
        table = engine_data.timed_table(players, into)
        data = engine_data.vertex_data(copy.data)
        first_set, dropped = _make_room(copy.data, players[0].name)
        corners = attributes.read(copy.data, ".corner_vert")
        for index, pair in enumerate((data[:, :2], data[:, 2:])):
            stored = pair if engine.flips_v else pair * (1, -1) + (0, 1)
            _add_uv_set(copy.data, f"growth_{index}", stored[corners])
        yield 0.4
        write_model([copy], stage(path), None)
        picture = stage(path.with_name(f"{path.stem}.growth.png"))
        write_picture(engine_data.table_texels(table, values, axes)[::-1] / 255, picture)
    yield 0.9
    fields = {name: f"{values[name]:.4f}" for name in ("tip_length", "tip_shape", "girth")} | {
        "growth_function": (_SHADERS / "growth.glsl").read_text("utf-8"),
        "first_set": str(first_set),
        "second_set": str(first_set + 1),
        "custom": str(first_set // 2 - 1),
        "import_script": json.dumps(f"{path.stem}.growth_import.gd", ensure_ascii=False),
        "title": html.escape(path.stem),
    }
    if name == "three":
        fields["module"] = _filled("three.js", fields)
        for field, file in (("model", stage(path)), ("table", picture)):
            fields[field] = base64.b64encode(file.read_bytes()).decode()
    for ending, template in engine.files.items():
        stage(path.with_name(path.stem + ending)).write_text(_filled(template, fields), "utf-8")
    files = [
        path,
        *(path.with_name(path.stem + ending) for ending in (".growth.png", *engine.files)),
    ]
    return files, [
        f'The unused UV set "{uv}" gave way to growth data in the exported file.' for uv in dropped
    ]


def _filled(template: str, fields: dict[str, str]) -> str:
    return Template((_SHADERS / template).read_text("utf-8")).substitute(fields)


def _fill_empty_slots(changes: Changes, mesh: Any) -> None:
    """Engines disagree on how to draw a surface that has no material."""
    if not mesh.materials:
        mesh.materials.append(None)
    for slot, material in enumerate(mesh.materials):
        mesh.materials[slot] = material or changes.created(bpy.data.materials.new("Default"))


def _make_room(mesh: Any, name: str) -> tuple[int, list[str]]:
    """Leave an even number of UV sets, since Godot reads them in pairs; also the names dropped."""
    names = [layer.name for layer in mesh.uv_layers]
    used = {layer.name for layer in mesh.uv_layers if layer.active_render}
    used |= {uv for material in mesh.materials if material for uv in _uv_names(material.node_tree)}
    needed = max([_FIRST_FREE_SET, *(index + 1 for index, uv in enumerate(names) if uv in used)])
    first_set = needed + needed % 2
    if first_set + 2 > _MOST_UV_SETS:
        raise GrowthError(
            f'The materials of "{name}" use UV set {needed}, which leaves no room for growth data. '
            "Remove the UV sets that they do not need, or export shape keys."
        )
    for uv in names[first_set:]:
        attributes.remove(mesh, uv)
    for index in range(len(names), first_set):
        _add_uv_set(mesh, f"spare_{index}", np.zeros((len(mesh.loops), 2)))
    return first_set, names[first_set:]


def _uv_names(tree: Any) -> set[str]:
    names: set[str] = set()
    for node in tree.nodes if tree else ():
        names |= {getattr(node, "uv_map", ""), getattr(node, "attribute_name", "")}
        names |= _uv_names(getattr(node, "node_tree", None))
    return names


def _add_uv_set(mesh: Any, name: str, values: Floats) -> None:
    attributes.write(mesh, mesh.uv_layers.new(name=name, do_init=False).name, values, "FLOAT2")
