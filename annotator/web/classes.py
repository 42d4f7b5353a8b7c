"""Adding, renaming, colouring and merging classes. Every route answers with all of them."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from annotator.web.context import OpenProject
from annotator.workflows.review.ops import Id
from storage import classes

router = APIRouter(prefix="/classes")

Classes = list[dict[str, Any]]


class NewClass(BaseModel):
    name: str


class ClassChange(BaseModel):
    """Only what is sent changes. A null colour is the default one."""

    name: str | None = None
    colour: str | None = Field(None, pattern="^#[0-9a-fA-F]{6}$")
    ignored: bool | None = None


class Merge(BaseModel):
    into: Id


@router.get("")
def get_classes(project: OpenProject) -> Classes:
    with project.reading() as db:
        return _listed(db)


@router.get("/counts")
def get_counts(project: OpenProject) -> dict[int, int]:
    with project.reading() as db:
        return classes.box_counts(db)


@router.post("")
def post_class(project: OpenProject, sent: NewClass) -> Classes:
    with project.writing() as db:
        classes.add_class(db, sent.name)
        return _listed(db)


@router.post("/{class_id}")
def post_change(project: OpenProject, class_id: Id, sent: ClassChange) -> Classes:
    with project.writing() as db:
        if sent.name is not None:
            classes.rename_class(db, class_id, sent.name)
        if "colour" in sent.model_fields_set:
            classes.colour_class(db, class_id, sent.colour)
        if sent.ignored is not None:
            classes.ignore_class(db, class_id, sent.ignored)
        return _listed(db)


@router.post("/{class_id}/merge")
def post_merge(project: OpenProject, class_id: Id, sent: Merge) -> Classes:
    with project.writing() as db:
        classes.merge_classes(db, class_id, sent.into)
        return _listed(db)


def _listed(db: Connection) -> Classes:
    return [asdict(each) for each in classes.list_classes(db)]
