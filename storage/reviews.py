"""Each photo's status: new, started, done, approved or returned."""

from collections.abc import Iterable
from typing import Literal, get_args

from sqlalchemy import Connection, insert

from storage.classes import last_class_id
from storage.history import Edit, rows_by_id
from storage.schema.labels import reviews

Status = Literal["new", "started", "done", "approved", "returned"]
STATUSES: tuple[Status, ...] = get_args(Status)
# Only these train and score.
FINISHED = ("done", "approved")
# An approval holds for the boxes that were approved, so a changed photo awaits another.
AFTER_AN_EDIT = {"new": "started", "approved": "done"}


def start_reviews(db: Connection, photo_ids: Iterable[int]) -> None:
    """Give newly added photos their status, which is new."""
    if rows := [{"photo_id": photo_id} for photo_id in photo_ids]:
        db.execute(insert(reviews), rows)


def finishes(was: Status, becomes: Status) -> bool:
    """Whether the change says that everything on the photo has its box.

    Approving a done photo vouches for the annotator's work: it is no search for newer classes.
    """
    return becomes == "done" or (becomes == "approved" and was not in FINISHED)


def set_status(
    edit: Edit, photo_ids: Iterable[int], status: Status, note: str = "", *, guarded: bool = True
) -> list[int]:
    """Return the photos that took the status."""
    plain = {"status": status, "note": note, "reviewer": edit.signature.author}
    covering = {**plain, "last_class_id": last_class_id(edit.db)}
    wanted = {
        photo_id: covering if finishes(review["status"], status) else plain
        for photo_id, review in rows_by_id(edit.db, reviews, photo_ids).items()
    }
    return edit.change(reviews, wanted, guarded=guarded)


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
