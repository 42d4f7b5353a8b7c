"""Which photo a label file means. Every flight has its DJI_0001, so a name is never enough."""

# ruff: noqa: PTH118, PTH206

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable

from storage.formats.sheet import Sheet, split_named
from storage.photos.header import SUFFIXES

# Where data sets keep photos, as against masks and previews of the same name.
_PHOTO_FOLDERS = frozenset({"images", "jpegimages", "img", "imgs", "photos"})


class PhotoIndex:
    def __init__(self, files: Iterable[str], *, nearby: bool) -> None:
        """With `nearby`, a label file can only mean a photo of the nearest folder that has any."""
        self._nearby = nearby
        self._by_stem: dict[str, dict[str, list[str]]] = defaultdict(dict)
        folders = set()
        for file in files:
            folder, _, name = file.rpartition(os.sep)
            self._by_stem[_stem(name)].setdefault(folder, []).append(file)
            folders.add(folder)
        self._under: dict[str, set[str]] = defaultdict(set)
        self._named: dict[str, set[str]] = defaultdict(set)
        for folder in folders:
            parts = folder.split(os.sep)
            for depth, part in enumerate(parts, 1):
                self._under[os.sep.join(parts[:depth])].add(folder)
                self._named[_key(part)].add(folder)
        self._folders = folders
        self._searched: dict[tuple[str, str], set[str]] = {}

    def find(self, sheet: Sheet) -> list[str]:
        """The files that the sheet may mean: one, unless it is ambiguous or has no photo."""
        folder, _, own_name = sheet.file.rpartition(os.sep)
        paths = [each.replace("\\", "/").rpartition("/") for each in sheet.references]
        tries = [(stated_folder, name) for stated_folder, _, name in paths]
        if sheet.alone:
            # Files get renamed and what they state does not, so the file's own name comes first.
            tries.insert(0, (tries[0][0] if tries else "", own_name.rpartition(".")[0]))
        for stated_folder, name in tries:
            namesakes = self._by_stem.get(_stem(name))
            if namesakes and (files := self._among(namesakes, folder, stated_folder)):
                return files if len(files) == 1 else self._likeliest(files, sheet, stated_folder)
        return []

    def _among(self, namesakes: dict[str, list[str]], folder: str, stated_folder: str) -> list[str]:
        stated = os.path.normpath(os.path.join(folder, stated_folder)) if stated_folder else folder
        if beside := namesakes.get(stated) or namesakes.get(folder):
            return beside
        possible = self._possible(folder, stated_folder) if self._nearby else self._folders
        return [file for each in sorted(namesakes.keys() & possible) for file in namesakes[each]]

    def _possible(self, folder: str, stated_folder: str) -> set[str]:
        """Folders under the nearest one with photos that mirror the label file's own path."""
        if (folder, stated_folder) not in self._searched:
            scope, mirrored = folder, stated_folder.split("/")[::-1]
            while scope and scope not in self._under:
                scope, _, name = scope.rpartition(os.sep)
                mirrored.append(name)
            possible = self._under.get(scope) or self._folders
            for name in filter(None, mirrored):
                possible = possible & self._named.get(_key(name), set()) or possible
            self._searched[folder, stated_folder] = possible
        return self._searched[folder, stated_folder]

    def _likeliest(self, files: list[str], sheet: Sheet, stated_folder: str) -> list[str]:
        *folders, own_name = sheet.file.split(os.sep)
        stated_names = {_key(re.split(r"[\\/]", each)[-1]) for each in sheet.references}
        split = sheet.split or split_named(own_name.rpartition(".")[0])
        hints = [*stated_folder.split("/")[::-1], own_name.rpartition(".")[0], *folders[::-1]]
        for name in filter(None, hints):
            named = self._named.get(_key(name), set())
            files = [file for file in files if file.rpartition(os.sep)[0] in named] or files
        tests: list[Callable[[list[str]], bool]] = [
            lambda parts: split is not None and split in map(split_named, parts[-3:-1]),
            lambda parts: _key(parts[-1]) in stated_names,
            lambda parts: parts[-1].rpartition(".")[0] == own_name.rpartition(".")[0],
            lambda parts: _key(parts[-2]) in _PHOTO_FOLDERS,
        ]
        for test in tests:
            files = [file for file in files if test(file.split(os.sep))] or files
        return files


def _key(name: str) -> str:
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def _stem(name: str) -> str:
    stem, dot, suffix = (key := _key(name)).rpartition(".")
    return stem if dot + suffix in SUFFIXES else key
