"""Pair predictions with boxes by COCO's rule. The editor's verdicts and all scores start here."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from detector.boxes import Boxes, Truth, as_xyxy
from detector.overlaps import Overlaps, find_overlaps

MATCH_IOU = 0.5
LOOSE_IOU = 0.1
UNPAIRED = -1


class Verdict(StrEnum):
    MATCH = "match"
    LOOSE = "loose"
    WRONG_CLASS = "wrong_class"
    MISS = "miss"
    FALSE_ALARM = "false_alarm"
    # In an ignore region, of a class that nobody looked for, or under the threshold.
    IGNORED = "ignored"


@dataclass(frozen=True)
class Verdicts:
    """A `Verdict` for each prediction and each box, and the index of its partner or `UNPAIRED`.

    A prediction's verdict depends on surer predictions only, so a slider can cut the list
    anywhere. A box takes the best verdict (match, wrong class, loose) of those that point at it.
    """

    of_predictions: np.ndarray
    of_boxes: np.ndarray
    box_of_prediction: np.ndarray
    prediction_of_box: np.ndarray


def judge(predictions: Boxes, truth: Truth, threshold: float = 0.0) -> Verdicts:
    """The verdicts of one photo, counting predictions that score at least `threshold`."""
    return Matching([predictions], [truth]).verdicts(threshold)


class Matching:
    """The predictions and boxes of any number of photos, each joined in the order given.

    A box that is an accepted prediction is only known to be about right. With
    `forgive_accepted`, whatever matches it at `MATCH_IOU` matches it at any IoU.
    """

    def __init__(
        self,
        predictions: Sequence[Boxes],
        truths: Sequence[Truth],
        *,
        forgive_accepted: bool = False,
    ) -> None:
        self.photos = len(truths)
        self.predictions = Boxes.joined(list(predictions))
        self.boxes = Boxes.joined([truth.boxes for truth in truths])
        self.prediction_photos = self._photo_numbers([len(found) for found in predictions])
        self.box_photos = self._photo_numbers([len(truth.boxes) for truth in truths])
        self._cover = self._ignored_share(truths)
        self._accepted = np.zeros(len(self.boxes), bool)
        if forgive_accepted:
            starts = np.searchsorted(self.box_photos, range(self.photos))
            for start, truth in zip(starts, truths, strict=True):
                self._accepted[start + np.array(truth.accepted, int)] = True

        pairs = find_overlaps(
            self.predictions.xyxy, self.boxes.xyxy, self.prediction_photos, self.box_photos
        )
        # The surest prediction chooses first, and takes the box it overlaps most.
        pairs = pairs[
            np.lexsort((-pairs.b, -pairs.iou, pairs.a, -self.predictions.scores[pairs.a]))
        ]
        same_class = self.predictions.classes[pairs.a] == self.boxes.classes[pairs.b]
        self._same_class, self._other_class = pairs[same_class], pairs[~same_class]

    def matches(self, iou: float, preferred: np.ndarray | None = None) -> np.ndarray:
        """Each prediction's box or `UNPAIRED`. Boxes not `preferred` go to those left over."""
        pairs = self._same_class
        pairs = pairs[pairs.iou >= np.where(self._accepted[pairs.b], MATCH_IOU, iou)]
        box_of = np.full(len(self.predictions), UNPAIRED)
        first = np.ones(len(pairs.b), bool) if preferred is None else preferred[pairs.b]
        _pair_up(box_of, pairs[first])
        _pair_up(box_of, pairs[~first])
        return box_of

    def excused(self, iou: float) -> np.ndarray:
        """Which predictions are no fault if they match nothing."""
        return self._cover >= iou

    def verdicts(self, threshold: float = 0.0) -> Verdicts:
        scores = self.predictions.scores
        box_of = np.where(scores >= threshold, self.matches(MATCH_IOU), UNPAIRED)
        blamed = (scores >= threshold) & ~self.excused(MATCH_IOU)
        of_predictions = _all(Verdict.IGNORED, len(box_of))
        of_predictions[blamed] = Verdict.FALSE_ALARM
        rounds = [(Verdict.MATCH, np.flatnonzero(box_of != UNPAIRED))]
        for verdict, pairs, iou in (
            (Verdict.WRONG_CLASS, self._other_class, MATCH_IOU),
            (Verdict.LOOSE, self._same_class, LOOSE_IOU),
        ):
            held_by = np.full(len(self.boxes), -1.0)
            np.maximum.at(held_by, box_of[box_of != UNPAIRED], scores[box_of != UNPAIRED])
            surer = scores[pairs.a] > held_by[pairs.b]
            rounds.append(
                (verdict, _pair_up(box_of, pairs[(pairs.iou >= iou) & blamed[pairs.a] & surer]))
            )

        of_boxes = _all(Verdict.MISS, len(self.boxes))
        prediction_of = np.full(len(self.boxes), UNPAIRED)
        for verdict, paired in reversed(rounds):
            of_predictions[paired] = of_boxes[box_of[paired]] = verdict
            prediction_of[box_of[paired]] = paired
        return Verdicts(of_predictions, of_boxes, box_of, prediction_of)

    def _photo_numbers(self, counts: list[int]) -> np.ndarray:
        return np.repeat(np.arange(self.photos), np.array(counts, int))

    def _ignored_share(self, truths: Sequence[Truth]) -> np.ndarray:
        """How much of each prediction lies where nobody has said what is right."""
        regions = np.concatenate([as_xyxy(), *(truth.ignored_xyxy for truth in truths)])
        region_photos = self._photo_numbers([len(truth.ignored_xyxy) for truth in truths])
        pairs = find_overlaps(self.predictions.xyxy, regions, self.prediction_photos, region_photos)
        share = np.zeros(len(self.predictions))
        np.maximum.at(share, pairs.a, pairs.covered)
        for class_id in set().union(*(truth.unlabelled_classes for truth in truths)):
            unlabelled = np.array([class_id in truth.unlabelled_classes for truth in truths])
            share[unlabelled[self.prediction_photos] & (self.predictions.classes == class_id)] = 1
        return share


def _pair_up(box_of: np.ndarray, pairs: Overlaps) -> np.ndarray:
    """Give each free prediction, in order, a box of its own. Returns those that got one."""
    taken: set[int] = set()
    pairs = pairs[box_of[pairs.a] == UNPAIRED]
    chosen: dict[int, int] = {}
    for prediction, box in zip(pairs.a.tolist(), pairs.b.tolist(), strict=True):
        if prediction not in chosen and box not in taken:
            chosen[prediction] = box
            taken.add(box)
    paired = np.array(list(chosen), int)
    box_of[paired] = list(chosen.values())
    return paired


def _all(verdict: Verdict, count: int) -> np.ndarray:
    return np.array([verdict], object).repeat(count)
