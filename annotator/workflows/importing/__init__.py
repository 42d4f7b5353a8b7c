"""Import photos, and the labels found with them."""

import gc
import getpass
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

from annotator.errors import WorkflowError
from annotator.folders import ANYWHERE, Folders
from annotator.jobs.progress import SILENT, Progress
from annotator.wording import counted
from annotator.workflows.importing.gathering import Gathering
from storage.classes import ensure_classes, ignore_class
from storage.formats.sheet import split_named
from storage.intake import scored
from storage.intake.arrivals import Arrival
from storage.intake.recording import Recorder, add_classes, batches
from storage.intake.summary import Summary
from storage.photos.records import SPLITS
from storage.project import Project

# Removing and relinking run under this name too, so never beside an import.
JOB = "import"
_STOPPED = "The import was stopped. Run it again to add the rest."
_SAYS_LITTLE = re.compile(r"(jpeg)?images|photos|labels|annotations|dcim|\d{3}media", re.IGNORECASE)


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """An import keeps millions of small objects, which the collector would search over and over."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_without_cycle_collection()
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
    gathering = Gathering(project, folders, summary, progress)
    gathering.gather(sources, copy)
    for arrival in gathering.arrivals:
        arrival.split = split or arrival.split
        arrival.doubtful |= unreviewed
    name = " ".join((survey or "").split()) or _survey_name(sources)
    recorder = Recorder(list(map(str, sources)), name, demo, author or getpass.getuser(), summary)
    with project.writing() as db:
        recorder.resume(db)
        add_classes(db, gathering.arrivals, gathering.declared_classes)
        for class_id in ensure_classes(db, ignore).values():
            ignore_class(db, class_id)
    stopped = _record(project, recorder, gathering.arrivals, progress)
    added = {kind: recorder.added[kind] for kind in ("photos", "boxes", "predictions")}
    nouns = {"photos": "photo", "boxes": "box", "predictions": "prediction"}
    parts = [counted(number, nouns[kind], kind) for kind, number in added.items() if number]
    return added | {
        "headline": f"Added {' and '.join(parts) or 'no new photo or box'}.",
        "problems": summary.problems(),
        "notes": summary.notes() + [_STOPPED] * stopped,
        "survey_id": recorder.survey_id,
        "import_id": recorder.import_id,
    }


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


def _record(
    project: Project, recorder: Recorder, arrivals: list[Arrival], progress: Progress
) -> bool:
    """Return whether the import was stopped before its end."""
    # What was read before a stop is still recorded, which takes little time.
    cut_short = progress.stop_requested()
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
        for part in map(dict, batched(output.items(), scored.BATCH_PHOTOS)):
            with project.writing() as db:
                scored.record_output(db, recorder, name, identity, part)
    with project.writing() as db:
        recorder.finish(db)
    return False
