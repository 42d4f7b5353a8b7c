"""Training pictures, pieced together from patches.

Departure: Ultralytics' mosaic leaves grey around a shrunken photo. Here what one piece leaves
free is filled by the next, so every pixel that the network pays for teaches it something.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
import psutil
from cachetools import LRUCache

from detector.boxes import Truth, areas, as_xyxy, sides
from detector.scale import LONGEST_BOX
from detector.training.colour import recoloured
from detector.training.patches import Patch, Window, scaled, within
from detector.training.recipe import Variety
from detector.weather import WeatherMix

EVERY_CLASS = -1

_BACKGROUND_SHARE = 0.2
_REJECTION_WEIGHT = 3
_AIMED_SHARE = 0.85
# With less of it in view, a cut box is neither an object nor background.
_VISIBLE_SHARE = 0.6
_THINNEST_BOX = 2
_THINNEST_PIECE = 24


@dataclass
class Picture:
    """Rows are class and `xyxy`. Nothing is taught of a class inside its `unknown` rows."""

    pixels: np.ndarray
    boxes: list[tuple[float, ...]] = field(default_factory=list)
    unknown: list[tuple[float, ...]] = field(default_factory=list)


class PictureMaker:
    def __init__(
        self,
        patches: Sequence[Patch],
        side: int,
        variety: Variety,
        weather: WeatherMix,
    ) -> None:
        self.patches = patches
        self.side = side
        self._variety = variety
        self._weather = weather
        self._cumulative_chances = np.cumsum(_chances(patches))
        # Each of up to a dozen batch makers has a cache of its own.
        memory_bytes = psutil.virtual_memory().total // 32
        self._decoded: LRUCache[Path, np.ndarray] = LRUCache(memory_bytes, np.size)

    def make(self, rng: np.random.Generator) -> Picture:
        picture = Picture(np.full((self.side, self.side, 3), 114, np.uint8))
        mosaic = rng.random() < self._variety.mosaic
        free: list[Window] = [(0, 0, self.side, self.side)]
        while free:
            left, top, right, bottom = cell = free.pop()
            if min(right - left, bottom - top) >= _THINNEST_PIECE:
                x, y = self._add_piece(picture, cell, mosaic, rng)
                free += [(x, top, right, y), (left, y, right, bottom)]
                mosaic = False
        picture.pixels = self._weather.apply(picture.pixels, rng)
        return picture

    def _add_piece(
        self, picture: Picture, cell: Window, leave_room: bool, rng: np.random.Generator
    ) -> tuple[int, int]:
        """Paste a piece at the cell's top left corner, and return the opposite corner."""
        chance = rng.random() * self._cumulative_chances[-1]
        patch = self.patches[np.searchsorted(self._cumulative_chances, chance)]
        pixels, truth = self._turned(self._pixels(patch.file), patch.truth, rng)
        patch_wh = np.array(pixels.shape[1::-1])
        room_wh = np.subtract(cell[2:], cell[:2])

        aims = np.concatenate([truth.boxes.xyxy, truth.background_xyxy])
        aimed = len(aims) and rng.random() < _AIMED_SHARE
        aim = aims[rng.integers(len(aims))] if aimed else np.tile(rng.uniform(0, patch_wh), 2)
        aim_wh = aim[2:] - aim[:2]
        zoom_xy = self._zoom(float((room_wh / np.maximum(aim_wh, 1)).min()), rng)
        if leave_room:
            room_wh = np.clip(room_wh * rng.uniform(0.4, 0.8, 2), aim_wh * zoom_xy, room_wh)

        source_wh = np.clip(room_wh / zoom_xy, 1, patch_wh)
        piece_wh = np.maximum(np.rint(source_wh * zoom_xy), 1).astype(int)
        source_wh = np.rint(source_wh).astype(int)
        # Anywhere that keeps the aim in view.
        first, last = aim[2:] - source_wh, aim[:2]
        corner = np.clip(first + rng.random(2) * (last - first), 0, patch_wh - source_wh)
        x, y = corner.astype(int)
        window = (x, y, x + source_wh[0], y + source_wh[1])

        smooth = cv2.INTER_AREA if zoom_xy.max() < 0.6 else cv2.INTER_LINEAR
        piece = cv2.resize(pixels[y : window[3], x : window[2]], piece_wh, interpolation=smooth)
        right, bottom = cell[:2] + piece_wh
        picture.pixels[cell[1] : bottom, cell[0] : right] = recoloured(piece, self._variety, rng)
        _label(picture, scaled(within(truth, window), piece_wh / source_wh), cell[:2], piece_wh)
        return right, bottom

    def _zoom(self, fitting: float, rng: np.random.Generator) -> np.ndarray:
        """A zoom for x and y that, if the variety allows, is at most `fitting`."""
        least, most = self._variety.zoom
        zoom = rng.uniform(least, np.clip(fitting, least, most))
        stretch = math.exp(rng.uniform(-0.5, 0.5) * self._variety.stretch)
        return np.array([zoom * stretch, zoom / stretch])

    def _turned(
        self, pixels: np.ndarray, truth: Truth, rng: np.random.Generator
    ) -> tuple[np.ndarray, Truth]:
        height, width = pixels.shape[:2]
        mirror, flip, transpose = rng.random(3) < (0.5, 0.3, 0.3)
        if mirror:
            pixels = cv2.flip(pixels, 1)
            truth = truth.moved(
                lambda xyxy: xyxy[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (width, 0) * 2
            )
        if flip and not self._variety.upright:
            pixels = cv2.flip(pixels, 0)
            truth = truth.moved(
                lambda xyxy: xyxy[:, [0, 3, 2, 1]] * (1, -1, 1, -1) + (0, height) * 2
            )
        if transpose and not self._variety.upright:
            pixels = cv2.transpose(pixels)
            truth = truth.moved(lambda xyxy: xyxy[:, [1, 0, 3, 2]])
        return pixels, truth

    def _pixels(self, file: Path) -> np.ndarray:
        if file not in self._decoded:
            pixels = cv2.imdecode(np.fromfile(file, np.uint8), cv2.IMREAD_COLOR_RGB)
            if pixels is None:
                # Cut short by a power loss: the caller cuts a missing patch anew.
                file.unlink()
                raise FileNotFoundError(file)
            self._decoded[file] = pixels
        return self._decoded[file]


def _chances(patches: Sequence[Patch]) -> np.ndarray:
    """However many photos are empty, most pieces hold a box."""
    empty = np.array([not len(patch.truth.boxes) for patch in patches])
    rejected = np.array([len(patch.truth.background_xyxy) > 0 for patch in patches])
    chances = np.where(empty & rejected, _REJECTION_WEIGHT, 1.0)
    allowed = max((~empty).sum(), 1) * _BACKGROUND_SHARE / (1 - _BACKGROUND_SHARE)
    chances[empty] *= min(allowed / max(chances[empty].sum(), 1), 1)
    return chances


def _label(picture: Picture, truth: Truth, corner: Sequence[int], piece_wh: np.ndarray) -> None:
    def placed(xyxy: np.ndarray) -> np.ndarray:
        return xyxy.clip(0, np.tile(piece_wh, 2)) + np.tile(corner, 2)

    xyxy = placed(truth.boxes.xyxy)
    taught = (
        (areas(xyxy) >= _VISIBLE_SHARE * areas(truth.boxes.xyxy))
        & (sides(xyxy).min(axis=1) >= _THINNEST_BOX)
        & (sides(xyxy).max(axis=1) <= 1.15 * LONGEST_BOX)
    )
    picture.boxes += zip(truth.boxes.classes[taught], *xyxy[taught].T, strict=True)
    picture.unknown += [
        (EVERY_CLASS, *row) for row in (*xyxy[~taught], *placed(truth.ignored_xyxy))
    ]
    (piece,) = placed(as_xyxy((0, 0, *piece_wh)))
    picture.unknown += [(unlabelled, *piece) for unlabelled in truth.unlabelled_classes]
