"""How early the order of suspects brings the defects, and whether it sees the defects themselves.

CPLID's defective photos are a few insulators pasted on many backgrounds. Examples therefore come
from other source insulators than the survey's, and a control sets the damaged half of each string
against its sound half, where pasting marks and make are alike.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from annotator.workflows.crops import Crop, cut_crops
from annotator.workflows.importing import import_photos
from annotator.workflows.models import STARTER
from annotator.workflows.suspects import CROP_SIZE
from annotator.workflows.truth import done_photos, truths_of
from benchmarks.harness import data_set, median_seconds, options, print_table, scratch
from detector.boxes import areas
from detector.suspects.encoders import Encoder, detector_encoder, pretrained_encoder
from detector.suspects.ranking import suspicion
from storage.photos.records import Photo
from storage.project import Project

DEFECTIVE_SHARE = 0.05
TOP_SHARE = 0.2
# Crops marked defective, and marked sound.
EXAMPLES = ((0, 0), (0, 20), (1, 5), (5, 20), (20, 60))
DRAWS = 20
# In box sides. Copies of one insulator have their defect at the same place, mirroring aside.
SAME_SOURCE = 0.08


class Material(NamedTuple):
    """Crops, or their descriptors. The first three have a row for each defective string."""

    defective: list
    damaged_halves: list
    sound_halves: list
    sound_examples: list
    sound_survey: list


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--model", type=Path, default=STARTER, help="the detector's file")
    parser.add_argument("--dinov2", type=Path, help="facebook/dinov2-small's model.safetensors")
    arguments = parser.parse_args()
    names = ("cplid-defects", "cplid/train", "cplid/test")
    folders = [folder for name in names if (folder := data_set(arguments.data, name))]
    if len(folders) < len(names):
        return
    crops, sources = load_crops(*folders)
    print(f"Source insulators, by number of copies: {np.bincount(sources).tolist()}")
    encoders = {"detector": detector_encoder(arguments.model)}
    if arguments.dinov2:
        encoders["DINOv2-small"] = pretrained_encoder(arguments.dinov2)
    else:
        print("Skipped the pretrained encoder: pass --dinov2 with its file.")
    rows, timings = [], []
    for name, encoder in encoders.items():
        start = time.perf_counter()
        vectors = describe(encoder, crops)
        each = (time.perf_counter() - start) / sum(map(len, crops))
        rows += [(name, *row) for row in measure(vectors, sources)]
        timings.append((name, 1000 * each, ranking_seconds(vectors)))
    title = "Defects in the top 20% (chance 0.2); control: damaged half first (chance 0.5)"
    header = ("features", "defective + sound examples", "whole strings", "worst source", "control")
    print_table(title, header, rows)
    print_table("Time", ("features", "ms a crop", "s to rank 15,000 crops"), timings)


def load_crops(defects: Path, train: Path, test: Path) -> tuple[Material, np.ndarray]:
    """And the source insulator of each defective string."""
    crops, places = Material([], [], [], [], []), []
    for cut, xyxy in _labelled(defects):
        defect, string = xyxy[np.argsort(areas(xyxy))[[0, -1]]]
        x, y = ((defect[:2] + defect[2:]) / 2 - string[:2]) / (string[2:] - string[:2])
        places.append((min(x, 1 - x), y))
        x1, y1, x2, y2 = string
        halves = [(x1, y1, (x1 + x2) / 2, y2), ((x1 + x2) / 2, y1, x2, y2)]
        damaged_first = halves if x < 0.5 else halves[::-1]
        for group, crop in zip(crops, cut([string, *damaged_first]), strict=False):
            group.append(crop)
    for index, (cut, xyxy) in enumerate(_labelled(train)):
        if index % 4 == 0:
            crops.sound_examples.extend(cut(xyxy))
    for cut, xyxy in _labelled(test):
        crops.sound_survey.extend(cut(xyxy))
    return crops, _sources(np.array(places))


def describe(encoder: Encoder, crops: Material) -> Material:
    return Material(*([encoder.describe(crop) for crop in group] for group in crops))


def measure(vectors: Material, sources: np.ndarray) -> Iterator[tuple[str, float, float, float]]:
    """Each source insulator in turn is the survey's only defective one."""
    defective, damaged, sound_halves, sound_examples, sound_survey = map(np.asarray, vectors)
    for counts in EXAMPLES:
        whole, control = [], []
        for held in sources == np.unique(sources)[:, None]:
            examples = defective[~held], sound_examples
            whole.append(_found_early(defective[held], sound_survey, examples, counts))
            control.append(_outranks_twin(damaged, sound_halves, held, counts))
        yield " + ".join(map(str, counts)), fmean(whole), min(whole), fmean(control)


def ranking_seconds(vectors: Material) -> float:
    """The slower case, which is before any defect is known."""
    survey = np.random.default_rng(0).choice(vectors.sound_survey, 15_000)
    return median_seconds(lambda: suspicion(survey, survey[:0], survey[:100]), repeats=3)


def _found_early(
    defective: np.ndarray, sound: np.ndarray, examples: tuple, counts: tuple[int, int]
) -> float:
    random = np.random.default_rng(0)
    hidden = max(round(len(sound) * DEFECTIVE_SHARE / (1 - DEFECTIVE_SHARE)), 1)
    shares = []
    for _ in range(DRAWS):
        survey = np.concatenate([sound, random.choice(defective, hidden, replace=False)])
        scores = suspicion(survey, *_drawn(random, examples, counts))
        top = np.argsort(-scores)[: int(TOP_SHARE * len(survey))]
        shares.append((top >= len(sound)).sum() / hidden)
    return float(np.mean(shares))


def _outranks_twin(
    damaged: np.ndarray, sound: np.ndarray, held: np.ndarray, counts: tuple[int, int]
) -> float:
    """How often a held-out string's damaged half comes before its own sound half."""
    random = np.random.default_rng(0)
    survey = np.concatenate([sound, damaged[held]])
    wins = []
    for _ in range(DRAWS):
        scores = suspicion(survey, *_drawn(random, (damaged[~held], sound[~held]), counts))
        wins.append(scores[len(sound) :] > scores[: len(sound)][held])
    return float(np.mean(wins))


def _drawn(random: np.random.Generator, groups: tuple, counts: tuple[int, int]) -> list[np.ndarray]:
    return [random.choice(*each, replace=False) for each in zip(groups, counts, strict=True)]


def _labelled(folder: Path) -> Iterator[tuple[Callable, np.ndarray]]:
    """For each photo: a function that cuts rectangles as the product does, and its boxes."""
    with scratch() as home:
        project = Project(home)
        import_photos(project, [folder])
        with project.reading() as db:
            photos = done_photos(db)
            truths = truths_of(db, [photo.id for photo in photos])
        for photo in photos:
            yield partial(_cut, project, photo), truths[photo.id].boxes.xyxy
        project.close()


def _cut(project: Project, photo: Photo, rectangles: np.ndarray) -> list[np.ndarray]:
    return cut_crops(project, photo, [Crop(xyxy, CROP_SIZE, 0) for xyxy in rectangles])


def _sources(places: np.ndarray) -> np.ndarray:
    """Single linkage, which may join two sources but keeps the copies of one together."""
    near = np.linalg.norm(places[:, None] - places, axis=2) < SAME_SOURCE
    connected = np.linalg.matrix_power(near, len(near))
    return np.unique(connected.argmax(axis=1), return_inverse=True)[1]


if __name__ == "__main__":
    main()
