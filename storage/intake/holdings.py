"""What photos hold already, which an import may add to and never overwrite."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import ColumnElement, Connection, exists, select

from storage.classes import first_ids, ids_by_key, list_classes, name_key
from storage.formats.sheet import Sheet
from storage.history import among
from storage.intake.choosing import clash, class_keys
from storage.reviews import FINISHED
from storage.schema.labels import boxes, changes, edits, reviews
from storage.schema.photos import imported_labels

ACTION = "imported labels"


def worked_on() -> ColumnElement[bool]:
    """Of `reviews`: a person, and not only an import, has changed the photo."""
    by_a_person = exists().where(
        changes.c.photo_id == reviews.c.photo_id,
        changes.c.kind == reviews.name,
        edits.c.id == changes.c.edit_id,
        edits.c.action != ACTION,
        edits.c.reverses.is_(None),
    )
    return (reviews.c.status != "new") & by_a_person


@dataclass(slots=True)
class Holding:
    status: str = "new"
    # A person has worked on the photo.
    touched: bool = False
    # As `name_key`s: the classes of its boxes, those it has had from files, and those of which
    # a person has said all there is to say.
    boxed: set[str] = field(default_factory=set)
    imported: set[str] = field(default_factory=set)
    settled: set[str] = field(default_factory=set)
    # Class key and corners of each box.
    outline: list[tuple[str, float, float, float, float]] = field(default_factory=list)


class Holdings:
    def __init__(self, db: Connection, photo_ids: Collection[int]) -> None:
        self._keys = {each.id: name_key(each.name) for each in list_classes(db)}
        # Label files still use the names of classes that have been merged away.
        self._now = {key: self._keys[class_id] for key, class_id in ids_by_key(db).items()}
        self.of = {photo_id: Holding() for photo_id in photo_ids}
        self._read_reviews(db)
        self._read_boxes(db)
        taken = select(imported_labels.c.photo_id, imported_labels.c.classes)
        for photo_id, keys in db.execute(taken.where(among(imported_labels.c.photo_id, self.of))):
            self.of[photo_id].imported.update(keys.split())

    def accepts(self, photo_id: int, sheet: Sheet) -> bool:
        held, keys = self.of[photo_id], class_keys(sheet)
        if not keys:
            return held.status == "new" and not held.touched
        present = {self._now.get(key, key) for key in keys}
        return not (keys & held.imported or present & held.settled or clash(present, held.boxed))

    def agrees(self, photo_id: int, sheet: Sheet) -> bool:
        """Whether the photo has just the sheet's boxes, of the sheet's classes."""
        keys = [name_key(label.name) for label in sheet.labels]
        stated = [
            (self._now.get(key, key), *(round(value, 1) for value in label[1:5]))
            for key, label in zip(keys, sheet.labels, strict=True)
        ]
        classes = {row[0] for row in stated}
        return sorted(stated) == sorted(r for r in self.of[photo_id].outline if r[0] in classes)

    def _read_reviews(self, db: Connection) -> None:
        firsts = first_ids(db)
        query = select(reviews.c.photo_id, reviews.c.status, reviews.c.last_class_id, worked_on())
        query = query.where(among(reviews.c.photo_id, self.of))
        for photo_id, status, last_class_id, touched in db.execute(query):
            held = self.of[photo_id]
            held.status, held.touched = status, touched
            if held.touched and status in FINISHED:
                held.settled = {k for c, k in self._keys.items() if firsts[c] <= last_class_id}

    def _read_boxes(self, db: Connection) -> None:
        query = select(*boxes.c["photo_id", "class_id", "x1", "y1", "x2", "y2"])
        query = query.where(among(boxes.c.photo_id, self.of), ~boxes.c.deleted)
        for photo_id, class_id, x1, y1, x2, y2 in db.execute(query):
            held, key = self.of[photo_id], self._keys[class_id]
            held.boxed.add(key)
            held.outline.append((key, round(x1, 1), round(y1, 1), round(x2, 1), round(y2, 1)))
