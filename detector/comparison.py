"""Is one model better than another on the same photos, and how sure is that?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from detector.boxes import Boxes, Truth
from detector.matching import LOOSE_IOU, Matching, Verdict
from detector.overlaps import find_overlaps
from detector.scoring import Ranking, Scores

RESAMPLES = 200
# Resampling fewer photos than this says nothing of the spread.
FEWEST_PHOTOS = 3

Spots = tuple[np.ndarray, np.ndarray]
"""Rectangles on several photos: the number of each one's photo, and its `xyxy`."""


@dataclass(frozen=True)
class Difference:
    """Both models' mAP50-95, with accepted boxes forgiven their tightness."""

    old: float
    new: float
    # Where 95% of the gains lie when the photos are drawn again at random.
    interval: tuple[float, float] | None

    @property
    def gain(self) -> float:
        return self.new - self.old

    def swapped(self) -> "Difference":
        interval = self.interval and (-self.interval[1], -self.interval[0])
        return Difference(self.new, self.old, interval)


def difference(old: Sequence[Boxes], new: Sequence[Boxes], truths: Sequence[Truth]) -> Difference:
    """A paired bootstrap over photos.

    The model whose prediction was accepted fits that box perfectly, and no other model can.
    Leaving such boxes out would be as unfair, since it keeps only what that model got wrong. So
    they count, for both models, as found or not found.
    """
    rankings = [Ranking(Matching(found, truths, forgive_accepted=True)) for found in (old, new)]

    def merits(repeats: np.ndarray) -> list[float]:
        return [
            float(each.mean_average_precision(each.classes, repeats).mean()) for each in rankings
        ]

    count = len(truths)
    old_merit, new_merit = merits(np.ones(count, int))
    if sum(len(truth.boxes) > 0 for truth in truths) < FEWEST_PHOTOS:
        return Difference(old_merit, new_merit, None)
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    low, high = np.percentile([np.diff(merits(repeats)) for repeats in draws], (2.5, 97.5))
    return Difference(old_merit, new_merit, (float(low), float(high)))


def only_in(one: Scores, other: Scores) -> tuple[Spots, Spots]:
    """The boxes that only `one` finds, and the false alarms that only it raises."""
    (found, alarms), (also_found, other_alarms) = _outcome(one), _outcome(other)
    mine, theirs = one.matching, other.matching
    pairs = find_overlaps(
        mine.predictions.xyxy,
        theirs.predictions.xyxy[other_alarms],
        mine.prediction_photos,
        theirs.prediction_photos[other_alarms],
    )
    alarms[pairs.a[pairs.iou >= LOOSE_IOU]] = False
    found &= ~also_found
    return (
        (mine.box_photos[found], mine.boxes.xyxy[found]),
        (mine.prediction_photos[alarms], mine.predictions.xyxy[alarms]),
    )


def _outcome(scores: Scores) -> tuple[np.ndarray, np.ndarray]:
    verdicts = scores.matching.verdicts(scores.threshold)
    return verdicts.of_boxes == Verdict.MATCH, verdicts.of_predictions == Verdict.FALSE_ALARM
