"""Places in a photo at the working scale, and what each condition makes of them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sqlalchemy import Connection, func, select

from annotator.workflows.models import active_model, card_of
from annotator.workflows.samples import done_sample
from annotator.workflows.truth import predictions_of, truths_of
from detector.boxes import Boxes, Truth, as_xyxy, covered
from detector.scale import choose_scale
from detector.weather import CONDITIONS, WeatherMix
from storage.errors import StorageError
from storage.models import Model
from storage.photos.records import Photo, list_photos
from storage.project import Project
from storage.reviews import FINISHED
from storage.schema.labels import reviews
from storage.schema.photos import photos

ORIGINAL = "Original"
PREVIEW_WH = (384, 288)
MOST_PLACES = 12
# Enough to choose the scale that Retrain would choose from all of them.
SCALE_PHOTOS = 300
# The long side of a photo about which neither a box nor a model says anything.
UNKNOWN_SCALE_SIDE = 2000
# A box with less than this share in view is not asked of the model.
LEAST_IN_VIEW = 0.6


@dataclass(frozen=True)
class Place:
    """The boxes are in its own pixels."""

    pixels: np.ndarray
    truth: Truth


@dataclass(frozen=True)
class View:
    photo: Photo
    done: bool
    reduction: float
    # There are none where the photo cannot be read, and `problem` says why.
    places: list[Place]
    problem: str = ""
    index: int = 0
    seed: int = 0

    @property
    def place(self) -> Place:
        return self.places[self.index]

    def moved_on(self) -> Self:
        return replace(self, index=(self.index + 1) % len(self.places))

    def rerolled(self) -> Self:
        return replace(self, seed=self.seed + 1)

    def previews(self, mix: WeatherMix) -> dict[str, np.ndarray]:
        return {
            condition: weathered(self.place.pixels, condition, mix, self.seed)
            for condition in (ORIGINAL, *CONDITIONS)
        }


def weathered(pixels: np.ndarray, condition: str, mix: WeatherMix, seed: int) -> np.ndarray:
    """The same seed gives the same drops and patches, so only a slider's own effect changes."""
    if condition == ORIGINAL:
        return pixels
    return mix.render(condition, pixels, np.random.default_rng((seed, *condition.encode())))


def open_view(project: Project, photo_id: int = 0) -> View | None:
    """Of that photo, else of the next, going round. None while there is no photo."""
    model = active_model(project)
    with project.reading() as db:
        first = select(func.min(photos.c.id))
        found = db.scalar(first.where(photos.c.id >= photo_id)) or db.scalar(first)
        if not found:
            return None
        (photo,) = list_photos(db, photos.c.id == found)
        status = db.scalar(select(reviews.c.status).where(reviews.c.photo_id == photo.id))
        truth = truths_of(db, [photo.id])[photo.id]
        worth_a_look = truth.boxes.xyxy if len(truth.boxes) else _proposed(db, photo, model)
        reduction = _training_reduction(db, photo) or _guessed_reduction(project, photo, model)
    try:
        pixels = photo.pixels(project.folder, reduction)
    except StorageError as error:
        return View(photo, status in FINISHED, reduction, [], str(error))
    windows = _windows(worth_a_look / reduction, np.array(pixels.shape[1::-1]))
    places = [_place(pixels, window, truth, reduction) for window in windows]
    return View(photo, status in FINISHED, reduction, places)


def _proposed(db: Connection, photo: Photo, model: Model | None) -> np.ndarray:
    found = predictions_of(db, model.id, [photo.id], model.threshold) if model else {}
    return found.get(photo.id, Boxes.of()).xyxy


def _training_reduction(db: Connection, photo: Photo) -> float | None:
    sample = [each for each in done_sample(db, SCALE_PHOTOS) if each.split in (None, "train")]
    truths = truths_of(db, [each.id for each in sample])
    labelled = [(each.size_wh, truths[each.id].boxes.xyxy) for each in sample]
    if not any(len(xyxy) for _, xyxy in labelled):
        return None
    return choose_scale(labelled).reductions_for(photo.size_wh)[0]


def _guessed_reduction(project: Project, photo: Photo, model: Model | None) -> float:
    if model and model.path:
        return card_of(project, model).scale.reductions_for(photo.size_wh)[0]
    return max(round(max(photo.size_wh) / UNKNOWN_SCALE_SIDE), 1)


def _windows(xyxy: np.ndarray, size_wh: np.ndarray) -> list[np.ndarray]:
    """Windows that between them hold the boxes; with no box, a grid that starts in the middle."""
    window_wh = np.minimum(PREVIEW_WH, size_wh)
    if not len(xyxy):
        thirds = (1 / 2, 1 / 6, 5 / 6)
        centres = np.array([(x, y) for y in thirds for x in thirds]) * size_wh
        xyxy = np.hstack([centres - 1, centres + 1])
    windows: list[np.ndarray] = []
    while len(xyxy) and len(windows) < MOST_PLACES:
        group = xyxy[0]
        for other in xyxy[np.argsort(np.abs(xyxy - group).sum(axis=1))]:
            both = np.r_[np.minimum(group, other)[:2], np.maximum(group, other)[2:]]
            if (both[2:] - both[:2] <= 0.92 * window_wh).all():
                group = both
        corner = ((group[:2] + group[2:] - window_wh) / 2).clip(0, size_wh - window_wh).astype(int)
        windows.append(np.r_[corner, corner + window_wh])
        xyxy = xyxy[1:][covered(xyxy[1:], as_xyxy(windows[-1]))[:, 0] < 0.99]
    return windows


def _place(pixels: np.ndarray, window: np.ndarray, truth: Truth, reduction: float) -> Place:
    left, top, right, bottom = window
    cut = pixels[top:bottom, left:right].copy()

    def local(xyxy: np.ndarray) -> np.ndarray:
        return (xyxy / reduction - np.tile(window[:2], 2)).clip(0, np.tile(cut.shape[1::-1], 2))

    in_view = covered(truth.boxes.xyxy / reduction, as_xyxy(window))[:, 0]
    shown = truth.boxes[in_view >= LEAST_IN_VIEW]
    cut_off = truth.boxes.xyxy[(in_view > 0) & (in_view < LEAST_IN_VIEW)]
    ignored = local(np.concatenate([truth.ignored_xyxy, cut_off]))
    boxes = replace(shown, xyxy=local(shown.xyxy))
    return Place(cut, Truth(boxes, ignored, truth.unlabelled_classes))
