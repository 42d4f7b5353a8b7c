"""Cut a picture into as few windows as memory allows.

The network proposes each box from one cell of a grid. Every cell is answered by exactly one
window, which also shows `CONTEXT` pixels around it. So a seam neither cuts nor doubles a box, and
nothing has to be fused afterwards.
"""

import math
from dataclasses import dataclass
from itertools import count, pairwise, product

import numpy as np

# The backbone's stride. Windows start on it, so that they all share one grid.
GRID = 32
# A cell of the stride-16 head describes at most 240 px to each side.
CONTEXT = 256
PADDING_GREY = 114


@dataclass(frozen=True)
class Window:
    xyxy: tuple[int, int, int, int]
    # The part that this window answers for.
    core_xyxy: tuple[int, int, int, int]

    @property
    def size_wh(self) -> tuple[int, int]:
        return self.xyxy[2] - self.xyxy[0], self.xyxy[3] - self.xyxy[1]

    def cut(self, pixels: np.ndarray) -> np.ndarray:
        x1, y1, x2, y2 = self.xyxy
        part = pixels[y1:y2, x1:x2]
        missing = ((0, y2 - y1 - part.shape[0]), (0, x2 - x1 - part.shape[1]), (0, 0))
        return np.pad(part, missing, constant_values=PADDING_GREY)

    def owns(self, points_xy: np.ndarray) -> np.ndarray:
        x1, y1, x2, y2 = self.core_xyxy
        x, y = points_xy.T
        return (x1 <= x) & (x < x2) & (y1 <= y) & (y < y2)


def plan_windows(size_wh: tuple[int, int], most_pixels: int) -> list[Window]:
    """Equal windows of at most `most_pixels`, in the layout that costs least to run."""
    width, height = (_on_grid(side) for side in size_wh)
    layouts = []
    for columns in range(1, width // CONTEXT + 2):
        across = _span(width, columns)
        if across * min(height, 3 * CONTEXT) <= most_pixels:
            rows = next(rows for rows in count(1) if across * _span(height, rows) <= most_pixels)
            layouts.append((columns * across * rows * _span(height, rows), columns, rows))
    _, columns, rows = min(layouts)
    return [
        Window((x[0], y[0], x[1], y[1]), (x[2], y[2], x[3], y[3]))
        for y, x in product(_stretches(height, rows), _stretches(width, columns))
    ]


def _on_grid(length: float) -> int:
    return GRID * math.ceil(length / GRID)


def _span(length: int, parts: int) -> int:
    return min(_on_grid((length + 2 * CONTEXT * (parts - 1)) / parts), length)


def _stretches(length: int, parts: int) -> list[tuple[int, int, int, int]]:
    """Along one axis: each window's start and end, then its core's."""
    span = _span(length, parts)
    starts = [min(part * (span - 2 * CONTEXT), length - span) for part in range(parts)]
    seams = [0, *((start + span + following) // 2 for start, following in pairwise(starts)), length]
    return [
        (start, start + span, *core) for start, core in zip(starts, pairwise(seams), strict=True)
    ]
