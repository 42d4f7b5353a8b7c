"""Opening the app."""

from typing import Annotated

import typer

from annotator.cli.console import DEFAULT_PROJECT, ProjectOption
from storage.project import Project

commands = typer.Typer()


@commands.command()
def serve(
    project: ProjectOption = DEFAULT_PROJECT,
    port: Annotated[int, typer.Option(help="The port to listen on.")] = 7860,
    browser: Annotated[bool, typer.Option(help="Open a browser window.")] = True,
) -> None:
    """Open the app. This is what `lineside` does without a command."""
    # Gradio takes seconds to import, and no other command needs it.
    from annotator.server import run_server

    run_server(Project(project), port=port)
