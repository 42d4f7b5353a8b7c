"""Find the list of class names that belongs to a folder of YOLO files."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from storage.errors import StorageError
from storage.files import read_within
from storage.formats.sheet import MALFORMED, as_text, cause_of
from storage.formats.yolo import Legend, read_legend

MAX_FILE_BYTES = 10**6
# One group for each kind of name, best first.
_NAME = re.compile(
    r"(data(?:set)?\.ya?ml)|(.*\.ya?ml)|(classes\.txt)|(.*\.names|_darknet\.labels)|(labels\.txt)",
    re.IGNORECASE,
)


def is_legend(name: str) -> bool:
    return _rank(name) > 0


def _rank(name: str) -> int:
    found = _NAME.fullmatch(name)
    return (found and found.lastindex) or 0


class Legends:
    def __init__(self, files: Iterable[str], may_look_in: Callable[[Path], bool]) -> None:
        """Names are looked for above each label file, then among `files`, if those agree."""
        self._spare = [Path(file) for file in files]
        self._may_look_in = may_look_in
        self._by_folder: dict[str, Legend | None] = {}
        self._by_file: dict[Path, Legend | None] = {}
        self._faults: dict[str, str] = {}

    def of(self, folder: str) -> Legend | None:
        if folder not in self._by_folder and folder not in self._faults:
            try:
                self._by_folder[folder] = self._above(Path(folder)) or self._only_spare()
            except StorageError as error:
                self._faults[folder] = str(error)
        if folder in self._faults:
            raise StorageError(self._faults[folder])
        return self._by_folder[folder]

    def unnamed_folders(self) -> list[str]:
        return [folder for folder, legend in self._by_folder.items() if legend is None]

    def class_names(self) -> list[str]:
        legends = filter(None, self._by_file.values())
        return [name for legend in legends for _, name in sorted(legend.names.items())]

    def split_folders(self) -> dict[str, str | None]:
        """What each data.yaml says. A folder that stands for two splits has neither."""
        splits: dict[str, str | None] = {}
        for file, legend in self._by_file.items():
            for split, places in legend.places.items() if legend else ():
                for place in places:
                    # Roboflow writes ../train/images for a folder that is beside the file.
                    folder = str(file.parent / place.removeprefix("../"))
                    splits[folder] = None if folder in splits else split
        return splits

    def _above(self, folder: Path) -> Legend | None:
        for place in (folder, *folder.parents):
            if not self._may_look_in(place):
                break
            with suppress(PermissionError):
                names = sorted(filter(is_legend, os.listdir(place)))  # noqa: PTH208
                for file in (place / name for name in sorted(names, key=_rank)):
                    if self._may_look_in(file) and (legend := self._read(file)):
                        return legend
        return None

    def _only_spare(self) -> Legend | None:
        found = list(filter(None, map(self._read, self._spare)))
        return found[0] if found and all(each.names == found[0].names for each in found) else None

    def _read(self, file: Path) -> Legend | None:
        if file not in self._by_file:
            try:
                text = as_text(read_within(str(file), MAX_FILE_BYTES)[0])
                self._by_file[file] = read_legend(file.name, text)
            except (OSError, *MALFORMED) as error:
                cause = cause_of(error)
                raise StorageError(f"Its class names are in {file.name}. {cause}") from None
        return self._by_file[file]
