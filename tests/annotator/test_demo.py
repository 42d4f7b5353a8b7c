from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.demo.insulators import Look, draw_insulator, draw_random_insulator
from annotator.demo.scene import render_scene
from annotator.demo.survey import SEEDS
from annotator.jobs.progress import Progress
from annotator.workflows.demo import add_demo
from annotator.workflows.truth import done_photos, truths_of
from detector.boxes import iou
from storage.photos.records import list_photos
from tests.factories import add_photo

SMALL_WH = (480, 360)


def marked(picture):
    """The box of whatever is clearly not the blank picture's magenta."""
    x, y, width, height = cv2.boundingRect((picture[..., 0::2].min(axis=2) < 250).view(np.uint8))
    return x, y, x + width, y + height


def blank():
    return np.full((200, 240, 3), (255, 0, 255), np.uint8)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 999), st.floats(-40, 280), st.floats(-40, 240), st.floats(16, 160))
def test_the_box_is_that_of_the_pixels_drawn(seed, x, y, length):
    picture = blank()
    xyxy = draw_random_insulator(picture, (x, y), length, np.random.default_rng(seed))
    if xyxy is None:
        assert (picture == blank()).all()
    else:
        assert xyxy == pytest.approx(marked(picture), abs=2)


def test_a_broken_shed_shows_in_its_place_only():
    sound = Look.random(np.random.default_rng(0), slenderness=4)
    pictures = blank(), blank()
    for picture, look in zip(pictures, (sound, replace(sound, broken_at=0.5)), strict=True):
        draw_insulator(picture, look, np.array([[20, 100], [220, 100]]), 0.2, np.array([0, 0, -1]))
    _, columns = np.nonzero(cv2.absdiff(*pictures).max(axis=2) > 60)
    assert len(columns) > 50
    assert 80 < columns.min() < columns.max() < 160


@pytest.mark.slow
def test_a_seed_gives_one_view_at_any_size():
    (small, small_boxes), (_, large_boxes) = (render_scene(3, (n, n * 3 // 4)) for n in (800, 2400))
    assert np.array_equal(small, render_scene(3, (800, 600))[0])
    assert 8 <= len(small_boxes) == len(large_boxes) <= 16
    assert iou(3 * small_boxes.xyxy, large_boxes.xyxy).diagonal().min() > 0.75


@pytest.mark.slow
def test_the_demo_is_a_flight_to_retrain_on_and_is_added_once(project):
    added = add_demo(project, size_wh=SMALL_WH)
    with project.reading() as db:
        photos, done = list_photos(db), done_photos(db)
        first = truths_of(db, [photos[0].id])[photos[0].id]
    assert (added["photos"], added["problems"]) == (len(photos), [])
    assert 6 <= len(done) < len(photos)
    pixels, boxes = render_scene(SEEDS[0], SMALL_WH)
    assert np.array_equal(first.boxes.xyxy, boxes.xyxy)
    assert cv2.absdiff(photos[0].pixels(project.folder), pixels).mean() < 8
    for column in ("taken_at", "longitude"):
        values = [getattr(photo, column) for photo in photos]
        assert values == sorted(set(values))

    assert add_demo(project, size_wh=SMALL_WH)["photos"] == 0
    real = add_photo(project, [[10, 10, 60, 30]])
    with project.reading() as db:
        assert done_photos(db) == [real]


@pytest.mark.slow
def test_a_stopped_demo_leaves_nothing(project):
    class StopsAfterOne(Progress):
        done = 0

        def update(self, done, total, message):
            self.done = done

        def stop_requested(self):
            return self.done > 0

    assert add_demo(project, size_wh=SMALL_WH, progress=StopsAfterOne())["photos"] == 0
    assert list(project.folder.rglob("*.jpg")) == []
