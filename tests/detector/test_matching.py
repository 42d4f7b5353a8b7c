import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from detector.boxes import Boxes, Truth, as_xyxy, covered, iou
from detector.matching import UNPAIRED, Matching, Verdict, judge
from detector.overlaps import find_overlaps

BOX = [0, 0, 100, 100]


@pytest.mark.parametrize(
    ("xyxy", "class_id", "of_prediction", "of_box"),
    [
        ([0, 0, 100, 50], 1, Verdict.MATCH, Verdict.MATCH),
        ([0, 0, 100, 49], 1, Verdict.LOOSE, Verdict.LOOSE),
        ([0, 0, 100, 90], 2, Verdict.WRONG_CLASS, Verdict.WRONG_CLASS),
        ([0, 0, 100, 49], 2, Verdict.FALSE_ALARM, Verdict.MISS),
        ([95, 0, 195, 100], 1, Verdict.FALSE_ALARM, Verdict.MISS),
        ([510, 510, 520, 520], 1, Verdict.IGNORED, Verdict.MISS),
        ([200, 200, 300, 300], 3, Verdict.IGNORED, Verdict.MISS),
    ],
)
def test_verdicts(xyxy, class_id, of_prediction, of_box):
    truth = Truth(Boxes.of([BOX], 1), as_xyxy([500, 500, 900, 900]), frozenset({3}))
    verdicts = judge(Boxes.of([xyxy], class_id, 0.9), truth)
    assert verdicts.of_predictions[0] is of_prediction
    assert verdicts.of_boxes[0] is of_box


def test_the_surer_of_two_predictions_takes_the_box():
    verdicts = judge(Boxes.of([BOX, [0, 0, 100, 70]], 0, [0.5, 0.9]), Truth(Boxes.of([BOX])))
    assert verdicts.of_predictions.tolist() == [Verdict.FALSE_ALARM, Verdict.MATCH]
    assert verdicts.box_of_prediction.tolist() == [UNPAIRED, 0]
    assert verdicts.prediction_of_box.tolist() == [1]


def test_a_match_under_the_threshold_leaves_the_box_to_a_loose_prediction():
    found = Boxes.of([BOX, [0, 0, 100, 30]], 0, [0.2, 0.9])
    verdicts = judge(found, Truth(Boxes.of([BOX])), threshold=0.5)
    assert verdicts.of_predictions.tolist() == [Verdict.IGNORED, Verdict.LOOSE]


def test_cutting_the_verdicts_at_a_threshold_equals_judging_at_it():
    rng = np.random.default_rng(0)
    corners = rng.uniform(0, 150, (340, 2))
    boxes = Boxes.of(np.hstack([corners, corners + 30]), rng.integers(2, size=340), rng.random(340))
    found, truth = boxes[:300], Truth(boxes[300:])
    everything = judge(found, truth)
    assert len(set(everything.of_predictions)) == 4
    for threshold in (0.2, 0.6, 0.9):
        shown, cut = found.scores >= threshold, judge(found, truth, threshold)
        assert (cut.of_predictions == everything.of_predictions)[shown].all()
        assert (cut.box_of_prediction == everything.box_of_prediction)[shown].all()


def test_a_prediction_never_matches_a_box_of_another_photo():
    matching = Matching([Boxes.of([BOX]), Boxes.of()], [Truth(Boxes.of()), Truth(Boxes.of([BOX]))])
    assert matching.matches(0.5).tolist() == [UNPAIRED]


spans = st.tuples(st.integers(-20, 20), st.integers(-20, 20)).map(sorted)
grouped = st.lists(st.tuples(spans, spans, st.integers(0, 2)), max_size=12)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(grouped, grouped)
def test_the_sweep_finds_what_comparing_all_pairs_finds(first, second):
    a, b = (
        Boxes.of([[x[0], y[0], x[1], y[1]] for x, y, _ in rows], [group for *_, group in rows])
        for rows in (first, second)
    )
    pairs = find_overlaps(a.xyxy, b.xyxy, a.classes, b.classes)
    for measured, measure in ((pairs.iou, iou), (pairs.covered, covered)):
        table = np.zeros((len(a), len(b)))
        np.add.at(table, (pairs.a, pairs.b), measured)
        assert table == pytest.approx(measure(a.xyxy, b.xyxy) * (a.classes[:, None] == b.classes))
