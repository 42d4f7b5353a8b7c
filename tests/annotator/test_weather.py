import numpy as np
import pytest

from annotator.errors import WorkflowError
from annotator.ui.previews import heading
from annotator.ui.scoreboard import score_table
from annotator.workflows.models import activate
from annotator.workflows.weather import save_mix, saved_mix, scores
from annotator.workflows.weather.lookout import detect_in_previews
from annotator.workflows.weather.previews import PREVIEW_WH, open_view
from detector.inference.detector import Detector
from detector.weather import WeatherMix
from tests.factories import add_photo, add_photos
from tests.stand_ins import NATIVE, BarFinder, add_hollow_model


@pytest.fixture
def bar_finder(monkeypatch):
    detector = Detector(BarFinder(), NATIVE, [1])
    monkeypatch.setattr(scores, "open_detector", lambda *_: detector)


def test_the_mix_is_the_papers_until_another_is_saved(project):
    assert saved_mix(project) == WeatherMix()
    save_mix(project, WeatherMix(share=0.1, snow=0))
    assert saved_mix(project) == WeatherMix(share=0.1, snow=0)


def test_places_hold_every_box_at_the_working_scale(project):
    # Boxes of 176 px are four times the size that training aims for.
    xyxy = [[0, 0, 352, 88], [200, 300, 552, 388], [2800, 2200, 3152, 2288]]
    photo = add_photo(project, xyxy, size_wh=(3200, 2400), orientation=6)
    view = open_view(project, photo.id)
    assert view.reduction == 4
    assert [len(place.truth.boxes) for place in view.places] == [2, 1]
    for place in view.places:
        assert place.pixels.shape[1::-1] == PREVIEW_WH
        bright = place.pixels[..., 0] > 200
        for x1, y1, x2, y2 in place.truth.boxes.xyxy.astype(int):
            assert bright[y1:y2, x1:x2].mean() > 0.95
        assert bright.sum() == pytest.approx(88 * 22 * len(place.truth.boxes), rel=0.05)
    assert view.moved_on().moved_on().place is view.place


def test_held_out_photos_have_no_say_in_the_previews_scale(project):
    photo = add_photo(project, [[0, 0, 352, 88]], size_wh=(3200, 2400), split="train")
    for split in ("val", "test"):
        add_photo(project, [[0, 0, 88, 22]], size_wh=(3200, 2400), split=split)
    assert open_view(project, photo.id).reduction == 4


def test_a_slider_changes_only_its_conditions_and_a_reroll_all(project):
    view = open_view(project, add_photos(project, 1)[0].id)
    before = view.previews(WeatherMix())

    def changed(after):
        return [name for name in before if not np.array_equal(before[name], after[name])]

    assert changed(view.previews(WeatherMix(rain=0.9))) == ["Rain", "Rain + fog"]
    assert changed(view.rerolled().previews(WeatherMix())) == WeatherMix().conditions


@pytest.mark.parametrize(
    ("passes", "widths"), [((4, 8), [384, 192]), ((1, 8), [384, 192]), ((1, 2), [384])]
)
def test_a_preview_is_predicted_in_the_models_passes_but_never_enlarged(passes, widths):
    picture = np.zeros((320, 384, 3), np.uint8)
    picture[100:120, 40:120] = 255
    detector = Detector(runtime := BarFinder(), NATIVE)
    (found,) = detect_in_previews(detector, [picture], 4, passes)
    assert [shape[2] for shape in runtime.shapes] == widths
    np.testing.assert_allclose(found.xyxy, [[40, 100, 120, 120]])


def test_any_project_has_something_to_show_or_says_why_not(project):
    assert open_view(project) is None
    bare = add_photo(project, status="new", size_wh=(100, 60), name="a&b.jpg")
    lost = add_photo(project)
    lost.file(project.folder).unlink()
    assert lost.name in open_view(project, lost.id).problem
    view = open_view(project, lost.id + 1)
    assert (view.photo, len(view.places)) == (bare, 1)
    assert "a&amp;b.jpg" in heading(view, WeatherMix())


def test_each_condition_is_scored_on_readable_photos_new_to_the_model(project, bar_finder):
    trained_on, lost, *_ = add_photos(project, 5)
    add_photos(project, 1, status="started")
    activate(project, add_hollow_model(project, "a&b", seen=[trained_on]).id)
    lost.file(project.folder).unlink()
    result = scores.score_conditions(project, mix=WeatherMix(snow=0))
    rows = {row["name"]: row for row in result["rows"]}
    assert list(rows) == ["Original", "Rain", "Fog", "Rain + fog", "Weak light", "Motion blur"]
    assert {(row["photos"], row["boxes"]) for row in rows.values()} == {(3, 9)}
    assert (rows["Original"]["map50"], rows["Weak light"]["map50"]) == (1, 0)
    table = score_table(result, "Condition")
    assert all(text in table for text in ("a&amp;b", "-1.000", "Provisional", lost.name))


def test_a_model_that_has_seen_everything_gets_no_score(project, bar_finder):
    activate(project, add_hollow_model(project, "all", seen=add_photos(project, 2)).id)
    with pytest.raises(WorkflowError, match="not trained on"):
        scores.score_conditions(project, mix=WeatherMix())
