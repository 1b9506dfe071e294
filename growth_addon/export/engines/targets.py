"""What each engine expects, and the files that it gets."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from string import Template

import numpy as np

from ...core.geometry.arrays import Floats

_SHADERS = Path(__file__).parent / "shaders"
# The shader is written once, in words that GLSL has and HLSL has others for.
_HLSL_WORDS = {"vec2": "float2", "vec3": "float3", "vec4": "float4", "mix": "lerp",
               "fract": "frac", "sampler2D": "Texture2D"}  # fmt: skip


@dataclass(frozen=True)
class Engine:
    label: str
    rows: tuple[tuple[float, ...], ...]  # of the matrix from Blender's axes and units to its own
    flipped: tuple[str, ...]  # the kinds of model file whose V it reads as 1 - v
    files: dict[str, str]  # what follows the model's name, and the template for it
    field_files: dict[str, str]
    models: tuple[str, ...] = (".glb",)
    bakes_place: bool = False  # whether its importer adds an object's place to its vertices
    uv_sets: int = 8  # that its shaders can always read

    @property
    def axes(self) -> Floats:
        return np.array(self.rows, float)


_Y_UP = ((1, 0, 0), (0, 0, 1), (0, -1, 0))
# Blender writes 1 - v into a .glb, and v into an .fbx. Unity's importer turns the first back, and
# Unreal's turns the second over.
ENGINES = {
    "godot": Engine("Godot", _Y_UP, (".glb",), {
        ".growth.gdshader": "godot.gdshader",
        ".growth.gd": "godot_plant.gd",
        ".growth_import.gd": "godot_import.gd",
        ".glb.import": "godot_model.import",
        ".growth.png.import": "godot_table.import",
    }, {".field.gd": "godot_field.gd"}),
    "three": Engine("three.js", _Y_UP, (".glb",), {
        ".growth.js": "three.js", ".growth.webgpu.js": "three_webgpu.js", ".html": "three.html",
    }, {}),
    "unity": Engine("Unity", ((-1, 0, 0), (0, 0, 1), (0, -1, 0)), (), {
        ".growth.hlsl": "unity.hlsl", ".growth.txt": "unity.txt",
    }, {}, uv_sets=4),
    "unreal": Engine("Unreal", ((100, 0, 0), (0, -100, 0), (0, 0, 100)), (".glb", ".fbx"), {
        ".growth.hlsl": "unreal.hlsl", ".growth.txt": "unreal.txt",
    }, {}, (".fbx", ".glb"), bakes_place=True),
}  # fmt: skip


def filled(template: str, fields: dict[str, str]) -> str:
    return Template((_SHADERS / template).read_text("utf-8")).substitute(fields)


def shared_code(fields: dict[str, str]) -> dict[str, str]:
    """The fields by which templates take in the code that they share."""
    glsl = filled("growth.glsl", fields)
    hlsl = re.sub(r"\w+", lambda word: _HLSL_WORDS.get(word[0], word[0]), glsl)
    return {"glsl": glsl, "hlsl": hlsl, "three_shared": filled("three_shared.js", fields)}
