"""Workers keep their priority, and background work pauses for the editor alone."""

import os
import re
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from fastapi.testclient import TestClient

from annotator.jobs import priority
from annotator.jobs.priority import LONGEST_PAUSE_SECONDS, QUIET_SECONDS, Background
from annotator.jobs.progress import SILENT
from annotator.jobs.workers import await_job, start_job
from annotator.server import create_app
from tests.factories import add_photo


class Machine:
    """A clock that moves only when told to, and an editor that is active until `active_until`."""

    def __init__(self, file):
        self.now, self.active_until, self.free_cores, self._file = 1000.0, 0.0, 0, file
        file.parent.mkdir(exist_ok=True)
        file.touch()

    def sleep(self, seconds):
        self.now += seconds
        os.utime(self._file, (min(self.now, self.active_until),) * 2)

    def pause_after(self, seconds, work):
        self.sleep(seconds)
        before = self.now
        assert not work.stop_requested()
        return self.now - before


@pytest.fixture
def activity(project):
    return project.folder / "jobs" / "editor.active"


@pytest.fixture
def machine(activity, monkeypatch):
    machine = Machine(activity)
    clock = SimpleNamespace(time=lambda: machine.now, monotonic=lambda: machine.now)
    clock.sleep = machine.sleep
    monkeypatch.setattr(priority, "time", clock)
    monkeypatch.setattr(priority, "free_cores", lambda: machine.free_cores)
    return machine


def test_work_pauses_until_the_editor_is_quiet(project, machine):
    work = Background(project, SILENT)
    assert machine.pause_after(5, work) == 0
    machine.active_until = machine.now + 0.5
    assert machine.pause_after(0.1, work) == pytest.approx(0.4 + QUIET_SECONDS, abs=0.04)


def test_work_goes_on_while_a_core_is_free(project, machine):
    work = Background(project, SILENT)
    machine.active_until, machine.free_cores = 9999, 1.5
    assert machine.pause_after(5, work) == 0


def test_an_editor_that_never_rests_leaves_half_the_time(project, machine):
    work = Background(project, SILENT)
    machine.active_until = 9999
    assert machine.pause_after(60, work) == pytest.approx(LONGEST_PAUSE_SECONDS, abs=0.04)
    assert sum(machine.pause_after(0.1, work) for _ in range(100)) == pytest.approx(10, abs=0.1)


def test_a_tile_is_activity_and_the_editors_own_polling_is_not(project, activity):
    photo = add_photo(project)
    client = TestClient(create_app(project), base_url="http://localhost")
    client.get("/api/pulse").raise_for_status()
    assert not activity.exists()
    client.get(f"/api/photos/{photo.id}/tiles/0/0/0").raise_for_status()
    assert activity.exists()


def own_priority(_project, progress):
    return {"nice": psutil.Process().nice()}


@pytest.mark.slow
def test_a_worker_has_the_priority_of_any_other_program(project):
    start_job(project, "probe", own_priority)
    assert await_job(project, "probe").result == {"nice": psutil.Process().nice()}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Other builds of torch have another OpenMP.")
def test_torch_in_a_training_worker_does_not_spin_for_long(monkeypatch):
    monkeypatch.delenv("GOMP_SPINCOUNT")
    monkeypatch.setenv("OMP_DISPLAY_ENV", "verbose")
    command = [sys.executable, "-c", "import annotator.workflows.retrain.training, torch"]
    settings = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert set(re.findall(r"GOMP_SPINCOUNT = '(\d+)'", settings)) == {"10000"}
