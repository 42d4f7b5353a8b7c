"""Reading and writing files with care."""

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from storage.errors import StorageError


@contextmanager
def replacing(target: Path, *, durable: bool = True) -> Iterator[Path]:
    """Yield a scratch path that becomes `target` when the block ends well.

    A kill or a full disk leaves the old file whole. `durable` waits for the disk, which
    disposable files need not do.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield scratch
        if durable:
            with scratch.open("rb+") as file:
                os.fsync(file.fileno())
        scratch.replace(target)
        if durable:
            _flush_folder(target.parent)
    finally:
        scratch.unlink(missing_ok=True)


def _flush_folder(folder: Path) -> None:
    """A new name is safe from power loss only after this. Windows and some shares cannot do it."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_within(file: str, most_bytes: int) -> tuple[bytes, int]:
    """A file's content and its time of change in nanoseconds, unless it is past the limit."""
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
        found = os.fstat(stream.fileno())
        if found.st_size > most_bytes:
            raise StorageError(f"The file is past the limit of {most_bytes / 1e6:,g} MB.")
        return stream.read(found.st_size), found.st_mtime_ns


def require_room(folder: Path, needed_bytes: int, purpose: str) -> None:
    """Refuse before starting what would fill the disk. `purpose` begins the sentence."""
    free = shutil.disk_usage(folder).free
    if needed_bytes > free:
        raise StorageError(
            f"{purpose} needs {needed_bytes / 1e9:.1f} GB, and only {free / 1e9:.1f} GB are free "
            f"in {folder}."
        )


def safe_name(text: str) -> str:
    """A user's text as the name of a folder that every system accepts."""
    name = re.sub(r"[^\w\- ()]", "_", text)[:60].strip()
    return f"{name}_" if re.fullmatch(r"(?i)|con|prn|aux|nul|com\d|lpt\d", name) else name
