"""The one decoder: viewer, model and export all see the same upright pixels."""

import math
from pathlib import Path

import cv2
import numpy as np

from storage.errors import StorageError
from storage.photos.header import JPEG_START, read_header

# JPEG can be decoded straight to these sizes. OpenCV names the bare flags after grey.
_REDUCED = {
    8: cv2.IMREAD_REDUCED_GRAYSCALE_8,
    4: cv2.IMREAD_REDUCED_GRAYSCALE_4,
    2: cv2.IMREAD_REDUCED_GRAYSCALE_2,
    1: 0,
}
# For each EXIF orientation, `cv2.flip`'s code. From 5 on, a transpose comes first.
_FLIPS = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}
# 16-bit values that span less than this are a sensor's raw counts, as thermal cameras write.
_RAW_SPAN = 2**14


def reduced_size(size_wh: tuple[int, int], reduction: float) -> tuple[int, int]:
    return math.ceil(size_wh[0] / reduction), math.ceil(size_wh[1] / reduction)


def decode(file: Path, size_wh: tuple[int, int], reduction: float = 1) -> np.ndarray:
    """Upright RGB uint8 of `reduced_size(size_wh, reduction)`, given the upright full size."""
    content = file.read_bytes()
    try:
        orientation = read_header(content).capture.orientation
    except StorageError as error:
        raise StorageError(f"{file.name}: {error}") from None
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    if is_jpeg := content.startswith(JPEG_START):
        flags = cv2.IMREAD_COLOR_RGB | _REDUCED[next(s for s in _REDUCED if s <= max(reduction, 1))]
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None:
        raise StorageError(f"{file.name} cannot be read as a photo.")
    if not is_jpeg:
        to_rgb = cv2.COLOR_GRAY2RGB if pixels.ndim == 2 else cv2.COLOR_BGR2RGB
        pixels = cv2.cvtColor(_eight_bit(pixels), to_rgb)
    # OpenCV turns a TIFF upright whatever it is told.
    if not content.startswith((b"II", b"MM")):
        pixels = _upright(pixels, orientation)
    wanted_wh = reduced_size(size_wh, reduction)
    if pixels.shape[1::-1] == wanted_wh:
        return pixels
    return cv2.resize(pixels, wanted_wh, interpolation=cv2.INTER_AREA)


def _upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    return cv2.flip(pixels, _FLIPS[orientation]) if orientation in _FLIPS else pixels


def _eight_bit(pixels: np.ndarray) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    low, high = float(np.nanmin(pixels)), float(np.nanmax(pixels))
    if pixels.dtype == np.uint16 and not 0 < high - low < _RAW_SPAN:
        low, high = 0, 65535
    gain = 255 / ((high - low) or 1)
    return cv2.convertScaleAbs(pixels, alpha=gain, beta=-low * gain)
