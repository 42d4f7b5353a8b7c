"""Export labels, predictions or crops."""

import shutil
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from sqlalchemy import select

from annotator.errors import WorkflowError
from annotator.folders import ANYWHERE, Folders
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.wording import counted
from annotator.workflows.exporting.crops import write_crops
from annotator.workflows.exporting.selection import (
    Filter,
    Selection,
    select_boxes,
    select_predictions,
)
from storage.errors import StorageError
from storage.files import replacing, require_room, safe_name
from storage.formats import coco, cvat, labelme, voc, yolo
from storage.formats.entry import Entry, Writer, save_lines
from storage.formats.recognise import UNREVIEWED_LIST
from storage.formats.sheet import Label, split_named
from storage.photos.records import Photo
from storage.project import Project
from storage.schema.photos import surveys

JOB = "export"
WRITERS: dict[str, Writer] = {
    "coco": coco,
    "yolo": yolo,
    "voc": voc,
    "labelme": labelme,
    "cvat": cvat,
}
CROPS = "crops"
EVERYTHING = Filter()

Pairs = list[tuple[Photo, Entry]]


def export(
    project: Project,
    *,
    format: str,
    out: Path | str,
    chosen: Filter = EVERYTHING,
    predictions: bool = False,
    with_photos: bool = True,
    folders: Folders = ANYWHERE,
    progress: Progress = SILENT,
) -> Result:
    """Write into `out`, all or nothing, and never over a file that is there."""
    if format not in (*WRITERS, CROPS):
        raise WorkflowError(f"The format is one of {', '.join(WRITERS)} and {CROPS}.")
    out = folders.allow(out)
    progress.update(0, 0, "Collecting labels")
    with project.reading() as db:
        selection = (select_predictions if predictions else select_boxes)(db, chosen)
        survey_names = dict(db.execute(select(surveys.c.id, surveys.c.name)).all())
        only = selection.classes[chosen.class_id(db)] if chosen.with_class else None
    if not selection.photos:
        lacking = "has been predicted" if predictions else "is done or has a box"
        raise WorkflowError(f"There is nothing to export: no such photo {lacking}.")
    pairs = _entries(selection, survey_names, _keeps(format, only))
    with _staging(out) as folder:
        if format == CROPS:
            steps, doing = write_crops(project, folder, pairs), "Cutting crops"
        else:
            writer = WRITERS[format]
            _write_labels(folder, writer, pairs, selection)
            _refuse_taken(out, {PurePosixPath(file.name) for file in folder.iterdir()})
            places = [(photo, writer.photo_place(entry)) for photo, entry in pairs if with_photos]
            _refuse_taken(out, {place for _, place in places})
            steps, doing = _copy_photos(project, folder, places), "Copying photos"
        problems = _follow(steps, pairs, doing, progress)
    boxes = sum(len(entry.labels) for _, entry in pairs)
    return {
        "photos": len(pairs),
        "boxes": boxes,
        "headline": f"Exported {counted(boxes, 'box', 'boxes')} of {counted(len(pairs), 'photo')}.",
        "not_done": len(selection.unreviewed_ids) * (not predictions),
        "out": str(out),
        "problems": problems,
        "notes": _notes(format, selection, predictions),
    }


def export_zip(
    project: Project, *, file: Path, progress: Progress = SILENT, **options: Any
) -> Result:
    """The same export as one file, for a browser to download."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=file.parent) as folder:
        result = export(project, out=folder, progress=progress, **options)
        made = sorted(each for each in Path(folder).rglob("*") if each.is_file())
        # Stored, not deflated: photos do not shrink.
        with replacing(file, durable=False) as scratch, ZipFile(scratch, "w") as zipped:
            for index, each in enumerate(made):
                progress.update(index, len(made), "Packing the zip")
                zipped.write(each, each.relative_to(folder))
                each.unlink()
    return result | {"out": str(file)}


def _keeps(format: str, only_class: str | None) -> Callable[[Label], bool]:
    if format == CROPS:
        return lambda label: not label.ignored and only_class in (None, label.name)
    return lambda label: not (label.ignored and format == "yolo")


def _entries(
    selection: Selection, survey_names: dict[int, str], keeps: Callable[[Label], bool]
) -> Pairs:
    """Photos that would share a label file, on any system, each go in their survey's folder."""
    stems = [PurePosixPath(photo.name).stem.casefold() for photo in selection.photos]
    namesakes = Counter(stems)
    seen: Counter[tuple[str, str]] = Counter()
    pairs = []
    for photo, stem in zip(selection.photos, stems, strict=True):
        folder = ""
        if namesakes[stem] > 1:
            folder = safe_name(survey_names[photo.survey_id])
            # An import would take such a folder for a split.
            folder = f"survey {folder}" if split_named(folder) else folder
            seen[place := (folder.casefold(), stem)] += 1
            # No `safe_name` has a tilde, so this is never another survey's folder.
            folder += f"~{seen[place]}" if seen[place] > 1 else ""
        labels = list(filter(keeps, selection.labels[photo.id]))
        name = PurePosixPath(folder, photo.name)
        pairs.append((photo, Entry(name, photo.width, photo.height, photo.split, labels)))
    return pairs


@contextmanager
def _staging(out: Path) -> Iterator[Path]:
    if out.is_file():
        raise WorkflowError(f"{out} is a file; name a folder for the export.")
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".unfinished-export-", dir=out) as scratch:
        yield Path(scratch)
        made = list(Path(scratch).iterdir())
        _refuse_taken(out, {PurePosixPath(each.name) for each in made})
        for each in made:
            each.rename(out / each.name)


def _refuse_taken(out: Path, places: set[PurePosixPath]) -> None:
    there = {each.name.casefold() for each in out.iterdir()}
    for name in sorted({place.parts[0] for place in places}):
        if name.casefold() in there:
            raise WorkflowError(f"{out / name} exists and is left as it is; choose another folder.")


def _write_labels(folder: Path, writer: Writer, pairs: Pairs, selection: Selection) -> None:
    writer.write(folder, [entry for _, entry in pairs], list(selection.classes.values()))
    unreviewed = [entry for photo, entry in pairs if photo.id in selection.unreviewed_ids]
    if unreviewed:
        save_lines(folder / UNREVIEWED_LIST, [str(writer.photo_place(each)) for each in unreviewed])


def _copy_photos(
    project: Project, folder: Path, places: list[tuple[Photo, PurePosixPath]]
) -> Generator[str | None, None, None]:
    """Yields for each photo its problem, if any."""
    require_room(folder, sum(photo.file_size for photo, _ in places), "Exporting with photos")
    for photo, place in places:
        try:
            original = photo.verified_file(project.folder)
        except StorageError as error:
            yield str(error)
            continue
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, folder / place)
        yield None


def _follow(
    steps: Generator[str | None, None, None], pairs: Pairs, doing: str, progress: Progress
) -> list[dict[str, str]]:
    problems = []
    with closing(steps):
        for index, problem in enumerate(steps):
            progress.update(index + 1, len(pairs), doing)
            if progress.stop_requested():
                raise WorkflowError("The export was stopped, and nothing of it was kept.")
            if problem:
                problems.append({"file": str(pairs[index][1].name), "message": problem})
    return problems


def _notes(format: str, selection: Selection, predictions: bool) -> list[str]:
    notes = []
    if selection.unreviewed_ids and not predictions:
        listed = "" if format == CROPS else f", listed in {UNREVIEWED_LIST}"
        notes.append(f"Photos that are not done{listed}: {len(selection.unreviewed_ids):,}.")
    ignored = sum(label.ignored for labels in selection.labels.values() for label in labels)
    if ignored and format in ("yolo", CROPS):
        notes.append(f"Ignore regions left out, as this format has none: {ignored:,}.")
    if format == "yolo" and not any(photo.split == "val" for photo in selection.photos):
        notes.append("There is no val split, so data.yaml validates on the training photos.")
    return notes
