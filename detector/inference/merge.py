"""From many overlapping candidates to one prediction for each object."""

import cv2
import numpy as np

from detector.boxes import Boxes, sides

SAME_OBJECT_IOU = 0.6


def suppress(boxes: Boxes) -> Boxes:
    """Non-maximum suppression within each class, with no cap. The surest come first."""
    if not len(boxes):
        return boxes
    xywh = np.hstack([boxes.xyxy[:, :2], sides(boxes.xyxy)])
    kept = cv2.dnn.NMSBoxesBatched(xywh, boxes.scores, boxes.classes, 0, SAME_OBJECT_IOU)
    return boxes[np.asarray(kept, int)]


def merge_passes(passes: list[Boxes]) -> Boxes:
    """`passes` holds each pass's candidates in pixels of the original, finest first."""
    return suppress(Boxes.joined(passes))
