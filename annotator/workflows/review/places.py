"""Boxes, rejections or predictions of many photos, as columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, literal, select

from detector.boxes import Boxes
from detector.overlaps import Overlaps, find_overlaps
from storage.history import among
from storage.schema.labels import boxes, classes
from storage.schema.models import predictions

CORNERS = ("x1", "y1", "x2", "y2")


@dataclass(frozen=True)
class Places:
    """As loaded, rows are in order of photo."""

    ids: np.ndarray
    photo_ids: np.ndarray
    boxes: Boxes
    # Ignore regions, and predictions of a class that marks them.
    ignored: np.ndarray

    @classmethod
    def of(cls, rows: Iterable[Sequence[float]]) -> Self:
        """From rows of id, photo id, class id, x1, y1, x2, y2, score and ignored."""
        table = np.fromiter(chain.from_iterable(rows), np.float64).reshape(-1, 9)
        table = table[np.argsort(table[:, 1], kind="stable")]
        ids, photo_ids, class_ids = table[:, :3].astype(np.int64).T
        return cls(ids, photo_ids, Boxes(table[:, 3:7], class_ids, table[:, 7]), table[:, 8] > 0)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, which: Any) -> Self:
        return type(self)(
            self.ids[which], self.photo_ids[which], self.boxes[which], self.ignored[which]
        )

    def __add__(self, other: Self) -> Self:
        return type(self)(
            np.r_[self.ids, other.ids],
            np.r_[self.photo_ids, other.photo_ids],
            Boxes.joined([self.boxes, other.boxes]),
            np.r_[self.ignored, other.ignored],
        )

    def having(self, ids: Iterable[int]) -> np.ndarray:
        return np.isin(self.ids, np.fromiter(ids, np.int64))

    def described(self) -> Iterator[dict[str, Any]]:
        columns = self.ids.tolist(), self.boxes.classes.tolist(), self.boxes.xyxy.tolist()
        for place_id, class_id, xyxy in zip(*columns, strict=True):
            yield {"id": place_id, "class_id": class_id, "xyxy": xyxy}

    def as_rows(self) -> list[dict[str, Any]]:
        """As new rows of a table of places."""
        columns = self.photo_ids.tolist(), self.boxes.classes.tolist(), self.boxes.xyxy.tolist()
        return [
            {"photo_id": photo_id, "class_id": class_id, **dict(zip(CORNERS, xyxy, strict=True))}
            for photo_id, class_id, xyxy in zip(*columns, strict=True)
        ]

    def by_photo(self, sorted_ids: np.ndarray) -> list[Boxes]:
        starts = np.searchsorted(self.photo_ids, sorted_ids).tolist()
        return [self.boxes[start:end] for start, end in pairwise([*starts, len(self)])]

    def overlaps(self, other: Self) -> tuple[Overlaps, np.ndarray]:
        """The overlapping pairs on the same photo, and which of them share their class."""
        pairs = find_overlaps(self.boxes.xyxy, other.boxes.xyxy, self.photo_ids, other.photo_ids)
        return pairs, self.boxes.classes[pairs.a] == other.boxes.classes[pairs.b]

    def alike(self, other: Self, iou: float) -> list[int]:
        """The ids of those that one of `other` repeats, in place and class."""
        pairs, same_class = self.overlaps(other)
        return np.unique(self.ids[pairs.a[same_class & (pairs.iou >= iou)]]).tolist()


def live_places(db: Connection, table: Table, photo_ids: Iterable[int]) -> Places:
    """The rows of boxes, rejections or undecided that are not deleted."""
    ignored = boxes.c.ignored | classes.c.ignored if table is boxes else literal(False)
    return _load(db, table, photo_ids, literal(1), ignored, ~table.c.deleted)


def predicted_places(
    db: Connection, model_id: int | None, photo_ids: Iterable[int], lowest_score: float
) -> Places:
    score = predictions.c.score
    wanted = (predictions.c.model_id == model_id) & (score >= lowest_score)
    return _load(db, predictions, photo_ids, score, classes.c.ignored, wanted)


def _load(
    db: Connection,
    table: Table,
    photo_ids: Iterable[int],
    score: ColumnElement[Any],
    ignored: ColumnElement[bool],
    wanted: ColumnElement[bool],
) -> Places:
    columns = table.c["id", "photo_id", "class_id", *CORNERS]
    rows = select(*columns, score, ignored).join_from(table, classes)
    with db.execute(rows.where(among(table.c.photo_id, photo_ids), wanted)) as result:
        # Plain numbers need no `Row`, which would take as long as the query.
        return Places.of(iter(result.cursor.fetchone, None))
