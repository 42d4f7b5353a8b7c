"""The one way in which labels change: small edits, appended to one history.

It serves any table with an integer key and a `revision` column, whose values fit in JSON.
Rows are never removed, only marked `deleted`, so every change is a change of values.
"""

import json
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from sqlalchemy import (
    JSON,
    ColumnElement,
    Connection,
    Table,
    bindparam,
    func,
    insert,
    literal,
    null,
    select,
    update,
)

from storage.errors import StorageError
from storage.project import now
from storage.schema.labels import changes, edits

Values = Mapping[str, Any]

ABSENT = {"deleted": True}
PRESENT = {"deleted": False}


@dataclass(frozen=True)
class Signature:
    """Who sends an edit, and what they had seen."""

    author: str
    # An edit sent again under the same key is not applied again.
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    # A window never conflicts with itself, so it can queue edits without waiting for replies.
    window: str = ""
    # The latest revision that the sender had seen. Without one, nothing conflicts.
    base: int | None = None


def among(column: ColumnElement[int], ids: Iterable[int]) -> ColumnElement[bool]:
    """`column IN ids`, for any number of ids: SQLite limits parameters, so they travel as one."""
    listed = func.json_each(json.dumps([int(each) for each in ids])).table_valued("value")
    return column.in_(select(listed.c.value))


def latest_revision(db: Connection) -> int:
    return db.scalar(select(func.max(edits.c.id))) or 0


def edit_id_of(db: Connection, key: str) -> int | None:
    """The edit made under `key`. When there is one, this is a retry and nothing is left to do."""
    return db.scalar(select(edits.c.id).where(edits.c.key == key))


def rows_by_id(db: Connection, table: Table, ids: Iterable[int]) -> dict[int, Values]:
    (key,) = table.primary_key
    rows = db.execute(select(table).where(among(key, ids))).mappings()
    return {row[key.name]: dict(row) for row in rows}


class Edit:
    """One step in the history. Make it inside `project.writing()`, then write through it."""

    def __init__(
        self,
        db: Connection,
        signature: Signature,
        action: str,
        *,
        undoable: bool = True,
        reverses: int | None = None,
    ) -> None:
        """`action` completes "<author> ...", as in "moved a box"."""
        self.db = db
        self.signature = signature
        entry = {
            "key": signature.key,
            "author": signature.author,
            "window": signature.window,
            "at": now(),
            "action": action,
            "undoable": undoable,
            "reverses": reverses,
        }
        self.id: int = db.execute(insert(edits), entry).lastrowid

    def add(self, table: Table, rows: Sequence[Values], photo_id: int | None = None) -> list[int]:
        """Insert rows that all have the same columns, and return their ids.

        Rows may bring their own `id`. `photo_id` is the photo in whose history they show, for
        tables without that column.
        """
        if not rows:
            return []
        if "id" not in rows[0]:
            last = self.db.scalar(select(func.max(table.c.id))) or 0
            rows = [{**row, "id": last + number} for number, row in enumerate(rows, 1)]
        self.db.execute(insert(table), [{**row, "revision": self.id} for row in rows])
        ids = [row["id"] for row in rows]
        self.added(table, among(table.c.id, ids), photo_id)
        return ids

    def added(self, table: Table, which: ColumnElement[bool], photo_id: int | None = None) -> None:
        """Record rows that the caller has inserted itself, with this edit as their revision."""
        self._record(table, which, literal(ABSENT, JSON), literal(PRESENT, JSON), photo_id)

    def change(
        self,
        table: Table,
        wanted: Mapping[int, Values],
        photo_id: int | None = None,
        *,
        guarded: bool = True,
    ) -> list[int]:
        """Give rows new values, and return the ids of those that took them.

        When `guarded`, a row that another window has changed since the signature's base is left
        as it is, and the wanted values are kept in the history as refused.
        """
        if not wanted:
            return []
        rows = rows_by_id(self.db, table, wanted)
        if len(rows) < len(wanted):
            raise StorageError(f"One of these {table.name} is no longer in the project.")
        contested = self._contested(table, rows) if guarded else set()
        for row_id in contested:
            if not wanted[row_id].items() <= rows[row_id].items():
                self.refuse(
                    table.name, row_id, wanted[row_id], rows[row_id].get("photo_id", photo_id)
                )
        taken = [row_id for row_id in wanted if row_id not in contested]
        entries = [
            {
                "edit_id": self.id,
                "photo_id": rows[row_id].get("photo_id", photo_id),
                "kind": table.name,
                "target_id": row_id,
                "before": {name: rows[row_id][name] for name in wanted[row_id]},
                "after": dict(wanted[row_id]),
            }
            for row_id in taken
        ]
        if entries:
            self.db.execute(insert(changes), entries)
        (key,) = table.primary_key
        statement = update(table).where(key == bindparam("row_id"))
        for _, alike in groupby(taken, lambda row_id: wanted[row_id].keys()):
            values = [{**wanted[each], "row_id": each, "revision": self.id} for each in alike]
            self.db.execute(statement, values)
        return taken

    def change_all(
        self, table: Table, which: ColumnElement[bool], values: Values, *, guarded: bool = True
    ) -> None:
        """`change`, at SQLite's own speed, for many rows that all get the same values.

        Only for columns of text and whole numbers, which SQLite writes exactly in JSON.
        """
        (key,) = table.primary_key
        newer: Sequence[int] = ()
        if guarded and (base := self.signature.base) is not None:
            newer = self.db.scalars(select(key).where(which, table.c.revision > base)).all()
            which = which & (table.c.revision <= base)
        before = func.json_object(*(part for name in values for part in (name, table.c[name])))
        self._record(table, which, before, literal(dict(values), JSON))
        self.db.execute(update(table).where(which).values(**values, revision=self.id))
        self.change(table, dict.fromkeys(newer, values))

    def delete(self, table: Table, ids: Iterable[int], photo_id: int | None = None) -> list[int]:
        return self.change(table, dict.fromkeys(ids, ABSENT), photo_id)

    def refuse(self, kind: str, row_id: int, wanted: Values, photo_id: int | None) -> None:
        """Keep a change in the history without making it."""
        entry = {"kind": kind, "target_id": row_id, "before": {}, "after": dict(wanted)}
        self.db.execute(
            insert(changes), {**entry, "edit_id": self.id, "photo_id": photo_id, "refused": True}
        )

    def _record(
        self,
        table: Table,
        which: ColumnElement[bool],
        before: ColumnElement[Any],
        after: ColumnElement[Any],
        photo_id: int | None = None,
    ) -> None:
        (key,) = table.primary_key
        entry = {
            "edit_id": literal(self.id),
            "photo_id": table.c.get("photo_id", literal(photo_id) if photo_id else null()).label(
                "photo"
            ),
            "kind": literal(table.name),
            "target_id": key,
            "before": before,
            "after": after,
        }
        self.db.execute(
            insert(changes).from_select(list(entry), select(*entry.values()).where(which))
        )

    def _contested(self, table: Table, rows: Mapping[int, Values]) -> set[int]:
        base = self.signature.base
        newer = [key for key, row in rows.items() if base is not None and row["revision"] > base]
        if not newer:
            return set()
        by_others = (
            select(changes.c.target_id)
            .join(edits)
            .where(
                among(changes.c.target_id, newer),
                changes.c.kind == table.name,
                ~changes.c.refused,
                edits.c.id > base,
                edits.c.window != self.signature.window,
            )
        )
        return set(self.db.scalars(by_others))
