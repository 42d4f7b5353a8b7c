"""Walk what the user named, and sort its files into photos and label files."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from storage.errors import StorageError
from storage.formats import recognise
from storage.formats.legends import is_legend
from storage.formats.sheet import cause_of
from storage.intake.archives import unpack
from storage.intake.summary import Summary
from storage.photos import header
from storage.project import DATABASE_NAME

_CLUTTER = frozenset(
    {"thumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "system volume information", "@eadir"}
)
_OTHER_PICTURES = frozenset(
    {".heic", ".heif", ".avif", ".gif", ".jp2", ".jxl", ".dng", ".arw", ".cr2", ".cr3", ".nef"}
)


class Finder:
    def __init__(self, summary: Summary, allows: Callable[[Path], bool]) -> None:
        """`allows` says whether a link may be followed."""
        self.photos: list[str] = []
        self.labels: list[str] = []
        self.legends: list[str] = []
        # Label files of a folder or zip that holds no photo: they may be for the project's.
        self.late_labels: set[str] = set()
        self._summary = summary
        self._allows = allows
        self._seen: set[str] = set()

    def search(self, path: Path, scratch: Path) -> Iterator[None]:
        """Add a folder, a file, or a zip, which is unpacked in `scratch`. Yields now and then."""
        photo_count, label_count = len(self.photos), len(self.labels)
        self._summary.shown_as[str(path)] = path.name
        try:
            if path.is_dir():
                yield from self._walk(str(path))
            elif path.suffix.lower() == ".zip":
                folder = scratch / str(len(self._summary.shown_as)) / path.stem
                self._summary.shown_as[str(folder)] = path.name
                yield from unpack(path, folder, self._worth_unpacking, self._summary)
                yield from self._walk(str(folder))
            elif path.is_file() and not is_clutter(path.name):
                for file in (path, *self._labels_beside(path)):
                    self._summary.shown_as[str(file)] = file.name
                    self._add(str(file), file.name)
        except StorageError as error:
            self._summary.problem(str(path), str(error))
        if len(self.photos) == photo_count:
            self.late_labels.update(self.labels[label_count:])

    def _labels_beside(self, file: Path) -> list[Path]:
        beside = map(file.with_suffix, sorted(recognise.SUFFIXES) if is_photo(file.name) else ())
        return [each for each in beside if each.is_file() and self._allows(each)]

    def _walk(self, root: str) -> Iterator[None]:
        folders = [root]
        while folders:
            yield
            folder = folders.pop()
            # By its real path, so that links make neither loops nor doubles.
            if (real := os.path.realpath(folder) + os.sep) in self._seen:
                continue
            self._seen.add(real)
            try:
                with os.scandir(folder) as listing:
                    entries = {entry.name: entry for entry in listing}
            except OSError as error:
                self._summary.problem(folder, cause_of(error))
                continue
            if DATABASE_NAME in entries:
                # Of a project's own folders, only this holds originals.
                entries = {n: e for n, e in entries.items() if e.is_file() or n == "photos"}
            inner = [entry.path for _, entry in sorted(entries.items()) if self._visit(entry)]
            folders += reversed(inner)

    def _visit(self, entry: os.DirEntry[str]) -> bool:
        """Take a file; say whether the entry is a folder to enter."""
        if is_clutter(entry.name):
            return False
        if entry.is_symlink() and not (Path(entry).exists() and self._allows(Path(entry))):
            self._summary.problem(entry.path, "This link leads to nothing that can be read here.")
        elif entry.is_file():
            self._add(entry.path, entry.name)
        else:
            return entry.is_dir()
        return False

    def _add(self, file: str, name: str) -> None:
        if file in self._seen:
            return
        self._seen.add(file)
        suffix = _suffix(name)
        if not is_text(file):
            self._summary.problem(file, "Its path is not valid text (UTF-8); rename it.")
        elif suffix in header.SUFFIXES:
            self.photos.append(file)
        elif is_legend(name):
            self.legends.append(file)
        elif suffix in recognise.SUFFIXES:
            self.labels.append(file)
        else:
            self._pass_over(file, suffix)

    def _pass_over(self, file: str, suffix: str) -> None:
        if suffix in _OTHER_PICTURES:
            self._summary.problem(file, f"{suffix[1:].upper()} is not read; convert it to JPEG.")
        elif suffix == ".zip":
            self._summary.problem(
                file, "A zip inside a folder or zip is not opened; import it alone."
            )
        else:
            self._summary.count("Files passed over as neither photos nor labels")

    def _worth_unpacking(self, path: str) -> bool:
        *parts, name = path.split("/")
        if is_clutter(name) or any(is_clutter(part) for part in parts if part != "."):
            return False
        if _suffix(name) in header.SUFFIXES | recognise.SUFFIXES or is_legend(name):
            return True
        self._pass_over(path, _suffix(name))
        return False


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _CLUTTER


def is_photo(name: str) -> bool:
    return _suffix(name) in header.SUFFIXES


def is_text(path: str) -> bool:
    """On Linux a path may be any bytes."""
    return path.isascii() or path.encode(errors="replace").decode() == path


def _suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()
