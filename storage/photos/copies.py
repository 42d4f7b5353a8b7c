"""Photos that the project keeps itself."""

import os
from pathlib import Path, PurePath

from storage.files import replacing

FOLDER = "photos"


def stored_path(project_folder: Path, file: str) -> str:
    """Relative for a file inside the project, which can then be moved as a whole."""
    inner = file.removeprefix(f"{project_folder}{os.sep}")
    return file if inner == file else inner.replace(os.sep, "/")


def copy_path(fingerprint: str, name: str) -> str:
    """Relative to the project. It follows from the content, so copying again adds no file."""
    original = PurePath(name)
    return f"{FOLDER}/{fingerprint[:2]}/{original.stem[:48]}-{fingerprint[:16]}{original.suffix}"


def keep_copy(project_folder: Path, fingerprint: str, name: str, content: bytes) -> tuple[str, int]:
    """The copy's path and time of change. It is on disk by then: the card may be wiped next."""
    path = copy_path(fingerprint, name)
    with replacing(project_folder / path) as scratch:
        scratch.write_bytes(content)
    return path, (project_folder / path).stat().st_mtime_ns
