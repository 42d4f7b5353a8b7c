"""Models that need no training: a runtime that finds the factories' bars, and files to match."""

import itertools

import cv2
import numpy as np
from safetensors.numpy import save_file

from annotator.workflows.models import add_model_file
from detector.architecture import FAMILIES
from detector.boxes import Boxes
from detector.card import ModelCard
from detector.inference.runtime import Candidates
from detector.scale import WorkingScale
from storage.predictions import store_predictions
from tests.factories import scatter

NATIVE = WorkingScale(passes={320: (1,)})
_serial = itertools.count()


class BarFinder:
    """Like a network, it proposes each bright bar from several of the cells on it.

    It sees only its window, so a bar that the window cuts is proposed cut.
    """

    name = "stand-in"
    lanes = 2

    def __init__(self, window_pixels=1024**2, batch_pixels=0):
        self.window_pixels, self.batch_pixels = window_pixels, batch_pixels
        self.shapes = []

    def __call__(self, windows):
        self.shapes.append(windows.shape)
        rows = []
        for number, window in enumerate(windows):
            bars = cv2.connectedComponentsWithStats((window[..., 0] > 180).view(np.uint8))[2]
            for x, y, width, height, _ in bars[1:]:
                for share in (0.1, 0.5, 0.9):
                    cell = x + share * width, y + share * height
                    rows.append([x, y, x + width, y + height, *cell, number])
        table = np.array(rows, float).reshape(-1, 7)
        return Candidates(Boxes.of(table[:, :4], 0, 0.9), table[:, 4:6], table[:, 6])


def card(seen=(), classes=("insulator",), family="c5ls", scale=NATIVE):
    fingerprints = frozenset(photo.fingerprint for photo in seen)
    architecture = FAMILIES[family].but(size="n")
    return ModelCard(architecture=architecture, classes=classes, scale=scale, seen=fingerprints)


def hollow_file(file, **card_options):
    """A model file with a real card, and weights that fit no network."""
    weights = {"serial": np.array([next(_serial)], np.float32)}
    save_file(weights, file, card(**card_options).as_metadata())
    return file


def add_hollow_model(project, name, predictions=None, **card_options):
    """`predictions` gives, for each photo, rows of xyxy and a score."""
    file = hollow_file(project.folder.parent / f"{name}.safetensors", **card_options)
    model = add_model_file(project, file)
    rows = {
        photo.id: [(*row[:4], model.class_ids[0], row[4]) for row in found]
        for photo, found in (predictions or {}).items()
    }
    with project.writing() as db:
        store_predictions(db, model.id, rows)
    return model


def finding(photos, count=3, shift=0.0, extra=()):
    """The first `count` bars of each of `add_photos`' photos, moved by a share of their width."""
    return {
        photo: [
            *(
                (x1 + shift * (x2 - x1), y1, x2 + shift * (x2 - x1), y2, 0.8)
                for x1, y1, x2, y2 in scatter(photo.id - 1)[:count]
            ),
            *extra,
        ]
        for photo in photos
    }
