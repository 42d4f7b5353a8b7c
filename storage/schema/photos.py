from sqlalchemy import JSON, Boolean, Column, DateTime, Float, ForeignKey, Integer, Table, Text

from storage.schema.base import belongs_to, metadata

surveys = Table(
    "surveys",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("demo", Boolean, nullable=False, server_default="0"),
    Column("created_at", DateTime, nullable=False),
    sqlite_autoincrement=True,
)

photos = Table(
    "photos",
    metadata,
    Column("id", Integer, primary_key=True),
    belongs_to("survey_id", "surveys", index=True),
    Column("fingerprint", Text, nullable=False, unique=True),
    # Absolute, or relative to the project when the photo was copied into it.
    Column("path", Text, nullable=False),
    Column("name", Text, nullable=False),
    # Of the upright picture.
    Column("width", Integer, nullable=False),
    Column("height", Integer, nullable=False),
    # While the file keeps both, it need not be read to know that it is still this photo.
    Column("file_size", Integer, nullable=False, server_default="0"),
    Column("modified_ns", Integer, nullable=False, server_default="0"),
    # The EXIF value, for labels that were drawn on the picture as it is stored.
    Column("orientation", Integer, nullable=False, server_default="1"),
    # The camera's own clock; every other time in the database is UTC.
    Column("taken_at", DateTime),
    Column("latitude", Float),
    Column("longitude", Float),
    # Metres above sea level, and above the take-off point.
    Column("altitude", Float),
    Column("relative_altitude", Float),
    # Degrees, as DJI writes them: yaw from north, pitch -90 straight down.
    Column("gimbal_yaw", Float),
    Column("gimbal_pitch", Float),
    Column("gimbal_roll", Float),
    # train, val or test; empty until an import or the first run decides.
    Column("split", Text),
    sqlite_autoincrement=True,
)

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("sources", JSON, nullable=False),
    Column("at", DateTime, nullable=False),
    # Of the photos that it added; empty when it brought only labels.
    Column("survey_id", Integer, ForeignKey("surveys.id", ondelete="SET NULL")),
    # Running an unfinished import again continues it.
    Column("finished", Boolean, nullable=False, server_default="0"),
    # What taking it back must undo: ids of its edits, and of the models it made for scored boxes.
    Column("edit_ids", JSON, nullable=False, server_default="[]"),
    Column("model_ids", JSON, nullable=False, server_default="[]"),
    sqlite_autoincrement=True,
)

# What a photo has taken from label files, so that it is never taken twice, whatever has been
# corrected, renamed or deleted since.
imported_labels = Table(
    "imported_labels",
    metadata,
    Column("id", Integer, primary_key=True),
    belongs_to("import_id", "imports", index=True),
    belongs_to("photo_id", "photos", index=True),
    # The `name_key` of each class in the file, with spaces between.
    Column("classes", Text, nullable=False),
)
