"""All that the editor shows of one photo."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from annotator.jobs.workers import job_state
from annotator.workflows import survey_prediction
from annotator.workflows.lookahead import predict_first
from annotator.workflows.review.assessment import LOWEST_SHOWN, Assessment
from annotator.workflows.review.catalogue import LAST_PREDICTION
from detector.matching import Verdict
from storage.classes import first_ids, list_classes, unlabelled_classes
from storage.history import latest_revision
from storage.models import Model, get_active
from storage.photos.records import get_photo
from storage.predictions import predicted_ids
from storage.project import Project
from storage.reviews import FINISHED
from storage.schema.labels import changes, reviews
from storage.schema.photos import photos

Json = dict[str, Any]


def open_photo(project: Project, photo_id: int, *, ahead: bool = False) -> Json:
    """Its state. Unless it is only fetched `ahead`, it is also the next to be predicted."""
    with project.reading() as db:
        state = photo_state(db, photo_id)
    if not (ahead or state["predicted"]):
        predict_first(project, [photo_id])
    return state


def photo_state(db: Connection, photo_id: int) -> Json:
    photo = get_photo(db, photo_id)
    review = db.execute(select(reviews).where(reviews.c.photo_id == photo_id)).one()
    model = get_active(db)
    model_id = model.id if model else None
    found = Assessment(db, [photo_id], model_id, model.threshold if model else 1)
    unlabelled = unlabelled_classes(first_ids(db), review.last_class_id)
    return {
        "id": photo.id,
        "survey_id": photo.survey_id,
        "name": photo.name,
        "fingerprint": photo.fingerprint,
        "width": photo.width,
        "height": photo.height,
        "taken_at": photo.taken_at and photo.taken_at.isoformat(),
        "revision": latest_revision(db),
        "status": review.status,
        "note": review.note,
        "reviewer": review.reviewer,
        "unlabelled_classes": sorted(unlabelled) if review.status in FINISHED else [],
        "model": _named(model),
        "predicted": bool(model and predicted_ids(db, model.id, [photo_id])),
        "lowest_score": min(LOWEST_SHOWN, model.threshold if model else 1),
        "boxes": _boxes(found),
        "predictions": _predictions(found),
        "rejections": list(found.rejections.described()),
        "undecided": list(found.undecided.described()),
    }


def pulse(project: Project, photo_id: int | None) -> Json:
    """A few numbers that change whenever a window has something to fetch again."""
    problem = predict_first(project, [photo_id]) if photo_id else None
    prediction = job_state(project, survey_prediction.JOB)
    with project.reading() as db:
        model = get_active(db)
        edited = select(func.max(changes.c.edit_id)).where(changes.c.photo_id == photo_id)
        return {
            "revision": latest_revision(db),
            "photo_revision": (photo_id and db.scalar(edited)) or 0,
            "photos": db.scalar(select(func.count()).select_from(photos)),
            "classes": [asdict(each) for each in list_classes(db)],
            "model": _named(model),
            "predicted": bool(model and photo_id and predicted_ids(db, model.id, [photo_id])),
            "last_prediction": db.scalar(select(LAST_PREDICTION)) or 0,
            "problem": problem,
            "job": prediction.model_dump(include={"phase", "done", "total", "message"}),
        }


def _named(model: Model | None) -> Json | None:
    return {"id": model.id, "name": model.name, "threshold": model.threshold} if model else None


def _boxes(found: Assessment) -> list[Json]:
    """A box's verdict at a threshold is the first of its `verdicts` that reaches it, or a miss."""
    steps = defaultdict(list)
    scores = found.predictions.boxes.scores
    # A better verdict can only come from a less sure prediction, so this puts the best first.
    for index in np.argsort(scores).tolist():
        step = {"score": float(scores[index]), "verdict": found.verdicts[index]}
        steps[int(found.box_of[index])].append(step)
    objects = [
        {**box, "ignored": False, "verdicts": steps[index]}
        for index, box in enumerate(found.boxes.described())
    ]
    always = [{"score": 1, "verdict": Verdict.IGNORED}]
    return objects + [
        {**box, "ignored": True, "verdicts": always} for box in found.regions.described()
    ]


def _predictions(found: Assessment) -> list[Json]:
    # An index of -1 finds the None.
    box_ids, rejection_ids = (
        [*places.ids.tolist(), None] for places in (found.boxes, found.rejections)
    )
    box_of = np.where(found.proposals, -1, found.box_of)
    verdicts = found.verdicts.copy()
    verdicts[found.proposals] = Verdict.FALSE_ALARM
    on_finished = found.finished[found.rows_of(found.predictions)]
    verdicts[on_finished & ~found.judged & (verdicts == Verdict.FALSE_ALARM)] = Verdict.IGNORED
    described = [
        {
            **prediction,
            "score": float(found.predictions.boxes.scores[index]),
            "verdict": verdicts[index],
            "box_id": box_ids[box_of[index]],
            "rejection_id": rejection_ids[found.rejection_of[index]],
            "proposal": bool(found.proposals[index]),
        }
        for index, prediction in enumerate(found.predictions.described())
    ]
    return sorted(described, key=lambda prediction: -prediction["score"])
