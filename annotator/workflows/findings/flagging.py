"""Edits of findings. They go into the same history as boxes, so undo and conflicts work alike."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import Connection, select

from annotator.errors import WorkflowError
from storage.findings import SEVERITIES, State, get_finding, judged_boxes
from storage.history import ABSENT, PRESENT, Edit, Values, among, rows_by_id
from storage.project import now
from storage.schema.findings import findings, sightings, sound_marks
from storage.schema.labels import boxes

Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=100)]


class Details(BaseModel):
    """What a person says of a finding."""

    defect: Annotated[Line, Field(min_length=1)]
    severity: Annotated[int, Field(ge=min(SEVERITIES), le=max(SEVERITIES))]
    note: Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)] = ""
    place: Line = ""
    state: State = "open"


def flag(edit: Edit, box_ids: list[int], details: Details, one_insulator: bool = False) -> None:
    """A finding on each box, or one finding on them all."""
    signed = {"author": edit.signature.author, "flagged_at": now().isoformat(timespec="seconds")}
    flagged = _boxes(edit, box_ids)
    for group in [flagged] if one_insulator else [[box] for box in flagged]:
        (finding_id,) = edit.add(findings, [details.model_dump() | signed], group[0]["photo_id"])
        _add_sightings(edit, finding_id, group)


def revise(edit: Edit, finding_id: int, details: Details) -> None:
    finding = get_finding(edit.db, finding_id)
    edit.change(findings, {finding.id: details.model_dump()}, finding.sightings[0].photo.id)


def delete(edit: Edit, finding_id: int) -> None:
    finding = get_finding(edit.db, finding_id)
    edit.delete(findings, [finding.id], finding.sightings[0].photo.id)


def link(edit: Edit, finding_id: int, box_ids: list[int]) -> None:
    """Record that these boxes show the finding's insulator too."""
    linked = {sighting.box_id for sighting in get_finding(edit.db, finding_id).sightings}
    fresh = _boxes(edit, [each for each in box_ids if each not in linked])
    if not fresh:
        raise WorkflowError(f"Finding {finding_id} is already on that box.")
    _add_sightings(edit, finding_id, fresh)
    # Written unchanged, so that whoever flagged it cannot undo it from under these sightings.
    edit.change(findings, {finding_id: PRESENT}, fresh[0]["photo_id"], guarded=False)


def unlink(edit: Edit, finding_id: int, sighting_id: int) -> None:
    own = [sighting.id for sighting in get_finding(edit.db, finding_id).sightings]
    if own == [sighting_id]:
        raise WorkflowError("A finding needs one sighting; delete the finding instead.")
    edit.delete(sightings, {sighting_id}.intersection(own))


def merge(edit: Edit, finding_id: int, into_id: int) -> None:
    """One insulator was flagged twice. The one that stays takes over all that the other said."""
    if finding_id == into_id:
        raise WorkflowError("A finding cannot be merged with itself.")
    gone, kept = get_finding(edit.db, finding_id), get_finding(edit.db, into_id)
    if not edit.delete(findings, [gone.id], gone.sightings[0].photo.id):
        return
    linked = {sighting.box_id for sighting in kept.sightings}
    moved = {
        each.id: {"finding_id": kept.id} for each in gone.sightings if each.box_id not in linked
    }
    edit.change(sightings, moved, guarded=False)
    other_words = {gone.defect, gone.place} - {kept.defect, kept.place or gone.place, ""}
    notes = (kept.note, gone.note, ", ".join(sorted(other_words)))
    combined = {
        "severity": max(kept.severity, gone.severity),
        "place": kept.place or gone.place,
        "note": "\n".join(dict.fromkeys(filter(None, notes))),
        "state": gone.state if gone.outstanding and not kept.outstanding else kept.state,
    }
    edit.change(findings, {kept.id: combined}, kept.sightings[0].photo.id, guarded=False)


def not_flagged(db: Connection, box_ids: list[int]) -> list[int]:
    """The boxes that may be marked sound. Only dismissing its finding says that of any other."""
    judged = judged_boxes(db, among(boxes.c.id, box_ids))
    if unflagged := [each for each in box_ids if not judged.get(each)]:
        return unflagged
    raise WorkflowError("A flagged insulator is not sound; dismiss its finding instead.")


def mark_sound(edit: Edit, box_ids: list[int]) -> None:
    judged = judged_boxes(edit.db, among(boxes.c.id, box_ids))
    fresh = _boxes(edit, [each for each in box_ids if each not in judged])
    edit.add(sound_marks, [{"box_id": box["id"], "photo_id": box["photo_id"]} for box in fresh])


def unmark_sound(edit: Edit, box_ids: Iterable[int]) -> None:
    marks = select(sound_marks.c.id).where(
        among(sound_marks.c.box_id, box_ids), ~sound_marks.c.deleted
    )
    edit.change(sound_marks, dict.fromkeys(edit.db.scalars(marks), ABSENT), guarded=False)


def _add_sightings(edit: Edit, finding_id: int, seen: list[Values]) -> None:
    rows = [{"finding_id": finding_id, "box_id": b["id"], "photo_id": b["photo_id"]} for b in seen]
    edit.add(sightings, rows)
    unmark_sound(edit, [box["id"] for box in seen])


def _boxes(edit: Edit, box_ids: list[int]) -> list[Values]:
    """A box that a colleague has just deleted still takes a finding: the defect is there."""
    rows = rows_by_id(edit.db, boxes, box_ids)
    if rows.keys() != set(box_ids):
        raise WorkflowError("That box is no longer in the project.")
    return [rows[each] for each in dict.fromkeys(box_ids)]
