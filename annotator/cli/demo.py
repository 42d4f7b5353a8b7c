"""The demo survey."""

import typer

from annotator.cli.console import DEFAULT_PROJECT, JsonOption, ProjectOption, run_job, show
from storage.project import Project

commands = typer.Typer()


@commands.command()
def demo(project: ProjectOption = DEFAULT_PROJECT, as_json: JsonOption = False) -> None:
    """Add a rendered railway survey to try things on."""
    from annotator.workflows.demo import add_demo
    from annotator.workflows.importing import JOB

    result = run_job(Project(project), JOB, add_demo)
    added = f"Added {result['photos']} synthetic photos and {result['boxes']} boxes."
    show(result, added if result["photos"] else " ".join(result["notes"]), as_json=as_json)
