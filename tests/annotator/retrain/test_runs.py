import shutil
import statistics

import pytest
from sqlalchemy import update

from annotator.errors import WorkflowError
from annotator.jobs.progress import Progress
from annotator.workflows import study
from annotator.workflows.models import activate, add_model_file, card_of, resolve_model
from annotator.workflows.retrain import clock, preparation, training
from annotator.workflows.retrain.overview import caveats, overview
from annotator.workflows.retrain.runs import SCRATCH, Run, Settings, latest_run, load_run
from detector.errors import DetectorError
from detector.training.trainer import Trainer
from detector.weather import WeatherMix
from storage.classes import list_classes, rename_class
from storage.photos.records import list_photos
from storage.schema.labels import boxes
from tests.factories import add_photo, add_photos, scatter
from tests.fixtures.make import save_patterned_model

pytestmark = pytest.mark.slow

SIZE_WH = (96, 72)
QUICK = Settings(epochs=2, size="n", start=SCRATCH, device="cpu", weather=WeatherMix(share=0))


class During(Progress):
    """Acts once, when the run is that far along. A true result stops the run."""

    def __init__(self, schedule, act=lambda: True):
        self.schedule, self.act, self.stop = schedule, act, False

    def update(self, done, total, message):
        if self.act and message.startswith("Learning") and done >= self.schedule:
            self.stop, self.act = self.act() is True, None

    def stop_requested(self):
        return self.stop


@pytest.fixture
def project(project, tmp_path):
    save_patterned_model(file := tmp_path / "untrained.safetensors", "c5ls")
    activate(project, add_model_file(project, file).id)
    return project


@pytest.fixture
def labelled(project):
    add_photos(project, 9, size_wh=SIZE_WH)
    return project


def fingerprints(project, split):
    with project.reading() as db:
        return {photo.fingerprint for photo in list_photos(db) if photo.split == split}


def test_too_few_photos_are_refused_with_the_number_needed(project):
    add_photos(project, 4, size_wh=SIZE_WH)
    add_photos(project, 3, seed=10, size_wh=SIZE_WH, split="test")
    add_photos(project, 3, seed=20, size_wh=SIZE_WH, status="started")
    assert overview(project).shortfall == "Mark 2 more photos done to retrain"
    with pytest.raises(WorkflowError, match="Mark 2 more photos"):
        training.retrain(project, QUICK)
    assert latest_run(project) is None


def test_a_model_remembers_its_ancestors_photos_and_keeps_renamed_classes(labelled):
    first = training.retrain(labelled, QUICK)
    seen = fingerprints(labelled, "train")
    assert card_of(labelled, resolve_model(labelled, first["name"])).seen <= seen

    later = add_photo(
        labelled, scatter(50, size_wh=SIZE_WH), size_wh=SIZE_WH, names="damper", split="train"
    )
    with labelled.writing() as db:
        rename_class(db, list_classes(db)[0].id, "string")
    second = training.retrain(labelled, QUICK.model_copy(update={"start": first["name"]}))
    card = card_of(labelled, resolve_model(labelled, second["name"]))
    assert card.classes == ("string", "damper")
    assert later.fingerprint in card.seen and card.seen.isdisjoint(fingerprints(labelled, "val"))
    assert "Scores on under 30 boxes are provisional." in caveats(latest_run(labelled))


def test_a_stopped_run_gives_a_model_and_resumes_on_its_own_snapshot(labelled):
    settings = QUICK.model_copy(update={"epochs": 6})
    stopped = training.retrain(labelled, settings, progress=During(0.4))
    before = latest_run(labelled)
    assert before.phase == "stopped" and 0.4 <= before.schedule < 1
    assert resolve_model(labelled, stopped["name"]).path and overview(labelled).resumable

    with labelled.writing() as db:
        db.execute(update(boxes).values(deleted=True))
    training.resume(labelled)
    after = latest_run(labelled)
    assert (after.folder, after.phase) == (before.folder, "done")
    assert after.points[: len(before.points)] == before.points
    assert 6 <= after.points[-1].epochs < 8 and after.points[-1].losses["box"] > 0
    with pytest.raises(WorkflowError, match="no unfinished run"):
        training.resume(labelled)


def test_the_cache_may_be_deleted_during_a_run(project):
    add_photos(project, 40, size_wh=SIZE_WH)
    deleting = During(0, lambda: shutil.rmtree(project.cache))
    training.retrain(project, QUICK.model_copy(update={"epochs": 1}), progress=deleting)
    assert deleting.act is None and latest_run(project).phase == "done"


def test_a_failed_run_keeps_its_cause_and_the_active_model(labelled, monkeypatch):
    def fail(*_):
        raise DetectorError("The device fell off the bus.")

    monkeypatch.setattr(Trainer, "step", fail)
    with pytest.raises(DetectorError):
        training.retrain(labelled, QUICK)
    run = latest_run(labelled)
    assert (run.phase, run.cause) == ("failed", "The device fell off the bus.")
    assert resolve_model(labelled).name == "untrained"


def test_the_budget_covers_start_up_and_scoring(monkeypatch):
    monkeypatch.setattr(clock.time, "time", lambda: 1000)
    monkeypatch.setattr(clock.time, "monotonic", lambda: 5)
    run = Run(folder="runs/0001", settings=Settings(minutes=10))
    assert clock.Clock(run, began=980).learning_seconds(0, kept_back=30) == 550
    assert clock.Clock(run, began=980).learning_seconds(0, kept_back=900) == 240
    run.seconds = 300
    assert clock.Clock(run, began=990).learning_seconds(0.5, kept_back=30) == 260


def test_a_vast_project_gives_what_the_budget_can_use_and_new_photos_first(project, monkeypatch):
    monkeypatch.setattr(clock, "_PHOTOS_A_MINUTE", 4)
    monkeypatch.setattr(clock, "_SCORING_SHARE", 0)
    monkeypatch.setattr(preparation, "_FEWEST_SCORED_BOXES", 1)
    add_photos(project, 8, size_wh=SIZE_WH, split="train")
    add_photos(project, 6, seed=20, size_wh=SIZE_WH, split="val")
    brief = QUICK.model_copy(update={"epochs": None, "minutes": 0.01})

    first = training.retrain(project, brief)
    run = latest_run(project)
    assert (run.training_photos, first["photos"], run.photos_unread) == (4, 1, 9)
    assert (run.plan.validation_photos, run.plan.validation_boxes) == (1, first["boxes"])
    second = training.retrain(project, brief.model_copy(update={"start": first["name"]}))
    seen = card_of(project, resolve_model(project, second["name"])).seen
    assert seen == fingerprints(project, "train")


def test_a_study_resumes_without_repeating_a_run(labelled, monkeypatch):
    variants = {name: study.STUDIES["heads"][name] for name in ("cut P5", "cut P4, P5")}
    monkeypatch.setitem(study.STUDIES, "heads", variants)
    part = study.run_study(labelled, "heads", QUICK, seeds=1)
    done = {file: file.read_bytes() for file in labelled.folder.glob("studies/*/run.json")}
    whole = study.run_study(labelled, "heads", QUICK, seeds=2)

    assert len(done) == 2 and all(file.read_bytes() == kept for file, kept in done.items())
    assert [row["seeds"] for row in part["rows"] + whole["rows"]] == [1, 1, 2, 2]
    runs = [
        load_run(labelled, f"studies/{each.name}") for each in labelled.folder.glob("studies/*")
    ]
    scores = [run.outcome["map50"] for run in runs if run.plan.architecture.heads == (3,)]
    wide, narrow = whole["rows"]
    assert narrow["map50_sd"] == pytest.approx(statistics.stdev(scores))
    assert wide["parameters"] > narrow["parameters"] and wide["gflops"] > narrow["gflops"]
    assert latest_run(labelled) is None
