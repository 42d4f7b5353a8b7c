"""SAHI and `YOLO.predict`, given a Lineside model's weights and every core."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from detector.boxes import Boxes
from detector.inference.merge import SAME_OBJECT_IOU
from detector.inference.runtime import LOWEST_SCORE
from detector.inference.windows import GRID
from detector.modelfile import load_model
from storage.photos.records import Photo

Predict = Callable[[Photo], Boxes]
SLICE = 640


class Peers:
    """Made after `detector.yolo` is imported, which keeps Ultralytics offline."""

    def __init__(
        self, model_file: Path, class_ids: tuple[int, ...], folder: Path, device: str = "cpu"
    ) -> None:
        from ultralytics import YOLO

        network, self.card = load_model(model_file)
        torch.save({"model": network}, folder / "peer.pt")
        self.yolo = YOLO(folder / "peer.pt", task="detect")
        self.class_ids, self.folder = np.array(class_ids), folder
        self.options = {"device": device, "quantize": 32 if device == "cpu" else 16}
        self.yolo.predict(np.zeros((64, 64, 3), np.uint8), verbose=False, **self.options)

    def reduction(self, photo: Photo) -> float:
        """The peers make only our finest pass, which is to the advantage of their time."""
        return self.card.scale.reductions_for(photo.size_wh)[0]

    def yolo_from_file(self, photo: Photo) -> Boxes:
        return self.yolo_on(photo, photo.file(self.folder), 1)

    def yolo_reduced(self, photo: Photo) -> Boxes:
        reduction = self.reduction(photo)
        bgr = cv2.cvtColor(photo.pixels(self.folder, reduction), cv2.COLOR_RGB2BGR)
        return self.yolo_on(photo, bgr, reduction)

    def yolo_on(self, photo: Photo, image: Path | np.ndarray, enlargement: float) -> Boxes:
        _use_every_core()
        side = GRID * math.ceil(max(photo.size_wh) / self.reduction(photo) / GRID)
        (result,) = self.yolo.predict(
            image,
            imgsz=side,
            conf=LOWEST_SCORE,
            iou=SAME_OBJECT_IOU,
            max_det=10_000,
            verbose=False,
            **self.options,
        )
        rows = result.boxes.data.float().cpu().numpy()
        classes = self.class_ids[rows[:, 5].astype(int)]
        return Boxes.of(enlargement * rows[:, :4], classes, rows[:, 4])

    def sahi_native(self, photo: Photo) -> Boxes:
        return self._sahi(str(photo.file(self.folder)), 1)

    def sahi_reduced(self, photo: Photo) -> Boxes:
        reduction = self.reduction(photo)
        return self._sahi(photo.pixels(self.folder, reduction), reduction)

    def _sahi(self, image: str | np.ndarray, reduction: float) -> Boxes:
        from sahi.models.ultralytics import UltralyticsDetectionModel
        from sahi.predict import get_sliced_prediction

        _use_every_core()
        model = UltralyticsDetectionModel(
            model=self.yolo, confidence_threshold=LOWEST_SCORE, device="cpu", image_size=SLICE
        )
        # At a low threshold SAHI would switch to this merge by itself, with a warning.
        merge: dict[str, Any] = {"postprocess_type": "NMS", "postprocess_match_metric": "IOU"}
        result = get_sliced_prediction(image, model, SLICE, SLICE, verbose=0, **merge)
        found = result.object_prediction_list
        return Boxes.of(
            reduction * np.array([each.bbox.to_xyxy() for each in found]),
            self.class_ids[[each.category.id for each in found]],
            [each.score.value for each in found],
        )


def _use_every_core() -> None:
    """Ultralytics leaves one core unused, which is half of a small machine."""
    torch.set_num_threads(os.cpu_count() or 1)
    cv2.setNumThreads(os.cpu_count() or 1)
