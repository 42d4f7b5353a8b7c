"""How alike two photos look, from a signature of 64 bytes each."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

import cv2
import numpy as np

SIDE = 32
BAND = 8
LENGTH = BAND * BAND
NEAR_COPY = 0.2
# So many rows against as many stay in the processor's cache.
_BLOCK = 512

# Most outdoor photos share their coarsest shapes, such as sky over ground, so those weigh less.
_WEIGHTS = np.hypot(*np.indices((BAND, BAND))).astype(np.float32)


def signature(pixels: np.ndarray) -> np.ndarray:
    """The layout of light and dark in an RGB picture of any size, as `LENGTH` int8 values.

    Size, exposure and compression hardly change it.
    """
    step = max(min(pixels.shape[:2]) // (SIDE * 8), 1)
    grey = cv2.cvtColor(np.ascontiguousarray(pixels[::step, ::step]), cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    band = (cv2.dct(small)[:BAND, :BAND] * _WEIGHTS).ravel()
    return np.rint(band * 127 / max(np.abs(band).max(), 1)).astype(np.int8)


def directions(signatures: np.ndarray) -> np.ndarray:
    """Unit rows, whose dot product is one minus their distance."""
    rows = signatures.reshape(-1, LENGTH).astype(np.float32)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)


def distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Every pair, (len(a), len(b)): 0 is the same picture and about 1 an unrelated one."""
    return 1 - directions(a) @ directions(b).T


def near_copies(signatures: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each pair of indices once, the lower first."""
    rows = directions(signatures)
    for top, left in combinations_with_replacement(range(0, len(rows), _BLOCK), 2):
        likeness = rows[top : top + _BLOCK] @ rows[left : left + _BLOCK].T
        if likeness.max() > 1 - NEAR_COPY:
            pairs = np.argwhere(likeness > 1 - NEAR_COPY) + np.array([top, left])
            yield from ((a, b) for a, b in pairs.tolist() if a < b)


def most_varied(signatures: np.ndarray, count: int) -> list[int]:
    """Indices of up to `count` photos, each the least like those before it."""
    rows = directions(signatures)
    nearest = np.full(len(rows), np.inf)
    chosen: list[int] = []
    for _ in range(min(count, len(rows))):
        chosen.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, 1 - rows @ rows[chosen[-1]])
        nearest[chosen[-1]] = -np.inf
    return chosen


def repeats(signatures: np.ndarray) -> np.ndarray:
    """Which photos are near-copies of an earlier one that is not itself a repeat."""
    near = distances(signatures, signatures) < NEAR_COPY
    repeated = np.zeros(len(near), bool)
    for index in range(len(near)):
        if not repeated[index]:
            repeated[index + 1 :] |= near[index, index + 1 :]
    return repeated
