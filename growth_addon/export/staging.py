"""Write files so that they appear whole and together, or not at all."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import GrowthError

Draft = Callable[[Path], Path]


def _beside(path: Path) -> Path:
    # The same folder keeps renaming atomic, and a .blend's relative paths right.
    return path.with_name(f".growth-{uuid.uuid4().hex[:12]}{path.suffix.lower()}")


def check_free(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise GrowthError(f'"{path}" is a folder. Give the name of a file.')
    if path.exists() and not overwrite:
        raise GrowthError(f'"{path}" exists already. Give another name, or ask to overwrite it.')


@contextmanager
def staged(target: Path, overwrite: bool, make_folder: bool = False) -> Iterator[Draft]:
    """Gives a function from a file's final path to the one at which to write it."""
    drafts: dict[Path, Path] = {}

    def stage(path: Path) -> Path:
        check_free(path, overwrite)
        if path not in drafts:
            draft = _beside(path)
            draft.touch()
            drafts[path] = draft
        return drafts[path]

    new_folders = [folder for folder in target.parents if make_folder and not folder.exists()]
    try:
        if new_folders:
            target.parent.mkdir(parents=True, exist_ok=True)
        stage(target)
        yield stage
        _publish(drafts, overwrite)
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or last_line(error)
        raise GrowthError(
            f'"{target}" could not be written ({cause}). Check that its folder is writable '
            "and has room."
        ) from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
            draft.with_name(f"{draft.name}1").unlink(missing_ok=True)  # Blender's backup of it
        for folder in new_folders:
            with suppress(OSError):  # it stays if anything was written into it
                folder.rmdir()


def last_line(error: Exception) -> str:
    """Blender's operators raise whole tracebacks as their message."""
    lines = [
        line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")
    ]
    return lines[-1].removeprefix("Error: ").strip() if lines else type(error).__name__


def _publish(drafts: dict[Path, Path], overwrite: bool) -> None:
    """The main file comes last and in one step, so whoever sees it can rely on the others."""
    (main, main_draft), *others = drafts.items()
    backups = {path: _beside(path) for path, _ in others if overwrite and path.exists()}
    with ExitStack() as undo:

        def put(draft: Path, path: Path) -> None:
            if not overwrite:
                check_free(path, overwrite)
                path.touch(exist_ok=False)  # fails if another process has made it since
                undo.callback(path.unlink, missing_ok=True)
            os.replace(draft, path)

        for path, draft in others:
            if path in backups:
                os.replace(path, backups[path])
                undo.callback(os.replace, backups[path], path)
            put(draft, path)
            undo.callback(path.unlink)
        put(main_draft, main)
        undo.pop_all()
    for backup in backups.values():
        backup.unlink()
