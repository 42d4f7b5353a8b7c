"""Predict a whole project. It resumes by itself, as only photos without predictions are taken."""

import threading
import time

from sqlalchemy import func, select

from annotator.jobs.job import Result
from annotator.jobs.priority import Background
from annotator.jobs.progress import SILENT, Progress, Relay
from annotator.jobs.workers import await_job, ensure_job, job_state
from annotator.workflows import lookahead
from annotator.workflows.models import active_model, resolve_model
from annotator.workflows.predict import Tally, predict_photos, waiting_photos
from annotator.workflows.retrain import training
from storage.models import Model, set_last_used
from storage.predictions import count_predicted
from storage.project import Project
from storage.schema.photos import photos

JOB = "predict"
GLANCE_SECONDS = 0.3


def predict_survey(
    project: Project,
    *,
    model: str | None = None,
    device: str | None = None,
    progress: Progress = SILENT,
) -> Result:
    """Predict every photo that the model has not. With none named, it follows the active one."""
    started = time.perf_counter()
    tally = Tally()
    while True:
        chosen = resolve_model(project, model)
        with project.writing() as db:
            set_last_used(db, chosen.id)
        waiting = {photo.id for photo in waiting_photos(project, chosen)} - set(tally.problems)
        if not waiting or progress.stop_requested():
            break
        yielding = _Yielding(project, progress, following=None if model else chosen)
        if not yielding.stop_requested():
            tally += predict_photos(project, chosen, waiting, device=device, progress=yielding)
    return {
        "model": chosen.name,
        "photos": tally.photos,
        "predictions": tally.predictions,
        "seconds": round(time.perf_counter() - started, 3),
        "problems": list(tally.problems.values()),
    }


def start_survey(project: Project) -> None:
    """Begin or resume in a worker. Does nothing if it is running or has nothing to do."""
    model = active_model(project)
    if model and model.path and photos_left(project, model):
        ensure_job(project, JOB, predict_survey)


def start_survey_after(project: Project, job: str, *, only_for_new_model: bool = False) -> None:
    """For the server, once it has started a job that may bring photos or promote a model."""
    before = active_model(project) if only_for_new_model else None

    def watch() -> None:
        ended_well = await_job(project, job).phase in ("done", "stopped")
        if ended_well and active_model(project) != before:
            start_survey(project)

    threading.Thread(target=watch, daemon=True).start()


def photos_left(project: Project, model: Model) -> int:
    with project.reading() as db:
        total = db.execute(select(func.count()).select_from(photos)).scalar_one()
        return total - count_predicted(db, model.id)


class _Yielding(Relay):
    """Holds the work back for training and for open photos, and ends it for a new active model."""

    def __init__(self, project: Project, outer: Progress, following: Model | None) -> None:
        super().__init__(Background(project, outer))
        self._project, self._following = project, following
        self._done = self._total = self._next_glance = 0.0
        self._outdated = False

    def update(self, done: float, total: float, message: str) -> None:
        self._done, self._total = done, total
        self.outer.update(done, total, message)

    def stop_requested(self) -> bool:
        while not (self._outdated or self.outer.stop_requested()):
            if time.monotonic() < self._next_glance:
                return False
            if job_state(self._project, training.JOB).phase == "running":
                self.outer.update(self._done, self._total, "Waiting for training to finish")
                time.sleep(GLANCE_SECONDS)
            elif lookahead.is_busy(self._project):
                time.sleep(GLANCE_SECONDS)
            else:
                if self._following:
                    self._outdated = resolve_model(self._project).id != self._following.id
                self._next_glance = time.monotonic() + GLANCE_SECONDS
        return True
