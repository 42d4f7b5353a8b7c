"""Which parts of a photo are worth keeping for training, at the working scale.

A patch is somewhat larger than a training picture, so that each visit can frame it differently.
"""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from detector.boxes import Truth, as_xyxy, covered, sides

Window = tuple[int, int, int, int]

PICTURE_SIDES = (256, 512)
PATCH_PER_PICTURE = 1.6
BACKGROUND_PATCHES = 3


@dataclass(frozen=True)
class Patch:
    file: Path
    # In the patch's pixels and not clipped to it, so that a cut box is known to be cut.
    truth: Truth


def picture_side_for(xyxy: np.ndarray, longest_photo_side: float) -> int:
    """The side of the training pictures: as small, and so as quick, as holds most boxes whole."""
    wanted = np.clip(np.percentile(sides(xyxy).max(axis=1), 90), *PICTURE_SIDES)
    return max(32 * math.ceil(min(wanted, longest_photo_side) / 32), 64)


def choose_windows(size_wh: tuple[int, int], truth: Truth, side: int, seed: int) -> list[Window]:
    """Windows that hold every box and known background, and a few that hold whatever is there."""
    size = np.array(size_wh)
    window_wh = np.minimum(size, round(side * PATCH_PER_PICTURE))
    if size.prod() <= 3 * window_wh.prod():
        return [(0, 0, *size_wh)]

    def around(centre: np.ndarray) -> Window:
        left, top = np.clip(centre - window_wh / 2, 0, size - window_wh).astype(int).tolist()
        return left, top, left + int(window_wh[0]), top + int(window_wh[1])

    windows = []
    waiting = np.concatenate([truth.boxes.xyxy, truth.background_xyxy])
    while len(waiting):
        windows.append(around(waiting[0].reshape(2, 2).mean(axis=0)))
        waiting = waiting[1:][covered(waiting[1:], as_xyxy(windows[-1]))[:, 0] < 0.999]
    anywhere = np.random.default_rng(seed).uniform(0, size, (BACKGROUND_PATCHES, 2))
    return list(dict.fromkeys([*windows, *map(around, anywhere)]))


def scaled(truth: Truth, factor_xy: np.ndarray) -> Truth:
    factor = np.tile(factor_xy, 2)
    return truth.moved(lambda xyxy: xyxy * factor)


def within(truth: Truth, window: Window) -> Truth:
    """What touches the window, measured from its corner."""

    def touching(xyxy: np.ndarray) -> np.ndarray:
        return np.all((xyxy[:, :2] < window[2:]) & (xyxy[:, 2:] > window[:2]), axis=1)

    return Truth(
        boxes=truth.boxes[touching(truth.boxes.xyxy)],
        ignored_xyxy=truth.ignored_xyxy[touching(truth.ignored_xyxy)],
        background_xyxy=truth.background_xyxy[touching(truth.background_xyxy)],
        unlabelled_classes=truth.unlabelled_classes,
    ).moved(lambda xyxy: xyxy - window[:2] * 2)
