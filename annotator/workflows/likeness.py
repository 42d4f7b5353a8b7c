"""Appearance signatures of a project's photos, each computed once."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np

from annotator.jobs.progress import SILENT, Progress
from detector.likeness import signature
from storage.errors import StorageError
from storage.photos.records import Photo
from storage.project import Project
from storage.signatures import store_signatures, stored_signatures

SHORT_SIDE = 128
DECODERS = 4


def signatures_of(
    project: Project, photos: Sequence[Photo], progress: Progress = SILENT
) -> dict[int, np.ndarray]:
    """By photo id. Photos that cannot be read, or are not reached before a stop, are left out."""
    with project.reading() as db:
        known = stored_signatures(db, (photo.id for photo in photos))
    missing = [photo for photo in photos if photo.id not in known]
    computed = {}

    def compute(photo: Photo) -> None:
        reduction = max(min(photo.size_wh) / SHORT_SIDE, 1)
        if not progress.stop_requested():
            with suppress(StorageError):
                computed[photo.id] = signature(photo.pixels(project.folder, reduction))

    with ThreadPoolExecutor(DECODERS) as pool:
        for done, _ in enumerate(pool.map(compute, missing), 1):
            progress.update(done, len(missing), "Looking for near-copies")
    if computed:
        with project.writing() as db:
            store_signatures(db, computed)
    return known | computed
