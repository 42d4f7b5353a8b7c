"""A worker that stays warm to predict previews, since the server holds no network."""

import multiprocessing
import threading
from dataclasses import replace
from functools import cache, partial
from multiprocessing.connection import Connection

import cv2
import numpy as np

from annotator.errors import WorkflowError
from annotator.jobs.job import Result
from annotator.jobs.progress import Progress
from annotator.jobs.workers import await_job, job_state, start_job
from annotator.workflows.models import card_of
from annotator.workflows.runtimes import open_detector
from annotator.workflows.weather.previews import View
from detector.boxes import Boxes
from detector.inference.detector import Detector, Source
from detector.scale import WorkingScale
from detector.weather import WeatherMix
from storage.models import Model
from storage.photos.decode import reduced_size
from storage.project import Project

JOB = "weather-previews"
WARM_SECONDS = 300
DYING_SECONDS = 30


class Lookout:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._line: Connection | None = None
        self._turn = threading.Lock()

    def predict(self, model: Model, view: View, mix: WeatherMix) -> list[Boxes]:
        """For each preview, in its own pixels, what reaches the threshold."""
        pictures = list(view.previews(mix).values())
        passes = card_of(self._project, model).scale.reductions_for(view.photo.size_wh)
        with self._turn:
            # The worker may have gone for want of work, so one silence is no failure.
            for _ in range(2):
                line = self._line = self._line or self._start()
                try:
                    line.send((model, pictures, view.reduction, passes))
                    return line.recv()
                except (EOFError, OSError):
                    line.close()
                    self._line = None
                    # A dying worker drops the line before it gives up the job.
                    await_job(self._project, JOB, DYING_SECONDS)
            raise WorkflowError(job_state(self._project, JOB).message)

    def _start(self) -> Connection:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            start_job(self._project, JOB, partial(_answer, line=theirs))
        return ours


@cache
def lookout_of(project: Project) -> Lookout:
    return Lookout(project)


def _answer(project: Project, *, line: Connection, progress: Progress) -> Result:
    loaded, detector = None, None
    while line.poll(WARM_SECONDS):
        model, *previews = line.recv()
        if not detector or model != loaded:
            loaded, detector = model, open_detector(project, model, "survey")
        found = detect_in_previews(detector, *previews)
        line.send([boxes[boxes.scores >= model.threshold] for boxes in found])
    return {}


def detect_in_previews(
    detector: Detector, pictures: list[np.ndarray], reduction: float, passes: tuple[float, ...]
) -> list[Boxes]:
    """In the passes that the model makes over the whole photo, so that it finds the same."""
    height, width = pictures[0].shape[:2]
    size_wh = round(width * reduction), round(height * reduction)
    # An enlarged preview is a blur, in which a model sees things that the photo does not hold.
    possible = sorted({max(each, reduction) for each in passes})
    detector.scale = WorkingScale(passes={max(size_wh): tuple(possible)})

    def read(pixels: np.ndarray, wanted: float) -> np.ndarray:
        return cv2.resize(pixels, reduced_size(size_wh, wanted), interpolation=cv2.INTER_AREA)

    results = detector.stream(Source(None, size_wh, partial(read, each)) for each in pictures)
    return [replace(b, xyxy=b.xyxy / reduction) for _, b in results if isinstance(b, Boxes)]
