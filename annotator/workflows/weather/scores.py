"""How well the active model does in each condition."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.models import resolve_model
from annotator.workflows.predict import open_detector
from annotator.workflows.samples import score_part, unseen_sample
from annotator.workflows.truth import truths_of
from annotator.workflows.weather.previews import ORIGINAL, weathered
from detector.boxes import Boxes
from detector.inference.detector import Source
from detector.weather import WeatherMix
from storage.photos.records import Photo
from storage.project import Project

JOB = "weather-scores"
MOST_PHOTOS = 100


def score_conditions(project: Project, *, mix: WeatherMix, progress: Progress = SILENT) -> Result:
    """Whole photos, with the weather laid on at the model's scale. Stopping keeps those done."""
    model = resolve_model(project)
    sample = unseen_sample(project, model, MOST_PHOTOS)
    conditions = [ORIGINAL, *mix.conditions]
    message = f"Scoring {model.name} in each condition"
    progress.update(0, len(sample) * len(conditions), message)

    def sources() -> Iterator[Source[str]]:
        for photo in sample:
            decode = cache(partial(photo.pixels, project.folder))
            for condition in conditions:
                yield Source(condition, photo.size_wh, partial(read, photo, decode, condition))
            if progress.stop_requested():
                return

    def read(
        photo: Photo, decode: Callable[[float], np.ndarray], condition: str, reduction: float
    ) -> np.ndarray:
        return weathered(decode(reduction), condition, mix, seed=photo.id)

    found: dict[str, list[Boxes]] = defaultdict(list)
    for done, (condition, boxes) in enumerate(open_detector(project, model).stream(sources()), 1):
        if isinstance(boxes, Boxes):
            found[condition].append(boxes)
        progress.update(done, len(sample) * len(conditions), message)

    scored = [photo.id for photo in sample[: len(found[ORIGINAL])]]
    with project.reading() as db:
        by_photo = truths_of(db, scored)
    truths = [by_photo[photo_id] for photo_id in scored]
    rows = [score_part(each, found[each], truths, model.threshold) for each in conditions]
    return {"model": model.name, "mix": mix.model_dump(), "rows": rows}
