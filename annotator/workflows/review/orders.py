"""The orders in which the queue can offer photos."""

import time
from typing import Literal

import numpy as np
from sqlalchemy import Connection, select

from annotator.workflows.likeness import DECODERS, signatures_of
from annotator.workflows.review.catalogue import Catalogue
from annotator.workflows.review.catalogue_cache import catalogue_of
from annotator.workflows.review.measures import DISAGREEMENT, UNCERTAINTY
from detector.likeness import most_varied, repeats
from storage.history import among
from storage.photos.records import list_photos
from storage.project import Project
from storage.reviews import FINISHED
from storage.schema.photos import photos, surveys
from storage.signatures import stored_signatures

Order = Literal["capture", "disagreement", "worth", "varied"]

STARTERS = 20
CANDIDATES = 60
# Only the head of the order is searched for near-copies. Sorting anew moves on down.
COMPARED = 500


def arrange(
    catalogue: Catalogue, db: Connection, order: Order, seconds: float
) -> tuple[np.ndarray, int]:
    """The catalogue's rows in an order, and how many could not be measured within `seconds`."""
    if order == "capture":
        return catalogue.capture_order, 0
    if order in catalogue.orders:
        return catalogue.orders[order], 0
    if order == "varied":
        return _starters(catalogue, db), 0
    rows = catalogue.capture_order
    pending = catalogue.refresh(db, np.flatnonzero(catalogue.predicted & catalogue.stale), seconds)
    key = catalogue.measures[DISAGREEMENT if order == "disagreement" else UNCERTAINTY]
    rows = rows[_highest_first((key * ~catalogue.stale)[rows])]
    if pending:
        return rows, pending
    catalogue.orders[order] = _repeats_last(catalogue, db, rows) if order == "worth" else rows
    return catalogue.orders[order], 0


def prepare_starters(project: Project, seconds: float) -> int:
    """Look at the photos that starters are chosen from. Return how many are still to see."""
    with catalogue_of(project) as (catalogue, db):
        ids = catalogue.ids[_candidates(catalogue, db)].tolist()
        unseen = set(ids) - stored_signatures(db, ids).keys() - catalogue.tried
        left = list_photos(db, among(photos.c.id, unseen))
    deadline = time.monotonic() + seconds
    while left and time.monotonic() < deadline:
        some, left = left[:DECODERS], left[DECODERS:]
        signatures_of(project, some)
        catalogue.tried.update(photo.id for photo in some)
    return len(left)


def _highest_first(keys: np.ndarray) -> np.ndarray:
    """At 16 bits numpy sorts in linear time, and a queue needs no finer steps."""
    steps = keys * (np.iinfo(np.uint16).max / max(keys.max(initial=0), 1))
    return np.argsort(~steps.astype(np.uint16), kind="stable")


def _candidates(catalogue: Catalogue, db: Connection) -> np.ndarray:
    """Evenly spread over the flights, since decoding every photo would take an hour."""
    rows = catalogue.capture_order
    demo = np.isin(
        catalogue.survey_ids[rows], db.scalars(select(surveys.c.id).where(surveys.c.demo)).all()
    )
    rows = rows if demo.all() else rows[~demo]
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), CANDIDATES)).round().astype(int)]


def _starters(catalogue: Catalogue, db: Connection) -> np.ndarray:
    rows, signatures = _signed(catalogue, db, _candidates(catalogue, db))
    return rows[most_varied(signatures, STARTERS)]


def _repeats_last(catalogue: Catalogue, db: Connection, rows: np.ndarray) -> np.ndarray:
    """Move back the near-copies of photos that come earlier or are finished."""
    finished = catalogue.having_status(FINISHED)[rows]
    compared = np.r_[rows[finished][:COMPARED], rows[~finished][:COMPARED]]
    signed, signatures = _signed(catalogue, db, compared)
    repeated = np.zeros(len(rows), bool)
    repeated[signed[repeats(signatures)]] = True
    return np.r_[rows[~repeated[rows]], rows[repeated[rows]]]


def _signed(
    catalogue: Catalogue, db: Connection, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Those of `rows` that have a signature, and the signatures."""
    ids = catalogue.ids[rows].tolist()
    stored = stored_signatures(db, ids)
    known = np.array([each in stored for each in ids], bool)
    return rows[known], np.array([stored[each] for each in ids if each in stored])
