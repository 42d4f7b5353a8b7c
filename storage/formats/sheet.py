"""What every reader gives: one file's labels for one photo, in the file's own terms."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from storage.errors import StorageError

Point = Sequence[float]

# Strict, because on a railway a folder called "train station" is no split.
_SPLIT_NAME = re.compile(
    r"(?:obj_|instances_|.*-det-)?(train|val|test)(?:ing|id|idation)?(?:\d{4}|_data|-dev|_?set)?"
)
# What a reader runs into when a file is not shaped as its format says.
MALFORMED = (StorageError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Label(NamedTuple):
    name: str
    x1: float
    y1: float
    x2: float
    y2: float
    ignored: bool = False
    score: float | None = None


@dataclass(slots=True)
class Sheet:
    file: str
    format: str
    # What the file calls the photo, likeliest first. Empty when only its own name tells.
    references: tuple[str, ...] = ()
    # The file is about this photo alone, so its own name counts before any reference.
    alone: bool = True
    labels: list[Label] = field(default_factory=list)
    # Corners are shares of the photo's sides, not pixels.
    relative: bool = False
    stated_wh: tuple[float, float] | None = None
    split: str | None = None
    # A model's output, even where it found nothing.
    scored: bool = False
    # How many of the labels enclose another shape.
    enclosed: int = 0
    # Sentences for the summary.
    remarks: tuple[str, ...] = ()
    # Something was left out or guessed, so a person must look before the photo is done.
    doubtful: bool = False
    unreadable: bool = False

    def add_outline(
        self, name: str, points: Iterable[Point], ignored: bool = False, score: float | None = None
    ) -> None:
        """Add the box that encloses a polygon or a rotated box."""
        self.labels.append(Label(name, *bounds(points), ignored, score))
        self.enclosed += 1

    def remark(self, sentence: str, *, doubtful: bool = False) -> None:
        if sentence not in self.remarks:
            self.remarks += (sentence,)
        self.doubtful |= doubtful

    def pass_over(self, shape: str) -> None:
        self.remark(f"A shape of the kind '{shape}' outlines no object and was left out.")

    def state_size(self, width: str | float | None, height: str | float | None) -> None:
        """Tools write nothing, or zero, when they do not know the size."""
        size_wh = float(width or 0), float(height or 0)
        if 0 < size_wh[0] < math.inf and 0 < size_wh[1] < math.inf:
            self.stated_wh = size_wh

    def fail(self, error: Exception) -> None:
        """Drop every label: some of a file's boxes would pass for all of them."""
        self.labels, self.enclosed, self.unreadable = [], 0, True
        self.remarks = (cause_of(error),)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Keep a fault to this photo, in a file that labels many."""
        try:
            yield
        except MALFORMED as error:
            self.fail(error)


def as_text(content: bytes) -> str:
    try:
        return content.decode("utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError:
        raise StorageError(
            "It is not saved as UTF-8 (perhaps in a Windows code page); save it again as UTF-8."
        ) from None


def cause_of(error: Exception) -> str:
    match error:
        case StorageError():
            return str(error)
        case OSError():
            return f"It cannot be read: {error.strerror}."
        case KeyError():
            return f"An entry lacks its {error}."
        case TypeError() | AttributeError():
            return "A value is null, or not of the kind that the format expects."
        case _:
            return f"A value is not what the format expects ({str(error)[:100]})."


def split_named(name: str) -> str | None:
    """The split that a folder, file or subset is named after."""
    found = _SPLIT_NAME.fullmatch(name.casefold())
    return found[1] if found else None


def bounds(points: Iterable[Point]) -> tuple[float, float, float, float]:
    xs, ys = zip(*((float(x), float(y)) for x, y in points), strict=True)
    if not math.isfinite(sum(xs) + sum(ys)):
        raise StorageError("A corner is not a number.")
    return min(xs), min(ys), max(xs), max(ys)


def pairs(numbers: Sequence[float]) -> Iterable[Point]:
    return zip(numbers[::2], numbers[1::2], strict=True)


def turned(xyxy: Sequence[float], pivot: Point, degrees: float) -> list[Point]:
    """A rectangle's corners after a clockwise turn, as seen on a screen."""
    x1, y1, x2, y2 = xyxy
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(x - pivot[0], y - pivot[1]) for x in (x1, x2) for y in (y1, y2)]
    return [(pivot[0] + x * cos - y * sin, pivot[1] + x * sin + y * cos) for x, y in offsets]
