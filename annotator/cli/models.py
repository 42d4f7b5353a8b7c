"""Predicting, scoring and moving models."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from annotator.cli.console import (
    DEFAULT_PROJECT,
    DeviceOption,
    JsonOption,
    ProjectOption,
    run_job,
    show,
)
from annotator.jobs.job import Result
from annotator.wording import counted, first_few
from storage.photos.records import Split
from storage.project import Project

commands = typer.Typer()

ModelOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME_OR_FILE",
        help="A model of the project, or a model file.",
        show_default="the active model",
    ),
]


@commands.command()
def predict(
    project: ProjectOption = DEFAULT_PROJECT,
    model: ModelOption = None,
    device: DeviceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Predict every photo that the model has not. Stop with Ctrl+C; run it again to resume."""
    from annotator.workflows.survey_prediction import JOB, predict_survey

    result = run_job(Project(project), JOB, partial(predict_survey, model=model, device=device))
    text = f"'{result['model']}' predicted {counted(result['photos'], 'photo')}"
    text += f" in {result['seconds']:.1f} s."
    show(result, "\n".join([text, *first_few(result["problems"])]), as_json=as_json)


@commands.command()
def evaluate(
    project: ProjectOption = DEFAULT_PROJECT,
    model: ModelOption = None,
    split: Annotated[
        Split | None,
        typer.Option(help="Score only this split.", show_default="every done photo"),
    ] = None,
    device: DeviceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score a model on whole done photos. Those it has trained on never count."""
    from annotator.workflows.evaluate import evaluate

    work = partial(evaluate, model=model, split=split, device=device)
    result = run_job(Project(project), "evaluate", work)
    show(
        result, "\n".join([*_score_lines(result), *first_few(result["problems"])]), as_json=as_json
    )


@commands.command()
def models(
    project: ProjectOption = DEFAULT_PROJECT,
    use: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="Make this the active model.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the project's models, or choose the active one."""
    from annotator.workflows.models import activate, active_model, resolve_model
    from storage.models import list_models

    opened = Project(project)
    if use:
        activate(opened, resolve_model(opened, use).id)
    active = active_model(opened)
    with opened.reading() as db:
        rows = [
            {"name": model.name, "threshold": model.threshold, "active": model == active}
            for model in list_models(db)
        ]
    lines = [f"{row['name']}{' (active)' if row['active'] else ''}" for row in rows]
    show({"models": rows}, "\n".join(lines), as_json=as_json)


@commands.command("export-model")
def export_model(
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="NAME.safetensors for Lineside, or NAME.onnx.")
    ],
    project: ProjectOption = DEFAULT_PROJECT,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write a model to a file, for another project or for the drone."""
    from annotator.workflows.model_export import JOB, export_model

    result = run_job(Project(project), JOB, partial(export_model, model=model, out=out))
    show(result, "Wrote {model} to {file}.".format(**result), as_json=as_json)


def _score_lines(result: Result) -> list[str]:
    rows = {"all": result, **{f"class {name}": row for name, row in result["by_class"].items()}}
    rows |= {f"{size} boxes": row for size, row in result["by_size"].items()}
    width = max(map(len, rows))
    lines = [
        "{model} on {photos:,} photos, at a confidence of {threshold:.2f}".format(**result),
        f"{'':{width}}   boxes   mAP50  mAP50-95  precision  recall     F1",
    ]
    figures = "{boxes:8,}{map50:8.3f}{map50_95:10.3f}{precision:11.3f}{recall:8.3f}{f1:7.3f}"
    lines += [f"{label:{width}}{figures.format(**row)}" for label, row in rows.items()]
    notes = {
        "provisional": "With so few boxes, these scores are provisional.",
        "seen_in_training": "Photos left out because the model has trained on them: {:,}.",
        "accepted": "Boxes that are accepted predictions, and flatter their model: {:,}.",
    }
    return lines + [note.format(result[key]) for key, note in notes.items() if result[key]]
