"""Photos cut into patches at the working scale, kept in the project's cache between runs."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

from annotator.jobs.progress import Progress
from annotator.workflows.retrain.snapshot import Example
from detector.scale import WorkingScale
from detector.training.patches import Patch, choose_windows, scaled, within
from storage.errors import StorageError
from storage.files import replacing
from storage.photos.decode import reduced_size
from storage.project import Project

_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, 0x111111)
_MOST_DECODERS = 8


def cut_patches(
    project: Project,
    examples: Sequence[Example],
    scale: WorkingScale,
    picture_side: int,
    progress: Progress,
) -> dict[int, list[Patch]]:
    """By photo id. Photos that cannot be read, or are not reached before a stop, are left out."""
    cut = partial(_cut, project, scale, picture_side, progress)
    patches = {}
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_DECODERS)) as decoders:
        for done, (example, own) in enumerate(
            zip(examples, decoders.map(cut, examples), strict=True)
        ):
            progress.update(done, len(examples), "Cutting photos to the working scale")
            if own:
                patches[example.photo.id] = own
    return patches


def _cut(
    project: Project, scale: WorkingScale, picture_side: int, progress: Progress, example: Example
) -> list[Patch]:
    photo = example.photo
    patches = []
    for reduction in scale.reductions_for(photo.size_wh):
        size_wh = reduced_size(photo.size_wh, reduction)
        truth = scaled(example.truth, np.divide(size_wh, photo.size_wh))
        pixels = None
        for window in choose_windows(size_wh, truth, picture_side, seed=photo.id):
            name = "-".join(f"{number:g}" for number in (reduction, *window))
            file = project.cache / "patches" / f"{photo.fingerprint}-{name}.jpg"
            if not file.exists():
                if progress.stop_requested():
                    return []
                try:
                    pixels = photo.pixels(project.folder, reduction) if pixels is None else pixels
                except StorageError:
                    return []
                left, top, right, bottom = window
                bgr = cv2.cvtColor(pixels[top:bottom, left:right], cv2.COLOR_RGB2BGR)
                with replacing(file, durable=False) as scratch:
                    scratch.write_bytes(cv2.imencode(".jpg", bgr, _JPEG)[1].tobytes())
            patches.append(Patch(file, within(truth, window)))
    return patches


def drop_other_patches(project: Project, kept: Sequence[Patch]) -> None:
    """So that the cache holds one run's patches, however many runs there have been."""
    for file in set((project.cache / "patches").iterdir()) - {patch.file for patch in kept}:
        file.unlink(missing_ok=True)
