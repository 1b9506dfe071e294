"""Keep an object that holds a plant's poses, for all the fields and nodes that scatter it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...errors import MOST_SCATTERED_VERTICES, GrowthError
from ...settings import SETTINGS, Values
from ..binding import dressing, live, migrations, recorded, rendered_look, shading
from ..binding.shaping import Shaping
from ..blender import attributes, current, levels, versions, visibility
from ..blender.access import is_being_edited
from ..blender.apart import Apart
from ..blender.changes import Changes, temporarily
from ..playback import groups, modifiers
from ..playback.nodes import poses as nodes
from ..stand_ins import hiding, schedules
from ..steps import animating
from ..store import controls, derived, records, schema, stack, timelines
from ..store.plants import Plant, is_lead
from ..store.schema import Field, Group, Input, Role
from ..store.stored_settings import settings_of
from . import libraries

_POSED_VERTICES = 4_000_000  # over all of a plant's poses, which bounds memory and a frame's time
_FEWEST, _MOST = 16, 48
_AT_FOOT = 0.2  # of the plant's size: an origin that is further from its roots is not its foot


def plant_of(poses: Any) -> Plant | None:
    lead = records.get(poses, Field.PLANT)
    return Plant(lead) if is_lead(lead) and records.in_scene(lead) else None


def every(changes: Changes) -> list[Any]:
    """Those that can be changed here."""
    own = (obj for obj in bpy.data.objects if records.role(obj) == Role.POSES and not obj.library)
    return [obj for obj in own if _modifier(obj) and not changes.is_doomed(obj)]


def _modifier(poses: Any) -> Any:
    return stack.modifier_of(poses, Group.POSES)


class _Looks(Shaping):
    """All that the copy of a plant's mesh depends on, beside the table."""

    def __init__(self, plant: Plant, named: Iterable[Any]) -> None:
        hosts = list(plant.hosts)
        super().__init__(plant, named)
        self.note_blocks("off", set(hosts) - set(_seen(hosts) or hosts))
        self.note("held", "", dressing.held_for_materials(hosts))
        self.note_shading(hosts)
        self.note("tint", "", (values := settings_of(plant))["tint"])
        if "curve" in self.checksums:  # something is animated, so the frame of the copy matters
            self.note(
                "frame",
                "",
                _last_frame(values, next(iter(plant.lead.users_scene), current.scene())),
            )

    def skips(self, struct: Any, name: str) -> bool:
        """Where the plant stands is of no account, but its turn and its scale are."""
        stands = name in ("location", "delta_location") and self.places_the_plant(struct)
        return stands or super().skips(struct, name)


class _KeyedSettings(derived.ArtistsData):
    """The keys and drivers on a plant's settings, whose values change with the frame."""

    def __init__(self, lead: Any, named: Iterable[Any]) -> None:
        super().__init__([], named)
        modifier = stack.modifier_of(lead)
        timed = set(controls.timed_paths(modifier).values())
        own = (
            c for c in versions.all_curves(lead) if c.data_path.startswith(modifier.path_from_id())
        )
        self.note_animation(lead, [curve for curve in own if curve.data_path not in timed])

    def ignores(self, item: Any) -> bool:
        return False


def _has_other_keys(poses: Any, plant: Plant) -> bool:
    return derived.has_changed(poses, Field.KEYED_FROM, partial(_KeyedSettings, plant.lead))


def remember(changes: Changes, poses: Any, plant: Plant) -> None:
    derived.remember(changes, poses, Field.MADE_FROM, partial(_Looks, plant))


def _has_other_mesh(poses: Any, plant: Plant) -> bool:
    table = records.get(poses, Field.HELPERS, {}).get(Input.TABLE)
    return table != plant.rendered_table or derived.has_changed(
        poses, Field.MADE_FROM, partial(_Looks, plant)
    )


def _plays_like(poses: Any, growth: Any) -> bool:
    """Poses of format 2 have their own copy of the motion, which is that of their release."""
    group = _modifier(poses).node_group
    if inner := records.get(group, Field.ORIGINAL):
        return inner == growth
    return records.get(group, Field.SIGNATURE) == records.get(growth, Field.SIGNATURE)


def growth_of(changes: Changes, poses: Any) -> Any:
    """A Growth group that plays as the poses do."""
    known = (group for group in bpy.data.node_groups if records.role(group) == Group.GROWTH)
    alike = next((group for group in known if _plays_like(poses, group)), None)
    return alike or groups.ensure(changes, Group.GROWTH)


def is_behind(poses: Any) -> bool:
    """Whether its plant has changed. Poses whose plant is gone stay as they are."""
    if not (plant := plant_of(poses)) or not (own := stack.modifier_of(plant.lead, Group.GROWTH)):
        return False
    modifier = _modifier(poses)
    names = [n for n in controls.DRIVEN if all(versions.has_input(m, n) for m in (modifier, own))]
    # A keyed control would have the poses made again on every frame.
    names = [name for name in names if not controls.is_keyed(own, name)]
    steered = any(versions.get_input(modifier, n) != versions.get_input(own, n) for n in names)
    for name, value in _ramps(modifier, plant).items():
        steered |= not np.allclose(versions.get_input(modifier, name), value, atol=1e-6)
    steered |= _has_other_keys(poses, plant)
    return steered or not _plays_like(poses, own.node_group) or _has_other_mesh(poses, plant)


def _ramps(modifier: Any, plant: Plant) -> dict[str, Any]:
    """Those that the poses' node group has, however old it is."""
    wanted = timelines.ramp_inputs(stack.modifier_of(plant.lead), settings_of(plant))
    return {name: value for name, value in wanted.items() if versions.has_input(modifier, name)}


def follow(changes: Changes, poses: Any) -> bool:
    """Says whether there was anything to do."""
    plant = plant_of(poses)
    if not plant or not stack.modifier_of(plant.lead, Group.GROWTH):
        return False
    if records.get(poses, Field.MADE_FROM) and not (
        is_behind(poses) or libraries.has_changed(poses)
    ):
        return False
    if any(map(is_being_edited, plant.members)):
        return False
    _update(changes, poses, plant)
    return True


def ensure(changes: Changes, plant: Plant) -> Any:
    """The plant's poses in today's form. An older field's are left to that."""
    migrations.migrate(changes, plant)
    own = (each for each in every(changes) if records.get(each, Field.PLANT) == plant.lead)
    if not (poses := next((p for p in own if groups.is_current(_modifier(p).node_group)), None)):
        empty = changes.created(bpy.data.meshes.new("Growth Poses"))
        poses = records.helper_object(changes, Role.POSES, empty, f"{plant.lead.name} Poses")
        changes.new_modifier(poses, Group.POSES, "NODES")
    for warning in recorded.unused_work(plant):
        changes.tell(warning)
    hosts = list(plant.hosts)
    if rendered := set(_seen(hosts)):
        off = {str(place): obj for place, obj in enumerate(hosts) if obj not in rendered}
        records.update(changes, poses, {Field.LEFT_OUT: off or None})
    _update(changes, poses, plant, anew=True)
    return poses


def _update(changes: Changes, poses: Any, plant: Plant, anew: bool = False) -> None:
    modifier, vertices = poses.modifiers[0], len(poses.data.vertices)
    if anew or not records.get(poses, Field.MADE_FROM) or _has_other_mesh(poses, plant):
        animating.check_current(changes, plant)
        _copy_mesh(changes, poses, plant)
    growth = stack.modifier_of(plant.lead, Group.GROWTH).node_group
    if not modifier.node_group or not _plays_like(poses, growth):
        changes.set(
            modifier, "node_group", groups.around(changes, Group.POSES, growth, nodes.build)
        )
    if anew or len(poses.data.vertices) > vertices:
        count = np.clip(_POSED_VERTICES // len(poses.data.vertices), _FEWEST, _MOST)
        controls.set_input(changes, modifier, Input.POSE_COUNT, int(count))
    controls.set_input(changes, modifier, Input.TABLE, plant.rendered_table)
    if versions.has_input(modifier, Input.SKEWED):
        controls.set_input(changes, modifier, Input.SKEWED, modifiers.is_stretched(plant.lead))
    if rekeyed := _has_other_keys(poses, plant):
        current.graph()  # which gives the settings their new values
    values = settings_of(plant) | {"style": plant.style}
    # A keyed setting keeps its value until its keys change, or any edit would retime the field.
    if not (anew or rekeyed):
        own = stack.modifier_of(plant.lead)
        values = {n: v for n, v in values.items() if not controls.is_keyed(own, SETTINGS[n].label)}
    controls.write(changes, modifier, values)
    for name, value in _ramps(modifier, plant).items():
        controls.set_input(changes, modifier, name, value)
    versions.relink(modifier)
    derived.remember(changes, poses, Field.KEYED_FROM, partial(_KeyedSettings, plant.lead))
    libraries.remember(changes, poses, plant.lead)
    dressing.dress(changes, [poses])


def _seen(hosts: list[Any]) -> list[Any]:
    """A field is one object, so a part of it cannot be hidden from the camera alone."""
    off = visibility.out_of_every_layer()
    on = (obj for obj in hiding.rendered(hosts) if obj not in off)
    return [obj for obj in on if obj.visible_camera and not obj.is_holdout]


def _scattered_hosts(poses: Any, hosts: list[Any], frame: float) -> list[Any]:
    """Those that render. Once the whole plant is put out of the way, those that did at Scatter."""
    left_out = set(records.get(poses, Field.LEFT_OUT, {}).values())
    shown = schedules.shown_on(_seen(hosts), frame)
    return shown or [obj for obj in hosts if obj not in left_out] or hosts


def _last_frame(values: Values, scene: Any) -> float:
    last = timelines.whole_frames(values)[1]
    return last * scene.render.frame_map_new / scene.render.frame_map_old


def _copy_mesh(changes: Changes, poses: Any, plant: Plant) -> None:
    """As a render shows the plant when it has grown, whichever frame the artist is on."""
    lead, every_host, values = plant.lead, list(plant.hosts), settings_of(plant)
    frame = _last_frame(values, scene := current.scene())
    hosts = levels.by_level(_scattered_hosts(poses, every_host, frame))[0]
    _check_size(lead, sum(records.get(obj, Field.VERTEX_COUNT, 0) for obj in hosts))
    # The table may be pinned to the lead's vertices, so those come first in any case.
    first = [lead] * (lead not in hosts)
    with temporarily() as looking:
        apart = Apart(looking, scene, as_rendered=True)
        for obj in every_host:
            apart.link(obj)
        with current.evaluating(partial(apart.graph_at, frame)):
            live.play(looking, every_host)
            (shown,) = live.evaluated([lead])
            matrix, foot = shown.matrix_world.copy(), _foot_of(shown, plant)
            unwanted = len(live.mesh_of(shown).vertices) * len(first)
            mesh = live.bound_copy(changes, first + hosts, plant, np.linalg.inv(np.array(matrix)))
            warnings = rendered_look.left_out(hosts)
    _check_size(lead, len(mesh.vertices))
    for warning in warnings + shading.warnings(hosts):
        changes.tell(warning)
    rows = attributes.read(mesh, schema.ROW)
    rows[:unwanted] = -1
    attributes.write(mesh, schema.ROW, rows, schema.ROW.data_type)
    # Each plant of a field adds a random number of its own.
    randoms = attributes.read(mesh, schema.RANDOM) * (1, 0, 0)
    attributes.write(mesh, schema.RANDOM, randoms, schema.RANDOM.data_type)
    changes.delete_if_unused([poses.data])
    changes.set(poses, "data", mesh)
    changes.set(poses, "matrix_basis", Matrix.Translation(-foot) @ matrix)
    fields = {
        Field.PLANT: lead,
        Field.HELPERS: {Input.TABLE.value: plant.rendered_table},
        Field.TINTED: values["tint"],
    }
    records.update(changes, poses, fields)
    remember(changes, poses, plant)


def _check_size(lead: Any, vertices: int) -> None:
    if vertices > MOST_SCATTERED_VERTICES:
        raise GrowthError(
            f'"{lead.name}" has {vertices:,} vertices, and a plant that is scattered may have '
            f"{MOST_SCATTERED_VERTICES:,}. Decimate it, or use a coarser level of detail."
        )


def _foot_of(lead: Any, plant: Plant) -> Any:
    """The place in the world that is set on the ground: its origin, if that is at its roots."""
    matrix, table = lead.matrix_world.copy(), plant.table
    points = attributes.transformed(attributes.positions(table), np.array(matrix))
    roots = points[attributes.read(table, schema.PARENT) < 0]
    middle = Vector((*roots[:, :2].mean(axis=0), roots[:, 2].min()))
    size = max(np.linalg.norm(np.ptp(points, axis=0)), lead.dimensions.length)
    # The origin of a potted plant is under its pot, which is not scattered.
    lifted = matrix.translation.z < middle.z and plant.parts.get("support")
    at_foot = (matrix.translation - middle).length < _AT_FOOT * size and not lifted
    return matrix.translation if at_foot else middle
