"""A photo's history as people read it."""

from typing import Any

from sqlalchemy import Connection, func, select

from storage.photos.records import get_photo
from storage.schema.labels import boxes, changes, edits, reviews
from storage.undo import stands

BOXES_NAMED = 50


def photo_history(db: Connection, photo_id: int) -> list[dict[str, Any]]:
    """Newest first. Any entry's `revision` can be restored, and 0 is the photo untouched."""
    get_photo(db, photo_id)
    applied = ~changes.c.refused
    of_review = applied & (changes.c.kind == reviews.name)
    rows = db.execute(
        select(
            *edits.c["id", "author", "at", "action"],
            stands(edits.c.id).label("stands"),
            func.count().filter(changes.c.refused).label("refused"),
            func.max(changes.c.after["note"].as_string()).filter(of_review).label("note"),
            func.group_concat(changes.c.target_id.distinct())
            .filter(changes.c.kind == boxes.name)
            .label("box_ids"),
        )
        .join(changes)
        .where(changes.c.photo_id == photo_id)
        .group_by(edits.c.id)
        .order_by(edits.c.id.desc())
    )
    return [
        {
            "revision": row.id,
            "author": row.author,
            "at": f"{row.at.isoformat(timespec='seconds')}Z",
            "action": row.action,
            "note": row.note or "",
            "undone": not row.stands,
            "refused": row.refused,
            "box_ids": [int(each) for each in (row.box_ids or "").split(",")[:BOXES_NAMED] if each],
        }
        for row in rows
    ]
