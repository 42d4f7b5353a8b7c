"""What the crop wall shows of photos, and the numbers by which the queue finds and sorts them."""

from typing import Literal, get_args

import numpy as np

from annotator.workflows.review.assessment import Assessment
from annotator.workflows.review.places import Places
from detector.boxes import Boxes
from detector.matching import Verdict

Kind = Literal["box", "match", "loose", "wrong_class", "miss", "false_alarm", "proposal"]
KINDS: tuple[Kind, ...] = get_args(Kind)

# The rows of what `measure` returns: each kind's count and highest `urgency`, then two sums.
COUNTS = slice(0, len(KINDS))
URGENCIES = slice(len(KINDS), 2 * len(KINDS))
DISAGREEMENT, UNCERTAINTY, MEASURE_COUNT = range(2 * len(KINDS), 2 * len(KINDS) + 3)


def sort_out(found: Assessment, threshold: float, predicted: np.ndarray) -> dict[Kind, Places]:
    """The things of each kind. A box scores as its surest prediction does.

    `predicted` says for each photo whether the model has seen it: if not, it has missed nothing.
    """
    own = found.boxes
    scored = Boxes(own.boxes.xyxy, own.boxes.classes, found.box_scores())
    boxes = Places(own.ids, own.photo_ids, scored, own.ignored)
    has_verdict = (found.finished & predicted)[found.rows_of(boxes)]
    verdicts = found.box_verdicts
    shown = (found.predictions.boxes.scores >= threshold) & (found.rejection_of < 0)
    alarms = found.judged & (found.verdicts == Verdict.FALSE_ALARM)
    return {
        "box": boxes,
        "match": boxes[has_verdict & (verdicts == Verdict.MATCH)],
        "loose": boxes[has_verdict & (verdicts == Verdict.LOOSE)],
        "wrong_class": boxes[has_verdict & (verdicts == Verdict.WRONG_CLASS)],
        "miss": boxes[has_verdict & (verdicts == Verdict.MISS)],
        "false_alarm": found.predictions[shown & alarms],
        "proposal": found.predictions[shown & found.proposals],
    }


def urgency(kind: Kind, places: Places) -> np.ndarray:
    """From 0 to 1: how sure the model is that the labels are wrong or incomplete here."""
    scores = places.boxes.scores
    return (1 - scores if kind in ("box", "match", "miss") else scores).astype(np.float32)


def measure(found: Assessment, things: dict[Kind, Places]) -> np.ndarray:
    """One column for each photo."""
    photos = len(found.photo_ids)
    measures = np.zeros((MEASURE_COUNT, photos), np.float32)
    # A model's oversight is likelier than an annotator's invention, and a loose box is half right.
    blame = {"false_alarm": 1, "wrong_class": 1, "loose": 0.5, "miss": 0.5}
    for number, kind in enumerate(KINDS):
        rows, urgent = found.rows_of(things[kind]), urgency(kind, things[kind])
        measures[COUNTS][number] = np.bincount(rows, minlength=photos)
        np.maximum.at(measures[URGENCIES][number], rows, urgent)
        measures[DISAGREEMENT] += blame.get(kind, 0) * np.bincount(rows, urgent, photos)
    # Labels play no part, so a photo keeps its place in that order while it is being labelled.
    scores = found.predictions.boxes.scores
    doubt = (4 * scores * (1 - scores)) ** 2
    measures[UNCERTAINTY] = np.bincount(found.rows_of(found.predictions), doubt, photos)
    return measures
