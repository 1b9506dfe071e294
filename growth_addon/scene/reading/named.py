"""The vertex groups and materials that settings and marks name."""

from __future__ import annotations

from typing import Any

from ...errors import GrowthError
from ...settings import Values
from ..store.marks import Mark
from .bodies import has_group

GROUP_SETTINGS = ("root_group", "static_group", "leaf_group")
MATERIAL_SETTINGS = ("static_materials", "leaf_materials")


def named_groups(values: Values, marks: list[Mark]) -> list[str]:
    used = [name for name in GROUP_SETTINGS if name != "root_group" or values["roots"] == "GROUP"]
    names = [*(values[name] for name in used), *(mark.group for mark in marks)]
    return list(dict.fromkeys(filter(None, names)))


def named_materials(values: Values, marks: list[Mark]) -> list[str]:
    names = [
        *(each for name in MATERIAL_SETTINGS for each in values[name]),
        *(m.material for m in marks),
    ]
    return list(dict.fromkeys(filter(None, names)))


def check_group(hosts: list[Any], name: str) -> None:
    if not any(has_group(obj, name) for obj in hosts):
        raise GrowthError(
            f'"{hosts[0].name}" has no vertex group "{name}". Pick another, or clear the setting.'
        )
