"""Parts of a project that stand for the whole, and a model's score on such a part."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from annotator.errors import WorkflowError
from annotator.workflows.evaluate import unseen_photos
from annotator.workflows.truth import done_photos
from detector.boxes import Boxes, Truth
from detector.scoring import score
from storage.history import among
from storage.models import Model
from storage.photos.records import Photo, counts, list_photos
from storage.project import Project
from storage.reviews import FINISHED
from storage.schema.labels import reviews
from storage.schema.photos import photos


@dataclass(frozen=True)
class PartScore:
    """One row of a table that compares conditions or scenes."""

    name: str
    photos: int
    boxes: int
    map50: float
    map50_95: float
    precision: float
    recall: float
    provisional: bool


def done_count(db: Connection) -> int:
    return db.execute(select(func.count()).where(reviews.c.status.in_(FINISHED))).scalar_one()


def done_sample(db: Connection, most: int) -> list[Photo]:
    """The done photos, or about `most` of them from all over the project."""
    finished = reviews.c.status.in_(FINISHED)
    step = max(math.ceil(done_count(db) / most), 1)
    chosen = db.scalars(select(reviews.c.photo_id).where(finished, reviews.c.photo_id % step == 0))
    return list_photos(db, among(photos.c.id, chosen), counts())


def unseen_sample(project: Project, model: Model, most: int) -> list[Photo]:
    """At most so many done photos that the model has not trained on, evenly spread."""
    with project.reading() as db:
        unseen = unseen_photos(project, [model], done_photos(db))
    if not unseen:
        raise WorkflowError(
            f"There is no done photo that '{model.name}' has not trained on; mark some as done."
        )
    return unseen[:: math.ceil(len(unseen) / most)]


def score_part(name: str, part: Sequence[tuple[Boxes, Truth]], threshold: float) -> dict[str, Any]:
    """From each photo's predictions and truth, a `PartScore` as a job's result can hold it."""
    found = score([boxes for boxes, _ in part], [truth for _, truth in part], threshold)
    figures = found.map50, found.map50_95, found.precision, found.recall
    return asdict(PartScore(name, len(part), found.boxes, *figures, found.provisional))
