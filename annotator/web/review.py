"""A photo's state, edits, undo and history."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse
from pydantic import Field
from sqlalchemy import Connection

from annotator.web import classes, queue
from annotator.web.context import OpenProject
from annotator.web.shapes import Revision, Signed, reply
from annotator.workflows.review.editing import apply_ops, once
from annotator.workflows.review.ops import Id, Op
from annotator.workflows.review.state import open_photo, pulse
from annotator.workflows.review.timeline import photo_history
from storage import undo

router = APIRouter(prefix="/api")
router.include_router(queue.router)
router.include_router(classes.router)

MOST_OPS = 20_000


class Ops(Signed):
    ops: list[Op] = Field(min_length=1, max_length=MOST_OPS)


class Step(Signed):
    only_this_photo: bool = False

    @property
    def scope(self) -> int | None:
        return self.photo_id if self.only_this_photo else None


class Restore(Signed):
    revision: Revision


@router.get("/photos/{photo_id}")
def get_state(project: OpenProject, photo_id: Id, ahead: bool = False) -> JSONResponse:
    """`ahead` is for a photo that is fetched before the reviewer comes to it."""
    return JSONResponse(open_photo(project, photo_id, ahead=ahead))


@router.get("/photos/{photo_id}/history")
def get_history(project: OpenProject, photo_id: Id) -> list[dict[str, Any]]:
    with project.reading() as db:
        return photo_history(db, photo_id)


@router.get("/pulse")
def get_pulse(project: OpenProject, photo_id: Id | None = None) -> dict[str, Any]:
    return pulse(project, photo_id)


@router.post("/edits")
def post_edit(project: OpenProject, request: Request, sent: Ops) -> JSONResponse:
    signature = sent.signature(request)
    outcome = once(project, signature, lambda db: apply_ops(db, signature, sent.ops))
    return reply(project, sent, outcome)


@router.post("/edits/{edit_id}/insist")
def post_insist(project: OpenProject, request: Request, edit_id: Id, sent: Signed) -> JSONResponse:
    signature = sent.signature(request)
    outcome = once(project, signature, lambda db: undo.insist(db, signature, edit_id))
    return reply(project, sent, outcome)


@router.post("/undo")
def post_undo(project: OpenProject, request: Request, sent: Step) -> JSONResponse:
    return _step(project, request, sent, undo.next_undo)


@router.post("/redo")
def post_redo(project: OpenProject, request: Request, sent: Step) -> JSONResponse:
    return _step(project, request, sent, undo.next_redo)


@router.post("/photos/{photo_id}/restore")
def post_restore(
    project: OpenProject, request: Request, photo_id: Id, sent: Restore
) -> JSONResponse:
    sent.photo_id = photo_id
    signature = sent.signature(request)
    outcome = once(
        project, signature, lambda db: undo.restore(db, signature, photo_id, sent.revision)
    )
    return reply(project, sent, outcome)


def _step(
    project: OpenProject,
    request: Request,
    sent: Step,
    find: Callable[[Connection, str, int | None], int | None],
) -> JSONResponse:
    signature = sent.signature(request)

    def reverse_next(db: Connection) -> int | None:
        edit_id = find(db, signature.author, sent.scope)
        return edit_id and undo.reverse(db, signature, edit_id)

    return reply(project, sent, once(project, signature, reverse_next))
