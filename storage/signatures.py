"""Photos' appearance signatures, kept because each costs a decode."""

from collections.abc import Iterable, Mapping

import numpy as np
from sqlalchemy import Connection, insert, select

from storage.history import among
from storage.schema.labels import signatures
from storage.schema.photos import photos


def stored_signatures(db: Connection, photo_ids: Iterable[int]) -> dict[int, np.ndarray]:
    rows = db.execute(select(signatures).where(among(signatures.c.photo_id, photo_ids)))
    return {photo_id: np.frombuffer(raw, np.int8) for photo_id, raw in rows}


def store_signatures(db: Connection, by_photo: Mapping[int, np.ndarray]) -> None:
    """Photos that were removed meanwhile are passed over."""
    present = db.scalars(select(photos.c.id).where(among(photos.c.id, by_photo)))
    if rows := [{"photo_id": each, "signature": by_photo[each].tobytes()} for each in present]:
        db.execute(insert(signatures).prefix_with("OR REPLACE"), rows)
