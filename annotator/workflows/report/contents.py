"""What a report says, read from one consistent view of the project."""

from dataclasses import dataclass, replace

from sqlalchemy import select

from annotator.errors import WorkflowError
from annotator.workflows.findings.overview import Flyover, photos_of, survey_names, surveys_meant
from storage.coverage import Shot, is_insulator, read_flight
from storage.findings import Finding, findings_on, judged_boxes, list_alerts, read_findings
from storage.project import Project
from storage.schema.labels import boxes
from storage.schema.photos import photos, surveys


@dataclass(frozen=True)
class Contents:
    title: str
    is_demo: bool
    flyover: Flyover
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
        names = surveys_meant(db, survey_id)
        if not names:
            raise WorkflowError("There are no photos to report on; import a flight first.")
        flights = [read_flight(db, each) for each in names]
        found = read_findings(db, findings_on(db, scope))
        in_scope = boxes.c.photo_id.in_(select(photos.c.id).where(scope))
        return Contents(
            title=", ".join(names.values()) if len(names) <= 2 else f"{len(names)} surveys",
            is_demo=names.keys() <= survey_names(db, surveys.c.demo).keys(),
            flyover=Flyover(flights, names, list_alerts(db)),
            survey_names=survey_names(db),
            shots=[shot for flight in flights for shot in flight.shots],
            findings=[_led_by(finding, set(names)) for finding in found],
            examined=len(judged_boxes(db, in_scope, is_insulator())),
        )


def _led_by(finding: Finding, survey_ids: set[int]) -> Finding:
    sightings = sorted(
        finding.sightings,
        key=lambda each: (each.photo.survey_id not in survey_ids, each.box_deleted),
    )
    return replace(finding, sightings=tuple(sightings))
