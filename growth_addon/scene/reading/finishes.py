"""Read the base colour and alpha of meshes, as far as that can be done without rendering."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from ...core.geometry.arrays import Floats, indices
from ...core.geometry.paint import Finish, Paint
from ...core.geometry.surface import Surface
from ..blender import attributes
from ..blender.changes import temporarily
from ..playback.materials import nodes_of

_PIXELS = 128  # along each side of a texture, as it is read
_GAMMA = 1 / 2.2
_COLOUR_INPUTS = {
    "BSDF_PRINCIPLED": "Base Color",
    "BSDF_DIFFUSE": "Color",
    "EMISSION": "Color",
    "BSDF_TRANSLUCENT": "Color",
}
_PLAIN = Finish((0.8, 0.8, 0.8, 1))


class Finishes:
    """Each material and image is read once."""

    def __init__(self) -> None:
        self._finishes: dict[Any, Finish] = {None: _PLAIN}
        self._images: dict[Any, Floats | None] = {}

    def paint_of(self, mesh: Any, materials: list[Any]) -> Paint:
        """For the faces that `attributes.read_surface` gives."""
        finishes = list(map(self._finish_of, materials or [None]))
        slots = attributes.read_or_zeros(mesh, "material_index", len(mesh.polygons))
        uvs = colours = None
        if any(each.image is not None for each in finishes):
            rendered = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
            uvs = attributes.read(mesh, rendered) if rendered else None
        name = mesh.color_attributes.default_color_name
        # A scan often has its colours on its vertices, and no material that shows them.
        if name in mesh.color_attributes and any(f.painted or f is _PLAIN for f in finishes):
            colours = attributes.read(mesh, name).clip(0, 1) ** np.array([*[_GAMMA] * 3, 0], "f")
            if mesh.attributes[name].domain == "POINT":
                colours = colours[attributes.read_or_zeros(mesh, ".corner_vert", 0)]
            finishes = [Finish(painted=True) if f is _PLAIN else f for f in finishes]
        if triangulation := attributes.triangulation(mesh):
            faces, corners = triangulation
            slots = slots[faces]
            uvs, colours = (None if each is None else each[corners] for each in (uvs, colours))
        return Paint(finishes, slots.clip(0, len(finishes) - 1), uvs, colours)

    def _finish_of(self, material: Any) -> Finish:
        if material not in self._finishes:
            self._finishes[material] = self._read(material)
        return self._finishes[material]

    def _read(self, material: Any) -> Finish:
        """The first texture that feeds the colour, times the flat colours that are mixed in."""
        nodes = list(nodes_of(material.node_tree))
        shaders = (n for kind in _COLOUR_INPUTS for n in nodes if n.type == kind)
        if not (shader := next((n for n in shaders if n.outputs[0].is_linked), None)):
            return Finish((*_encoded(material.diffuse_color), 1))
        socket = shader.inputs[_COLOUR_INPUTS[shader.type]]
        feeding = list(upstream(socket))
        flat = [_encoded(each) for node in feeding for each in _flat_colours(node)]
        images = [node.image for node in feeding if node.type == "TEX_IMAGE" and node.image]
        painted = any(node.type in ("VERTEX_COLOR", "ATTRIBUTE") for node in feeding)
        image = self._pixels(images[0]) if images else None
        if image is not None:
            image = np.dstack([image[..., :3], self._alpha(shader, nodes, image)])
        if image is None and not painted:
            return Finish((*np.mean(flat or [_encoded(socket.default_value)], axis=0), 1))
        return Finish((*np.prod([np.ones(3), *flat], axis=0), 1), image, painted)

    def _alpha(self, shader: Any, nodes: list[Any], colours: Floats) -> Floats:
        """From the texture that feeds the Alpha input, or a mix with a transparent shader."""
        sockets = [shader.inputs["Alpha"]] if "Alpha" in shader.inputs else []
        if any(node.type == "BSDF_TRANSPARENT" for node in nodes):
            sockets += [node.inputs[0] for node in nodes if node.type == "MIX_SHADER"]
        for node in (node for socket in sockets for node in upstream(socket)):
            if node.type == "TEX_IMAGE" and (pixels := self._pixels(node.image)) is not None:
                # It may have another size than the colours' texture.
                sizes = zip(pixels.shape[:2], colours.shape[:2], strict=True)
                nearest = np.ix_(*(indices(wanted) * own // wanted for own, wanted in sizes))
                return pixels[nearest][..., 3 if node.outputs["Alpha"].is_linked else 0]
        return np.ones(colours.shape[:2], np.float32)

    def _pixels(self, image: Any) -> Floats | None:
        """None for an image that is missing."""
        if image and image not in self._images:
            with temporarily() as looking:
                # A copy can be made small, but lacks what was painted since the image was saved.
                small = image if image.is_dirty else looking.created(image.copy())
                if small != image and max(small.size) > _PIXELS:
                    small.scale(*np.minimum(small.size, _PIXELS).tolist())
                self._images[image] = _pixels_of(small) if small.size[0] else None
        return self._images.get(image)


def _pixels_of(image: Any) -> Floats:
    width, height = image.size
    image.pixels.foreach_get(pixels := np.empty(width * height * image.channels, np.float32))
    pixels = pixels.reshape(height, width, -1)[:: height // _PIXELS or 1, :: width // _PIXELS or 1]
    pixels = pixels.take(range(4), axis=2, mode="clip").clip(0, 1)
    pixels[..., :3] **= _GAMMA if image.is_float else 1
    return pixels


def upstream(socket: Any) -> Iterator[Any]:
    """The nodes that feed a socket, the nearest first."""
    waiting, seen = [socket], set[Any]()
    while waiting:
        for node in {link.from_node for link in waiting.pop(0).links} - seen:
            seen.add(node)
            yield node
            waiting += [each for each in node.inputs if each.type != "VECTOR"]


def _flat_colours(node: Any) -> list[Any]:
    if node.type == "RGB":
        return [node.outputs[0].default_value]
    if node.type == "VALTORGB":
        return [node.color_ramp.evaluate(0.5)]
    mixed = node.inputs if node.type in ("MIX", "MIX_RGB") else ()
    return [s.default_value for s in mixed if s.type == "RGBA" and s.enabled and not s.is_linked]


def _encoded(colour: Any) -> Floats:
    return np.array(colour[:3]).clip(0, 1) ** _GAMMA


def joined(paints: list[Paint], surfaces: list[Surface]) -> Paint | None:
    """None if it is all of one grey, which tells nothing."""
    finishes = list(dict.fromkeys(finish for paint in paints for finish in paint.finishes))
    flat = len(finishes) == 1 and finishes[0].image is None and not finishes[0].painted
    if flat and not np.ptp(finishes[0].colour[:3]):
        return None
    numbers = {finish: number for number, finish in enumerate(finishes)}
    of_faces = [np.array([numbers[f] for f in p.finishes])[p.finish_of_face] for p in paints]

    def on_corners(layers: list[Floats | None], width: int) -> Floats | None:
        blanks = (np.ones((len(surface.corners), width), np.float32) for surface in surfaces)
        if all(layer is None for layer in layers):
            return None
        return np.concatenate([b if a is None else a for a, b in zip(layers, blanks, strict=True)])

    uvs, colours = (
        on_corners([p.uvs for p in paints], 2),
        on_corners([p.colours for p in paints], 4),
    )
    return Paint(finishes, np.concatenate(of_faces), uvs, colours)
