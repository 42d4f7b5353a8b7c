import pytest

from annotator.workflows.truth import truths_of
from tests.review_window import Window, new_model, place

A, B, C = [10, 10, 50, 30], [100, 100, 160, 130], [200, 50, 260, 80]


@pytest.fixture
def box(photo, ann, bob):
    box_id = ann.place("add", A)
    bob.open(photo)
    return box_id


def test_corners_are_stored_exactly_in_order_and_on_the_photo(photo, ann):
    ann.place("add", [50.123456789012, 30, 10.1, 10])
    ann.place("add", [300, -5, 400, 20])
    assert ann.corners == [[10.1, 10, 50.123456789012, 30], [300, 0, 320, 20]]
    assert (ann.state["status"], ann.state["reviewer"]) == ("started", "Ann")


@pytest.mark.parametrize(
    "fault",
    [
        {"xyxy": [5, 5, 5, 9]},
        {"xyxy": [400, 5, 500, 9]},
        {"xyxy": [1, 2, 3, "inf"]},
        {"class_id": 9},
        {"photo_id": 9},
        {"id": 2**53},
        {"op": "move"},
        {"op": "paint"},
    ],
)
def test_a_bad_op_stops_its_whole_edit(photo, ann, fault):
    ann.edit(place("add", photo, A), place("add", photo, B) | fault, expect=(400, 422))
    assert ann.open(photo)["boxes"] == ann.get(f"/photos/{photo}/history") == []


def test_an_id_that_is_taken_is_refused(photo, box, ann):
    ann.edit(place("add", photo, B) | {"id": box}, expect=(400,))
    assert ann.open(photo) and ann.corners == [A]


def test_an_edit_queued_for_another_project_is_refused(photo, ann):
    reply = ann.edit(place("add", photo, A), fingerprint="other", expect=(400,))
    assert "another project" in reply["detail"]


def test_a_retry_is_answered_alike_and_not_applied_again(photo, box, ann):
    first = ann.move(box, B, key="same")
    ann.move(box, C)
    assert ann.move(box, B, key="same")["edit_id"] == first["edit_id"]
    assert ann.corners == [C]


def test_a_window_can_queue_edits_of_a_box_that_it_has_just_made(photo, ann):
    drawn = place("add", photo, A)
    ann.edit(drawn, base=0)
    ann.move(drawn["id"], B, base=0)
    ann.move(drawn["id"], C, base=0)
    assert ann.corners == [C]


def test_edits_of_different_boxes_merge(box, ann, bob):
    ann.move(box, B)
    bob.place("add", C)
    assert bob.corners == [B, C]


def test_on_the_same_box_the_later_is_told_and_can_still_have_its_way(photo, box, ann, bob):
    ann.move(box, B)
    reply = bob.edit({"op": "move", "id": box, "xyxy": C}, place("add", photo, A), expect=(409,))
    assert reply["refused"] == 1 and reply["detail"].startswith("Ann changed this box")
    assert bob.corners == [A, B]
    assert bob.get(f"/photos/{photo}/history")[0]["refused"] == 1
    bob.send(f"/edits/{reply['edit_id']}/insist")
    assert bob.corners == [A, C]


def test_two_windows_of_one_person_conflict_too(photo, box, ann, client):
    other = Window(client, "Ann")
    other.open(photo)
    ann.move(box, B)
    other.move(box, C, expect=(409,))


def test_moving_a_box_that_another_has_deleted_is_told_and_can_bring_it_back(box, ann, bob):
    ann.edit({"op": "delete", "id": box})
    reply = bob.move(box, C, expect=(409,))
    bob.send(f"/edits/{reply['edit_id']}/insist")
    assert bob.corners == [C]


def test_giving_the_same_answer_twice_is_no_conflict_and_no_double(photo, box, ann, bob):
    for window in (ann, bob):
        window.edit({"op": "delete", "id": box}, place("accept", photo, B))
    assert bob.corners == [B]


def test_editing_an_approved_photo_reopens_it(box, ann, bob):
    bob.mark("approved")
    ann.move(box, B)
    assert ann.state["status"] == "done"


def test_nobody_approves_boxes_that_they_have_not_seen(box, ann, bob):
    ann.move(box, B)
    bob.mark("approved", expect=(409,))
    assert bob.state["status"] == "started"
    bob.mark("approved")
    assert (bob.state["status"], bob.state["reviewer"]) == ("approved", "Bob")


def test_a_returned_photo_keeps_its_note_until_it_is_done_again(photo, box, ann, bob):
    bob.mark("returned", note="Second mast")
    ann.move(box, B)
    assert (ann.state["status"], ann.state["note"]) == ("returned", "Second mast")
    ann.mark("done")
    assert ann.state["note"] == ""
    history = ann.get(f"/photos/{photo}/history")
    assert [(entry["author"], entry["action"], entry["note"]) for entry in history] == [
        ("Ann", "marked the photo done", ""),
        ("Ann", "moved a box", ""),
        ("Bob", "returned the photo", "Second mast"),
        ("Ann", "drew a box", ""),
    ]


def test_a_box_counts_as_accepted_until_somebody_moves_it(project, photo, ann):
    def accepted():
        with project.reading() as db:
            return truths_of(db, [photo])[photo].accepted

    box = ann.place("accept", A)
    assert accepted() == (0,)
    ann.move(box, B)
    assert accepted() == ()
    ann.edit({"op": "replace", "id": box, "xyxy": A, "class_id": 1})
    assert accepted() == (0,)


def test_done_covers_a_later_class_only_when_it_is_marked_done_again(photo, ann):
    ann.mark("done")
    ann.client.post("/api/classes", json={"name": "nest"})
    ann.mark("approved")
    assert ann.state["unlabelled_classes"] == [2]
    ann.mark("done")
    assert ann.state["unlabelled_classes"] == []


def test_predictions_queued_edits_and_undo_follow_a_merge(project, photo, ann):
    ann.client.post("/api/classes", json={"name": "isolator"})
    new_model(project, {photo: [[*A, 2, 0.9]]})
    box = ann.place("add", A, class_id=2)
    ann.edit({"op": "reclass", "id": box, "class_id": 1})
    assert len(ann.client.post("/api/classes/2/merge", json={"into": 1}).json()) == 1
    ann.send("/undo")
    ann.place("add", B, class_id=2)
    assert [each["class_id"] for each in ann.state["boxes"]] == [1, 1]
    assert ann.state["predictions"][0]["verdict"] == "match"
