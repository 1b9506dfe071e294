"""The two questions about anything that Growth has made from the artist's data.

Has that data changed since? And has the artist worked on what Growth made?
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from bpy.types import ID, Attribute, FCurve, FModifier, Key, MaterialSlot, Modifier, ShapeKey

from ..blender import attributes, fingerprints
from ..blender.changes import Changes
from ..blender.fingerprints import Fingerprint
from . import keyframes, records, stack
from .schema import HOLD, RECORD, Field, Group, Role, is_own_attribute

Take = Callable[[list[Any]], Fingerprint]  # given the data-blocks that the last one named
_CHECKSUMS = "checksums"
_TRANSFORM = ("location", "rotation", "scale", "delta_", "parent", "matrix_parent")
# What is made from these uses them as they are, and holds no copy of their content.
_SHARED = ("MATERIAL", "IMAGE", "FONT", "SCENE", "TEXT", "MOVIECLIP", "CACHEFILE", "WORLD")


def is_transform(name: str) -> bool:
    return name.startswith(_TRANSFORM)


class ArtistsData(Fingerprint):
    """Some data-blocks and all that they depend on, less what Growth has added to them."""

    # Of Growth's modifiers, those whose inputs and keys count.
    counted_modifiers: tuple[Group, ...] = ()

    def enters(self, block: Any) -> bool:
        return block.id_type not in _SHARED

    def ignores(self, item: Any) -> bool:
        if isinstance(item, MaterialSlot):
            return _in_mesh(self.block)
        if isinstance(item, Key):
            return {*map(stack.is_baked, item.key_blocks[1:])} == {True}
        if isinstance(item, ShapeKey):
            return stack.is_baked(item)
        if isinstance(item, ID):
            return bool(records.role(item)) and records.role(item) != Role.MATERIAL
        if isinstance(item, Attribute):
            return is_own_attribute(item.name)
        if isinstance(item, FModifier):
            return item.name == HOLD
        if isinstance(item, Modifier):
            return stack.role_of(item) not in ("", *self.counted_modifiers)
        if isinstance(item, FCurve) and item.data_path.startswith(("modifiers[", "key_blocks[")):
            ignored = filter(self.ignores, getattr(self.block, item.data_path.partition("[")[0]))
            return item.data_path.startswith(tuple(each.path_from_id() for each in ignored))
        return isinstance(item, FCurve) and _holds_hidden(item)


def _holds_hidden(curve: Any) -> bool:
    """Growth holds a hidden object so with drivers that give a constant."""
    expression = curve.driver and curve.driver.expression
    return curve.data_path.startswith("hide_") and expression in ("0", "1")


def _in_mesh(obj: Any) -> bool:
    """Whether its slots only show its mesh's materials."""
    return obj.type == "MESH" and all(slot.link == "DATA" for slot in obj.material_slots)


class _Handiwork(ArtistsData):
    """One data-block that Growth made, with the data that belongs to it alone."""

    reads_all_weights = True
    follows_drivers = False  # an edit of what they read is no work on this

    def __init__(self, made: Any, named: Iterable[Any] = ()) -> None:
        self.is_view = records.role(made) == Role.VIEW
        super().__init__([made], named)
        self.note("asset", "", bool(made.asset_data))
        # These change no picture, so no other fingerprint has them, but they are work.
        data, nodes = (
            getattr(made, "data", None),
            getattr(getattr(made, "node_tree", 0), "nodes", ()),
        )
        self.note("face sets", "", ".sculpt_face_set" in getattr(data, "attributes", ()))
        self.note("masks and pins", "", _has_masks_or_pins(data))
        self.note("on its action", "", keyframes.is_annotated(made.animation_data))
        keys = getattr(data, "shape_keys", None)
        self.note("on its keys", "", keyframes.is_annotated(keys and keys.animation_data))
        self.note("names", "", sorted({*made.keys()} - {RECORD, *made.bl_rna.properties.keys()}))
        bones = made.pose.bones if getattr(made, "pose", None) else ()
        locks = [(*b.lock_location, *b.lock_rotation, *b.lock_scale) for b in bones]
        self.note("locks", "", [each for each in locks if any(each)])
        self.note("selection sets", "", len(getattr(made, "selection_sets", ())))
        self.note("labels", "", sorted(node.label for node in nodes))

    def enters(self, block: Any) -> bool:
        own_group = block.id_type == "NODETREE" and records.role(block) == Role.MATERIAL
        return own_group or block.id_type in ("MESH", "ARMATURE", "KEY")

    def skips(self, struct: Any, name: str) -> bool:
        # A view's moves are passed on to its originals, and its materials follow theirs.
        moved = is_transform(name) or name in ("attributes", "materials", "material_slots")
        moved &= name not in ("parent_type", "parent_bone")
        return (self.is_view and moved) or super().skips(struct, name)


class _SkeletonHandiwork(_Handiwork):
    """A skeleton's place and points are left out. Bind watches those, and takes them in."""

    def __init__(self, made: Any, named: Iterable[Any] = ()) -> None:
        super().__init__(made, named)
        self.note("styled", "", _has_styled_points(made.data))
        self.note("constraints", "", [c.type for c in made.constraints if c.type != "CHILD_OF"])

    def enters(self, block: Any) -> bool:
        return block.id_type == "CURVE" or super().enters(block)

    def skips(self, struct: Any, name: str) -> bool:
        drawn = is_transform(name) or name.startswith(("splines", "texspace", "constraints"))
        return drawn or super().skips(struct, name)


def _handiwork(made: Any) -> Take:
    return partial(_SkeletonHandiwork if records.role(made) == Role.SKELETON else _Handiwork, made)


def _has_masks_or_pins(data: Any) -> bool:
    layers = (each.name for each in getattr(data, "attributes", ()))
    own = (name for name in layers if name.startswith((".sculpt_mask", ".pn.")))
    return any(attributes.read_or_zeros(data, name, 0).any() for name in own)


def _has_styled_points(curve: Any) -> bool:
    return any(
        (attributes.read_property(spline.points, name) != plain).any()
        for spline in curve.splines
        for name, plain in (("radius", 1), ("tilt", 0))
    )


def remember(changes: Changes, holder: Any, field: Field, take: Take) -> None:
    """Store a fingerprint in a record, whose format stays as it is."""
    taken = take([])
    stored = {str(place): block for block, place in taken.named.items()}
    stored |= {_CHECKSUMS: json.dumps(taken.checksums, separators=(",", ":"))}
    records.replace(changes, holder, records.fields_of(holder) | {field: stored})


def has_changed(holder: Any, field: Field, take: Take) -> bool:
    """False where nothing was remembered."""
    if not (stored := records.get(holder, field)):
        return False
    # A named block that has been deleted leaves None, and each needs a place of its own.
    named = [stored[str(place)] or object() for place in range(len(stored) - 1)]
    return fingerprints.differ(json.loads(stored[_CHECKSUMS]), take(named).checksums)


def mark_untouched(changes: Changes, made: Any) -> None:
    remember(changes, made, Field.AS_MADE, _handiwork(made))


def is_touched(made: Any) -> bool:
    """What an earlier release made has no fingerprint, and may have been, so it counts too."""
    return not records.get(made, Field.AS_MADE) or has_changed(
        made, Field.AS_MADE, _handiwork(made)
    )
