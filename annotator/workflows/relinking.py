"""Find missing photos again by their content, whatever they are now called."""

from pathlib import Path

from sqlalchemy import bindparam, update

from annotator.errors import WorkflowError
from annotator.folders import ANYWHERE, Folders
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.wording import counted
from annotator.workflows.importing.gathering import tracked
from storage.formats.sheet import cause_of
from storage.intake.searching import Finder
from storage.intake.summary import Summary
from storage.photos.copies import stored_path
from storage.photos.fingerprint import fingerprint_file
from storage.photos.records import Photo, list_photos
from storage.project import Project
from storage.schema.photos import photos


def relink(
    project: Project, place: Path | str, *, folders: Folders = ANYWHERE, progress: Progress = SILENT
) -> Result:
    """Point every missing or changed photo at the file under `place` that holds it."""
    folder = folders.allow(place)
    if not folder.is_dir():
        raise WorkflowError(f"There is no folder {folder}.")
    progress.update(0, 0, "Looking for missing photos")
    with project.reading() as db:
        everything = list_photos(db)
    lost = {each.fingerprint: each for each in everything if not each.is_at_hand(project.folder)}
    summary = Summary()
    found = Finder(summary, folders.allows)
    for _ in found.search(folder, project.cache):
        if progress.stop_requested():
            break
    sizes = {photo.file_size for photo in lost.values()}
    rows = []
    for file in tracked(found.photos, "Comparing photo", progress):
        try:
            status = Path(file).stat()
            if status.st_size in sizes and (photo := lost.pop(fingerprint_file(file), None)):
                path = stored_path(project.folder, file)
                rows.append({"photo_id": photo.id, "path": path, "modified_ns": status.st_mtime_ns})
        except OSError as error:
            summary.problem(file, cause_of(error))
    if rows:
        with project.writing() as db:
            db.execute(update(photos).where(photos.c.id == bindparam("photo_id")), rows)
    problems = summary.problems() + [_still_lost(project, photo) for photo in lost.values()]
    return {
        "photos": len(rows),
        "missing": len(lost),
        "headline": f"Relinked {counted(len(rows), 'photo')}.",
        "problems": problems,
        "notes": [f"Still missing: {len(lost):,}." if lost else "No photo is missing."],
    }


def _still_lost(project: Project, photo: Photo) -> dict[str, str]:
    what = "has changed" if photo.file(project.folder).exists() else "is missing"
    return {"file": photo.path, "message": f"The file {what}, and the photo is not in this folder."}
