"""Models in and out of a project, and the truth that scores them."""

import pytest
from sqlalchemy import insert, update

from annotator.errors import WorkflowError
from annotator.workflows.model_export import export_model
from annotator.workflows.models import (
    active_model,
    add_model_file,
    move_threshold,
    resolve_model,
)
from annotator.workflows.truth import predictions_of, truths_of
from detector.card import read_card
from detector.errors import DetectorError
from storage.classes import add_class, ignore_class, list_classes, merge_classes, rename_class
from storage.models import (
    get_active,
    get_last_used,
    get_previous,
    list_models,
    remove_model,
    set_active,
    set_last_used,
)
from storage.predictions import store_predictions
from storage.project import Project
from storage.schema.labels import boxes, rejections, undecided
from tests.factories import add_photo, class_id, scatter
from tests.stand_ins import add_hollow_model, hollow_file


def test_the_starter_is_copied_in_and_finds_the_first_class_by_any_name(project):
    with project.writing() as db:
        rename_class(db, 1, "绝缘子")
    starter = active_model(project)
    assert (starter.name, starter.class_ids) == ("starter", (1,))
    assert starter.file(project.folder).is_relative_to(project.folder)
    assert resolve_model(project, "starter") == active_model(project) == starter


def test_the_starters_arrival_does_not_hide_what_was_last_predicted(project):
    model = add_hollow_model(project, "mine")
    with project.writing() as db:
        set_last_used(db, model.id)
    assert active_model(project).name == "starter"
    with project.reading() as db:
        assert get_last_used(db) == model


def test_removing_the_active_model_brings_back_the_one_before(project):
    first, second = (add_hollow_model(project, name) for name in ("first", "second"))
    with project.writing() as db:
        set_active(db, first.id)
        set_active(db, second.id)
        remove_model(db, second.id)
        assert (get_active(db), get_last_used(db), get_previous(db)) == (first, first, None)


def test_a_file_joins_once_and_namesakes_stay_apart(project, tmp_path):
    file = hollow_file(tmp_path / "best.safetensors", classes=("Bird nest", "INSULATOR"))
    first = resolve_model(project, str(file))
    assert first.class_ids == (2, 1)
    assert resolve_model(project, str(file)) == resolve_model(project, "best") == first
    assert resolve_model(project, str(hollow_file(file))).name == "best-2"
    with pytest.raises(WorkflowError, match="best, best-2"):
        resolve_model(project, "worst")


@pytest.mark.parametrize("kept", [0, 20, -1])
def test_a_cut_off_file_is_refused_and_leaves_nothing(project, tmp_path, kept):
    file = hollow_file(tmp_path / "cut.safetensors", classes=("other",))
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(DetectorError, match="not a Lineside model"):
        add_model_file(project, file)
    with project.reading() as db:
        assert (list_models(db), len(list_classes(db))) == ([], 1)


def test_an_export_carries_threshold_names_and_seen_photos_to_another_project(project, tmp_path):
    photo = add_photo(project)
    model = add_hollow_model(project, "mine", seen=[photo])
    move_threshold(project, model.id, 0.7)
    with project.writing() as db:
        rename_class(db, 1, "Isolator")
    out = tmp_path / "out" / "mine.safetensors"
    export_model(project, model="mine", out=out)

    other = Project(tmp_path / "other")
    arrived = add_model_file(other, out)
    other.close()
    card = read_card(arrived.file(other.folder))
    assert (arrived.threshold, card.classes, card.seen) == (0.7, ("Isolator",), {photo.fingerprint})
    with pytest.raises(WorkflowError, match="exists already"):
        export_model(project, model="mine", out=out)


def test_predictions_survive_a_merge_or_a_removal_that_happened_meanwhile(project):
    photo, empty = add_photo(project), add_photo(project)
    model = add_hollow_model(project, "mine", classes=("disc",))
    rows = [(0, 0, 9, 9, 2, 0.2), (5, 5, 9, 9, 2, 0.9)]
    with project.writing() as db:
        merge_classes(db, 2, 1)
        store_predictions(db, model.id, {photo.id: rows[:1]})
        store_predictions(db, model.id, {photo.id: rows, empty.id: [], 99: rows})
        found = predictions_of(db, model.id, [99, empty.id, photo.id])
    assert {key: each.scores.tolist() for key, each in found.items()} == {1: [0.9, 0.2], 2: []}
    assert found[photo.id].classes.tolist() == [1, 1]


def test_the_truth_of_a_photo(project):
    gone, drawn, accepted, dont_care = scatter(0, 4)
    names = ["insulator"] * 3 + ["DontCare"]
    photo = add_photo(project, [gone, drawn, accepted, dont_care], names=names)
    left_open, on_a_box, clear = (
        [400, 0, 410, 9],
        [*drawn[:2], drawn[0] + 5, drawn[3]],
        [500, 0, 510, 9],
    )
    with project.writing() as db:
        ignore_class(db, class_id(db, "DontCare"))
        later = add_class(db, "damper")
        db.execute(update(boxes).where(boxes.c.id == 1).values(deleted=True))
        db.execute(update(boxes).where(boxes.c.id == 3).values(origin="accepted"))
        for table, xyxy in ((undecided, left_open), (rejections, on_a_box), (rejections, clear)):
            corners = dict(zip(("x1", "y1", "x2", "y2"), xyxy, strict=True))
            db.execute(insert(table).values(photo_id=photo.id, class_id=1, revision=0, **corners))
        truth = truths_of(db, [photo.id])[photo.id]
        assert truth.unlabelled_classes == {later, class_id(db, "DontCare")}
    assert (truth.boxes.xyxy.tolist(), truth.accepted) == ([drawn, accepted], (1,))
    assert truth.ignored_xyxy.tolist() == [left_open, dont_care]
    assert truth.background_xyxy.tolist() == [clear]
