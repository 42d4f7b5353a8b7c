"""A worker that stays warm to predict previews, since the server holds no network."""

import multiprocessing
import threading
from functools import cache, partial
from multiprocessing.connection import Connection

import numpy as np

from annotator.errors import WorkflowError
from annotator.jobs.job import Result
from annotator.jobs.progress import Progress
from annotator.jobs.workers import await_job, job_state, start_job
from annotator.workflows.runtimes import open_detector
from detector.boxes import Boxes
from detector.inference.detector import Detector, Source
from detector.scale import whole_photo_scale
from storage.models import Model
from storage.project import Project

JOB = "weather-previews"
WARM_SECONDS = 300
DYING_SECONDS = 30


class Lookout:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._line: Connection | None = None
        self._turn = threading.Lock()

    def predict(self, model: Model, pictures: list[np.ndarray]) -> list[Boxes]:
        """Pictures of one size, as they are: no reduction. Only what reaches the threshold."""
        with self._turn:
            # The worker may have gone for want of work, so one silence is no failure.
            for _ in range(2):
                line = self._line = self._line or self._start()
                try:
                    line.send((model, pictures))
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
        model, pictures = line.recv()
        if not detector or model != loaded:
            loaded, detector = model, open_detector(project, model, "brief")
        line.send([boxes[boxes.scores >= model.threshold] for boxes in _look(detector, pictures)])
    return {}


def _look(detector: Detector, pictures: list[np.ndarray]) -> list[Boxes]:
    height, width = pictures[0].shape[:2]
    detector.scale = whole_photo_scale([(width, height)], max(width, height))
    sources = [Source(None, (width, height), partial(_as_it_is, each)) for each in pictures]
    return [found for _, found in detector.stream(sources) if isinstance(found, Boxes)]


def _as_it_is(pixels: np.ndarray, _reduction: float) -> np.ndarray:
    return pixels
