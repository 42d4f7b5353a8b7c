"""Getting photos and labels in and out."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from annotator.cli.console import DEFAULT_PROJECT, JsonOption, ProjectOption, run_job, show
from annotator.jobs.job import Result
from annotator.workflows.importing import JOB, import_photos
from storage.photos.records import Split
from storage.project import Project
from storage.reviews import Status

commands = typer.Typer()

Format = Literal["coco", "yolo", "voc", "labelme", "cvat", "crops"]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Go ahead even if people's work goes too, after a backup.")
]


@commands.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Folders, zips or files.")],
    split: Annotated[Split | None, typer.Option(help="Put all the photos in this split.")] = None,
    unreviewed: Annotated[
        bool, typer.Option("--unreviewed", help="Leave labelled photos to be reviewed.")
    ] = False,
    copy: Annotated[
        bool | None,
        typer.Option(help="Copy photos into the project.", show_default="from a memory card"),
    ] = None,
    survey: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The new survey's name.", show_default="the folder's"),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASS", help="A class that marks ignore regions. May be repeated."),
    ] = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Add photos, and the labels found with them."""
    work = partial(
        import_photos,
        paths=paths,
        split=split,
        unreviewed=unreviewed,
        copy=copy,
        survey=survey,
        ignore=ignore or (),
    )
    result = run_job(Project(project), JOB, work)
    _tell(result, as_json)


@commands.command()
def export(
    format: Annotated[Format, typer.Option(help="A label format, or a picture of every box.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="No file in it is overwritten.")],
    predictions: Annotated[
        bool, typer.Option("--predictions", help="The last used model's boxes, with scores.")
    ] = False,
    photos: Annotated[bool, typer.Option(help="Copy the photos too.")] = True,
    survey: Annotated[str | None, typer.Option(metavar="NAME", help="Only this survey.")] = None,
    split: Annotated[Split | None, typer.Option(help="Only this split.")] = None,
    status: Annotated[
        Status | None,
        typer.Option(help="Only this status; done includes approved."),
    ] = None,
    with_class: Annotated[
        str | None, typer.Option("--class", metavar="NAME", help="Only photos with such a box.")
    ] = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write labels, predictions or crops for other tools."""
    from annotator.workflows import exporting

    work = partial(
        exporting.export,
        format=format,
        out=out,
        chosen=exporting.Filter(survey, split, status, with_class),
        predictions=predictions,
        with_photos=photos,
    )
    _tell(run_job(Project(project), exporting.JOB, work), as_json)


@commands.command()
def surveys(project: ProjectOption = DEFAULT_PROJECT, as_json: JsonOption = False) -> None:
    """List the surveys, and the latest imports."""
    from annotator.workflows.surveys import list_imports, list_surveys

    opened = Project(project)
    listed, latest = list_surveys(opened), list_imports(opened)
    lines = [
        f"Survey {each.id}, {each.name}: {each.done:,} of {each.photos:,} photos done"
        + ("; photos are missing" if each.missing else "")
        for each in listed
    ] + [f"Import {each.id}, {each.at:%Y-%m-%d}: {each.source}" for each in latest]
    result = {
        "surveys": [asdict(each) | {"created_at": each.created_at.isoformat()} for each in listed],
        "imports": [asdict(each) | {"at": each.at.isoformat()} for each in latest],
    }
    show(result, "\n".join(lines) or "The project has no photos yet.", as_json=as_json)


@commands.command()
def remove(
    survey: Annotated[str, typer.Argument(metavar="SURVEY", help="Its name or number.")],
    force: ForceOption = False,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Remove a survey from the project. The photos' files stay."""
    from annotator.workflows.removing import remove_survey

    work = partial(remove_survey, survey=survey, force=force)
    _tell(run_job(Project(project), JOB, work), as_json)


@commands.command()
def take_back(
    number: Annotated[
        int | None, typer.Argument(metavar="[IMPORT]", help="Its number; by default the latest.")
    ] = None,
    force: ForceOption = False,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Undo an import: its photos, labels and predictions."""
    from annotator.workflows import removing

    work = partial(removing.take_back, import_id=number, force=force)
    _tell(run_job(Project(project), JOB, work), as_json)


@commands.command()
def relink(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the photos are now.")],
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Find moved or renamed photos again by their content."""
    from annotator.workflows import relinking

    work = partial(relinking.relink, place=folder)
    _tell(run_job(Project(project), JOB, work), as_json)


def _tell(result: Result, as_json: bool) -> None:
    problems = [f"{each['file']}: {each['message']}" for each in result["problems"]]
    show(result, "\n".join([*problems, result["headline"], *result["notes"]]), as_json=as_json)
