"""Jobs in processes of their own, so that a crash or a full memory never reaches the editor."""

import atexit
import math
import multiprocessing
import os
import signal
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.process import BaseProcess
from pathlib import Path

from annotator.errors import WorkflowError
from annotator.jobs.job import Job, JobState, Work
from storage.project import Project

AWAIT_SECONDS = 0.1

_workers: dict[tuple[Path, str], BaseProcess] = {}
_starting = threading.RLock()


def start_job(project: Project, name: str, work: Work) -> None:
    """Begin `work` in a worker and return at once. `work` must be picklable."""
    job = Job(project, name)
    with _starting:
        if _is_alive(job):
            raise job.busy()
        job.forget_stop()
        job.store(JobState(phase="running", message="Starting"))
        worker = multiprocessing.get_context("spawn").Process(
            target=_work, args=(project.folder, name, work), name=f"lineside-{name}"
        )
        worker.start()
        _workers[project.folder, name] = worker
        # Registered after multiprocessing's own hook, which would wait for the worker.
        atexit.unregister(end_workers)
        atexit.register(end_workers)


def ensure_job(project: Project, name: str, work: Work) -> None:
    """Like `start_job`, but content if another window or command is doing it already."""
    with suppress(WorkflowError):
        start_job(project, name, work)


def await_job(project: Project, name: str, seconds: float = math.inf) -> JobState:
    """Its state once it has ended, or after `seconds`."""
    deadline = time.monotonic() + seconds
    while (state := job_state(project, name)).phase == "running" and time.monotonic() < deadline:
        time.sleep(AWAIT_SECONDS)
    return state


def job_state(project: Project, name: str) -> JobState:
    job = Job(project, name)
    state = job.stored_state()
    if state.phase == "running" and not _is_alive(job):
        # Read again: it may have ended well since the first look.
        state = job.stored_state()
        if state.phase == "running":
            state.phase = "interrupted"
            state.message = "It was cut off: the app was closed, or memory ran out."
    return state


def stop_job(project: Project, name: str) -> None:
    Job(project, name).request_stop()


def end_workers() -> None:
    """Kill this process's workers. Every job is written to survive that."""
    with _starting:
        while _workers:
            _, worker = _workers.popitem()
            worker.kill()
            worker.join()


def _is_alive(job: Job) -> bool:
    with _starting:
        worker = _workers.get((job.project.folder, job.name))
        starting = worker and worker.is_alive() and job.stored_state().phase == "running"
    return bool(starting) or job.is_held()


def _work(folder: Path, name: str, work: Work) -> None:
    # Ctrl+C in the terminal is for the app, which then ends its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    job = Job(Project(folder), name)
    try:
        job.run(work)
    except Exception:
        job.file("log").write_text(traceback.format_exc(), encoding="utf-8")


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
