"""From many overlapping candidates to one prediction for each object."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from detector.boxes import Boxes, sides
from detector.inference.runtime import LOWEST_SCORE
from detector.overlaps import Overlaps, find_overlaps
from detector.scale import LONGEST_BOX

SAME_OBJECT_IOU = 0.6
VOTING_IOU = 0.7

# In pixels of the finer of two passes: an object shorter than this is that pass's to find.
FINE_ENOUGH = 192
OUT_OF_ITS_RANGE = 0.2
FRAGMENT_INSIDE = 0.8


def merge_passes(passes: Sequence[Boxes], reductions: Sequence[float]) -> Boxes:
    """Each pass's candidates are in pixels of the original. The finest pass comes first."""
    candidates = passes[0]
    for coarse, finer_reduction in zip(passes[1:], reductions, strict=False):
        length = sides(coarse.xyxy).max(axis=1) / finer_reduction
        trust = np.where(length < FINE_ENOUGH, OUT_OF_ITS_RANGE, 1)
        candidates = Boxes.joined(
            [
                _doubting_fragments(candidates, suppress(coarse[length > LONGEST_BOX])),
                replace(coarse, scores=coarse.scores * trust),
            ]
        )
    candidates = candidates[candidates.scores >= LOWEST_SCORE]
    return _voted(suppress(candidates), candidates)


def suppress(boxes: Boxes) -> Boxes:
    """Non-maximum suppression within each class, with no cap. The surest come first."""
    xywh = np.hstack([boxes.xyxy[:, :2], sides(boxes.xyxy)]).tolist()
    scores, classes = boxes.scores.tolist(), boxes.classes.tolist()
    kept = cv2.dnn.NMSBoxesBatched(xywh, scores, classes, 0, SAME_OBJECT_IOU)
    return boxes[np.asarray(kept, int)]


def _doubting_fragments(fine: Boxes, wholes: Boxes) -> Boxes:
    """A pass that is too close to see a long insulator reports pieces of it."""
    pairs = _overlaps(fine, wholes)
    pairs = pairs[(pairs.covered >= FRAGMENT_INSIDE) & (pairs.iou < SAME_OBJECT_IOU)]
    doubt = np.zeros(len(fine))
    np.maximum.at(doubt, pairs.a, wholes.scores[pairs.b])
    return replace(fine, scores=fine.scores * (1 - doubt))


def _voted(kept: Boxes, candidates: Boxes) -> Boxes:
    """Move each box to the mean of the candidates that agree with it, which is a little tighter."""
    pairs = _overlaps(kept, candidates)
    pairs = pairs[pairs.iou >= VOTING_IOU]
    weights = candidates.scores[pairs.b]
    sums = np.zeros_like(kept.xyxy)
    np.add.at(sums, pairs.a, weights[:, None] * candidates.xyxy[pairs.b])
    return replace(kept, xyxy=sums / np.bincount(pairs.a, weights, len(kept))[:, None])


def _overlaps(a: Boxes, b: Boxes) -> Overlaps:
    return find_overlaps(a.xyxy, b.xyxy, a.classes, b.classes)
