"""Changing photos' status without teaching the model what nobody has said."""

from collections.abc import Sequence
from itertools import batched

from sqlalchemy import ColumnElement, select

from annotator.workflows.review.assessment import Assessment
from annotator.workflows.review.places import live_places
from detector.matching import MATCH_IOU
from storage.history import Edit, among
from storage.models import get_active
from storage.reviews import Status, finished_by, set_status
from storage.schema.labels import boxes, rejections, reviews, undecided

PHOTOS_AT_ONCE = 2000


def change_status(
    edit: Edit,
    photo_ids: Sequence[int],
    status: Status,
    note: str = "",
    threshold: float | None = None,
) -> None:
    """`threshold` is where the reviewer's slider stood. The model's counts too, if it is lower."""

    def those(condition: ColumnElement[bool]) -> set[int]:
        chosen = select(reviews.c.photo_id).where(among(reviews.c.photo_id, photo_ids))
        return set(edit.db.scalars(chosen.where(condition)))

    # Also where the status will be refused, since the reviewer may yet insist on it.
    edit.add(undecided, _proposals(edit, sorted(those(finished_by(status))), threshold))
    guarded = set(photo_ids)
    if status == "approved":
        guarded -= those(reviews.c.status == status)
    elif status == "done":
        # Two people may finish a photo together; an inspector's word is not overruled unseen.
        free = those(reviews.c.status.not_in(("approved", "returned")))
        set_status(edit, free, status, note, guarded=False)
        guarded -= free
    if guarded:
        set_status(edit, guarded, status, note)


def retire_undecided(edit: Edit, photo_ids: Sequence[int]) -> None:
    """Drop the undecided places that a box or a rejection has since answered."""
    places = live_places(edit.db, undecided, photo_ids)
    if len(places):
        pairs, _ = places.overlaps(live_places(edit.db, boxes, photo_ids))
        boxed = places.ids[pairs.a[pairs.iou >= MATCH_IOU]].tolist()
        rejected = places.alike(live_places(edit.db, rejections, photo_ids), MATCH_IOU)
        edit.delete(undecided, boxed + rejected)


def _proposals(edit: Edit, photo_ids: list[int], threshold: float | None) -> list[dict[str, float]]:
    """Rows for the proposals that are open, and not yet recorded as undecided."""
    model = get_active(edit.db)
    if model is None:
        return []
    lowest = model.threshold if threshold is None else min(threshold, model.threshold)
    rows = []
    for some in batched(photo_ids, PHOTOS_AT_ONCE):
        found = Assessment(edit.db, some, model.id, lowest)
        sure = found.predictions.boxes.scores >= lowest
        rows += found.predictions[found.proposals & sure & ~found.left_undecided].as_rows()
    return rows
