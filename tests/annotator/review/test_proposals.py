"""What reviewers' answers, and their silences, teach the model."""

import numpy as np
import pytest

from annotator.workflows.truth import predictions_of, truths_of
from detector.matching import judge
from tests.factories import add_photo, scatter
from tests.review_window import new_model

A, B, C = [10, 10, 50, 30], [100, 100, 160, 130], [200, 50, 260, 80]
NEAR_A = [14, 10, 54, 30]


@pytest.fixture
def truth(project, photo):
    def read():
        with project.reading() as db:
            return truths_of(db, [photo])[photo]

    return read


@pytest.fixture
def predict(project, photo, ann):
    def store(*scored):
        new_model(project, {photo: [[*xyxy, 1, score] for xyxy, score in scored]})
        ann.open(photo)

    return store


def proposals(window):
    return [each["xyxy"] for each in window.state["predictions"] if each["proposal"]]


def test_a_box_s_verdict_at_any_threshold_is_the_one_that_scoring_gives(project, ann):
    rng = np.random.default_rng(0)
    corners = scatter(0, 6)
    photo = add_photo(project, corners, names=["insulator", "nest"] * 3).id
    near = np.repeat(corners, 3, axis=0) + rng.normal(0, 12, (18, 2)).repeat(2, 0).reshape(18, 4)
    rows = np.c_[near, rng.integers(1, 3, 18), rng.uniform(0.1, 1, 18)]
    model = new_model(project, {photo: rows.tolist()})
    with project.reading() as db:
        found, truth = predictions_of(db, model.id, [photo])[photo], truths_of(db, [photo])[photo]
    boxes, seen = ann.open(photo)["boxes"], set()
    for threshold in np.linspace(0.1, 1, 19):
        shown = [
            next(
                (step["verdict"] for step in box["verdicts"] if step["score"] >= threshold), "miss"
            )
            for box in boxes
        ]
        assert shown == list(judge(found, truth, threshold).of_boxes)
        seen |= set(shown)
    assert seen == {"match", "loose", "wrong_class", "miss"}


@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize("status", ["done", "approved"])
def test_undecided_proposals_are_not_background(photo, ann, predict, truth, in_bulk, status):
    predict((A, 0.9), (B, 0.8), (C, 0.3))
    ann.place("accept", A)
    if in_bulk:
        ann.send("/queue/status", status=status, photo_ids=[photo])
    else:
        ann.mark(status)
    assert truth().ignored_xyxy.tolist() == [B]
    assert proposals(ann) == [B]
    ann.mark("done")
    assert truth().ignored_xyxy.tolist() == [B]


@pytest.mark.parametrize(("slider", "ignored"), [(0.95, [B]), (0.2, [B, C])])
def test_hiding_a_proposal_with_the_slider_does_not_decide_it(ann, predict, truth, slider, ignored):
    predict((B, 0.8), (C, 0.3))
    ann.mark("done", threshold=slider)
    assert truth().ignored_xyxy.tolist() == ignored


@pytest.mark.parametrize(
    ("op", "xyxy", "background"),
    [("accept", B, []), ("add", [105, 102, 158, 128], []), ("reject", B, [B])],
)
def test_a_later_answer_ends_the_ignore_region(ann, predict, truth, op, xyxy, background):
    predict((B, 0.8))
    ann.mark("done")
    ann.place(op, xyxy)
    assert (truth().ignored_xyxy.tolist(), truth().background_xyxy.tolist()) == ([], background)
    ann.send("/undo")
    assert truth().ignored_xyxy.tolist() == [B]


def test_a_photo_that_stays_done_through_an_undo_keeps_its_ignore_regions(
    photo, ann, bob, predict, truth
):
    predict((B, 0.8))
    ann.mark("done")
    bob.open(photo)
    bob.mark("approved")
    assert ann.send("/undo", expect=(409,))["detail"].startswith("Bob")
    assert (ann.state["status"], truth().ignored_xyxy.tolist()) == ("approved", [B])


def test_insisting_on_done_makes_no_background_either(photo, ann, bob, predict, truth):
    predict((B, 0.8))
    bob.open(photo)
    bob.mark("returned")
    refused = ann.mark("done", expect=(409,))
    ann.send(f"/edits/{refused['edit_id']}/insist")
    assert (ann.state["status"], truth().ignored_xyxy.tolist()) == ("done", [B])


def test_a_double_of_a_box_needs_no_decision(ann, predict, truth):
    predict((A, 0.9), (NEAR_A, 0.8))
    ann.place("accept", A)
    assert proposals(ann) == []
    ann.mark("done")
    assert truth().ignored_xyxy.tolist() == []


@pytest.mark.parametrize("neighbour", [[12, 12, 22, 28], [35, 10, 75, 30]])
@pytest.mark.parametrize("score", [0.7, 0.9])
def test_accepting_one_does_not_decide_its_neighbour(ann, predict, truth, neighbour, score):
    predict((A, 0.8), (neighbour, score))
    ann.place("accept", A)
    open_ones = [each for each in ann.state["predictions"] if each["proposal"]]
    assert [(each["xyxy"], each["box_id"]) for each in open_ones] == [(neighbour, None)]
    ann.mark("done")
    ann.place("add", C)
    assert truth().ignored_xyxy.tolist() == [neighbour]


def test_a_box_drawn_over_a_sloppy_proposal_answers_it(ann, predict, truth):
    predict(([10, 10, 110, 30], 0.9))
    ann.place("add", A)
    ann.mark("done")
    assert ann.state["predictions"][0]["verdict"] == "loose"
    assert truth().ignored_xyxy.tolist() == []


def test_a_rejection_holds_for_a_later_model_until_it_is_taken_back(ann, predict):
    predict((A, 0.9))
    rejection = ann.place("reject", A)
    predict((NEAR_A, 0.7), (B, 0.6))
    assert ann.state["predictions"][0]["rejection_id"] == rejection
    assert proposals(ann) == [B]
    ann.edit({"op": "unreject", "id": rejection})
    assert proposals(ann) == [NEAR_A, B]


def test_rejecting_a_double_spares_the_insulator_under_it(ann, predict, truth):
    predict((A, 0.9), (NEAR_A, 0.8))
    ann.place("reject", NEAR_A)
    assert proposals(ann) == [A]
    ann.place("accept", A)
    assert truth().background_xyxy.tolist() == []
    predict((A, 0.9))
    assert ann.state["predictions"][0]["rejection_id"] is None


def test_accepting_overrules_a_rejection(ann, predict):
    predict((A, 0.9))
    ann.place("reject", A)
    ann.place("accept", A)
    assert ann.state["rejections"] == []


def test_a_class_added_after_done_is_proposed_not_blamed(project, photo, ann):
    ann.open(photo)
    ann.mark("done")
    ann.client.post("/api/classes", json={"name": "nest"})
    new_model(project, {photo: [[*A, 1, 0.9], [*B, 2, 0.8]]})
    shown = [(each["verdict"], each["proposal"]) for each in ann.open(photo)["predictions"]]
    assert shown == [("false_alarm", False), ("ignored", True)]
