"""Bake the live growth to keyframed relative shape keys.

A bake is a recording: it holds the motion of every modifier up to Growth, and switches them off.
Keys that an armature or a wave then moved would no longer meet at the front, and pull threads.
"""

from __future__ import annotations

from typing import Any, cast

import bpy
import numpy as np

from ..core.geometry.arrays import Floats
from ..errors import GrowthError
from ..scene.binding import dressing, live, normals, rendered_look, shading, storing
from ..scene.blender import attributes, current, parenting, versions
from ..scene.blender.changes import Changes, temporarily
from ..scene.playback import modifiers, probes
from ..scene.playback.nodes.source import INSTANCE
from ..scene.stand_ins import hiding, likeness, looks, places
from ..scene.steps import housekeeping, recordings
from ..scene.store import baked_keys, derived, keyframes, records, schema, stack
from ..scene.store.schema import Field, Input, Output, Role
from ..settings import Values
from ..work import Work, part
from . import stretches
from .ages import Ages, read_ages, write_ages
from .omissions import changing_surfaces
from .sampling import Baked, baked_size, check_size, growth_frames, key_frames, played_once, time_of

Poses = dict[float, Floats]  # offsets, by time


def bake(changes: Changes, hosts: list[Any], vertices: int, values: Values) -> Work[Baked]:
    check_size(hosts[0].name, vertices, values)
    with temporarily() as playing:
        live.play(playing, hosts)
        for obj in hosts:
            # These will run on the keys, so they must not be in them too.
            for modifier in stack.split(obj)[1]:
                playing.set(modifier, "show_viewport", False)
        with temporarily() as looking:
            live.set_output(looking, hosts, Output.AT_REST)
            finished = live.points(hosts, np.eye(4), growth_frames(values)[1])
            check_size(hosts[0].name, len(finished), values)
            linear = [np.array(obj.matrix_world)[:3, :3] for obj in hosts]
            applied = {o: stretches.stretch_of(o) for o in filter(stretches.spoils_normals, hosts)}
            copies = {
                obj: _finished_mesh(changes, obj, applied.get(obj, np.eye(4)))
                for obj in hosts
                if obj in applied or not _takes_keys(obj)
            }
            omissions = rendered_look.left_out(list(copies)) + shading.warnings(list(copies))
        omissions += changing_surfaces(list(copies), values)
        bases = [_basis(obj, copies.get(obj)) for obj in hosts]
        offsets_at = played_once(lambda at: _offsets(at, hosts, bases), len(finished), values)

        def in_world(frame: int) -> Floats:
            return np.concatenate(list(map(attributes.transformed, offsets_at(frame), linear)))

        diagonal = float(np.linalg.norm(np.ptp(finished, axis=0)))
        frames, error = yield from part(key_frames(hosts[0], in_world, diagonal, values), 0, 0.8)
        poses: dict[float, list[Floats]] = {}
        for frame in frames:
            poses[time_of(frame)] = offsets_at(frame)
            yield 0.8 + 0.2 * len(poses) / len(frames)
        ages = read_ages(hosts, frames[0], frames[-1])
    places.take(changes, recordings.places_of_recordings(hosts))
    collections = records.collections_by_object() if copies else {}
    for index, obj in enumerate(hosts):
        own = {time: pose[index] for time, pose in poses.items()}
        recordings.remove_ages(changes, obj)
        if obj in applied:
            stretches.apply(copies[obj], applied[obj])
            own = {time: attributes.transformed(each, applied[obj]) for time, each in own.items()}
        if obj in copies:
            player = _key_copy(changes, obj, copies[obj], collections.get(obj, ()), own, ages)
            parenting.attach(player, obj, np.linalg.inv(applied.get(obj, np.eye(4))))
        else:
            _key_in_place(changes, player := obj, own, ages)
        if ages:
            lag = player.data.shape_keys.key_blocks[-1]
            write_ages(changes, player, [obj], ages, (lag.id_data, lag.path_from_id("value")))
    players = {obj: records.get(obj, Field.BAKED_COPY) for obj in copies}
    looks.take_on(changes, {player: obj for obj, player in players.items()})
    for obj, player in players.items():
        hiding.pass_on_schedule(changes, [obj], player)
        derived.mark_untouched(changes, player)
    changes.pass_selection(players)
    hiding.hide(changes, list(copies))
    keys = sum(any(offsets.any() for offsets in pose) for pose in poses.values())
    size = baked_size(len(finished), keys)
    return Baked(keys, error, size, values["tolerance"], tuple(dict.fromkeys(omissions)))


def _takes_keys(obj: Any) -> bool:
    """Whether keys on the object's own mesh can show all that it does."""
    if not storing.reads_own_mesh(obj) or Input.INSTANCES in records.get(obj, Field.HELPERS, {}):
        return False
    mesh = obj.data
    if mesh.users - mesh.use_fake_user > 1 or mesh.library or len(obj.particle_systems):
        return False
    # The others are switched off, and may do more than move vertices: set normals or UVs, say.
    if any(modifier.type not in stack.DEFORMERS for modifier in stack.split(obj)[0]):
        return False
    relative = not mesh.shape_keys or mesh.shape_keys.use_relative
    return relative and not (stack.has_own_keys(obj) and stack.split(obj)[0])


def _finished_mesh(changes: Changes, obj: Any, stretch: Floats) -> Any:
    """Its materials are served as they will need it once it has been given the `stretch`."""
    known = live.unrealized([obj])[obj]
    with temporarily() as looking:
        rendered_look.show(looking, [obj])
        shown, graph = live.evaluated([obj])[0], current.graph()
        mesh = changes.created(
            bpy.data.meshes.new_from_object(shown, preserve_all_data_layers=True, depsgraph=graph)
        )
        for slot, material in enumerate(live.original_materials(shown)[: len(mesh.materials)]):
            mesh.materials[slot] = material
    for weights in probes.WEIGHTS:  # this copy has the vertex groups themselves
        attributes.remove(mesh, weights)
    own_space = np.linalg.inv(np.array(obj.matrix_world))
    for name, values in shading.vertex_values(
        obj, mesh, list(mesh.materials), stretch, known
    ).items():
        attributes.write(mesh, name, values, "FLOAT_VECTOR")
    rendered_look.drop_faces(mesh, shading.unseen(mesh, known))
    attributes.remove(mesh, INSTANCE)
    normals.restore(mesh, [obj], own_space)
    return mesh


def _basis(obj: Any, copy: Any) -> Floats | None:
    """What keys add to; None where the user's own keys move that from frame to frame."""
    return None if not copy and stack.has_own_keys(obj) else attributes.positions(copy or obj.data)


def _offsets(frame: int, hosts: list[Any], bases: list[Floats | None]) -> list[Floats]:
    offsets: list[Floats] = []
    for shown, basis in zip(live.evaluated(hosts, frame), bases, strict=True):
        mesh = live.mesh_of(shown)
        basis = attributes.read(mesh, schema.REST) if basis is None else basis
        check_topology(shown.name, frame, len(mesh.vertices), len(basis))
        offsets.append(attributes.positions(mesh) - basis)
    return offsets


def check_topology(name: str, frame: int, count: int, expected: int) -> None:
    if count != expected:
        raise GrowthError(
            f'A modifier changes the vertex count of "{name}" on frame {frame}, which shape keys '
            "cannot follow. Apply or remove it, then press Bind."
        )


def _key_copy(
    changes: Changes, obj: Any, mesh: Any, collections: Any, poses: Poses, ages: Ages | None
) -> Any:
    copy = changes.new_object(f"{obj.name} Baked", mesh, collections)
    changes.name_last(copy, f"{obj.name} Baked")
    records.stamp(copy, Role.BAKED, {Field.TINTED: dressing.is_tinted(obj)})
    copy.hide_render = hiding.stays_off(obj)
    likeness.copy_looks(obj, copy)
    for modifier in stack.split(obj)[1]:
        _copy_modifier(changes, modifier, copy)
    add_keys(changes, copy, poses, ages)
    if earlier := records.get(obj, Field.BAKED_COPY):
        changes.pass_selection({earlier: copy})
        housekeeping.retire(changes, [earlier])
    records.update(changes, obj, {Field.BAKED_COPY: copy})
    return copy


def _copy_modifier(changes: Changes, modifier: Any, copy: Any) -> None:
    """With its node inputs. What is keyed or driven on it, the copy reads from the original."""
    obj, context = modifier.id_data, cast(Any, bpy.context)
    with context.temp_override(object=obj, active_object=obj, selected_objects=[obj, copy]):
        bpy.ops.object.modifier_copy_to_selected(modifier=modifier.name)
    for curve in versions.all_curves(obj):
        if curve.data_path.startswith(modifier.path_from_id()):
            looks.drive(changes, copy, obj, curve.data_path)


def _key_in_place(changes: Changes, obj: Any, poses: Poses, ages: Ages | None) -> None:
    recordings.keep_edited_keys(changes, obj)
    old, had_keys = stack.baked_keys(obj), bool(obj.data.shape_keys)
    for key in (keys := add_keys(changes, obj, poses, ages)):
        key.slider_max = schema.BAKED_MARK
    block = obj.data.shape_keys
    made_basis = not had_keys or records.get(block, Field.MADE_BASIS, False)
    records.update(changes, block, {Field.MADE_BASIS: made_basis})
    baked_keys.mark_untouched(changes, obj, keys)
    recordings.remove_keys(changes, obj, old)
    recorded = [modifier for modifier in stack.split(obj)[0] if modifier.show_render]
    recorded.append(stack.modifier_of(obj))
    switched_off = [
        *records.get(obj, Field.SWITCHED_OFF, []),
        *(m.persistent_uid for m in recorded),
    ]
    records.update(changes, obj, {Field.SWITCHED_OFF: list(dict.fromkeys(switched_off))})
    for modifier in recorded:
        modifiers.switch(changes, modifier, False)
    # A material may come to need this at any time.
    attributes.replace(changes, obj.data, schema.REST, attributes.positions(obj.data))


def add_keys(changes: Changes, obj: Any, poses: Poses, ages: Ages | None = None) -> list[Any]:
    """A key for each time's offsets, fading in from the time before and out to the next.

    With `ages` a last key moves nothing, and its value is their lag.
    """
    active = obj.active_shape_key_index
    changes.on_failure(lambda: setattr(obj, "active_shape_key_index", active))
    if not obj.data.shape_keys:
        obj.shape_key_add(name="Basis")
        changes.on_failure(obj.shape_key_clear)
    block, times = obj.data.shape_keys, list(poses)
    basis = attributes.read_property(block.reference_key.points, "co", 3)
    keys, curves = list[Any](), dict[str, keyframes.Keys]()

    def add(name: str, values: keyframes.Keys) -> Any:
        keys.append(key := obj.shape_key_add(name=f"Growth {name}", from_mix=False))
        changes.on_failure(lambda: obj.shape_key_remove(key))
        key.value, curves[key.path_from_id("value")] = 0, values
        return key

    for index, (time, offsets) in enumerate(poses.items()):
        if offsets.any() or (time == times[-1] and not keys):
            around = times[max(index - 1, 0) : index + 2]
            key = add(f"{time:g}", [(at, float(at == time)) for at in around])
            key.points.foreach_set("co", np.ascontiguousarray(basis + offsets, np.float32).ravel())
    if ages:
        add("Lag", ages.lags).mute = True
    keyframes.add_linear(changes, block, curves)
    return keys
