"""How photos' predictions stand against what people have said of them."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from sqlalchemy import Connection, select

from annotator.workflows.review.places import Places, live_places, predicted_places
from detector.boxes import Truth
from detector.matching import MATCH_IOU, Matching, Verdict
from storage.classes import first_ids
from storage.history import among
from storage.reviews import FINISHED
from storage.schema.labels import boxes, rejections, reviews, undecided

# Where the confidence slider ends.
LOWEST_SCORE = 0.05
# Two rectangles this alike are one prediction, seen twice.
SAME_IOU = 0.95
# A prediction this far inside a box of its class is a piece of that object.
PIECE_SHARE = 0.7


class Assessment:
    """Any number of photos at once. Each array follows `predictions` unless it says otherwise."""

    def __init__(self, db: Connection, photo_ids: Iterable[int], predictions: Places) -> None:
        rows = db.execute(
            select(reviews.c.photo_id, reviews.c.status.in_(FINISHED), reviews.c.last_class_id)
            .where(among(reviews.c.photo_id, photo_ids))
            .order_by(reviews.c.photo_id)
        )
        table = np.array([tuple(row) for row in rows], np.int64).reshape(-1, 3)
        self.photo_ids, finished, last_class_ids = table.T
        # One for each of `photo_ids`.
        self.finished = finished.astype(bool)
        self.predictions = predictions[~predictions.ignored]
        labels = live_places(db, boxes, self.photo_ids)
        self.boxes, self.regions = labels[~labels.ignored], labels[labels.ignored]
        self.rejections = live_places(db, rejections, self.photo_ids)
        self.undecided = live_places(db, undecided, self.photo_ids)

        self._matching = self._match()
        verdicts = self._matching.verdicts()
        self.verdicts = verdicts.of_predictions
        # An index into `boxes`, or -1.
        self.box_of = verdicts.box_of_prediction
        # An index into `rejections`, or -1.
        self.rejection_of = self._find_rejections()
        # Neither a box nor a rejection answers it.
        self.unanswered = (
            (self.verdicts == Verdict.FALSE_ALARM) & (self.rejection_of < 0) & ~self._doubles()
        )
        places = self.rows_of(self.predictions)
        firsts = first_ids(db)
        first_id = np.array([firsts[each] for each in self.predictions.boxes.classes.tolist()])
        self.left_undecided = self._left_undecided()
        # The photo is done, and whoever did it was looking for such a thing in this place.
        self.judged = (
            self.finished[places] & (first_id <= last_class_ids[places]) & ~self.left_undecided
        )
        self.proposals = self.unanswered & ~self.judged

    @classmethod
    def of_model(
        cls,
        db: Connection,
        photo_ids: Iterable[int],
        model_id: int | None,
        threshold: float = LOWEST_SCORE,
    ) -> Self:
        """With a model's predictions, down to the slider's end or a lower `threshold`."""
        ids = list(photo_ids)
        if model_id is None:
            return cls(db, ids, Places.of([]))
        return cls(db, ids, predicted_places(db, model_id, ids, min(threshold, LOWEST_SCORE)))

    def rows_of(self, places: Places) -> np.ndarray:
        """Each place's index into `photo_ids`."""
        return np.searchsorted(self.photo_ids, places.photo_ids)

    def box_verdicts(self, threshold: float) -> np.ndarray:
        return self._matching.verdicts(threshold).of_boxes

    def box_scores(self) -> np.ndarray:
        """For each box, the score of its surest prediction, or 0."""
        scores = np.zeros(len(self.boxes))
        paired = self.box_of >= 0
        np.maximum.at(scores, self.box_of[paired], self.predictions.boxes.scores[paired])
        return scores

    def _match(self) -> Matching:
        labels = zip(
            self.boxes.by_photo(self.photo_ids), self.regions.by_photo(self.photo_ids), strict=True
        )
        truths = [Truth(objects, regions.xyxy) for objects, regions in labels]
        return Matching(self.predictions.by_photo(self.photo_ids), truths)

    def _find_rejections(self) -> np.ndarray:
        """A rejection holds for the very prediction, or, once that is gone, for any in its place.

        So rejecting a loose or double box never hides the good one beside it.
        """
        pairs, same_class = self.predictions.overlaps(self.rejections)
        pairs = pairs[same_class & (pairs.iou >= MATCH_IOU)]
        same = pairs.iou >= SAME_IOU
        inherited = ~np.isin(pairs.b, pairs.b[same]) & (self.verdicts[pairs.a] != Verdict.MATCH)
        rejection_of = np.full(len(self.predictions), -1)
        for chosen in (pairs[inherited], pairs[same]):
            rejection_of[chosen.a] = chosen.b
        return rejection_of

    def _doubles(self) -> np.ndarray:
        """Second predictions of something that has its box."""
        pairs, same_class = self.predictions.overlaps(self.boxes)
        doubled = (pairs.iou >= MATCH_IOU) | (same_class & (pairs.covered >= PIECE_SHARE))
        return np.isin(np.arange(len(self.predictions)), pairs.a[doubled])

    def _left_undecided(self) -> np.ndarray:
        pairs, _ = self.predictions.overlaps(self.undecided)
        return np.isin(np.arange(len(self.predictions)), pairs.a[pairs.covered >= MATCH_IOU])
