import pytest

from annotator.ui.insight import class_plot, size_plot
from annotator.workflows import insight
from annotator.workflows.models import activate
from tests.factories import add_photo, add_photos
from tests.stand_ins import add_hollow_model


def test_the_census_counts_the_boxes_of_done_photos(project):
    xyxy = [[0, 0, 32, 16], [50, 50, 82, 66], [100, 100, 260, 228]]
    add_photo(project, xyxy, names=["insulator", "insulator", "<a href='x'>"])
    add_photos(project, 1, status="started")
    census = insight.take_census(project)
    assert (census.photos, census.sampled) == (1, False)
    assert census.relative_areas.tolist() == [0.00625, 0.00625, 0.25]
    sizes, classes = size_plot(census).data[0], class_plot(census).data[0]
    assert (sizes.y, sizes.hovertext) == ((2, 1), ("0.46% to 0.68%", "22% to 32%"))
    assert (classes.x, classes.y) == ((2, 1), ("insulator", "&lt;a href='x'&gt;"))


def test_a_large_project_is_sampled_and_says_so(project, monkeypatch):
    monkeypatch.setattr(insight, "CENSUS_PHOTOS", 3)
    add_photos(project, 9)
    census = insight.take_census(project)
    assert (census.photos, census.sampled, census.class_counts) == (3, True, {"insulator": 9})


def test_a_model_that_misses_distant_boxes_is_shown_to(project):
    near, distant, cut_off = [100, 100, 200, 140], [40, 220, 54, 228], [260, 20, 320, 50]
    photo = add_photo(project, [near, distant, cut_off])
    model = add_hollow_model(project, "short-sighted", {photo: [[*near, 0.9], [*cut_off, 0.8]]})
    activate(project, model.id)
    rows = {row["name"]: row for row in insight.score_scenes(project)["rows"]}
    assert rows["All"]["map50"] == pytest.approx(2 / 3, abs=0.01)
    assert (rows["Distant"]["boxes"], rows["Distant"]["map50"]) == (1, 0)
    assert (rows["Truncated"]["boxes"], rows["Truncated"]["map50"]) == (1, 1)
    assert "Dense" not in rows
