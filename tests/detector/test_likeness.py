import cv2
import numpy as np

from detector.likeness import NEAR_COPY, distances, most_varied, near_copies, repeats, signature
from tests.factories import scene


def test_size_exposure_and_a_small_shift_leave_a_near_copy():
    original = scene(size_wh=(1600, 1200), seed=1)
    copies = [cv2.resize(original, (200, 150)), original // 2 + 60, original[:, 30:]]
    others = [scene(seed=seed) for seed in range(2, 30)]
    apart = distances(signature(original), np.array([signature(each) for each in copies + others]))
    assert (apart[0] < NEAR_COPY).tolist() == [True] * 3 + [False] * 28


def test_repeats_and_variety_tell_scenes_from_their_copies():
    seeds = np.array([1, 1, 2, 1, 3, 2])
    signatures = np.array([signature(scene(seed=seed)) for seed in seeds])
    assert np.flatnonzero(~repeats(signatures)).tolist() == [0, 2, 4]
    assert sorted(seeds[most_varied(signatures, 3)]) == [1, 2, 3]


def test_near_copies_are_found_across_blocks():
    signatures = np.random.default_rng(0).integers(-99, 99, (1300, 64), np.int8)
    signatures[[7, 600, 1299]] = signatures[5] + 3, signatures[511] - 2, signatures[511]
    assert sorted(near_copies(signatures)) == [(5, 7), (511, 600), (511, 1299), (600, 1299)]


def test_a_blank_or_tiny_picture_is_like_no_other():
    signatures = np.array([signature(np.full((1, 1, 3), 200, np.uint8)), signature(scene())])
    assert distances(signatures[0], signatures).tolist() == [[1, 1]]
