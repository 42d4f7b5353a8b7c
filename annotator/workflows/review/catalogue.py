"""Every photo of a project as a row of arrays in memory, kept in step with the database.

Verdicts come from matching, which SQL cannot filter or sort by. Here any filter, order and exact
count costs a few passes over an array, and only photos that changed are looked at again.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import Connection, func, literal_column, select

from annotator.workflows.review.assessment import Assessment
from annotator.workflows.review.measures import COUNTS, MEASURE_COUNT, Kind, measure, sort_out
from annotator.workflows.review.places import Places
from storage.classes import list_classes
from storage.history import latest_revision
from storage.models import get_active
from storage.project import Project
from storage.reviews import STATUSES, Status
from storage.schema.labels import changes, reviews
from storage.schema.models import models, predicted
from storage.schema.photos import photos, surveys

PHOTOS_AT_ONCE = 1000
PREDICTION_NUMBER = literal_column("predicted.rowid")
LAST_PREDICTION = select(func.max(PREDICTION_NUMBER)).select_from(predicted).scalar_subquery()

_STAMP = select(
    select(func.count()).select_from(photos).scalar_subquery(),
    select(func.max(photos.c.id)).scalar_subquery(),
    select(func.count()).select_from(models).scalar_subquery(),
    select(func.max(models.c.id)).scalar_subquery(),
    LAST_PREDICTION,
)


class Catalogue:
    """Rows are in order of id. Use it through `catalogue_of`."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.model_id: int | None = None
        self.threshold = 1.0
        self.ids = np.zeros(0, np.int64)
        self.measures = np.zeros((MEASURE_COUNT, 0), np.float32)
        # Whose measures and classes are out of date.
        self.stale = np.zeros(0, bool)
        self.has_class: dict[int, np.ndarray] = defaultdict(lambda: np.zeros(len(self.ids), bool))
        # Rows in each order that has been asked for. Edits leave these alone, or "next photo"
        # would change under the reviewer's hands.
        self.orders: dict[str, np.ndarray] = {}
        # Photos whose signature was asked for, readable or not.
        self.tried: set[int] = set()
        self._search = ("", self.stale)
        self._prediction_numbers = np.zeros(0, np.int64)
        self._contents: Any = None
        self._judge: Any = None
        self._revision = 0
        self._last_prediction = 0

    @property
    def predicted(self) -> np.ndarray:
        return self._prediction_numbers > 0

    @property
    def counts(self) -> np.ndarray:
        """A row for each of `KINDS`."""
        return self.measures[COUNTS]

    def having_status(self, statuses: Container[str]) -> np.ndarray:
        bits = sum(1 << number for number, status in enumerate(STATUSES) if status in statuses)
        return self._status_bits & bits > 0

    def named(self, text: str) -> np.ndarray:
        if self._search[0] != text:
            self._search = text, np.strings.find(self._names, text.casefold().encode()) >= 0
        return self._search[1]

    def follow(self, db: Connection) -> None:
        """Catch up with whatever any process has written."""
        *contents, last_prediction = db.execute(_STAMP).one()
        model = get_active(db)
        self.model_id, self.threshold = (model.id, model.threshold) if model else (None, 1.0)
        judge = self.model_id, self.threshold, [(c.id, c.ignored) for c in list_classes(db)]
        if (contents, judge) != (self._contents, self._judge):
            self._list_photos(db)
            self._last_prediction = 0
            self.stale |= judge != self._judge
            self._contents, self._judge = contents, judge
        if last_prediction and last_prediction != self._last_prediction:
            self._follow_predictions(db)
            self._last_prediction = last_prediction
        if (revision := latest_revision(db)) != self._revision:
            self._follow_edits(db)
            self._revision = revision

    def refresh(self, db: Connection, rows: np.ndarray, seconds: float = np.inf) -> int:
        """Measure those of `rows` that are stale. Return how many are left after `seconds`."""
        deadline = time.monotonic() + seconds
        rows = rows[self.stale[rows]]
        while len(rows) and time.monotonic() < deadline:
            self.look_at(db, rows[:PHOTOS_AT_ONCE])
            rows = rows[PHOTOS_AT_ONCE:]
        return len(rows)

    def look_at(self, db: Connection, rows: np.ndarray) -> dict[Kind, Places]:
        """The things on some photos, whose measures are brought up to date on the way."""
        rows = np.sort(rows)
        found = Assessment.of_model(db, self.ids[rows], self.model_id, self.threshold)
        things = sort_out(found, self.threshold, self._prediction_numbers[rows] > 0)
        self.measures[:, rows] = measure(found, things)
        for holders in self.has_class.values():
            holders[rows] = False
        for places in (found.boxes, found.regions, things["proposal"]):
            for class_id in np.unique(places.boxes.classes).tolist():
                holding = places.photo_ids[places.boxes.classes == class_id]
                self.has_class[class_id][self.rows_of(holding)] = True
        self.stale[rows] = False
        return things

    def rows_of(self, photo_ids: Any) -> np.ndarray:
        return np.searchsorted(self.ids, photo_ids)

    def _list_photos(self, db: Connection) -> None:
        listed = select(photos.c["id", "survey_id", "name"], reviews.c.status).join(reviews)
        captured = listed.join(surveys).order_by(
            surveys.c.demo, photos.c.survey_id, photos.c.taken_at, photos.c.id
        )
        ids, survey_ids, names, statuses = list(zip(*db.execute(captured), strict=True)) or [()] * 4
        by_id = np.argsort(ids)
        old_ids, self.ids = self.ids, np.array(ids, np.int64)[by_id]
        self.survey_ids = np.array(survey_ids, np.int64)[by_id]
        self._search = ("", self.stale)
        self._names = np.array([name.casefold().encode() for name in names], bytes)[by_id]
        self._status_bits = _as_bits(statuses)[by_id]
        self.orders = {"capture": np.argsort(by_id)}

        def carried_over(values: np.ndarray) -> np.ndarray:
            kept = np.zeros((*values.shape[:-1], len(self.ids)), values.dtype)
            kept[..., np.isin(self.ids, old_ids)] = values[..., np.isin(old_ids, self.ids)]
            return kept

        self.measures = carried_over(self.measures)
        self.stale = ~carried_over(~self.stale)
        self._prediction_numbers = carried_over(self._prediction_numbers)
        for class_id, holders in self.has_class.items():
            self.has_class[class_id] = carried_over(holders)
        self._revision = self._revision if len(old_ids) else latest_revision(db)

    def _follow_predictions(self, db: Connection) -> None:
        since = select(predicted.c.photo_id, PREDICTION_NUMBER).where(
            self._last_prediction < PREDICTION_NUMBER,
            # The sum keeps SQLite from walking all of the model's rows to find the few new ones.
            predicted.c.model_id + 0 == (self.model_id or 0),
        )
        fresh = np.array([tuple(row) for row in db.execute(since)], np.int64).reshape(-1, 2)
        numbers = self._prediction_numbers * (self._last_prediction > 0)
        numbers[self.rows_of(fresh[:, 0])] = fresh[:, 1]
        self.stale |= numbers != self._prediction_numbers
        self._prediction_numbers = numbers
        self.orders = {"capture": self.orders["capture"]}

    def _follow_edits(self, db: Connection) -> None:
        edited = select(changes.c.photo_id).where(changes.c.edit_id > self._revision)
        rows = select(reviews.c["photo_id", "status"]).where(reviews.c.photo_id.in_(edited))
        statuses = dict(db.execute(rows).all())
        changed = self.rows_of(list(statuses))
        self._status_bits[changed] = _as_bits(statuses.values())
        self.stale[changed] = True


def _as_bits(statuses: Iterable[Status]) -> np.ndarray:
    return np.array([1 << STATUSES.index(status) for status in statuses], np.uint8)


_catalogues: WeakKeyDictionary[Project, Catalogue] = WeakKeyDictionary()


@contextmanager
def catalogue_of(project: Project) -> Iterator[tuple[Catalogue, Connection]]:
    """The project's catalogue, for one thread at a time, with the view that it agrees with."""
    catalogue = _catalogues.setdefault(project, Catalogue())
    with catalogue.lock, project.reading() as db:
        catalogue.follow(db)
        yield catalogue, db
