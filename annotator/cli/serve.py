"""Opening the app, for oneself or for a team."""

import gc
from pathlib import Path
from typing import Annotated

import typer

from annotator.cli.console import DEFAULT_PROJECT, ProjectOption
from annotator.errors import WorkflowError
from annotator.folders import Folders
from annotator.listening import LOOPBACK, check_certificate, listen, open_browser, url_of
from storage.logins import Logins
from storage.project import Project

commands = typer.Typer()
TEAM = "For a team"


@commands.command()
def serve(
    project: ProjectOption = DEFAULT_PROJECT,
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            help="The port.",
            show_default="the first free from 7860",
        ),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser window.")] = True,
    host: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help="Serve the network at this address (0.0.0.0 for all). Everyone must sign in.",
            rich_help_panel=TEAM,
        ),
    ] = None,
    folder: Annotated[
        list[Path] | None,
        typer.Option(
            exists=True,
            file_okay=False,
            metavar="DIR",
            help="A folder that the team may import from and export to. Repeat for more.",
            rich_help_panel=TEAM,
        ),
    ] = None,
    alias: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Another name of this machine on the network.",
            rich_help_panel=TEAM,
        ),
    ] = None,
    certificate: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            dir_okay=False,
            metavar="FILE",
            help="Serve HTTPS with this PEM file, which holds the key and the certificate.",
            rich_help_panel=TEAM,
        ),
    ] = None,
) -> None:
    """Open the app. This is what `lineside` does without a command."""
    if not host and (folder or alias):
        raise WorkflowError("--folder and --alias are for a team's server; add --host.")
    if certificate:
        check_certificate(certificate)
    opened = Project(project)
    if host and not Logins(opened.folder).names():
        raise WorkflowError("--host needs logins; make one with `lineside login add NAME`.")
    listener = listen(host or LOOPBACK, port)
    url = url_of(listener, secure=certificate is not None)
    typer.echo(f"Lineside is at {url} with the project {opened.folder}. Ctrl+C stops it.")
    if browser:
        open_browser(url)

    # Gradio takes seconds to import, and no other command needs it. What it makes lives as long
    # as the app, so looking for garbage in it would only slow the start and stall requests.
    gc.disable()
    from annotator.server import Team, run_server

    gc.freeze()
    gc.enable()
    team = Team(Folders.only(folder or []), (host, *(alias or []))) if host else None
    run_server(opened, listener, team, certificate)
