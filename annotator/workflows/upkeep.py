"""Backing a project up and restoring it."""

import logging
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import bindparam, exists, select, update

from annotator.errors import WorkflowError, explain
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from storage.backups import Backups
from storage.database import DATABASE_NAME, copy_database
from storage.errors import StorageError
from storage.files import replacing, require_room
from storage.photos import copies
from storage.photos.fingerprint import fingerprint_file
from storage.photos.records import Photo, list_photos
from storage.project import Project
from storage.schema.photos import photos

KEPT_FOLDERS = ("models", "runs")
LOOK_SECONDS = 600


def back_up_daily(project: Project) -> None:
    """Take today's backup unless it exists. A failure is told, and stops no other work."""
    try:
        with project.reading() as db:
            has_photos = db.scalar(select(exists(photos)))
        if has_photos:
            project.backups.take_daily()
    except Exception as error:
        logging.getLogger(__name__).warning("Today's backup failed. %s", explain(error))


def back_up_every_day(project: Project) -> None:
    while True:
        back_up_daily(project)
        time.sleep(LOOK_SECONDS)


def back_up(
    project: Project, *, out: Path, with_photos: bool = False, progress: Progress = SILENT
) -> Result:
    """Make `out` a project of its own: one moment of the database, with models and runs."""
    out = out.expanduser().resolve()
    if out.is_relative_to(project.folder):
        raise WorkflowError("A backup must lie outside the project's folder.")
    with _new_folder(out) as folder:
        progress.update(0, 0, "Copying the database")
        copy_database(project.database, folder / DATABASE_NAME)
        # After the database: a model's file is written before the row that names it.
        for name in KEPT_FOLDERS:
            _copy_missing(project.folder / name, folder / name)
        copy = Project(folder)
        try:
            with copy.reading() as db:
                listed = list_photos(db)
            problems = _copy_photos(project, copy, listed, progress) if with_photos else []
        finally:
            copy.close()
    return {
        "out": str(out),
        "photos": len(listed) - len(problems) if with_photos else 0,
        "left_in_project": 0 if with_photos else sum(photo.copied for photo in listed),
        "problems": problems,
    }


def restore(folder: Path, backup: Path | None = None) -> Result:
    """Put back a backup's file or folder, by default the newest automatic one that is sound."""
    folder = folder.expanduser().resolve()
    backups = Backups(folder)
    backup = backup or backups.newest_sound()
    replaced = backups.restore(backup / DATABASE_NAME if backup.is_dir() else backup)
    for name in (*KEPT_FOLDERS, copies.FOLDER):
        _copy_missing(backup / name, folder / name)
    # Ids that were given out after the backup will be given out again.
    for name in ("cache", "jobs"):
        shutil.rmtree(folder / name, ignore_errors=True)
    Project(folder).close()
    return {"restored": str(backup), "replaced": replaced and str(replaced)}


@contextmanager
def _new_folder(out: Path) -> Iterator[Path]:
    """`out` appears only when whole, so that half a backup is never trusted."""
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise WorkflowError(f"{out} already exists; name a new folder for the backup.")
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="unfinished-backup-", dir=out) as scratch:
        yield Path(scratch)
        # The database goes last: with it, the folder is a project.
        for entry in sorted(Path(scratch).iterdir(), key=lambda path: path.name == DATABASE_NAME):
            entry.rename(out / entry.name)


def _copy_missing(source: Path, target: Path) -> None:
    for file in source.rglob("[!.]*"):
        copy = target / file.relative_to(source)
        if file.is_file() and not copy.exists():
            # A training run may remove its checkpoint meanwhile.
            with suppress(FileNotFoundError), replacing(copy) as scratch:
                shutil.copy2(file, scratch)


def _copy_photos(
    project: Project, copy: Project, listed: list[Photo], progress: Progress
) -> list[str]:
    require_room(copy.folder, sum(photo.file_size for photo in listed), "Copying the photos")
    problems, moved = [], []
    for done, photo in enumerate(listed):
        if progress.stop_requested():
            raise WorkflowError("The backup was stopped, and nothing of it was kept.")
        progress.update(done, len(listed), "Copying photos")
        try:
            original = photo.verified_file(project.folder)
        except StorageError as error:
            problems.append(str(error))
            continue
        if not photo.copied:
            photo = replace(photo, path=copies.copy_path(photo.fingerprint, photo.name))
        file = photo.file(copy.folder)
        with replacing(file) as scratch:
            shutil.copyfile(original, scratch)
        if fingerprint_file(file) != photo.fingerprint:
            problems.append(f"{original} is no longer the photo that was imported.")
        moved.append(
            {"photo": photo.id, "path": photo.path, "modified_ns": file.stat().st_mtime_ns}
        )
    if moved:
        with copy.writing() as db:
            db.execute(update(photos).where(photos.c.id == bindparam("photo")), moved)
    return problems
