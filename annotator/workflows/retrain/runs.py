"""A run on disk: `runs/0007/` holds its record, its snapshot and, until it ends, a checkpoint."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from annotator.workflows.retrain.splits import SplitPreset
from detector.architecture import Architecture, Family, Size
from detector.scale import WorkingScale
from detector.training.recipe import RecipeName
from detector.weather import WeatherMix
from storage.files import replacing
from storage.project import Project, now

RECORD = "run.json"
SNAPSHOT = "snapshot.json"
CHECKPOINT = "checkpoint.pt"
BEST = "best.safetensors"

SCRATCH = "scratch"
COCO = "coco"
DEFAULT_MINUTES = 10.0


class Settings(BaseModel, frozen=True):
    """What the user asked for. Whatever is left empty is chosen for them."""

    # The whole wall time, unless `epochs` is set.
    minutes: Annotated[float, Field(gt=0)] = DEFAULT_MINUTES
    epochs: Annotated[int, Field(gt=0)] | None = None
    family: Family | None = None
    size: Size | None = None
    # Changes to the family's architecture, as `Architecture.but` takes them.
    switches: dict[str, Any] = {}
    # A model's name or file, `SCRATCH` or `COCO`. Empty: the active model.
    start: str | None = None
    recipe: RecipeName = "lineside"
    split: SplitPreset = "85:15"
    weather: WeatherMix | None = None
    device: str | None = None
    seed: Annotated[int, Field(ge=0)] = 0


class Reading(BaseModel, frozen=True):
    """One model's scores on the photos that are watched during a run."""

    map50: float
    map50_95: float
    precision: list[float]
    recall: list[float]
    # What the best weights are chosen by.
    merit: float


class Point(BaseModel, frozen=True):
    minutes: float
    epochs: float
    losses: dict[str, float]
    reading: Reading | None


class Plan(BaseModel, frozen=True):
    """What was chosen for a run. A resumed run keeps it."""

    architecture: Architecture
    start_name: str | None
    class_ids: list[int]
    class_names: list[str]
    scale: WorkingScale
    picture_side: int
    weather: WeatherMix
    validation_photos: int
    validation_boxes: int
    accepted_boxes: int
    # Left out of training for lying too close to a held-out photo.
    photos_between: int


class Run(BaseModel):
    # Relative to the project.
    folder: str
    settings: Settings
    started: datetime = Field(default_factory=now)
    # A run that was killed stays `running` here; its job's state tells the difference.
    phase: Literal["running", "stopped", "done", "failed"] = "running"
    cause: str = ""
    plan: Plan | None = None
    hardware: str = ""
    training_photos: int = 0
    # Done photos that could not be read, or not within the budget.
    photos_unread: int = 0
    seconds: float = 0
    # How far along its schedule the run is, from 0 to 1.
    schedule: float = 0
    watched_photos: int = 0
    baseline: Reading | None = None
    points: list[Point] = []
    best_merit: float = -1
    outcome: dict[str, Any] = {}

    def file(self, project: Project, name: str) -> Path:
        return project.folder / self.folder / name

    def save(self, project: Project) -> None:
        with replacing(self.file(project, RECORD)) as scratch:
            scratch.write_text(self.model_dump_json(), encoding="utf-8")

    @property
    def name(self) -> str:
        return f"run-{self.folder.rpartition('/')[2].lstrip('0')}"

    @property
    def title(self) -> str:
        return self.name + (f" ({self.plan.architecture.title})" if self.plan else "")


def run_folders(project: Project) -> list[str]:
    """The oldest first."""
    return sorted(
        f"runs/{file.parent.name}" for file in project.folder.glob(f"runs/[0-9]*/{RECORD}")
    )


def load_run(project: Project, folder: str) -> Run:
    return Run.model_validate_json((project.folder / folder / RECORD).read_bytes())


def latest_run(project: Project) -> Run | None:
    folders = run_folders(project)
    return load_run(project, folders[-1]) if folders else None


def new_run(project: Project, settings: Settings) -> Run:
    number = max((int(folder.removeprefix("runs/")) for folder in run_folders(project)), default=0)
    return Run(folder=f"runs/{number + 1:04}", settings=settings)
