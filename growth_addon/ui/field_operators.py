"""Scatter plants on a ground, or in the artist's own node tree."""

from typing import Any

import bpy

from .. import api
from ..scene.stand_ins.choosing import can_grow
from ..scene.store import records
from ..scene.store.plants import lead_of
from ..settings import FIELD_SETTINGS
from ..work import Work
from . import properties
from .forwarding import Cancellable, Forwarding, chosen_objects, option
from .properties import with_settings


def _is_source(obj: Any) -> bool:
    """An empty that is no plant's parent, or a curve that has no surface."""
    if lead_of(obj) or records.role(obj):
        return False
    if obj.type == "CURVE":
        return not (
            obj.data.bevel_depth or obj.data.extrude or obj.data.bevel_object or obj.modifiers
        )
    return not can_grow(obj) and not any(child.select_get() for child in obj.children_recursive)


@with_settings(option, FIELD_SETTINGS)
class GROWTH_OT_scatter(Cancellable):
    """Cover the active object with the other selected plants, growing in a wave. A selected empty or bare curve is where the wave starts"""  # noqa: E501

    bl_idname = "growth.scatter"
    bl_label = "Scatter"

    def start(self, context: Any) -> Work[api.Scattered]:
        ground = context.view_layer.objects.active
        if not ground:
            raise api.GrowthError("Nothing is active. Select the plants, and the ground last.")
        others = [obj for obj in context.view_layer.objects.selected if obj != ground]
        sources = list(filter(_is_source, others))
        plants = [obj for obj in others if obj not in sources]
        return api.scattering_plants(plants, ground, source=sources, **self.passed(FIELD_SETTINGS))


class GROWTH_OT_scatter_again(Forwarding):
    """Draw the field's places anew on the ground as it is now, and give it today's motion"""

    bl_idname = "growth.scatter_again"
    bl_label = "Scatter Again"

    def act(self, context: Any) -> None:
        api.scatter_again(chosen_objects(context))


class GROWTH_OT_set_sources(Forwarding):
    """Have the wave spread from the other selected objects, or with none from the middle"""

    bl_idname = "growth.set_sources"
    bl_label = "Use Selected as Sources"

    def act(self, context: Any) -> None:
        field = properties.active_field()
        chosen = [obj for obj in context.view_layer.objects.selected if not records.role(obj)]
        api.configure(field, source=chosen)


class GROWTH_OT_add_instances_node(Forwarding):
    """Add a node that puts growing instances of a grown plant on points"""

    bl_idname = "growth.add_instances_node"
    bl_label = "Growth Instances"

    @classmethod
    def poll(cls, context: Any) -> bool:
        tree = getattr(context.space_data, "edit_tree", None)
        return bool(tree and tree.type == "GEOMETRY" and not tree.library)

    def act(self, context: Any) -> None:
        tree = context.space_data.edit_tree
        node = api.add_instances_node(tree)
        for other in tree.nodes:
            other.select = other == node
        node.location, tree.nodes.active = context.space_data.cursor_location, node
        if self.from_panel:
            bpy.ops.node.translate_attach_remove_on_cancel("INVOKE_DEFAULT")


def add_menu_entry(menu: Any, context: Any) -> None:
    if GROWTH_OT_add_instances_node.poll(context):
        menu.layout.operator(GROWTH_OT_add_instances_node.bl_idname)


CLASSES = (
    GROWTH_OT_scatter,
    GROWTH_OT_scatter_again,
    GROWTH_OT_set_sources,
    GROWTH_OT_add_instances_node,
)
