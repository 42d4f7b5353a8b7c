"""The one box type, and geometry on it. Rectangles are float `xyxy` rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike


def as_xyxy(rows: ArrayLike = ()) -> np.ndarray:
    return np.asarray(rows, np.float64).reshape(-1, 4)


@dataclass(frozen=True)
class Boxes:
    """`xyxy` (n, 4), `classes` (n,) and `scores` (n,). Ground truth scores 1."""

    xyxy: np.ndarray
    classes: np.ndarray
    scores: np.ndarray

    @classmethod
    def of(cls, xyxy: ArrayLike = (), classes: ArrayLike = 0, scores: ArrayLike = 1.0) -> Self:
        rows = as_xyxy(xyxy)
        return cls(
            rows, np.full(len(rows), classes, np.int64), np.full(len(rows), scores, np.float64)
        )

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        parts = parts or [cls.of()]
        return cls(
            np.concatenate([part.xyxy for part in parts]),
            np.concatenate([part.classes for part in parts]),
            np.concatenate([part.scores for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.xyxy)

    def __getitem__(self, which: Any) -> Self:
        """Select by mask, index array or slice."""
        return type(self)(self.xyxy[which], self.classes[which], self.scores[which])


@dataclass(frozen=True)
class Truth:
    """All that people have said of one done photo."""

    boxes: Boxes
    # Regions that neither train nor score.
    ignored_xyxy: np.ndarray = field(default_factory=as_xyxy)
    # Classes that nobody looked for here, so their absence means nothing.
    unlabelled_classes: frozenset[int] = frozenset()
    # Rejected predictions that touch no box: known background.
    background_xyxy: np.ndarray = field(default_factory=as_xyxy)
    # Indices of the boxes that are a model's prediction, accepted as it stood.
    accepted: tuple[int, ...] = ()

    def moved(self, move: Callable[[np.ndarray], np.ndarray]) -> Self:
        """The same, with every rectangle put through `move`."""
        return replace(
            self,
            boxes=replace(self.boxes, xyxy=move(self.boxes.xyxy)),
            ignored_xyxy=move(self.ignored_xyxy),
            background_xyxy=move(self.background_xyxy),
        )


def sides(xyxy: np.ndarray) -> np.ndarray:
    """Width and height, (n, 2)."""
    return xyxy[:, 2:] - xyxy[:, :2]


def areas(xyxy: np.ndarray) -> np.ndarray:
    return sides(xyxy).prod(axis=1)


def intersections(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Shared area of every pair, (len(a), len(b))."""
    width = np.minimum(a[:, None, 2], b[:, 2]) - np.maximum(a[:, None, 0], b[:, 0])
    height = np.minimum(a[:, None, 3], b[:, 3]) - np.maximum(a[:, None, 1], b[:, 1])
    return width.clip(0) * height.clip(0)


def iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    shared = intersections(a, b)
    return shared / np.maximum(areas(a)[:, None] + areas(b) - shared, 1e-12)


def covered(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The share of each `a` that lies inside each `b`."""
    return intersections(a, b) / np.maximum(areas(a)[:, None], 1e-12)
