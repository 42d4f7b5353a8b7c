"""Remove a survey, or take an import back. No original is touched, and no copy deleted."""

import getpass
import shutil
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, func, select

from annotator.errors import WorkflowError
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.wording import counted
from annotator.workflows.surveys import list_imports, survey_named
from storage import models
from storage.backups import Backups
from storage.files import safe_name
from storage.findings import findings_on
from storage.history import Signature, among
from storage.intake.holdings import worked_on
from storage.photos import copies
from storage.photos.records import Photo, list_photos
from storage.project import Project
from storage.schema.labels import boxes, changes, edits, reviews
from storage.schema.photos import imports, photos, surveys
from storage.undo import reverse, stands

# Where copies go: with the card wiped they may be the only originals.
REMOVED_FOLDER = "removed"
BATCH_PHOTOS = 300


@dataclass(frozen=True)
class Stakes:
    """What people have made since, and would lose."""

    worked_photos: int
    findings: int

    def __bool__(self) -> bool:
        return bool(self.worked_photos or self.findings)

    def __str__(self) -> str:
        counts = {"photo": self.worked_photos, "finding": self.findings}
        parts = [counted(number, noun) for noun, number in counts.items() if number]
        return f"work that people have done on {' and '.join(parts)}"


def survey_stakes(project: Project, survey: str | int) -> Stakes:
    with project.reading() as db:
        chosen = photos.c.survey_id == survey_named(db, survey)
        return Stakes(_count_worked(db, chosen), len(findings_on(db, chosen)))


def import_stakes(project: Project, import_id: int) -> Stakes:
    with project.reading() as db:
        row = _import_row(db, import_id)
        chosen = photos.c.survey_id == (row.survey_id or 0)
        # A box that nobody has changed still has the revision of its import.
        going = chosen | among(boxes.c.revision, row.edit_ids)
        return Stakes(_count_worked(db, chosen), len(findings_on(db, going)))


def remove_survey(
    project: Project, survey: str | int, *, force: bool = False, progress: Progress = SILENT
) -> Result:
    """Forget a survey's photos and all that is known of them. Losing work takes `force`."""
    _safeguard(project, survey_stakes(project, survey), force, progress)
    return _remove(project, survey, progress)


def take_back(
    project: Project,
    import_id: int | None = None,
    *,
    force: bool = False,
    author: str | None = None,
    progress: Progress = SILENT,
) -> Result:
    """Undo an import, by default the latest. Older photos keep labels that were corrected."""
    import_id = import_id or next((each.id for each in list_imports(project, 1)), None)
    if import_id is None:
        raise WorkflowError("There is no import to take back.")
    _safeguard(project, import_stakes(project, import_id), force, progress)
    with project.reading() as db:
        row = _import_row(db, import_id)
    result = _remove(project, row.survey_id, progress) if row.survey_id else _nothing()
    result["notes"] += _withdraw_labels(project, row.edit_ids, author, progress)
    with project.writing() as db:
        for model_id in row.model_ids:
            models.remove_model(db, model_id)
        db.execute(delete(imports).filter_by(id=import_id))
    return result


def _nothing() -> Result:
    return {"photos": 0, "headline": "Took the import back.", "problems": [], "notes": []}


def _import_row(db: Connection, import_id: int) -> Row[Any]:
    row = db.execute(select(imports).filter_by(id=import_id)).first()
    if row is None:
        raise WorkflowError(f"There is no import {import_id} in this project.")
    return row


def _count_worked(db: Connection, chosen: ColumnElement[bool]) -> int:
    worked = select(func.count()).select_from(photos.join(reviews)).where(chosen, worked_on())
    return db.scalar(worked) or 0


def _safeguard(project: Project, stakes: Stakes, force: bool, progress: Progress) -> None:
    if stakes and not force:
        raise WorkflowError(f"That would discard {stakes}; add --force to go ahead.")
    if stakes:
        progress.update(0, 0, "Taking a backup")
        Backups(project.folder).take("removal")


def _remove(project: Project, survey: str | int, progress: Progress) -> Result:
    with project.reading() as db:
        row = db.execute(select(surveys).filter_by(id=survey_named(db, survey))).one()
        going = list_photos(db, photos.c.survey_id == row.id)
    aside = project.folder / REMOVED_FOLDER / safe_name(row.name)
    headline = f"Removed {row.name} and its {counted(len(going), 'photo')}."
    result: Result = _nothing() | {"photos": len(going), "headline": headline}
    for start in range(0, len(going), BATCH_PHOTOS):
        progress.update(start, len(going), f"Removing {row.name}")
        batch = going[start : start + BATCH_PHOTOS]
        with project.writing() as db:
            db.execute(delete(photos).where(among(photos.c.id, [photo.id for photo in batch])))
        for photo in batch:
            _set_aside(project, photo, aside)
    with project.writing() as db:
        db.execute(delete(surveys).filter_by(id=row.id))
    if row.demo:
        shutil.rmtree(aside, ignore_errors=True)
    elif aside.exists():
        result["notes"].append(f"The project's copies are in {aside}; delete them when you like.")
    return result


def _set_aside(project: Project, photo: Photo, aside: Path) -> None:
    file = photo.file(project.folder)
    if photo.copied and PurePosixPath(photo.path).parts[0] == copies.FOLDER and file.exists():
        aside.mkdir(parents=True, exist_ok=True)
        target = aside / photo.name
        if target.exists():
            target = aside / PurePosixPath(copies.copy_path(photo.fingerprint, photo.name)).name
        file.replace(target)


def _withdraw_labels(
    project: Project, edit_ids: list[int], author: str | None, progress: Progress
) -> list[str]:
    """From the photos that the project had before. Returns notes."""
    # After a kill, some are undone already; reversing those would redo them.
    left = select(edits.c.id).where(
        among(edits.c.id, edit_ids),
        stands(edits.c.id),
        exists().where(changes.c.edit_id == edits.c.id),
    )
    with project.reading() as db:
        standing = db.scalars(left.order_by(edits.c.id.desc())).all()
    reversals = []
    for index, edit_id in enumerate(standing):
        progress.update(index, len(standing), "Withdrawing labels")
        with project.writing() as db:
            reversals.append(reverse(db, Signature(author or getpass.getuser()), edit_id))
    touched = select(func.count(changes.c.photo_id.distinct()))
    touched = touched.where(among(changes.c.edit_id, reversals))
    with project.reading() as db:
        withdrawn = db.scalar(touched.where(~changes.c.refused))
        kept = db.scalar(touched.where(changes.c.refused))
    tallies = {
        "Photos whose imported labels were withdrawn": withdrawn,
        "Photos that keep theirs, having changed since": kept,
    }
    return [f"{what}: {number:,}." for what, number in tallies.items() if number]
