"""A synthetic project of any size, in the middle of its work. All its photos share one file."""

from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection, insert

from annotator.workflows.findings.flagging import Details, flag
from annotator.workflows.models import resolve_model
from annotator.workflows.review.places import CORNERS
from detector.likeness import LENGTH
from storage.classes import ensure_classes
from storage.history import Edit, Signature
from storage.predictions import store_predictions
from storage.project import Project, now
from storage.reviews import Status, set_status, start_reviews
from storage.schema.labels import boxes
from storage.schema.photos import imports, photos, surveys
from storage.signatures import store_signatures
from tests.factories import photo_file

SIZE_WH = (1000, 750)
SURVEYS = 10
BOXES_A_PHOTO = 10
PHOTOS_A_FINDING = 100
STATUSES: tuple[Status, ...] = ("done", "done", "approved", "done", "started")


def make_project(folder: Path, photo_count: int) -> None:
    """Ten surveys. Each photo has ten boxes and twelve predictions, and four in five are done."""
    project = Project(folder)
    model = resolve_model(project)
    file = photo_file(folder / "photo.jpg", size_wh=SIZE_WH, seed=0)
    rng = np.random.default_rng(0)
    for survey_id, ids in enumerate(np.split(np.arange(photo_count) + 1, SURVEYS), 1):
        with project.writing() as db:
            db.execute(insert(surveys).values(name=f"Flight {survey_id}", created_at=now()))
            db.execute(insert(photos), [_photo(each, survey_id, file) for each in ids.tolist()])
            _label(db, ids.tolist(), model.id, rng)
            record = {"sources": [f"flight-{survey_id}"], "at": now(), "finished": True}
            db.execute(insert(imports).values(survey_id=survey_id, **record))
    project.close()


def _photo(photo_id: int, survey_id: int, file: Path) -> dict[str, Any]:
    stat = file.stat()
    return {
        "id": photo_id,
        "survey_id": survey_id,
        "fingerprint": f"{photo_id:032x}",
        "path": str(file.resolve()),
        "name": f"DJI_{photo_id:06}.JPG",
        "width": SIZE_WH[0],
        "height": SIZE_WH[1],
        "file_size": stat.st_size,
        "modified_ns": stat.st_mtime_ns,
        "taken_at": datetime(2026, 5, 1) + timedelta(seconds=20 * photo_id),
        "latitude": 47 + photo_id * 1e-5,
        "longitude": 8 + photo_id * 2e-5,
        "split": "val" if photo_id % 7 == 0 else "train",
    }


def _label(db: Connection, ids: list[int], model_id: int, rng: np.random.Generator) -> None:
    ensure_classes(db, ["insulator", "nest"])
    shape = len(ids), BOXES_A_PHOTO + 2
    corner = np.dstack(
        [np.arange(shape[1]) * 80 + rng.uniform(5, 15, shape), rng.uniform(20, 650, shape)]
    )
    xyxy = np.dstack([corner, corner + rng.uniform(30, 60, corner.shape)])
    class_ids = 1 + (rng.random(shape) < 0.02)
    scores = rng.beta(6, 2, shape)
    scores[:, BOXES_A_PHOTO:] **= 8
    found = np.dstack([xyxy + rng.normal(0, 2, xyxy.shape), np.ones(shape), scores])

    start_reviews(db, ids)
    edit = Edit(db, Signature("importer"), "imported labels", undoable=False)
    rows = [
        dict(
            zip(CORNERS, corners, strict=True),
            photo_id=photo_id,
            class_id=class_id,
            origin="imported",
        )
        for photo_id, places, classes in zip(ids, xyxy.tolist(), class_ids.tolist(), strict=True)
        for corners, class_id in zip(places[:BOXES_A_PHOTO], classes, strict=False)
    ]
    box_ids = edit.add(boxes, rows)
    flag(edit, box_ids[:: PHOTOS_A_FINDING * BOXES_A_PHOTO], Details(defect="broken", severity=2))
    for start, status in enumerate(STATUSES):
        set_status(edit, ids[start :: len(STATUSES)], status)
    store_predictions(db, model_id, dict(zip(ids, found.tolist(), strict=True)))
    looks = rng.integers(-127, 128, (len(ids), LENGTH), np.int8)
    store_signatures(db, dict(zip(ids, looks, strict=True)))
