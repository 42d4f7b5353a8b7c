"""The report for the crew: a page to print, a spreadsheet, and points for a GIS."""

from pathlib import Path

from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.report.contents import gather
from annotator.workflows.report.page import report_page
from annotator.workflows.report.pictures import illustrate
from annotator.workflows.report.tables import findings_csv, survey_geojson
from storage.files import replacing
from storage.project import Project

JOB = "report"
FILES = ("report.html", "findings.csv", "survey.geojson")


def kept_in(project: Project) -> Path:
    """Where the window's reports go, each in a folder of its own."""
    return project.folder / "reports"


def write_report(
    project: Project, *, out: Path, survey_id: int | None = None, progress: Progress = SILENT
) -> Result:
    """Write `FILES` into `out`, for one survey or the project. When stopped, write nothing."""
    contents = gather(project, survey_id)
    out.mkdir(parents=True, exist_ok=True)
    pictures, problems = illustrate(project, contents.findings, progress)
    if progress.stop_requested():
        return {}
    texts = report_page(contents, pictures), [findings_csv(contents)], [survey_geojson(contents)]
    for name, pieces in zip(FILES, texts, strict=True):
        with (
            replacing(out / name, durable=False) as scratch,
            scratch.open("w", encoding="utf-8", newline="") as file,
        ):
            file.writelines(pieces)
    return {
        "folder": str(out.resolve()),
        "title": contents.title,
        "findings": len(contents.findings),
        "photos": len(contents.shots),
        "not_reviewed": sum(not shot.reviewed for shot in contents.shots),
        "problems": problems,
    }
