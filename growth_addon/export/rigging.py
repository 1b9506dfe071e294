"""Turn the growth into an armature, weights and an action."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.geometry.arrays import Floats, Ints, group_sum, length, through
from ..core.geometry.surface import Frame
from ..core.motion import bones
from ..core.parts.kinds import Kind
from ..errors import MOST_BAKED_BYTES, GrowthError
from ..scene.binding import live, recorded, shading
from ..scene.blender import attributes, current, parenting
from ..scene.blender.changes import Changes, temporarily
from ..scene.playback import probes
from ..scene.stand_ins import hiding, homes, likeness, looks
from ..scene.steps import recordings
from ..scene.store import derived, keyframes, records, schema
from ..scene.store.plants import Plant
from ..scene.store.schema import Field, Output, Role
from ..settings import Values
from ..work import Work, part
from . import armatures
from .ages import read_ages, write_ages
from .armatures import Bones
from .copies import Copies, finished_copies, take_names
from .files import write_model
from .omissions import dropped_motion, dropped_surfaces
from .sampling import growth_frames, time_of
from .shape_keys import check_topology

_LAG = f'["{schema.RIG_LAG}"]'
_SAMPLES = 24  # frames by which bones and weights are chosen
_MOST_KEYS = 300  # for each bone, unless the plant sways, which takes a key every other frame
_MOST_SWAYING_KEYS = 1500
_MOST_MEASURED = 60_000_000  # vertices over all the frames on which the error is measured
_BYTES_PER_SAMPLE = 12 * 4


@dataclass(frozen=True)
class Rigged:
    """Errors are distances of vertices from the live growth, as shares of the plant's diagonal."""

    bones: int
    error: float  # the largest on any frame
    mean_error: float  # over the vertices, on the worst frame
    warnings: list[str]

    def __str__(self) -> str:
        return f"{self.bones} bones, mean error {self.mean_error:.2%}, largest {self.error:.2%}"


def make_rig(changes: Changes, plant: Plant, values: Values) -> Work[Rigged]:
    """In the scene, where the rigged copies take the place of the plant's own objects."""
    lead, hosts = plant.lead, list(plant.hosts)
    collections = records.collections_by_object()
    with temporarily() as playing:
        live.play(playing, hosts)
        copies, armature, rigged = yield from _rig(changes, plant, values, posable=True)
        rigged.warnings.extend(dropped_surfaces(hosts, values))
        place = live.evaluated([lead], growth_frames(values)[1])[0].matrix_world.copy()
        ages = read_ages(copies.hosts, *_rigged_frames(plant, values))
    recordings.unbake(changes, hosts)
    armature.name = f"{lead.name} Rig"
    # Named here, its action has a user even while the artist plays another.
    records.stamp(armature, Role.RIG, {Field.TAKE: armature.animation_data.action})
    records.update(changes, lead, {Field.RIG: armature})
    # It was made where the plant stands when growth ends, which may not be where it is now.
    parenting.attach(armature, lead, np.array(place.inverted_safe()))
    if ages:
        armature[schema.RIG_LAG] = 0.0
        keyframes.add_control(changes, armature, _LAG, ages.lags)
    for obj, level in zip(copies.objects, copies.levels, strict=True):
        obj.name = f"{level[0].name} Rigged"
        records.stamp(obj, Role.BAKED, {Field.TINTED: values["tint"]})
        likeness.copy_looks(level[0], obj)
        own = shading.object_values([obj], obj.data.materials)
        for name in own.keys() & set(obj.data.attributes.keys()):
            # Without the attribute, the artist can change the skin's own.
            if np.allclose(attributes.read(obj.data, name), own[name], atol=1e-6):
                attributes.remove(obj.data, name)
        obj.hide_render = all(map(hiding.stays_off, level))
        if ages:
            write_ages(changes, obj, level, ages, (armature, _LAG))
    skin_of = {h: o for o, level in zip(copies.objects, copies.levels, strict=True) for h in level}
    for host in hosts:  # one that is left out of renders is in no skin, and is hidden all the same
        records.update(changes, host, {Field.BAKED_COPY: skin_of.get(host, copies.objects[0])})
    if lead in collections:
        homes.put_in(changes, armature, collections[lead])
    changes.pass_selection(dict.fromkeys(hosts, armature))
    hiding.hide(changes, hosts)
    looks.take_on(changes, {skin_of[level[0]]: level[0] for level in copies.levels})
    for obj, level in zip(copies.objects, copies.levels, strict=True):
        hiding.pass_on_schedule(changes, level, obj)
    for obj in (armature, *copies.objects):
        derived.mark_untouched(changes, obj)
    return rigged


def export_rig(plant: Plant, path: Path, values: Values) -> Work[Rigged]:
    with temporarily() as changes:
        live.play(changes, list(plant.hosts))
        work = _rig(changes, plant, values, posable=False)
        copies, armature, rigged = yield from part(work, 0, 0.8)
        first, last = _rigged_frames(plant, values)
        armatures.retime(armature, lambda times: times / time_of(1) - first)
        take_names(changes, copies)
        write_model(copies.objects, [armature, *copies.colliders], path, (0, last - first))
    return rigged


def _rigged_frames(plant: Plant, values: Values) -> tuple[int, int]:
    (first, last), scene = growth_frames(values), current.scene()
    if recorded.outlasts_growth(plant.lead):
        return min(first, scene.frame_start), max(last, scene.frame_end)
    return first, last


def _rig(
    changes: Changes, plant: Plant, values: Values, posable: bool
) -> Work[tuple[Copies, Any, Rigged]]:
    first, last = _rigged_frames(plant, values)
    swaying = min((last - first) // 2 + 1, _MOST_SWAYING_KEYS) if values["wind_strength"] else 0
    count = min(last - first + 1, max(_MOST_KEYS, swaying))
    frames = np.unique(np.linspace(first, last, count).round())
    if len(plant.table.vertices) * _SAMPLES * _BYTES_PER_SAMPLE > MOST_BAKED_BYTES:
        raise GrowthError(f'"{plant.lead.name}" has too many parts for a rig. Use a coarser model.')
    warnings = dropped_motion(plant, values, keyed_controls=False, carried=posable)
    current.scene().frame_set(growth_frames(values)[1])
    copies = finished_copies(changes, plant, values, in_scene=posable)
    warnings += shading.warnings(copies.hosts) * posable
    placed = copies.into @ np.array(plant.lead.matrix_world)
    rows, shares = _followed_rows(plant, copies)
    found, skinning = yield from part(
        _fit(
            plant,
            copies,
            (rows, shares),
            frames,
            growth_frames(values),
            values["max_bones"] - 1,
            posable,
        ),
        0,
        0.7,
    )
    armature = armatures.build(changes, found, frames * time_of(1), posable)
    armature.location = copies.objects[0].location
    influences, weights = bones.vertex_weights(skinning, rows, shares, armatures.WEIGHT_STEPS)
    influences[rows[:, 0] < 0] = -1
    for obj, *own in zip(copies.objects, *map(copies.split, (influences, weights)), strict=True):
        armatures.skin(obj, armature, found, *own)
    errors = yield from part(_measured(plant, copies, placed, frames), 0.7, 1)
    return copies, armature, Rigged(len(found.names) + 1, *errors, warnings)


def _followed_rows(plant: Plant, copies: Copies) -> tuple[Ints, Floats]:
    """(vertices, 4) each: the ends of a vertex's segment and of its partner's, and their shares."""
    rows, along, partners, leans = (
        np.concatenate([attributes.read(obj.data, name) for obj in copies.objects])
        for name in (schema.ROW, schema.ALONG, schema.PARTNER, schema.LEAN)
    )
    tails, others = attributes.read(plant.table, schema.TAIL), np.floor(partners).astype(np.int64)
    ends = [rows, through(rows, tails), others, tails[others]]
    shares = [
        along * (1 - leans),
        (1 - along) * (1 - leans),
        partners % 1 * leans,
        (1 - partners % 1) * leans,
    ]
    return np.column_stack(ends), np.column_stack(shares)


def _fit(
    plant: Plant,
    copies: Copies,
    followed: tuple[Ints, Floats],
    frames: Floats,
    growing: tuple[int, int],
    most: int,
    posable: bool,
) -> Work[tuple[Bones, bones.Skinning]]:
    lead, frame = plant.lead, Frame.around(copies.points)
    unit = np.diag([1 / frame.size] * 3 + [1.0])
    unit[:3, 3] = -frame.corner / frame.size
    inward = unit @ copies.into @ np.array(lead.matrix_world)
    parents, rigid, kinds = (
        attributes.read(plant.table, name)
        for name in (schema.PARENT, schema.RIGID, schema.ROW_KIND)
    )
    rests = attributes.transformed(attributes.positions(plant.table), inward)
    # An error shows along an outline, so a vertex counts by its width and not by its area.
    widths = np.sqrt(np.concatenate([_vertex_areas(obj.data) for obj in copies.objects]))
    rows, shares = (each[:, :2] for each in followed)
    moments = bones.second_moments(
        frame.inward(copies.points).repeat(2, axis=0).astype(np.float64),
        (widths[:, None] / frame.size * shares * (rows >= 0)).ravel(),
        rows.clip(min=0).ravel(),
        rests,
    )
    with temporarily() as looking:
        probes.mute_after(looking, [lead], with_growth=True)
        live.set_output(looking, [lead], Output.TABLE)

        def matrices_at(at: float) -> Floats:
            table = live.mesh_of(live.evaluated([lead], int(at))[0])
            return (
                inward @ attributes.read_matrices(table, schema.MATRIX) @ np.linalg.inv(inward)
            )[:, :3]

        some = _telling_frames(frames, growing)
        samples = np.array([matrices_at(at).astype(np.float32) for at in some])
        yield 0.15
        skinning = bones.choose_bones(
            bones.Rows(rests, parents.astype(np.int64), rigid, moments, samples), most, posable
        )
        fitter = bones.Fitter(skinning, moments)
        sampled = dict(zip(some, samples, strict=True))
        for index, at in enumerate(frames):
            fitter.add(sampled[at].astype(np.float64) if at in sampled else matrices_at(at))
            yield 0.5 + 0.5 * index / len(frames)
    matrices = np.pad(fitter.fitted(), ((0, 0), (0, 0), (0, 1), (0, 0)))
    matrices[..., 3, 3] = 1
    names = [
        f"{Kind(kind).name.title()} {index + 1}" for index, kind in enumerate(kinds[skinning.rows])
    ]
    centres = moments[skinning.rows, :3, 3] / moments[skinning.rows, 3:, 3]
    heads = rests[skinning.rows]
    ahead = np.where(
        rigid[skinning.rows, None], centres - heads, heads - rests[parents[skinning.rows]]
    )
    ahead[(parents[skinning.rows] < 0) & ~rigid[skinning.rows]] = (0, 0, 1)
    found = Bones(
        names,
        skinning.parents,
        frame.outward(heads),
        ahead,
        np.linalg.inv(unit) @ matrices @ unit,
        frame.size,
    )
    return found, skinning


def _telling_frames(frames: Floats, growing: tuple[int, int]) -> Floats:
    """Those by which bones are chosen. The growth gets its share, however long the wind blows."""
    spans = [growing, *[(frames[0], frames[-1])] * (growing != (frames[0], frames[-1]))]
    wanted = np.concatenate(
        [np.linspace(a, b, _SAMPLES // (1 + i)) for i, (a, b) in enumerate(spans)]
    )
    return frames[np.unique(np.abs(frames - wanted[:, None]).argmin(axis=1))]


def _vertex_areas(mesh: Any) -> Floats:
    surface = attributes.read_surface(mesh)
    areas = length(surface.area_normals(surface.triangles))
    return group_sum(surface.triangles.ravel(), np.tile(areas / 3, 3), len(surface.points))


def _measured(
    plant: Plant, copies: Copies, placed: Floats, frames: Floats
) -> Work[tuple[float, float]]:
    """The largest and the mean error, on every frame unless the plant is very large."""
    diagonal, every = Frame.around(copies.points).size, range(int(frames[0]), int(frames[-1]) + 1)
    every = every[:: len(every) * len(copies.points) // _MOST_MEASURED + 1]
    largest = mean = 0.0
    for index, frame in enumerate(every):
        # The rig is carried by the lead, so the lead's own motion is no error.
        place = live.evaluated([plant.lead], frame)[0].matrix_world
        if not place.determinant():  # it is scaled to nothing, and so is the rig
            continue
        wanted = live.points(copies.hosts, placed @ np.linalg.inv(np.array(place)))
        shown = np.concatenate(
            [attributes.positions(o.data) for o in live.evaluated(copies.objects)]
        )
        check_topology(plant.lead.name, frame, len(wanted), len(shown))
        errors = length(shown - wanted) / diagonal
        largest, mean = max(largest, float(errors.max())), max(mean, float(errors.mean()))
        yield index / len(every)
    return largest, mean
