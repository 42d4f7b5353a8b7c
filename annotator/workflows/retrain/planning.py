"""From the user's few settings and the labels, everything else about a run."""

from dataclasses import replace

import numpy as np

from annotator.errors import WorkflowError
from annotator.workflows.retrain.runs import Plan, Settings
from annotator.workflows.retrain.snapshot import Example, Snapshot
from annotator.workflows.retrain.start import Start
from annotator.workflows.weather import saved_mix
from detector.architecture import Architecture
from detector.boxes import Truth
from detector.scale import WorkingScale, choose_scale, whole_photo_scale
from detector.training.patches import picture_side_for
from detector.training.recipe import RECIPES
from storage.classes import list_classes
from storage.project import Project


def make_plan(
    project: Project,
    settings: Settings,
    start: Start,
    architecture: Architecture,
    snapshot: Snapshot,
) -> Plan:
    labelled = {int(each) for example in snapshot.training for each in example.truth.boxes.classes}
    if not labelled:
        raise WorkflowError("No photo that can be trained on has a box; draw some first.")
    with project.reading() as db:
        known = labelled | start.outputs.keys()
        classes = [each for each in list_classes(db) if each.id in known and not each.ignored]
    scale, picture_side = _scale(snapshot.training, RECIPES[settings.recipe].whole_photo_side)
    return Plan(
        architecture=architecture,
        start_name=start.name,
        class_ids=[each.id for each in classes],
        class_names=[each.name for each in classes],
        scale=scale,
        picture_side=picture_side,
        weather=settings.weather or saved_mix(project),
        photos_between=snapshot.between,
        **validation_counts(snapshot.validation),
    )


def validation_counts(validation: list[Example]) -> dict[str, int]:
    return {
        "validation_photos": len(validation),
        "validation_boxes": sum(len(example.truth.boxes) for example in validation),
        "accepted_boxes": sum(len(example.truth.accepted) for example in validation),
    }


def in_outputs(truth: Truth, class_ids: list[int]) -> Truth:
    """With classes numbered as the network's outputs."""
    output = {class_id: index for index, class_id in enumerate(class_ids)}
    classes = np.array([output[each] for each in truth.boxes.classes], np.int64)
    return replace(
        truth,
        boxes=replace(truth.boxes, classes=classes),
        unlabelled_classes=frozenset(
            output[each] for each in truth.unlabelled_classes & output.keys()
        ),
    )


def _scale(examples: list[Example], whole_photo_side: int | None) -> tuple[WorkingScale, int]:
    sizes = [example.photo.size_wh for example in examples]
    if whole_photo_side:
        return whole_photo_scale(sizes, whole_photo_side), whole_photo_side
    boxes = [example.truth.boxes.xyxy for example in examples]
    scale = choose_scale(zip(sizes, boxes, strict=True))
    finest = [scale.reductions_for(size)[0] for size in sizes]
    reduced = np.concatenate([xyxy / r for xyxy, r in zip(boxes, finest, strict=True)])
    return scale, picture_side_for(reduced, (np.max(sizes, axis=1) / finest).max())
