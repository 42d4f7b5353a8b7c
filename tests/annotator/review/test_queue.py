import shutil
from contextlib import closing
from datetime import datetime

import pytest
from sqlalchemy import delete

from annotator.workflows.likeness import signatures_of
from annotator.workflows.review.catalogue_cache import FILE_NAME, catalogue_of, measure_some
from annotator.workflows.review.queue import Filter, queued_ids
from storage.models import set_threshold
from storage.predictions import store_predictions
from storage.project import Project
from storage.schema.photos import photos
from tests.factories import add_photo, add_photos
from tests.review_window import new_model, place

A, B, C = [10, 10, 50, 30], [100, 100, 160, 130], [200, 50, 260, 80]


def queue(window, **wanted):
    return [photo["id"] for photo in window.get("/queue", **wanted)["photos"]]


def wall(window, kind, **wanted):
    items = window.get("/wall", kind=kind, **wanted)["items"]
    return [(item["photo_id"], item["xyxy"]) for item in items]


@pytest.fixture
def model(project):
    add_photo(project, [A], name="Agreed.jpg")
    add_photo(project, [A], name="missed.jpg")
    add_photo(project, [A], name="unlabelled_100%.jpg", status="approved")
    add_photo(project, [A], names="nest", survey="Other")
    add_photo(project, name="Straße.jpg", status="new", survey="Other")
    add_photo(project, [A], name="unpredicted.jpg", survey="Other")
    return new_model(
        project,
        {
            1: [[*A, 1, 0.9]],
            2: [[*A, 1, 0.2]],
            3: [[*A, 1, 0.9], [*B, 1, 0.95]],
            4: [[*A, 1, 0.7]],
            5: [[*B, 1, 0.6], [*C, 2, 0.8]],
        },
    )


def test_filters(model, ann):
    assert queue(ann, survey=2) == [4, 5, 6]
    assert queue(ann, status=["approved", "unfinished"]) == [3, 5]
    assert queue(ann, class_id=2) == [4, 5]
    assert queue(ann, class_id=7) == []
    assert queue(ann, verdict="miss") == [2]
    assert queue(ann, verdict="false_alarm") == [3]
    assert queue(ann, verdict="wrong_class") == [4]
    assert queue(ann, verdict="proposal") == [5]
    assert queue(ann, name="AGREED") == [1]
    assert queue(ann, name="STRASSE") == [5]
    assert queue(ann, name="%") == [3]
    assert queue(ann, survey=2, status="done", class_id=1) == [6]
    assert queue(ann, offset=4, limit=1) == [5]


def test_it_follows_edits_predictions_thresholds_classes_and_photos(project, model, ann):
    assert queue(ann, verdict="miss") == [2]
    ann.edit(place("add", 1, C))
    assert queue(ann, verdict="miss") == [1, 2]
    with project.writing() as db:
        store_predictions(db, model.id, {6: []})
    assert queue(ann, verdict="miss") == [1, 2, 6]
    with project.writing() as db:
        set_threshold(db, model.id, 0.1)
    assert queue(ann, verdict="miss") == [1, 6]
    with project.writing() as db:
        db.execute(delete(photos).where(photos.c.id == 1))
    added = add_photo(project, [A]).id
    with project.writing() as db:
        store_predictions(db, model.id, {added: []})
    assert queue(ann, verdict="miss") == [added, 6]
    ann.client.post("/api/classes/1", json={"ignored": True})
    assert queue(ann, verdict="miss") == [4]
    new_model(project, {})
    assert queue(ann, verdict="miss") == []


def test_a_large_project_is_measured_over_several_requests(model, ann, monkeypatch):
    with monkeypatch.context() as hurried:
        hurried.setattr("annotator.workflows.review.queue.PATIENCE_SECONDS", 0)
        hurried.setattr("annotator.workflows.review.catalogue.PHOTOS_AT_ONCE", 1)
        assert ann.get("/queue", verdict="miss")["pending"] == 5
        # A bulk change must not stop at the photos measured so far.
        sent = ann.send("/queue/status", status="returned", filter={"verdict": "miss"})
    assert sent["photo_ids"] == [2]


def test_photos_measured_ahead_leave_a_filter_nothing_to_do(project, model, ann, monkeypatch):
    monkeypatch.setattr("annotator.workflows.review.queue.PATIENCE_SECONDS", 0)
    monkeypatch.setattr("annotator.workflows.review.catalogue_cache.SLICE_PHOTOS", 2)
    assert [measure_some(project) for _ in range(3)] == [4, 2, 0]
    page = ann.get("/queue", verdict="miss")
    assert (page["pending"], page["total"]) == (0, 1)


def test_a_restart_takes_up_the_cached_catalogue_unless_the_database_went_back(
    project, model, ann, monkeypatch, tmp_path
):
    monkeypatch.setattr("annotator.workflows.review.catalogue_cache.SAVE_AFTER_PHOTOS", 1)

    def misses_after_restart(folder):
        with closing(Project(folder)) as reopened:
            with catalogue_of(reopened) as (catalogue, _):
                unmeasured = catalogue.ids[catalogue.stale].tolist()
            return queued_ids(reopened, Filter(verdict="miss")), unmeasured

    earlier = shutil.copytree(project.folder, tmp_path / "earlier")
    ann.edit(place("add", 1, C))
    assert queue(ann, verdict="miss") == [1, 2]
    shutil.copytree(project.cache, earlier / "cache", dirs_exist_ok=True)
    ann.edit(place("add", 3, C))
    assert misses_after_restart(project.folder) == ([1, 2, 3], [3])
    assert misses_after_restart(earlier) == ([2], [1, 2, 3, 4, 5, 6])
    (project.cache / FILE_NAME).write_bytes(b"PK cut off")
    assert misses_after_restart(project.folder) == ([1, 2, 3], [1, 2, 3, 4, 5, 6])


def test_capture_order_goes_by_time_with_the_demo_last(project, ann):
    add_photo(project, survey="Demo", demo=True)
    for minute in (5, 1, 3):
        add_photo(project, taken_at=datetime(2026, 5, 1, 9, minute))
    assert queue(ann) == [3, 4, 2, 1]


def test_neighbours_outlast_the_photo_leaving_the_filter(project, ann):
    add_photos(project, 5, status="new")
    ann.open(3)
    around = {"photo_id": 3, "status": "new"}
    both_sides = {"previous": [2, 1], "next": [4, 5]}
    assert ann.get("/queue/neighbours", **around) == both_sides | {"position": 2, "total": 5}
    ann.mark("done")
    assert ann.get("/queue/neighbours", **around) == both_sides | {"position": None, "total": 4}


def test_probable_label_errors_come_first_and_stay_put_while_they_are_mended(model, ann):
    assert queue(ann, order="disagreement") == [3, 4, 2, 1, 6]
    ann.edit(place("accept", 3, B))
    assert queue(ann, order="disagreement") == [3, 4, 2, 1, 6]
    assert queue(ann, order="disagreement", resort=True) == [4, 2, 1, 3, 6]


def test_uncertain_photos_are_worth_labelling_but_their_near_copies_are_not(project, ann):
    scenes = [(1, "new"), (2, "new"), (2, "new"), (3, "new"), (4, "done"), (4, "new")]
    added = [
        add_photo(project, seed=seed, status=status, size_wh=(320 + number, 256))
        for number, (seed, status) in enumerate(scenes)
    ]
    signatures_of(project, added)
    scores = [0.99, 0.5, 0.55, 0.7, 0.9, 0.6]
    new_model(project, {number: [[*A, 1, score]] for number, score in enumerate(scores, 1)})
    assert queue(ann, order="worth") == [2, 4, 1, 3, 6]


def test_without_labels_it_offers_twenty_varied_photos(project, ann):
    for number in range(40):
        # The drone hovers over one scene for the first half of the flight.
        add_photo(project, seed=max(number, 20), status="new", size_wh=(64 + number, 64))
    assert ann.get("/queue")["starters"]
    while ann.get("/queue", order="varied")["pending"]:
        pass
    assert sorted(queue(ann, order="varied")) == [1, *range(22, 41)]
    ann.edit(place("add", 1, A))
    assert not ann.get("/queue")["starters"]


def test_the_wall_orders_each_kind_by_score(model, ann):
    assert wall(ann, "proposal") == [(5, C), (5, B)]
    assert wall(ann, "proposal", class_id=1) == [(5, B)]
    assert wall(ann, "false_alarm") == [(3, B)]
    assert wall(ann, "miss") == [(2, A)]
    assert wall(ann, "box", survey=1) == [(2, A), (1, A), (3, A)]
    ann.edit(place("reject", 3, B), place("accept", 5, C, 2))
    assert wall(ann, "false_alarm") == []
    assert wall(ann, "proposal") == [(5, B)]


@pytest.mark.parametrize("class_id", [1, 2])
def test_the_wall_s_first_page_is_the_head_of_the_whole(project, ann, class_id):
    add_photos(project, 8, status="new", labelled=False)
    ann.client.post("/api/classes", json={"name": "nest"})
    scored = {n: [[*A, 1, 0.6 + n / 100], [*B, 2, 0.9 - n / 100]] for n in range(1, 9)}
    new_model(project, scored)
    expected = [(8, A), (7, A)] if class_id == 1 else [(1, B), (2, B)]
    assert wall(ann, "proposal", class_id=class_id, limit=2) == expected
    assert ann.get("/wall", kind="proposal", limit=2)["total"] == 16
