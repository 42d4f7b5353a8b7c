"""Tell label files' formats from their content, and read them."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from fnmatch import fnmatchcase, translate
from pathlib import Path
from xml.etree import ElementTree

import orjson

from storage.errors import StorageError
from storage.files import read_within
from storage.formats import coco, cvat, label_studio, labelme, visdrone, voc, yolo
from storage.formats.sheet import MALFORMED, Sheet, split_named

SUFFIXES = frozenset({".json", ".xml", ".txt"})
MAX_FILE_BYTES = 10**9
# An export's list of the photos that are not done.
UNREVIEWED_LIST = "unreviewed.txt"
# The formats of sheets that carry no labels: a line of a list of photos, and text of any kind,
# which is a fault only if it is named after a photo.
LISTED, PROSE = "list", "text"

_NOT_UTF8 = "It is not saved as UTF-8 (perhaps in a Windows code page); save it again as UTF-8."
_UNKNOWN = "It is in none of the label formats that Lineside reads."
_LEGEND_NAME = re.compile("|".join(map(translate, yolo.LEGEND_FILES)), re.IGNORECASE)
_STARTS_WITH_NUMBERS = re.compile(r"\s*[-+.\d]+[\s,;]+[-+.\d]+[\s,;]")


class LabelReader:
    """Reads the files of one import, among which some explain others."""

    def __init__(self, legend_files: Iterable[str], may_look_in: Callable[[Path], bool]) -> None:
        """Class names are looked for above each label file, then among `legend_files`."""
        self._may_look_in = may_look_in
        self._spare_legends = [Path(file) for file in legend_files if is_legend(file)]
        self._legends: dict[str, yolo.Legend | None] = {}
        self._coco_tables: dict[str, coco.Document] = {}
        self._coco_results: dict[str, list[coco.Document]] = {}
        self._coco_classes: list[str] = []
        self._sheets: list[Sheet] = []
        # Folders of photos that a data.yaml gives a split.
        self.split_folders: dict[str, str | None] = {}
        # Folders of YOLO files whose classes have only numbers.
        self.unnamed: list[str] = []

    def read(self, file: str) -> None:
        try:
            content = read_within(file, MAX_FILE_BYTES)[0]
            match file[-4:].lower():
                case ".xml":
                    self._sheets += _from_xml(file, content)
                case ".txt":
                    self._sheets += self._from_text(file, content)
                case _:
                    self._sheets += self._from_json(file, content)
        except (OSError, *MALFORMED) as error:
            self._sheets.append(_failed(file, error))

    def sheets(self) -> list[Sheet]:
        """Everything read. A file that could not be read gives one unreadable sheet."""
        while self._coco_results:
            file, results = self._coco_results.popitem()
            try:
                self._sheets += coco.read(file, self._tables_for(file) | {"annotations": results})
            except MALFORMED as error:
                self._sheets.append(_failed(file, error))
        _mark_scored(self._sheets)
        return self._sheets

    def declared_classes(self) -> list[str]:
        """In the order that lists of classes give them."""
        legends = [legend for legend in self._legends.values() if legend]
        listed = [name for legend in legends for _, name in sorted(legend.names.items())]
        return listed + self._coco_classes

    def _from_json(self, file: str, content: bytes) -> list[Sheet]:
        try:
            document = orjson.loads(_text(content))
        except orjson.JSONDecodeError as error:
            raise StorageError(f"It is not valid JSON: {error}.") from None
        match document:
            case {"shapes": _}:
                return [labelme.read(file, document)]
            case {"data": dict(), "annotations": _}:
                return label_studio.read(file, [document])
            case [{"data": dict()}, *_]:
                return label_studio.read(file, document)
            case [{"bbox": _, "score": _}, *_]:
                self._coco_results[file] = document
                return []
            case dict() if "images" in (document := coco.respelt(document)):
                self._coco_tables[file] = {k: document.get(k) for k in ("images", "categories")}
                self._coco_classes += coco.class_names(document).values()
                return coco.read(file, document)
        raise StorageError(_UNKNOWN)

    def _tables_for(self, file: str) -> coco.Document:
        folder = Path(file).parent
        beside = [other for other in self._coco_tables if Path(other).parent == folder]
        candidates = beside or list(self._coco_tables)
        if len(candidates) != 1:
            raise StorageError(
                "COCO results know photos only by id; import them together with the one COCO "
                "file that lists those photos."
            )
        return self._coco_tables[candidates[0]]

    def _from_text(self, file: str, content: bytes) -> list[Sheet]:
        try:
            text = _text(content)
        except StorageError as error:
            return [_failed(file, error, PROSE)]
        lines = text.splitlines()
        if _STARTS_WITH_NUMBERS.match(text):
            if visdrone.fits(next(filter(str.strip, lines))):
                return [visdrone.read(file, lines)]
            return [yolo.read(file, lines, self._legend_for(file.rpartition(os.sep)[0]))]
        if Path(file).name == UNREVIEWED_LIST or split_named(Path(file).stem):
            split = split_named(Path(file).stem)
            names = filter(None, map(str.strip, lines))
            return [
                Sheet(file, LISTED, (n,), False, split=split, doubtful=not split) for n in names
            ]
        if text.strip():
            line = next(filter(str.strip, lines))
            return [_failed(file, StorageError(f"It starts with no box: '{line[:60]}'."), PROSE)]
        return [Sheet(file, yolo.NAME, relative=True)]

    def _legend_for(self, folder: str) -> yolo.Legend | None:
        if folder not in self._legends:
            legend = self._legend_above(Path(folder)) or self._only_spare_legend()
            self._legends[folder] = legend
            if legend is None:
                self.unnamed.append(folder)
        return self._legends[folder]

    def _legend_above(self, folder: Path) -> yolo.Legend | None:
        for place in (folder, *folder.parents):
            if not self._may_look_in(place):
                break
            with suppress(PermissionError):
                names = sorted(filter(is_legend, os.listdir(place)), key=_legend_rank)  # noqa: PTH208
                for name in names:
                    if self._may_look_in(place / name) and (legend := self._legend(place / name)):
                        return legend
        return None

    def _only_spare_legend(self) -> yolo.Legend | None:
        found = [legend for file in self._spare_legends if (legend := self._legend(file))]
        return found[0] if found and all(each.names == found[0].names for each in found) else None

    def _legend(self, file: Path) -> yolo.Legend | None:
        if str(file) in self._legends:
            return self._legends[str(file)]
        try:
            text = _text(read_within(str(file), MAX_FILE_BYTES)[0])
        except StorageError as error:
            raise StorageError(f"Its class names are in {file.name}. {error}") from None
        legend = self._legends[str(file)] = yolo.read_legend(file.name.lower(), text)
        for split, places in legend.places.items() if legend else ():
            for place in places:
                # Roboflow writes ../train/images for a folder that is beside the file.
                folder = str(file.parent / place.removeprefix("../"))
                # A folder that stands for two splits says nothing of either.
                self.split_folders[folder] = None if folder in self.split_folders else split
        return legend


def is_legend(file: str) -> bool:
    return _LEGEND_NAME.match(file.rpartition(os.sep)[2]) is not None


def _legend_rank(name: str) -> tuple[int, str]:
    return [fnmatchcase(name.lower(), each) for each in yolo.LEGEND_FILES].index(True), name


def _text(content: bytes) -> str:
    try:
        return content.decode("utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise StorageError(_NOT_UTF8) from None


def _from_xml(file: str, content: bytes) -> list[Sheet]:
    # Expat itself never fetches an entity, and bounds their expansion. No label file needs one.
    if b"<!ENTITY" in content:
        raise StorageError("It declares XML entities, which are not read.")
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        _text(content)
        raise StorageError(f"It is not valid XML: {error}.") from None
    match root.tag:
        case "annotation":
            return [voc.read(file, root)]
        case "annotations":
            return cvat.read(file, root)
    raise StorageError(_UNKNOWN)


def _failed(file: str, error: Exception, format: str = "") -> Sheet:
    sheet = Sheet(file, format)
    sheet.fail(error)
    return sheet


def _mark_scored(sheets: list[Sheet]) -> None:
    """Tell a model's output from labels, and a model's "nothing" from a person's."""
    groups: dict[str, list[Sheet]] = defaultdict(list)
    for sheet in sheets:
        scores = {label.score for label in sheet.labels}
        # A box without a score shows a person's hand. Some tools score every drawn box 1.
        if scores - {None, 1}:
            sheet.scored = None not in scores
            if not sheet.scored:
                sheet.remark("Some boxes have a model's score and some none; all count as labels.")
        # One model writes one file, or one folder of files of a kind.
        folder = sheet.file.rpartition(os.sep)[0]
        groups[folder + sheet.file[-4:] if sheet.alone else sheet.file].append(sheet)
    for group in groups.values():
        filled = [sheet.scored for sheet in group if sheet.labels]
        if filled and all(filled) and group[0].format != label_studio.NAME:
            for sheet in group:
                sheet.scored |= sheet.format not in (LISTED, PROSE)
