"""Two models on the same photos: the difference, and what was gained and lost."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError
from sqlalchemy import ColumnElement, exists, select

from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.evaluate import ScoreSheet, Trial, run_trial, unseen_photos
from annotator.workflows.truth import done_photos
from detector.comparison import Difference, difference, only_in
from storage.files import replacing
from storage.history import among, latest_revision
from storage.models import Model, get_model
from storage.photos.records import Photo
from storage.project import Project
from storage.schema.labels import boxes

JOB = "compare"
MOST_EXAMPLES = 24
# Test photos come last, and never decide a promotion: they would stop being a test.
PHOTO_GROUPS: dict[str, Sequence[str | None]] = {
    "validation": ("val",),
    "done": (None, "train", "val"),
    "test": ("test",),
}


class Place(BaseModel):
    photo_id: int
    photo: str
    xyxy: tuple[float, float, float, float]


class Places(BaseModel):
    count: int
    examples: list[Place]


class Contrast(BaseModel):
    """The model against another. Each is taken at its own threshold."""

    other: ScoreSheet
    difference: Difference
    gained: Places
    lost: Places
    new_false_alarms: Places
    ended_false_alarms: Places


class Comparison(BaseModel):
    # Of the labels when it was made.
    revision: int
    # A key of `PHOTO_GROUPS`.
    group: str = "validation"
    # Both are missing where no photo can say.
    sheet: ScoreSheet | None = None
    contrast: Contrast | None = None

    def swapped(self) -> "Comparison | None":
        """As the other model sees it."""
        if self.sheet is None or self.contrast is None:
            return None
        contrast = Contrast(
            other=self.sheet,
            difference=self.contrast.difference.swapped(),
            gained=self.contrast.lost,
            lost=self.contrast.gained,
            new_false_alarms=self.contrast.ended_false_alarms,
            ended_false_alarms=self.contrast.new_false_alarms,
        )
        return self.model_copy(update={"sheet": self.contrast.other, "contrast": contrast})


def compare(
    project: Project, *, model_id: int, other_id: int | None, progress: Progress = SILENT
) -> Result:
    """Score one model, or two on the same photos, for `stored_comparison` to give."""
    with project.reading() as db:
        model = get_model(db, model_id)
        other = get_model(db, other_id) if other_id else None
    store_comparison(project, model, other, compared(project, model, other, progress=progress))
    return {"finished": time.time()}


def compared(
    project: Project,
    model: Model,
    other: Model | None,
    *scope: ColumnElement[bool],
    groups: Sequence[str] = tuple(PHOTO_GROUPS),
    device: str | None = None,
    progress: Progress = SILENT,
) -> Comparison:
    """On the first of `groups` with a box on photos new to both; failing that, the model alone."""
    with project.reading() as db:
        revision = latest_revision(db)
    for models in ([model, other], [model]) if other else ([model],):
        for group in groups:
            fair = fair_photos(project, models, group, *scope)
            trial = run_trial(project, models, fair, device=device, progress=progress)
            if trial.boxes:
                return Comparison(
                    revision=revision,
                    group=group,
                    sheet=ScoreSheet.of(project, trial, model),
                    contrast=_contrast(project, trial, *models) if len(models) > 1 else None,
                )
    return Comparison(revision=revision)


def fair_photos(
    project: Project, models: list[Model], group: str, *scope: ColumnElement[bool]
) -> list[Photo]:
    """The group's done photos that are new to all the models, unless they hold no box."""
    with project.reading() as db:
        done = [photo for photo in done_photos(db, *scope) if photo.split in PHOTO_GROUPS[group]]
        unseen = unseen_photos(project, models, done)
        a_box = exists().where(among(boxes.c.photo_id, (p.id for p in unseen)), ~boxes.c.deleted)
        return unseen if db.scalar(select(a_box)) else []


def store_comparison(
    project: Project, model: Model, other: Model | None, comparison: Comparison
) -> None:
    files = {_file(project, model, other): comparison}
    if other and (swapped := comparison.swapped()):
        files[_file(project, other, model)] = swapped
    for file, content in files.items():
        with replacing(file, durable=False) as scratch:
            scratch.write_text(content.model_dump_json(), encoding="utf-8")


def stored_comparison(
    project: Project, model: Model, other: Model | None = None
) -> Comparison | None:
    try:
        return Comparison.model_validate_json(_file(project, model, other).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _file(project: Project, model: Model, other: Model | None) -> Path:
    # Ids alone could meet again in a project restored from a backup.
    keys = [f"{each.id}-{each.created_at:%Y%m%d%H%M%S}" for each in (model, other) if each]
    return project.cache / "comparisons" / f"{'_'.join(keys)}.json"


def _contrast(project: Project, trial: Trial, model: Model, other: Model) -> Contrast:
    new, old = trial.scores(model), trial.scores(other)
    gained, new_false_alarms = only_in(new, old)
    lost, ended_false_alarms = only_in(old, new)
    return Contrast(
        other=ScoreSheet.of(project, trial, other),
        difference=difference(
            trial.predictions[other.id], trial.predictions[model.id], trial.truths
        ),
        gained=_places(trial, *gained),
        lost=_places(trial, *lost),
        new_false_alarms=_places(trial, *new_false_alarms),
        ended_false_alarms=_places(trial, *ended_false_alarms),
    )


def _places(trial: Trial, photo_numbers: np.ndarray, xyxy: np.ndarray) -> Places:
    shown = [trial.photos[number] for number in photo_numbers[:MOST_EXAMPLES]]
    examples = [
        Place(photo_id=photo.id, photo=photo.name, xyxy=corners)
        for photo, corners in zip(shown, xyxy.round(1).tolist(), strict=False)
    ]
    return Places(count=len(xyxy), examples=examples)
