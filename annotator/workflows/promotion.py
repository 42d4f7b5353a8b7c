"""What becomes of a newly trained model: it takes over only if it is better."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import ColumnElement, true

from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress, Relay
from annotator.workflows.compare import Comparison, compared, fair_photos, store_comparison
from annotator.workflows.demo_models import note_if_demo_trained
from annotator.workflows.evaluate import THRESHOLDS, run_trial
from annotator.workflows.models import (
    activate,
    active_model,
    move_threshold,
    write_model,
)
from detector.comparison import Difference
from detector.scoring import ENOUGH_BOXES, score
from storage.history import among
from storage.models import Model
from storage.project import Project
from storage.schema.photos import photos

# Gains below this would be shown as 0.0 points.
LEAST_GAIN = 0.0005
_CARD_SCORES = {"map50", "map50_95", "precision", "recall"}


def judge_new_model(
    project: Project,
    new: Model,
    photo_ids: Collection[int] | None = None,
    *,
    device: str | None = None,
    progress: Progress = SILENT,
) -> Result:
    """Choose a trained model's threshold, and make it the active model if it is better.

    `photo_ids` narrows the validation photos to those that there is time for.
    It is safe to repeat, and it does not heed a stop: a stopped run is judged like any other.
    The scores in the result are None where the model has trained on every validation photo.
    """
    progress = _Unstoppable(progress)
    old = active_model(project)
    scope = true() if photo_ids is None else among(photos.c.id, photo_ids)
    new = _with_best_threshold(project, new, scope, device, progress)
    if old and old.id == new.id:
        old = None
    if old:
        note_if_demo_trained(project, new, old)
    comparison = compared(
        project, new, old, scope, groups=["validation"], device=device, progress=progress
    )
    store_comparison(project, new, old, comparison)
    sheet, contrast = comparison.sheet, comparison.contrast
    figures = sheet.model_dump(include=_CARD_SCORES) if sheet else {}
    write_model(project, new, new.file(project.folder), scores=figures)

    promoted = old is None or (contrast is not None and contrast.difference.gain >= LEAST_GAIN)
    if promoted:
        activate(project, new.id)
    return {
        "model": str(new.file(project.folder)),
        "model_id": new.id,
        "name": new.name,
        "threshold": new.threshold,
        "promoted": promoted,
        "undecided": old is not None and contrast is None,
        "sentence": _outcome(comparison, new, old, promoted),
        **dict.fromkeys(_CARD_SCORES),
        **(sheet.model_dump(mode="json", exclude={"model"}) if sheet else {}),
        "previous": contrast.other.model_dump(mode="json") if contrast else None,
    }


def verdict(difference: Difference, new: str, old: str) -> str:
    """One sentence on which model is better, and how sure that is."""
    points = f"{abs(difference.gain) * 100:.1f} points"
    if abs(difference.gain) < LEAST_GAIN:
        return f"These photos show no difference between '{new}' and '{old}'."
    rank = "better" if difference.gain > 0 else "worse"
    lead = f"'{new}' is {points} {rank} than '{old}' in mAP50-95"
    if difference.interval is None:
        return f"{lead}, on too few photos to say how sure that is."
    low, high = (100 * end for end in difference.interval)
    chance = ", so it may be chance" if low <= 0 <= high else ""
    return f"{lead} (95% range {low:+.1f} to {high:+.1f}{chance})."


def _with_best_threshold(
    project: Project,
    model: Model,
    scope: ColumnElement[bool],
    device: str | None,
    progress: Progress,
) -> Model:
    unseen = fair_photos(project, [model], "validation", scope)
    trial = run_trial(project, [model], unseen, device=device, progress=progress)
    if not trial.boxes:
        return model
    best = score(trial.predictions[model.id], trial.truths).threshold
    threshold = min(THRESHOLDS, key=lambda step: abs(step - best))
    move_threshold(project, model.id, threshold)
    return replace(model, threshold=threshold)


def _outcome(comparison: Comparison, new: Model, old: Model | None, promoted: bool) -> str:
    if old is None:
        return f"'{new.name}' is now the active model."
    if comparison.sheet is None or comparison.contrast is None:
        return (
            f"No labelled validation photo is new to both '{new.name}' and '{old.name}', so they "
            f"cannot be compared fairly. '{old.name}' stays active until you choose under Models."
        )
    sentences = [
        verdict(comparison.contrast.difference, new.name, old.name),
        "It is now the active model." if promoted else f"'{old.name}' stays active.",
    ]
    if comparison.sheet.provisional:
        sentences.append(f"With under {ENOUGH_BOXES} validation boxes, this is provisional.")
    return " ".join(sentences)


class _Unstoppable(Relay):
    def stop_requested(self) -> bool:
        return False
