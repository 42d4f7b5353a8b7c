"""Each survey as a flight: where its photos were taken, and how far their review has come."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, func, select

from storage.reviews import FINISHED, STATUSES
from storage.schema.labels import boxes, classes, reviews
from storage.schema.photos import photos

POINT = np.dtype([("id", np.int64), ("degrees", float, 2), ("status", np.uint8)])


class Shot(NamedTuple):
    """A photo as a point of the flight."""

    id: int
    survey_id: int
    name: str
    taken_at: datetime | None
    latitude: float | None
    longitude: float | None
    status: str

    @property
    def reviewed(self) -> bool:
        return self.status in FINISHED


class Flight:
    """`shots` are in capture order. `points` is `located` as an array, longitude first."""

    def __init__(self, survey_id: int, shots: Sequence[Shot], insulators: int) -> None:
        self.survey_id = survey_id
        self.shots = shots
        self.insulators = insulators
        statuses = Counter(shot.status for shot in shots)
        self.reviewed = sum(statuses[status] for status in FINISHED)
        self.approved = statuses["approved"]
        self.located = [shot for shot in shots if shot.latitude is not None]
        self.unlocated = [shot for shot in shots if shot.latitude is None]
        self.points = np.array(
            [(s.id, (s.longitude, s.latitude), STATUSES.index(s.status)) for s in self.located],
            POINT,
        )


def is_insulator() -> ColumnElement[bool]:
    """Boxes that show something to inspect: neither deleted nor an ignore region."""
    wanted_classes = select(classes.c.id).where(~classes.c.ignored)
    return ~boxes.c.deleted & ~boxes.c.ignored & boxes.c.class_id.in_(wanted_classes)


def read_flight(db: Connection, survey_id: int) -> Flight:
    own = photos.c.survey_id == survey_id
    listed = select(*photos.c[Shot._fields[:-1]], reviews.c.status).join(reviews).where(own)
    rows = db.execute(listed.order_by(photos.c.taken_at, photos.c.id))
    seen = select(func.count()).select_from(photos.join(boxes)).where(own, is_insulator())
    return Flight(survey_id, [Shot._make(row) for row in rows], db.execute(seen).scalar_one())
