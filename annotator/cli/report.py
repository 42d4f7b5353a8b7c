"""The report for the crew."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from annotator.cli.console import DEFAULT_PROJECT, JsonOption, ProjectOption, run_job, show
from annotator.errors import WorkflowError
from storage.project import Project

commands = typer.Typer()


@commands.command()
def report(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write into.")],
    survey: Annotated[
        str | None, typer.Option(metavar="NAME", help="One survey instead of the whole project.")
    ] = None,
    project: ProjectOption = DEFAULT_PROJECT,
    as_json: JsonOption = False,
) -> None:
    """Write report.html, findings.csv and survey.geojson for the maintenance crew."""
    from annotator.workflows.report import FILES, JOB, write_report
    from annotator.workflows.surveys import survey_named

    opened = Project(project)
    with opened.reading() as db:
        survey_id = survey_named(db, survey) if survey else None
    result = run_job(opened, JOB, partial(write_report, out=out, survey_id=survey_id))
    if not result:
        raise WorkflowError("Stopped; no report was written.")
    summary = (
        f"Wrote {', '.join(FILES)} to {result['folder']}. Findings: {result['findings']:,}. "
        f"Photos not reviewed: {result['not_reviewed']:,} of {result['photos']:,}."
    )
    missing = [f"No picture: {problem}" for problem in result["problems"]]
    show(result, "\n".join([summary, *missing]), as_json=as_json)
