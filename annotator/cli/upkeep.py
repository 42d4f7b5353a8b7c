"""Checks, backups and logins."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from annotator.cli.console import DEFAULT_PROJECT, JsonOption, ProjectOption, run_job, show
from annotator.errors import WorkflowError
from annotator.wording import first_few
from annotator.workflows import checking, upkeep
from storage.logins import Logins
from storage.project import Project

commands = typer.Typer()
logins = typer.Typer(help="Say who may sign in when a team is served.", no_args_is_help=True)
commands.add_typer(logins, name="login")

NameArgument = Annotated[str, typer.Argument(help="The name that signs this person's edits.")]


@commands.command()
def check(
    project: ProjectOption = DEFAULT_PROJECT,
    read_photos: Annotated[
        bool, typer.Option("--read-photos", help="Also compare every byte of every photo.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Look for damage, and for photos and models that are missing or have changed."""
    result = run_job(Project(project), "check", partial(checking.check, read_photos=read_photos))
    sound = f"No problems. Photos: {result['photos']:,}. Models: {result['models']:,}."
    show(result, "\n".join(first_few(result["problems"])) or sound, as_json=as_json)
    if result["problems"]:
        raise WorkflowError("The project did not pass the check.")


@commands.command()
def backup(
    out: Annotated[Path, typer.Option(metavar="PATH", help="A new or empty folder.")],
    project: ProjectOption = DEFAULT_PROJECT,
    with_photos: Annotated[
        bool, typer.Option("--with-photos", help="Copy the photos too, for use on any machine.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Copy the project's labels, models and runs, even while it is in use."""
    work = partial(upkeep.back_up, out=out, with_photos=with_photos)
    result = run_job(Project(project), "backup", work)
    lines = [f"Backed up to {result['out']}.", *first_few(result["problems"])]
    if left := result["left_in_project"]:
        lines.append(f"Photos kept inside the project ({left:,}) are copied only by --with-photos.")
    show(result, "\n".join(lines), as_json=as_json)
    if result["problems"]:
        raise WorkflowError("The backup holds every label, but not every photo.")


@commands.command()
def restore(
    backup: Annotated[
        Path | None,
        typer.Argument(
            exists=True,
            help="A file in the project's backups folder, or a folder made by `backup`.",
            show_default="the newest sound automatic backup",
        ),
    ] = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Go back to a backup. The database that it replaces is kept."""
    result = upkeep.restore(project, backup)
    kept = f"\nThe replaced database is kept as {result['replaced']}." if result["replaced"] else ""
    show(result, f"Restored {result['restored']}.{kept}", as_json=as_json)


@logins.command("add")
def add_login(name: NameArgument, project: ProjectOption = DEFAULT_PROJECT) -> None:
    """Make a login, or change its password. The password is asked for, or piped in."""
    if sys.stdin.isatty():
        password = typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = sys.stdin.readline().rstrip("\r\n")
    Logins(Project(project).folder).add(name, password)
    typer.echo(f"{name} can now sign in.")


@logins.command("remove")
def remove_login(name: NameArgument, project: ProjectOption = DEFAULT_PROJECT) -> None:
    """Take a login away, at once. Its edits keep their author."""
    Logins(Project(project).folder).remove(name)
    typer.echo(f"{name} can no longer sign in.")


@logins.command("list")
def list_logins(project: ProjectOption = DEFAULT_PROJECT, as_json: JsonOption = False) -> None:
    """Name the logins."""
    names = Logins(Project(project).folder).names()
    show({"logins": names}, "\n".join(names) or "There are no logins.", as_json=as_json)
