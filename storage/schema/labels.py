"""Classes, what people have said of each photo, and its history.

A table with a `revision` column is written only through `storage.history`.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    Table,
    Text,
)

from storage.schema.base import belongs_to, corners, metadata

classes = Table(
    "classes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("colour", Text),
    # Boxes of such a class are ignore regions: they neither train nor score.
    Column("ignored", Boolean, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

# Old label files, queued edits and the history still name a class after it is merged away.
merged_classes = Table(
    "merged_classes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("class_id", Integer, ForeignKey("classes.id"), nullable=False),
)

edits = Table(
    "edits",
    metadata,
    # Also the revision of every row that the edit wrote.
    Column("id", Integer, primary_key=True),
    # Chosen by the sender, so that a retry is recognised.
    Column("key", Text, nullable=False, unique=True),
    Column("author", Text, nullable=False, index=True),
    Column("window", Text, nullable=False),
    Column("at", DateTime, nullable=False),
    Column("action", Text, nullable=False),
    Column("undoable", Boolean, nullable=False),
    # Undo and redo both name the original edit, which stands while their number is even.
    Column("reverses", Integer, ForeignKey("edits.id"), index=True),
    sqlite_autoincrement=True,
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    belongs_to("edit_id", "edits", index=True),
    Column("photo_id", Integer, ForeignKey("photos.id", ondelete="CASCADE"), index=True),
    # The table and the row.
    Column("kind", Text, nullable=False),
    Column("target_id", Integer, nullable=False, index=True),
    # Only the columns written. A row is born by `deleted` going from true to false.
    Column("before", JSON, nullable=False),
    Column("after", JSON, nullable=False),
    # Not applied, because somebody else got there first, but kept so that it still can be.
    Column("refused", Boolean, nullable=False, server_default="0"),
)

# Every photo has exactly one row here.
reviews = Table(
    "reviews",
    metadata,
    belongs_to("photo_id", "photos", primary_key=True),
    Column("status", Text, nullable=False, server_default="new", index=True),
    Column("note", Text, nullable=False, server_default=""),
    Column("reviewer", Text),
    # The highest class id when the photo was marked done. Ids only grow.
    Column("last_class_id", Integer, nullable=False, server_default="0"),
    Column("revision", Integer, nullable=False, server_default="0"),
)


def _place() -> list[Column[Any]]:
    return [
        Column("id", Integer, primary_key=True),
        belongs_to("photo_id", "photos", index=True),
        Column("class_id", Integer, ForeignKey("classes.id"), nullable=False),
        *corners(),
        Column("deleted", Boolean, nullable=False, server_default="0"),
        Column("revision", Integer, nullable=False),
    ]


boxes = Table(
    "boxes",
    metadata,
    *_place(),
    Column("ignored", Boolean, nullable=False, server_default="0"),
    # drawn, imported, or accepted: a prediction whose corners nobody has moved.
    Column("origin", Text, nullable=False),
)

# A rejection is a place, not a prediction, so it also holds for later models.
rejections = Table("rejections", metadata, *_place())

# Proposals that nobody had decided when their photo was marked done: ignore regions until then.
undecided = Table("undecided", metadata, *_place())

# What each photo looks like, in a few bytes: see `detector.likeness`.
signatures = Table(
    "signatures",
    metadata,
    belongs_to("photo_id", "photos", primary_key=True),
    Column("signature", LargeBinary, nullable=False),
)
