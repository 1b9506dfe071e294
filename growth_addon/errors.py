"""The one error that users are meant to see, and the limits past which it is raised."""

from __future__ import annotations

MOST_VERTICES = 20_000_000
MOST_OBJECTS = 20_000
MOST_BAKED_BYTES = 4_000_000_000
MOST_BAKED_FRAMES = 20_000
MOST_SPECIES = 16
MOST_SCATTERED_VERTICES = 1_000_000  # of one plant in a field


class GrowthError(Exception):
    """Bad input. The message names the object, the cause and the remedy."""


def check_vertex_count(name: str, count: int) -> None:
    if count > MOST_VERTICES:
        raise GrowthError(
            f'"{name}" brings the plant to {count:,} vertices, and the limit is '
            f"{MOST_VERTICES:,}. Decimate it, or grow it in parts."
        )
