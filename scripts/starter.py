"""Train the starter model with Lineside itself: `python -m scripts.starter CPLID_TRAIN OUT`.

CPLID's insulators are nearly all one brown make, seen from close by. So that the model helps on
a stranger's flight, synthetic insulators of other makes and synthetic railway scenes are added.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from annotator.demo.insulators import draw_random_insulator
from annotator.demo.scene import render_scene
from annotator.jobs.progress import SILENT
from annotator.workflows.importing import import_photos
from annotator.workflows.models import resolve_model, write_model
from annotator.workflows.retrain.runs import SCRATCH, Settings
from annotator.workflows.retrain.snapshot import Example, take_snapshot
from annotator.workflows.retrain.training import retrain
from detector.boxes import intersections
from detector.scale import choose_scale
from storage.project import Project

SCENES = 36
SCENE_WH = (3600, 2700)
# Lower seeds are the demo's and the benchmarks'.
FIRST_SEED = 1000
COPIES = 2
DESCRIPTION = (
    "Trained from scratch on CPLID's training photos (Tao et al. 2018, labelled by Wang Zi-Hao), "
    "with synthetic insulators and synthetic railway scenes. It has seen no real railway catenary."
)


def save_labelled(file: Path, pixels: np.ndarray, xyxy: np.ndarray) -> None:
    Image.fromarray(pixels).save(file, quality=75)
    shapes = [
        {"label": "insulator", "shape_type": "rectangle", "points": row.reshape(2, 2).tolist()}
        for row in xyxy
    ]
    file.with_suffix(".json").write_text(json.dumps({"imagePath": file.name, "shapes": shapes}))


def write_scene(folder: Path, number: int) -> None:
    pixels, boxes = render_scene(FIRST_SEED + number, SCENE_WH)
    save_labelled(folder / f"scene-{number}-.jpg", pixels, boxes.xyxy)


def write_copy(project: Project, folder: Path, number: int, example: Example) -> None:
    """The photo with a few synthetic insulators, none of them over another."""
    rng = np.random.default_rng(number)
    pixels, xyxy = example.photo.pixels(project.folder), example.truth.boxes.xyxy
    for _ in range(5):
        drawn = pixels.copy()
        centre = rng.uniform(0.1, 0.9, 2) * example.photo.size_wh
        box = draw_random_insulator(drawn, tuple(centre), rng.uniform(150, 650), rng)
        if box is not None and not intersections(np.array([box]), xyxy).any():
            pixels, xyxy = drawn, np.vstack([xyxy, box])
    save_labelled(folder / f"copy-{number}-.jpg", cv2.GaussianBlur(pixels, (0, 0), 0.7), xyxy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cplid_train", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, default=9)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        project = Project(Path(scratch))
        import_photos(project, [options.cplid_train])
        # Split first, so that no validation photo is copied.
        real = take_snapshot(project, "85:15", seen_by_start=(), seen_by_active=(), progress=SILENT)
        synthetic = project.folder / "synthetic"
        synthetic.mkdir()
        with ThreadPoolExecutor() as pool:
            list(pool.map(partial(write_scene, synthetic), range(SCENES)))
            sources = real.training * COPIES
            list(pool.map(partial(write_copy, project, synthetic), range(len(sources)), sources))
        import_photos(project, [synthetic], split="train")

        settings = Settings(minutes=options.minutes, size="s", start=SCRATCH, recipe="general")
        outcome = retrain(project, settings)
        write_model(
            project,
            resolve_model(project, outcome["name"]),
            options.out,
            description=DESCRIPTION,
            # Any other camera is a stranger's, whatever size the scenes were rendered at.
            scale=choose_scale((e.photo.size_wh, e.truth.boxes.xyxy) for e in real.training),
        )
        print((project.folder / "runs" / "0001" / "run.json").read_text())
        project.close()


if __name__ == "__main__":
    main()
