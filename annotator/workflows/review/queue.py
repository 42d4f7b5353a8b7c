"""The queue: which photos to review, and in what order."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import Connection, exists, select

from annotator.workflows.review.catalogue import Catalogue
from annotator.workflows.review.catalogue_cache import catalogue_of
from annotator.workflows.review.measures import KINDS, Kind
from annotator.workflows.review.ops import Id
from annotator.workflows.review.orders import STARTERS, Order, arrange, prepare_starters
from storage.history import among
from storage.photos.records import counts
from storage.project import Project
from storage.reviews import FINISHED, STATUSES, Status
from storage.schema.labels import reviews
from storage.schema.photos import photos

# After a change of model a large project is measured over several requests, each this long.
PATIENCE_SECONDS = 0.4


class Filter(BaseModel):
    survey: Id | None = None
    status: list[Status | Literal["unfinished"]] = []
    class_id: Id | None = None
    verdict: Kind | None = None
    name: str = Field("", max_length=300)
    order: Order = "capture"


def queue_page(
    project: Project, wanted: Filter, offset: int, limit: int, *, resort: bool = False
) -> dict[str, Any]:
    """`pending` counts photos that are yet to be looked at: ask again while there are any.

    An order stays as it is through edits, until `resort` or new predictions.
    """
    unsigned = prepare_starters(project, PATIENCE_SECONDS) if wanted.order == "varied" else 0
    with catalogue_of(project) as (catalogue, db):
        if resort or catalogue.predicted_since_sorting:
            catalogue.orders, catalogue.predicted_since_sorting = {}, False
        order, passing, pending = _select(catalogue, db, wanted, PATIENCE_SECONDS)
        rows = order[passing]
        page = rows[offset : offset + limit]
        catalogue.refresh(db, page)
        return {
            "total": len(rows),
            "pending": pending + unsigned,
            "starters": _needs_starters(catalogue, db),
            "photos": _describe(catalogue, db, page),
        }


def neighbours(project: Project, wanted: Filter, photo_id: int, count: int) -> dict[str, Any]:
    """The photos around one, nearest first, even when it no longer passes the filter itself."""
    with catalogue_of(project) as (catalogue, db):
        order, passing, _ = _select(catalogue, db, wanted, PATIENCE_SECONDS)
        here = np.flatnonzero(order == catalogue.rows_of(photo_id))
        place = int(here[0]) if len(here) else -1
        places = np.flatnonzero(passing)
        before, after = np.searchsorted(places, (place, place + 1)).tolist()
        return {
            "previous": catalogue.ids[order[places[:before][::-1][:count]]].tolist(),
            "next": catalogue.ids[order[places[after : after + count]]].tolist(),
            "position": before if after > before else None,
            "total": len(places),
        }


def queued_ids(project: Project, wanted: Filter) -> list[int]:
    """All of them. Other windows get their turn while a large project is being measured."""
    while True:
        with catalogue_of(project) as (catalogue, db):
            order, passing, pending = _select(catalogue, db, wanted, PATIENCE_SECONDS)
            if not pending:
                return catalogue.ids[order[passing]].tolist()


def _select(
    catalogue: Catalogue, db: Connection, wanted: Filter, seconds: float
) -> tuple[np.ndarray, np.ndarray, int]:
    """Rows in order, which of them pass the filter, and how many could not be measured in time."""
    passing = np.ones(len(catalogue.ids), bool)
    if wanted.survey is not None:
        passing &= catalogue.survey_ids == wanted.survey
    if wanted.name.strip():
        passing &= catalogue.named(wanted.name.strip())
    if wanted.status:
        unfinished = set(STATUSES) - set(FINISHED) if "unfinished" in wanted.status else set()
        passing &= catalogue.having_status(unfinished.union(wanted.status))
    if wanted.order in ("disagreement", "worth"):
        passing &= catalogue.having_status(FINISHED) == (wanted.order == "disagreement")
    pending = 0
    if wanted.class_id is not None or wanted.verdict:
        pending = catalogue.refresh(db, np.flatnonzero(passing & catalogue.stale), seconds)
        passing &= ~catalogue.stale
        if wanted.class_id is not None:
            passing &= catalogue.having_class(wanted.class_id)
        if wanted.verdict:
            passing &= catalogue.counts[KINDS.index(wanted.verdict)] > 0
    order, unranked = arrange(catalogue, db, wanted.order, seconds)
    return order, passing[order], max(pending, unranked)


def _needs_starters(catalogue: Catalogue, db: Connection) -> bool:
    """Whether there are many photos, and none but the demo's has been worked on."""
    if len(catalogue.ids) <= STARTERS:
        return False
    worked_on = reviews.c.status.in_([status for status in STATUSES if status != "new"])
    return not db.scalar(select(exists(reviews.join(photos).select().where(worked_on, counts()))))


def _describe(catalogue: Catalogue, db: Connection, rows: np.ndarray) -> list[dict[str, Any]]:
    ids = catalogue.ids[rows].tolist()
    listed = select(
        *photos.c["id", "survey_id", "name", "fingerprint", "width", "height"],
        *reviews.c["status", "reviewer", "note"],
    )
    stored = {
        row.id: row for row in db.execute(listed.join(reviews).where(among(photos.c.id, ids)))
    }
    columns = (
        ids,
        catalogue.predicted[rows].tolist(),
        catalogue.counts[:, rows].astype(int).T.tolist(),
    )
    return [
        {
            **stored[photo_id]._asdict(),
            "predicted": predicted,
            "counts": dict(zip(KINDS, tally, strict=True)),
        }
        for photo_id, predicted, tally in zip(*columns, strict=True)
    ]
