"""What a report says, read from one consistent view of the project."""

from dataclasses import dataclass, replace

from sqlalchemy import select

from annotator.errors import WorkflowError
from annotator.workflows.findings.overview import photos_of, survey_names
from storage.coverage import Shot, SurveyProgress, is_insulator, list_shots, survey_progress
from storage.findings import Finding, findings_on, judged_boxes, read_findings
from storage.project import Project
from storage.schema.labels import boxes
from storage.schema.photos import photos


@dataclass(frozen=True)
class Contents:
    title: str
    surveys: list[SurveyProgress]
    # Of every survey: a finding may also have been seen in one that is not reported on.
    survey_names: dict[int, str]
    shots: list[Shot]
    # Most urgent first. Each one's first sighting lies in a survey that is reported on.
    findings: list[Finding]
    # Boxes that somebody has flagged or marked sound.
    examined: int


def gather(project: Project, survey_id: int | None) -> Contents:
    scope = photos_of(survey_id)
    with project.reading() as db:
        progress = survey_progress(db, scope)
        if not progress:
            raise WorkflowError("There are no photos to report on; import a flight first.")
        included = {survey.id for survey in progress}
        in_scope = boxes.c.photo_id.in_(select(photos.c.id).where(scope))
        return Contents(
            title=progress[0].name if len(progress) == 1 else f"{len(progress)} surveys",
            surveys=progress,
            survey_names=survey_names(project),
            shots=list_shots(db, scope),
            findings=[
                _led_by(each, included) for each in read_findings(db, findings_on(db, scope))
            ],
            examined=len(judged_boxes(db, in_scope, is_insulator())),
        )


def _led_by(finding: Finding, survey_ids: set[int]) -> Finding:
    sightings = sorted(
        finding.sightings,
        key=lambda each: (each.photo.survey_id not in survey_ids, each.box_deleted),
    )
    return replace(finding, sightings=tuple(sightings))
