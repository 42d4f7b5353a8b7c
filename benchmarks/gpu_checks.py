"""What `benchmarks.gpu` checks. Each part returns its report, or raises."""

import os
import platform
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch

from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.importing import import_photos
from annotator.workflows.models import resolve_model
from annotator.workflows.retrain import training
from annotator.workflows.retrain.clock import Clock
from annotator.workflows.retrain.gpu_check import gpu_warning
from annotator.workflows.retrain.preparation import prepare
from annotator.workflows.retrain.runs import SCRATCH, Settings, latest_run, new_run
from annotator.workflows.runtimes import open_detector
from detector.architecture import Size
from detector.boxes import iou
from detector.hardware import choose_device, describe_device, training_dtype
from detector.inference.detector import Detector
from detector.inference.torch_runtime import TorchRuntime
from detector.modelfile import load_model
from detector.training.trainer import Trainer
from storage.photos.records import list_photos
from storage.project import Project
from tests.served import lineside


@dataclass(frozen=True)
class Sizes:
    network: Size
    train_photos: int
    train_wh: tuple[int, int]
    test_photos: int
    test_wh: tuple[int, int]
    epochs: int
    minutes: float
    # What the commands must reach in that time. A CPU learns nothing so soon.
    map50: float | None
    timed_steps: int


FULL = Sizes("s", 160, (2400, 1800), 32, (8000, 6000), 2, minutes=0.6, map50=0.7, timed_steps=100)
SMALL = Sizes("n", 12, (192, 144), 2, (2000, 1500), 4, minutes=0.1, map50=None, timed_steps=2)


@dataclass(frozen=True)
class Bench:
    folder: Path
    device: str
    sizes: Sizes

    @property
    def train(self) -> Path:
        return self.folder / "train"

    @property
    def test(self) -> Path:
        return self.folder / "test"

    def project(self, name: str, photos: Path) -> Project:
        project = Project(self.folder / f"{name}-project")
        import_photos(project, [photos])
        return project

    def trainer(self, project: Project) -> tuple[Trainer, int]:
        """As a run from scratch would have it, with the side of its pictures."""
        settings = Settings(size=self.sizes.network, start=SCRATCH, device=self.device)
        run = new_run(project, settings)
        prepared = prepare(project, run, Clock(run), SILENT)
        return prepared.trainer, prepared.plan.picture_side


def device_name(wanted: str | None) -> str:
    return str(choose_device(wanted))


def machine(bench: Bench) -> str:
    device = choose_device(bench.device)
    facts = [
        f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}",
        f"torch {torch.__version__} on {describe_device(device)}, in {training_dtype(device)}",
        gpu_warning(),
    ]
    return "\n".join(filter(None, facts))


def boxes(bench: Bench) -> str:
    """The starter's boxes as users get them, against the CPU's in float32."""
    project = bench.project("boxes", bench.test)
    model = resolve_model(project)
    ours = open_detector(project, model, device=bench.device)
    network, card = load_model(model.file(project.folder))
    exact = Detector(TorchRuntime(network, torch.device("cpu"), torch.float32), card.scale)
    with project.reading() as db:
        photos = list_photos(db)[:3]
    overlaps, gaps = [], []
    for photo in photos:
        read = partial(photo.pixels, project.folder)
        found, wanted = (each.detect(photo.size_wh, read) for each in (ours, exact))
        for one, other in ((found, wanted), (wanted, found)):
            sure = one[one.scores >= card.threshold]
            between = iou(sure.xyxy, other.xyxy)
            overlaps += between.max(axis=1).tolist()
            gaps += np.abs(sure.scores - other.scores[between.argmax(axis=1)]).tolist()
    report = (
        f"{ours.runtime.name}: {len(overlaps) // 2} boxes, IoU at least {min(overlaps):.3f}, "
        f"scores within {max(gaps):.3f}"
    )
    assert min(overlaps) > 0.9 and max(gaps) < 0.05, report
    return report


class _StopHalfway(Progress):
    halfway = False

    def update(self, done: float, total: float, message: str) -> None:
        self.halfway |= message.startswith("Learning") and done >= 0.5

    def stop_requested(self) -> bool:
        return self.halfway


def resume(bench: Bench) -> str:
    """Both papers' networks learn, stop and go on."""
    project = bench.project("resume", bench.train)
    lines = []
    for family in ("c5ls", "sr-yolo"):
        settings = Settings(
            epochs=bench.sizes.epochs, family=family, size="n", start=SCRATCH, device=bench.device
        )
        training.retrain(project, settings, progress=_StopHalfway())
        stopped = latest_run(project)
        training.resume(project)
        run = latest_run(project)
        first, last = (sum(run.points[i].losses.values()) for i in (0, -1))
        lines.append(f"{run.title} on {run.hardware}: loss {first:.2f} to {last:.2f}")
        assert (stopped.phase, run.phase) == ("stopped", "done") and last < first, lines[-1]
    return "\n".join(lines)


def memory(bench: Bench) -> str:
    """With room for half of what a step took, training goes on with a smaller batch."""
    if not bench.device.startswith("cuda"):
        return "Not tried: only a CUDA card's memory can be limited."
    trainer, _ = bench.trainer(bench.project("memory", bench.train))
    trainer.step(0)
    before, room = trainer.batch_size, torch.cuda.max_memory_reserved() / 2
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    losses = torch.stack([trainer.step(0.1) for _ in range(20)])
    trainer.close()
    report = f"In {room / 1e9:.1f} GB the batch went from {before} to {trainer.batch_size}."
    assert trainer.batch_size < before and losses.isfinite().all(), report
    return report


def commands(bench: Bench) -> str:
    """Import, train, predict and evaluate, each as a user types it."""
    run = partial(lineside, bench.folder / "commands-project")
    device, sizes = ("--device", bench.device), bench.sizes
    run("import", bench.train)
    run("import", bench.test, "--split", "test")
    recipe = ("--from", SCRATCH, "--size", sizes.network, "--minutes", sizes.minutes)
    name = run("train", *recipe, *device)["name"]
    predicted = run("predict", "--model", name, *device)
    map50 = run("evaluate", "--model", name, "--split", "test")["map50"]
    report = (
        f"Trained for {60 * sizes.minutes:.0f} s from scratch: test mAP50 {map50:.3f}. "
        f"Predicted {predicted['photos']} more photos in {predicted['seconds']:.1f} s."
    )
    assert predicted["photos"] >= sizes.test_photos, report
    assert sizes.map50 is None or map50 >= sizes.map50, report
    return report
