"""How well the active model does in each condition."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from annotator.errors import WorkflowError
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.models import resolve_model
from annotator.workflows.runtimes import open_detector
from annotator.workflows.samples import score_part, unseen_sample
from annotator.workflows.truth import truths_of
from annotator.workflows.weather.previews import ORIGINAL, weathered
from detector.boxes import Boxes
from detector.inference.detector import Source
from detector.weather import WeatherMix
from storage.errors import StorageError
from storage.photos.records import Photo
from storage.project import Project

JOB = "weather-scores"
MOST_PHOTOS = 100


def score_conditions(project: Project, *, mix: WeatherMix, progress: Progress = SILENT) -> Result:
    """Whole photos, with the weather laid on at the model's scale. Stopping keeps those done."""
    model = resolve_model(project)
    sample = unseen_sample(project, model, MOST_PHOTOS)
    progress.update(0, 0, f"Loading {model.name}")
    detector = open_detector(project, model, "survey")
    conditions = [ORIGINAL, *mix.conditions]

    def sources() -> Iterator[Source[int]]:
        for photo in sample:
            decode = cache(partial(photo.pixels, project.folder))
            for condition in conditions:
                yield Source(photo.id, photo.size_wh, partial(read, photo, decode, condition))
            if progress.stop_requested():
                return

    def read(
        photo: Photo, decode: Callable[[float], np.ndarray], condition: str, reduction: float
    ) -> np.ndarray:
        return weathered(decode(reduction), condition, mix, seed=photo.id)

    found: dict[int, list[Boxes]] = defaultdict(list)
    problems = {}
    for done, (photo_id, result) in enumerate(detector.stream(sources(), (StorageError,)), 1):
        if isinstance(result, Boxes):
            found[photo_id].append(result)
        else:
            problems[photo_id] = str(result)
        progress.update(done, len(sample) * len(conditions), f"Scoring {model.name}")
    with project.reading() as db:
        truths = truths_of(db, found.keys() - problems.keys())
    if not truths:
        raise WorkflowError(next(iter(problems.values()), "The photos have been removed."))
    rows = [
        score_part(
            condition, [(found[each][index], truths[each]) for each in truths], model.threshold
        )
        for index, condition in enumerate(conditions)
    ]
    return {
        "model": model.name,
        "mix": mix.model_dump(),
        "rows": rows,
        "problems": list(problems.values()),
    }
