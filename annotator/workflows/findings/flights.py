"""Flights kept in memory, so that the Findings tab reads again only those that were edited."""

from collections.abc import Iterable
from functools import lru_cache
from threading import Lock

from sqlalchemy import Connection, func, select

from storage.coverage import Flight, read_flight
from storage.history import latest_revision
from storage.project import Project
from storage.schema.findings import findings, sightings, sound_marks
from storage.schema.labels import changes, classes
from storage.schema.photos import photos

# What changes a flight without an entry in the history.
_CONTENTS = select(
    select(func.count()).select_from(photos).scalar_subquery(),
    select(func.max(photos.c.id)).scalar_subquery(),
    select(func.group_concat(classes.c.id)).where(classes.c.ignored).scalar_subquery(),
)
_NO_PART_OF_A_FLIGHT = (findings.name, sightings.name, sound_marks.name)


class Flights:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._lock = Lock()
        self._known: dict[int, Flight] = {}
        self._contents: tuple = ()
        self._revision = 0

    def of(self, survey_ids: Iterable[int]) -> list[Flight]:
        """Those that have photos."""
        with self._lock, self._project.reading() as db:
            self._forget_changed(db)
            wanted = [self._known.get(each) or read_flight(db, each) for each in survey_ids]
            self._known |= {flight.survey_id: flight for flight in wanted}
        return [flight for flight in wanted if flight.shots]

    def _forget_changed(self, db: Connection) -> None:
        contents = tuple(db.execute(_CONTENTS).one())
        if contents != self._contents:
            self._known.clear()
        else:
            edited = select(changes.c.photo_id).where(
                changes.c.edit_id > self._revision, changes.c.kind.not_in(_NO_PART_OF_A_FLIGHT)
            )
            for survey_id in db.scalars(select(photos.c.survey_id).where(photos.c.id.in_(edited))):
                self._known.pop(survey_id, None)
        self._contents, self._revision = contents, latest_revision(db)


flights_in = lru_cache(maxsize=2)(Flights)
