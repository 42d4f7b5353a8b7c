"""No acknowledged edit is lost, and the project opens clean, whatever goes wrong."""

import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest
from sqlalchemy import func, select

from annotator.jobs.job import Job
from annotator.jobs.workers import job_state
from annotator.workflows import lookahead
from annotator.workflows.checking import check
from annotator.workflows.importing import import_photos
from annotator.workflows.models import add_model_file
from annotator.workflows.retrain.runs import BEST, latest_run
from annotator.workflows.retrain.training import resume
from annotator.workflows.survey_prediction import predict_survey
from detector.card import read_card
from storage.models import set_active
from storage.project import Project
from storage.schema.labels import boxes, edits
from storage.schema.models import models, predicted, predictions
from storage.schema.photos import photos, surveys
from tests.factories import add_photo, add_photos, survey_folder
from tests.fixtures.make import save_patterned_model
from tests.reviewer import Reviewer, kill_mid_edit
from tests.served import Server, lineside

pytestmark = pytest.mark.slow


def rows(project, *tables):
    with project.reading() as db:
        return [db.scalar(select(func.count()).select_from(table)) for table in tables]


def use_only(project, model_file):
    """Activate it without bringing in the starter."""
    model = add_model_file(project, model_file)
    with project.writing() as db:
        set_active(db, model.id)


def kill_at(nth, pattern, project, *arguments):
    command = [sys.executable, "-m", "tests.tripwire", nth, pattern, *arguments]
    command = [*map(str, command), "--project", str(project.folder)]
    killed = subprocess.run(command, capture_output=True, text=True)
    assert "tripped" in killed.stdout, killed.stderr
    assert check(project, read_photos=True)["problems"] == []


def eventually(condition):
    deadline = time.monotonic() + 120
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return answer


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    file = tmp_path_factory.mktemp("faults") / "patterned.safetensors"
    save_patterned_model(file, "c5ls")
    return file


class Depot:
    """A running server with eight reviewers, two on each photo."""

    def __init__(self, folder, model_file):
        self.project = Project(folder)
        use_only(self.project, model_file)
        ids = [add_photo(self.project, status="new").id for _ in range(4)]
        self.server = Server(folder).start()
        self.reviewers = [Reviewer(self.server.url, n, ids[n // 2]) for n in range(8)]

    def get(self, path):
        return httpx.get(self.server.url + path, timeout=120, trust_env=False).raise_for_status()

    def edit_together(self):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(Reviewer.edit, self.reviewers))

    def assert_nothing_is_lost_or_doubled(self):
        self.edit_together()
        assert all(reviewer.finds_work_whole() for reviewer in self.reviewers)
        with self.project.reading() as db:
            stored = dict(db.execute(select(edits.c.author, func.count()).group_by("author")).all())
        assert all(stored[each.name] == each.acknowledged for each in self.reviewers)
        assert check(self.project)["problems"] == []


@pytest.fixture(scope="module")
def shared_depot(model_file):
    shared = Depot(model_file.parent / "project", model_file)
    yield shared
    shared.server.kill()
    shared.project.close()


@pytest.fixture
def depot(shared_depot):
    if shared_depot.server.process.poll() is not None:
        shared_depot.server.start()
    return shared_depot


def test_the_server_killed_mid_edit(depot):
    for seconds in (0.02, 0.11, 0.3):
        kill_mid_edit(depot.reviewers, depot.server.kill, seconds)
        # With this connection gone too, the next server has to recover the log itself.
        depot.project.close()
        depot.server.start()
        assert all(reviewer.finds_work_whole() for reviewer in depot.reviewers)
    depot.assert_nothing_is_lost_or_doubled()


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux")
def test_a_full_disk_refuses_edits_until_there_is_room(depot):
    server = psutil.Process(depot.server.process.pid)
    room = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (0, room[1]))
    try:
        with pytest.raises(httpx.HTTPStatusError, match="503"):
            depot.reviewers[0].edit()
        assert depot.reviewers[0].finds_work_whole()
        assert depot.get("/api/photos/2/thumbnail").content.startswith(b"\xff\xd8")
    finally:
        server.rlimit(psutil.RLIMIT_FSIZE, room)
    depot.assert_nothing_is_lost_or_doubled()


def test_the_cache_deleted_while_running(depot):
    thumbnail = depot.get("/api/photos/1/thumbnail").content
    shutil.rmtree(depot.project.cache)
    assert depot.get("/api/photos/1/thumbnail").content == thumbnail
    depot.get("/api/photos/3/thumbnail")
    upload = f"{depot.server.url}/gradio_api/upload"
    httpx.post(upload, files={"files": thumbnail}, trust_env=False).raise_for_status()
    depot.assert_nothing_is_lost_or_doubled()


def test_the_app_and_commands_at_once(depot, tmp_path):
    flight = survey_folder(tmp_path / "flight", 30)

    def commands():
        assert lineside(depot.project.folder, "import", flight)["boxes"] == 90
        lineside(depot.project.folder, "backup", "--out", tmp_path / "copy", "--with-photos")

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(commands)
        while not running.done():
            depot.edit_together()
        running.result()
    assert len(depot.get("/api/photos/34").json()["boxes"]) == 3
    depot.assert_nothing_is_lost_or_doubled()
    copy = Project(tmp_path / "copy")
    assert check(copy) == {"ok": True, "photos": 34, "models": 1, "problems": []}
    copy.close()


def test_a_dead_worker_is_told_and_none_outlives_the_app(depot):
    def workers():
        depot.get(f"/api/photos/{photo.id}")
        children = psutil.Process(depot.server.process.pid).children()
        return [each for each in children if "--multiprocessing-fork" in each.cmdline()]

    photo = add_photo(depot.project, status="new")
    for worker in eventually(workers):
        worker.kill()
    eventually(lambda: job_state(depot.project, lookahead.JOB).phase == "interrupted")
    depot.assert_nothing_is_lost_or_doubled()

    # Forgetting the failure spares the pause before the next try.
    Job(depot.project, lookahead.JOB).file("json").unlink()
    photo = add_photo(depot.project, status="new")
    orphans = eventually(workers)
    depot.server.kill()
    eventually(lambda: all(map(has_ended, orphans)))


@pytest.mark.parametrize("point", [(5, "RENAME .*photos"), (1, "INSERT INTO boxes")])
def test_an_import_killed_and_run_again(project, tmp_path, point):
    flight = survey_folder(tmp_path / "DCIM", 8)
    kill_at(*point, project, "import", flight)
    assert import_photos(project, [flight])["problems"] == []
    assert rows(project, surveys, photos, boxes) == [1, 8, 24]
    assert len(list(project.folder.glob("photos/*/*.jpg"))) == 8


def test_a_kill_while_a_model_is_saved(project, model_file):
    kill_at(1, "RENAME .*safetensors", project, "predict", "--model", model_file)
    assert rows(project, models) == [0]
    saved = add_model_file(project, model_file).file(project.folder)
    assert saved.read_bytes() == model_file.read_bytes()


def test_a_prediction_killed_and_resumed(project, model_file):
    add_photos(project, 3, size_wh=(64, 64))
    kill_at(1, "INSERT INTO predictions", project, "predict", "--model", model_file)
    assert rows(project, predicted, predictions) == [0, 0]
    result = predict_survey(project, model=str(model_file))
    assert rows(project, predicted, predictions) == [3, result["predictions"]]


def test_training_killed_while_it_saves_and_resumed(project, model_file):
    use_only(project, model_file)
    add_photos(project, 8, size_wh=(128, 128))
    kill_at(2, "RENAME .*checkpoint", project, "train", "--epochs", 2)
    run = latest_run(project)
    assert 0 < run.schedule < 1
    assert read_card(run.file(project, BEST)).classes == ("insulator",)
    assert job_state(project, "train").phase == "interrupted"
    assert resume(project)["model"]
    assert latest_run(project).points[: len(run.points)] == run.points
    assert check(project)["models"] == 2
