"""Apply a reviewer's edit, undo it, and say what came of it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from sqlalchemy import Connection, Table, func, select

from annotator.errors import WorkflowError
from annotator.workflows.review.assessment import SAME_IOU
from annotator.workflows.review.ops import Corners, Op, SetStatus
from annotator.workflows.review.places import CORNERS, live_places
from annotator.workflows.review.statuses import change_status, retire_undecided
from storage.classes import present_ids
from storage.history import Edit, Signature, among, edit_id_of, rows_by_id
from storage.project import Project
from storage.reviews import mark_edited
from storage.schema.labels import boxes, changes, edits, rejections, reviews
from storage.schema.photos import photos

# For one, and for several.
ACTIONS = {
    "add": ("drew a box", "drew {} boxes"),
    "move": ("moved a box", "moved {} boxes"),
    "reclass": ("changed a box's class", "changed the class of {} boxes"),
    "delete": ("deleted a box", "deleted {} boxes"),
    "accept": ("accepted a prediction", "accepted {} predictions"),
    "reject": ("rejected a prediction", "rejected {} predictions"),
    "replace": ("replaced a box by its prediction", "replaced {} boxes by their predictions"),
    "unreject": ("took back a rejection", "took back {} rejections"),
    "new": ("marked the photo new", "marked {} photos new"),
    "started": ("reopened the photo", "reopened {} photos"),
    "done": ("marked the photo done", "marked {} photos done"),
    "approved": ("approved the photo", "approved {} photos"),
    "returned": ("returned the photo", "returned {} photos"),
}
PHOTOS_NAMED = 200


@dataclass(frozen=True)
class Outcome:
    edit_id: int | None = None
    action: str = ""
    # The first few photos that it concerned.
    photo_ids: list[int] = field(default_factory=list)
    # How many changes were not made, and a sentence about it.
    refused: int = 0
    detail: str | None = None


def once(
    project: Project, signature: Signature, make: Callable[[Connection], int | None]
) -> Outcome:
    """Commit the edit that `make` writes and returns the id of, unless this is a retry."""
    with project.writing() as db:
        edit_id = edit_id_of(db, signature.key) or make(db)
        return outcome(db, edit_id) if edit_id else Outcome()


def outcome(db: Connection, edit_id: int) -> Outcome:
    own = changes.c.edit_id == edit_id
    action = db.execute(select(edits.c.action).where(edits.c.id == edit_id)).scalar_one()
    named = select(changes.c.photo_id).distinct().where(own, changes.c.photo_id.is_not(None))
    photo_ids = list(db.scalars(named.limit(PHOTOS_NAMED)))
    refused = db.execute(select(func.count()).where(own, changes.c.refused)).scalar_one()
    detail = _explain_refusal(db, edit_id, refused) if refused else None
    return Outcome(edit_id, action, photo_ids, refused, detail)


def apply_ops(db: Connection, signature: Signature, ops: Sequence[Op]) -> int:
    """Make one edit of `ops`. Labels change first, in order, and statuses after them."""
    counts: Counter[str] = Counter(op.status if isinstance(op, SetStatus) else op.op for op in ops)
    edit = Edit(db, signature, describe(counts))
    relabelled: set[int] = set()
    label_ops = (op for op in ops if not isinstance(op, SetStatus))
    for name, alike in groupby(label_ops, lambda op: op.op):
        relabelled |= _relabel(edit, name, [op.model_dump(exclude={"op"}) for op in alike])
    if relabelled:
        retire_undecided(edit, list(relabelled))
        mark_edited(edit, relabelled)
    status_ops = (op for op in ops if isinstance(op, SetStatus))
    for wanted, same in groupby(status_ops, lambda op: (op.status, op.note, op.threshold)):
        change_status(edit, list(_sizes(db, (op.photo_id for op in same))), *wanted)
    return edit.id


def describe(counts: dict[str, int]) -> str:
    return ", ".join(ACTIONS[name][count != 1].format(count) for name, count in counts.items())


def _relabel(edit: Edit, name: str, rows: list[dict[str, Any]]) -> set[int]:
    """Carry out ops of one kind, and return the photos that changed."""
    table = rejections if name in ("reject", "unreject") else boxes
    stored = rows_by_id(edit.db, table, (row["id"] for row in rows))
    if name in ("add", "accept", "reject"):
        if stored or len({row["id"] for row in rows}) < len(rows):
            raise WorkflowError("A new box needs an id that no other box has.")
        return _create(edit, name, table, _checked(edit.db, rows))
    if any(row["id"] not in stored for row in rows):
        raise WorkflowError("That box is no longer in the project.")
    if name in ("delete", "unreject"):
        taken = edit.delete(table, stored)
    else:
        placed = [{**row, "photo_id": stored[row["id"]]["photo_id"]} for row in rows]
        origin = {"move": {"origin": "drawn"}, "replace": {"origin": "accepted"}}.get(name, {})
        wanted = {}
        for row in _checked(edit.db, placed):
            box_id, photo_id = row.pop("id"), row.pop("photo_id")
            if stored[box_id]["deleted"]:
                edit.refuse(table.name, box_id, row | origin, photo_id)
            else:
                wanted[box_id] = row | origin
        taken = edit.change(table, wanted)
    return {stored[row_id]["photo_id"] for row_id in taken}


def _create(edit: Edit, name: str, table: Table, rows: list[dict[str, Any]]) -> set[int]:
    photo_ids = list({row["photo_id"] for row in rows})
    origin = {"add": {"origin": "drawn"}, "accept": {"origin": "accepted"}}.get(name, {})
    ids = edit.add(table, [row | origin for row in rows])
    if name != "add":
        places = live_places(edit.db, table, photo_ids)
        fresh = places.having(ids)
        # Two windows that give the same answer must not leave it there twice.
        edit.delete(table, places[fresh].alike(places[~fresh], SAME_IOU))
        if name == "accept":
            overruled = live_places(edit.db, rejections, photo_ids).alike(places[fresh], SAME_IOU)
            edit.delete(rejections, overruled)
    return set(photo_ids)


def _checked(db: Connection, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The rows as they are stored: corners in order and on the photo, merged classes followed."""
    sizes = _sizes(db, (row["photo_id"] for row in rows))
    class_now = present_ids(db)
    for row in rows:
        if "xyxy" in row:
            row.update(_corners(row.pop("xyxy"), *sizes[row["photo_id"]]))
        if "class_id" in row:
            if row["class_id"] not in class_now:
                raise WorkflowError(f"There is no class {row['class_id']} in this project.")
            row["class_id"] = class_now[row["class_id"]]
    return rows


def _sizes(db: Connection, photo_ids: Iterable[int]) -> dict[int, tuple[int, int]]:
    wanted = set(photo_ids)
    rows = db.execute(select(*photos.c["id", "width", "height"]).where(among(photos.c.id, wanted)))
    sizes = {photo_id: (width, height) for photo_id, width, height in rows}
    if missing := wanted - sizes.keys():
        raise WorkflowError(f"There is no photo {min(missing)} in this project.")
    return sizes


def _corners(xyxy: Corners, width: int, height: int) -> dict[str, float]:
    x1, x2 = sorted(min(max(x, 0.0), width) for x in xyxy[::2])
    y1, y2 = sorted(min(max(y, 0.0), height) for y in xyxy[1::2])
    if x1 == x2 or y1 == y2:
        raise WorkflowError("A box needs some width and height inside the photo.")
    return dict(zip(CORNERS, (x1, y1, x2, y2), strict=True))


def _explain_refusal(db: Connection, edit_id: int, count: int) -> str:
    refused = select(changes).where(changes.c.edit_id == edit_id, changes.c.refused)
    first = db.execute(refused.order_by(changes.c.id).limit(1)).one()
    rival = db.scalar(
        select(edits.c.author)
        .join(changes)
        .where(changes.c.target_id == first.target_id, changes.c.kind == first.kind)
        .where(~changes.c.refused, edits.c.id < edit_id)
        .order_by(edits.c.id.desc())
        .limit(1)
    )
    thing = {boxes.name: "box", reviews.name: "photo"}.get(first.kind, "item")
    what = f"this {thing}" if count == 1 else f"{count} of these"
    return f"{rival or 'Somebody'} changed {what} meanwhile; your change is kept in the history."
