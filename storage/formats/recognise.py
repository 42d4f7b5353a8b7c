"""Tell label files' formats from their content, and read them."""

import os
import re
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import orjson

from storage.errors import StorageError
from storage.files import read_within
from storage.formats import coco, cvat, label_studio, labelme, visdrone, voc, yolo
from storage.formats.legends import Legends
from storage.formats.sheet import MALFORMED, Sheet, as_text, split_named

SUFFIXES = frozenset({".json", ".xml", ".txt"})
MAX_FILE_BYTES = 10**9
# An export's list of the photos that are not done.
UNREVIEWED_LIST = "unreviewed.txt"
# The formats of sheets that carry no labels: a line of a list of photos, and text of any kind,
# which is a fault only if it is named after a photo.
LISTED, PROSE = "list", "text"

_UNKNOWN = "It is in none of the label formats that Lineside reads."
_STARTS_WITH_NUMBERS = re.compile(r"\s*(?:[-+.\d][-+.\deE]*[ \t,;]+){2}[-+.\d]")


class LabelReader:
    """Reads the files of one import, among which some explain others."""

    def __init__(self, legends: Legends) -> None:
        self._legends = legends
        self._coco_tables: dict[str, coco.Document] = {}
        self._coco_results: dict[str, list[coco.Document]] = {}
        self._coco_classes: list[str] = []
        self._sheets: list[Sheet] = []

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
        return self._legends.class_names() + self._coco_classes

    def _from_json(self, file: str, content: bytes) -> list[Sheet]:
        try:
            document = orjson.loads(as_text(content))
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
            text = as_text(content)
        except StorageError as error:
            return [_failed(file, error, PROSE)]
        lines = text.splitlines()
        if _STARTS_WITH_NUMBERS.match(text):
            if visdrone.fits(next(filter(str.strip, lines))):
                return [visdrone.read(file, lines)]
            return [yolo.read(file, lines, self._legends.of(file.rpartition(os.sep)[0]))]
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


def _from_xml(file: str, content: bytes) -> list[Sheet]:
    # Expat itself never fetches an entity, and bounds their expansion. No label file needs one.
    if b"<!ENTITY" in content:
        raise StorageError("It declares XML entities, which are not read.")
    try:
        root = ElementTree.fromstring(content.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        as_text(content)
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
