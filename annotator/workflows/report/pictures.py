"""The report's pictures. Each photo is decoded once, however many findings it shows."""

import os
from base64 import b64encode
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from annotator.errors import explain
from annotator.jobs.progress import Progress
from annotator.workflows.crops import Crop, as_jpeg, cut_crops
from storage.errors import StorageError
from storage.findings import Finding, Sighting
from storage.project import Project

CLOSE_UP_SIZE = 640
CONTEXT_SIZE = 480
FURTHER_SIZE = 200
FURTHER_SIGHTINGS = 4
QUALITY = 78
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
    whole = Crop((0, 0, *photo.size_wh), CONTEXT_SIZE)
    *close_ups, context = map(_data_url, cut_crops(project, photo, [*crops, whole]))
    return {
        each.id: Picture(close_up, context if each.id in leading else None)
        for each, close_up in zip(sightings, close_ups, strict=True)
    }


def _data_url(pixels: np.ndarray) -> str:
    return f"data:image/jpeg;base64,{b64encode(as_jpeg(pixels, QUALITY)).decode()}"
