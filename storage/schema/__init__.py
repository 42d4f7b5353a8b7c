"""The database's tables, by subject. A change here needs a revision in `storage/migrations`."""

from storage.schema import findings, labels, models, photos
from storage.schema.base import metadata

__all__ = ["findings", "labels", "metadata", "models", "photos"]
