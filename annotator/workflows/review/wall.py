"""The crop wall: all things of one kind in a survey, the most urgent first."""

from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from annotator.workflows.crops import Crop
from annotator.workflows.review.catalogue import Catalogue
from annotator.workflows.review.catalogue_cache import catalogue_of
from annotator.workflows.review.measures import KINDS, URGENCIES, Kind, urgency
from annotator.workflows.review.places import Places
from annotator.workflows.review.queue import PATIENCE_SECONDS
from storage.history import among, latest_revision
from storage.photos.records import list_photos
from storage.project import Project
from storage.schema.labels import boxes
from storage.schema.photos import photos


def wall_page(
    project: Project, kind: Kind, survey_id: int | None, class_id: int | None, limit: int
) -> dict[str, Any]:
    """The first `limit` things. `total` is None where there are more, but they were not counted."""
    column = KINDS.index(kind)
    with catalogue_of(project) as (catalogue, db):
        chosen = np.ones(len(catalogue.ids), bool)
        if survey_id is not None:
            chosen = catalogue.survey_ids == survey_id
        pending = catalogue.refresh(db, np.flatnonzero(chosen & catalogue.stale), PATIENCE_SECONDS)
        if class_id is not None:
            chosen &= catalogue.having_class(class_id)
        rows = np.flatnonzero(chosen & ~catalogue.stale & (catalogue.counts[column] > 0))
        found, complete = _most_urgent(catalogue, db, rows, kind, class_id, limit)
        total = len(found) if complete else None
        if class_id is None:
            total = int(catalogue.counts[column, rows].sum())
        return _page(db, found[:limit], total, pending)


def listed_boxes(
    project: Project, box_ids: list[int], class_id: int | None, limit: int
) -> dict[str, Any]:
    """A wall of the given boxes, in their order."""
    with catalogue_of(project) as (catalogue, db):
        if class_id is not None:
            of_class = select(boxes.c.id).where(
                among(boxes.c.id, box_ids), boxes.c.class_id == class_id
            )
            kept = set(db.scalars(of_class))
            box_ids = [box_id for box_id in box_ids if box_id in kept]
        place = {box_id: number for number, box_id in enumerate(box_ids[:limit])}
        holders = select(boxes.c.photo_id).distinct().where(among(boxes.c.id, place))
        found = catalogue.look_at(db, catalogue.rows_of(db.scalars(holders).all()))["box"]
        found = found[found.having(place)]
        found = found[np.argsort([place[box_id] for box_id in found.ids.tolist()])]
        return _page(db, found, len(box_ids), 0)


def _most_urgent(
    catalogue: Catalogue,
    db: Connection,
    rows: np.ndarray,
    kind: Kind,
    class_id: int | None,
    limit: int,
) -> tuple[Places, bool]:
    """Open photos by their most urgent thing, until the rest cannot hold any of the first `limit`.

    Also says whether every photo was opened.
    """
    bounds = catalogue.measures[URGENCIES][KINDS.index(kind), rows]
    by_bound = np.argsort(-bounds, kind="stable")
    found, opened = Places.of([]), 0
    while opened < len(rows):
        more = by_bound[opened : max(2 * opened, limit)]
        opened += len(more)
        things = catalogue.look_at(db, rows[more])[kind]
        found += things if class_id is None else things[things.boxes.classes == class_id]
        urgent = urgency(kind, found)
        if opened < len(rows) and (urgent >= bounds[by_bound[opened]]).sum() >= limit:
            break
    return found[np.argsort(-urgency(kind, found), kind="stable")], opened == len(rows)


def _page(db: Connection, found: Places, total: int | None, pending: int) -> dict[str, Any]:
    shown_in = {each.id: each for each in list_photos(db, among(photos.c.id, found.photo_ids))}
    columns = found.described(), found.photo_ids.tolist(), found.boxes.scores.tolist()
    return {
        "revision": latest_revision(db),
        "total": total,
        "pending": pending,
        "items": [
            {
                **place,
                "photo_id": photo_id,
                "photo_name": shown_in[photo_id].name,
                "score": score or None,
                # What the crop shows, so that the box can be drawn on it.
                "window": Crop(place["xyxy"]).window(shown_in[photo_id].size_wh),
            }
            for place, photo_id, score in zip(*columns, strict=True)
        ],
    }
