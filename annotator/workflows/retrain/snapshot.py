"""The labels that a run trains on, fixed when it starts so that reviewing can go on."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson
from sqlalchemy import Connection, select, update

from annotator.errors import WorkflowError
from annotator.jobs.progress import Progress
from annotator.wording import counted
from annotator.workflows.likeness import signatures_of
from annotator.workflows.retrain.kinship import Kinship
from annotator.workflows.retrain.splits import SplitPreset, assign_splits, safe_to_learn
from annotator.workflows.truth import done_photos, truths_of
from detector.boxes import Boxes, Truth, as_xyxy
from storage.coverage import is_insulator
from storage.files import replacing
from storage.history import among
from storage.photos.records import Photo, list_photos
from storage.project import Project
from storage.schema.labels import boxes
from storage.schema.photos import photos as photo_table

FEWEST_PHOTOS = 6


@dataclass(frozen=True)
class Example:
    photo: Photo
    truth: Truth


@dataclass(frozen=True)
class Snapshot:
    training: list[Example]
    validation: list[Example]
    # Fingerprints of the photos that the starting model and its ancestors trained on.
    seen_before: frozenset[str]
    # Done photos that lie too close to a held-out one, and those unreadable or not reached.
    between: int = 0
    unread: int = 0

    def save(self, file: Path) -> None:
        lists = {
            split: {example.photo.fingerprint: example.truth for example in examples}
            for split, examples in (("train", self.training), ("val", self.validation))
        }
        with replacing(file) as scratch:
            scratch.write_bytes(orjson.dumps(lists | {"seen_before": self.seen_before}, _as_list))


def shortfall(done: int) -> str:
    """Why so many done photos are too few, or nothing."""
    missing = FEWEST_PHOTOS - done
    return f"Mark {counted(missing, 'more photo')} done to retrain" if missing > 0 else ""


def take_snapshot(
    project: Project,
    preset: SplitPreset,
    *,
    seen_by_start: Collection[str],
    seen_by_active: Collection[str],
    progress: Progress,
    most_photos: int | None = None,
) -> Snapshot:
    """Give each done photo its split, for good, and collect the labels as they stand.

    Of more than `most_photos` in a split, those new to the starting model are taken first.
    """
    with project.reading() as db:
        done = sorted(done_photos(db), key=lambda photo: photo.fingerprint)
        with_boxes = set(db.scalars(select(boxes.c.photo_id).distinct().where(is_insulator())))
    if reason := shortfall(sum(photo.split != "test" for photo in done)):
        raise WorkflowError(f"{reason}: it takes {FEWEST_PHOTOS} outside the test split.")
    # Held-out photos come first: their near-copies must be known even if time runs short.
    done.sort(key=lambda photo: photo.split in (None, "train"))
    signatures = signatures_of(project, done, progress)
    photos = [photo for photo in done if photo.id in signatures]
    progress.update(0, 0, "Choosing the photos to hold out")
    kinship = Kinship(photos, signatures)
    barred = {photo.id for photo in photos if photo.fingerprint in seen_by_start}
    splits = assign_splits(
        photos,
        kinship,
        preset,
        with_boxes=with_boxes,
        barred=barred,
        seen_by_rival={photo.id for photo in photos if photo.fingerprint in seen_by_active},
    )
    with project.writing() as db:
        _store_splits(db, {p.id: splits[p.id] for p in photos if p.split != splits[p.id]})
    safe = safe_to_learn(splits, kinship)
    training = sorted((p.id for p in photos if p.id in safe), key=barred.__contains__)
    validation = [p.id for p in photos if splits[p.id] == "val" and p.id not in barred]
    beyond = len(training[most_photos:] + validation[most_photos:]) if most_photos else 0
    return Snapshot(
        training=_examples(project, training[:most_photos]),
        validation=_examples(project, validation[:most_photos]),
        seen_before=frozenset(seen_by_start),
        between=list(splits.values()).count("train") - len(safe),
        unread=len(done) - len(photos) + beyond,
    )


def load_snapshot(project: Project, file: Path) -> Snapshot:
    """Without the photos that have since left the project."""
    lists = orjson.loads(file.read_bytes())
    with project.reading() as db:
        present = {photo.fingerprint: photo for photo in list_photos(db)}
    training, validation = (
        [
            Example(present[each], _truth(truth))
            for each, truth in lists[split].items()
            if each in present
        ]
        for split in ("train", "val")
    )
    return Snapshot(training, validation, frozenset(lists["seen_before"]))


def _examples(project: Project, photo_ids: list[int]) -> list[Example]:
    """In the order given. A photo that has been reopened meanwhile is left out."""
    with project.reading() as db:
        done = {photo.id: photo for photo in done_photos(db, among(photo_table.c.id, photo_ids))}
        truths = truths_of(db, done)
    return [Example(done[each], truths[each]) for each in photo_ids if each in done]


def _store_splits(db: Connection, splits: dict[int, str]) -> None:
    ids_by_split = defaultdict(list)
    for photo_id, split in splits.items():
        ids_by_split[split].append(photo_id)
    for split, ids in ids_by_split.items():
        db.execute(update(photo_table).where(among(photo_table.c.id, ids)).values(split=split))


def _as_list(value: np.ndarray | frozenset) -> list:
    return value.tolist() if isinstance(value, np.ndarray) else sorted(value)


def _truth(stored: dict) -> Truth:
    return Truth(
        boxes=Boxes.of(**stored["boxes"]),
        ignored_xyxy=as_xyxy(stored["ignored_xyxy"]),
        unlabelled_classes=frozenset(stored["unlabelled_classes"]),
        background_xyxy=as_xyxy(stored["background_xyxy"]),
        accepted=tuple(stored["accepted"]),
    )
