"""Photos as the database knows them."""

import os
from dataclasses import dataclass, fields
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from sqlalchemy import ColumnElement, Connection, exists, select

from storage.errors import StorageError
from storage.photos.decode import decode
from storage.photos.fingerprint import fingerprint_file
from storage.schema.photos import photos, surveys

Split = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)

_REAL_SURVEYS = select(surveys.c.id).where(~surveys.c.demo)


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
    file_size: int = 0
    modified_ns: int = 0
    orientation: int = 1

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.width, self.height

    @property
    def copied(self) -> bool:
        """Whether the project keeps the file itself."""
        return not os.path.isabs(self.path)  # noqa: PTH117

    def file(self, project_folder: Path) -> Path:
        return project_folder / self.path

    def verified_file(self, project_folder: Path) -> Path:
        """The file, once it is known to be there and still to hold this photo."""
        file = self.file(project_folder)
        try:
            found = file.stat()
        except OSError:
            raise StorageError(
                f"{self.name} is not in {file.parent}: plug in its drive, or relink its survey "
                "on the Photos tab."
            ) from None
        if found.st_size != self.file_size or (
            found.st_mtime_ns != self.modified_ns
            and _fingerprint_at(file, found.st_mtime_ns) != self.fingerprint
        ):
            raise StorageError(
                f"{self.name} has changed since it was imported: put the original back, or relink "
                "its survey on the Photos tab."
            )
        return file

    def is_at_hand(self, project_folder: Path) -> bool:
        try:
            self.verified_file(project_folder)
        except StorageError:
            return False
        return True

    def pixels(self, project_folder: Path, reduction: float = 1) -> np.ndarray:
        """Upright RGB, `reduction` times smaller than the original."""
        return decode(self.verified_file(project_folder), self.size_wh, reduction)


@lru_cache(maxsize=4096)
def _fingerprint_at(file: Path, _modified_ns: int) -> str:
    """Copying a folder often changes its files' times; each is then read once, not every time."""
    return fingerprint_file(file)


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
    return photos.c.survey_id.in_(_REAL_SURVEYS) | ~any_real_photo()


def any_real_photo() -> ColumnElement[bool]:
    return exists().where(photos.alias().c.survey_id.in_(_REAL_SURVEYS))
