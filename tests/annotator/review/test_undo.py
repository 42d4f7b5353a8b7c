import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from storage.history import Edit, Signature
from storage.reviews import set_status
from storage.undo import reverse
from tests.factories import add_photo, add_photos
from tests.review_window import Window, place

A, B, C = [10, 10, 50, 30], [100, 100, 160, 130], [200, 50, 260, 80]


def labels(state):
    return [state[part] for part in ("boxes", "rejections", "status", "note", "reviewer")]


def edit_at_random(window, rng):
    x, y = rng.uniform(0, 280), rng.uniform(0, 200)
    xyxy = [x, y, x + 30, y + 20]
    ops = [place(op, window.state["id"], xyxy) for op in ("add", "accept", "reject")]
    status = rng.choice(["done", "returned", "started"])
    ops.append({"op": "status", "photo_id": window.state["id"], "status": status, "note": str(x)})
    for box in window.state["boxes"][:2]:
        ops += [{"op": "move", "id": box["id"], "xyxy": xyxy}, {"op": "delete", "id": box["id"]}]
    op = rng.choice(ops)
    return op, window.edit(op, expect=(200, 409))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_undo_redo_and_restore_revisit_every_state(photo, ann, seed):
    rng = random.Random(seed)
    states = [ann.state]
    states += [edit_at_random(ann, rng)[1]["state"] for _ in range(12)]
    for earlier in states[-2::-1]:
        assert labels(ann.send("/undo")["state"]) == labels(earlier)
    assert ann.send("/undo")["edit_id"] is None
    for later in states[1:]:
        assert labels(ann.send("/redo")["state"]) == labels(later)
    assert ann.send("/redo")["edit_id"] is None
    for any_state in rng.sample(states, len(states)):
        ann.send(f"/photos/{photo}/restore", revision=any_state["revision"])
        assert labels(ann.state) == labels(any_state)


def test_undo_works_in_a_new_window_and_takes_only_ones_own_edits(photo, ann, bob, client):
    ann.place("add", A)
    bob.place("add", B)
    reloaded = Window(client, "Ann")
    reloaded.open(photo)
    assert reloaded.send("/undo")["action"] == "undid: drew a box"
    assert reloaded.corners == [B]
    assert reloaded.state["status"] == "started"


def test_neither_undo_nor_redo_tramples_a_later_change(photo, ann, bob):
    box = ann.place("add", A)
    ann.move(box, B)
    ann.send("/undo")
    bob.open(photo)
    bob.move(box, C)
    ann.send("/redo", expect=(409,))
    for _ in range(2):
        assert ann.send("/undo", expect=(409,))["detail"].startswith("Bob changed")
    assert ann.corners == [C]


def test_an_undo_reopens_a_photo_that_was_approved_since(photo, ann, bob):
    ann.place("add", A)
    bob.open(photo)
    bob.mark("approved")
    ann.send("/undo")
    assert (ann.corners, ann.state["status"]) == ([], "done")


def test_an_undo_does_not_approve_what_another_has_drawn_since(photo, ann, bob):
    ann.mark("approved")
    ann.place("add", A)
    bob.place("add", B)
    ann.send("/undo")
    assert (ann.corners, ann.state["status"]) == ([B], "done")


def test_a_new_edit_ends_redo_and_a_retried_undo_goes_back_once(photo, ann):
    ann.place("add", A)
    ann.place("add", B)
    ann.send("/undo", key="same")
    ann.send("/undo", key="same")
    ann.place("add", C)
    assert ann.send("/redo")["edit_id"] is None
    assert ann.corners == [A, C]


def test_an_import_is_neither_undone_nor_redone_by_key(project, photo, ann):
    with project.writing() as db:
        imported = Edit(db, Signature("Ann"), "imported labels", undoable=False)
        set_status(imported, [photo], "done")
    assert ann.send("/undo")["edit_id"] is None
    with project.writing() as db:
        reverse(db, Signature("Ann"), imported.id)
    assert ann.send("/redo")["edit_id"] is None


def test_undo_can_keep_to_one_photo(project, photo, ann):
    other = add_photo(project).id
    ann.place("add", A)
    ann.edit(place("add", other, B))
    assert ann.send("/undo", only_this_photo=True)["photo_ids"] == [photo]
    assert ann.send("/redo", only_this_photo=True)["photo_ids"] == [photo]
    assert ann.send("/undo")["photo_ids"] == [other]


def test_a_bulk_change_is_one_undo_that_spares_photos_changed_since(project, ann, bob):
    add_photos(project, 3, status="started")
    assert ann.send("/queue/status", status="done", filter={})["action"] == "marked 3 photos done"
    bob.open(2)
    bob.mark("approved")
    assert ann.send("/undo", expect=(409,))["refused"] == 1
    statuses = [each["status"] for each in ann.get("/queue")["photos"]]
    assert statuses == ["started", "approved", "started"]


@pytest.mark.slow
def test_eight_reviewers_on_two_photos_lose_no_acknowledged_edit(project, client):
    photo_ids = [add_photo(project, status="new").id for _ in range(2)]

    def work(number):
        window, rng = Window(client, f"Reviewer {number}"), random.Random(number)
        window.open(photo_ids[number % 2])
        return [edit_at_random(window, rng) for _ in range(20)]

    with ThreadPoolExecutor(8) as pool:
        answered = [each for session in pool.map(work, range(8)) for each in session]
    assert any(reply["refused"] for _, reply in answered)

    # Doing the acknowledged edits one after another must give what is stored.
    expected = {}
    for op, reply in sorted(answered, key=lambda each: each[1]["edit_id"]):
        if not reply["refused"] and op["op"] in ("add", "accept", "move", "delete"):
            expected[op["id"]] = op.get("xyxy")
    auditor = Window(client, "Auditor")
    stored = {box["id"]: box["xyxy"] for each in photo_ids for box in auditor.open(each)["boxes"]}
    assert stored == {box_id: xyxy for box_id, xyxy in expected.items() if xyxy}
    history = [entry for each in photo_ids for entry in auditor.get(f"/photos/{each}/history")]
    told = {reply["edit_id"] for _, reply in answered if reply["refused"]}
    assert {entry["revision"] for entry in history if entry["refused"]} == told
