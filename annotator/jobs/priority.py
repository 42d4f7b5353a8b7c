"""Background work pauses for the editor.

It keeps its ordinary priority: with a low one it would yield to every program on the machine.
"""

import time
from contextlib import suppress
from pathlib import Path
from typing import override

import psutil

from annotator.jobs.progress import Progress, Relay
from storage.project import Project

# About one decode, or the browser's drawing of what it was sent.
QUIET_SECONDS = 0.3
LONGEST_PAUSE_SECONDS = 2.0
POLL_SECONDS = 0.03


def note_editor_activity(project: Project) -> None:
    with suppress(OSError):
        _activity_file(project).touch()


class Background(Relay):
    """Pauses the work when it asks whether to stop, if the editor is active and no core is free.

    It never pauses for longer than it has worked, so a busy team cannot starve it.
    """

    def __init__(self, project: Project, outer: Progress) -> None:
        super().__init__(outer)
        self._file = _activity_file(project)
        self._resumed = time.monotonic()
        self._allowance = 0.0

    @override
    def stop_requested(self) -> bool:
        now = time.monotonic()
        deadline = now + min(self._allowance + now - self._resumed, LONGEST_PAUSE_SECONDS)
        if free_cores() < 1:
            while time.monotonic() < deadline and self._editor_is_active():
                time.sleep(POLL_SECONDS)
        self._resumed = time.monotonic()
        self._allowance = deadline - self._resumed
        return self.outer.stop_requested()

    def _editor_is_active(self) -> bool:
        try:
            return abs(time.time() - self._file.stat().st_mtime) < QUIET_SECONDS
        except OSError:
            return False


def free_cores() -> float:
    """On average, since this thread last asked."""
    return (1 - psutil.cpu_percent() / 100) * (psutil.cpu_count() or 1)


def _activity_file(project: Project) -> Path:
    return project.folder / "jobs" / "editor.active"
