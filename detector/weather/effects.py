"""The effects, as Albumentations transforms.

The stock rain, snow and fog size their drops and blur by the picture, and take up to a second a
crop. These subclasses keep their parameters and draw differently; each says how.
"""

import os
import random
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

import cv2
import numpy as np

# Importing Albumentations would otherwise ask the internet for its newest version.
os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"
# It also tries its optional tensor converters, and so would bring torch into the server.
sys.modules.setdefault("albumentations.pytorch", None)  # type: ignore[arg-type]

import albumentations  # noqa: E402

Params = dict[str, Any]

LEVELS = np.arange(256) / 255
FOG_PATCH_PX = 160
GRAIN_SHEET_PX = 512


class Rain(albumentations.RandomRain):
    """Departure: drops are counted per area, where stock counts them by the picture's height."""

    def __init__(self, strength: float) -> None:
        super().__init__(drop_length=22, brightness_coefficient=1 - 0.5 * strength, p=1)
        self.drops_per_pixel = 0.004 * strength

    def get_params_dependent_on_data(self, params: Params, data: Params) -> Params:
        rng = self.random_generator
        density = self.drops_per_pixel * rng.uniform(0.6, 1.4)
        starts = _scatter(params["shape"], density, rng, margin=self.drop_length)
        fall = np.array([rng.uniform(*self.slant_range), self.drop_length])
        ends = starts + rng.uniform(0.4, 1.2, (len(starts), 1)) * fall
        return {"streaks": np.stack([starts, ends], axis=1).astype(np.int32)}

    def apply(self, img: np.ndarray, streaks: np.ndarray, **params: Any) -> np.ndarray:
        wet = cv2.convertScaleAbs(img, alpha=self.brightness_coefficient, beta=8)
        cv2.polylines(wet, list(streaks[::2]), False, self.drop_color)
        cv2.polylines(wet, list(streaks[1::2]), False, [0.75 * level for level in self.drop_color])
        return cv2.GaussianBlur(wet, (3, 3), 0)


class Snow(albumentations.RandomSnow):
    """Departure: snow lies on the lit surfaces and flakes fall, as the paper describes it.

    Stock draws no flakes, and bleaches the darkest pixels, which are often the insulator.
    """

    def __init__(self, strength: float) -> None:
        super().__init__(snow_point_range=(0.2 * strength, 0.6 * strength), p=1)

    def get_params_dependent_on_data(self, params: Params, data: Params) -> Params:
        rng = self.random_generator
        snow_point = rng.uniform(*self.snow_point_range)
        starts = _scatter(params["shape"], 0.012 * snow_point, rng, margin=4)
        ends = starts + rng.uniform(0, 1, (len(starts), 1)) * (rng.uniform(-3, 3), 3)
        return {"snow_point": snow_point, "flakes": np.stack([starts, ends], 1).astype(np.int32)}

    def apply(
        self, img: np.ndarray, snow_point: float, flakes: np.ndarray, **params: Any
    ) -> np.ndarray:
        # Never full cover: a white insulator must keep its ribs.
        cover = min(1.8 * snow_point, 0.65) * np.clip(
            (LEVELS - 0.45 + 0.5 * snow_point) / 0.3, 0, 1
        )
        lightness = cv2.cvtColor(img, cv2.COLOR_RGB2GRAY)
        snowy = _whiten(img, cv2.LUT(lightness, _table(cover)), white=242)
        near = len(flakes) // 4
        cv2.polylines(snowy, list(flakes[:near]), False, (250, 250, 255), 2)
        cv2.polylines(snowy, list(flakes[near:]), False, (255, 255, 255), 1)
        return cv2.GaussianBlur(snowy, (3, 3), 0)


class Fog(albumentations.RandomFog):
    """Departure: one uneven veil, whose depth is the fog coefficient.

    Stock blends the whole picture once for each of thousands of discs, then blurs it by a
    thirtieth of its side, which wipes out small insulators.
    """

    def __init__(self, strength: float) -> None:
        super().__init__(fog_coef_range=(0.2 * strength, 0.6 * strength), p=1)

    def get_params_dependent_on_data(self, params: Params, data: Params) -> Params:
        rng = self.random_generator
        patches = [side // FOG_PATCH_PX + 2 for side in params["shape"][:2]]
        depth = 2.2 * rng.uniform(*self.fog_coef_range) * rng.uniform(0.6, 1.4, patches)
        return {"opacity": _table(1 - np.exp(-depth)), "white": int(rng.integers(200, 236))}

    def apply(self, img: np.ndarray, opacity: np.ndarray, white: int, **params: Any) -> np.ndarray:
        veil = cv2.resize(opacity, img.shape[1::-1], interpolation=cv2.INTER_LINEAR)
        return _whiten(cv2.GaussianBlur(img, (3, 3), 0), veil, white)


class WeakLight(albumentations.ImageOnlyTransform):
    """Dusk or a tunnel's mouth: less light, a bluer cast, and the sensor's grain."""

    def __init__(self, strength: float) -> None:
        super().__init__(p=1)
        self.strength = strength

    def get_params(self) -> Params:
        rng = self.random_generator
        dusk = self.strength * rng.uniform(0.6, 1.4)
        return {"dusk": dusk, "shift": rng.integers(GRAIN_SHEET_PX, size=2)}

    def apply(self, img: np.ndarray, dusk: float, shift: np.ndarray, **params: Any) -> np.ndarray:
        gains = np.exp(-dusk * np.array([1.65, 1.55, 1.3]))
        dark = cv2.transform(img, np.diag(gains))
        height, width = img.shape[:2]
        grain = np.roll(_grain(), shift, axis=(0, 1))[:height, :width]
        below, beside = height - grain.shape[0], width - grain.shape[1]
        grain = cv2.copyMakeBorder(grain, 0, below, 0, beside, cv2.BORDER_WRAP)
        return cv2.addWeighted(dark, 1, grain, dusk / 5, -128 * dusk / 5)


def motion_blur(strength: float) -> albumentations.MotionBlur:
    longest = 3 + 2 * round(6 * strength)
    # A kernel off its centre would move the insulator out of its box.
    return albumentations.MotionBlur(
        blur_limit=(max(longest - 4, 3), longest), allow_shifted=False, direction_range=(0, 0), p=1
    )


EFFECTS: dict[str, Callable[[float], albumentations.ImageOnlyTransform]] = {
    "rain": Rain,
    "snow": Snow,
    "fog": Fog,
    "weak_light": WeakLight,
    "motion_blur": motion_blur,
}


def lay_on(effect: str, strength: float, rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    # A transform holds its random state, so threads cannot share one.
    transform = EFFECTS[effect](strength)
    transform.set_random_state(rng, random.Random(rng.random()))
    return transform(image=rgb)["image"]


def _scatter(
    shape: tuple[int, ...], per_pixel: float, rng: np.random.Generator, margin: int
) -> np.ndarray:
    """Points (n, 2) over the picture and a margin round it, from which things fall in."""
    extent = np.array([shape[1], shape[0]]) + 2 * margin
    return rng.random((round(extent.prod() * per_pixel), 2)) * extent - margin


def _table(fractions: np.ndarray) -> np.ndarray:
    return np.rint(255 * fractions).astype(np.uint8)


def _whiten(rgb: np.ndarray, opacity: np.ndarray, white: int) -> np.ndarray:
    """Blend towards the grey level `white`, by a uint8 `opacity` for each pixel."""
    veil = cv2.cvtColor(opacity, cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(rgb - cv2.multiply(rgb, veil, scale=1 / 255), 1, veil, white / 255, 0)


@cache
def _grain() -> np.ndarray:
    """Noise about 128, made once: drawing it for each crop would cost more than all the rest."""
    noise = np.random.default_rng(0).normal(128, 32, (GRAIN_SHEET_PX, GRAIN_SHEET_PX, 3))
    return noise.clip(0, 255).astype(np.uint8)
