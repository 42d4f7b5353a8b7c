"""The project's models, and which of them is active."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path

from sqlalchemy import ColumnElement, Connection, delete, insert, select, update

from storage.classes import present_ids
from storage.errors import StorageError
from storage.project import now
from storage.schema.models import model_classes, models
from storage.settings import get_setting, set_setting


@dataclass(frozen=True, slots=True)
class Model:
    id: int
    name: str
    # Both are empty for predictions that were imported without their model.
    path: str | None
    fingerprint: str | None
    threshold: float
    created_at: datetime
    # The class of each of the network's outputs.
    class_ids: tuple[int, ...]

    def file(self, project_folder: Path) -> Path:
        if self.path is None:
            raise StorageError(
                f"'{self.name}' is a set of imported predictions, with no model file."
            )
        return project_folder / self.path


def list_models(db: Connection, *conditions: ColumnElement[bool]) -> list[Model]:
    """The oldest first."""
    outputs = select(model_classes.c.class_id).order_by(model_classes.c.output)
    return [
        Model(
            **row._mapping,
            class_ids=tuple(db.scalars(outputs.where(model_classes.c.model_id == row.id))),
        )
        for row in db.execute(select(models).where(*conditions).order_by(models.c.id)).all()
    ]


def get_model(db: Connection, model_id: int) -> Model:
    for model in list_models(db, models.c.id == model_id):
        return model
    raise StorageError(f"There is no model {model_id} in this project.")


def model_named(db: Connection, name: str) -> Model | None:
    return next(iter(list_models(db, models.c.name == name)), None)


def model_with_fingerprint(db: Connection, fingerprint: str) -> Model | None:
    return next(iter(list_models(db, models.c.fingerprint == fingerprint)), None)


def add_model(
    db: Connection,
    name: str,
    *,
    threshold: float = 0.25,
    path: str | None = None,
    fingerprint: str | None = None,
    class_ids: Sequence[int] = (),
) -> Model:
    """A name that is taken gets a number."""
    taken = set(db.scalars(select(models.c.name)))
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    model_id = db.execute(
        insert(models).values(
            name=next(each for each in names if each not in taken),
            path=path,
            fingerprint=fingerprint,
            threshold=threshold,
            created_at=now(),
        )
    ).lastrowid
    present = present_ids(db)
    for output, class_id in enumerate(class_ids):
        db.execute(
            insert(model_classes).values(
                model_id=model_id, output=output, class_id=present[class_id]
            )
        )
    return get_model(db, model_id)


def remove_model(db: Connection, model_id: int) -> None:
    """With its predictions. If it was active, the model before it is active again."""
    active, previous = get_active(db), get_previous(db)
    if active and previous and active.id == model_id:
        set_active(db, previous.id)
    db.execute(delete(models).where(models.c.id == model_id))


def set_threshold(db: Connection, model_id: int, threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise StorageError("A confidence threshold lies between 0 and 1.")
    db.execute(update(models).where(models.c.id == model_id).values(threshold=threshold))


def get_active(db: Connection) -> Model | None:
    return _remembered(db, "active_model")


def get_previous(db: Connection) -> Model | None:
    """The model that was active before this one."""
    return _remembered(db, "previous_model")


def set_active(db: Connection, model_id: int) -> None:
    get_model(db, model_id)
    if (active_id := get_setting(db, "active_model")) != model_id:
        set_setting(db, "previous_model", active_id or 0)
        set_setting(db, "active_model", model_id)
    set_last_used(db, model_id)


def get_last_used(db: Connection) -> Model | None:
    """The model last made active or told to predict: whose predictions the user means."""
    return _remembered(db, "last_used_model") or get_active(db)


def set_last_used(db: Connection, model_id: int) -> None:
    set_setting(db, "last_used_model", model_id)


def _remembered(db: Connection, setting: str) -> Model | None:
    """None too if the model has been removed: ids are never used again."""
    return next(iter(list_models(db, models.c.id == get_setting(db, setting, 0))), None)
