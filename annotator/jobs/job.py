"""A job's stored state, which every process on the project can read.

One job of each name runs at a time. Whoever runs it holds its lock, and the system frees a lock
when its holder dies, so a killed job is recognised even after a reboot.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from annotator.errors import WorkflowError, explain
from annotator.jobs.progress import SILENT, Progress
from storage.files import replacing
from storage.project import Project

Result = dict[str, Any]
Work = Callable[..., Result]
"""Called as `work(project, progress=progress)`; bind the rest with `functools.partial`."""

REPORT_SECONDS = 0.25
# Readers hold the lock for an instant when they test it.
CLAIM_SECONDS = 1.0


class JobState(BaseModel):
    phase: Literal["idle", "running", "done", "stopped", "failed", "interrupted"] = "idle"
    done: float = 0
    total: float = 0
    message: str = ""
    started: float = Field(default_factory=time.time)
    result: Result = {}

    @property
    def fraction(self) -> float:
        return min(self.done / self.total, 1) if self.total else 0


class Job:
    def __init__(self, project: Project, name: str) -> None:
        self.project = project
        self.name = name
        self.folder = project.folder / "jobs"
        self.folder.mkdir(exist_ok=True)

    def file(self, suffix: str) -> Path:
        return self.folder / f"{self.name}.{suffix}"

    def is_held(self) -> bool:
        try:
            with FileLock(self.file("lock"), timeout=0.02, poll_interval=0.005):
                return False
        except Timeout:
            return True

    def stored_state(self) -> JobState:
        try:
            return JobState.model_validate_json(self.file("json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return JobState()

    def store(self, state: JobState) -> None:
        # Progress is not worth failing the work for, as a full disk or a Windows reader would.
        with suppress(OSError), replacing(self.file("json"), durable=False) as scratch:
            scratch.write_text(state.model_dump_json(), encoding="utf-8")

    def request_stop(self) -> None:
        self.file("stop").touch()

    def run(self, work: Work, watcher: Progress = SILENT) -> Result:
        """Do the work in this process, where the app can see and stop it."""
        lock = FileLock(self.file("lock"))
        try:
            lock.acquire(timeout=CLAIM_SECONDS)
        except Timeout:
            raise self.busy() from None
        progress = _StoredProgress(self, watcher)
        state = progress.state
        try:
            self.store(state)
            state.result = work(self.project, progress=progress)
            state.phase = "stopped" if progress.stop_requested() else "done"
            return state.result
        except Exception as error:
            state.phase, state.message = "failed", explain(error)
            raise
        finally:
            self.store(state)
            self.file("stop").unlink(missing_ok=True)
            lock.release()

    def busy(self) -> WorkflowError:
        return WorkflowError(f"Another '{self.name}' job is already running in this project.")

    def forget_stop(self) -> None:
        """Before a new start: drop a request that was meant for a job that has since died."""
        if not self.is_held():
            self.file("stop").unlink(missing_ok=True)


class _StoredProgress(Progress):
    def __init__(self, job: Job, watcher: Progress) -> None:
        self.state = JobState(phase="running", message="Starting")
        self._job = job
        self._watcher = watcher
        self._stop_file = job.file("stop")
        self._stored_at = 0.0

    def update(self, done: float, total: float, message: str) -> None:
        self.state.done, self.state.total, self.state.message = done, total, message
        self._watcher.update(done, total, message)
        if done >= total or time.monotonic() - self._stored_at >= REPORT_SECONDS:
            self._stored_at = time.monotonic()
            self._job.store(self.state)

    def stop_requested(self) -> bool:
        return self._watcher.stop_requested() or self._stop_file.exists()
