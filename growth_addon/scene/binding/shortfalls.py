"""Warnings of materials and instances that differ between a growing plant and its model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ..playback import materials
from ..playback.material_copies import Wardrobe
from ..playback.nodes.swap import Swaps
from ..reading import copied_instances, inner_objects
from ..stand_ins import views

_REMEDY = "Link its materials to its data, and let all rays see it."


def of_particles(worn: list[Any]) -> list[str]:
    return [
        f'In "{material.name}", Particle Info gives only Index, Size and Random on a plant that '
        "grows. Have it read Object Info, or the attribute growth_age."
        for material in filter(materials.reads_particles, worn)
    ]


def of_swaps(obj: Any, swaps: Swaps, worn: list[Any], wardrobe: Wardrobe) -> Iterator[str]:
    if swaps.spares_instances and (swaps.tinted or swaps.always):
        lack = "get no tint" if swaps.tinted else "may read other values than their instancer's"
        name = inner_objects.with_own_looks(obj)[0].name
        yield (
            f'The instances on "{obj.name}" {lack}, or "{name}" would lose its own materials or '
            f"visibility. {_REMEDY}"
        )
    instancers = list(filter(copied_instances.has_any, views.shown_by(obj)))
    yield from of_particles(worn) if instancers else ()
    for each in (each for shown in instancers for each in copied_instances.animated(shown)):
        yield (
            f'The keys on "{each.name}" do not reach its instances on "{obj.name}", which stay as '
            "they were at Bind. Use Leaf Progress, or instance them by geometry nodes."
        )
    if any(map(copied_instances.on_geometry, instancers)):
        for each in inner_objects.with_own_looks(obj)[:1]:
            yield (
                f'"{each.name}" is instanced on "{obj.name}" without its own materials or '
                f"visibility while the plant moves. {_REMEDY}"
            )
    for material in swaps.left:
        yield (
            f'"{material.name}" gets no tint on "{obj.name}", and its textures may slide, since '
            "your nodes select by it. Have them select by a vertex group."
        )
    for material in (each for each in worn if swaps.tinted and not wardrobe.takes_tint(each)):
        yield (
            f'"{material.name}" gets no tint. Give it its colour through a Principled, Diffuse '
            "or Emission shader."
        )
