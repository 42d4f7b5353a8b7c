"""What the Findings tab and the editor show of findings."""

import re
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, func, or_, select

from annotator.workflows.findings.flightmap import Colouring, FlightMap, View, lay_out_map
from storage.coverage import Shot, SurveyProgress, list_shots, survey_progress
from storage.findings import (
    OUTSTANDING,
    Finding,
    defect_types,
    findings_on,
    live_sightings,
    read_findings,
)
from storage.photos.records import counts, get_photo
from storage.project import Project
from storage.schema.findings import findings
from storage.schema.photos import photos, surveys

PAGE_ROWS = 25
MAP_WH = (560, 400)
LISTED_WITHOUT_GPS = 200
LINK_CANDIDATES = 12


@dataclass(frozen=True)
class Filter:
    survey_id: int | None = None
    states: tuple[str, ...] = ()
    severity: int | None = None
    defect: str | None = None
    text: str = ""

    def conditions(self) -> list[ColumnElement[bool]]:
        wanted = [photos_of(self.survey_id), *_mentioning(self.text)]
        if self.states:
            wanted.append(findings.c.state.in_(self.states))
        if self.severity:
            wanted.append(findings.c.severity == self.severity)
        if self.defect:
            wanted.append(findings.c.defect == self.defect)
        return wanted


@dataclass(frozen=True)
class FindingsPage:
    findings: list[Finding]
    # From 0.
    number: int
    pages: int
    total: int


def photos_of(survey_id: int | None) -> ColumnElement[bool]:
    """One survey's photos, or all that count."""
    return photos.c.survey_id == survey_id if survey_id else counts()


def survey_names(project: Project) -> dict[int, str]:
    """Newest first."""
    with project.reading() as db:
        named = select(*surveys.c["id", "name"]).order_by(surveys.c.id.desc())
        return dict(db.execute(named).all())


def findings_page(project: Project, wanted: Filter, number: int) -> FindingsPage:
    with project.reading() as db:
        ids = findings_on(db, *wanted.conditions())
        starts = range(0, max(len(ids), 1), PAGE_ROWS)
        number = min(max(number, 0), len(starts) - 1)
        shown = read_findings(db, ids[starts[number] :][:PAGE_ROWS])
    return FindingsPage(shown, number, len(starts), len(ids))


def defects_to_filter_by(project: Project) -> list[str]:
    """The list of types, then those that only older findings have."""
    with project.reading() as db:
        used = db.scalars(live_sightings(findings.c.defect).distinct())
        return list(dict.fromkeys([*defect_types(db), *used]))


def progress_of(project: Project, survey_id: int | None) -> list[SurveyProgress]:
    with project.reading() as db:
        return survey_progress(db, photos_of(survey_id))


def flight_map(
    project: Project, survey_id: int | None, colouring: Colouring, view: View | None = None
) -> FlightMap | None:
    scope = photos_of(survey_id)
    with project.reading() as db:
        shots = list_shots(db, scope, photos.c.latitude.is_not(None))
        flagged = read_findings(db, findings_on(db, scope, findings.c.state.in_(OUTSTANDING)))
    return lay_out_map(shots, flagged, MAP_WH, colouring, view)


def without_gps(project: Project, survey_id: int | None) -> tuple[list[Shot], int]:
    """The first of the photos that the map lacks, and how many there are."""
    unlocated = photos_of(survey_id) & photos.c.latitude.is_(None)
    with project.reading() as db:
        total = db.scalar(select(func.count()).select_from(photos).where(unlocated)) or 0
        return list_shots(db, unlocated, limit=LISTED_WITHOUT_GPS), total


def link_candidates(db: Connection, photo_id: int, text: str) -> list[Finding]:
    """Findings that a box of this photo may show again, those from the nearest photos first."""
    here = get_photo(db, photo_id)
    nearest = [func.min(func.abs(photos.c.id - photo_id))]
    if here.latitude is not None:
        north, east = photos.c.latitude - here.latitude, photos.c.longitude - here.longitude
        nearest.insert(0, func.min(north * north + east * east).nulls_last())
    query = live_sightings(findings.c.id).where(*_mentioning(text)).group_by(findings.c.id)
    ids = db.scalars(query.order_by(*nearest, findings.c.id.desc()).limit(LINK_CANDIDATES))
    return read_findings(db, list(ids))


def _mentioning(text: str) -> list[ColumnElement[bool]]:
    """`#12` is a finding's number. Any other word may stand in any of its texts."""
    texts = (*findings.c["defect", "place", "note", "author"], photos.c.name)
    return [
        findings.c.id == int(word[1:])
        if re.fullmatch(r"#\d{1,9}", word)
        # SQLite's LIKE ignores case in ASCII only; a regular expression does in every script.
        else or_(*(column.regexp_match(f"(?i){re.escape(word)}") for column in texts))
        for word in text.split()
    ]
