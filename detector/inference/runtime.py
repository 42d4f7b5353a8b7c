"""What runs the network, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from detector.architecture import Architecture
from detector.boxes import Boxes

LOWEST_SCORE = 0.01
WORKING_BYTES = 1_100_000_000
# Holds a 55 MP photo at a quarter of its size.
LARGEST_WINDOW = 2304 * 1792


@dataclass(frozen=True)
class Candidates:
    """Every cell that scored at least `LOWEST_SCORE`, in pixels of its window."""

    boxes: Boxes
    cells_xy: np.ndarray
    # Which window of the batch.
    windows: np.ndarray

    @classmethod
    def decoded(cls, cells: np.ndarray, logits: np.ndarray, bins: np.ndarray) -> "Candidates":
        """From the outputs of `CandidateNetwork`.

        This is not left to the network: in 16 bits a coordinate of 2000 px is 8 px coarse.
        """
        windows, rows, columns, strides, classes = cells.T
        cells_xy = (np.c_[columns, rows] + 0.5) * strides[:, None]
        bins = bins.reshape(len(bins), 4, bins.shape[1] // 4)
        weights = np.exp(bins - bins.max(axis=2, keepdims=True))
        reach = weights @ np.arange(bins.shape[2]) / weights.sum(axis=2) * strides[:, None]
        xyxy = np.hstack([cells_xy - reach[:, :2], cells_xy + reach[:, 2:]])
        scores = 1 / (1 + np.exp(-logits.astype(np.float64)))
        return cls(Boxes.of(xyxy, classes, scores), cells_xy, windows)


class Runtime(Protocol):
    """Safe to call from `lanes` threads at once, which is how many keep it busy."""

    name: str
    lanes: int
    # The largest window, and how many pixels of smaller ones are worth running together.
    window_pixels: int
    batch_pixels: int

    def __call__(self, windows: np.ndarray) -> Candidates:
        """`windows` is RGB uint8, (batch, height, width, 3)."""


def pixels_in_memory(architecture: Architecture, bytes_per_value: int) -> int:
    """How many input pixels may be inside the network at once. Measured at size s."""
    # SR-Conv spreads its input over 36 times the channels.
    values_per_pixel = 250 if architecture.sr_conv else 75 if 2 in architecture.heads else 20
    return WORKING_BYTES // (values_per_pixel * bytes_per_value)
