import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.workflows.findings.flightmap import View, lay_out_map
from annotator.workflows.findings.overview import fly_over
from storage.coverage import Flight, Shot
from tests.factories import add_photos


def shots_at(*positions):
    shots = [Shot(i, 1, f"{i}.jpg", None, *each, "new") for i, each in enumerate(positions)]
    return [Flight(1, shots, 0)]


def test_north_is_up_and_metres_are_alike_both_ways():
    # At 60 degrees north, a degree of longitude is half as long as one of latitude: 55.6 km.
    flight = lay_out_map(shots_at((60, 10), (60.001, 10), (60, 10.002)), [])
    corner, north, east = sorted(flight.marks, key=lambda mark: mark.shot.id)
    for pixels in (corner.y - north.y, east.x - corner.x):
        assert pixels * flight.view.metres_per_pixel == pytest.approx(111.2, abs=0.2)


def test_a_flight_over_the_date_line_is_one_piece():
    flight = lay_out_map(shots_at((-17, 179.9995), (-17, -179.9995)), [])
    assert flight.view.metres_per_pixel < 1


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.floats(-90, 90), st.floats(-180, 180)), min_size=1, max_size=20))
def test_every_located_photo_is_on_the_fitted_map(positions):
    flight = lay_out_map(shots_at(*positions, (None, None)), [])
    assert sum(mark.photos for mark in flight.marks) == len(positions)
    assert math.isfinite(flight.scale_metres)


def test_zooming_in_parts_photos_that_shared_a_mark():
    shots = shots_at((50, 8), (50.00002, 8), (50.1, 8.1))
    assert len(lay_out_map(shots, []).marks) == 2
    near = lay_out_map(shots, [], view=View(50, 8, 0.05))
    assert {mark.shot.id for mark in near.marks} == {0, 1}


def test_a_shared_mark_shows_the_worst_open_finding(project, inspector):
    hovering = add_photos(project, 4, latitude=50.0, longitude=8.0)
    (unlocated,) = add_photos(project, 1)
    for photo, severity, state in zip(hovering, (1, 2, 3), ("open", "open", "fixed"), strict=False):
        inspector.flag(inspector.boxes_of(photo)[0], severity=severity, state=state)
    flyover = fly_over(project, None)
    flight = lay_out_map(flyover.flights, flyover.alerts)
    (mark,), (label,) = flight.marks, flight.labels
    assert (mark.kind, mark.shot.id, mark.photos, label.text) == (
        "medium",
        hovering[1].id,
        4,
        "#2 #1",
    )
    assert lay_out_map(flyover.flights, flyover.alerts, "status").marks[0].kind == "done"
    assert [shot.id for shot in flyover.unlocated] == [unlocated.id]


def test_progress_follows_edits_and_imports(project, inspector):
    def progress():
        (flight,) = fly_over(project, None).flights
        return len(flight.shots), flight.reviewed, flight.approved, flight.insulators

    box = inspector.boxes_of(add_photos(project, 2, status="new")[0])[0]
    assert progress() == (2, 0, 0, 6)
    inspector.edit({"op": "delete", "id": box})
    inspector.mark("approved")
    assert progress() == (2, 1, 1, 5)
    add_photos(project, 1)
    assert progress() == (3, 2, 1, 8)
