"""What all commands share: the common options, the progress bar and the two kinds of output."""

import json
import signal
from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_data_path
from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.progress import Progress as ProgressBar

from annotator.jobs.job import Job, Result, Work
from annotator.jobs.progress import Progress
from annotator.workflows.upkeep import back_up_daily
from storage.project import Project

DEFAULT_PROJECT = user_data_path("lineside", appauthor=False) / "project"

ProjectOption = Annotated[
    Path,
    typer.Option(
        "--project",
        metavar="DIR",
        help="The project's folder, created when missing.",
        show_default="in your data folder",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
DeviceOption = Annotated[
    str | None, typer.Option(help="cpu, cuda, cuda:N or mps.", show_default="the fastest")
]


class _TerminalProgress(Progress):
    def __init__(self, bar: ProgressBar) -> None:
        self._bar = bar
        self._task = bar.add_task("Starting", total=None)
        self._interrupted = False

    def update(self, done: float, total: float, message: str) -> None:
        self._bar.update(self._task, completed=done, total=total or None, description=message)

    def stop_requested(self) -> bool:
        return self._interrupted

    def interrupt(self, *_: object) -> None:
        if self._interrupted:
            raise KeyboardInterrupt
        self._interrupted = True


def run_job(project: Project, name: str, work: Work) -> Result:
    """Do the work here, with a bar. The first Ctrl+C stops it cleanly, the second at once."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
    )
    back_up_daily(project)
    job = Job(project, name)
    job.forget_stop()
    with ProgressBar(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        progress = _TerminalProgress(bar)
        previous = signal.signal(signal.SIGINT, progress.interrupt)
        try:
            return job.run(work, progress)
        finally:
            signal.signal(signal.SIGINT, previous)


def show(result: Result, text: str, *, as_json: bool) -> None:
    typer.echo(json.dumps(result) if as_json else text)
