"""Copy many placed meshes into one that looks the same."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Material, Mesh

from ...core.geometry.arrays import Floats, Ints, ragged, unit
from . import attributes

_OWN_HANDLING = {"position", "material_index", "custom_normal"}
_SHADED = ("FLOAT", "INT", "BOOLEAN", "FLOAT_VECTOR", "FLOAT_COLOR", "BYTE_COLOR")
_MOST_UV_SETS = 8

Layer = tuple[str, str, Floats]  # data type, domain and values


@dataclass
class Piece:
    """A mesh and the places where it shows. It must stay alive until it has been joined."""

    mesh: Mesh
    materials: list[Material | None]
    matrices: list[Any]
    # For a colour layer that only the others have. A material reads black where one is missing,
    # but an engine may multiply by a layer that no material reads.
    unpainted: float = 1


def materials_of(obj: Any) -> list[Material | None]:
    return [slot.material and slot.material.original for slot in obj.material_slots] or [None]


def pieces_of(graph: Any, objects: list[Any]) -> list[Piece]:
    """Every mesh with faces that some objects show, their instances included."""
    found: dict[Any, Piece] = {}
    wanted = set(objects)
    for item in graph.object_instances:
        shown, matrix = item.object, item.matrix_world
        if (item.parent or shown).original in wanted and shown.type == "MESH" and item.show_self:
            materials = materials_of(shown)
            key = (shown.data.as_pointer(), *materials)
            if len(shown.data.polygons) and matrix.determinant():
                found.setdefault(key, Piece(shown.data, materials, [])).matrices.append(
                    matrix.copy()
                )
    return list(found.values())


def join(pieces: list[Piece], joined: Mesh, into: Floats) -> None:
    """Fill an empty mesh; `into` takes world space to that mesh's space."""
    defaults = [_default_name(pieces, of_mesh) for of_mesh in (_render_uv, _render_colour)]
    materials = list(dict.fromkeys(material for piece in pieces for material in piece.materials))
    matrices = [into @ np.array(piece.matrices) for piece in pieces]
    custom = any(map(_needs_normals, pieces, matrices))
    totals: dict[str, int] = dict.fromkeys(("POINT", "EDGE", "FACE", "CORNER"), 0)
    columns: dict[str, tuple[str, str, list[tuple[int, Floats]]]] = {}
    mixed = _mixed_names(pieces)
    paints = {name for piece in pieces for name in piece.mesh.color_attributes.keys()}  # noqa: SIM118
    paints.update(filter(None, defaults[1:]))
    for piece, placed in zip(pieces, matrices, strict=True):
        layers = _layers(piece, materials, defaults, custom)
        layers |= {name: _as_colours(layers, name) for name in mixed & layers.keys()}
        blank = np.broadcast_to(np.float32(piece.unpainted), (len(piece.mesh.loops), 4))
        layers |= dict.fromkeys(sorted(paints - layers.keys()), ("FLOAT_COLOR", "CORNER", blank))
        turned = np.linalg.det(placed) < 0
        for mirrored in (False, True):
            if len(some := placed[turned == mirrored]):
                copies = _placed(_mirrored(layers) if mirrored else layers, some, totals)
                for name, (data_type, domain, values) in copies.items():
                    column = columns.setdefault(name, (data_type, domain, []))
                    if column[:2] == (data_type, domain):
                        column[2].append((totals[domain], values))
                for name in ("position", ".edge_verts", ".starts", ".corner_vert"):
                    totals[copies[name][1]] += len(copies[name][2])
    _fill(joined, {name: _gathered(*column, totals[column[1]]) for name, column in columns.items()})
    for material in materials if materials != [None] else ():
        joined.materials.append(material)
    if defaults[0]:
        joined.uv_layers.active = joined.uv_layers[defaults[0]]
        joined.uv_layers[defaults[0]].active_render = True
    if defaults[1]:
        joined.color_attributes.default_color_name = joined.color_attributes.active_color_name = (
            defaults[1]
        )


def _needs_normals(piece: Piece, placed: Floats) -> bool:
    """Unevenly scaled smooth normals are not those that the scaled mesh would get by itself."""
    scales = np.linalg.svd(placed[:, :3, :3], compute_uv=False)
    uneven = (scales[:, 0] > 1.001 * scales[:, 2]).any()
    return piece.mesh.has_custom_normals or bool(uneven and piece.mesh.normals_domain != "FACE")


def _mixed_names(pieces: list[Piece]) -> set[str]:
    """Those of attributes that a material can read, and that the meshes hold in different ways."""
    ways: dict[str, set[tuple[str, str]]] = {}
    for each in (each for piece in pieces for each in piece.mesh.attributes):
        if each.data_type in _SHADED and each.domain != "EDGE" and not each.name.startswith("."):
            ways.setdefault(each.name, set()).add((each.data_type, each.domain))
    return {name for name, own in ways.items() if len(own) > 1} - _OWN_HANDLING


def _as_colours(layers: dict[str, Layer], name: str) -> Layer:
    """On corners, which can hold any of them."""
    data_type, domain, values = layers[name]
    if data_type not in _SHADED or domain == "EDGE":
        return layers[name]
    corners = layers[".corner_vert"][2]
    faces = ragged(np.diff(layers[".starts"][2], append=len(corners)))[0]
    values = values[{"POINT": corners, "FACE": faces}.get(domain, slice(None))]
    colours = np.ones((len(corners), 4), np.float32)
    colours[:, : max(values[:1].size, 3)] = values.reshape(len(corners), -1)
    return "FLOAT_COLOR", "CORNER", colours


def _default_name(pieces: list[Piece], of_mesh: Callable[[Mesh], str]) -> str:
    """A name for the meshes' default layers that none of them uses for another layer."""
    owns = [of_mesh(piece.mesh) for piece in pieces]
    name = next(filter(None, owns), "")
    while any(
        own != name and name in p.mesh.attributes for own, p in zip(owns, pieces, strict=True)
    ):
        name += "_"
    return name


def _render_uv(mesh: Mesh) -> str:
    return next((layer.name for layer in mesh.uv_layers if layer.active_render), "")


def _render_colour(mesh: Mesh) -> str:
    name = mesh.color_attributes.default_color_name
    return name if name in mesh.color_attributes else ""


def _layers(
    piece: Piece, materials: list[Any], defaults: list[str], custom: bool
) -> dict[str, Layer]:
    mesh, layers = piece.mesh, dict[str, Layer]()
    wanted = {"position", ".edge_verts", ".corner_vert", ".corner_edge", ".select_vert"}
    # UV sets come first and in their order, which is what exporters number them by.
    for attribute in [*(mesh.attributes[name] for name in mesh.uv_layers.keys()), *mesh.attributes]:  # noqa: SIM118
        name, data_type = attribute.name, attribute.data_type
        public = not name.startswith(".") and name not in _OWN_HANDLING
        if name not in layers and (name in wanted or (public and data_type in attributes.LAYOUTS)):
            layers[name] = (data_type, attribute.domain, attributes.read(mesh, name))
    for name, (data_type, domain, values) in layers.items():
        if data_type.endswith("COLOR") and domain in ("POINT", "CORNER"):
            values = values[layers[".corner_vert"][2]] if domain == "POINT" else values
            layers[name] = ("FLOAT_COLOR", "CORNER", values)
    # Materials that name no UV set or colour use each mesh's default, whatever that is called.
    for own, shared in zip((_render_uv(mesh), _render_colour(mesh)), defaults, strict=True):
        if own in layers:
            layers[shared] = layers[own]
    slots = np.array([materials.index(material) for material in piece.materials])
    own_slots = attributes.read_or_zeros(mesh, "material_index", len(mesh.polygons))
    layers["material_index"] = ("INT", "FACE", slots.take(own_slots, mode="clip"))
    layers[".starts"] = ("INT", "FACE", attributes.face_starts(mesh)[:-1])
    if custom:
        layers[".normals"] = (
            "FLOAT_VECTOR",
            "CORNER",
            attributes.read_property(mesh.corner_normals, "vector", 3),
        )
    return layers


def _mirrored(layers: dict[str, Layer]) -> dict[str, Layer]:
    """With each face wound the other way, as Blender draws a mirrored object."""
    starts = layers[".starts"][2]
    sides = np.diff(starts, append=len(layers[".corner_vert"][2]))
    face, step = ragged(sides)

    def order(name: str) -> Ints:
        return starts[face] + (-step - (name == ".corner_edge")) % sides[face]

    return {
        name: (data_type, domain, values[order(name)] if domain == "CORNER" else values)
        for name, (data_type, domain, values) in layers.items()
    }


def _placed(layers: dict[str, Layer], matrices: Floats, totals: dict[str, int]) -> dict[str, Layer]:
    """One copy of every layer for each matrix, with indices that go on from `totals`."""
    sizes = {domain: len(values) for _, domain, values in layers.values()}
    points_at = {
        ".edge_verts": "POINT",
        ".corner_vert": "POINT",
        ".corner_edge": "EDGE",
        ".starts": "CORNER",
    }
    linear, count, copies = matrices[:, :3, :3], len(matrices), dict[str, Layer]()
    for name, (data_type, domain, values) in layers.items():
        if name == "position":
            values = (values @ linear.transpose(0, 2, 1) + matrices[:, None, :3, 3]).reshape(-1, 3)
        elif name == ".normals":
            values = unit((values @ np.linalg.inv(linear)).reshape(-1, 3))
        elif target := points_at.get(name):
            shifts = totals[target] + sizes[target] * np.arange(count)
            values = np.add.outer(shifts, values).reshape(-1, *values.shape[1:])
        elif count > 1:
            values = np.concatenate([values] * count)
        copies[name] = (data_type, domain, values)
    return copies


def _gathered(data_type: str, domain: str, runs: list[tuple[int, Floats]], total: int) -> Layer:
    values = np.zeros((total, *runs[0][1].shape[1:]), attributes.LAYOUTS[data_type][2])
    for start, run in runs:
        values[start : start + len(run)] = run
    return data_type, domain, values


def _fill(mesh: Any, layers: dict[str, Layer]) -> None:
    starts, normals = layers.pop(".starts")[2], layers.pop(".normals", None)
    mesh.vertices.add(len(layers["position"][2]))
    mesh.edges.add(len(layers[".edge_verts"][2]))
    mesh.loops.add(len(layers[".corner_vert"][2]))
    mesh.polygons.add(len(starts))
    mesh.polygons.foreach_set("loop_start", starts)
    mesh.shade_smooth()
    for name, (data_type, domain, values) in layers.items():
        if (data_type, domain) != ("FLOAT2", "CORNER") or len(mesh.uv_layers) < _MOST_UV_SETS:
            attributes.write(mesh, name, values, data_type, domain)
    mesh.update()
    if normals:
        mesh.normals_split_custom_set(normals[2])
