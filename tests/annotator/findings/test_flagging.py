import pytest

from annotator.errors import WorkflowError
from annotator.workflows.findings import overview
from annotator.workflows.findings.overview import Filter
from annotator.workflows.removing import remove_survey
from tests.factories import add_photos


@pytest.fixture
def photo(project):
    return add_photos(project, 1, status="approved")[0]


def numbers(project, **wanted):
    return [each.id for each in overview.findings_page(project, Filter(**wanted), 0).findings]


def test_a_flag_is_in_the_photos_history_and_undoes_like_a_box(inspector, photo):
    box = inspector.boxes_of(photo)[0]
    inspector.flag(box, defect="flashover", severity=3, note=" burnt ", place="12/4")
    (finding,) = inspector.on(photo)["findings"]
    said = [finding[key] for key in ("defect", "severity", "note", "place", "state", "author")]
    assert said == ["flashover", 3, "burnt", "12/4", "open", "inspector"]
    assert inspector.get(f"/photos/{photo.id}/history")[0]["action"] == "flagged a box: flashover"
    assert inspector.state["status"] == "approved"
    inspector.send("/undo")
    assert inspector.on(photo)["findings"] == []
    inspector.send("/redo")
    assert inspector.on(photo)["findings"] == [finding | {"revision": 3}]


def test_a_retry_flags_once_and_a_number_is_never_given_twice(project, inspector, client, photo):
    box = inspector.boxes_of(photo)[0]
    body = inspector.sign(box_ids=[box], details={"defect": "broken", "severity": 1})
    for _ in range(2):
        client.post("/api/findings", json=body).raise_for_status()
    assert numbers(project) == [1]
    inspector.send("/findings/1/delete")
    inspector.flag(box)
    assert numbers(project) == [2]


def test_a_finding_follows_its_box_and_outlives_it(project, inspector, photo):
    box = inspector.boxes_of(photo)[0]
    inspector.flag(box)
    inspector.move(box, [5, 6, 70, 80])
    inspector.edit({"op": "delete", "id": box})
    (sighting,) = inspector.get("/findings/1")["sightings"]
    assert (sighting["xyxy"], sighting["box_deleted"]) == ([5, 6, 70, 80], True)
    assert numbers(project) == [1]
    inspector.send("/undo")
    assert not inspector.get("/findings/1")["sightings"][0]["box_deleted"]


def test_undoing_or_restoring_boxes_takes_no_finding(project, inspector, colleague, photo):
    colleague.open(photo.id)
    drawn = colleague.place("add", [1, 1, 20, 20])
    inspector.flag(drawn)
    colleague.send("/undo")
    colleague.send(f"/photos/{photo.id}/restore", revision=0)
    assert inspector.seen_in(1) == [drawn]


def test_sightings_in_two_surveys_are_one_finding(project, inspector, photo):
    (later,) = add_photos(project, 1, survey="Autumn")
    first, second = inspector.boxes_of(photo)[0], inspector.boxes_of(later)[0]
    inspector.flag(first)
    inspector.send("/findings/1/link", box_ids=[second, second])
    inspector.send("/findings/1/link", box_ids=[second], expect=(400,))
    assert inspector.seen_in(1) == [first, second]
    assert numbers(project) == numbers(project, survey_id=later.survey_id) == [1]
    sightings = inspector.get("/findings/1")["sightings"]
    inspector.send("/findings/1/unlink", sighting_id=sightings[0]["id"])
    assert numbers(project, survey_id=photo.survey_id) == []
    inspector.send("/findings/1/unlink", sighting_id=sightings[1]["id"], expect=(400,))


def test_removing_a_survey_asks_first_and_spares_what_was_seen_elsewhere(project, inspector, photo):
    (later,) = add_photos(project, 1, survey="Autumn")
    (first, second, _), elsewhere = inspector.boxes_of(photo), inspector.boxes_of(later)[0]
    inspector.flag(first, elsewhere, one_insulator=True)
    inspector.flag(second)
    with pytest.raises(WorkflowError, match="2 findings"):
        remove_survey(project, photo.survey_id)
    remove_survey(project, photo.survey_id, force=True)
    assert (numbers(project), inspector.seen_in(1)) == ([1], [elsewhere])


def test_undoing_a_flag_spares_a_colleagues_sighting(inspector, colleague, photo):
    first, second, _ = inspector.boxes_of(photo)
    inspector.flag(first)
    colleague.send("/findings/1/link", box_ids=[second])
    inspector.send("/undo", expect=(409,))
    assert second in colleague.seen_in(1)


def test_several_boxes_are_a_finding_each_unless_they_are_one_insulator(inspector, photo):
    boxes = inspector.boxes_of(photo)
    inspector.flag(*boxes[:2])
    inspector.flag(*boxes, one_insulator=True)
    assert [inspector.seen_in(number) for number in (1, 2, 3)] == [boxes[:1], boxes[1:2], boxes]


def test_merging_keeps_what_both_said(project, inspector, photo):
    first, second, _ = inspector.boxes_of(photo)
    inspector.flag(first, severity=1, note="chip", state="fixed")
    inspector.flag(second, severity=3, note="split", defect="cracked", place="km 4")
    inspector.send("/findings/2/merge", into_id=1)
    kept = inspector.get("/findings/1")
    said = [kept[key] for key in ("severity", "note", "place", "state")]
    assert said == [3, "chip\nsplit\ncracked", "km 4", "open"]
    assert (numbers(project), inspector.seen_in(1)) == ([1], [first, second])
    inspector.send("/undo")
    assert [inspector.seen_in(1), inspector.seen_in(2)] == [[first], [second]]


def test_the_later_of_two_changes_is_told_and_can_insist(inspector, colleague, photo):
    inspector.flag(inspector.boxes_of(photo)[0])
    colleague.open(photo.id)
    inspector.revise(1, state="confirmed")
    refusal = colleague.revise(1, state="dismissed", expect=(409,))
    assert "inspector" in refusal["detail"]
    assert inspector.get("/findings/1")["state"] == "confirmed"
    colleague.send(f"/edits/{refusal['edit_id']}/insist")
    assert inspector.get("/findings/1")["state"] == "dismissed"


def test_sound_never_hides_a_finding(inspector, photo):
    first, second, third = inspector.boxes_of(photo)
    inspector.send("/sound", box_ids=[first])
    inspector.flag(first)
    inspector.send("/sound", box_ids=[first], expect=(400,))
    assert inspector.send("/sound", box_ids=[first, second])["action"] == "marked a box sound"
    assert inspector.on(photo)["sound"] == [second]
    inspector.send("/sound", box_ids=[second, third], sound=False)
    inspector.revise(1, state="dismissed")
    assert inspector.on(photo)["sound"] == [first]


@pytest.mark.parametrize("details", [{"defect": " "}, {"severity": 4}, {"state": "lost"}])
def test_bad_details_are_refused(project, inspector, photo, details):
    inspector.flag(inspector.boxes_of(photo)[0], expect=(422,), **details)
    inspector.flag(999, expect=(400,))
    assert numbers(project) == []


def test_editing_the_defect_types_changes_no_finding(project, inspector, client, photo):
    inspector.flag(inspector.boxes_of(photo)[0], defect="cracked")
    saved = client.post("/api/defect-types", json=[" bird  nest", "", "锈蚀", "bird nest"])
    assert saved.json() == ["bird nest", "锈蚀"]
    assert client.post("/api/defect-types", json=[" "]).status_code == 400
    assert overview.defects_to_filter_by(project) == ["bird nest", "锈蚀", "cracked"]


def test_the_table_filters_and_puts_the_urgent_first(project, inspector, photo):
    first, second, third = inspector.boxes_of(photo)
    inspector.flag(first, severity=1, note="50% gone")
    inspector.flag(second, severity=3, state="fixed", place="Опора 7")
    inspector.flag(third, severity=2, defect="cracked")
    assert numbers(project) == [3, 1, 2]
    assert numbers(project, states=("open",), severity=1) == numbers(project, text="%") == [1]
    assert numbers(project, defect="cracked") == numbers(project, text="#3") == [3]
    assert numbers(project, text="BROKEN опора") == [2]


def test_the_nearest_findings_are_offered_for_linking_first(project, inspector):
    flown = [
        add_photos(project, 1, latitude=latitude, longitude=latitude and 10.0)[0]
        for latitude in (50.1, None, 50.001, 50.0)
    ]
    for photo in flown[:3]:
        inspector.flag(inspector.boxes_of(photo)[0])
    offered = inspector.get(f"/photos/{flown[3].id}/nearby-findings")
    assert [finding["id"] for finding in offered] == [3, 1, 2]
