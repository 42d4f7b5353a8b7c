"""The C5LS paper's scene challenges, for those that boxes and pixels can tell.

Departure: the paper's authors sorted whole photos by eye. Here a rule sorts each box, since one
photo holds both easy and hard ones. Their fifth challenge, a busy background, has no such rule.
"""

from dataclasses import replace

import cv2
import numpy as np

from detector.boxes import Truth, areas
from detector.overlaps import find_overlaps

# The paper's own limit.
DISTANT_SHARE = 0.0025
EDGE_SHARE = 0.002
CLUSTER = 3
DARK_LEVEL = 60
# Sharp crops of CPLID and of the demo measure 0.16 to 0.28.
BLUR_LIMIT = 0.32
# Light and blur are judged on a crop of at most this size, as a model would see it.
JUDGED_SIZE = 128


def relative_areas(xyxy: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    return areas(xyxy) / np.prod(size_wh)


def is_distant(xyxy: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    return relative_areas(xyxy, size_wh) < DISTANT_SHARE


def is_truncated(xyxy: np.ndarray, size_wh: tuple[int, int]) -> np.ndarray:
    """Touching the photo's edge, give or take a labeller's hand."""
    gaps = np.hstack([xyxy[:, :2], size_wh - xyxy[:, 2:]])
    return gaps.min(axis=1) <= max(EDGE_SHARE * max(size_wh), 2)


def is_dense(xyxy: np.ndarray) -> np.ndarray:
    """One of at least `CLUSTER` boxes that lie within its own size of it."""
    reach = np.sqrt(areas(xyxy))[:, None] * (-1, -1, 1, 1)
    one_photo = np.zeros(len(xyxy), int)
    return (
        np.bincount(find_overlaps(xyxy + reach, xyxy, one_photo, one_photo).a, minlength=len(xyxy))
        >= CLUSTER
    )


def is_dim_or_blurred(rgb: np.ndarray) -> bool:
    """Of a crop round one box."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return bool(grey.mean() < DARK_LEVEL or max(_blur(grey), _blur(grey.T)) > BLUR_LIMIT)


def only(truth: Truth, chosen: np.ndarray) -> Truth:
    """The other boxes become ignore regions, so finding them is neither right nor wrong."""
    ignored = np.concatenate([truth.ignored_xyxy, truth.boxes.xyxy[~chosen]])
    return replace(truth, boxes=truth.boxes[chosen], ignored_xyxy=ignored, accepted=())


def _blur(grey: np.ndarray) -> float:
    """Along the rows, the share of contrast that a further blur leaves (Crete et al., 2007)."""
    steps = np.abs(np.diff(grey))
    blurred_steps = np.abs(np.diff(cv2.blur(grey, (9, 1))))
    return float(np.minimum(steps, blurred_steps).sum() / max(steps.sum(), 1))
