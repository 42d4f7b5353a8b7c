"""What the project's labels are like, and in which scenes the active model fails."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from annotator.errors import WorkflowError
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.crops import Crop, cut_crops
from annotator.workflows.evaluate import run_trial
from annotator.workflows.models import resolve_model
from annotator.workflows.samples import done_count, done_sample, score_part, unseen_sample
from annotator.workflows.truth import truths_of
from detector import challenges
from detector.boxes import Boxes, Truth
from storage.classes import list_classes
from storage.errors import StorageError
from storage.photos.records import Photo
from storage.project import Project

JOB = "scene-scores"
CENSUS_PHOTOS = 1000
SCENE_PHOTOS = 300

SCENES = ("All", "Distant", "Truncated", "Dense", "Weak light or blur")
EVERY_BOX, DISTANT, TRUNCATED, DENSE, DIM = SCENES


@dataclass(frozen=True)
class Census:
    """Of the boxes on done photos, ignore regions aside."""

    photos: int
    # Whether those photos are only a part of the done ones.
    sampled: bool
    relative_areas: np.ndarray
    class_counts: dict[str, int]


def take_census(project: Project) -> Census:
    with project.reading() as db:
        sample = done_sample(db, CENSUS_PHOTOS)
        sampled = done_count(db) > CENSUS_PHOTOS
        truths = truths_of(db, [photo.id for photo in sample])
        names = {each.id: each.name for each in list_classes(db) if not each.ignored}
    shares = [
        challenges.relative_areas(truths[each.id].boxes.xyxy, each.size_wh) for each in sample
    ]
    tally = Counter(each for truth in truths.values() for each in truth.boxes.classes.tolist())
    class_counts = {name: tally[class_id] for class_id, name in names.items()}
    return Census(len(sample), sampled, np.concatenate([[], *shares]), class_counts)


def score_scenes(project: Project, *, progress: Progress = SILENT) -> Result:
    """Each challenge's boxes, on the photos that have any. Stopping keeps the photos done."""
    model = resolve_model(project)
    trial = run_trial(
        project, [model], unseen_sample(project, model, SCENE_PHOTOS), progress=progress
    )
    problems = trial.problems
    parts: dict[str, list[tuple[Boxes, Truth]]] = {name: [] for name in SCENES}
    for done, (photo, truth, found) in enumerate(
        zip(trial.photos, trial.truths, trial.predictions[model.id], strict=True), 1
    ):
        try:
            scenes = _challenges_of(project, photo, truth.boxes.xyxy)
        except StorageError as error:
            problems.append(str(error))
            continue
        parts[EVERY_BOX].append((found, truth))
        for name, chosen in scenes.items():
            if chosen.any():
                parts[name].append((found, challenges.only(truth, chosen)))
        progress.update(done, len(trial.photos), "Sorting the boxes by scene")
        if progress.stop_requested():
            break
    if not parts[EVERY_BOX]:
        raise WorkflowError(next(iter(problems), f"'{model.name}' has predicted no done photo."))
    rows = [score_part(name, part, model.threshold) for name, part in parts.items() if part]
    return {"model": model.name, "rows": rows, "problems": problems}


def _challenges_of(project: Project, photo: Photo, xyxy: np.ndarray) -> dict[str, np.ndarray]:
    crops = [Crop(each, challenges.JUDGED_SIZE, margin=0.5) for each in xyxy]
    dim = [challenges.is_dim_or_blurred(each) for each in cut_crops(project, photo, crops)]
    return {
        DISTANT: challenges.is_distant(xyxy, photo.size_wh),
        TRUNCATED: challenges.is_truncated(xyxy, photo.size_wh),
        DENSE: challenges.is_dense(xyxy),
        DIM: np.array(dim, bool),
    }
