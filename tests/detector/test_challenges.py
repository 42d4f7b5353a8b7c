import cv2
import numpy as np

from detector import challenges
from detector.boxes import Boxes, Truth, as_xyxy
from detector.scoring import score

SIZE_WH = (8000, 6000)


def test_distant_is_under_a_quarter_percent_of_the_photo():
    xyxy = as_xyxy([[0, 0, 400, 299], [0, 0, 400, 301]])
    assert challenges.is_distant(xyxy, SIZE_WH).tolist() == [True, False]


def test_truncated_is_at_any_edge():
    xyxy = [
        [3, 50, 90, 90],
        [50, 0, 90, 90],
        [50, 50, 7995, 90],
        [50, 50, 90, 6000],
        [50, 50, 90, 90],
    ]
    assert challenges.is_truncated(as_xyxy(xyxy), SIZE_WH).tolist() == [True] * 4 + [False]


def test_three_close_together_are_dense_and_a_pair_is_not():
    three = [[0, y, 100, y + 20] for y in (0, 30, 60)]
    pair = [[900, y, 1000, y + 20] for y in (0, 40)]
    assert challenges.is_dense(as_xyxy(three + pair)).tolist() == [True] * 3 + [False] * 2
    assert challenges.is_dense(as_xyxy()).tolist() == []


def test_dusk_and_shake_in_either_direction_are_recognised():
    sharp = (
        np.random.default_rng(0).integers(40, 220, (48, 48, 3), np.uint8).repeat(2, 0).repeat(2, 1)
    )
    assert not challenges.is_dim_or_blurred(sharp)
    for spoilt in (sharp // 3, cv2.blur(sharp, (11, 1)), cv2.blur(sharp, (1, 11))):
        assert challenges.is_dim_or_blurred(spoilt)


def test_finding_a_box_outside_the_challenge_is_neither_right_nor_wrong():
    chosen, other = [0, 0, 10, 10], [50, 50, 60, 60]
    truth = challenges.only(Truth(Boxes.of([chosen, other])), np.array([True, False]))
    assert score([Boxes.of([other, chosen], scores=[0.9, 0.8])], [truth]).map50 == 1
    assert score([Boxes.of([other])], [truth]).map50 == 0
