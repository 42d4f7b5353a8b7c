"""How photos' predictions stand against what people have said of them."""

from collections.abc import Iterable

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
LOWEST_SHOWN = 0.05
# Two rectangles this alike are one prediction, seen twice.
SAME_IOU = 0.95


class Assessment:
    """Any number of photos at once. Each array follows `predictions` unless it says otherwise."""

    def __init__(
        self, db: Connection, photo_ids: Iterable[int], model_id: int | None, threshold: float
    ) -> None:
        """The model's predictions are taken down to the slider's end, or a lower `threshold`."""
        rows = db.execute(
            select(reviews.c.photo_id, reviews.c.status.in_(FINISHED), reviews.c.last_class_id)
            .where(among(reviews.c.photo_id, photo_ids))
            .order_by(reviews.c.photo_id)
        )
        table = np.array([tuple(row) for row in rows], np.int64).reshape(-1, 3)
        self.photo_ids, finished, last_class_ids = table.T
        # One for each of `photo_ids`.
        self.finished = finished.astype(bool)
        predictions = predicted_places(db, model_id, self.photo_ids, min(threshold, LOWEST_SHOWN))
        self.predictions = predictions[~predictions.ignored]
        labels = live_places(db, boxes, self.photo_ids)
        self.boxes, self.regions = labels[~labels.ignored], labels[labels.ignored]
        self.rejections = live_places(db, rejections, self.photo_ids)
        self.undecided = live_places(db, undecided, self.photo_ids)

        matching = self._match()
        verdicts = matching.verdicts()
        # One for each of `boxes`, at the threshold.
        self.box_verdicts = matching.verdicts(threshold).of_boxes
        self.verdicts = verdicts.of_predictions
        # An index into `boxes`, or -1.
        self.box_of = verdicts.box_of_prediction
        # An index into `rejections`, or -1.
        self.rejection_of = self._find_rejections()
        places = self.rows_of(self.predictions)
        firsts = first_ids(db)
        first_id = np.array([firsts[each] for each in self.predictions.boxes.classes.tolist()])
        self.left_undecided = self._left_undecided()
        # The photo is done, and whoever did it was looking for such a thing in this place.
        self.judged = (
            self.finished[places] & (first_id <= last_class_ids[places]) & ~self.left_undecided
        )
        self.proposals = self._boxless() & (self.rejection_of < 0) & ~self.judged

    def rows_of(self, places: Places) -> np.ndarray:
        """Each place's index into `photo_ids`."""
        return np.searchsorted(self.photo_ids, places.photo_ids)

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

    def _boxless(self) -> np.ndarray:
        """Predictions that may be of something that has no box.

        Slanting insulators have boxes that overlap, or lie one within the other. So one that
        touches a box is not settled by it if that box has a match of its own.
        """
        # An index of -1 finds the False.
        beside_match = np.r_[self.box_verdicts == Verdict.MATCH, False][self.box_of]
        apart = (self.verdicts == Verdict.FALSE_ALARM) | (
            (self.verdicts == Verdict.LOOSE) & beside_match
        )
        pairs, _ = self.predictions.overlaps(self.boxes)
        apart[pairs.a[pairs.iou >= MATCH_IOU]] = False
        return apart

    def _left_undecided(self) -> np.ndarray:
        pairs, _ = self.predictions.overlaps(self.undecided)
        return np.isin(np.arange(len(self.predictions)), pairs.a[pairs.covered >= MATCH_IOU])
