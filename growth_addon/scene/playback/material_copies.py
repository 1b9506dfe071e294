"""Copies of the user's materials that stand in while a plant grows.

Object and Generated coordinates follow the moving vertices, so a texture on them would swim. A copy
reads stored coordinates in their place. The tint goes on such copies too. The originals are never
edited: a file has one copy of each for each need, and a changed original gets a new one.
"""

from __future__ import annotations

import uuid
from functools import cache, cached_property, partial
from typing import Any

import bpy

from ..blender import drivers, fingerprints, versions
from ..blender.changes import Changes
from ..store import derived, records, schema
from ..store.schema import Field, Role
from . import coordinates, groups, selections, tint
from .materials import (
    AXES,
    COORDINATES,
    OWN_SPACES,
    attribute_for_axis,
    nodes_of,
    reads_any,
    reads_attribute,
    spaces_read,
)
from .shaders import Shader


class _Shading(derived.ArtistsData):
    """A material and the node groups in it, or no material."""

    def __init__(self, material: Any, named: Any = (), exact: bool = True) -> None:
        self.tells_groups_apart = exact
        super().__init__([material] if material else [], named)
        self.note("material", "", bool(material))

    def enters(self, block: Any) -> bool:
        return block.id_type == "NODETREE"


def is_copy(material: Any) -> bool:
    return records.role(material) == Role.MATERIAL


def original_of(material: Any) -> Any:
    return records.get(material, Field.ORIGINAL) if is_copy(material) else material


def _is_tinted(copy: Any) -> bool:
    """A copy of format 2 does not say, but reads the age where its original does not."""
    if records.get(copy, Field.MADE_FROM):
        return bool(records.get(copy, Field.TINTED))
    return reads_attribute(copy, schema.AGE) > reads_attribute(original_of(copy), schema.AGE)


def is_current(copy: Any) -> bool:
    original = original_of(copy)
    if records.get(copy, Field.MADE_FROM):
        return not derived.has_changed(copy, Field.MADE_FROM, partial(_Shading, original))
    return not original or _is_alike(copy, original)


def _is_alike(copy: Any, original: Any) -> bool:
    """For a copy of format 2, which has no fingerprint: alike but for the nodes that it adds."""
    theirs = _Shading(original, exact=False)
    ours = _Shading(copy, theirs.named, exact=False).checksums
    for name in (fingerprints.NODES, fingerprints.LINKS):
        ours[name] = theirs.checksums.get(name, 0)
    names = {node.name for node in nodes_of(original.node_tree)}
    coloured = tint.shaders_in(original)

    def links(material: Any) -> set[Any]:
        return {
            (link.from_node.name, link.to_node.name, link.to_socket.identifier)
            for link in getattr(material.node_tree, "links", ())
            if {link.from_node.name, link.to_node.name} <= names
            and link.from_socket.name != "Object"
            if not (link.to_node.type in coloured and link.to_socket == link.to_node.inputs[0])
        }

    return theirs.checksums.items() <= ours.items() and links(copy) == links(original)


def is_outdated_link(material: Any) -> bool:
    """Whether it is a copy in another file, whose original has changed since that was saved."""
    known = is_copy(material) and material.library and records.get(material, Field.MADE_FROM)
    return bool(known) and not is_current(material)


def is_touched(copy: Any) -> bool:
    """Nothing tells an edit of a copy of format 2 from one of its original, so either counts."""
    return derived.is_touched(copy) if records.get(copy, Field.AS_MADE) else not is_current(copy)


def mark_alike_as_untouched(changes: Changes) -> None:
    """For copies of format 2, so that later edits of them are told from their originals'."""
    for copy in filter(is_copy, bpy.data.materials):
        if not (copy.library or records.get(copy, Field.AS_MADE)) and is_current(copy):
            derived.mark_untouched(changes, copy)


class Wardrobe:
    """The file's copies. With no `changes` it only looks, and gives `MISSING` for one to make."""

    MISSING = object()

    def __init__(self, changes: Changes | None) -> None:
        self._changes, self._found = changes, dict[tuple[Any, bool, tuple[str, ...]], Any]()
        self._copies: dict[Any, list[Any]] = {}
        self.takes_tint = cache(_takes_tint)
        for copy in filter(is_copy, bpy.data.materials):
            self._copies.setdefault(original_of(copy), []).extend([copy] * (not copy.library))

    @cached_property
    def looked_for(self) -> dict[Any, set[Any]]:
        return selections.looked_for()

    def copy_for(self, material: Any, tinted: bool, spaces: tuple[str, ...]) -> Any:
        """None if the material will do as it is, where the coordinates in `spaces` are wrong."""
        if (key := (material, tinted, spaces)) not in self._found:
            self._found[key] = self._find(material, tinted and self.takes_tint(material), spaces)
        return self._found[key]

    def _find(self, material: Any, tinted: bool, spaces: tuple[str, ...]) -> Any:
        if not needs_copy(material, tinted, spaces):
            return None
        # Only a joined mesh needs other axes, and a growing plant keeps the artist's own nodes.
        turned = AXES in spaces and reads_any(material, (AXES,))
        for copy in self._copies.get(material, ()):
            # A copy of format 2 leaves Generated coordinates as they are.
            enough = spaces == COORDINATES and not reads_any(material, ("Generated",))
            whole = records.get(copy, Field.MADE_FROM) or enough
            fits = is_copy(copy) and whole and _is_tinted(copy) == tinted
            if fits and reads_attribute(copy, attribute_for_axis(0)) == turned and is_current(copy):
                return copy
        if not self._changes:
            return self.MISSING
        copy = _new(self._changes, material, tinted, turned)
        self._copies.setdefault(material, []).append(copy)
        return copy

    def replacement_for(self, slot: Any) -> Any:
        """For a slot that holds a copy. Its mesh may have come from a field, a bake or a rig."""
        copy, detached = (
            slot.material,
            schema.GENERATED in getattr(slot.id_data.data, "attributes", ()),
        )
        original, spaces = original_of(copy), OWN_SPACES if detached else COORDINATES
        return (
            self.copy_for(original, _is_tinted(copy) and not lacks_ages(slot), spaces) or original
        )


def lacks_ages(slot: Any) -> bool:
    """Whether it holds a tinted copy on a mesh that never grew, which would be all fresh green."""
    obj = slot.id_data
    aged = schema.RECORD in obj or schema.AGE in getattr(obj.data, "attributes", ())
    return not aged and _is_tinted(slot.material)


def needs_copy(material: Any, tinted: bool, spaces: tuple[str, ...]) -> bool:
    return not is_copy(material) and (tinted or reads_any(material, spaces))


def _has_nodes(material: Any) -> bool:
    return bool(material and material.node_tree) and (
        bpy.app.version >= (5, 0) or material.use_nodes
    )


def _takes_tint(material: Any) -> bool:
    return not _has_nodes(material) or bool(tint.shaders_in(material))


def _new(changes: Changes, material: Any, tinted: bool, turned: bool) -> Any:
    """None stands for faces that have no material."""
    copy: Any = changes.created(material.copy() if material else bpy.data.materials.new("Plain"))
    name = f"{material.name if material else 'Plain'} Growing"
    copy.name, copy.use_fake_user = name, False
    changes.name_last(copy, name)
    copy.asset_clear()
    layers = (layer for scene in bpy.data.scenes for layer in scene.view_layers)
    if material and any(layer.use_pass_cryptomatte_material for layer in layers):
        changes.tell(f'Cryptomatte goes by names, so pick "{name}" along with "{material.name}".')
    fields = {Field.ORIGINAL: material, Field.TINTED: tinted, Field.TOKEN: uuid.uuid4().hex}
    records.stamp(copy, Role.MATERIAL, fields)
    if not _has_nodes(copy):
        copy.use_nodes = True
        for node in copy.node_tree.nodes:
            if node.type == "BSDF_PRINCIPLED":
                node.inputs["Base Color"].default_value = copy.diffuse_color
    _copy_action(changes, copy)
    _patch(changes, copy.node_tree, material, tint.shaders_in(copy) if tinted else (), turned)
    tint.hide_from_exporters(copy.node_tree)
    derived.remember(changes, copy, Field.MADE_FROM, partial(_Shading, material))
    derived.mark_untouched(changes, copy)
    return copy


def _copy_action(changes: Changes, copy: Any) -> None:
    """With one action for both, an edit of the original's keys would pass for one of the copy."""
    if (data := copy.animation_data) and data.action:
        action: Any = changes.created(data.action.copy())
        action.use_fake_user = False
        records.stamp(action, Role.MATERIAL)
        versions.swap_action(data, action)


def _patch(
    changes: Changes, tree: Any, original: Any, tinted: tuple[str, ...], turned: bool
) -> None:
    """`original` is the material or the node group of which the tree is a copy, and `tinted` the
    types of node that get the tint."""

    def spaces(node: Any) -> list[str]:
        return [space for space in spaces_read(node) if turned or space != AXES]

    _copy_action(changes, tree)
    animated, shader = {curve.data_path for curve in versions.all_curves(tree)}, Shader(tree)
    for node in list(tree.nodes):
        inner: Any = getattr(node, "node_tree", None)
        if any(spaces(each) or each.type in tinted for each in nodes_of(inner)):
            node.node_tree = changes.created(inner.copy())
            node.node_tree.use_fake_user = False
            records.stamp(node.node_tree, Role.MATERIAL)
            _patch(changes, node.node_tree, inner, tinted, turned)
        coordinates.pin(shader, node, spaces(node))
        if node.type in tinted:
            tint.freshen(shader, node.inputs[0])
    for path in sorted(animated & shader.taken_over.keys()):
        own = f"node_tree.{path}" if original.id_type == "MATERIAL" else path
        drivers.follow(shader.taken_over[path], "default_value", original, own)


def hand_over(changes: Changes, copy: Any, cause: str = "has been edited") -> None:
    """Make a copy that the artist has edited a material of theirs, which is saved with the file."""
    records.replace(changes, copy, None)
    changes.set(copy, "use_fake_user", True)
    # With no age to read, all of it would stay fresh green.
    tint.remove(changes, list(nodes_of(copy.node_tree)))
    changes.tell(f'"{copy.name}" {cause}, so it is now a material of your own.')


def hand_over_taken(changes: Changes) -> None:
    """Those that the artist has edited or duplicated. A duplicate is the younger of the two."""
    own = (each for each in bpy.data.materials if is_copy(each) and not each.library)
    firsts: dict[Any, Any] = {}
    for copy in sorted(own, key=lambda each: each.session_uid):
        token = records.get(copy, Field.TOKEN)
        if token and firsts.setdefault((token, original_of(copy)), copy) != copy:
            hand_over(changes, copy, "is a duplicate")
        elif token and is_touched(copy):
            hand_over(changes, copy)


def hand_over_if_theirs(changes: Changes, copy: Any) -> bool:
    """For one in a slot, which may be all that is left of a material that has been deleted."""
    lost = records.has(copy, Field.ORIGINAL) and not original_of(copy)
    if lost or is_touched(copy):
        hand_over(changes, copy, "has lost its original" if lost else "has been edited")
    return not is_copy(copy)


def restore(changes: Changes, objects: list[Any]) -> None:
    """Applying the modifier, or converting to a mesh, leaves the copies in an object's slots."""
    for slot in (slot for obj in objects for slot in obj.material_slots):
        if is_copy(slot.material) and not hand_over_if_theirs(changes, slot.material):
            changes.set(slot, "material", original_of(slot.material))


def delete_unused(changes: Changes) -> None:
    """Those that the artist has edited are handed over instead."""
    groups.delete_unused(changes)
    for copy in filter(is_copy, bpy.data.materials):
        if not copy.library and is_touched(copy):
            hand_over(changes, copy)
    changes.delete_if_unused(filter(is_copy, [*bpy.data.materials, *bpy.data.actions]))
