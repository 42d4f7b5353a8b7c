"""Parts of a photo as small pictures."""

import math
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from annotator.errors import WorkflowError
from storage.photos.records import Photo
from storage.project import Project

JPEG_QUALITY = 88


@dataclass(frozen=True)
class Crop:
    """`xyxy` with `margin` of its longer side around it, shrunk to at most `size` pixels."""

    xyxy: Sequence[float]
    size: int = 256
    margin: float = 0.15

    def window(self, size_wh: tuple[int, int]) -> tuple[int, int, int, int]:
        """What is really cut, in whole pixels of the original."""
        x1, y1, x2, y2 = self.xyxy
        around = self.margin * max(x2 - x1, y2 - y1)
        left, top = math.floor(max(x1 - around, 0)), math.floor(max(y1 - around, 0))
        right = math.ceil(min(x2 + around, size_wh[0]))
        bottom = math.ceil(min(y2 + around, size_wh[1]))
        if right <= left or bottom <= top:
            raise WorkflowError("That rectangle holds no part of the photo.")
        return left, top, right, bottom

    def shape_wh(self, size_wh: tuple[int, int]) -> tuple[int, int]:
        left, top, right, bottom = self.window(size_wh)
        shrink = max(max(right - left, bottom - top) / self.size, 1)
        return max(round((right - left) / shrink), 1), max(round((bottom - top) / shrink), 1)

    def reduction(self, size_wh: tuple[int, int]) -> int:
        """The coarsest power of two that still has all the crop's detail."""
        left, top, right, bottom = self.window(size_wh)
        return 1 << int(math.log2(max(max(right - left, bottom - top) / self.size, 1)))

    def cut(self, pixels: np.ndarray, reduction: int, size_wh: tuple[int, int]) -> np.ndarray:
        """From `pixels`, a photo of `size_wh` decoded `reduction` times smaller."""
        return resample(pixels, reduction, self.window(size_wh), self.shape_wh(size_wh))


def cut_crops(project: Project, photo: Photo, crops: Sequence[Crop]) -> list[np.ndarray]:
    """RGB pictures, from one decode at the coarsest reduction that serves them all."""
    if not crops:
        return []
    reduction = min(crop.reduction(photo.size_wh) for crop in crops)
    pixels = photo.pixels(project.folder, reduction)
    return [crop.cut(pixels, reduction, photo.size_wh) for crop in crops]


def resample(
    pixels: np.ndarray, reduction: int, window: Sequence[int], shape_wh: tuple[int, int]
) -> np.ndarray:
    """A copy of `window`, given in pixels of the original, at `shape_wh`."""
    left, top = (side // reduction for side in window[:2])
    right, bottom = (math.ceil(side / reduction) for side in window[2:])
    return cv2.resize(pixels[top:bottom, left:right], shape_wh, interpolation=cv2.INTER_AREA)


def as_jpeg(pixels: np.ndarray, quality: int = JPEG_QUALITY) -> bytes:
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    # Colour keeps its full resolution: rust and flashover marks are a few pixels wide.
    colour = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality, *colour])[1].tobytes()


def as_data_url(pixels: np.ndarray, quality: int = JPEG_QUALITY) -> str:
    return f"data:image/jpeg;base64,{b64encode(as_jpeg(pixels, quality)).decode()}"
