"""Live scores during a run: whole validation photos, as many as can be scored in a moment."""

import time
from collections.abc import Sequence
from functools import partial

import numpy as np
import torch

from annotator.workflows.retrain.runs import Reading
from annotator.workflows.retrain.snapshot import Example
from detector.boxes import Boxes
from detector.inference.detector import Detector, Source
from detector.inference.torch_runtime import TorchRuntime
from detector.networks.network import Network
from detector.scale import WorkingScale
from detector.scoring import score
from storage.errors import StorageError
from storage.photos.records import Photo
from storage.project import Project

SECONDS = 2.0
MEMORY_BYTES = 500_000_000


class Watch:
    def __init__(self, project: Project, device: torch.device) -> None:
        self.examples: list[Example] = []
        # To decode and predict one photo: what the final scoring will cost.
        self.seconds_per_photo = 0.0
        self._project = project
        self._device = device
        self._pixels: dict[tuple[int, float], np.ndarray] = {}

    def choose(
        self, validation: Sequence[Example], network: Network, scale: WorkingScale, count: int = 0
    ) -> None:
        """Take photos, those with boxes first, until time or memory is up; or else `count`."""
        detector = Detector(TorchRuntime(network, self._device), scale)
        began = time.monotonic()
        for example in sorted(validation, key=lambda each: not len(each.truth.boxes)):
            try:
                detector.detect(example.photo.size_wh, partial(self._read, example.photo))
            except StorageError:
                continue
            self.examples.append(example)
            if len(self.examples) == 1:
                # The first photo also pays for waking the device.
                began = time.monotonic()
            spent = time.monotonic() - began
            self.seconds_per_photo = spent / max(len(self.examples) - 1, 1)
            full = sum(pixels.size for pixels in self._pixels.values()) > MEMORY_BYTES
            if len(self.examples) == count or (not count and (full or spent > SECONDS)):
                break

    def read(
        self, network: Network, scale: WorkingScale, class_ids: Sequence[int]
    ) -> Reading | None:
        """Nothing, when there is no box to score against."""
        truths = [example.truth for example in self.examples]
        if not any(len(truth.boxes) for truth in truths):
            return None
        detector = Detector(TorchRuntime(network, self._device), scale, class_ids)
        sources = [
            Source(None, e.photo.size_wh, partial(self._read, e.photo)) for e in self.examples
        ]
        scores = score(
            [boxes for _, boxes in detector.stream(sources) if isinstance(boxes, Boxes)], truths
        )
        curve = scores.curve.thinned(80)
        # Accepted boxes have the starting model's corners, which tight IoUs would reward.
        flattered = any(truth.accepted for truth in truths)
        return Reading(
            map50=scores.map50,
            map50_95=scores.map50_95,
            precision=curve.precision.round(4).tolist(),
            recall=curve.recall.round(4).tolist(),
            merit=scores.map50 if flattered else (scores.map50 + scores.map50_95) / 2,
        )

    def _read(self, photo: Photo, reduction: float) -> np.ndarray:
        if (photo.id, reduction) not in self._pixels:
            self._pixels[photo.id, reduction] = photo.pixels(self._project.folder, reduction)
        return self._pixels[photo.id, reduction]
