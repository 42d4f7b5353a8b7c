"""Stock Ultralytics, trained from scratch on every core. Each function runs in a fresh process."""

import os
import time
from pathlib import Path

import yaml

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
    (folder / "Ultralytics").mkdir(parents=True, exist_ok=True)
    (folder / "Ultralytics" / "Arial.ttf").touch()


def train_stock(export: Path, size: str, side: int, ends: float, device: str, recipe: dict) -> None:
    """Train on all of a YOLO export until the wall-clock time `ends`, with no time lost scoring."""
    _offline(export)
    import torch
    from ultralytics import YOLO

    photos = [str(file) for file in sorted(export.rglob("*.jpg"))]
    (export / "all.txt").write_text("\n".join(photos))
    (export / "few.txt").write_text("\n".join(photos[:2]))
    data = {"path": str(export), "train": "all.txt", "val": "few.txt", "names": ["insulator"]}
    (export / "stock.yaml").write_text(yaml.safe_dump(data))

    def begin(trainer) -> None:  # type: ignore[no-untyped-def]
        # Choosing the CPU has left one core out.
        torch.set_num_threads(os.cpu_count() or 1)
        trainer.args.time = (ends - time.time() - CLOSING_SECONDS) / 3600

    model = YOLO(f"yolov8{size}.yaml")
    model.add_callback("on_train_start", begin)
    model.train(
        data=export / "stock.yaml",
        save_dir=export / "run",
        imgsz=side,
        time=(ends - time.time()) / 3600,
        device=device,
        amp=device != "cpu" and "bf16",
        cache="ram",
        val=False,
        plots=False,
        deterministic=False,
        **recipe,
    )


def predict_stock(export: Path, files: list[Path], side: int, device: str) -> list[Boxes]:
    _offline(export)
    from ultralytics import YOLO

    model = YOLO(export / "run" / "weights" / "last.pt")
    found = [model.predict(file, imgsz=side, conf=0.001, device=device)[0].boxes for file in files]
    return [Boxes.of(each.xyxy.cpu().numpy(), 1, each.conf.cpu().numpy()) for each in found]
