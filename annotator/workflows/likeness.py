"""Appearance signatures of a project's photos, each computed once."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from annotator.jobs.progress import SILENT, Progress
from detector.likeness import signature
from storage.errors import StorageError
from storage.photos.records import Photo
from storage.project import Project
from storage.signatures import store_signatures, stored_signatures

SHORT_SIDE = 128


def signatures_of(
    project: Project, photos: Sequence[Photo], progress: Progress = SILENT
) -> dict[int, np.ndarray]:
    """By photo id. Photos that cannot be read, or are not reached before a stop, are left out."""
    with project.reading() as db:
        known = stored_signatures(db, (photo.id for photo in photos))
    missing = [photo for photo in photos if photo.id not in known]
    computed = {}
    for done, photo in enumerate(missing):
        if progress.stop_requested():
            break
        progress.update(done, len(missing), "Looking for near-copies")
        reduction = max(min(photo.size_wh) / SHORT_SIDE, 1)
        with suppress(StorageError):
            computed[photo.id] = signature(photo.pixels(project.folder, reduction))
    if computed:
        with project.writing() as db:
            store_signatures(db, computed)
    return known | computed
