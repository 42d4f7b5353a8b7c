"""A long flight of 48 MP photos, made of a few composites that each stand for many."""

from itertools import cycle
from pathlib import Path

import numpy as np
from sqlalchemy import insert, select

from annotator.workflows.importing import import_photos
from storage.project import Project
from storage.reviews import start_reviews
from storage.schema.labels import boxes
from storage.schema.photos import photos
from tests.review_window import new_model

# Of a size that Tab shows at 100% or a little more.
PROPOSALS = [(x, 2800, x + 350, 2950, 1, 0.9) for x in (1500, 3900, 6300)]


def make_survey(project: Project, composites: Path, count: int) -> list[int]:
    """Import the composites, which are done, and return the ids of `count` new photos.

    These have fingerprints of their own, so no cache of ours or the browser's knows two alike.
    """
    import_photos(project, [composites])
    with project.writing() as db:
        originals = db.execute(select(photos)).mappings().all()
        ids = list(range(len(originals) + 1, len(originals) + 1 + count))
        rows = [
            {**original, "id": each, "fingerprint": f"{each:032x}", "name": f"DJI_{each:04}.JPG"}
            for each, original in zip(ids, cycle(originals))
        ]
        db.execute(insert(photos), rows)
        start_reviews(db, ids)
    new_model(project, dict.fromkeys(ids, PROPOSALS))
    return ids


def scatter_boxes(project: Project, photo_id: int, count: int) -> None:
    """One box in the middle of the photo, and the others anywhere else."""
    rng = np.random.default_rng(count)
    corners = rng.uniform(0, (7800, 5800), (count * 2, 2))
    corners = corners[np.abs(corners - (3950, 2950)).max(axis=1) > 400][: count - 1]
    xyxy = [
        [3800, 2850, 4200, 3150],
        *np.c_[corners, corners + rng.uniform(30, 150, corners.shape)],
    ]
    common = {"photo_id": photo_id, "class_id": 1, "origin": "imported", "revision": 0}
    rows = [dict(zip(("x1", "y1", "x2", "y2"), row, strict=True), **common) for row in xyxy]
    with project.writing() as db:
        db.execute(insert(boxes), rows)
