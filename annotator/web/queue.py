"""The queue and the crop wall."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from fastapi.responses import JSONResponse
from pydantic import Field
from sqlalchemy import Connection, select

from annotator.errors import WorkflowError
from annotator.web.context import OpenProject
from annotator.web.shapes import Signed, reply
from annotator.workflows.lookahead import predict_first
from annotator.workflows.review.editing import describe, once
from annotator.workflows.review.measures import Kind
from annotator.workflows.review.ops import Id, Note
from annotator.workflows.review.queue import Filter, neighbours, queue_page, queued_ids
from annotator.workflows.review.statuses import change_status
from annotator.workflows.review.wall import listed_boxes, wall_page
from annotator.workflows.suspects import suspects_first
from storage.history import Edit
from storage.reviews import Status
from storage.schema.photos import surveys

router = APIRouter()


class Page(Filter):
    offset: int = Field(0, ge=0)
    limit: int = Field(50, ge=0, le=500)
    resort: bool = False


class Around(Filter):
    photo_id: Id
    count: int = Field(3, ge=1, le=50)


class BulkStatus(Signed):
    """For the photos listed, or else for all that pass the filter."""

    status: Status
    note: Note = ""
    photo_ids: list[Id] | None = None
    filter: Filter | None = None


@router.get("/surveys")
def get_surveys(project: OpenProject) -> list[dict[str, Any]]:
    with project.reading() as db:
        rows = db.execute(select(*surveys.c["id", "name", "demo"]).order_by(surveys.c.id))
        return [row._asdict() for row in rows]


@router.get("/queue")
def get_queue(project: OpenProject, page: Annotated[Page, Query()]) -> JSONResponse:
    return JSONResponse(queue_page(project, page, page.offset, page.limit, resort=page.resort))


@router.get("/queue/neighbours")
def get_neighbours(project: OpenProject, around: Annotated[Around, Query()]) -> JSONResponse:
    found = neighbours(project, around, around.photo_id, around.count)
    predict_first(project, [around.photo_id, *found["next"]])
    return JSONResponse(found)


@router.post("/queue/status")
def post_status(project: OpenProject, request: Request, sent: BulkStatus) -> JSONResponse:
    signature = sent.signature(request)
    photo_ids = sent.photo_ids
    if photo_ids is None:
        if sent.filter is None:
            raise WorkflowError("Say which photos: list them, or give a filter.")
        photo_ids = queued_ids(project, sent.filter)

    def change_all(db: Connection) -> int:
        edit = Edit(db, signature, describe({sent.status: len(photo_ids)}))
        change_status(edit, photo_ids, sent.status, sent.note)
        return edit.id

    return reply(project, sent, once(project, signature, change_all))


@router.get("/wall")
def get_wall(
    project: OpenProject,
    kind: Kind | Literal["suspect"],
    survey: Id | None = None,
    class_id: Id | None = None,
    limit: Annotated[int, Query(ge=1, le=5000)] = 120,
) -> JSONResponse:
    if kind == "suspect":
        return JSONResponse(listed_boxes(project, suspects_first(project, survey), class_id, limit))
    return JSONResponse(wall_page(project, kind, survey, class_id, limit))
