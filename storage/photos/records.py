"""Photos as the database knows them."""

from dataclasses import dataclass, fields
from datetime import datetime
from pathlib import Path

import numpy as np
from sqlalchemy import ColumnElement, Connection, exists, or_, select

from storage.errors import StorageError
from storage.photos.decode import decode
from storage.schema.photos import photos, surveys


@dataclass(frozen=True, slots=True)
class Photo:
    id: int
    survey_id: int
    fingerprint: str
    path: str
    name: str
    width: int
    height: int
    taken_at: datetime | None
    latitude: float | None
    longitude: float | None
    split: str | None

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.width, self.height

    def file(self, project_folder: Path) -> Path:
        return project_folder / self.path

    def pixels(self, project_folder: Path, reduction: float = 1) -> np.ndarray:
        """Upright RGB, `reduction` times smaller than the original."""
        return decode(self.file(project_folder), self.size_wh, reduction)


def list_photos(db: Connection, *conditions: ColumnElement[bool]) -> list[Photo]:
    columns = [photos.c[field.name] for field in fields(Photo)]
    rows = db.execute(select(*columns).where(*conditions).order_by(photos.c.id))
    return [Photo(*row) for row in rows]


def get_photo(db: Connection, photo_id: int) -> Photo:
    for photo in list_photos(db, photos.c.id == photo_id):
        return photo
    raise StorageError(f"There is no photo {photo_id} in this project.")


def counts() -> ColumnElement[bool]:
    """Photos that count in training, scores and reports: the demo's only while it is alone."""
    real_surveys = select(surveys.c.id).where(~surveys.c.demo)
    other = photos.alias()
    any_real = exists().where(other.c.survey_id.in_(real_surveys))
    return or_(photos.c.survey_id.in_(real_surveys), ~any_real)
