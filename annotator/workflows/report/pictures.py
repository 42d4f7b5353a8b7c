"""The report's pictures. Each photo is decoded once, however many findings it shows."""

import math
import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from annotator.errors import explain
from annotator.jobs.progress import Progress
from annotator.workflows.crops import Crop, as_data_url
from storage.errors import StorageError
from storage.findings import Finding, Sighting
from storage.photos.records import Photo
from storage.project import Project

CLOSE_UP_SIZE = 560
CONTEXT_SIZE = 420
FURTHER_SIZE = 200
FURTHER_SIGHTINGS = 4
QUALITY = 75
# Across each pixel of a picture.
MOST_SAMPLES = 4
# Each thread holds a decoded photo, of up to 165 MB.
MOST_THREADS = 4


@dataclass(frozen=True)
class Picture:
    """Data URLs. Only a finding's first sighting has a `context`, the whole photo."""

    crop: str
    context: str | None


def illustrate(
    project: Project, findings: list[Finding], progress: Progress
) -> tuple[dict[int, Picture], list[str]]:
    """Pictures by sighting id, and a sentence for each photo that could not be read."""
    leading = {finding.sightings[0].id for finding in findings}
    by_photo = defaultdict(list)
    for finding in findings:
        for sighting in finding.sightings[: 1 + FURTHER_SIGHTINGS]:
            by_photo[sighting.photo.id].append(sighting)
    pictures: dict[int, Picture] = {}
    problems = []
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS)) as pool:
        cutting = [pool.submit(_pictures, project, each, leading) for each in by_photo.values()]
        for done, future in enumerate(cutting):
            if progress.stop_requested():
                pool.shutdown(cancel_futures=True)
                break
            progress.update(done, len(cutting), "Cutting the findings' pictures")
            try:
                pictures |= future.result()
            except (StorageError, OSError) as error:
                problems.append(explain(error))
    return pictures, problems


def _pictures(project: Project, sightings: list[Sighting], leading: set[int]) -> dict[int, Picture]:
    photo = sightings[0].photo
    crops = [
        Crop(each.xyxy, CLOSE_UP_SIZE if each.id in leading else FURTHER_SIZE) for each in sightings
    ]
    crops.append(Crop((0, 0, *photo.size_wh), CONTEXT_SIZE))
    reduction = min(crop.reduction(photo.size_wh) for crop in crops)
    pixels = photo.pixels(project.folder, reduction)
    *close_ups, context = (
        as_data_url(_cut(pixels, reduction, crop, photo), QUALITY) for crop in crops
    )
    return {
        each.id: Picture(close_up, context if each.id in leading else None)
        for each, close_up in zip(sightings, close_ups, strict=True)
    }


def _cut(pixels: np.ndarray, reduction: int, crop: Crop, photo: Photo) -> np.ndarray:
    """Like `Crop.cut`, whose exact averaging would take as long as the decoding.

    This samples a multiple of the wanted size and halves it, which OpenCV does far faster.
    """
    left, top, right, bottom = (side / reduction for side in crop.window(photo.size_wh))
    window = pixels[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
    width, height = crop.shape_wh(photo.size_wh)
    samples = min(crop.reduction(photo.size_wh) // reduction, MOST_SAMPLES)
    picture = cv2.resize(window, (width * samples, height * samples))
    while picture.shape[1] > width:
        picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return picture
