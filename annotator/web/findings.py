"""Findings, the order of suspects, the map, and finished reports."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from annotator.jobs.workers import job_state
from annotator.templates import render
from annotator.web.context import OpenProject
from annotator.web.shapes import Signed, reply
from annotator.wording import local_time
from annotator.workflows import report, suspects
from annotator.workflows.findings import flagging, overview
from annotator.workflows.findings.flagging import Details, Line
from annotator.workflows.findings.flightmap import Colouring, View, lay_out_map
from annotator.workflows.review.editing import once
from annotator.workflows.review.ops import Id
from storage import findings as stored
from storage.findings import Finding
from storage.history import Edit, latest_revision
from storage.schema.findings import sightings
from storage.schema.labels import boxes

router = APIRouter(prefix="/api")

Json = dict[str, Any]


class OnBoxes(Signed):
    box_ids: list[Id] = Field(min_length=1, max_length=5000)


class Flag(OnBoxes):
    details: Details
    one_insulator: bool = False


class Sound(OnBoxes):
    sound: bool = True


class Revise(Signed):
    details: Details


class Unlink(Signed):
    sighting_id: Id


class Merge(Signed):
    into_id: Id


class Describe(BaseModel):
    survey: Id | None = None
    download: bool = False


@router.get("/photos/{photo_id}/findings")
def get_findings_of_photo(project: OpenProject, photo_id: Id) -> Json:
    with project.reading() as db:
        found = stored.read_findings(db, stored.findings_on(db, sightings.c.photo_id == photo_id))
        judged = stored.judged_boxes(db, boxes.c.photo_id == photo_id)
        return {
            "findings": [_as_json(db, finding) for finding in found],
            "sound": [box_id for box_id, defective in judged.items() if not defective],
            "defect_types": stored.defect_types(db),
        }


@router.get("/photos/{photo_id}/nearby-findings")
def get_nearby_findings(project: OpenProject, photo_id: Id, text: Line = "") -> list[Json]:
    with project.reading() as db:
        return [_as_json(db, finding) for finding in overview.link_candidates(db, photo_id, text)]


@router.get("/findings/{finding_id}")
def get_finding(project: OpenProject, finding_id: Id) -> Json:
    with project.reading() as db:
        return _as_json(db, stored.get_finding(db, finding_id))


@router.post("/findings")
def post_flag(request: Request, sent: Flag) -> JSONResponse:
    return _edit(
        request,
        sent,
        f"flagged {_boxes(sent.box_ids)}: {sent.details.defect}",
        lambda edit: flagging.flag(edit, sent.box_ids, sent.details, sent.one_insulator),
    )


@router.post("/findings/{number}")
def post_details(request: Request, number: Id, sent: Revise) -> JSONResponse:
    action = f"changed finding {number} ({sent.details.state})"
    return _edit(request, sent, action, lambda edit: flagging.revise(edit, number, sent.details))


@router.post("/findings/{number}/delete")
def post_delete(request: Request, number: Id, sent: Signed) -> JSONResponse:
    action = f"deleted finding {number}"
    return _edit(request, sent, action, lambda edit: flagging.delete(edit, number))


@router.post("/findings/{number}/link")
def post_link(request: Request, number: Id, sent: OnBoxes) -> JSONResponse:
    action = f"linked {_boxes(sent.box_ids)} to finding {number}"
    return _edit(request, sent, action, lambda edit: flagging.link(edit, number, sent.box_ids))


@router.post("/findings/{number}/unlink")
def post_unlink(request: Request, number: Id, sent: Unlink) -> JSONResponse:
    action = f"unlinked a box from finding {number}"
    return _edit(
        request, sent, action, lambda edit: flagging.unlink(edit, number, sent.sighting_id)
    )


@router.post("/findings/{number}/merge")
def post_merge(request: Request, number: Id, sent: Merge) -> JSONResponse:
    action = f"merged finding {number} into {sent.into_id}"
    return _edit(request, sent, action, lambda edit: flagging.merge(edit, number, sent.into_id))


@router.post("/sound")
def post_sound(project: OpenProject, request: Request, sent: Sound) -> JSONResponse:
    if not sent.sound:
        action = f"took the sound mark off {_boxes(sent.box_ids)}"
        return _edit(request, sent, action, lambda edit: flagging.unmark_sound(edit, sent.box_ids))
    with project.reading() as db:
        box_ids = flagging.not_flagged(db, sent.box_ids)
    action = f"marked {_boxes(box_ids)} sound"
    return _edit(request, sent, action, lambda edit: flagging.mark_sound(edit, box_ids))


@router.get("/defect-types")
def get_defect_types(project: OpenProject) -> list[str]:
    with project.reading() as db:
        return stored.defect_types(db)


@router.post("/defect-types")
def post_defect_types(project: OpenProject, names: list[Line]) -> list[str]:
    with project.writing() as db:
        stored.set_defect_types(db, names)
        return stored.defect_types(db)


@router.post("/suspects")
def post_suspects(project: OpenProject, sent: Describe) -> Json:
    suspects.start_describing(project, sent.survey, download=sent.download)
    return get_suspects(project)


@router.get("/suspects")
def get_suspects(project: OpenProject) -> Json:
    return {
        "job": job_state(project, suspects.JOB).model_dump(),
        "pretrained": (project.folder / suspects.PRETRAINED_FILE).is_file(),
    }


@router.get("/map")
def get_map(
    project: OpenProject,
    latitude: Annotated[float, Query(ge=-90, le=90)] = 0,
    longitude: Annotated[float, Query(ge=-360, le=360)] = 0,
    metres_per_pixel: Annotated[float | None, Query(ge=0.005, le=100_000)] = None,
    survey: Id | None = None,
    colouring: Colouring = "severity",
) -> HTMLResponse:
    """The map again, after a pan or a zoom. Without a scale it shows the whole flight."""
    view = View(latitude, longitude, metres_per_pixel) if metres_per_pixel else None
    flyover = overview.fly_over(project, survey)
    flight = lay_out_map(flyover.flights, flyover.alerts, colouring, view)
    return HTMLResponse(render("map.html", map=flight, linked=True) if flight else "")


@router.get("/reports/{folder}/{name}")
def get_report(project: OpenProject, folder: str, name: str, save: bool = False) -> FileResponse:
    made = {each.name: each / name for each in report.kept_in(project).glob("*")}
    if name not in report.FILES or folder not in made or not made[folder].is_file():
        raise HTTPException(404, "There is no such report; make it again.")
    return FileResponse(made[folder], filename=name if save else None)


def _edit(
    request: Request, sent: Signed, action: str, change: Callable[[Edit], None]
) -> JSONResponse:
    project, signature = request.app.state.project, sent.signature(request)

    def make(db: Connection) -> int:
        edit = Edit(db, signature, action)
        change(edit)
        return edit.id

    return reply(project, sent, once(project, signature, make))


def _boxes(box_ids: list[int]) -> str:
    return "a box" if len(box_ids) == 1 else f"{len(box_ids)} boxes"


def _as_json(db: Connection, finding: Finding) -> Json:
    """`revision` is the base for an edit of it."""
    seen = [
        asdict(each) | {"photo": {"id": each.photo.id, "name": each.photo.name}}
        for each in finding.sightings
    ]
    flagged_at, revision = local_time(finding.flagged_at), latest_revision(db)
    return asdict(finding) | {"flagged_at": flagged_at, "sightings": seen, "revision": revision}
