"""Bring models into the project, choose among them, and hand them out."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import Connection

from annotator import ASSETS
from annotator.errors import WorkflowError
from annotator.workflows.demo_models import retire_demo_models
from detector.card import ModelCard, read_card
from detector.cardfile import fingerprint_model, with_card
from storage import models as stored
from storage.classes import ensure_classes, list_classes, present_ids
from storage.files import replacing
from storage.models import Model
from storage.project import Project

STARTER = ASSETS / "starter.safetensors"
STARTER_NAME = "starter"


def active_model(project: Project) -> Model | None:
    """The starter until another is chosen. Do not call it inside `project.writing()`."""
    retire_demo_models(project)
    with project.reading() as db:
        model = stored.get_active(db)
    if model or not STARTER.is_file():
        return model
    starter = _starter(project)
    with project.writing() as db:
        if stored.get_active(db) is None:
            last_used = stored.get_last_used(db) or starter
            stored.set_active(db, starter.id)
            stored.set_last_used(db, last_used.id)
        return stored.get_active(db)


def resolve_model(project: Project, name_or_file: str | None = None) -> Model:
    """The model of that name, else that file, which joins the project. By default the active."""
    if name_or_file is None:
        if model := active_model(project):
            return model
        raise WorkflowError("This project has no model yet; train one or import a model file.")
    with project.reading() as db:
        if model := stored.model_named(db, name_or_file):
            return model
        names = [each.name for each in stored.list_models(db)] or [STARTER_NAME]
    if name_or_file == STARTER_NAME:
        return _starter(project)
    if (file := Path(name_or_file).expanduser()).is_file():
        return add_model_file(project, file)
    raise WorkflowError(
        f"'{name_or_file}' is neither a file nor a model of this project ({', '.join(names)})."
    )


def add_model_file(
    project: Project, file: Path, *, name: str | None = None, class_ids: Sequence[int] | None = None
) -> Model:
    """Copy a model into the project, unless it is there already. It does not become active.

    Without `class_ids`, its classes are matched by name, and added where missing.
    """
    card, fingerprint = read_card(file), fingerprint_model(file)
    path = f"models/{fingerprint[:16]}.safetensors"
    if not (project.folder / path).is_file():
        with replacing(project.folder / path) as scratch:
            shutil.copyfile(file, scratch)
    with project.writing() as db:
        if known := stored.model_with_fingerprint(db, fingerprint):
            return known
        if class_ids is None:
            ids = ensure_classes(db, card.classes)
            class_ids = [ids[each] for each in card.classes]
        return stored.add_model(
            db,
            name or file.stem,
            threshold=card.threshold,
            path=path,
            fingerprint=fingerprint,
            class_ids=class_ids,
        )


def activate(project: Project, model_id: int) -> None:
    # So that there is a model to go back to, even if nothing has been predicted yet.
    active_model(project)
    with project.writing() as db:
        stored.set_active(db, model_id)


def move_threshold(project: Project, model_id: int, threshold: float) -> None:
    with project.writing() as db:
        stored.set_threshold(db, model_id, threshold)


def card_of(project: Project, model: Model) -> ModelCard:
    """With the threshold and the class names as the project has them now."""
    with project.reading() as db:
        model = stored.get_model(db, model.id)
        names = class_names(db)
    present = {"threshold": model.threshold, "classes": tuple(names[i] for i in model.class_ids)}
    return read_card(model.file(project.folder)).model_copy(update=present)


def write_model(project: Project, model: Model, out: Path, **card_changes: object) -> None:
    card = card_of(project, model).model_copy(update=card_changes)
    content = with_card(model.file(project.folder), card)
    with replacing(out) as scratch:
        scratch.write_bytes(content)


def class_names(db: Connection) -> dict[int, str]:
    return {each.id: each.name for each in list_classes(db)}


def _starter(project: Project) -> Model:
    with project.reading() as db:
        # A project's first class is the insulator, whatever it has since been renamed to.
        insulator = present_ids(db).get(1)
    class_ids = [insulator] if insulator else None
    return add_model_file(project, STARTER, name=STARTER_NAME, class_ids=class_ids)
