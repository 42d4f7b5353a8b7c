"""The project's surveys and imports, as the Photos tab lists them."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from sqlalchemy import Connection, func, select

from annotator.errors import WorkflowError
from storage.photos.records import Photo, list_photos
from storage.project import Project
from storage.reviews import FINISHED
from storage.schema.labels import reviews
from storage.schema.photos import imported_labels, imports, photos, surveys


@dataclass(frozen=True)
class Survey:
    id: int
    name: str
    demo: bool
    created_at: datetime
    photos: int
    done: int
    first_photo_id: int | None
    # The folder of its first and last photos, or None when the project keeps them.
    place: str | None
    # Its first or last photo is gone or changed. `lineside check` looks at every photo.
    missing: bool


@dataclass(frozen=True)
class Import:
    id: int
    at: datetime
    source: str
    survey: str | None
    labelled_photos: int
    finished: bool


def list_surveys(project: Project) -> list[Survey]:
    """The newest first."""
    with project.reading() as db:
        extents = select(
            photos.c.survey_id, func.count(), func.min(photos.c.id), func.max(photos.c.id)
        ).group_by(photos.c.survey_id)
        extent_of = {survey_id: rest for survey_id, *rest in db.execute(extents)}
        finished = select(photos.c.survey_id, func.count()).join(reviews)
        finished = finished.where(reviews.c.status.in_(FINISHED)).group_by(photos.c.survey_id)
        done = dict(db.execute(finished).all())
        listed = []
        for row in db.execute(select(surveys).order_by(surveys.c.id.desc())):
            count, *end_ids = extent_of.get(row.id, (0,))
            ends = list_photos(db, photos.c.id.in_(end_ids))
            listed.append(
                Survey(
                    **row._mapping,
                    photos=count,
                    done=done.get(row.id, 0),
                    first_photo_id=min(end_ids, default=None),
                    place=_place(ends),
                    missing=not all(photo.is_at_hand(project.folder) for photo in ends),
                )
            )
        return listed


def _place(ends: list[Photo]) -> str | None:
    folders = [PurePath(photo.path).parent for photo in ends if not photo.copied]
    if not folders:
        return None
    shared = filter(folders[-1].is_relative_to, (folders[0], *folders[0].parents))
    return str(next(shared, folders[0]))


def list_imports(project: Project, most: int = 10) -> list[Import]:
    """The latest of those that have left something to take back, newest first."""
    labelled = select(func.count(imported_labels.c.photo_id.distinct()))
    labelled = labelled.where(imported_labels.c.import_id == imports.c.id)
    query = select(imports, surveys.c.name).outerjoin(surveys).order_by(imports.c.id.desc())
    listed = []
    with project.reading() as db:
        for row in db.execute(query):
            # Counted only where there is no survey to describe the import by.
            count = 0 if row.name else db.scalar(labelled.where(imports.c.id == row.id)) or 0
            if row.name or count or row.model_ids:
                source = PurePath(row.sources[0]).name
                listed.append(Import(row.id, row.at, source, row.name, count, row.finished))
            if len(listed) == most:
                break
    return listed


def survey_named(db: Connection, name_or_id: str | int) -> int:
    by_name = select(surveys.c.id).where(surveys.c.name == str(name_or_id))
    by_id = select(surveys.c.id).where(surveys.c.id == name_or_id)
    found = (
        db.scalar(by_id) if isinstance(name_or_id, int) else db.scalar(by_name) or db.scalar(by_id)
    )
    if found is None:
        raise WorkflowError(f"There is no survey '{name_or_id}' in this project.")
    return found
