"""Random changes of colour for training pictures."""

import cv2
import numpy as np

from detector.training.recipe import Variety

_LEVELS = np.arange(256.0)
# Of the pictures in false colour: pale glass on dark steel is brown rubber on pale steel, inverted.
_INVERTED_SHARE = 0.3


def recoloured(pixels: np.ndarray, variety: Variety, rng: np.random.Generator) -> np.ndarray:
    hsv = cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV)
    hue, saturation, brightness = rng.uniform(-1, 1, 3)
    values: np.ndarray = _LEVELS
    if rng.random() < variety.false_colour:
        hue, middle = hue / 2, cv2.mean(hsv)[2]
        contrast = rng.uniform(0.9, 2.2) * (-1 if rng.random() < _INVERTED_SHARE else 1)
        values = (middle + 128) / 2 + (_LEVELS - middle) * contrast
    else:
        hue, saturation = hue * variety.hue, saturation * variety.saturation
    table = np.stack(
        [
            (_LEVELS + 180 * hue) % 180,
            _LEVELS * (1 + saturation),
            values * (1 + brightness * variety.brightness),
        ],
        axis=-1,
    )
    return cv2.cvtColor(cv2.LUT(hsv, table.clip(0, 255).astype(np.uint8)[None]), cv2.COLOR_HSV2RGB)
