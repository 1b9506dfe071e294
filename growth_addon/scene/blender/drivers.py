"""Make drivers that pass a value on, and find those that read a data-block."""

from __future__ import annotations

from typing import Any

import bpy


def pass_on(curve: Any, block: Any, path: str) -> None:
    """Have a new driver give a property's value. It needs no Python, so it runs in any file."""
    curve.driver.type = "AVERAGE"
    aim(curve.driver.variables.new().targets[0], block, path)


def targets_reading(blocks: list[Any], but_for: tuple[str, ...] = ()) -> list[Any]:
    """Those that can be changed here, less those of drivers whose own paths begin so."""
    data: Any = bpy.data
    users = set[Any]().union(blocks, *data.user_map(subset=blocks).values())
    users = {each for each in users if not each.library}
    users |= {getattr(each, "node_tree", None) for each in users}
    animations = filter(None, (getattr(each, "animation_data", None) for each in users))
    curves = (c for each in animations for c in each.drivers if not c.data_path.startswith(but_for))
    targets = (variable.targets[0] for curve in curves for variable in curve.driver.variables)
    return [target for target in targets if target.id in blocks]


def aim(target: Any, block: Any, path: str) -> None:
    target.id_type = block.id_type
    target.id, target.data_path = block, path


def follow(owner: Any, name: str, block: Any, path: str) -> None:
    """Have a property, or each number of it, read a path of a data-block."""
    added = owner.driver_add(name)
    for curve in added if isinstance(added, list) else [added]:
        pass_on(curve, block, f"{path}[{curve.array_index}]" if isinstance(added, list) else path)
