import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from detector.boxes import Boxes, Truth, areas, sides
from detector.scoring import score

NO_CAP = 100_000


def random_xyxy(rng, count, largest=200):
    corner = rng.uniform(0, 600, (count, 2))
    size = np.exp(rng.uniform(np.log(8), np.log(largest), (count, 1))) * rng.uniform(0.7, 1, 2)
    return np.hstack([corner, corner + size])


def random_photo(rng, count):
    boxes = Boxes.of(random_xyxy(rng, count), rng.choice([1, 2, 7], count))
    seen = boxes[rng.integers(count, size=2 * count)] if count else boxes
    xyxy = seen.xyxy + rng.normal(0, 0.07, seen.xyxy.shape) * np.tile(sides(seen.xyxy), 2)
    classes = np.where(rng.random(len(seen)) < 0.1, 2, seen.classes)
    # Rounded, so that scores tie.
    near = Boxes.of(xyxy, classes, rng.uniform(0.2, 1, len(seen)).round(2))
    stray = Boxes.of(random_xyxy(rng, 9), rng.choice([1, 2, 9], 9), rng.random(9).round(2))
    return Boxes.joined([near, stray]), Truth(boxes, random_xyxy(rng, rng.integers(3), 500))


def coco_rows(photo, boxes, **extra):
    xywh = np.hstack([boxes.xyxy[:, :2], sides(boxes.xyxy)]).tolist()
    return [
        {"image_id": photo, "bbox": bbox, "area": area, "category_id": int(c), "score": s, **extra}
        for bbox, area, c, s in zip(
            xywh, areas(boxes.xyxy), boxes.classes, boxes.scores, strict=True
        )
    ]


def coco_precision(predictions, truths):
    """pycocotools' table, by IoU, recall, class and size; NaN where there is no box."""
    rows = []
    for photo, truth in enumerate(truths):
        rows += coco_rows(photo, truth.boxes, iscrowd=0)
        for class_id in (1, 2, 7, 9):
            rows += coco_rows(photo, Boxes.of(truth.ignored_xyxy, class_id), iscrowd=1)
    labels = COCO()
    labels.dataset = {
        "images": [{"id": photo} for photo in range(len(truths))],
        "categories": [{"id": class_id} for class_id in (1, 2, 7, 9)],
        "annotations": [{**row, "id": number} for number, row in enumerate(rows, 1)],
    }
    labels.createIndex()
    found = [row for photo, boxes in enumerate(predictions) for row in coco_rows(photo, boxes)]
    evaluation = COCOeval(labels, labels.loadRes(found), "bbox")
    evaluation.params.maxDets = [NO_CAP]
    evaluation.evaluate()
    evaluation.accumulate()
    table = evaluation.eval["precision"][..., 0]
    return np.where(table < 0, np.nan, table)


@pytest.mark.parametrize("seed", range(4))
def test_every_figure_agrees_with_pycocotools(seed):
    rng = np.random.default_rng(seed)
    photos = [random_photo(rng, count) for count in (0, 1, 5, 20, 40, 200)]
    predictions, truths = zip(*photos, strict=True)
    expected = coco_precision(predictions, truths)

    scores = score(predictions, truths)

    tables = [(scores, expected[..., 0])]
    tables += [(scores.by_class[c], expected[:, :, i, 0]) for i, c in enumerate((1, 2, 7))]
    tables += [(size, expected[..., i]) for i, size in enumerate(scores.by_size.values(), 1)]
    assert len(tables) == 7
    for figures, table in tables:
        assert figures.map50 == pytest.approx(np.nanmean(table[0]), abs=1e-6)
        assert figures.map50_95 == pytest.approx(np.nanmean(table), abs=1e-6)


def row_of_boxes(places, classes=0, scores=1.0):
    return Boxes.of([[20 * place, 0, 20 * place + 10, 10] for place in places], classes, scores)


def test_the_threshold_falls_between_the_last_good_prediction_and_the_noise():
    found = row_of_boxes([0, 1, 8, 2, 9, 7], scores=[0.9, 0.8, 0.7, 0.6, 0.2, 0.1])
    scores = score([found], [Truth(row_of_boxes(range(4)))])
    assert scores.threshold == pytest.approx(0.4)
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx((0.75, 0.75, 0.75))
    assert scores.curve.at(0.8) == (1, 0.5)
    assert scores.curve.at(0.95) == (0, 0)


def test_the_confusion_matrix_counts_every_box_and_prediction_once():
    truth = Truth(row_of_boxes([0, 1, 2], [1, 1, 2]))
    found = row_of_boxes([0, 1, 5, 2], [1, 2, 2, 2], [0.9, 0.9, 0.9, 0.1])
    confusion = score([found], [truth], threshold=0.5).confusion
    assert confusion == {(1, 1): 1, (1, 2): 1, (2, None): 1, (None, 2): 1}


@pytest.mark.parametrize(("count", "provisional"), [(29, True), (30, False)])
def test_few_boxes_make_a_score_provisional(count, provisional):
    boxes = row_of_boxes(range(count))
    scores = score([boxes], [Truth(boxes)])
    assert (scores.map50_95, scores.provisional) == (1, provisional)


@pytest.mark.parametrize(
    ("predictions", "truths"),
    [
        ([], []),
        ([Boxes.of()], [Truth(row_of_boxes([0]))]),
        ([row_of_boxes([0])], [Truth(Boxes.of())]),
    ],
)
def test_nothing_right_scores_zero(predictions, truths):
    scores = score(predictions, truths)
    assert (scores.map50, scores.map50_95, scores.f1) == (0, 0, 0)
    assert scores.confusion.total() == len(truths)
