"""Suspects first: a worker describes each crop once, and the server ranks the descriptors.

It only orders. A person makes every finding.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, Connection, select

from annotator.errors import WorkflowError, explain
from annotator.jobs.job import Result
from annotator.jobs.priority import Background
from annotator.jobs.progress import SILENT, Progress
from annotator.jobs.workers import ensure_job, job_state, start_job
from annotator.workflows.crops import Crop, cut_crops
from annotator.workflows.findings.overview import photos_of
from annotator.workflows.models import active_model
from detector.suspects.ranking import suspicion
from storage.coverage import is_insulator
from storage.descriptors import Descriptors
from storage.errors import StorageError
from storage.findings import judged_boxes
from storage.history import among
from storage.photos.records import counts, list_photos
from storage.project import Project
from storage.schema.labels import boxes
from storage.schema.photos import photos

JOB = "suspects"
PRETRAINED = "facebook/dinov2-small"
PRETRAINED_REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
PRETRAINED_FILE = Path("encoders", "dinov2-small", "model.safetensors")
# An encoder sees some 200 x 200 pixels; this leaves enough of a slender string.
CROP_SIZE = 560
# Their descriptors take the server some 250 MB.
MOST_CROPS = 150_000


class Insulator(NamedTuple):
    box_id: int
    photo_id: int
    xyxy: tuple[float, ...]
    # Of the photo's content and the corners, so a moved box is described anew.
    key: str


@dataclass(frozen=True)
class Features:
    """Whose features describe the crops."""

    name: str
    file: Path
    pretrained: bool


def features_of(project: Project) -> Features:
    """The pretrained encoder's where the user has fetched it, else the active model's."""
    if (file := project.folder / PRETRAINED_FILE).is_file():
        return Features(file.parent.name, file, pretrained=True)
    model = active_model(project)
    if model is None or model.fingerprint is None:
        raise WorkflowError("Ordering suspects needs an active model, or the pretrained encoder.")
    return Features(model.fingerprint, model.file(project.folder), pretrained=False)


def suspects_first(project: Project, survey_id: int | None) -> list[int]:
    """The boxes that nobody has examined, the likeliest defect first and the undescribed last."""
    survey, examples, judged = _survey_and_examples(project, survey_id)
    store = Descriptors(project, features_of(project).name)
    vectors = store.get([each.key for each in survey + examples])
    described = [each for each in survey if each.key in vectors]
    if described:
        width = len(vectors[described[0].key])
        groups = (
            described,
            [each for each in examples if each.key in vectors and judged[each.box_id]],
            [each for each in examples if each.key in vectors and not judged[each.box_id]],
        )
        matrices = (np.array([vectors[each.key] for each in group], np.float32) for group in groups)
        scores = suspicion(*(matrix.reshape(-1, width) for matrix in matrices))
        described = [described[index] for index in np.argsort(-scores, kind="stable")]
    ordered = described + [each for each in survey if each.key not in vectors]
    return [each.box_id for each in ordered if each.box_id not in judged]


def start_describing(project: Project, survey_id: int | None, *, download: bool = False) -> None:
    """Start the worker when it has something to do, and return at once."""
    if download:
        start_job(project, JOB, partial(describe_crops, survey_id=survey_id, download=True))
    elif job_state(project, JOB).phase != "running" and _undescribed(project, survey_id):
        ensure_job(project, JOB, partial(describe_crops, survey_id=survey_id))


def describe_crops(
    project: Project, *, survey_id: int | None, download: bool = False, progress: Progress = SILENT
) -> Result:
    """Describe the survey's crops, and the examples from other surveys. It resumes."""
    from detector.suspects.encoders import detector_encoder, pretrained_encoder

    if download:
        progress.update(0, 0, f"Downloading {PRETRAINED}")
        download_encoder(project.folder / PRETRAINED_FILE)
    features = features_of(project)
    encoder = (pretrained_encoder if features.pretrained else detector_encoder)(features.file)
    store = Descriptors(project, features.name)
    store.forget_other_encoders()
    waiting = defaultdict(list)
    for each in _undescribed(project, survey_id):
        waiting[each.photo_id].append(each)
    with project.reading() as db:
        shown_in = list_photos(db, among(photos.c.id, waiting))
    described, problems = 0, []
    progress = Background(project, progress)
    for done, photo in enumerate(shown_in):
        if progress.stop_requested():
            break
        progress.update(done, len(shown_in), "Looking at the insulators")
        insulators = waiting[photo.id]
        try:
            crops = cut_crops(
                project, photo, [Crop(each.xyxy, CROP_SIZE, 0) for each in insulators]
            )
        except (StorageError, OSError) as error:
            problems.append(explain(error))
            continue
        store.put(
            {e.key: encoder.describe(crop) for e, crop in zip(insulators, crops, strict=True)}
        )
        described += len(insulators)
    return {"described": described, "problems": problems}


def download_encoder(file: Path) -> None:
    from huggingface_hub import constants, hf_hub_download

    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        hf_hub_download(
            PRETRAINED, file.name, revision=PRETRAINED_REVISION, local_dir=file.parent, token=False
        )
    except Exception as error:
        raise WorkflowError(
            f"{PRETRAINED} could not be downloaded; check the connection, "
            f"or fetch its {file.name} elsewhere and save it as {file}."
        ) from error


def _undescribed(project: Project, survey_id: int | None) -> list[Insulator]:
    survey, examples, _ = _survey_and_examples(project, survey_id)
    wanted = {each.key: each for each in survey + examples}
    known = Descriptors(project, features_of(project).name).known(list(wanted))
    return [each for key, each in wanted.items() if key not in known]


def _survey_and_examples(
    project: Project, survey_id: int | None
) -> tuple[list[Insulator], list[Insulator], dict[int, bool]]:
    """The examples are examined boxes of any survey, and the mapping says which are defective."""
    scope = photos_of(survey_id)
    with project.reading() as db:
        beyond = select(boxes.c.id).join(photos).where(scope, is_insulator()).offset(MOST_CROPS)
        if db.scalar(beyond.limit(1)):
            raise WorkflowError(
                f"At most {MOST_CROPS:,} boxes can be ordered at once; choose a smaller survey."
            )
        judged = judged_boxes(db)
        examples = _insulators(db, among(boxes.c.id, judged), scope | counts())
        return _insulators(db, scope), examples, judged


def _insulators(db: Connection, *conditions: ColumnElement[bool]) -> list[Insulator]:
    columns = (*boxes.c["id", "photo_id"], photos.c.fingerprint, *boxes.c["x1", "y1", "x2", "y2"])
    rows = db.execute(select(*columns).join(photos).where(is_insulator(), *conditions))
    return [
        Insulator(
            box_id, photo_id, (x1, y1, x2, y2), f"{content} {x1:.0f} {y1:.0f} {x2:.0f} {y2:.0f}"
        )
        for box_id, photo_id, content, x1, y1, x2, y2 in rows
    ]
