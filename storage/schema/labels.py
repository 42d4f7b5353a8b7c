from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Integer, Table, Text

from storage.schema.base import belongs_to, corners, metadata

classes = Table(
    "classes",
    metadata,
    # Ids only grow, so they also say which classes existed when a photo was done.
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("colour", Text),
    # Boxes of such a class are ignore regions: they neither train nor score.
    Column("ignored", Boolean, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

edits = Table(
    "edits",
    metadata,
    # Also the revision of every row that the edit wrote.
    Column("id", Integer, primary_key=True),
    # Chosen by the sender, so that a retry is recognised.
    Column("key", Text, nullable=False, unique=True),
    Column("author", Text, nullable=False),
    Column("at", DateTime, nullable=False),
    Column("action", Text, nullable=False),
    sqlite_autoincrement=True,
)

changes = Table(
    "changes",
    metadata,
    Column("id", Integer, primary_key=True),
    belongs_to("edit_id", "edits", index=True),
    Column("photo_id", Integer, ForeignKey("photos.id", ondelete="CASCADE"), index=True),
    Column("kind", Text, nullable=False),
    Column("target_id", Integer, nullable=False),
    Column("before", JSON(none_as_null=True)),
    Column("after", JSON(none_as_null=True)),
)

# Every photo has exactly one row here.
reviews = Table(
    "reviews",
    metadata,
    belongs_to("photo_id", "photos", primary_key=True),
    Column("status", Text, nullable=False, server_default="new", index=True),
    Column("note", Text, nullable=False, server_default=""),
    Column("reviewer", Text),
    # The highest class id when the photo was marked done.
    Column("last_class_id", Integer, nullable=False, server_default="0"),
    Column("revision", Integer, nullable=False, server_default="0"),
)

boxes = Table(
    "boxes",
    metadata,
    Column("id", Integer, primary_key=True),
    belongs_to("photo_id", "photos", index=True),
    Column("class_id", Integer, ForeignKey("classes.id"), nullable=False),
    *corners(),
    Column("ignored", Boolean, nullable=False, server_default="0"),
    # drawn, imported, or accepted: a prediction whose corners nobody has moved.
    Column("origin", Text, nullable=False),
    Column("deleted", Boolean, nullable=False, server_default="0"),
    Column("revision", Integer, nullable=False),
)

# A rejection is a place, not a prediction, so it also holds for later models.
rejections = Table(
    "rejections",
    metadata,
    Column("id", Integer, primary_key=True),
    belongs_to("photo_id", "photos", index=True),
    Column("class_id", Integer, ForeignKey("classes.id"), nullable=False),
    *corners(),
    Column("deleted", Boolean, nullable=False, server_default="0"),
    Column("revision", Integer, nullable=False),
)
