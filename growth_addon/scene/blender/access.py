"""Whether a data-block can be changed here, and whether its data is at rest."""

from __future__ import annotations

from typing import Any


def is_linked(block: Any) -> bool:
    """From another file, as it is or as an override."""
    return bool(block.library or block.override_library)


def is_being_edited(obj: Any) -> bool:
    """In these modes the edits have yet to reach its mesh."""
    return obj.mode in ("EDIT", "SCULPT")
