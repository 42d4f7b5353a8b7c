"""The working scale: how much a photo is reduced before a model looks at it."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, PositiveInt

from detector.boxes import areas, sides

_Reductions = Annotated[
    tuple[Annotated[float, Field(ge=1, le=1000)], ...], Field(min_length=1, max_length=4)
]

REDUCTIONS = (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32)

# Sizes in pixels at the network's input. A box's size is the root of its area.
TYPICAL_BOX = 44
SMALL_BOX = 10
# Without a P5 head a box ends at 480 px; stay clear of that.
LONGEST_BOX = 400
SMALLEST_PICTURE = 320
# Long sides of the picture that the network sees.
CLOSE_UP = 600
CLOSE_LOOK = 2048
WHOLE_LOOK = 448

# Photos whose long sides differ by less than this come from one kind of camera.
SAME_CAMERA = 1.25


class WorkingScale(BaseModel, frozen=True):
    # By the long side of the photos trained on: the reduction of each pass, finest first.
    passes: Annotated[dict[PositiveInt, _Reductions], Field(min_length=1)]

    def reductions_for(self, size_wh: tuple[int, int]) -> tuple[float, ...]:
        """The passes for one photo, finest first."""
        side = max(size_wh)
        known = _nearest(self.passes, side)
        if _same_camera(known, side):
            return self.passes[known]
        # Another camera. If the model learnt from surveys, objects probably fill the same share of
        # its photos. A model of close-ups says nothing of that, so look as closely as is cheap.
        picture = known / self.passes[known][0]
        fine = _nearest(REDUCTIONS, side / (picture if picture > CLOSE_UP else CLOSE_LOOK))
        if side / fine <= LONGEST_BOX:
            return (fine,)
        return fine, max(_nearest(REDUCTIONS, side / WHOLE_LOOK), 2 * fine)

    def pixels_for(self, size_wh: tuple[int, int]) -> float:
        """How many pixels the network looks at for one photo."""
        return sum(math.prod(size_wh) / reduction**2 for reduction in self.reductions_for(size_wh))


def choose_scale(photos: Iterable[tuple[tuple[int, int], np.ndarray]]) -> WorkingScale:
    """From each photo's size and its boxes' `xyxy`. At least one photo must have a box."""
    cameras: dict[int, list[np.ndarray]] = {}
    for size_wh, xyxy in photos:
        if len(xyxy):
            side = max(size_wh)
            camera = next((known for known in cameras if _same_camera(known, side)), side)
            cameras.setdefault(camera, []).append(xyxy)
    return WorkingScale(
        passes={side: _passes(side, np.concatenate(xyxy)) for side, xyxy in cameras.items()}
    )


def whole_photo_scale(sizes_wh: Sequence[tuple[int, int]], side: int) -> WorkingScale:
    """Every photo shrunk to one long side, as both papers do."""
    return WorkingScale(passes={max(size): (max(max(size) / side, 1),) for size in sizes_wh})


def _passes(photo_side: int, xyxy: np.ndarray) -> tuple[float, ...]:
    small, typical = np.percentile(np.sqrt(areas(xyxy)), (5, 50))
    longest = np.percentile(sides(xyxy).max(axis=1), 99)
    limit = max(min(small / SMALL_BOX, photo_side / SMALLEST_PICTURE), 1)
    fine = _nearest([r for r in REDUCTIONS if r <= limit], max(typical / TYPICAL_BOX, 1))
    if longest / fine <= LONGEST_BOX:
        return (fine,)
    return fine, max(_nearest(REDUCTIONS, 1.6 * longest / LONGEST_BOX), 2 * fine)


def _same_camera(side: int, other: int) -> bool:
    return max(side, other) / min(side, other) < SAME_CAMERA


def _nearest[Number: float](choices: Iterable[Number], wanted: float) -> Number:
    return min(choices, key=lambda choice: abs(math.log(choice / wanted)))
