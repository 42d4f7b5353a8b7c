from sqlalchemy import Column, DateTime, Float, ForeignKey, Index, Integer, Table, Text

from storage.schema.base import belongs_to, corners, metadata

models = Table(
    "models",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    # Relative to the project; empty for predictions imported without their model.
    Column("path", Text),
    # The same for two files that would predict the same.
    Column("fingerprint", Text, unique=True),
    Column("threshold", Float, nullable=False),
    Column("created_at", DateTime, nullable=False),
    sqlite_autoincrement=True,
)

# Ties a model's outputs to classes by id, so that renaming a class changes nothing.
model_classes = Table(
    "model_classes",
    metadata,
    belongs_to("model_id", "models", primary_key=True),
    Column("output", Integer, primary_key=True),
    Column("class_id", Integer, ForeignKey("classes.id"), nullable=False),
)

# A model has looked at a photo, whether or not it found anything. Row ids give the order.
predicted = Table(
    "predicted",
    metadata,
    belongs_to("model_id", "models", primary_key=True),
    belongs_to("photo_id", "photos", primary_key=True, index=True),
)

predictions = Table(
    "predictions",
    metadata,
    Column("id", Integer, primary_key=True),
    belongs_to("model_id", "models"),
    belongs_to("photo_id", "photos"),
    Column("class_id", Integer, ForeignKey("classes.id"), nullable=False),
    Column("score", Float, nullable=False),
    *corners(),
    Index(None, "photo_id", "model_id"),
)
