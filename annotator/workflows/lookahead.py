"""Predict the open photo and its neighbours first, in a worker that stays warm for a while.

It is a job apart from the survey, so that it never locks out `lineside predict`.
"""

import json
import time
from collections.abc import Sequence
from contextlib import suppress

from cachetools import TTLCache

from annotator.jobs.job import Job, Result
from annotator.jobs.progress import SILENT, Progress
from annotator.jobs.workers import ensure_job, job_state
from annotator.workflows.models import active_model
from annotator.workflows.predict import Predictor, waiting_photos
from annotator.workflows.runtimes import open_detector
from storage.files import replacing
from storage.history import among
from storage.predictions import predicted_ids
from storage.project import Project
from storage.schema.photos import photos

JOB = "lookahead"
# Enough for the open photos of several reviewers.
MOST_WISHES = 16
WARM_SECONDS = 180
RETRY_SECONDS = 30
POLL_SECONDS = 0.1


def predict_first(project: Project, photo_ids: Sequence[int]) -> str | None:
    """Ask for predictions of these photos, in this order, and return at once.

    Cheap to repeat. Returns the cause if the worker has just failed.
    """
    model = active_model(project)
    if model is None or model.path is None:
        return None
    with project.reading() as db:
        done = set(predicted_ids(db, model.id, photo_ids))
    if not (wanted := [each for each in photo_ids if each not in done]):
        return None
    _wish(project, wanted)
    state = job_state(project, JOB)
    if state.phase == "failed" and time.time() - state.started < RETRY_SECONDS:
        return state.message
    if state.phase != "running":
        ensure_job(project, JOB, serve_wishes)
    return None


def is_busy(project: Project) -> bool:
    job = Job(project, JOB)
    state = job.stored_state()
    return state.phase == "running" and state.done < state.total and job.is_held()


def serve_wishes(project: Project, *, progress: Progress = SILENT) -> Result:
    predictor: Predictor | None = None
    # A drive may be plugged in again, so a photo that failed is tried again after a while.
    tried: TTLCache[tuple[int, int], bool] = TTLCache(4 * MOST_WISHES, RETRY_SECONDS)
    last_work, busy = time.monotonic(), False
    while time.monotonic() - last_work < WARM_SECONDS and not progress.stop_requested():
        model = active_model(project)
        if model is None or model.path is None:
            break
        wishes = [each for each in _wishes(project) if (model.id, each) not in tried]
        waiting = waiting_photos(project, model, among(photos.c.id, wishes))
        if waiting or busy:
            busy = bool(waiting)
            progress.update(0 if busy else 1, 1, "Predicting the open photos")
        if not waiting:
            time.sleep(POLL_SECONDS)
            continue
        if predictor is None or predictor.model.id != model.id:
            predictor = Predictor(project, model, open_detector(project, model))
        photo = min(waiting, key=lambda photo: wishes.index(photo.id))
        tried[model.id, photo.id] = True
        if predictor.run([photo]).problems.pop(photo.id, None) is None:
            last_work = time.monotonic()
    return {}


def _wish(project: Project, photo_ids: list[int]) -> None:
    before = _wishes(project)
    wishes = list(dict.fromkeys(photo_ids + before))[:MOST_WISHES]
    if wishes != before:
        # A wish that is lost, as to a reader on Windows, is made again at the editor's next poll.
        file = Job(project, JOB).file("wishes")
        with suppress(OSError), replacing(file, durable=False) as scratch:
            scratch.write_text(json.dumps(wishes), encoding="utf-8")


def _wishes(project: Project) -> list[int]:
    try:
        return json.loads(Job(project, JOB).file("wishes").read_bytes())
    except (OSError, ValueError):
        return []
