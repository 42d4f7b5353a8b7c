"""Which of a photo's label files to take, so that its boxes are never doubled."""

import re
from collections.abc import Set
from functools import lru_cache

from storage.classes import name_key
from storage.formats import coco, cvat, label_studio, labelme, visdrone, voc, yolo
from storage.formats.sheet import Sheet
from storage.intake.summary import Summary

# What people edit comes before what is converted from it.
_PREFERRED = [each.NAME for each in (labelme, cvat, label_studio, coco, voc, yolo, visdrone)]
_UNNAMED = re.compile(r"class\d+")

_key = lru_cache(maxsize=1024)(name_key)


def class_keys(sheet: Sheet) -> set[str]:
    return set(map(_key, {label.name for label in sheet.labels}))


def clash(keys: Set[str], others: Set[str]) -> bool:
    """Whether two sets of classes may mean the same things. A bare number may mean any."""
    return bool(keys and others) and bool(keys & others or _unnamed(keys | others))


def choose(sheets: list[Sheet], summary: Summary) -> list[Sheet]:
    """Files of different classes all count. Of two that share a class, the better wins whole."""
    if len(sheets) < 2:
        return sheets
    chosen: list[Sheet] = []
    for sheet in sorted(sheets, key=_rank):
        rival = next((other for other in chosen if _rivals(sheet, other)), None)
        if rival is None:
            # An empty file adds nothing to any other.
            if sheet.labels or not chosen:
                chosen.append(sheet)
        elif _outline(sheet) == _outline(rival):
            summary.problem(sheet.file, f"It repeats {summary.shown(rival.file)}, which was used.")
        else:
            summary.problem(
                sheet.file,
                f"It conflicts with {summary.shown(rival.file)}, which labels the same photo "
                "differently and was used.",
            )
    return chosen


def _rivals(sheet: Sheet, other: Sheet) -> bool:
    if not sheet.labels:
        # Where each class has a folder of its own, an empty file only says "none of this class".
        return bool(other.labels) and sheet.format != other.format
    return clash(class_keys(sheet), class_keys(other))


def _rank(sheet: Sheet) -> tuple[object, ...]:
    return (
        not sheet.labels,
        sheet.doubtful,
        _unnamed(class_keys(sheet)),
        -len(sheet.labels),
        _PREFERRED.index(sheet.format),
        sheet.file,
    )


def _unnamed(keys: Set[str]) -> bool:
    return any(map(_UNNAMED.fullmatch, keys))


def _outline(sheet: Sheet) -> list[tuple[object, ...]]:
    return sorted((_key(label.name), *map(round, label[1:5])) for label in sheet.labels)
