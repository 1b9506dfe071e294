"""The settings that Cycles, which is an add-on, keeps on objects and materials."""

from __future__ import annotations

from typing import Any


def defaults(block: Any) -> dict[str, Any]:
    """Empty where Cycles is switched off."""
    group = block.bl_rna.properties.get("cycles")
    every = group.fixed_type.properties if group else ()
    return {each.identifier: each.default for each in every if each.is_runtime}


def chosen_settings(block: Any) -> dict[str, Any]:
    """Those that differ from their defaults. Merely reading the group would add it to a block."""
    if not ("cycles" in block.bl_rna.properties and block.is_property_set("cycles")):
        return {}
    values = ((name, getattr(block.cycles, name), usual) for name, usual in defaults(block).items())
    return {name: value for name, value, usual in values if value != usual}
