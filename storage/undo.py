"""Going back, by appending to the history: undo, redo, restore, and insisting after a refusal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, func, select

from storage.classes import present_ids
from storage.errors import StorageError
from storage.history import ABSENT, PRESENT, Edit, Signature, rows_by_id
from storage.reviews import mark_edited
from storage.schema import metadata
from storage.schema.labels import boxes, changes, edits, rejections, reviews, undecided

LABEL_KINDS = (boxes.name, rejections.name, undecided.name)

Target = tuple[str, int]
"""A table's name and a row's id."""
Plan = dict[Target, dict[str, Any]]
Change = Row[Any]


def stands(edit_id: ColumnElement[int]) -> ColumnElement[bool]:
    """Whether an edit is in effect: never undone, or redone as often."""
    reversal = edits.alias()
    return select(func.count()).where(reversal.c.reverses == edit_id).scalar_subquery() % 2 == 0


def next_undo(db: Connection, author: str, photo_id: int | None = None) -> int | None:
    """The author's latest edit that still stands, anywhere or on one photo."""
    latest = select(edits.c.id).where(*_own(author, photo_id), edits.c.undoable, stands(edits.c.id))
    return db.scalar(latest.order_by(edits.c.id.desc()).limit(1))


def next_redo(db: Connection, author: str, photo_id: int | None = None) -> int | None:
    """The edit that the author undid last, unless they have made a new one since."""
    own = _own(author, photo_id)
    fresh = select(edits.c.id).where(*own, edits.c.undoable).order_by(edits.c.id.desc())
    since = db.scalar(fresh.limit(1)) or 0
    original = edits.alias()
    undone = (
        select(original.c.id)
        .join(edits, edits.c.reverses == original.c.id)
        .where(edits.c.author == author, edits.c.id > since)
        .where(original.c.undoable, ~stands(original.c.id), _applied(original.c.id, photo_id))
    )
    return db.scalar(undone.order_by(edits.c.id.desc()).limit(1))


def reverse(db: Connection, signature: Signature, edit_id: int) -> int:
    """Undo an edit that stands, or redo one that does not. Return the new edit's id.

    Rows that a later edit has changed stay as they are, and are recorded as refused.
    """
    original = db.execute(select(edits, stands(edits.c.id).label("stands")).filter_by(id=edit_id))
    found = original.first()
    if found is None or found.reverses:
        raise StorageError("That edit cannot be undone.")
    made = _changes(db, changes.c.edit_id == edit_id, ~changes.c.refused)
    before, after = _fold(db, reversed(made), "before"), _fold(db, made, "after")
    expected, wanted = (after, before) if found.stands else (before, after)
    photo_of = {(change.kind, change.target_id): change.photo_id for change in made}
    blocked = wanted.keys() & (_changed_since(db, edit_id) | _differing(db, expected))
    # Only `set_status` writes a note. A status that merely followed from an edit is nobody's loss.
    incidental = {
        each for each in blocked if each[0] == reviews.name and "note" not in wanted[each]
    }
    # A photo that stays done keeps the boxes and undecided places that it was done with.
    held = {row_id for kind, row_id in blocked - incidental if kind == reviews.name}
    blocked |= {target for target in wanted if photo_of[target] in held}
    action = f"{'undid' if found.stands else 'redid'}: {found.action}"
    edit = Edit(db, signature, action, undoable=False, reverses=edit_id)
    withheld = {target: wanted.pop(target) for target in blocked}
    for target in sorted(
        _differing(db, withheld) - incidental, key=lambda each: each[0] != reviews.name
    ):
        edit.refuse(*target, withheld[target], photo_of[target])
    _carry_out(edit, wanted, photo_of)
    return edit.id


def restore(db: Connection, signature: Signature, photo_id: int, revision: int) -> int:
    """Bring a photo's labels and status back to what they were just after `revision`."""
    later = _changes(
        db,
        changes.c.photo_id == photo_id,
        changes.c.edit_id > revision,
        changes.c.kind.in_([*LABEL_KINDS, reviews.name]),
        ~changes.c.refused,
    )
    wanted = _fold(db, reversed(later), "before")
    needed = _differing(db, wanted) | {(reviews.name, photo_id)}
    wanted = {target: values for target, values in wanted.items() if target in needed}
    edit = Edit(db, signature, "restored an earlier state")
    _carry_out(edit, wanted, dict.fromkeys(wanted, photo_id))
    return edit.id


def insist(db: Connection, signature: Signature, edit_id: int) -> int:
    """Apply what was refused of an edit, over whatever is there now."""
    refused = _changes(db, changes.c.edit_id == edit_id, changes.c.refused)
    if not refused:
        raise StorageError("Nothing of that edit was refused.")
    wanted = _fold(db, refused, "after")
    for (kind, _), values in wanted.items():
        if "deleted" in metadata.tables[kind].c and values != ABSENT:
            values.update(PRESENT)
    edit = Edit(db, signature, "kept a refused change")
    _carry_out(edit, wanted, {(each.kind, each.target_id): each.photo_id for each in refused})
    return edit.id


def _own(author: str, photo_id: int | None) -> list[ColumnElement[bool]]:
    return [edits.c.author == author, _applied(edits.c.id, photo_id)]


def _applied(edit_id: ColumnElement[int], photo_id: int | None) -> ColumnElement[bool]:
    if photo_id is None:
        return exists().where(changes.c.edit_id == edit_id, ~changes.c.refused)
    on_photo = select(changes.c.edit_id).where(changes.c.photo_id == photo_id, ~changes.c.refused)
    return edit_id.in_(on_photo)


def _changes(db: Connection, *conditions: ColumnElement[bool]) -> Sequence[Change]:
    return db.execute(select(changes).where(*conditions).order_by(changes.c.id)).all()


def _fold(db: Connection, steps: Iterable[Change], side: str) -> Plan:
    """The values that rows end with, when one side of each change is written in turn."""
    plan: Plan = defaultdict(dict)
    for change in steps:
        plan[change.kind, change.target_id].update(getattr(change, side))
    class_now = present_ids(db)
    for values in plan.values():
        if "class_id" in values:
            values["class_id"] = class_now[values["class_id"]]
    return dict(plan)


def _changed_since(db: Connection, edit_id: int) -> set[Target]:
    """The edit's rows that a later edit, itself still standing, has written."""
    later = changes.alias()
    same_row = (later.c.target_id == changes.c.target_id) & (later.c.kind == changes.c.kind)
    rows = db.execute(
        select(changes.c.kind, changes.c.target_id)
        .join(later, same_row)
        .join(edits, edits.c.id == later.c.edit_id)
        .where(changes.c.edit_id == edit_id, edits.c.id > edit_id, ~later.c.refused)
        .where(edits.c.reverses.is_(None), stands(edits.c.id))
    )
    return {(kind, row_id) for kind, row_id in rows}


def _differing(db: Connection, plan: Plan) -> set[Target]:
    found = set()
    for kind in {kind for kind, _ in plan}:
        ids = [row_id for other, row_id in plan if other == kind]
        for row_id, row in rows_by_id(db, metadata.tables[kind], ids).items():
            if not plan[kind, row_id].items() <= row.items():
                found.add((kind, row_id))
    return found


def _carry_out(edit: Edit, plan: Plan, photo_of: dict[Target, int]) -> None:
    batches: dict[tuple[str, int | None], dict[int, dict[str, Any]]] = defaultdict(dict)
    for (kind, row_id), values in plan.items():
        filed_under = None if "photo_id" in metadata.tables[kind].c else photo_of[kind, row_id]
        batches[kind, filed_under][row_id] = values
    for (kind, filed_under), wanted in batches.items():
        edit.change(metadata.tables[kind], wanted, filed_under, guarded=False)
    relabelled = {photo_of[target] for target in plan if target[0] in LABEL_KINDS}
    mark_edited(edit, {each for each in relabelled if (reviews.name, each) not in plan})
