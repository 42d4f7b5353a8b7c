"""What the Findings tab and the editor show of findings."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from sqlalchemy import ColumnElement, Connection, exists, func, or_, select

from annotator.workflows.findings.flights import flights_in
from storage.coverage import Flight, Shot
from storage.findings import (
    Alert,
    Finding,
    defect_types,
    findings_on,
    list_alerts,
    live_sightings,
    read_findings,
)
from storage.photos.records import counts, get_photo
from storage.project import Project
from storage.schema.findings import findings
from storage.schema.photos import photos, surveys

PAGE_ROWS = 25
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


@dataclass(frozen=True)
class Flyover:
    """What the map and the table of progress are drawn from."""

    flights: list[Flight]
    survey_names: dict[int, str]
    alerts: list[Alert]

    @cached_property
    def outstanding(self) -> Counter[int]:
        """How many findings are open or confirmed, by survey."""
        distinct = {(alert.survey_id, alert.finding_id) for alert in self.alerts}
        return Counter(survey_id for survey_id, _ in distinct)

    @property
    def unlocated(self) -> list[Shot]:
        return [*chain.from_iterable(flight.unlocated for flight in self.flights)]


def photos_of(survey_id: int | None) -> ColumnElement[bool]:
    """One survey's photos, or all that count."""
    return photos.c.survey_id == survey_id if survey_id else counts()


def survey_names(db: Connection, *conditions: ColumnElement[bool]) -> dict[int, str]:
    """Newest first."""
    named = select(*surveys.c["id", "name"]).where(*conditions)
    return dict(db.execute(named.order_by(surveys.c.id.desc())).all())


def surveys_meant(db: Connection, survey_id: int | None) -> dict[int, str]:
    """The names of one survey, or of all that count."""
    return survey_names(
        db, exists().where(photos.c.survey_id == surveys.c.id, photos_of(survey_id))
    )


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


def fly_over(project: Project, survey_id: int | None) -> Flyover:
    with project.reading() as db:
        names, alerts = surveys_meant(db, survey_id), list_alerts(db)
    return Flyover(flights_in(project).of(names), names, alerts)


def link_candidates(db: Connection, photo_id: int, text: str) -> list[Finding]:
    """Findings that a box of this photo may show again, those from the nearest photos first."""
    here = get_photo(db, photo_id)
    nearest: list[ColumnElement] = [func.min(func.abs(photos.c.id - photo_id))]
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
