"""How far the inspection of each survey has come."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, func, select

from storage.findings import OUTSTANDING, live_sightings
from storage.reviews import FINISHED
from storage.schema.findings import findings
from storage.schema.labels import boxes, classes, reviews
from storage.schema.photos import photos, surveys

CAPTURE_ORDER = (photos.c.survey_id, photos.c.taken_at, photos.c.name, photos.c.id)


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


@dataclass(frozen=True)
class SurveyProgress:
    id: int
    name: str
    demo: bool
    photos: int
    # Done or approved.
    reviewed: int
    approved: int
    insulators: int
    # Open or confirmed.
    outstanding: int


def is_insulator() -> ColumnElement[bool]:
    """Boxes that show something to inspect: neither deleted nor an ignore region."""
    wanted_classes = select(classes.c.id).where(~classes.c.ignored)
    return ~boxes.c.deleted & ~boxes.c.ignored & boxes.c.class_id.in_(wanted_classes)


def list_shots(db: Connection, *conditions: ColumnElement[bool], limit: int = -1) -> list[Shot]:
    """In capture order. Conditions are on `photos`."""
    query = select(*photos.c[Shot._fields[:-1]], reviews.c.status).join(reviews).where(*conditions)
    return [Shot(*row) for row in db.execute(query.order_by(*CAPTURE_ORDER).limit(limit))]


def survey_progress(db: Connection, scope: ColumnElement[bool]) -> list[SurveyProgress]:
    """Newest first. `scope` is a condition on `photos`."""
    survey = photos.c.survey_id
    by_status = select(survey, reviews.c.status, func.count()).join(reviews).where(scope)
    statuses: dict[int, Counter[str]] = defaultdict(Counter)
    for survey_id, status, count in db.execute(by_status.group_by(survey, reviews.c.status)):
        statuses[survey_id][status] = count
    seen = select(survey, func.count()).join(boxes).where(is_insulator())
    flagged = live_sightings(survey, func.count(findings.c.id.distinct()))
    insulators, outstanding = (
        Counter(dict(db.execute(query.where(scope).group_by(survey)).all()))
        for query in (seen, flagged.where(findings.c.state.in_(OUTSTANDING)))
    )
    named = db.execute(select(*surveys.c["id", "name", "demo"]).order_by(surveys.c.id.desc()))
    return [
        SurveyProgress(
            *row,
            photos=counts.total(),
            reviewed=sum(counts[status] for status in FINISHED),
            approved=counts["approved"],
            insulators=insulators[row.id],
            outstanding=outstanding[row.id],
        )
        for row in named
        if (counts := statuses[row.id])
    ]
