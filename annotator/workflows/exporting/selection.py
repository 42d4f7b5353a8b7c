"""Which photos an export holds, and their labels."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, exists, or_, select, true

from annotator.errors import WorkflowError
from annotator.workflows.models import class_names
from annotator.workflows.surveys import survey_named
from detector.inference.runtime import LOWEST_SCORE
from storage.classes import ids_by_key, name_key
from storage.formats.sheet import Label
from storage.history import among
from storage.models import get_last_used
from storage.photos.records import Photo, counts, list_photos
from storage.predictions import load_predictions, unpredicted
from storage.project import Project
from storage.reviews import FINISHED
from storage.schema.labels import boxes, classes, reviews, undecided
from storage.schema.photos import photos, surveys


@dataclass(frozen=True)
class Filter:
    survey: str | int | None = None
    split: str | None = None
    # "done" takes in approved photos too.
    status: str | None = None
    # Photos that have a box of this class, with all their boxes.
    with_class: str | None = None

    def conditions(self, db: Connection) -> list[ColumnElement[bool]]:
        found = [photos.c.survey_id == survey_named(db, self.survey) if self.survey else counts()]
        if self.split:
            found.append(photos.c.split == self.split)
        if self.status:
            found.append(_has_status(*FINISHED if self.status == "done" else [self.status]))
        if self.with_class:
            found.append(_has_box(boxes.c.class_id == self.class_id(db)))
        return found

    def class_id(self, db: Connection) -> int:
        class_id = ids_by_key(db).get(name_key(self.with_class or ""))
        if class_id is None:
            raise WorkflowError(f"There is no class '{self.with_class}' in this project.")
        return class_id


@dataclass(frozen=True)
class Selection:
    photos: list[Photo]
    labels: dict[int, list[Label]]
    # Whose labels nobody has vouched for.
    unreviewed_ids: set[int]
    # In the project's order, unused ones too, so that their numbers never shift.
    classes: dict[int, str]


def filter_choices(project: Project) -> list[list[tuple[str, str | int]]]:
    """Name and value of the surveys and of the classes that a `Filter` can take."""
    with project.reading() as db:
        named = db.execute(select(surveys.c.name, surveys.c.id).order_by(surveys.c.id.desc()))
        return [list(map(tuple, named)), [(name, name) for name in class_names(db).values()]]


def select_boxes(db: Connection, chosen: Filter) -> Selection:
    """Every photo that is done or has a box: one that nobody has looked at is not empty."""
    counting = select(classes.c.id).where(~classes.c.ignored)
    has_box = _has_box(~boxes.c.ignored, boxes.c.class_id.in_(counting))
    listed = list_photos(db, or_(_has_status(*FINISHED), has_box), *chosen.conditions(db))
    ids = [photo.id for photo in listed]
    names = class_names(db)
    labels = defaultdict(list)
    # Proposals left undecided on a done photo are ignore regions, as they are in training.
    for table, ignored in ((boxes, boxes.c.ignored | classes.c.ignored), (undecided, true())):
        for photo_id, class_id, x1, y1, x2, y2, is_ignored in _live(db, table, ids, ignored):
            labels[photo_id].append(Label(names[class_id], x1, y1, x2, y2, is_ignored))
    done = set(db.scalars(select(photos.c.id).where(_has_status(*FINISHED))))
    return Selection(listed, labels, set(ids) - done, names)


def select_predictions(db: Connection, chosen: Filter) -> Selection:
    """Every photo that the model last used has looked at."""
    model = get_last_used(db)
    if model is None:
        raise WorkflowError("There are no predictions yet; predict first.")
    listed = list_photos(db, ~unpredicted(model.id), *chosen.conditions(db))
    ids = [photo.id for photo in listed]
    names = class_names(db)
    labels = {
        photo_id: [
            Label(names[int(class_id)], x1, y1, x2, y2, score=score)
            for x1, y1, x2, y2, class_id, score in rows.tolist()
        ]
        for photo_id, rows in load_predictions(db, model.id, ids, LOWEST_SCORE).items()
    }
    return Selection(listed, labels, set(ids), names)


def _has_status(*statuses: str) -> ColumnElement[bool]:
    return exists().where(reviews.c.photo_id == photos.c.id, reviews.c.status.in_(statuses))


def _has_box(*conditions: ColumnElement[bool]) -> ColumnElement[bool]:
    return exists().where(boxes.c.photo_id == photos.c.id, ~boxes.c.deleted, *conditions)


def _live(
    db: Connection, table: Table, ids: list[int], ignored: ColumnElement[bool]
) -> Iterable[Any]:
    query = select(*table.c["photo_id", "class_id", "x1", "y1", "x2", "y2"], ignored).join(classes)
    query = query.where(among(table.c.photo_id, ids), ~table.c.deleted)
    return db.execute(query.order_by(table.c.photo_id, table.c.revision, table.c.id))
