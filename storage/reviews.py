"""Each photo's status: new, started, done, approved or returned."""

from collections.abc import Iterable
from typing import Literal, get_args

from sqlalchemy import ColumnElement, Connection, false, true

from storage.bulk import insert_rows
from storage.classes import last_class_id
from storage.history import Edit, among, rows_by_id
from storage.schema.labels import reviews

Status = Literal["new", "started", "done", "approved", "returned"]
STATUSES: tuple[Status, ...] = get_args(Status)
# Only these train and score.
FINISHED = ("done", "approved")
# An approval holds for the boxes that were approved, so a changed photo awaits another.
AFTER_AN_EDIT = {"new": "started", "approved": "done"}


def start_reviews(db: Connection, photo_ids: Iterable[int]) -> None:
    """Give newly added photos their status, which is new."""
    insert_rows(db, reviews, ["photo_id"], [(photo_id,) for photo_id in photo_ids])


def finished_by(status: Status) -> ColumnElement[bool]:
    """The photos for which taking `status` says that everything on them has its box.

    Approving a done photo vouches for the annotator's work: it is no search for newer classes.
    """
    if status == "approved":
        return reviews.c.status.not_in(FINISHED)
    return true() if status == "done" else false()


def set_status(
    edit: Edit, photo_ids: Iterable[int], status: Status, note: str = "", *, guarded: bool = True
) -> None:
    chosen = among(reviews.c.photo_id, photo_ids)
    plain = {"status": status, "note": note, "reviewer": edit.signature.author}
    covering = {**plain, "last_class_id": last_class_id(edit.db)}
    edit.change_all(reviews, chosen & ~finished_by(status), plain, guarded=guarded)
    edit.change_all(reviews, chosen & finished_by(status), covering, guarded=guarded)


def mark_edited(edit: Edit, photo_ids: Iterable[int]) -> None:
    """Start or reopen photos whose labels the edit changed.

    The row is written even when the status stays: that is how an approval or an undo can tell
    that somebody else has worked on the photo.
    """
    wanted = {}
    for photo_id, review in rows_by_id(edit.db, reviews, photo_ids).items():
        status = AFTER_AN_EDIT.get(review["status"])
        wanted[photo_id] = (
            {"status": status, "reviewer": edit.signature.author}
            if status
            else {"status": review["status"]}
        )
    edit.change(reviews, wanted, guarded=False)
