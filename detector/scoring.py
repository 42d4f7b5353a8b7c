"""Scores of whole photos in original pixels, as COCO defines them, with no cap on detections."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from detector.boxes import Boxes, Truth, areas
from detector.matching import UNPAIRED, Matching, Verdict

IOUS = np.linspace(0.5, 0.95, 10)
RECALLS = np.linspace(0, 1, 101)
# COCO's bands, by the square root of a box's area in pixels.
SIZES = {"small": (0, 32), "medium": (32, 96), "large": (96, np.inf)}
ANY_SIZE = (0, np.inf)
# A score on fewer boxes than this is provisional.
ENOUGH_BOXES = 30
# Where no prediction is right, none can say which threshold is best.
DEFAULT_THRESHOLD = 0.25


@dataclass(frozen=True)
class Figures:
    """Precision, recall and F1 are at IoU 0.5 and the threshold, with classes pooled."""

    boxes: int
    map50: float
    map50_95: float
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Curve:
    """Precision and recall at each of the falling `thresholds`."""

    thresholds: np.ndarray
    precision: np.ndarray
    recall: np.ndarray

    def at(self, threshold: float) -> tuple[float, float]:
        """Precision and recall of the predictions that score at least `threshold`."""
        last = np.count_nonzero(self.thresholds >= threshold) - 1
        return (float(self.precision[last]), float(self.recall[last])) if last >= 0 else (0.0, 0.0)

    def best_threshold(self) -> float:
        """The middle of the range of thresholds that gives the highest F1."""
        if not self.recall.any():
            return DEFAULT_THRESHOLD
        best = int(f1(self.precision, self.recall).argmax())
        return float(np.append(self.thresholds, 0)[best : best + 2].mean())

    def thinned(self, points: int = 200) -> "Curve":
        """Few enough points to store or draw."""
        count = len(self.thresholds)
        kept = np.linspace(0, count - 1, min(points, count)).round().astype(int)
        return Curve(self.thresholds[kept], self.precision[kept], self.recall[kept])


def f1(precision: np.ndarray | float, recall: np.ndarray | float) -> np.ndarray:
    return 2 * precision * recall / np.maximum(precision + recall, 1e-12)


class Ranking:
    """Predictions from the surest down, each right, wrong or neither at each of `IOUS`."""

    def __init__(self, matching: Matching, size: tuple[float, float] = ANY_SIZE) -> None:
        order = np.argsort(-matching.predictions.scores, kind="stable")
        counted = _is_sized(matching.boxes, size)
        blamed = _is_sized(matching.predictions, size)
        box_of = np.array([matching.matches(iou, preferred=counted) for iou in IOUS])
        excused = np.array([matching.excused(iou) for iou in IOUS])
        self._right = np.append(counted, False)[box_of][:, order]
        self._wrong = ((box_of == UNPAIRED) & blamed & ~excused)[:, order]
        self._predictions = matching.predictions[order]
        self._prediction_photos = matching.prediction_photos[order]
        self._box_classes = matching.boxes.classes[counted]
        self._box_photos = matching.box_photos[counted]
        self.photos = matching.photos
        self.classes: list[int] = np.unique(self._box_classes).tolist()

    def average_precision(self, class_id: int, repeats: np.ndarray) -> np.ndarray | None:
        """AP at each of `IOUS`, counting each photo `repeats` times. None without a box."""
        boxes = repeats[self._box_photos[self._box_classes == class_id]].sum()
        if not boxes:
            return None
        mine = self._predictions.classes == class_id
        weights = repeats[self._prediction_photos[mine]]
        result = np.zeros(len(IOUS))
        for level, (right, wrong) in enumerate(zip(self._right, self._wrong, strict=True)):
            hits = np.flatnonzero(right[mine] & (weights > 0))
            found = weights[hits].cumsum()
            precision = found / (found + (wrong[mine] * weights).cumsum()[hits])
            envelope = np.maximum.accumulate(np.append(precision, 0)[::-1])[::-1]
            result[level] = envelope[np.searchsorted(found / boxes, RECALLS)].mean()
        return result

    def mean_average_precision(self, classes: list[int], repeats: np.ndarray) -> np.ndarray:
        """The mean, at each of `IOUS`, over those of `classes` that have a box."""
        each = [self.average_precision(class_id, repeats) for class_id in classes]
        return np.mean([ap for ap in each if ap is not None] or [np.zeros(len(IOUS))], axis=0)

    def curve(self, class_id: int | None = None) -> Curve:
        counts = self._right[0] | self._wrong[0]
        if class_id is not None:
            counts &= self._predictions.classes == class_id
        scores, found = self._predictions.scores[counts], self._right[0, counts].cumsum()
        # A threshold cannot part predictions that score the same.
        ends = np.flatnonzero(np.diff(scores, append=-1))
        recall = found[ends] / max(self._count(class_id), 1)
        return Curve(scores[ends], found[ends] / (ends + 1), recall)

    def figures(self, threshold: float, class_id: int | None = None) -> Figures:
        classes = self.classes if class_id is None else [class_id]
        ap = self.mean_average_precision(classes, np.ones(self.photos, int))
        precision, recall = self.curve(class_id).at(threshold)
        balance = float(f1(precision, recall))
        return Figures(
            self._count(class_id), float(ap[0]), float(ap.mean()), precision, recall, balance
        )

    def _count(self, class_id: int | None) -> int:
        classes = self._box_classes
        return len(classes if class_id is None else classes[classes == class_id])


@dataclass(frozen=True)
class Scores(Figures):
    """The figures over all boxes. The breakdowns are worked out when first asked for."""

    threshold: float
    curve: Curve
    matching: Matching
    ranking: Ranking

    @property
    def provisional(self) -> bool:
        return self.boxes < ENOUGH_BOXES

    @cached_property
    def by_class(self) -> dict[int, Figures]:
        return {each: self.ranking.figures(self.threshold, each) for each in self.ranking.classes}

    @cached_property
    def by_size(self) -> dict[str, Figures]:
        return {
            name: Ranking(self.matching, size).figures(self.threshold)
            for name, size in SIZES.items()
            if _is_sized(self.matching.boxes, size).any()
        }

    @cached_property
    def confusion(self) -> Counter[tuple[int | None, int | None]]:
        """Counts by (true class, predicted class). None is the background."""
        verdicts = self.matching.verdicts(self.threshold)
        true, predicted = self.matching.boxes.classes, self.matching.predictions.classes
        found = np.isin(verdicts.of_boxes, [Verdict.MATCH, Verdict.WRONG_CLASS])
        stray = verdicts.of_predictions != Verdict.IGNORED
        stray[verdicts.prediction_of_box[found]] = False
        taken_for = predicted[verdicts.prediction_of_box[found]]
        return Counter(
            [
                *zip(true[found].tolist(), taken_for.tolist(), strict=True),
                *((missed, None) for missed in true[~found].tolist()),
                *((None, invented) for invented in predicted[stray].tolist()),
            ]
        )


def score(
    predictions: Sequence[Boxes], truths: Sequence[Truth], threshold: float | None = None
) -> Scores:
    """Score one `Boxes` per photo. With no `threshold`, the one with the best F1 is chosen."""
    matching = Matching(predictions, truths)
    ranking = Ranking(matching)
    curve = ranking.curve()
    if threshold is None:
        threshold = curve.best_threshold()
    figures = vars(ranking.figures(threshold))
    return Scores(**figures, threshold=threshold, curve=curve, matching=matching, ranking=ranking)


def _is_sized(boxes: Boxes, size: tuple[float, float]) -> np.ndarray:
    area = areas(boxes.xyxy)
    return (size[0] ** 2 <= area) & (area <= size[1] ** 2)
