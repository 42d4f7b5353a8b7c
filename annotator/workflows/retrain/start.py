"""The weights that a run starts from."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from platformdirs import user_cache_path

from annotator.errors import WorkflowError
from annotator.workflows.models import STARTER_NAME, active_model, resolve_model
from annotator.workflows.retrain.runs import COCO, SCRATCH, Settings
from detector.architecture import FAMILIES, Architecture, Size
from detector.modelfile import load_model
from detector.networks.network import Network
from detector.networks.stock import load_stock
from storage.classes import ids_by_key, name_key
from storage.project import Project

COCO_WEIGHTS = "https://github.com/ultralytics/assets/releases/download/v8.3.0/yolov8{size}.pt"


@dataclass(frozen=True)
class Start:
    name: str | None = None
    network: Network | None = None
    # The network's output for each of the project's classes that it knows.
    outputs: dict[int, int] = field(default_factory=dict)
    seen: frozenset[str] = frozenset()
    # Stock weights say nothing of which architecture the user wants.
    architecture: Architecture | None = None


def find_start(project: Project, settings: Settings) -> Start:
    wanted = settings.start
    if wanted == SCRATCH:
        return Start()
    if wanted == COCO:
        return _stock(project, _downloaded(settings.size or "s"))
    if wanted and wanted.lower().endswith(".pt"):
        return _stock(project, Path(wanted).expanduser())
    model = resolve_model(project, wanted) if wanted else active_model(project)
    if model is None:
        return Start()
    if model.path is None and not wanted:
        # Imported predictions are active, and they have no weights.
        model = resolve_model(project, STARTER_NAME)
    network, card = load_model(model.file(project.folder))
    if not wanted and settings.size not in (None, card.architecture.size):
        # Weights do not carry over between sizes, and only the size was asked for.
        return Start()
    outputs = {class_id: output for output, class_id in reversed(list(enumerate(model.class_ids)))}
    return Start(model.name, network, outputs, card.seen, card.architecture)


def choose_architecture(settings: Settings, start: Start, device: torch.device) -> Architecture:
    """From nothing, a CPU gets further with the small size in any budget that people give it."""
    family = FAMILIES[settings.family] if settings.family else start.architecture
    size: Size = "n" if device.type == "cpu" else "s"
    if start.network:
        size = start.network.architecture.size
    return (family or FAMILIES["c5ls"]).but(size=settings.size or size, **settings.switches)


def _stock(project: Project, file: Path) -> Start:
    network, names = load_stock(file)
    with project.reading() as db:
        ids = ids_by_key(db)
    keys = map(name_key, names)
    return Start(file.name, network, {ids[key]: i for i, key in enumerate(keys) if key in ids})


def _downloaded(size: Size) -> Path:
    file = user_cache_path("lineside", appauthor=False, ensure_exists=True) / f"yolov8{size}.pt"
    if not file.exists():
        url = COCO_WEIGHTS.format(size=size)
        try:
            torch.hub.download_url_to_file(url, str(file), progress=False)
        except OSError as error:
            raise WorkflowError(
                f"The COCO weights could not be downloaded; fetch {url} and start from that file."
            ) from error
    return file
