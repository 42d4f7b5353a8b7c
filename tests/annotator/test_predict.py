"""The survey and the open photos' worker."""

import threading
import time
from pathlib import Path

import numpy as np
import pytest

from annotator.jobs.job import Job
from annotator.jobs.progress import Progress
from annotator.jobs.workers import job_state
from annotator.workflows import lookahead, predict
from annotator.workflows.models import activate, active_model
from annotator.workflows.survey_prediction import photos_left, predict_survey
from annotator.workflows.truth import predictions_of
from detector.inference.detector import Detector
from storage.predictions import predicted_ids
from tests.factories import add_photo, add_photos, scatter
from tests.served import lineside
from tests.stand_ins import NATIVE, BarFinder, add_hollow_model


@pytest.fixture
def model(project, monkeypatch):
    """An active model that finds the factories' bars."""

    def open_detector(_project, model, *_):
        return Detector(BarFinder(), NATIVE, model.class_ids)

    for module in (predict, lookahead):
        monkeypatch.setattr(module, "open_detector", open_detector)
    model = add_hollow_model(project, "bars")
    activate(project, model.id)
    return model


class Watcher(Progress):
    def __init__(self, on_update):
        self.on_update, self.stop = on_update, False

    def update(self, done, total, message):
        self.stop = self.on_update(done, message) or self.stop

    def stop_requested(self):
        return self.stop


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_predictions_are_stored_in_pixels_of_the_upright_photo(project, model, orientation):
    photo = add_photo(project, scatter(1), orientation=orientation)
    predict_survey(project)
    with project.reading() as db:
        found = predictions_of(db, model.id, [photo.id])[photo.id]
    assert np.array(sorted(found.xyxy.tolist())) == pytest.approx(
        np.array(sorted(scatter(1))), abs=2
    )


def test_a_stopped_survey_resumes_and_a_finished_one_adds_nothing(project, model):
    add_photos(project, 11)
    add_photo(project)
    first = predict_survey(project, progress=Watcher(lambda done, _: done >= 2))
    assert 2 <= first["photos"] == 12 - photos_left(project, model) < 12
    second = predict_survey(project)
    assert (first["photos"] + second["photos"], first["predictions"] + second["predictions"]) == (
        12,
        33,
    )
    assert predict_survey(project)["photos"] == 0


def test_an_unreadable_photo_stops_nothing_and_is_taken_once_it_is_back(project, model, tmp_path):
    gone = add_photos(project, 4)[1]
    Path(gone.path).rename(tmp_path / "away")
    result = predict_survey(project)
    assert result["photos"] == 3
    assert [gone.name in problem for problem in result["problems"]] == [True]
    (tmp_path / "away").rename(gone.path)
    assert predict_survey(project)["photos"] == 1


def test_the_survey_waits_for_training(project, model):
    add_photos(project, 2)
    began, waited, left_meanwhile = threading.Event(), threading.Event(), []

    def train(_project, progress):
        began.set()
        waited.wait(60)
        left_meanwhile.append(photos_left(project, model))
        return {}

    threading.Thread(target=Job(project, "train").run, args=(train,)).start()
    began.wait()
    watcher = Watcher(lambda _, message: "training" in message and waited.set())
    assert predict_survey(project, progress=watcher)["photos"] == 2
    assert waited.is_set()
    assert left_meanwhile == [2]


def test_the_survey_turns_to_a_model_that_becomes_active(project, model):
    add_photos(project, 3)
    newer = add_hollow_model(project, "newer")
    watcher = Watcher(lambda done, _: activate(project, newer.id) if done else None)
    assert predict_survey(project, progress=watcher)["model"] == "newer"
    assert photos_left(project, newer) == 0


def test_the_latest_wish_is_served_first_and_an_unreadable_one_is_passed_over(
    project, model, monkeypatch
):
    photos = add_photos(project, 5)
    Path(photos[2].path).unlink()
    monkeypatch.setattr(lookahead, "ensure_job", lambda *_: None)
    lookahead.predict_first(project, [1, 2])
    lookahead.predict_first(project, [4, 3])
    seen = []

    def note(done, _):
        with project.reading() as db:
            seen.append(predicted_ids(db, model.id, range(6)))
        return done

    lookahead.serve_wishes(project, progress=Watcher(note))
    assert seen == [[], [4], [4], [1, 4], [1, 2, 4]]


@pytest.mark.slow
def test_a_worker_that_cannot_load_its_model_says_why(project):
    photo = add_photo(project)
    model = add_hollow_model(project, "lost")
    activate(project, model.id)
    model.file(project.folder).unlink()
    wait_for(lambda: lookahead.predict_first(project, [photo.id]))
    assert "no model file" in lookahead.predict_first(project, [photo.id])


@pytest.mark.slow
def test_the_starter_serves_the_editor_and_a_command_at_once(project):
    first, *_ = add_photos(project, 3)
    assert lookahead.predict_first(project, [first.id]) is None
    wait_for(lambda: photos_left(project, active_model(project)) == 2)
    assert lineside(project.folder, "predict")["photos"] == 2
    assert job_state(project, lookahead.JOB).phase == "running"

    lookahead.predict_first(project, [add_photo(project).id])
    wait_for(lambda: photos_left(project, active_model(project)) == 0)
    assert not (project.cache / "graphs").exists(), "The starter's graph is shipped."
