"""Write an import to the database, some photos at a time.

A photo and its labels go in one transaction, so an import that is killed leaves no photo half in.
"""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from sqlalchemy import Column, Connection, bindparam, func, insert, select, update

from storage.bulk import insert_rows
from storage.classes import ensure_classes, ids_by_key, name_key
from storage.errors import StorageError
from storage.formats.sheet import Sheet
from storage.history import Edit, Signature
from storage.intake.arrivals import Arrival
from storage.intake.choosing import class_keys
from storage.intake.holdings import ACTION, Holdings
from storage.intake.summary import Summary
from storage.photos.capture import Capture
from storage.project import now
from storage.reviews import mark_edited, set_status, start_reviews
from storage.schema.labels import boxes
from storage.schema.photos import imported_labels, imports, photos, surveys

# Photos and boxes in one transaction: few enough that an editor's save is not kept waiting.
BATCH_ROWS = 25_000
MAX_CLASSES = 2_000

_PHOTO_COLUMNS = (
    *("survey_id", "fingerprint", "path", "name", "width", "height", "file_size", "modified_ns"),
    *("split", *Capture._fields),
)
_BOX_COLUMNS = ("photo_id", "class_id", "x1", "y1", "x2", "y2", "ignored", "origin", "revision")


def batches(arrivals: list[Arrival]) -> Iterator[list[Arrival]]:
    batch, rows = [], 0
    for arrival in arrivals:
        batch.append(arrival)
        rows += 3 + sum(len(sheet.labels) for sheet in arrival.sheets + arrival.scored_sheets)
        if rows >= BATCH_ROWS:
            yield batch
            batch, rows = [], 0
    if batch:
        yield batch


def add_classes(db: Connection, arrivals: list[Arrival], declared: list[str]) -> None:
    """Before any photo is marked done, since done covers the classes that exist by then.

    They keep the order in which the files have `declared` them.
    """
    sheets = [sheet for each in arrivals if not each.known for sheet in each.sheets]
    # Labels that are refused add no class: it may have been renamed since they were first taken.
    present = ids_by_key(db).keys()
    late = [
        (each.known.id, sheet)
        for each in arrivals
        if each.known
        for sheet in each.sheets
        if class_keys(sheet) - present
    ]
    held = Holdings(db, {photo_id for photo_id, _ in late})
    sheets += [sheet for photo_id, sheet in late if held.accepts(photo_id, sheet)]
    names = dict.fromkeys(label.name for sheet in sheets for label in sheet.labels)
    guessed = {label.name for each in arrivals for s in each.scored_sheets for label in s.labels}
    if (number := len(names.keys() | guessed)) > MAX_CLASSES:
        raise StorageError(f"The files name {number:,} classes; the limit is {MAX_CLASSES:,}.")
    ensure_classes(
        db, [*(name for name in declared if name in names), *sorted(names, key=name_key)]
    )


@dataclass
class Recorder:
    sources: list[str]
    survey_name: str
    demo: bool
    author: str
    summary: Summary
    import_id: int | None = None
    survey_id: int | None = None
    photo_ids: dict[str, int] = field(default_factory=dict)
    added: Counter[str] = field(default_factory=Counter)

    def resume(self, db: Connection) -> None:
        """Continue the import of the same sources, if it never finished."""
        for row in db.execute(select(imports).where(~imports.c.finished)):
            if row.sources == self.sources:
                self.import_id, self.survey_id = row.id, row.survey_id

    def record(self, db: Connection, batch: list[Arrival]) -> None:
        self._add_photos(db, [each for each in batch if not each.known])
        self._update_photos(db, [each for each in batch if each.known])
        self._add_labels(db, [each for each in batch if each.sheets])

    def remember(self, db: Connection, column: Column[list[int]], made_id: int) -> None:
        """Note an edit or a model that taking the import back must undo."""
        longer = func.json_insert(column, "$[#]", made_id)
        db.execute(update(imports).filter_by(id=self._import(db)).values({column: longer}))

    def finish(self, db: Connection) -> None:
        db.execute(update(imports).filter_by(id=self.import_id).values(finished=True))

    def _import(self, db: Connection) -> int:
        """Made on first need: an import that adds nothing leaves no trace."""
        if self.import_id is None:
            made = insert(imports).values(sources=self.sources, at=now())
            self.import_id = db.execute(made).lastrowid
        return self.import_id

    def _survey(self, db: Connection) -> int:
        if self.survey_id is None:
            taken = set(db.scalars(select(surveys.c.name)))
            names = (f"{self.survey_name} ({n})" if n > 1 else self.survey_name for n in count(1))
            name = next(each for each in names if each not in taken)
            made = insert(surveys).values(name=name, demo=self.demo, created_at=now())
            self.survey_id = db.execute(made).lastrowid
            db.execute(
                update(imports).filter_by(id=self._import(db)).values(survey_id=self.survey_id)
            )
        return self.survey_id

    def _add_photos(self, db: Connection, new: list[Arrival]) -> None:
        if not new:
            return
        survey_id = self._survey(db)
        last_id = db.scalar(select(func.max(photos.c.id))) or 0
        insert_rows(db, photos, _PHOTO_COLUMNS, [_photo_row(survey_id, each) for each in new])
        made = select(photos.c.fingerprint, photos.c.id).where(photos.c.id > last_id)
        ids = dict(db.execute(made).all())
        start_reviews(db, ids.values())
        self.photo_ids |= ids
        self.added["photos"] += len(new)
        for split, number in Counter(each.split for each in new if each.split).items():
            self.summary.count(f"Photos in the {split} split", number)

    def _update_photos(self, db: Connection, old: list[Arrival]) -> None:
        rows = []
        for each in old:
            if (photo := each.known) is None:
                continue
            self.photo_ids[each.fingerprint] = photo.id
            if photo.split and each.split not in (None, photo.split):
                # A model may have learnt from it.
                self.summary.problem(each.file, f"It stays in the {photo.split} split.")
            place = {"path": each.path, "modified_ns": each.modified_ns}
            if (each.path, each.modified_ns) != (photo.path, photo.modified_ns) or (
                each.split and not photo.split
            ):
                rows.append({"photo_id": photo.id, "split": photo.split or each.split, **place})
        if rows:
            db.execute(update(photos).where(photos.c.id == bindparam("photo_id")), rows)
        self.summary.count("Photos that the project has already", len(old))

    def _add_labels(self, db: Connection, labelled: list[Arrival]) -> None:
        held = Holdings(db, [each.known.id for each in labelled if each.known])
        taken: list[tuple[int, Sheet]] = []
        outcomes: dict[str, list[int]] = {"done": [], "started": [], "edited": []}
        for arrival in labelled:
            photo_id = self.photo_ids[arrival.fingerprint]
            sheets = self._acceptable(arrival, held) if arrival.known else arrival.sheets
            if outcome := sheets and _outcome(arrival, held):
                taken += [(photo_id, sheet) for sheet in sheets]
                outcomes[outcome].append(photo_id)
        if not taken:
            return
        edit = Edit(db, Signature(self.author), ACTION, undoable=False)
        self.remember(db, imports.c.edit_ids, edit.id)
        self._add_boxes(edit, taken)
        set_status(edit, outcomes["done"], "done")
        set_status(edit, outcomes["started"], "started")
        mark_edited(edit, outcomes["edited"])
        self.summary.count("Labelled photos that await review", len(outcomes["started"]))

    def _acceptable(self, arrival: Arrival, held: Holdings) -> list[Sheet]:
        photo_id = self.photo_ids[arrival.fingerprint]
        accepted = []
        for sheet in arrival.sheets:
            if held.accepts(photo_id, sheet):
                accepted.append(sheet)
            elif not held.agrees(photo_id, sheet):
                name = arrival.file.rpartition(os.sep)[2]
                self.summary.problem(
                    sheet.file, f"{name} has other labels in the project, which were kept."
                )
        return accepted

    def _add_boxes(self, edit: Edit, taken: list[tuple[int, Sheet]]) -> None:
        db = edit.db
        class_ids = ensure_classes(db, {label.name for _, sheet in taken for label in sheet.labels})
        rows = [
            (photo_id, class_ids[name], x1, y1, x2, y2, ignored, "imported", edit.id)
            for photo_id, sheet in taken
            for name, x1, y1, x2, y2, ignored, _ in sheet.labels
        ]
        last_id = db.scalar(select(func.max(boxes.c.id))) or 0
        insert_rows(db, boxes, _BOX_COLUMNS, rows)
        edit.added(boxes, boxes.c.id > last_id)
        receipts = [(self.import_id, each, " ".join(class_keys(sheet))) for each, sheet in taken]
        insert_rows(db, imported_labels, ("import_id", "photo_id", "classes"), receipts)
        self.added["boxes"] += len(rows)
        enclosed = sum(sheet.enclosed for _, sheet in taken)
        self.summary.count(
            "Polygons and rotated shapes that became their enclosing boxes", enclosed
        )
        self.summary.count("Ignore regions", sum(row[6] for row in rows))


def _photo_row(survey_id: int, arrival: Arrival) -> tuple[object, ...]:
    width, height, (orientation, taken_at, *place) = arrival.header
    name = arrival.file.rpartition(os.sep)[2]
    return (
        *(survey_id, arrival.fingerprint, arrival.path, name, width, height),
        *(arrival.file_size, arrival.modified_ns, arrival.split, orientation),
        # As SQLAlchemy writes a time, so that the two compare.
        taken_at and taken_at.isoformat(" ", "microseconds"),
        *place,
    )


def _outcome(arrival: Arrival, held: Holdings) -> str | None:
    """What new labels do to a photo's status. None when they are not worth taking."""
    holding = held.of[arrival.known.id] if arrival.known else None
    if holding and holding.touched:
        return "edited"
    stated = {key for sheet in arrival.sheets for key in class_keys(sheet)} if holding else set()
    # Labels that an earlier import left unreviewed are not vouched for by other ones.
    if arrival.doubtful or (holding and holding.status == "started" and holding.imported - stated):
        return "started" if any(sheet.labels for sheet in arrival.sheets) else None
    return "done"
