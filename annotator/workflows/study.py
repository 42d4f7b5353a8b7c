"""The papers' ablations on this project's photos. No model of a study joins the project."""

import hashlib
import statistics
import timeit
from functools import partial
from typing import Any, Literal

import numpy as np

from annotator.errors import WorkflowError
from annotator.jobs.progress import SILENT, Progress, Relay
from annotator.workflows.retrain.clock import Clock, StoppedEarlyError
from annotator.workflows.retrain.runs import BEST, CHECKPOINT, RECORD, Run, Settings, load_run
from annotator.workflows.truth import done_photos, truths_of
from detector.weather import WeatherMix
from storage.history import latest_revision
from storage.project import Project
from storage.schema.photos import photos

StudyName = Literal[
    "families", "c5ls-parts", "sr-yolo-parts", "heads", "kernels", "losses", "alpha", "weather"
]


def _yolov8(**switches: Any) -> dict[str, Any]:
    return {"family": "yolov8", "switches": switches}


_LOSSES = ("ciou", "giou", "eiou", "wiou", "mpdiou", "siou", "nwd", "nwd-ciou")
_P2 = {"heads": (2, 3, 4, 5), "bifpn": True}

STUDIES: dict[StudyName, dict[str, dict[str, Any]]] = {
    "families": {"YOLOv8": _yolov8(), "C5LS": {"family": "c5ls"}, "SR-YOLO": {"family": "sr-yolo"}},
    "c5ls-parts": {
        "YOLOv8": _yolov8(),
        "cut P5": _yolov8(heads=(3, 4)),
        "LSKA": _yolov8(lska_kernel=11),
        "SIoU": _yolov8(box_loss="siou"),
        "cut P5, LSKA": _yolov8(heads=(3, 4), lska_kernel=11),
        "C5LS": {"family": "c5ls"},
    },
    "sr-yolo-parts": {
        "YOLOv8": _yolov8(),
        "SR-Conv": _yolov8(sr_conv=True),
        "BiFPN, P2": _yolov8(**_P2),
        "NWD-CIoU": _yolov8(box_loss="nwd-ciou"),
        "SR-Conv, BiFPN, P2": _yolov8(sr_conv=True, **_P2),
        "SR-YOLO": {"family": "sr-yolo"},
    },
    "heads": {
        "YOLOv8": _yolov8(),
        "cut P3": _yolov8(heads=(4, 5)),
        "cut P4": _yolov8(heads=(3, 5)),
        "cut P5": _yolov8(heads=(3, 4)),
        "cut P4, P5": _yolov8(heads=(3,)),
    },
    "kernels": {"YOLOv8": _yolov8()} | {f"k = {k}": _yolov8(lska_kernel=k) for k in (7, 11, 23)},
    "losses": {name: _yolov8(box_loss=name) for name in _LOSSES},
    "alpha": {
        f"alpha = {share}": _yolov8(box_loss="nwd-ciou", nwd_share=share)
        for share in (0, 0.2, 0.4, 0.6, 0.8, 1)
    },
    "weather": {
        "weather off": {"family": "c5ls", "weather": WeatherMix(share=0)},
        "weather on": {"family": "c5ls", "weather": WeatherMix()},
    },
}


def run_study(
    project: Project,
    name: StudyName,
    common: Settings,
    *,
    seeds: int,
    split: str = "val",
    progress: Progress = SILENT,
) -> dict[str, Any]:
    """Finished runs are kept and an unfinished one resumes, for as long as no label changes."""
    variants = STUDIES[name]
    rows = []
    for index, (variant, changes) in enumerate(variants.items()):
        outcomes = []
        for seed in range(seeds):
            settings = common.model_copy(update=changes | {"seed": seed})
            part = _Part(progress, index * seeds + seed, len(variants) * seeds, variant)
            if outcome := _outcome(project, settings, split, part):
                outcomes.append(outcome)
        if outcomes:
            rows.append({"variant": variant, "seeds": len(outcomes)} | _summary(outcomes))
    return {"study": name, "split": split, "finished": not progress.stop_requested(), "rows": rows}


class _Part(Relay):
    def __init__(self, whole: Progress, index: int, count: int, variant: str) -> None:
        super().__init__(whole)
        self._index, self._count, self._variant = index, count, variant

    def update(self, done: float, total: float, message: str) -> None:
        text = f"Run {self._index + 1} of {self._count}, {self._variant}. {message}"
        self.outer.update(self._index + (done / total if total else 0), self._count, text)


def _outcome(
    project: Project, settings: Settings, split: str, progress: Progress
) -> dict[str, float]:
    from annotator.workflows.retrain.session import Session

    run = _run_for(project, settings, split)
    if run.outcome or progress.stop_requested():
        return run.outcome
    try:
        session = Session(project, run, Clock(run), progress)
    except StoppedEarlyError:
        return {}
    session.learn()
    if run.schedule >= 1:
        run.outcome = _measure(project, run, session.prepared.plan.class_ids, split)
        run.phase = "done"
        run.save(project)
        run.file(project, CHECKPOINT).unlink()
    return run.outcome


def _run_for(project: Project, settings: Settings, split: str) -> Run:
    with project.reading() as db:
        labels = latest_revision(db), len(done_photos(db))
        if split == "test" and not done_photos(db, photos.c.split == split):
            raise WorkflowError("This project has no done photo in the test split.")
    key = hashlib.sha256(f"{settings.model_dump_json()}{split}{labels}".encode()).hexdigest()
    run = Run(folder=f"studies/{key[:12]}", settings=settings)
    return load_run(project, run.folder) if run.file(project, RECORD).exists() else run


def _measure(project: Project, run: Run, class_ids: list[int], split: str) -> dict[str, float]:
    from detector.hardware import choose_device
    from detector.inference.detector import Detector
    from detector.inference.torch_runtime import TorchRuntime
    from detector.modelfile import load_model
    from detector.scoring import score
    from detector.yolo import get_flops

    network, card = load_model(run.file(project, BEST))
    with project.reading() as db:
        unseen = [
            p for p in done_photos(db, photos.c.split == split) if p.fingerprint not in card.seen
        ]
        truths = truths_of(db, (photo.id for photo in unseen))
    if not unseen:
        raise WorkflowError(f"The starting model has seen every photo of the {split} split.")
    runtime = TorchRuntime(network, choose_device(run.settings.device))
    detector = Detector(runtime, card.scale, class_ids)
    found = [detector.detect(p.size_wh, partial(p.pixels, project.folder)) for p in unseen]
    scores = score(found, [truths[photo.id] for photo in unseen])

    frame = np.zeros((1, 640, 640, 3), np.uint8)
    return {
        "map50": scores.map50,
        "map50_95": scores.map50_95,
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "gflops": get_flops(network, 640),
        "fps": 1 / statistics.median(timeit.repeat(partial(runtime, frame), number=1, repeat=9)),
        "seconds": run.seconds,
    }


def _summary(outcomes: list[dict[str, float]]) -> dict[str, Any]:
    columns = {key: [outcome[key] for outcome in outcomes] for key in outcomes[0]}
    means = {key: statistics.mean(values) for key, values in columns.items()}
    return means | {
        f"{key}_sd": statistics.stdev(columns[key]) if len(outcomes) > 1 else None
        for key in ("map50", "map50_95")
    }
