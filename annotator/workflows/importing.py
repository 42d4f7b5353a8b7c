"""Import photos, and the labels found with them."""

import getpass
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from annotator.errors import WorkflowError
from annotator.folders import ANYWHERE, Folders
from annotator.jobs.progress import SILENT, Progress
from storage.classes import ensure_classes, ignore_class
from storage.files import require_room
from storage.formats.recognise import LabelReader
from storage.formats.sheet import Sheet, split_named
from storage.intake import scored
from storage.intake.arrivals import Arrival, Arrivals
from storage.intake.assigning import assign_sheets, assign_splits
from storage.intake.finding import Finder
from storage.intake.recording import Recorder, add_classes, batches
from storage.intake.summary import Summary
from storage.photos.records import list_photos
from storage.project import Project

T = TypeVar("T")

SPLITS = ("train", "val", "test")
# Every camera keeps its photos under this folder of the card.
CARD_FOLDER = "DCIM"
_SAYS_LITTLE = re.compile(r"(jpeg)?images|photos|labels|annotations|dcim|\d{3}media", re.IGNORECASE)


def import_photos(
    project: Project,
    paths: Sequence[Path | str],
    *,
    split: str | None = None,
    unreviewed: bool = False,
    copy: bool | None = None,
    survey: str | None = None,
    demo: bool = False,
    ignore: Sequence[str] = (),
    author: str | None = None,
    folders: Folders = ANYWHERE,
    progress: Progress = SILENT,
) -> dict[str, Any]:
    """Add what is new in these folders, zips and files as one survey. Safe to stop and repeat.

    Without `copy`, photos stay where they are unless they are on a memory card or in a zip.
    `ignore` names classes whose boxes are ignore regions.
    """
    sources = _checked(paths, split, folders)
    summary = Summary()
    scratch = project.cache / "unzipped"
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        arrivals = _gather(project, sources, scratch, copy, folders, summary, progress)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    for arrival in arrivals:
        arrival.split = split or arrival.split
        arrival.doubtful |= unreviewed
    name = " ".join((survey or "").split()) or _survey_name(sources)
    recorder = Recorder(list(map(str, sources)), name, demo, author or getpass.getuser(), summary)
    stopped = _record(project, recorder, arrivals, ignore, progress)
    return {
        **{kind: recorder.added[kind] for kind in ("photos", "boxes", "predictions")},
        "problems": summary.problems(),
        "notes": summary.notes(),
        "survey_id": recorder.survey_id,
        "import_id": recorder.import_id,
        "stopped": stopped,
    }


def on_memory_card(path: Path) -> bool:
    return CARD_FOLDER in path.parts or (path / CARD_FOLDER).is_dir()


def _checked(paths: Sequence[Path | str], split: str | None, folders: Folders) -> list[Path]:
    if split not in (None, *SPLITS):
        raise WorkflowError("A split is train, val or test.")
    if not paths:
        raise WorkflowError("Choose a folder or some files to import.")
    sources = [folders.allow(path) for path in paths]
    for path in sources:
        if not path.exists():
            raise WorkflowError(f"There is no file or folder {path}.")
    return sources


def _survey_name(sources: list[Path]) -> str:
    first = sources[0] if sources[0].is_dir() or len(sources) == 1 else sources[0].parent
    parts = [first.name if first.is_dir() else first.stem]
    for parent in first.parents[:2]:
        if parent.name and (_SAYS_LITTLE.fullmatch(parts[0]) or split_named(parts[0])):
            parts.insert(0, parent.name)
    return "/".join(parts).encode(errors="replace").decode() or "Survey"


def _gather(
    project: Project,
    sources: list[Path],
    scratch: Path,
    copy: bool | None,
    folders: Folders,
    summary: Summary,
    progress: Progress,
) -> list[Arrival]:
    """All that the files say. After a stop, that of the photos read so far."""
    found = Finder(summary, folders.allows)
    for source in sources:
        for _ in found.search(source, scratch):
            progress.update(0, 0, f"Looking through {summary.shown(str(source))}")
            if progress.stop_requested():
                return []
    if not (found.photos or found.labels or summary.problems()):
        raise WorkflowError(f"There are no photos or label files in {sources[0]}.")
    roots = {root for root in summary.shown_as if Path(root).is_dir()}
    sheets, split_folders = _read_labels(found, roots, scratch, folders, summary, progress)
    if progress.stop_requested():
        return []
    with project.reading() as db:
        known = list_photos(db)
    to_copy = _to_copy(found.photos, scratch, copy)
    _require_room(
        project, to_copy, {(photo.name, photo.file_size) for photo in known if photo.copied}
    )
    arrivals = Arrivals(project.folder, known, summary)
    for file in _tracked(found.photos, "Copying" if to_copy else "Reading", "photo", progress):
        arrivals.admit(file, copy=file in to_copy)
    assign_sheets(sheets, found, arrivals, known, summary)
    gathered = list(arrivals.by_fingerprint.values())
    assign_splits(gathered, roots, split_folders)
    return gathered


def _read_labels(
    found: Finder,
    roots: set[str],
    scratch: Path,
    folders: Folders,
    summary: Summary,
    progress: Progress,
) -> tuple[list[Sheet], dict[str, str | None]]:
    # One who imports train or train/labels still means the data.yaml above it.
    above = {parent for root in roots for parent in Path(root).parents[:2]}
    above = {
        each for each in above if folders.allows(each) and not each.is_relative_to(scratch.parent)
    }

    def may_look_in(path: Path) -> bool:
        inside = any(map(path.is_relative_to, roots)) or path in above or path.parent in above
        return inside and (path.is_relative_to(scratch) or folders.allows(path))

    reader = LabelReader(found.legends, may_look_in)
    for file in _tracked(found.labels, "Reading", "label file", progress):
        reader.read(file)
    for folder in reader.unnamed:
        summary.problem(
            folder,
            "No data.yaml or classes.txt names these YOLO classes, so they are called "
            "'class 0', 'class 1' and so on; rename or merge them in Review.",
        )
    return reader.sheets(), reader.split_folders


def _to_copy(files: list[str], scratch: Path, copy: bool | None) -> set[str]:
    card, unzipped = f"{os.sep}{CARD_FOLDER}{os.sep}", f"{scratch}{os.sep}"
    return {f for f in files if copy or f.startswith(unzipped) or (copy is None and card in f)}


def _require_room(project: Project, files: set[str], kept: set[tuple[str, int]]) -> None:
    """`kept` has the name and size of each copy made already."""
    sizes = [(file.name, file.stat().st_size) for file in map(Path, files)]
    needed = sum(size for name, size in sizes if (name, size) not in kept)
    require_room(project.folder, needed, "Copying the photos")


def _tracked(files: Sequence[T], verb: str, noun: str, progress: Progress) -> Iterator[T]:
    for index, file in enumerate(files):
        # Small files go by faster than progress can be reported.
        if index < 100 or index % 20 == 0:
            progress.update(index, len(files), f"{verb} {noun} {index + 1:,} of {len(files):,}")
            if progress.stop_requested():
                return
        yield file


def _record(
    project: Project,
    recorder: Recorder,
    arrivals: list[Arrival],
    ignore: Sequence[str],
    progress: Progress,
) -> bool:
    """Return whether the import was stopped before its end."""
    # What was read before a stop is still recorded, which takes little time.
    cut_short = progress.stop_requested()
    with project.writing() as db:
        recorder.resume(db)
        add_classes(db, arrivals)
        for class_id in ensure_classes(db, ignore).values():
            ignore_class(db, class_id)
    done = 0
    for batch in batches(arrivals):
        progress.update(done, len(arrivals), "Adding photos and labels")
        if not cut_short and progress.stop_requested():
            return True
        with project.writing() as db:
            recorder.record(db, batch)
        done += len(batch)
    if cut_short:
        return True
    for name, identity, output in scored.outputs(arrivals):
        remaining = iter(output.items())
        while part := dict(islice(remaining, scored.BATCH_PHOTOS)):
            with project.writing() as db:
                scored.record_output(db, recorder, name, identity, part)
    with project.writing() as db:
        recorder.finish(db)
    return False
