"""Look around the machine's folders, to choose what to import."""

import os
from dataclasses import dataclass
from pathlib import Path

import psutil
from platformdirs import user_desktop_path, user_downloads_path, user_pictures_path

from annotator.errors import WorkflowError
from annotator.folders import Folders
from annotator.workflows.importing.gathering import on_memory_card
from storage.intake.searching import is_clutter, is_photo, is_text

MOST_LISTED = 500
# Where Linux and macOS attach drives. On Windows every partition is one.
_DRIVE_FOLDERS = ("/media/", "/run/media/", "/mnt/", "/Volumes/")


@dataclass(frozen=True)
class Listing:
    path: Path
    # From the topmost folder that may be reached, down to `path`.
    trail: list[Path]
    # Folders, then zips.
    inside: list[Path]
    unlisted: int
    photos: int
    memory_card: bool


def places(folders: Folders) -> list[Path]:
    """Where photos are likely to be. The first is where browsing starts."""
    if folders.confined:
        return list(folders.roots)
    own = [Path.home(), user_pictures_path(), user_desktop_path(), user_downloads_path()]
    mounts = [each.mountpoint for each in psutil.disk_partitions()]
    drives = [Path(m) for m in mounts if m.startswith(_DRIVE_FOLDERS) or m.endswith(":\\")]
    return [path for path in dict.fromkeys(own + drives) if os.path.isdir(path)]  # noqa: PTH112


def typed_path(text: str, folders: Folders) -> Path:
    """As people paste it: Windows' "Copy as path" adds quotes."""
    if not (plain := text.strip().strip("\"'")):
        raise WorkflowError("Choose a folder first.")
    path = folders.allow(plain)
    if not path.exists():
        raise WorkflowError(f"There is no folder {path}.")
    return path


def look_in(path: Path, folders: Folders) -> Listing:
    entries = []
    if path.is_dir():
        with os.scandir(path) as listing:
            entries = [entry for entry in listing if not is_clutter(entry.name)]
    inside = sorted(
        (not entry.is_dir(), entry.name.casefold(), entry.path)
        for entry in entries
        if (entry.is_dir() or entry.name.lower().endswith(".zip"))
        # Bytes that are no text cannot be sent to a browser.
        and is_text(entry.name)
        and (not entry.is_symlink() or folders.allows(Path(entry)))
    )
    return Listing(
        path,
        trail=[each for each in (*path.parents[::-1], path) if folders.allows(each)],
        inside=[Path(each) for *_, each in inside[:MOST_LISTED]],
        unlisted=max(len(inside) - MOST_LISTED, 0),
        photos=sum(is_photo(entry.name) for entry in entries),
        memory_card=on_memory_card(path),
    )
