"""Every photo of a project as a row of arrays in memory, kept in step with the database.

Verdicts come from matching, which SQL cannot filter or sort by. Here any filter, order and exact
count costs a few passes over an array, and only photos that changed are looked at again.
"""

import time
from collections.abc import Container, Iterable
from typing import Any

import numpy as np
from pydantic import BaseModel
from sqlalchemy import Connection, Integer, func, literal_column, select

from annotator.workflows.review.assessment import Assessment
from annotator.workflows.review.measures import COUNTS, MEASURE_COUNT, Kind, measure, sort_out
from annotator.workflows.review.places import Places
from storage.history import latest_revision
from storage.models import get_active
from storage.reviews import STATUSES, Status
from storage.schema.labels import changes, classes, merged_classes, reviews
from storage.schema.models import models, predicted
from storage.schema.photos import photos, surveys

PHOTOS_AT_ONCE = 1000
# Grows whenever a photo's predictions are stored.
PREDICTION_NUMBER = literal_column("predicted.rowid", Integer)
LAST_PREDICTION = select(func.max(PREDICTION_NUMBER)).select_from(predicted).scalar_subquery()

_GLANCE = select(
    LAST_PREDICTION,
    select(func.count()).select_from(photos).scalar_subquery(),
    select(func.max(photos.c.id)).scalar_subquery(),
    select(func.count()).select_from(models).scalar_subquery(),
    select(func.max(models.c.id)).scalar_subquery(),
    select(func.group_concat(classes.c.id)).where(classes.c.ignored).scalar_subquery(),
    select(func.group_concat(merged_classes.c.id)).scalar_subquery(),
)


class Seen(BaseModel):
    """How far the database has been followed."""

    revision: int = 0
    last_prediction: int = 0
    # Changes when a photo or a model comes or goes.
    contents: str = ""
    # Changes when any photo's verdicts may have.
    rules: str = ""


class Catalogue:
    """Rows are in order of id."""

    def __init__(self) -> None:
        self.seen = Seen()
        self.model_id: int | None = None
        self.threshold = 1.0
        self.ids = np.zeros(0, np.int64)
        self.survey_ids = np.zeros(0, np.int64)
        self.names = np.zeros(0, bytes)
        self.status_bits = np.zeros(0, np.uint8)
        self.capture_order = np.zeros(0, np.int64)
        # Of the active model's predictions, or 0.
        self.prediction_numbers = np.zeros(0, np.int64)
        # Whose `measures` and `has_class` are out of date.
        self.stale = np.zeros(0, bool)
        self.measures = np.zeros((MEASURE_COUNT, 0), np.float32)
        # A row for each class id.
        self.has_class = np.zeros((0, 0), bool)
        # Edits leave these alone, or the next photo would change under the reviewer's hands.
        self.orders: dict[str, np.ndarray] = {}
        self.predicted_since_sorting = False
        # Photos whose signature has been asked for, readable or not.
        self.tried: set[int] = set()
        # How much work a restart would lose, in photos.
        self.unsaved = 0
        self._search = ("", self.stale)

    @property
    def predicted(self) -> np.ndarray:
        return self.prediction_numbers > 0

    @property
    def counts(self) -> np.ndarray:
        """A row for each of `KINDS`."""
        return self.measures[COUNTS]

    def having_status(self, statuses: Container[str]) -> np.ndarray:
        bits = _as_bits(each for each in STATUSES if each in statuses)
        return self.status_bits & int(bits.sum()) > 0

    def having_class(self, class_id: int) -> np.ndarray:
        is_held = class_id < len(self.has_class)
        return self.has_class[class_id] if is_held else np.zeros(len(self.ids), bool)

    def named(self, text: str) -> np.ndarray:
        if self._search[0] != text:
            self._search = text, np.strings.find(self.names, text.casefold().encode()) >= 0
        return self._search[1]

    def rows_of(self, photo_ids: Any) -> np.ndarray:
        return np.searchsorted(self.ids, photo_ids)

    def follow(self, db: Connection) -> None:
        """Catch up with whatever any process has written."""
        last_prediction, *contents, ignored, merged = db.execute(_GLANCE).one()
        model = get_active(db)
        self.model_id, self.threshold = (model.id, model.threshold) if model else (None, 1.0)
        present = Seen(
            revision=latest_revision(db),
            last_prediction=last_prediction or 0,
            contents=repr(contents),
            rules=repr((self.model_id, self.threshold, ignored, merged)),
        )
        if (present.contents, present.rules) != (self.seen.contents, self.seen.rules):
            self._list_photos(db)
            self._follow_predictions(db, since=0)
            self.stale |= present.rules != self.seen.rules
        elif present.last_prediction != self.seen.last_prediction:
            self._follow_predictions(db, since=self.seen.last_prediction)
        if self.seen.contents and present.revision != self.seen.revision:
            self._follow_edits(db)
        self.seen = present

    def refresh(self, db: Connection, rows: np.ndarray, seconds: float = np.inf) -> int:
        """Measure those of `rows` that are stale. Return how many are left after `seconds`."""
        deadline = time.monotonic() + seconds
        rows = rows[self.stale[rows]]
        while len(rows):
            self.look_at(db, rows[:PHOTOS_AT_ONCE])
            rows = rows[PHOTOS_AT_ONCE:]
            if time.monotonic() >= deadline:
                break
        return len(rows)

    def look_at(self, db: Connection, rows: np.ndarray) -> dict[Kind, Places]:
        """The things on some photos, whose measures are brought up to date on the way."""
        rows = np.sort(rows)
        found = Assessment(db, self.ids[rows], self.model_id, self.threshold)
        things = sort_out(found, self.threshold, self.prediction_numbers[rows] > 0)
        self.measures[:, rows] = measure(found, things)
        shown = found.boxes + found.regions + things["proposal"] + things["false_alarm"]
        if (lacking := shown.boxes.classes.max(initial=0) + 1 - len(self.has_class)) > 0:
            self.has_class = np.pad(self.has_class, ((0, lacking), (0, 0)))
        self.has_class[:, rows] = False
        self.has_class[shown.boxes.classes, self.rows_of(shown.photo_ids)] = True
        self.unsaved += int(self.stale[rows].sum())
        self.stale[rows] = False
        return things

    def _list_photos(self, db: Connection) -> None:
        listed = select(*photos.c["id", "survey_id", "name"], reviews.c.status).join(reviews)
        captured = listed.join(surveys).order_by(
            surveys.c.demo, photos.c.survey_id, photos.c.taken_at, photos.c.id
        )
        ids, survey_ids, names, statuses = list(zip(*db.execute(captured), strict=True)) or [()] * 4
        by_id = np.argsort(ids)
        old_ids, self.ids = self.ids, np.array(ids, np.int64)[by_id]
        self.survey_ids = np.array(survey_ids, np.int64)[by_id]
        self.names = np.array([name.casefold().encode() for name in names], bytes)[by_id]
        self.status_bits = _as_bits(statuses)[by_id]
        self.capture_order = np.argsort(by_id)
        self.orders, self._search = {}, ("", self.stale)
        self.unsaved += len(ids)
        known, remaining = np.isin(self.ids, old_ids), np.isin(old_ids, self.ids)

        def carried_over(values: np.ndarray) -> np.ndarray:
            kept = np.zeros((*values.shape[:-1], len(self.ids)), values.dtype)
            kept[..., known] = values[..., remaining]
            return kept

        self.prediction_numbers = carried_over(self.prediction_numbers)
        self.stale = ~carried_over(~self.stale)
        self.measures = carried_over(self.measures)
        self.has_class = carried_over(self.has_class)

    def _follow_predictions(self, db: Connection, since: int) -> None:
        newer = select(predicted.c.photo_id, PREDICTION_NUMBER).where(
            since < PREDICTION_NUMBER,
            # The sum keeps SQLite from walking all of the model's rows to find the few new ones.
            predicted.c.model_id + 0 == (self.model_id or 0),
        )
        stored = dict(db.execute(newer).all())
        numbers = self.prediction_numbers * (since > 0)
        numbers[self.rows_of(list(stored))] = list(stored.values())
        self.stale |= numbers != self.prediction_numbers
        self.prediction_numbers = numbers
        self.predicted_since_sorting |= bool(stored)

    def _follow_edits(self, db: Connection) -> None:
        edited = select(changes.c.photo_id).where(changes.c.edit_id > self.seen.revision)
        rows = select(*reviews.c["photo_id", "status"]).where(reviews.c.photo_id.in_(edited))
        statuses: dict[int, Status] = dict(db.execute(rows).all())
        changed = self.rows_of(list(statuses))
        self.status_bits[changed] = _as_bits(statuses.values())
        self.stale[changed] = True


def _as_bits(statuses: Iterable[Status]) -> np.ndarray:
    return np.array([1 << STATUSES.index(status) for status in statuses], np.uint8)
