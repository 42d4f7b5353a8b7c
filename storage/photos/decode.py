"""The one decoder: viewer, model and export all see the same upright pixels."""

import math
from pathlib import Path

import cv2
import numpy as np

from storage.errors import StorageError

_REDUCED = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
    1: 0,
}


def reduced_size(size_wh: tuple[int, int], reduction: float) -> tuple[int, int]:
    return math.ceil(size_wh[0] / reduction), math.ceil(size_wh[1] / reduction)


def decode(file: Path, size_wh: tuple[int, int], reduction: float = 1) -> np.ndarray:
    """Upright RGB uint8 of `reduced_size(size_wh, reduction)`, given the upright full size."""
    step = next(step for step in _REDUCED if step <= max(reduction, 1))
    pixels = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR_RGB | _REDUCED[step])
    if pixels is None:
        raise StorageError(f"{file.name} cannot be read as a photo.")
    wanted_wh = reduced_size(size_wh, reduction)
    if pixels.shape[1::-1] == wanted_wh:
        return pixels
    return cv2.resize(pixels, wanted_wh, interpolation=cv2.INTER_AREA)
