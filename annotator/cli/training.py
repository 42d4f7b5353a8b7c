"""Training and the papers' ablations."""

from functools import partial
from typing import Annotated, Any, Literal

import psutil
import typer
from rich.console import Console
from rich.table import Table

from annotator.cli.console import (
    DEFAULT_PROJECT,
    DeviceOption,
    JsonOption,
    ProjectOption,
    run_job,
    show,
)
from annotator.errors import WorkflowError
from annotator.workflows.retrain import training
from annotator.workflows.retrain.gpu_check import gpu_warning
from annotator.workflows.retrain.runs import DEFAULT_MINUTES, SCRATCH, Settings
from annotator.workflows.retrain.splits import SplitPreset
from annotator.workflows.study import StudyName, run_study
from detector.architecture import Family, Size
from detector.training.recipe import RecipeName
from storage.project import Project

commands = typer.Typer()

_START_HELP = "A model's name or file, a YOLOv8 .pt, 'coco' (a download) or 'scratch'."
Recipe = Annotated[RecipeName, typer.Option(help="The optimiser, scale and augmentation.")]


@commands.command()
def train(
    project: ProjectOption = DEFAULT_PROJECT,
    arch: Annotated[Family | None, typer.Option(help="Default: the starting model's.")] = None,
    size: Annotated[Size | None, typer.Option(help="Default: the starting model's.")] = None,
    start: Annotated[
        str | None, typer.Option("--from", help=f"{_START_HELP} Default: the active model.")
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(min=0.01, help=f"Time for the whole command. Default: {DEFAULT_MINUTES:g}."),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Instead of --minutes.")] = None,
    device: DeviceOption = None,
    recipe: Recipe = "lineside",
    split: Annotated[SplitPreset, typer.Option(help="For photos with no split yet.")] = "85:15",
    seed: Annotated[int, typer.Option(min=0, help="For weights and augmentation.")] = 0,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on with the last run, on its own settings.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Train on the done photos. The new model becomes active only if it is better."""
    if minutes and epochs:
        raise WorkflowError("Give either --minutes or --epochs, not both.")
    settings = Settings(
        minutes=minutes or DEFAULT_MINUTES,
        epochs=epochs,
        family=arch,
        size=size,
        start=start,
        recipe=recipe,
        split=split,
        device=device,
        seed=seed,
    )
    if device is None and (warning := gpu_warning()):
        typer.echo(warning, err=True)
    work = training.resume if resume else partial(training.retrain, settings=settings)
    began = psutil.Process().create_time()
    outcome = run_job(Project(project), training.JOB, partial(work, began=began))
    where = f"\nModel file: {outcome['model']}" if outcome["model"] else ""
    show(outcome, outcome["sentence"] + where, as_json=as_json)


@commands.command()
def study(
    name: Annotated[StudyName, typer.Argument(help="What to vary.")],
    project: ProjectOption = DEFAULT_PROJECT,
    seeds: Annotated[int, typer.Option(min=1, help="Runs of each variant.")] = 3,
    epochs: Annotated[int, typer.Option(min=1, help="Of each run.")] = 50,
    size: Annotated[Size, typer.Option(help="Of each network.")] = "n",
    start: Annotated[str, typer.Option("--from", help=_START_HELP)] = SCRATCH,
    device: DeviceOption = None,
    recipe: Recipe = "lineside",
    split: Annotated[Literal["val", "test"], typer.Option(help="What to score on.")] = "val",
    as_json: JsonOption = False,
) -> None:
    """Run one of the papers' ablations on this project. Run it again to resume."""
    common = Settings(epochs=epochs, size=size, start=start, device=device, recipe=recipe)
    work = partial(run_study, name=name, common=common, seeds=seeds, split=split)
    result = run_job(Project(project), training.JOB, work)
    if as_json:
        show(result, "", as_json=True)
    else:
        Console().print(_table(result))


def _table(result: dict[str, Any]) -> Table:
    def spread(row: dict[str, Any], key: str) -> str:
        deviation = row[f"{key}_sd"]
        return f"{row[key]:.3f}" + ("" if deviation is None else f" ± {deviation:.3f}")

    table = Table(
        *("Variant", "Seeds", "mAP50", "mAP50-95", "M params", "GFLOPs", "FPS"),
        caption=f"Whole {result['split']} photos; GFLOPs and FPS at 640 x 640."
        + ("" if result["finished"] else " Stopped early: run it again to go on."),
    )
    for row in result["rows"]:
        table.add_row(
            row["variant"],
            str(row["seeds"]),
            spread(row, "map50"),
            spread(row, "map50_95"),
            f"{row['parameters'] / 1e6:.2f}",
            f"{row['gflops']:.1f}",
            f"{row['fps']:.0f}",
        )
    return table
