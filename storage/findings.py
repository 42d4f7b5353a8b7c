"""Findings as the database knows them. They change only through `storage.history`."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, func, select

from storage.errors import StorageError
from storage.history import among
from storage.photos.records import Photo, list_photos
from storage.schema.findings import findings, sightings, sound_marks
from storage.schema.labels import boxes
from storage.schema.photos import photos
from storage.settings import get_setting, set_setting

State = Literal["open", "confirmed", "fixed", "dismissed"]

# What a crew still has to act on.
OUTSTANDING = ("open", "confirmed")
SEVERITIES = {1: "low", 2: "medium", 3: "high"}
FIRST_DEFECT_TYPES = (
    "broken",
    "cracked",
    "flashover",
    "contaminated",
    "missing part",
    "foreign object",
)
_PLAIN_COLUMNS = ("id", "defect", "severity", "note", "place", "state", "author")
MOST_URGENT_FIRST = (
    findings.c.state.not_in(OUTSTANDING),
    findings.c.severity.desc(),
    findings.c.id,
)


@dataclass(frozen=True, slots=True)
class Sighting:
    id: int
    photo: Photo
    box_id: int
    xyxy: tuple[float, float, float, float]
    # The finding stays, at the box's last corners, until somebody deletes the finding itself.
    box_deleted: bool


@dataclass(frozen=True, slots=True)
class Finding:
    id: int
    defect: str
    severity: int
    note: str
    place: str
    state: State
    author: str
    flagged_at: datetime
    # Never empty. The first is the one that was flagged.
    sightings: tuple[Sighting, ...]

    @property
    def outstanding(self) -> bool:
        return self.state in OUTSTANDING

    @property
    def located(self) -> Photo | None:
        """The first photo of it that has a position."""
        return next((s.photo for s in self.sightings if s.photo.latitude is not None), None)


class Alert(NamedTuple):
    """An open or confirmed finding, in one of its photos."""

    finding_id: int
    severity: int
    photo_id: int
    survey_id: int


def live_sightings(*columns: ColumnElement) -> Select:
    """A query that can name any column of sightings, findings, boxes and photos."""
    joined = (
        sightings.join(findings)
        .join(boxes, boxes.c.id == sightings.c.box_id)
        .join(photos, photos.c.id == sightings.c.photo_id)
    )
    return select(*columns).select_from(joined).where(~sightings.c.deleted, ~findings.c.deleted)


def findings_on(db: Connection, *conditions: ColumnElement[bool]) -> list[int]:
    """The numbers of the findings with a sighting that meets the conditions, most urgent first."""
    matching = live_sightings(findings.c.id).where(*conditions).group_by(findings.c.id)
    return list(db.scalars(matching.order_by(*MOST_URGENT_FIRST)))


def list_alerts(db: Connection) -> list[Alert]:
    """Most urgent first."""
    listed = live_sightings(*findings.c["id", "severity"], *photos.c["id", "survey_id"])
    rows = db.execute(listed.where(findings.c.state.in_(OUTSTANDING)).order_by(*MOST_URGENT_FIRST))
    return [Alert(*row) for row in rows]


def read_findings(db: Connection, ids: list[int]) -> list[Finding]:
    """In the order of `ids`, each with all its sightings."""
    query = live_sightings(
        *sightings.c["id", "finding_id", "photo_id", "box_id"],
        *boxes.c["x1", "y1", "x2", "y2", "deleted"],
    )
    rows = db.execute(query.where(among(findings.c.id, ids)).order_by(sightings.c.id)).all()
    shown_in = list_photos(db, among(photos.c.id, {row.photo_id for row in rows}))
    photo_of = {photo.id: photo for photo in shown_in}
    seen = defaultdict(list)
    for row in rows:
        xyxy = row.x1, row.y1, row.x2, row.y2
        sighting = Sighting(row.id, photo_of[row.photo_id], row.box_id, xyxy, row.deleted)
        seen[row.finding_id].append(sighting)
    found = {
        row.id: Finding(
            **{name: row._mapping[name] for name in _PLAIN_COLUMNS},
            flagged_at=datetime.fromisoformat(row.flagged_at),
            sightings=tuple(seen[row.id]),
        )
        for row in db.execute(select(findings).where(among(findings.c.id, seen)))
    }
    return [found[each] for each in ids if each in found]


def get_finding(db: Connection, finding_id: int) -> Finding:
    for finding in read_findings(db, [finding_id]):
        return finding
    raise StorageError(f"Finding {finding_id} is no longer in the project.")


def judged_boxes(db: Connection, *conditions: ColumnElement[bool]) -> dict[int, bool]:
    """Whether each box that somebody has examined is defective. Conditions are on `boxes`.

    A dismissed finding says that it is sound; a fixed one still shows its defect in the photo.
    """
    marked = select(boxes.c.id).join(sound_marks).where(~sound_marks.c.deleted, *conditions)
    flagged = live_sightings(boxes.c.id, func.max(findings.c.state != "dismissed"))
    verdicts = db.execute(flagged.where(*conditions).group_by(boxes.c.id))
    return dict.fromkeys(db.scalars(marked), False) | {box: bool(bad) for box, bad in verdicts}


def defect_types(db: Connection) -> list[str]:
    return get_setting(db, "defect_types", list(FIRST_DEFECT_TYPES))


def set_defect_types(db: Connection, names: list[str]) -> None:
    """Findings keep the words that they were given."""
    tidy = (" ".join(name.split()) for name in names)
    distinct = {name.casefold(): name for name in tidy if name}
    if not distinct:
        raise StorageError("Keep at least one defect type.")
    set_setting(db, "defect_types", list(distinct.values()))
