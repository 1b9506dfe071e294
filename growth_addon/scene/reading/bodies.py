"""Read the geometry that each object gives to the Growth modifier."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...core.geometry.arrays import Floats, Ints, Mask, group_size
from ...core.geometry.paint import Paint
from ...core.geometry.surface import Surface
from ...errors import GrowthError, check_vertex_count
from ..blender import attributes, current, joining
from ..blender.changes import Changes, temporarily
from ..playback import materials, probes
from ..playback.nodes.source import INSTANCE
from ..playback.probes import Detail
from ..stand_ins import hiding, likeness, views
from ..store import schema, stack
from ..store.schema import Input
from . import copied_instances, inner_objects, instance_bindings, rendering
from .copied_instances import Copied
from .finishes import Finishes

_MOST_REAL = 500_000  # instanced vertices that are looked at; past this, each instance is a box
_LARGE = 0.4  # of the plant's size: such an instance is a limb or a whole plant, and not a leaf
_MOST_UNPACKED = 256
SELECTED = ".select_vert"


@dataclass(frozen=True)
class Wanted:
    """What to read beside the geometry."""

    groups: list[str]
    materials: list[str]
    layers: list[str]  # attributes on vertices
    finishes: Finishes = field(default_factory=Finishes)


@dataclass(frozen=True)
class Body:
    """One evaluation of an object, in its own space: its own vertices, then its instances'."""

    surface: Surface
    paint: Paint
    own_count: int
    groups: dict[str, Floats]  # each (vertices,), as are the next two
    materials: dict[str, Mask]
    layers: dict[str, Mask]
    instance_count: int = 0
    instance_of_vertex: Ints = field(
        default_factory=lambda: np.empty(0, np.int64)
    )  # the later ones
    copied: Copied | None = None
    unpacked: tuple[Mask, ...] = ()  # for each round, the instances that are made real
    undeformed: Floats | None = None  # (own vertices, 3), if shape keys or deformers move them


def read_bodies(
    changes: Changes, hosts: list[Any], wanted: Wanted
) -> tuple[dict[Any, Body], dict[Any, Body]]:
    """Each host that has faces as the viewport shows it; and as a render does, if that differs."""
    differing = [obj for obj in hosts if any(map(rendering.scene_differences, views.shown_by(obj)))]
    shown = _read(changes, hosts, wanted)
    with temporarily() as looking:
        rendering.show_as_rendered(looking, [o for obj in differing for o in views.shown_by(obj)])
        rendered = _read(changes, differing, wanted)
    with_faces = [obj for obj in hosts if len(rendered.get(obj, shown[obj]).surface.corners)]
    return {obj: shown[obj] for obj in with_faces}, rendered


def has_group(obj: Any, name: str) -> bool:
    """A snapshot carries its originals' vertex groups as attributes."""
    meshes = (each for each in views.shown_by(obj) if each.type == "MESH")
    return any(name in each.vertex_groups or name in each.data.attributes for each in meshes)


def _needs_probe(obj: Any, wanted: Wanted) -> bool:
    special = stack.deforms(obj) or copied_instances.on_geometry(obj)
    return special or any(has_group(obj, name) for name in wanted.groups)


def _read(changes: Changes, hosts: list[Any], wanted: Wanted) -> dict[Any, Body]:
    probed = [obj for obj in hosts if _needs_probe(obj, wanted)]
    bodies, total = dict[Any, Body](), 0
    for obj in set(hosts) - set(probed):
        check_vertex_count(obj.name, total := total + len(obj.data.vertices))
        bodies[obj] = _body(obj, obj.data, wanted)
    with temporarily() as looking:
        probes.mute_after(looking, probed, with_growth=False)
        watching = probes.Probes(changes, looking, probed)
        copied = _copy_instances(looking, probed)
        unpacked: dict[Any, tuple[Mask, ...]] = dict.fromkeys(probed, ())
        for round_ in range(len(schema.UNPACK) + 1):
            for obj in probed:
                binding, sources = instance_bindings.for_probe(
                    looking, copied.get(obj), unpacked[obj]
                )
                names = dict(zip(probes.WEIGHTS, wanted.groups, strict=False))
                watching.set(obj, {Input.INSTANCES: binding, Input.SOURCES: sources} | names)
            for obj, mesh in _with_instances(watching).items():
                check_vertex_count(obj.name, total + len(mesh.vertices))
                body = _body(obj, mesh, wanted)
                bodies[obj] = replace(body, copied=copied.get(obj), unpacked=unpacked[obj])
            large = _large_instances(bodies, watching) if round_ < len(schema.UNPACK) else {}
            if not large:
                break
            unpacked |= {obj: (*unpacked[obj], mask) for obj, mask in large.items()}
        for obj, points in _undeformed(looking, watching).items():
            if len(points) == bodies[obj].own_count:
                bodies[obj] = replace(bodies[obj], undeformed=points)
    return bodies


def _undeformed(changes: Changes, watching: probes.Probes) -> dict[Any, Floats]:
    shown = {obj: views.shown_by(obj) for obj in watching.objects}
    deformed = {o: one[0] for o, one in shown.items() if len(one) == 1 and stack.is_deformed(*one)}
    probes.mute_deformation(changes, list(deformed.values()))
    for obj in deformed:
        watching.set_detail(obj, Detail.KEPT)
    meshes = watching.meshes() if deformed else {}
    return {obj: attributes.positions(meshes[obj]) for obj in deformed}


def _copy_instances(changes: Changes, hosts: list[Any]) -> dict[Any, Copied]:
    shown = {obj: views.shown_by(obj) for obj in hosts}
    instancers = {o: one[0] for o, one in shown.items() if one and copied_instances.has_any(one[0])}
    hiding.reveal(changes, list(instancers.values()))
    with temporarily() as looking:
        copied_instances.show_as_rendered(looking, list(instancers.values()))
        found = copied_instances.read(list(instancers.values()))
    return {obj: found[instancer] for obj, instancer in instancers.items() if instancer in found}


def _with_instances(watching: probes.Probes) -> dict[Any, Any]:
    """The meshes, with instances made real in as much detail as their number allows."""
    for obj in watching.objects:
        watching.set_detail(obj, Detail.KEPT)
    meshes = watching.meshes()
    instancing = [o for o, m in meshes.items() if schema.COUNT in m.attributes or not m.vertices]
    if not instancing:
        return meshes
    for obj in instancing:
        counts = attributes.read_or_zeros(meshes[obj], schema.COUNT, 0)
        check_vertex_count(obj.name, 8 * int(counts.max(initial=0)))
    heavy = watching.instanced_vertices(_MOST_REAL) > _MOST_REAL
    for obj in instancing:
        watching.set_detail(obj, Detail.BOXES if heavy else Detail.WHOLE)
    return watching.meshes()


def _body(obj: Any, mesh: Any, wanted: Wanted) -> Body:
    surface, count = attributes.read_surface(mesh), len(mesh.vertices)
    if not np.isfinite(surface.points).all():
        meshes = (each for each in views.shown_by(obj) if each.type == "MESH")
        bad = (each for each in meshes if not np.isfinite(attributes.positions(each.data)).all())
        raise GrowthError(
            f'"{next(bad, obj).name}" has vertices whose coordinates are NaN or infinite. '
            "Delete those vertices, or export the model again."
        )
    groups = {
        name: attributes.read_or_zeros(mesh, weights, count)
        for name, weights in zip(wanted.groups, probes.WEIGHTS, strict=False)
    }
    slots = _materials(obj, mesh)
    named = {
        name: _vertices_with(mesh, [bool(each and each.name == name) for each in slots])
        for name in wanted.materials
    }
    layers = {name: attributes.read_or_zeros(mesh, name, count) > 0 for name in wanted.layers}
    instances = attributes.read_or_zeros(mesh, INSTANCE, 0)
    instances = instances[instances > 0].astype(np.int64) - 1
    total = int(attributes.read_or_zeros(mesh, schema.COUNT, 0).max(initial=0))
    paint = wanted.finishes.paint_of(mesh, slots)
    return Body(surface, paint, count - len(instances), groups, named, layers, total, instances)


def _materials(obj: Any, mesh: Any) -> list[Any]:
    """The evaluated mesh's materials, and over those the ones that are linked to the object."""
    slots = [material and material.original for material in mesh.materials]
    for index, slot in enumerate(obj.material_slots[: len(slots)]):
        slots[index] = slot.material if slot.link == "OBJECT" else slots[index]
    return slots or joining.materials_of(obj)


def _vertices_with(mesh: Any, slots: list[bool]) -> Mask:
    """The vertices of the faces in some material slots."""
    of_face = attributes.read_or_zeros(mesh, "material_index", len(mesh.polygons))
    faces = np.array(slots).take(of_face, mode="clip")
    corners = attributes.read_or_zeros(mesh, ".corner_vert", 0)
    chosen = corners[faces.repeat(np.diff(attributes.face_starts(mesh)))]
    return np.bincount(chosen, minlength=len(mesh.vertices)) > 0


def _large_instances(bodies: dict[Any, Body], watching: probes.Probes) -> dict[Any, Mask]:
    """Those to make real, so that they grow along a skeleton, if they would look the same so."""
    candidates = [obj for obj, body in bodies.items() if body.instance_count and not body.copied]
    candidates = [obj for obj in candidates if not inner_objects.with_own_looks(obj)]
    if not candidates:
        return {}
    placed = {
        obj: attributes.transformed(body.surface.points, np.array(obj.matrix_world))
        for obj, body in bodies.items()
    }
    size = np.linalg.norm(np.ptp(np.concatenate(list(placed.values())), axis=0))
    found, meshes = dict[Any, Mask](), watching.meshes()
    for obj in candidates:
        body, slots = bodies[obj], _materials(obj, meshes[obj])
        instances, later = body.instance_of_vertex, slice(body.own_count, None)
        large = group_size(instances, placed[obj][later], body.instance_count) > _LARGE * size
        particular = _vertices_with(meshes[obj], list(map(materials.reads_its_object, slots)))
        large[instances[particular[later]]] = False
        if 0 < large.sum() <= _MOST_UNPACKED:
            found[obj] = large
    return {obj: large for obj, large in found.items() if not _would_bend_normals(obj)}


def _would_bend_normals(host: Any) -> bool:
    """Whether it has a stretched instance with custom normals, which keep their angles if real."""
    with temporarily() as looking:
        hiding.reveal(looking, [host])
        if modifier := stack.modifier_of(host):
            looking.set(modifier, "show_viewport", False)
        into = host.matrix_world.inverted_safe()
        return any(
            any(likeness.is_stretched(into @ each) for each in piece.matrices)
            and likeness.has_own_normals(piece.mesh)
            for piece in joining.pieces_of(current.graph(), [host])
        )


@dataclass(frozen=True)
class Share:
    """One host's share of the surface."""

    obj: Any
    vertices: slice
    matrix: Floats  # from its own space to the surface's
    body: Body  # as rendered, which is what the surface holds
    in_viewport: Body | None  # if that differs
