"""The kinds of thing that boxes mark. Ids never shift, and names match loosely."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, delete, func, insert, select, update

from storage.errors import StorageError
from storage.schema import metadata
from storage.schema.labels import boxes, classes, merged_classes

LONGEST_NAME = 100


@dataclass(frozen=True, slots=True)
class LabelClass:
    id: int
    name: str
    colour: str | None
    ignored: bool


def list_classes(db: Connection) -> list[LabelClass]:
    return [LabelClass(*row) for row in db.execute(select(classes).order_by(classes.c.id))]


def box_counts(db: Connection) -> dict[int, int]:
    counted = select(boxes.c.class_id, func.count()).where(~boxes.c.deleted)
    return dict(db.execute(counted.group_by(boxes.c.class_id)).all())


def name_key(name: str) -> str:
    """Equal for names that differ only in case, spaces or Unicode form."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def ids_by_key(db: Connection) -> dict[str, int]:
    """Every class under its `name_key`, and under those of the classes merged into it."""
    former = db.execute(select(merged_classes.c.name, merged_classes.c.class_id))
    present = db.execute(select(classes.c.name, classes.c.id))
    return {name_key(name): class_id for name, class_id in [*former, *present]}


def ensure_classes(db: Connection, names: Iterable[str]) -> dict[str, int]:
    """The id for each name, adding the classes that are missing."""
    known = ids_by_key(db)
    found = {}
    for name in names:
        key = name_key(name)
        if key not in known:
            known[key] = add_class(db, name)
        found[name] = known[key]
    return found


def add_class(db: Connection, name: str) -> int:
    return db.execute(insert(classes).values(name=_free_name(db, name))).lastrowid


def rename_class(db: Connection, class_id: int, name: str) -> None:
    _set(db, class_id, name=_free_name(db, name, class_id))


def colour_class(db: Connection, class_id: int, colour: str | None) -> None:
    _set(db, class_id, colour=colour)


def ignore_class(db: Connection, class_id: int, ignored: bool = True) -> None:
    _set(db, class_id, ignored=ignored)


def merge_classes(db: Connection, source_id: int, target_id: int) -> None:
    """Move everything of one class to another, predictions and models' outputs included."""
    source_id, target_id = (present_id(db, each) for each in (source_id, target_id))
    if source_id == target_id:
        raise StorageError("A class cannot be merged into itself.")
    for table in metadata.tables.values():
        for reference in table.foreign_keys:
            if reference.references(classes):
                column = reference.parent
                db.execute(update(table).where(column == source_id).values({column: target_id}))
    name = db.scalar(delete(classes).where(classes.c.id == source_id).returning(classes.c.name))
    db.execute(insert(merged_classes).values(id=source_id, name=name, class_id=target_id))


def present_ids(db: Connection) -> dict[int, int]:
    """For every class that there has ever been, the class that it is now."""
    merged = db.execute(select(merged_classes.c.id, merged_classes.c.class_id))
    return {each: each for each in db.scalars(select(classes.c.id))} | dict(merged.all())


def present_id(db: Connection, class_id: int) -> int:
    try:
        return present_ids(db)[class_id]
    except KeyError:
        raise StorageError(f"There is no class {class_id} in this project.") from None


def last_class_id(db: Connection) -> int:
    return db.scalar(select(func.max(classes.c.id))) or 0


def first_ids(db: Connection) -> dict[int, int]:
    """For each class, the oldest id that it has had: see `unlabelled_classes`."""
    return {now: then for then, now in sorted(present_ids(db).items(), reverse=True)}


def unlabelled_classes(firsts: dict[int, int], last_id: int) -> frozenset[int]:
    """The classes that did not exist when a photo was done, given its `last_class_id`.

    A merge says that two names meant the same thing, so whoever looked for either found it.
    """
    return frozenset(class_id for class_id, first in firsts.items() if first > last_id)


def _set(db: Connection, class_id: int, **values: object) -> None:
    db.execute(update(classes).where(classes.c.id == present_id(db, class_id)).values(values))


def _free_name(db: Connection, name: str, own_id: int | None = None) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise StorageError(f"A class needs a name of 1 to {LONGEST_NAME} characters.")
    for other in list_classes(db):
        if other.id != own_id and name_key(other.name) == name_key(name):
            raise StorageError(f"There is already a class named '{other.name}'.")
    return name
