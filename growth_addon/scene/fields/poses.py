"""Keep an object that holds a plant's poses, for all the fields and nodes that scatter it."""

from __future__ import annotations

import json
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...errors import MOST_SCATTERED_VERTICES, GrowthError
from ...settings import Values
from ..binding import live, migrations, status
from ..blender import attributes, levels, versions
from ..blender.changes import Changes, temporarily
from ..playback import groups, materials
from ..steps import animating, housekeeping
from ..store import controls, records, schema, stack
from ..store.plants import Plant, is_lead, lead_of
from ..store.schema import Field, Group, Input, Role
from ..store.stored_settings import settings_of

_POSED_VERTICES = 12_000_000  # over all of a plant's poses, which bounds the memory
_FEWEST, _MOST = 16, 128
_AT_FOOT = 0.2  # of the plant's size: an origin that is further from its roots is not its foot


def of_plant(plant: Plant) -> Any:
    own = (obj for obj in bpy.data.objects if records.role(obj) == Role.POSES and not obj.library)
    return next((obj for obj in own if records.get(obj, Field.PLANT) == plant.lead), None)


def plant_of(poses: Any) -> Plant | None:
    lead = records.get(poses, Field.PLANT)
    return Plant(lead) if is_lead(lead) and records.in_scene(lead) else None


def _motion(plant: Plant) -> Values:
    return settings_of(plant) | {"style": plant.style}


def _looks(plant: Plant) -> str:
    """What the copied mesh depends on, beside the table."""
    slots = [slot.name for obj in plant.hosts for slot in obj.material_slots]
    facts = [records.get(plant.lead, name) for name in (Field.BOUND_MESH, Field.BOUND_MATERIALS)]
    return json.dumps([*facts, sorted(set(slots)), settings_of(plant)["tint"], _stance(plant.lead)])


def _stance(obj: Any) -> list[int]:
    """How it and its parents are turned and scaled. Keys would change that on every frame."""
    if not obj or stack.mover(obj) == obj:
        return []
    return [
        *(round(1e4 * v) for row in obj.matrix_basis.to_3x3() for v in row),
        *_stance(obj.parent),
    ]


def _has_other_mesh(poses: Any, plant: Plant) -> bool:
    table = records.get(poses, Field.HELPERS, {}).get(Input.TABLE)
    return table != plant.rendered_table or records.get(poses, Field.COPIED_FROM) != _looks(plant)


def is_behind(poses: Any) -> bool:
    """Whether its plant has changed, and is fit to be followed."""
    if not (plant := plant_of(poses)) or not stack.modifier_of(plant.lead):
        return False
    modifier, own = poses.modifiers[0], stack.modifier_of(plant.lead)
    names = [name for name in controls.DRIVEN if versions.has_input(modifier, name)]
    # A keyed control would have the poses made again on every frame.
    keyed = {curve.data_path for curve in versions.all_curves(plant.lead)}
    names = [name for name in names if versions.input_path(own, name) not in keyed]
    steered = any(versions.get_input(modifier, n) != versions.get_input(own, n) for n in names)
    changed = steered or _has_other_mesh(poses, plant)
    return changed and status.status_of(plant) not in status.NEEDS_BIND


def ensure(changes: Changes, plant: Plant) -> Any:
    """The plant's poses, brought up to date."""
    migrations.migrate(changes, plant)
    if not (poses := of_plant(plant)):
        empty = changes.created(bpy.data.meshes.new("Growth Poses"))
        poses = records.helper_object(changes, Role.POSES, empty, f"{plant.lead.name} Poses")
        changes.new_modifier(poses, Group.POSES, "NODES")
    modifier = poses.modifiers[0]
    changes.set(modifier, "node_group", groups.ensure(changes, Group.POSES))
    if _has_other_mesh(poses, plant):
        animating.check_current(changes, plant)
        _copy_mesh(changes, poses, plant)
    count = np.clip(_POSED_VERTICES // len(poses.data.vertices), _FEWEST, _MOST)
    controls.set_input(changes, modifier, Input.POSE_COUNT, int(count))
    controls.set_input(changes, modifier, Input.TABLE, plant.rendered_table)
    controls.write(changes, modifier, _motion(plant))
    versions.relink(modifier)
    return poses


def _copy_mesh(changes: Changes, poses: Any, plant: Plant) -> None:
    lead, hosts = plant.lead, levels.by_level(list(plant.hosts))[0]
    _check_size(lead, sum(records.get(obj, Field.VERTEX_COUNT, 0) for obj in hosts))
    with temporarily() as looking:
        live.play(looking, list(plant.hosts))
        mesh = live.bound_copy(changes, hosts, plant, np.linalg.inv(np.array(lead.matrix_world)))
    _check_size(lead, len(mesh.vertices))
    for slot, material in enumerate(mesh.materials):
        if material and not records.role(material) and materials.swims(material):
            mesh.materials[slot] = materials.growing_copy(changes, material, tint=False)
    changes.delete_if_unused([poses.data])
    changes.set(poses, "data", mesh)
    changes.set(poses, "matrix_basis", Matrix.Translation(-foot_of(plant)) @ lead.matrix_world)
    fields = {
        Field.PLANT: lead,
        Field.HELPERS: {Input.TABLE.value: plant.rendered_table},
        Field.COPIED_FROM: _looks(plant),
    }
    records.update(changes, poses, fields)


def _check_size(lead: Any, vertices: int) -> None:
    if vertices > MOST_SCATTERED_VERTICES:
        raise GrowthError(
            f'"{lead.name}" has {vertices:,} vertices, and a plant that is scattered may have '
            f"{MOST_SCATTERED_VERTICES:,}. Decimate it, or use a coarser level of detail."
        )


def foot_of(plant: Plant) -> Any:
    """The place in the world that is set on the ground: its origin, if that is at its roots."""
    matrix, table = plant.lead.matrix_world, plant.table
    points = attributes.transformed(attributes.positions(table), np.array(matrix))
    roots = points[attributes.read(table, schema.PARENT) < 0]
    middle = Vector((*roots[:, :2].mean(axis=0), roots[:, 2].min()))
    size = max(np.linalg.norm(np.ptp(points, axis=0)), plant.lead.dimensions.length)
    return matrix.translation if (matrix.translation - middle).length < _AT_FOOT * size else middle


def unconnected_nodes() -> list[tuple[Any, Plant]]:
    """Growth Instances nodes whose poses are not those of the plant that they name."""
    found = []
    for node in groups.instancing_nodes():
        lead = lead_of(node.inputs[Input.PLANT].default_value)
        own = records.get(node.inputs[Input.POSES].default_value, Field.PLANT)
        if is_lead(lead) and lead != own and not node.id_data.library:
            found.append((node, Plant(lead)))
    return found


def are_behind() -> list[Any]:
    own = (obj for obj in bpy.data.objects if records.role(obj) == Role.POSES and not obj.library)
    return list(filter(is_behind, own))


def follow(changes: Changes) -> None:
    """Bring all poses up to date with their plants, and give each node those of its plant."""
    behind, nodes = are_behind(), unconnected_nodes()
    for plant in filter(None, map(plant_of, behind)):
        ensure(changes, plant)
    for node, plant in nodes:
        changes.set(node.inputs[Input.POSES], "default_value", ensure(changes, plant))
    if behind or nodes:
        housekeeping.sweep(changes)
