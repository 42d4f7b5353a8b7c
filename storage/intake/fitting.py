"""Bring a sheet's labels into pixels of the upright photo, and say what that took."""

import math
import re
from functools import lru_cache

from storage.classes import LONGEST_NAME
from storage.errors import StorageError
from storage.formats.sheet import Label, Sheet

# Rounding in a label file is no repair worth a message.
_SLACK_PX = 0.1
# What XML cannot hold, so that no export could either.
_CONTROL = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")


def fit(sheet: Sheet, width: int, height: int, orientation: int) -> None:
    """Afterwards every label has a name and an area, and lies inside the photo."""
    if sheet.relative:
        sheet.labels = _scaled(sheet.labels, width, height)
    elif sheet.labels and sheet.stated_wh not in (None, (width, height)):
        _reconcile(sheet, width, height, orientation)
    for name, x1, y1, x2, y2, _, score in sheet.labels:
        sound = 0 <= x1 < x2 <= width and 0 <= y1 < y2 <= height and _is_name(name)
        if not (sound and (score is None or 0 <= score <= 1)):
            with sheet.reading():
                _repair(sheet, width, height)
            break
    # Its shapes were all left out, which is not the same as "nothing here".
    sheet.doubtful |= bool(sheet.remarks) and not sheet.labels


@lru_cache(maxsize=1024)
def _is_name(name: str) -> bool:
    plain = " ".join(name.split())
    return 0 < len(plain) <= LONGEST_NAME and not _CONTROL.search(plain)


def _scaled(labels: list[Label], across: float, down: float) -> list[Label]:
    return [
        Label._make((name, x1 * across, y1 * down, x2 * across, y2 * down, ignored, score))
        for name, x1, y1, x2, y2, ignored, score in labels
    ]


def _reconcile(sheet: Sheet, width: int, height: int, orientation: int) -> None:
    """The file states another size than the photo's. Any guess waits for a person's look."""
    stated_width, stated_height = sheet.stated_wh or (width, height)
    mismatch = f"It states {stated_width:g} × {stated_height:g} for a photo of {width} × {height}"
    within_stated = all(
        max(label.x1, label.x2) <= stated_width + 1 and max(label.y1, label.y2) <= stated_height + 1
        for label in sheet.labels
    )
    if within_stated and orientation >= 5 and (stated_height, stated_width) == (width, height):
        sheet.labels = [_upright(label, width, height, orientation) for label in sheet.labels]
        done = "turned as the photo is"
    elif within_stated and math.isclose(stated_width / stated_height, width / height, rel_tol=0.01):
        sheet.labels = _scaled(sheet.labels, width / stated_width, height / stated_height)
        done = "scaled to fit"
    else:
        done = "taken as they stand"
    sheet.remark(f"{mismatch}; the boxes were {done}, and await review.", doubtful=True)


def _upright(label: Label, width: int, height: int, orientation: int) -> Label:
    """For orientations 5 to 8: a transpose, then the decoder's flips."""
    x1, y1, x2, y2 = label.y1, label.x1, label.y2, label.x2
    if orientation in (6, 7):
        x1, x2 = width - x2, width - x1
    if orientation in (7, 8):
        y1, y2 = height - y2, height - y1
    return label._replace(x1=x1, y1=y1, x2=x2, y2=y2)


def _repair(sheet: Sheet, width: int, height: int) -> None:
    kept = []
    for label in sheet.labels:
        if not all(map(math.isfinite, label[1:5])):
            raise StorageError("A corner is not a number.")
        if label.score is not None and not 0 <= label.score <= 1:
            raise StorageError(f"The score {label.score:g} does not lie between 0 and 1.")
        (left, right), (top, bottom) = sorted(label[1:4:2]), sorted(label[2:5:2])
        x1, y1, x2, y2 = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
        if not _is_name(label.name):
            sheet.remark("A box without a usable class name was left out.", doubtful=True)
        elif left == right or top == bottom:
            sheet.remark("A box without an area was left out.")
        elif x1 >= x2 or y1 >= y2:
            sheet.remark("A box outside the photo was left out.", doubtful=True)
        else:
            if max(x1 - left, y1 - top, right - x2, bottom - y2) > _SLACK_PX:
                sheet.remark("A box over the edge was cut to the photo.")
            kept.append(label._replace(x1=x1, y1=y1, x2=x2, y2=y2))
    sheet.labels = kept
