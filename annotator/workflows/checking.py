"""Looking a project over for damage and missing files. Nothing is changed."""

from sqlalchemy import select

from annotator.errors import explain
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from detector.card import read_card
from detector.errors import DetectorError
from storage.database import DamagedError, find_damage
from storage.errors import StorageError
from storage.photos.fingerprint import fingerprint_file
from storage.photos.records import Photo, list_photos
from storage.project import Project
from storage.schema.models import models


def check(project: Project, *, read_photos: bool = False, progress: Progress = SILENT) -> Result:
    """`read_photos` also finds a file that has decayed while keeping its size and date."""
    progress.update(0, 0, "Checking the database")
    if damage := find_damage(project.database):
        problems = [str(DamagedError(project.database)), *(f"SQLite: {line}." for line in damage)]
        return {"ok": False, "photos": 0, "models": 0, "problems": problems}
    with project.reading() as db:
        photos = list_photos(db)
        model_paths = db.scalars(select(models.c.path).where(models.c.path != "")).all()
    problems = []
    for path in model_paths:
        try:
            read_card(project.folder / path)
        except DetectorError as error:
            problems.append(str(error))
    for done, photo in enumerate(photos):
        if progress.stop_requested():
            problems.append(f"The check was stopped after {done} of {len(photos)} photos.")
            break
        progress.update(done, len(photos), "Checking photos")
        try:
            _verify(project, photo, read_photos)
        except (StorageError, OSError) as error:
            problems.append(explain(error))
    counts = {"photos": len(photos), "models": len(model_paths)}
    return {"ok": not problems, **counts, "problems": problems}


def _verify(project: Project, photo: Photo, read: bool) -> None:
    file = photo.verified_file(project.folder)
    if read and fingerprint_file(file) != photo.fingerprint:
        raise StorageError(f"{file} is damaged: it no longer holds the photo that was imported.")
