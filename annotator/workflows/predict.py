"""Run a model over photos and store what it finds."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile

import numpy as np
from sqlalchemy import ColumnElement

from annotator.errors import explain
from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.runtimes import open_detector
from detector.boxes import Boxes
from detector.inference.detector import Detector, Source
from detector.likeness import signature
from storage.errors import StorageError
from storage.history import among
from storage.models import Model
from storage.photos.records import Photo, list_photos
from storage.predictions import store_predictions, unpredicted
from storage.project import Project
from storage.schema.photos import photos
from storage.signatures import store_signatures

# Each commit waits for the disk, and editors wait for the commit.
SAVE_SECONDS = 0.5


@dataclass
class Tally:
    photos: int = 0
    predictions: int = 0
    # Why a photo could not be read, by its id.
    problems: dict[int, str] = field(default_factory=dict)

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.photos + other.photos,
            self.predictions + other.predictions,
            self.problems | other.problems,
        )


def waiting_photos(project: Project, model: Model, *conditions: ColumnElement[bool]) -> list[Photo]:
    with project.reading() as db:
        return list_photos(db, unpredicted(model.id), *conditions)


def predict_photos(
    project: Project,
    model: Model,
    photo_ids: Iterable[int],
    *,
    device: str | None = None,
    progress: Progress = SILENT,
) -> Tally:
    """Predict, here and now, those of the photos that the model has not."""
    waiting = waiting_photos(project, model, among(photos.c.id, photo_ids))
    if not waiting:
        return Tally()
    progress.update(0, len(waiting), f"Loading {model.name}")
    detector = open_detector(project, model, "survey", device)
    return Predictor(project, model, detector).run(waiting, progress)


class Predictor:
    """One model, loaded once, whose predictions go to the database as they come."""

    def __init__(self, project: Project, model: Model, detector: Detector) -> None:
        self.project, self.model, self.detector = project, model, detector
        self.tally = Tally()
        self._found: dict[int, Boxes] = {}
        self._signatures: dict[int, np.ndarray] = {}

    def run(self, queue: list[Photo], progress: Progress = SILENT) -> Tally:
        sources = (
            Source(photo.id, photo.size_wh, partial(self._read, photo))
            for photo in takewhile(lambda _: not progress.stop_requested(), queue)
        )
        saved_at = time.monotonic()
        results = self.detector.stream(sources, tolerated=(StorageError, OSError))
        for done, (photo_id, result) in enumerate(results, 1):
            if isinstance(result, Boxes):
                self._found[photo_id] = result
            else:
                self.tally.problems[photo_id] = explain(result)
            if time.monotonic() - saved_at >= SAVE_SECONDS:
                self._save()
                saved_at = time.monotonic()
            message = f"Predicting with {self.model.name}: {done:,} of {len(queue):,} photos"
            progress.update(done, len(queue), message)
        self._save()
        return self.tally

    def _read(self, photo: Photo, reduction: float) -> np.ndarray:
        pixels = photo.pixels(self.project.folder, reduction)
        # The queue orders photos by their likeness, and would otherwise decode them again.
        self._signatures[photo.id] = signature(pixels)
        return pixels

    def _save(self) -> None:
        if not self._found:
            return
        rows = {
            photo_id: np.c_[boxes.xyxy, boxes.classes, boxes.scores].tolist()
            for photo_id, boxes in self._found.items()
        }
        with self.project.writing() as db:
            store_predictions(db, self.model.id, rows)
            store_signatures(db, {photo_id: self._signatures.pop(photo_id) for photo_id in rows})
        self.tally += Tally(len(rows), sum(map(len, rows.values())))
        self._found.clear()
