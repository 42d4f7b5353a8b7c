from sqlalchemy import Boolean, Column, DateTime, Float, Integer, Table, Text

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
    # The camera's own clock; every other time in the database is UTC.
    Column("taken_at", DateTime),
    Column("latitude", Float),
    Column("longitude", Float),
    Column("altitude", Float),
    # train, val or test; empty until an import or the first run decides.
    Column("split", Text),
    sqlite_autoincrement=True,
)
