"""What a crew acts on, and the boxes in which it was seen."""

from sqlalchemy import Boolean, Column, Integer, Table, Text

from storage.schema.base import belongs_to, metadata

findings = Table(
    "findings",
    metadata,
    Column("id", Integer, primary_key=True),
    # The words themselves, so that editing the list of defect types changes no finding.
    Column("defect", Text, nullable=False),
    Column("severity", Integer, nullable=False),
    Column("note", Text, nullable=False, server_default=""),
    # A mast number or kilometre mark.
    Column("place", Text, nullable=False, server_default=""),
    Column("state", Text, nullable=False, server_default="open"),
    Column("author", Text, nullable=False),
    # ISO 8601 in UTC: text, because the history keeps rows as JSON.
    Column("flagged_at", Text, nullable=False),
    Column("deleted", Boolean, nullable=False, server_default="0"),
    Column("revision", Integer, nullable=False),
    # Crews quote a finding's number, so it is never given twice.
    sqlite_autoincrement=True,
)

# A deleted box keeps its row and its corners, so a sighting outlives it.
sightings = Table(
    "sightings",
    metadata,
    Column("id", Integer, primary_key=True),
    belongs_to("finding_id", "findings", index=True),
    belongs_to("photo_id", "photos", index=True),
    belongs_to("box_id", "boxes", index=True),
    Column("deleted", Boolean, nullable=False, server_default="0"),
    Column("revision", Integer, nullable=False),
)

# Somebody looked at this insulator and found nothing wrong.
sound_marks = Table(
    "sound_marks",
    metadata,
    Column("id", Integer, primary_key=True),
    belongs_to("photo_id", "photos", index=True),
    belongs_to("box_id", "boxes", index=True),
    Column("deleted", Boolean, nullable=False, server_default="0"),
    Column("revision", Integer, nullable=False),
)
