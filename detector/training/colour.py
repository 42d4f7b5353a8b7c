"""Random changes of colour for training pictures."""

import cv2
import numpy as np

from detector.training.recipe import Variety

_LEVELS = np.arange(256, dtype=np.float32)


def recoloured(pixels: np.ndarray, variety: Variety, rng: np.random.Generator) -> np.ndarray:
    hue, saturation, brightness = rng.uniform(-1, 1, 3)
    false_colour = rng.random() < variety.false_colour
    hues = _LEVELS + 180 * hue * (0.5 if false_colour else variety.hue)
    saturations = _LEVELS * (1 + saturation * (1 if false_colour else variety.saturation))
    contrast = rng.uniform(0.8, 1.6) if false_colour else 1
    values = (128 + (_LEVELS - 128) * contrast) * (1 + brightness * variety.brightness)
    table = np.stack([hues % 180, saturations, values], axis=-1).clip(0, 255).astype(np.uint8)
    hsv = cv2.LUT(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV), table[None])
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)
