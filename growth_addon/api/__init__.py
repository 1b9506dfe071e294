"""Growth for scripts. The panel and batch use these same calls.

`objects` is an object or several, and defaults to the selection. Keyword settings are those of
docs/controls.md. Bad input raises `GrowthError`, and any failure leaves the scene as it was.
"""

from ..errors import GrowthError
from ..export.engines.targets import ENGINES
from ..export.rigging import Rigged
from ..export.sampling import Baked
from ..export.writing import Exported
from ..scene.binding.status import Status
from ..scene.fields.handle import Scattered
from ..scene.store.marks import Mark
from ..scene.store.plants import Plant
from .calling import refresh, take_warnings
from .exports import (
    bake_shape_keys,
    bake_size,
    baking,
    export,
    exporting,
    make_rig,
    making_rig,
    remove_rig,
    remove_shape_keys,
)
from .fields import add_instances_node, scatter, scatter_again, scattering_plants
from .parts import (
    clear_mark,
    clearing_mark,
    get_marks,
    mark_facing,
    mark_kind,
    mark_parent,
    mark_root,
    marking_part,
    time_branch,
)
from .plants import (
    animate,
    bind,
    binding,
    build_skeleton,
    building_skeleton,
    configure,
    get_settings,
    grow,
    growing,
    remove,
    status,
)

__all__ = [
    "ENGINES", "Baked", "Exported", "GrowthError", "Mark", "Plant", "Rigged", "Scattered", "Status",
    "add_instances_node", "animate", "bake_shape_keys", "bake_size", "baking", "bind", "binding",
    "build_skeleton", "building_skeleton", "clear_mark", "clearing_mark", "configure", "export",
    "exporting", "get_marks", "get_settings", "grow", "growing", "make_rig", "making_rig",
    "mark_facing", "mark_kind",
    "mark_parent", "mark_root", "marking_part", "refresh", "remove", "remove_rig",
    "remove_shape_keys", "scatter", "scatter_again", "scattering_plants", "status",
    "take_warnings", "time_branch",
]  # fmt: skip
