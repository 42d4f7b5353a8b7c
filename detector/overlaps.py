"""Which rectangles overlap, found without comparing each with every other."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from detector.boxes import areas, sides

# Bounds the memory of a sweep.
PAIRS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Overlaps:
    """One row per overlapping pair: the two indices, and how much the rectangles share."""

    a: np.ndarray
    b: np.ndarray
    iou: np.ndarray
    # The share of `a` that lies inside `b`.
    covered: np.ndarray

    def __getitem__(self, which: Any) -> Self:
        return type(self)(self.a[which], self.b[which], self.iou[which], self.covered[which])


def find_overlaps(
    a: np.ndarray, b: np.ndarray, a_groups: np.ndarray, b_groups: np.ndarray
) -> Overlaps:
    """The pairs of `xyxy` rows that share some area and belong to the same group."""
    # Each group gets a stretch of the x axis to itself, so that one sweep serves them all.
    stretch = 2 * max(np.abs(a).max(initial=0), np.abs(b).max(initial=0)) + 1
    a_left, a_right = a[:, ::2].T + a_groups * stretch
    b_left, b_right = b[:, ::2].T + b_groups * stretch
    order = np.argsort(b_left)
    first = np.searchsorted(np.maximum.accumulate(b_right[order]), a_left)
    counts = (np.searchsorted(b_left[order], a_right) - first).clip(0)
    ends = np.searchsorted(counts.cumsum(), range(PAIRS_AT_ONCE, counts.sum(), PAIRS_AT_ONCE))
    found = []
    for rows in np.split(np.arange(len(a)), ends):
        each = counts[rows]
        i = np.repeat(rows, each)
        j = order[np.arange(len(i)) + np.repeat(first[rows] - each.cumsum() + each, each)]
        level = (a[i, 1] < b[j, 3]) & (b[j, 1] < a[i, 3])
        found.append((i[level], j[level]))
    return _measured(a, b, *np.concatenate(found, axis=1))


def _measured(a: np.ndarray, b: np.ndarray, i: np.ndarray, j: np.ndarray) -> Overlaps:
    common = np.hstack([np.maximum(a[i, :2], b[j, :2]), np.minimum(a[i, 2:], b[j, 2:])])
    shared = sides(common).clip(0).prod(axis=1)
    i, j, shared = i[shared > 0], j[shared > 0], shared[shared > 0]
    a_areas = areas(a)[i]
    return Overlaps(i, j, shared / (a_areas + areas(b)[j] - shared), shared / a_areas)
