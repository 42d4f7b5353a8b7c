"""What people and models have said of photos, as the detector takes it. Classes are project ids."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, Table, select

from detector.boxes import Boxes, Truth, as_xyxy, intersections
from storage.classes import first_ids, list_classes, unlabelled_classes
from storage.history import among
from storage.photos.records import Photo, counts, list_photos
from storage.predictions import load_predictions
from storage.reviews import FINISHED
from storage.schema.labels import boxes, rejections, reviews, undecided
from storage.schema.photos import photos


def done_photos(db: Connection, *conditions: ColumnElement[bool]) -> list[Photo]:
    """The photos that train and score."""
    finished = select(reviews.c.photo_id).where(reviews.c.status.in_(FINISHED))
    return list_photos(db, photos.c.id.in_(finished), counts(), *conditions)


def truths_of(db: Connection, photo_ids: Iterable[int]) -> dict[int, Truth]:
    """Whether done or not. A photo's boxes are in the order of their ids."""
    photo_ids = list(photo_ids)
    drawn = _live_rows(db, boxes, photo_ids, boxes.c.ignored, boxes.c.origin)
    left_open = _live_rows(db, undecided, photo_ids)
    rejected = _live_rows(db, rejections, photo_ids)
    ignored_classes = {each.id for each in list_classes(db) if each.ignored}
    firsts = first_ids(db)
    truths = {}
    for photo_id, status, last_class_id in db.execute(
        select(reviews.c.photo_id, reviews.c.status, reviews.c.last_class_id).where(
            among(reviews.c.photo_id, photo_ids)
        )
    ):
        kept: list[Row[Any]] = []
        ignored = left_open[photo_id]
        for row in drawn[photo_id]:
            (ignored if row.ignored or row.class_id in ignored_classes else kept).append(row)
        unlabelled = (
            unlabelled_classes(firsts, last_class_id) if status in FINISHED else frozenset()
        )
        truths[photo_id] = Truth(
            Boxes.of(_xyxy(kept), [row.class_id for row in kept]),
            _xyxy(ignored),
            unlabelled | ignored_classes,
            _clear_of(rejected[photo_id], kept + ignored),
            tuple(index for index, row in enumerate(kept) if row.origin == "accepted"),
        )
    return truths


def predictions_of(
    db: Connection, model_id: int, photo_ids: Iterable[int], lowest_score: float = 0
) -> dict[int, Boxes]:
    """Surest first. Photos that the model has not looked at are left out."""
    return {
        photo_id: Boxes(rows[:, :4], rows[:, 4].astype(np.int64), rows[:, 5])
        for photo_id, rows in load_predictions(db, model_id, photo_ids, lowest_score).items()
    }


def _live_rows(
    db: Connection, table: Table, photo_ids: list[int], *more: ColumnElement[Any]
) -> dict[int, list[Row[Any]]]:
    columns = [table.c[name] for name in ("x1", "y1", "x2", "y2", "class_id", "photo_id")]
    query = select(*columns, *more).where(among(table.c.photo_id, photo_ids), ~table.c.deleted)
    by_photo = defaultdict(list)
    for row in db.execute(query.order_by(table.c.photo_id, table.c.id)):
        by_photo[row.photo_id].append(row)
    return by_photo


def _xyxy(rows: list[Row[Any]]) -> np.ndarray:
    return as_xyxy([row[:4] for row in rows])


def _clear_of(rejected: list[Row[Any]], marked: list[Row[Any]]) -> np.ndarray:
    """A rejected box on a real object was only badly placed: that is no background."""
    xyxy = _xyxy(rejected)
    return xyxy[~intersections(xyxy, _xyxy(marked)).any(axis=1)] if rejected else xyxy
