"""Train the starter model with Lineside itself: `python -m scripts.starter CPLID_TRAIN OUT`.

CPLID's insulators are nearly all one brown make, seen from close by. So that the model helps on
a stranger's flight, synthetic insulators of other makes and synthetic railway scenes are added.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image

from annotator.demo.camera import unit
from annotator.demo.insulators import GLASSES, Look, Make, draw_insulator, draw_random_insulator
from annotator.demo.scene import render_scene
from annotator.jobs.progress import SILENT
from annotator.workflows.importing import import_photos
from annotator.workflows.models import add_model_file, resolve_model, write_model
from annotator.workflows.promotion import judge_new_model
from annotator.workflows.retrain.runs import SCRATCH, Settings
from annotator.workflows.retrain.snapshot import Example, take_snapshot
from annotator.workflows.retrain.training import retrain
from detector.boxes import areas, intersections
from detector.scale import WorkingScale, choose_scale
from storage.project import Project

SCENES = 24
SCENE_WH = (3600, 2700)
# Lower seeds are the demo's and the benchmarks'.
FIRST_SEED = 1000
STEELS = ((38, 30, 32), (74, 52, 50), (120, 86, 72), (30, 34, 44), (150, 156, 164), (225, 225, 228))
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
    """The photo in hard sunlight, with synthetic steelwork and insulators of other makes."""
    rng = np.random.default_rng(number)
    pixels, xyxy = example.photo.pixels(project.folder), example.truth.boxes.xyxy
    # Otherwise "sharper than the haze around it" would be all there is to learn of a drawn one.
    low, high = np.percentile(pixels[::8, ::8], (rng.uniform(0.1, 4), 99.8))
    levels = ((np.arange(256) - low) / (high - low)).clip(0, 1) ** rng.uniform(0.8, 1.4)
    pixels = cv2.LUT(pixels, (levels * rng.uniform(190, 255)).astype(np.uint8))
    pixels = with_steelwork(pixels, xyxy, rng)
    for _ in range(8):
        drawn, box = with_insulator(pixels, rng)
        if box is not None and intersections(np.array([box]), xyxy).sum() < 0.1 * min(
            areas(np.vstack([xyxy, box]))
        ):
            pixels, xyxy = drawn, np.vstack([xyxy, box])
    # A few thin bars pass in front.
    for _ in range(rng.integers(4)):
        draw_bar(pixels, rng.uniform(0, example.photo.size_wh), 900, 10, STEELS[0], rng)
    save_labelled(folder / f"copy-{number}-.jpg", cv2.GaussianBlur(pixels, (0, 0), 0.7), xyxy)


def with_steelwork(pixels: np.ndarray, xyxy: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Plain bars, which are as long and thin as insulators but have no sheds."""
    drawn, size_wh = pixels.copy(), np.array(pixels.shape[1::-1])
    for _ in range(rng.integers(1, 4)):
        centre, steel = rng.uniform(0, size_wh), STEELS[rng.integers(len(STEELS))]
        width = rng.uniform(8, 45)
        for _ in range(rng.integers(3, 22)):
            draw_bar(drawn, rng.normal(centre, 150), rng.uniform(60, 600), width, steel, rng)
    for left, top, right, bottom in xyxy.astype(int):
        drawn[top:bottom, left:right] = pixels[top:bottom, left:right]
    # A cut-out the shape of the box would give the box away, so other places get one too.
    for left, top in rng.uniform(0, size_wh, (4, 2)).astype(int):
        place = np.s_[top : top + rng.integers(40, 200), left : left + rng.integers(150, 700)]
        drawn[place] = pixels[place]
    return drawn


def draw_bar(
    pixels: np.ndarray,
    centre_xy: np.ndarray,
    length: float,
    widest: float,
    steel: tuple[int, int, int],
    rng: np.random.Generator,
) -> None:
    half = length / 2 * unit(rng.normal(size=2))
    width = max(int(widest * rng.uniform(0.25, 1)), 2)
    for shift, share, light in ((0, 1, 1), (width / 4, 0.4, rng.uniform(0.5, 2))):
        ends = np.array([centre_xy - half, centre_xy + half]) + shift
        colour = np.multiply(steel, light * rng.uniform(0.7, 1.3)).clip(0, 255).tolist()
        cv2.line(
            pixels, *ends.astype(int).tolist(), colour, max(int(width * share), 1), cv2.LINE_AA
        )


def with_insulator(
    pixels: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray | None]:
    """Half are of any make, and half are long strings of glass discs that let light through."""
    drawn, centre = pixels.copy(), rng.uniform(0.05, 0.95, 2) * pixels.shape[1::-1]
    if rng.random() < 0.5:
        return drawn, draw_random_insulator(drawn, centre, rng.uniform(200, 650), rng)
    make = Make(GLASSES, rng.uniform(0.7, 1.4), rng.uniform(0.3, 0.55), gloss=1, capped=True)
    colour = rng.choice(GLASSES) + rng.uniform(0.2, 0.9) * (255 - rng.choice(GLASSES))
    look = Look(make, colour * rng.uniform(0.7, 1.2), slenderness=rng.uniform(5, 14))
    half = rng.uniform(130, 420) * unit(rng.normal(size=2) * (1.5, 1))
    ends, sun = np.array([centre - half, centre + half]), unit(rng.normal((0, 0, -1), 0.6))
    box = draw_insulator(drawn, look, ends, rng.uniform(-0.9, 0.9), sun)
    glass = (drawn != pixels).any(axis=2)
    glow = rng.uniform(0, 0.55)
    lit = drawn[glass] * (1 - glow) + colour.clip(0, 255) * glow
    drawn[glass] = lit + rng.uniform(0, 0.3) * (pixels[glass] - lit)
    return drawn, box


def publish(project: Project, name: str, real: list[Example], out: Path) -> None:
    """With the real photos' scale, and the threshold and validation scores that go with it."""
    # Any other camera is a stranger's, whatever size the scenes were rendered at.
    own = choose_scale((each.photo.size_wh, each.truth.boxes.xyxy) for each in real)
    # The short synthetic boxes keep the training pictures smaller than the longest real ones.
    passes = {side: (fine, 2 * fine) for side, (fine, *_) in own.passes.items()}
    write_model(project, resolve_model(project, name), out, scale=WorkingScale(passes=passes))
    rescaled = add_model_file(project, out)
    judge_new_model(project, rescaled)
    write_model(project, rescaled, out, description=DESCRIPTION)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cplid_train", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--size", choices=("n", "s"), default="n")
    parser.add_argument("--from", dest="start", default=SCRATCH, help="an earlier starter's file")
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
            list(pool.map(partial(write_copy, project, synthetic), count(), real.training))
        import_photos(project, [synthetic], split="train")

        settings = Settings(
            minutes=options.minutes, size=options.size, start=options.start, recipe="general"
        )
        outcome = retrain(project, settings)
        publish(project, outcome["name"], real.training, options.out)
        print((project.folder / "runs" / "0001" / "run.json").read_text())
        project.close()


if __name__ == "__main__":
    main()
