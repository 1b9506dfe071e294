"""Short digests by which an edit is noticed. None may depend on the version of Blender."""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from bpy.types import Object

from ...core.geometry.arrays import Floats
from ..blender import attributes, versions
from ..blender.parenting import world_matrix
from . import stack

_CURVE_SETTINGS = ("size", "extrude", "offset", "bevel_depth", "resolution_u", "space_line")
_MOST_WEIGHED = 20_000  # Python reads weights a vertex at a time, so a large mesh is sampled
_SAME_PLACE = 1e-4  # of a matrix's largest entry: smaller differences are rounding
_NOT_SHAPING = ("show_", "is_", "use_pin", "use_fake", "use_extra", "tag", "display_", "active_")


def _crc(*parts: Any) -> int:
    digest = 0
    for part in parts:
        data = part.data if isinstance(part, np.ndarray) else json.dumps(part).encode()
        digest = zlib.crc32(data, digest)
    return digest


def combined(digests: Iterable[int]) -> str:
    """The same in any order, since renaming objects reorders them."""
    return f"{sum(digests):x}"


def of_points(curve: Any, start: bytes = b"('', [])") -> int:
    """The control points of a curve's splines. Stored skeletons depend on these exact bytes."""
    digest = zlib.crc32(start)
    for spline in getattr(curve, "splines", ()):
        digest = zlib.crc32(f"{spline.type}{spline.use_cyclic_u}".encode(), digest)
        digest = zlib.crc32(attributes.read_property(spline.points, "co", 4).data, digest)
        for name in ("co", "handle_left", "handle_right") if spline.type == "BEZIER" else ():
            points = attributes.read_property(spline.bezier_points, name, 3)
            digest = zlib.crc32(points.data, digest)
    return digest


def of_shape(obj: Any) -> int:
    """An object's own data, and which modifiers and instances it has."""
    data = obj.data
    facts = [obj.instance_type, [[m.type, stack.renders(m)] for m in _users_modifiers(obj)]]
    if obj.type == "MESH":
        return _crc(facts, len(data.loops), attributes.positions(data))
    if obj.type == "META":
        return _crc(facts, [[*element.co, element.radius] for element in data.elements])
    if obj.instance_collection:
        return _crc(facts, sum(map(of_shape, obj.instance_collection.all_objects)))
    settings = [getattr(data, name, 0) for name in (*_CURVE_SETTINGS, "body")]
    return _crc(facts, settings, of_points(data))


def _users_modifiers(obj: Object) -> list[Any]:
    return [modifier for modifier in stack.split(obj)[0] if not stack.role_of(modifier)]


def of_paint(obj: Any, groups: list[str], materials: list[str]) -> int:
    """The vertex groups and materials that settings name."""
    if obj.type != "MESH":
        return 0
    mesh, parts = obj.data, list[Any]()
    if wanted := {obj.vertex_groups[name].index for name in groups if name in obj.vertex_groups}:
        some = range(0, len(mesh.vertices), len(mesh.vertices) // _MOST_WEIGHED + 1)
        weights = ((i, g) for i in some for g in mesh.vertices[i].groups if g.group in wanted)
        parts.append([[index, round(group.weight, 3)] for index, group in weights])
    if materials:
        named = np.array([slot.name in materials for slot in obj.material_slots] or [False])
        slots = attributes.read_property(mesh.polygons, "material_index", kind=np.int32)
        parts.append(named.take(slots, mode="clip"))
    return _crc(*parts)


def settings_of(struct: Any) -> dict[str, Any]:
    """The numbers and switches of a modifier or the like, less those that are animated."""
    animated = {curve.data_path.rpartition(".")[2] for curve in versions.all_curves(struct.id_data)}
    found: dict[str, Any] = {}
    for each in struct.bl_rna.properties:
        name = each.identifier
        if each.is_readonly or name in animated or name.startswith(_NOT_SHAPING):
            continue
        if each.type in ("INT", "FLOAT", "BOOLEAN"):
            # Some defaults lie outside their own range, until a later Blender opens the file.
            ends = getattr(each, "hard_min", 0), getattr(each, "hard_max", 1)
            found[name] = (
                np.array(getattr(struct, name), float).clip(*ends).round(5).ravel().tolist()
            )
        elif each.type == "ENUM" and not each.is_enum_flag:
            # By number, since names change between versions.
            found[name] = getattr(each.enum_items.get(getattr(struct, name)), "value", 0)
    return found


def differ(before: list[dict[str, Any]], now: list[dict[str, Any]]) -> bool:
    """Compare lists of settings by name. What only one version of Blender has does not count."""
    return len(before) != len(now) or any(
        old[name] != new[name]
        for old, new in zip(before, now, strict=True)
        for name in old.keys() & new.keys()
    )


def placements(objects: list[Any], frame: Any) -> Floats:
    """(n, 12): where objects stand against another, or the world; zeros if they move against it."""
    into = np.linalg.pinv(np.array(world_matrix(frame), float)) if frame else np.eye(4)
    matrices = into @ np.array(list(map(world_matrix, objects)), float).reshape(-1, 4, 4)
    mover = stack.mover(frame)
    still = np.array([stack.mover(obj) == mover for obj in objects], bool)
    return matrices[:, :3].reshape(-1, 12) * still[:, None]


def have_moved(before: Any, now: Floats, reach: float) -> bool:
    """`reach` is how far from the world's origin they stand, which sets the rounding."""
    before = np.array(before, float).reshape(-1, 12)
    if before.shape != now.shape:
        return True
    both = before.any(axis=1) & now.any(axis=1)
    allowed = _SAME_PLACE * np.abs(before).max(axis=1) + 1e-6 * reach
    return bool((both & (np.abs(before - now).max(axis=1) > allowed)).any())


def of_layers(mesh: Any) -> dict[str, str]:
    """A digest of each attribute that shows."""
    names = [a.name for a in mesh.attributes if a.data_type in attributes.LAYOUTS]
    return {name: f"{_crc(attributes.read(mesh, name)):x}" for name in names if name[0] != "."}
