"""What each model has predicted on each photo. Nothing here touches a box."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select

from storage.bulk import insert_rows
from storage.classes import present_ids
from storage.history import among
from storage.schema.models import predicted, predictions
from storage.schema.photos import photos

COLUMNS = ("x1", "y1", "x2", "y2", "class_id", "score")


def store_predictions(
    db: Connection, model_id: int, by_photo: Mapping[int, Iterable[Sequence[float]]]
) -> None:
    """Replace the model's predictions on these photos with rows of `COLUMNS`.

    A photo that has meanwhile been removed is passed over.
    """
    photo_ids = db.scalars(select(photos.c.id).where(among(photos.c.id, by_photo))).all()
    if not photo_ids:
        return
    db.execute(delete(predictions).where(*_of(model_id, photo_ids)))
    db.execute(
        insert(predicted).prefix_with("OR REPLACE"),
        [{"model_id": model_id, "photo_id": photo_id} for photo_id in photo_ids],
    )
    present = present_ids(db)
    rows = [
        (model_id, photo_id, *map(float, xyxy), present[int(class_id)], float(score))
        for photo_id in photo_ids
        for *xyxy, class_id, score in by_photo[photo_id]
    ]
    insert_rows(db, predictions, ("model_id", "photo_id", *COLUMNS), rows)


def load_predictions(
    db: Connection, model_id: int, photo_ids: Iterable[int], lowest_score: float = 0
) -> dict[int, np.ndarray]:
    """Rows of `COLUMNS`, surest first, for those of the photos that the model has looked at."""
    looked_at = predicted_ids(db, model_id, photo_ids)
    query = (
        select(predictions.c.photo_id, *(predictions.c[name] for name in COLUMNS))
        .where(*_of(model_id, looked_at), predictions.c.score >= lowest_score)
        .order_by(predictions.c.id)
    )
    table = np.array([tuple(row) for row in db.execute(query)]).reshape(-1, 1 + len(COLUMNS))
    table = table[np.lexsort((-table[:, -1], table[:, 0]))]
    parts = np.split(table[:, 1:], np.searchsorted(table[:, 0], looked_at))
    return dict(zip(looked_at, parts[1:], strict=True))


def predicted_ids(db: Connection, model_id: int, photo_ids: Iterable[int]) -> list[int]:
    """Those of the photos that the model has looked at, ascending."""
    query = select(predicted.c.photo_id).where(
        predicted.c.model_id == model_id, among(predicted.c.photo_id, photo_ids)
    )
    return sorted(db.scalars(query))


def count_predicted(db: Connection, model_id: int) -> int:
    return db.scalar(select(func.count()).where(predicted.c.model_id == model_id)) or 0


def unpredicted(model_id: int) -> ColumnElement[bool]:
    """A condition on photos."""
    return ~exists().where(predicted.c.model_id == model_id, predicted.c.photo_id == photos.c.id)


def _of(model_id: int, photo_ids: Iterable[int]) -> tuple[ColumnElement[bool], ...]:
    return predictions.c.model_id == model_id, among(predictions.c.photo_id, photo_ids)
