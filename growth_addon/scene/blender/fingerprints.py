"""Checksums of every property of some data-blocks, by which any edit of them is noticed.

Everything counts unless it is known to say nothing of the result, such as what is selected. A
property that was forgotten then costs a needless update, and never a stale picture.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Bone, Mesh, Node, NodesModifier, NodeTree, PoseBone

from . import attributes, cycles, pixels, sculpts, versions

# A checksum for each kind of property, summed over all that have it.
Checksums = dict[str, int]
NODES, LINKS = "nodes", "links"  # the checksums of what a node tree is made of

# How things are shown and picked while editing, and what Blender works out from other properties.
_IRRELEVANT = re.compile(
    r"active|select|show_(?!render|viewport|only_shape|instancer_for_render)|display|lock_(location|rotation|scale)|"
    r"hide(?!_probe)|matrix(?!_(parent_)?inverse)|bl_|preview|"
    r"is_(?!holdout|shadow|active_output)|(texture_)?paint_|use_mesh_mirror|open_|edit_|empty_|"
    r"(rna_type|name|dimensions|collections|motion_path|point_cache|frame_current|use_preview_world|"
    r"animation_visualization|particles|child_particles|child|children|animation_data|"
    r"node_warnings|panels|bakes|"
    r"use_backface_culling_lightprobe_volume)$"  # Blender 5 turns this one over in older files
)
_NORMALS = "custom_normal"  # an attribute in some versions of Blender only
_OPTIONAL = ("material_index", "sharp_face", "sharp_edge", "uv_seam")  # absent is the same as zero
_TOPOLOGY = (".corner_vert", ".edge_verts")
_PLACEMENT = ("location", "rotation_euler", "rotation_quaternion", "scale")
_CUSTOM = re.compile(r'"\](\[\d+\])?$')  # how the path of a custom property ends
_SIMULATIONS = ("CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM")
_MOST_WALKED = 4096  # items of a collection
_SAMPLED_WEIGHTS = 20_000


def differ(before: Checksums, now: Checksums) -> bool:
    """A property that only one version of Blender has does not count."""
    return any(before[name] != now[name] for name in before.keys() & now.keys())


@cache
def _properties(kind: Any) -> list[Any]:
    """Less those that all data-blocks or all nodes have, add-ons' own, and the deprecated."""
    bases: list[Any] = [base for base in (ID, Node) if issubclass(kind, base)]
    common = {each.identifier for base in bases for each in base.bl_rna.properties} - {"mute"}
    return [
        each
        for each in kind.bl_rna.properties
        if each.identifier not in common and not _IRRELEVANT.match(each.identifier)
        if each.type in ("POINTER", "COLLECTION") or not each.is_readonly
        if not (each.is_runtime or getattr(each, "is_deprecated", False))
    ]


class Fingerprint:
    """Subclasses say how far the walk goes.

    A data-block that is not entered counts by its place in `named`, so renaming it is no edit.
    """

    reads_all_weights = False
    reads_pixels = False
    follows_drivers = True
    tells_groups_apart = False  # which node group is used where, beside what is in them

    def __init__(self, blocks: Iterable[Any], named: Iterable[Any] = ()) -> None:
        self.checksums: Checksums = {}
        self.named = {block: place for place, block in enumerate(named)}
        self._shape = 0
        self._keyed: dict[str, set[int]] = {}
        self._waiting = list(dict.fromkeys(blocks))
        self._seen = set(self._waiting)
        while self._waiting:
            self._block(self._waiting.pop())
        self._shape = 0

    def enters(self, block: Any) -> bool:
        """Whether the content of a data-block that another points at counts."""
        return True

    def skips(self, struct: Any, name: str) -> bool:
        """Whether a property is passed over."""
        return False

    def ignores(self, item: Any) -> bool:
        """Whether a modifier, an attribute, an F-curve or the like counts as absent."""
        return False

    def note(self, kind: str, place: Any, value: Any) -> None:
        data = value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
        own = zlib.crc32(data, zlib.crc32(repr(place).encode(), self._shape))
        own = own * own >> 16  # checksums are linear, and in a sum an exchange could cancel out
        self.checksums[kind] = (self.checksums.get(kind, 0) + own) % 2**32

    def note_blocks(self, kind: str, blocks: Iterable[Any]) -> None:
        """Which data-blocks they are, in any order, and nothing of their content."""
        self.note(kind, "", sorted(self.named.setdefault(each, len(self.named)) for each in blocks))

    def _block(self, block: Any) -> None:
        self.block: Any = block
        # Names and order do not count, so this is what tells one object's values from another's.
        self._shape = len(getattr(getattr(block, "data", block), "vertices", ()))
        curves = versions.all_curves(block) if hasattr(block, "animation_data") else []
        # A keyed value changes with the frame, so its keys count in its place.
        self._keyed = {}
        for curve in versions.played_curves(block) if curves else ():
            for path in _with_aliases(curve.data_path):
                self._keyed.setdefault(path, set()).add(curve.array_index)
        self.note_animation(block, curves)
        if isinstance(block, NodeTree):
            self._node_tree(block)
        elif isinstance(block, Mesh):
            self._mesh(block)
        else:
            self._struct(block, type(block).__name__, "")
        self._custom_properties(block, "")
        if isinstance(block, bpy.types.Material | bpy.types.Object) and not self.skips(
            block, "cycles"
        ):
            own = cycles.chosen_settings(block).items()
            self.note("cycles", "", [(n, v) for n, v in own if f"cycles.{n}" not in self._keyed])
        if isinstance(block, bpy.types.Object):
            self._beyond_properties(block)

    def _beyond_properties(self, obj: Any) -> None:
        if self._has_weights(obj):
            self._weights(obj)
        self._surroundings(obj)
        if sculpted := sculpts.checksum(obj):
            # Each version of Blender rounds it in its own way.
            self.note(f"sculpt {bpy.app.version[:2]}", "", sculpted)

    def _surroundings(self, obj: Any) -> None:
        """A simulation feels the forces and the obstacles of its scene, and names none of them."""
        simulated = any(m.type in _SIMULATIONS and not self.ignores(m) for m in obj.modifiers)
        for scene in obj.users_scene[:1] if simulated else ():
            felt = [each for each in scene.objects if _is_felt(each)]
            gravity = scene.use_gravity and tuple(scene.gravity)
            self.note("forces", "", (gravity, sorted(map(str, map(self._reference, felt)))))

    def _struct(self, struct: Any, kind: str, place: Any) -> None:
        for each in _properties(type(struct)):
            name = each.identifier
            # A mesh's shape key lists its points twice, and as `data` they are slow to read.
            if self.skips(struct, name) or (name == "data" and len(getattr(struct, "points", ()))):
                continue
            value, own = getattr(struct, name), f"{kind}.{name}"
            if each.type == "COLLECTION":
                self._collection(value, own, place)
            elif each.type != "POINTER":
                self._value(struct, each, own, place)
            elif value is None or isinstance(value, ID):
                self.note(own, place, self._reference(value))
            elif not each.is_readonly or name in ("parent", "bone"):
                self.note(own, place, getattr(value, "name", ""))  # it belongs to something else
            elif not isinstance(struct, NodesModifier):
                self.note(own, place, "present")
                self._struct(value, own, place)
        if isinstance(struct, NodesModifier) and struct.node_group:
            self._modifier_inputs(struct, place)
        if isinstance(struct, Bone | PoseBone):
            self._custom_properties(struct, place)
        if isinstance(struct, Bone):  # read-only here, since it is edited in another mode
            self.note("rest pose", place, np.round(np.array(struct.matrix_local, float), 4) + 0.0)
            self.note("bone length", place, round(struct.length, 4))

    def _custom_properties(self, owner: Any, place: Any) -> None:
        """Numbers, lists of them and text. Groups are add-ons' own settings."""
        values = {n: v.to_list() if hasattr(v, "to_list") else v for n, v in owner.items()}
        plain = ((n, v) for n, v in values.items() if isinstance(v, int | float | str | list))
        prefix = "" if isinstance(owner, ID) else owner.path_from_id()
        unkeyed = [(n, v) for n, v in plain if f'{prefix}["{n}"]' not in self._keyed]
        self.note("custom", place, repr(sorted(unkeyed)))

    def _value(self, struct: Any, each: Any, kind: str, place: Any) -> None:
        value = getattr(struct, each.identifier)
        if each.type == "ENUM" and each.is_enum_flag:
            value = sorted(value)
        elif each.type == "ENUM":  # by number, since names change between versions
            value = getattr(each.enum_items.get(value), "value", value)
        elif each.type in ("INT", "FLOAT"):
            # Some defaults lie outside their own range, until a later Blender opens the file.
            numbers = np.ravel(value).tolist() if each.is_array else [value]
            value = [round(min(max(n, each.hard_min), each.hard_max), 5) + 0.0 for n in numbers]
        elif each.identifier == "data_path":
            value = _words(value)
        elif each.type == "BOOLEAN" and each.is_array:
            value = list(value)
        if self._keyed and (keyed := self._keyed.get(_path(struct, each.identifier))):
            parts = enumerate(value if isinstance(value, list) else [value])
            value = [part for index, part in parts if index not in keyed]
        self.note(kind, place, value)

    def _reference(self, block: Any) -> Any:
        if block is None or self.ignores(block):
            return None
        if self.reads_pixels and block.id_type == "IMAGE":
            self.note("pixels", "", pixels.checksum(block))
        if not (block in self._seen or block.is_embedded_data or self.enters(block)):
            return self.named.setdefault(block, len(self.named))
        if block not in self._seen:
            self._seen.add(block)
            self._waiting.append(block)
        if self.tells_groups_apart and block.id_type == "NODETREE" and not block.is_embedded_data:
            return self.named.setdefault(block, len(self.named))
        return "entered"

    def _collection(self, items: Any, kind: str, place: Any) -> None:
        first = next(iter(items), None)
        if hasattr(first, "co") or (not isinstance(first, ID) and len(items) > _MOST_WALKED):
            # Points, of which there may be millions, are read all at once.
            for each in items[0].bl_rna.properties:
                if each.type == "FLOAT" and not each.is_readonly:
                    width = each.array_length or 1
                    values = attributes.read_property(items, each.identifier, width)
                    self.note(f"{kind}.{each.identifier}", place, values)
            return
        items = [item for item in items if not self.ignores(item)]
        self.note(kind, place, [type(item).__name__ for item in items])
        for index, item in enumerate(items):
            if item is None or isinstance(item, ID):
                self.note(kind, (place, index), self._reference(item))
            else:
                self._struct(item, f"{kind}.{type(item).__name__}", (place, index))

    def _modifier_inputs(self, modifier: Any, place: Any) -> None:
        for item in modifier.node_group.interface.items_tree:
            if getattr(item, "in_out", "") != "INPUT" or not hasattr(item, "default_value"):
                continue
            value = versions.get_input(modifier, item)
            if versions.input_path(modifier, item) in self._keyed:
                value = "keyed"
            elif value is None or isinstance(value, ID):
                value = self._reference(value)
            elif not isinstance(value, str):
                value = np.round(np.array(value, float), 5).tolist()
            self.note(f"input {item.name}", (place, item.identifier), value)

    def _node_tree(self, tree: Any) -> None:
        nodes = [node for node in tree.nodes if node.type != "FRAME"]
        self.note(NODES, "", sorted((node.name, node.bl_idname) for node in nodes))
        for node in nodes:
            self._struct(node, node.name, "")
            for socket in (*node.inputs, *node.outputs):
                each = socket.bl_rna.properties.get("default_value")
                kind = f"{node.name}{'>' if socket.is_output else '<'}{socket.identifier}"
                if each and each.type == "POINTER":
                    self.note(kind, "", self._reference(socket.default_value))
                elif each:
                    self._value(socket, each, kind, "")
        ends = (
            (k.from_node.name, k.from_socket.identifier, k.to_node.name, k.to_socket.identifier)
            for k in tree.links
            if not k.is_muted
        )
        self.note(LINKS, "", sorted(ends))

    def _mesh(self, mesh: Any) -> None:
        for name in ("shape_keys", "texture_mesh"):
            self.note(f"Mesh.{name}", "", self._reference(getattr(mesh, name)))
        if not self.skips(mesh, "materials"):
            self.note("Mesh.materials", "", list(map(self._reference, mesh.materials)))
        # In Edit Mode attributes are empty, so they are left out of any comparison.
        if mesh.is_editmode or self.skips(mesh, "attributes"):
            return
        layers = [
            layer.name
            for layer in mesh.attributes
            if layer.data_type in attributes.LAYOUTS and not self.ignores(layer)
            if layer.name in _TOPOLOGY or not layer.name.startswith(".")
            if layer.name not in (_NORMALS, *_OPTIONAL)
        ]
        rendered = [uv.name for uv in mesh.uv_layers if uv.active_render]
        space = mesh.use_auto_texspace or (*mesh.texspace_location, *mesh.texspace_size)
        defaults = rendered, mesh.color_attributes.default_color_name, mesh.has_custom_normals
        self.note("Mesh.layers", "", (sorted(layers), defaults, space))
        for name in _OPTIONAL:
            values = attributes.read_or_zeros(
                mesh, name if name in mesh.attributes else f".{name}", 0
            )
            self.note(f"Mesh[{name}]", "", values if values.any() else None)
        for name in layers:
            self.note(f"Mesh[{name}]", "", attributes.read(mesh, name))
        if mesh.has_custom_normals:
            # Each version of Blender rounds them in its own way.
            normals = attributes.read_property(mesh.corner_normals, "vector", 3)
            self.note(f"Mesh.normals {bpy.app.version[:2]}", "", normals)

    def _has_weights(self, obj: Any) -> bool:
        return len(obj.vertex_groups) > 0 and not self.skips(obj, "vertex_groups")

    def _weights(self, obj: Any) -> None:
        """Blender gives these a vertex at a time, so a large mesh is sampled if that will do."""
        self.note("groups", "", obj.vertex_groups.keys())
        if obj.type == "MESH":
            vertices = obj.data.vertices
            step = 1 if self.reads_all_weights else len(vertices) // _SAMPLED_WEIGHTS + 1
            some = (
                vertices if step == 1 else map(vertices.__getitem__, range(0, len(vertices), step))
            )
            weights = [(v.index, g.group, g.weight) for v in some for g in v.groups]
            self.note("weights", "", np.array(weights, np.float64))

    def _curve(self, curve: Any, place: Any) -> None:
        keys = curve.keyframe_points
        for name in ("co", "handle_left", "handle_right"):
            self.note(f"keys.{name}", place, attributes.read_property(keys, name, 2))
        for name in ("back", "amplitude", "period"):
            self.note(f"keys.{name}", place, attributes.read_property(keys, name, 1))
        for name in ("interpolation", "easing"):
            self.note(f"keys.{name}", place, attributes.read_property(keys, name, 1, np.int32))
        modifiers = [each for each in curve.modifiers if not self.ignores(each)]
        self.note("curve", place, (curve.mute, curve.extrapolation, len(modifiers)))
        self.note("channels", place, bool(curve.group and curve.group.mute))
        for part in filter(None, [curve.driver, *modifiers]):
            self._struct(part, type(part).__name__, place)

    def _driver_inputs(self, driver: Any, place: Any) -> None:
        """These count even where they are passed over, or are of a block that is not entered."""
        for owner, paths in _read_by(driver):
            every = versions.all_curves(owner) if hasattr(owner, "animation_data") else []
            for path in paths:
                curves = [curve for curve in every if path.startswith(curve.data_path)]
                for curve in curves:
                    self._curve(curve, (place, _words(path), curve.array_index))
                # Any other value, such as a scene's frame, may change with no keys of its own.
                if not curves and (path.startswith(_PLACEMENT) or _CUSTOM.search(path)):
                    with suppress(ValueError, TypeError):
                        value = np.array(owner.path_resolve(path), float).round(5)
                        self.note("drivers' inputs", place, value + 0.0)

    def note_animation(self, block: Any, curves: list[Any]) -> None:
        counted = [curve for curve in curves if not self.ignores(curve)]
        self.note("curves", "", len(counted))
        keyed, self._keyed = self._keyed, {}
        for curve in counted:
            place = _words(curve.data_path), curve.array_index
            self._curve(curve, place)
            if curve.driver and self.follows_drivers:
                self._driver_inputs(curve.driver, place)
        if counted:
            data = block.animation_data
            mix = data.action_influence, data.action_blend_type, data.action_extrapolation
            self.note("mix", "", (*mix, data.use_nla))
        tracks = block.animation_data.nla_tracks if counted else ()
        known, level = set(counted), 0
        self.note("solo", "", any(track.is_solo for track in tracks))
        for track in tracks:
            for strip in track.strips:
                if played := [c for c in versions.curves_of(strip) if c in known]:
                    # Which keys it plays, and over which others.
                    keys = (attributes.read_property(c.keyframe_points, "co", 2) for c in played)
                    own = sum(zlib.crc32(each.tobytes()) for each in keys)
                    self.note(
                        "takes", (strip.frame_start, track.is_solo), (own, level := level + 1)
                    )
                    span = strip.frame_start, strip.frame_end, strip.action_frame_start
                    blend = strip.mute, track.mute, strip.use_reverse, strip.blend_type
                    for curve in strip.fcurves:  # its own influence and time
                        keys = attributes.read_property(curve.keyframe_points, "co", 2)
                        self.note("curves", curve.data_path, keys)
                    self.note("curves", "fade", (strip.blend_in, strip.blend_out))
                    self.note("curves", "strip", (*span, strip.repeat, strip.extrapolation, blend))
        self._keyed = keyed


def _is_felt(obj: Any) -> bool:
    forces = obj.field and obj.field.type != "NONE"
    return bool(forces) or any(modifier.type == "COLLISION" for modifier in obj.modifiers)


def _with_aliases(path: str) -> list[str]:
    """Simple Deform has two names for one number."""
    modifier, _, name = path.rpartition(".")
    both = ("angle", "factor")
    aliased = name in both and modifier.startswith("modifiers[")
    return [f"{modifier}.{each}" for each in both] if aliased else [path]


def _read_by(driver: Any) -> Iterator[tuple[Any, tuple[str, ...]]]:
    """Each data-block that a driver reads, with how the paths that it reads begin."""
    for variable in driver.variables:
        by_path = variable.type in ("SINGLE_PROP", "CONTEXT_PROP")
        for target in variable.targets:
            owner = bpy.context.scene if variable.type == "CONTEXT_PROP" else target.id
            if owner and (target.data_path or not by_path):
                yield owner, (target.data_path,) if by_path else _PLACEMENT


def _words(path: str) -> list[str]:
    """A data path without a modifier's or a key's name, and the words that Blender 5 adds."""
    words = re.findall(r"\w+", re.sub(r'^(modifiers|key_blocks)\[".*?"\]', "", path))
    return [word for word in words if word not in ("properties", "inputs", "value")]


def _path(struct: Any, name: str) -> str:
    try:
        return struct.path_from_id(name)
    except ValueError:  # what has no path cannot be keyed
        return ""
