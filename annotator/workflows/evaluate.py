"""Score a model on done photos that it has never trained on."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from pydantic import BaseModel

from annotator.errors import WorkflowError
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.models import class_names, resolve_model
from annotator.workflows.predict import predict_photos
from annotator.workflows.truth import done_photos, predictions_of, truths_of
from detector.boxes import Boxes, Truth
from detector.card import read_card
from detector.scoring import Figures, Scores, score
from storage.models import Model
from storage.photos.records import Photo
from storage.predictions import predicted_ids
from storage.project import Project
from storage.schema.photos import photos

THRESHOLDS = (np.arange(1, 100) / 100).tolist()


@dataclass(frozen=True)
class Trial:
    """Some models' predictions beside the truth, on the photos that all of them could look at."""

    photos: list[Photo]
    truths: list[Truth]
    predictions: dict[int, list[Boxes]]
    problems: list[str]

    @property
    def boxes(self) -> int:
        return sum(len(truth.boxes) for truth in self.truths)

    def scores(self, model: Model) -> Scores:
        return score(self.predictions[model.id], self.truths, model.threshold)


class ScoreSheet(BaseModel):
    """One model's scores, with classes by name."""

    model: str
    photos: int
    boxes: int
    # Boxes that are a prediction, accepted as it stood. They flatter the model that made it.
    accepted: int
    provisional: bool
    map50: float
    map50_95: float
    threshold: float
    precision: float
    recall: float
    f1: float
    by_class: dict[str, Figures]
    by_size: dict[str, Figures]
    # True class, predicted class and count. None is the background.
    confusion: list[tuple[str | None, str | None, int]]
    # Threshold, precision and recall.
    curve: list[tuple[float, float, float]]

    def at(self, threshold: float) -> tuple[float, float]:
        """Precision and recall at another threshold."""
        return next((point[1:] for point in self.curve if point[0] >= threshold - 1e-6), (0, 0))

    @classmethod
    def of(cls, project: Project, trial: Trial, model: Model) -> Self:
        scores = trial.scores(model)
        with project.reading() as db:
            names: dict[int | None, str | None] = {None: None}
            names.update(class_names(db).items())
        points = [(threshold, *scores.curve.at(threshold)) for threshold in THRESHOLDS]
        return cls(
            **{field.name: getattr(scores, field.name) for field in fields(Figures)},
            model=model.name,
            photos=len(trial.photos),
            accepted=sum(len(truth.accepted) for truth in trial.truths),
            provisional=scores.provisional,
            threshold=model.threshold,
            by_class={str(names[each]): figures for each, figures in scores.by_class.items()},
            by_size=scores.by_size,
            confusion=[(names[a], names[b], count) for (a, b), count in scores.confusion.items()],
            curve=[point for point in points if point[2] > 0],
        )


def evaluate(
    project: Project,
    *,
    model: str | None = None,
    split: str | None = None,
    device: str | None = None,
    progress: Progress = SILENT,
) -> Result:
    """With no `split`, on every done photo that is new to the model."""
    chosen = resolve_model(project, model)
    with project.reading() as db:
        done = done_photos(db, *([photos.c.split == split] if split else []))
    where = f"the {split} split" if split else "this project"
    if not done:
        raise WorkflowError(f"No photo of {where} is marked done, so there is nothing to score.")
    unseen = unseen_photos(project, [chosen], done)
    if not unseen:
        raise WorkflowError(
            f"'{chosen.name}' has trained on every done photo of {where}, so none can score it."
        )
    trial = run_trial(project, [chosen], unseen, device=device, progress=progress)
    if not trial.photos and trial.problems:
        raise WorkflowError(trial.problems[0])
    if not trial.boxes:
        raise WorkflowError(f"The photos of {where} that can score '{chosen.name}' hold no box.")
    sheet = ScoreSheet.of(project, trial, chosen).model_dump(mode="json")
    return sheet | {"seen_in_training": len(done) - len(unseen), "problems": trial.problems}


def unseen_photos(project: Project, models: list[Model], among: list[Photo]) -> list[Photo]:
    """Those that none of the models, nor any ancestor of theirs, has trained on."""
    cards = [read_card(model.file(project.folder)) for model in models if model.path]
    return [photo for photo in among if not any(photo.fingerprint in card.seen for card in cards)]


def run_trial(
    project: Project,
    models: list[Model],
    on: list[Photo],
    *,
    device: str | None = None,
    progress: Progress = SILENT,
) -> Trial:
    """Predict what is still missing, as `lineside predict` would, and gather it all."""
    photo_ids = [photo.id for photo in on]
    problems: dict[int, str] = {}
    for model in models:
        if model.path:
            tally = predict_photos(project, model, photo_ids, device=device, progress=progress)
            problems |= tally.problems
    if progress.stop_requested():
        raise WorkflowError("Scoring was stopped before every photo was predicted.")
    with project.reading() as db:
        for model in models:
            photo_ids = predicted_ids(db, model.id, photo_ids)
        truths = truths_of(db, photo_ids)
        found = {model.id: predictions_of(db, model.id, photo_ids) for model in models}
    kept = [photo for photo in on if photo.id in truths]
    return Trial(
        kept,
        [truths[photo.id] for photo in kept],
        {model_id: [each[photo.id] for photo in kept] for model_id, each in found.items()},
        list(problems.values()),
    )
