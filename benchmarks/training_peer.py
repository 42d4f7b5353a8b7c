"""Stock Ultralytics, trained from scratch on every core. Each function runs in a fresh process."""

import math
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from PIL import Image, ImageOps

from detector.boxes import Boxes

# What the trainer spends after its own clock has run out, on a last validation and saving.
CLOSING_SECONDS = 4


def _offline(folder: Path) -> None:
    os.environ.update(
        YOLO_OFFLINE="1",
        YOLO_VERBOSE="false",
        YOLO_CONFIG_DIR=str(folder),
        NO_ALBUMENTATIONS_UPDATE="1",
        OMP_NUM_THREADS=str(os.cpu_count()),
    )
    # Lineside's setting for busy machines costs a little on an idle one.
    os.environ.pop("GOMP_SPINCOUNT", None)
    (folder / "Ultralytics").mkdir(parents=True, exist_ok=True)
    (folder / "Ultralytics" / "Arial.ttf").touch()


def train_stock(export: Path, size: str, side: int, ends: float, device: str, recipe: dict) -> None:
    """Train on all of a YOLO export until the wall-clock time `ends`, with no time lost scoring."""

    def begin(trainer: Any) -> None:
        trainer.args.time = (ends - time.time() - CLOSING_SECONDS) / 3600

    hours = (ends - time.time()) / 3600
    _train(export, size, side, device, 1, {"on_train_start": begin}, time=hours, **recipe)


def stock_pictures_a_second(
    export: Path, size: str, side: int, device: str, batch: int, steps: int
) -> float:
    """Over `steps` steps after as many, within one long epoch, so that it saves nothing."""
    times = []

    def note(trainer: Any) -> None:
        if len(times) % steps == 0:
            # Waits for the device.
            trainer.loss.item()
        times.append(time.perf_counter())
        if len(times) > 2 * steps:
            raise _TimedError

    files = list(export.rglob("*.jpg"))
    # As its cache would hold them, so that filling that takes no time.
    for file in files:
        small = ImageOps.contain(Image.open(file), (side, side))
        file.unlink()
        small.save(file)
    repeats = math.ceil((2 * steps + 1) * batch / len(files))
    with suppress(_TimedError):
        _train(export, size, side, device, repeats, {"on_train_batch_end": note}, batch=batch)
    return steps * batch / (times[-1] - times[steps])


class _TimedError(Exception):
    pass


def _train(
    export: Path, size: str, side: int, device: str, repeats: int, callbacks: dict, **options: Any
) -> None:
    """`repeats` is how often an epoch holds each photo."""
    _offline(export)
    import torch
    from ultralytics import YOLO

    photos = [str(file) for file in sorted(export.rglob("*.jpg"))]
    (export / "all.txt").write_text("\n".join(photos * repeats))
    (export / "few.txt").write_text("\n".join(photos[:2]))
    data = {"path": str(export), "train": "all.txt", "val": "few.txt", "names": ["insulator"]}
    (export / "stock.yaml").write_text(yaml.safe_dump(data))

    def begin(trainer: Any) -> None:
        # Choosing the CPU has left one core out.
        torch.set_num_threads(os.cpu_count() or 1)
        # It would need Polars, only to copy its log into each checkpoint.
        trainer.read_results_csv = dict

    model = YOLO(f"yolov8{size}.yaml")
    for event, callback in [("on_train_start", begin), *callbacks.items()]:
        model.add_callback(event, callback)
    model.train(
        data=export / "stock.yaml",
        save_dir=export / "run",
        imgsz=side,
        device=device,
        amp=device != "cpu" and "bf16",
        workers=os.cpu_count(),
        cache="ram",
        val=False,
        plots=False,
        deterministic=False,
        **options,
    )


def predict_stock(export: Path, files: list[Path], side: int, device: str) -> list[Boxes]:
    _offline(export)
    from ultralytics import YOLO

    model = YOLO(export / "run" / "weights" / "last.pt")
    found = [model.predict(file, imgsz=side, conf=0.001, device=device)[0].boxes for file in files]
    return [Boxes.of(each.xyxy.cpu().numpy(), 1, each.conf.cpu().numpy()) for each in found]
