"""Windows, passes and streaming, with a stand-in for the network."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detector.boxes import Boxes, areas, as_xyxy
from detector.inference.detector import Detector, Source
from detector.inference.merge import merge_passes, suppress
from detector.inference.windows import CONTEXT, GRID, plan_windows
from detector.scale import WorkingScale
from tests.stand_ins import BarFinder


def source(xyxy, size_wh, key=None):
    pixels = np.zeros((*size_wh[::-1], 3), np.uint8)
    for x1, y1, x2, y2 in xyxy:
        pixels[y1:y2, x1:x2] = 255

    def read(reduction):
        wanted = np.ceil(np.divide(size_wh, reduction)).astype(int)
        return cv2.resize(pixels, wanted, interpolation=cv2.INTER_AREA)

    return Source(key, size_wh, read)


def detect(xyxy, size_wh, reductions=(1,), runtime=None):
    scale = WorkingScale(passes={max(size_wh): reductions})
    found = Detector(runtime or BarFinder(), scale).detect(size_wh, source(xyxy, size_wh).read)
    return sorted(found.xyxy.round().astype(int).tolist())


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 9000), st.integers(1, 9000), st.sampled_from([1024**2, 2304 * 1792]))
def test_cores_tile_the_picture_and_keep_their_context(width, height, most_pixels):
    windows = plan_windows((width, height), most_pixels)
    frames = as_xyxy([window.xyxy for window in windows])
    cores = as_xyxy([window.core_xyxy for window in windows])
    whole = np.array([0, 0, *(-(-side // GRID) * GRID for side in (width, height))])
    assert (areas(frames) <= most_pixels).all()
    assert not (frames % GRID).any()
    assert areas(cores).sum() == whole[2] * whole[3]
    assert ((np.abs(frames - cores) >= CONTEXT) | (cores == whole)).all()
    points = np.random.default_rng(0).random((200, 2)) * (width, height)
    assert (sum(window.owns(points) for window in windows) == 1).all()


def test_a_48_megapixel_photo_at_a_quarter_is_one_window():
    assert len(plan_windows((2000, 1500), 2304 * 1792)) == 1


def test_an_object_across_a_seam_is_one_box_wherever_it_lies():
    xyxy = [[x, 40 + x, x + 240, 70 + x] for x in range(0, 1500, 37)]
    runtime = BarFinder()
    assert detect(xyxy, (1800, 1700), runtime=runtime) == xyxy
    assert len(runtime.shapes) > 4


def test_neighbours_that_meet_at_a_seam_stay_two():
    seam = plan_windows((1500, 1000), 1024**2)[0].core_xyxy[2]
    xyxy = [[seam - 90, 100, seam, 140], [seam + 1, 100, seam + 90, 140]]
    assert detect(xyxy, (1500, 1000)) == xyxy


def test_no_cap_drops_boxes():
    xyxy = [[x, y, x + 8, y + 8] for x in range(0, 1120, 16) for y in range(0, 1152, 16)]
    assert len(xyxy) > 5000
    assert detect(xyxy, (1120, 1152)) == xyxy


def test_passes_agree_on_one_box_in_pixels_of_the_original():
    xyxy = [[400, 240, 640, 400]]
    assert detect(xyxy, (1600, 1200), reductions=(2, 4)) == xyxy


def test_agreeing_candidates_vote_and_a_neighbour_does_not():
    candidates = Boxes.of([[0, 0, 100, 50], [8, 0, 108, 50], [40, 0, 140, 50]], 0, [0.6, 0.2, 0.5])
    merged = merge_passes([candidates], [1])
    assert merged.xyxy == pytest.approx(as_xyxy([[2, 0, 102, 50], [40, 0, 140, 50]]))
    assert merged.scores.tolist() == [0.6, 0.5]


def test_each_pass_is_trusted_with_the_sizes_that_it_sees_best():
    whole, piece, defect = [0, 0, 3000, 400], [100, 0, 900, 400], [1000, 0, 1200, 400]
    small, roughly = [5000, 0, 5200, 80], [5000, 0, 5200, 120]
    fine = Boxes.of([piece, defect, small], [0, 1, 0], [0.9, 0.7, 0.6])
    merged = merge_passes([fine, Boxes.of([whole, roughly], 0, 0.8)], [4, 16])
    assert merged[merged.scores > 0.25].xyxy == pytest.approx(as_xyxy([whole, defect, small]))


def test_classes_are_suppressed_apart_however_wide_the_photo():
    boxes = Boxes.of([[7700, 7700, 7800, 7800], [20, 20, 120, 120], [20, 20, 120, 120]], [0, 1, 0])
    assert len(suppress(boxes)) == 3


def test_small_photos_share_a_batch_and_come_back_in_order():
    runtime = BarFinder(batch_pixels=4 * 128 * 96)
    places = {x: [[x, 10, x + 20, 30]] for x in range(0, 100, 10)}
    sources = [source(xyxy, (128, 96), key) for key, xyxy in places.items()]
    results = Detector(runtime, WorkingScale(passes={128: (1,)}), [7]).stream(sources)
    assert [
        (key, found.xyxy.round().tolist(), found.classes.tolist()) for key, found in results
    ] == [(key, xyxy, [7]) for key, xyxy in places.items()]
    assert sorted(shape[0] for shape in runtime.shapes) == [2, 4, 4]


def test_only_tolerated_failures_let_the_stream_go_on():
    def unreadable(_):
        raise OSError("gone")

    sources = [Source("bad", (64, 64), unreadable), source([[5, 5, 30, 30]], (64, 64), "good")]
    detector = Detector(BarFinder(batch_pixels=10**6), WorkingScale(passes={64: (1,)}))
    results = dict(detector.stream(sources, tolerated=(OSError,)))
    assert isinstance(results["bad"], OSError)
    assert len(results["good"]) == 1
    with pytest.raises(OSError, match="gone"):
        list(detector.stream(sources))


@pytest.mark.parametrize(
    ("trained", "size_wh", "reductions"),
    [
        ({1152: (3,)}, (864, 1152), (3,)),
        ({1152: (3,)}, (320, 256), (1,)),
        ({1152: (3,)}, (640, 512), (1, 2)),
        ({1152: (3,)}, (4000, 2250), (2, 8)),
        ({1152: (3,)}, (8500, 6500), (4, 16)),
        ({1152: (3,), 8000: (8,)}, (8500, 6500), (8,)),
        ({8000: (8,)}, (4000, 3000), (4, 8)),
        ({8000: (2,)}, (4000, 3000), (1, 8)),
    ],
)
def test_a_photo_from_another_camera_gets_a_close_and_a_whole_look(trained, size_wh, reductions):
    assert WorkingScale(passes=trained).reductions_for(size_wh) == reductions
