"""Getting photos and labels in and out."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from annotator.cli.console import DEFAULT_PROJECT, JsonOption, ProjectOption, run_job, show
from storage.project import Project

commands = typer.Typer()

Split = StrEnum("Split", ["train", "val", "test"])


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
    from annotator.workflows.importing import import_photos

    work = partial(
        import_photos,
        paths=paths,
        split=split and split.value,
        unreviewed=unreviewed,
        copy=copy,
        survey=survey,
        ignore=ignore or (),
    )
    result = run_job(Project(project), "import", work)
    show(
        result,
        _told(f"Added {result['photos']} photos and {result['boxes']} boxes.", result),
        as_json=as_json,
    )


def _told(headline: str, result: dict[str, Any]) -> str:
    problems = [f"{each['file']}: {each['message']}" for each in result["problems"]]
    return "\n".join([*problems, headline, *result["notes"]])
